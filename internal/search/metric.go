package search

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/numeric"
)

// metric estimates an inverse Hessian.
type metric interface {
	// apply sets out to the estimate times g.
	apply(g, out []float64)
	// update learns that the move s changed the gradient by y, where ⟨s, y⟩ > 0.
	update(s, y []float64)
}

// temper makes rough guesses at a diagonal usable: each becomes their geometric
// mean, unless it differs from that by more than chance would explain. It
// reports whether any guess was a positive number.
func temper(diagonal []float64) bool {
	const chance = 30
	sum, count := 0.0, 0.0
	for _, h := range diagonal {
		if h > 0 && numeric.Finite(h) {
			sum, count = sum+math.Log(h), count+1
		}
	}
	typical := math.Exp(sum / count)
	for k, h := range diagonal {
		diagonal[k] = typical
		if h > 0 && numeric.Finite(h) {
			diagonal[k] = numeric.Clip(typical, h/chance, h*chance)
		}
	}
	return count > 0
}

// dense is the BFGS matrix in full.
type dense struct {
	entries, image []float64
}

func newDense(diagonal []float64) *dense {
	n := len(diagonal)
	h := &dense{make([]float64, n*n), diagonal}
	for k, v := range diagonal {
		h.entries[k*n+k] = v
	}
	return h
}

func (h *dense) row(k int) []float64 { return h.entries[k*len(h.image):][:len(h.image)] }

func (h *dense) apply(g, out []float64) {
	for k := range out {
		out[k] = floats.Dot(h.row(k), g)
	}
}

func (h *dense) update(s, y []float64) {
	h.apply(y, h.image)
	curvature := floats.Dot(s, y)
	along := 1 + floats.Dot(y, h.image)/curvature
	for k := range s {
		floats.AddScaled(h.row(k), (along*s[k]-h.image[k])/curvature, s)
		floats.AddScaled(h.row(k), -s[k]/curvature, h.image)
	}
}

// limited is the BFGS matrix of the last few moves.
type limited struct {
	diagonal []float64
	scale    float64
	pairs    []pair // oldest first
}

type pair struct {
	s, y              []float64
	curvature, weight float64
}

// pairsKept returns how many moves to remember in n dimensions.
func pairsKept(n int) int { return min(max(3, 1<<21/n), 20) }

func (h *limited) apply(g, out []float64) {
	copy(out, g)
	for k := len(h.pairs) - 1; k >= 0; k-- {
		p := &h.pairs[k]
		p.weight = floats.Dot(p.s, out) / p.curvature
		floats.AddScaled(out, -p.weight, p.y)
	}
	floats.Mul(out, h.diagonal)
	floats.Scale(h.scale, out)
	for _, p := range h.pairs {
		floats.AddScaled(out, p.weight-floats.Dot(p.y, out)/p.curvature, p.s)
	}
}

func (h *limited) update(s, y []float64) {
	var spare pair
	if len(h.pairs) == pairsKept(len(s)) {
		spare, h.pairs = h.pairs[0], h.pairs[1:]
	}
	newest := pair{s: append(spare.s[:0], s...), y: append(spare.y[:0], y...), curvature: floats.Dot(s, y)}
	size := 0.0
	for k, v := range y {
		size += v * v * h.diagonal[k]
	}
	h.pairs, h.scale = append(h.pairs, newest), newest.curvature/size
}
