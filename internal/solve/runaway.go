package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// In a game with no equilibrium a method may run off towards infinity, to where
// the verdict cannot tell: its tolerance grows with the actions, and gradients
// underflow to 0. Such points are recognised here, and never put to it.

// yardstick is the first point at which the game was defined, with its metric.
type yardstick struct {
	x, length, step []float64
}

// ranAway returns an entry that has run off towards infinity, or −1.
func (w *worker) ranAway(c candidate) int {
	const far, noticeable = 1e4, 1e-3
	x, from := c.x, w.search.yardstick
	if from == nil {
		return -1
	}
	var v []float64
	for k := range x {
		moved := (x[k] - from.x[k]) / from.length[k]
		if !(moved > 1 && math.IsInf(w.hi[k], 1) || moved < -1 && math.IsInf(w.lo[k], -1)) {
			continue
		}
		if v == nil {
			v = make([]float64, len(x))
			w.field.at(v, x)
			if k := w.underflowed(x, v); k >= 0 {
				return k
			}
		}
		// Far out, an equilibrium leaves no more of the gradient than rounding does.
		left := math.Abs(v[k]) * from.step[k] / from.length[k]
		if c.kinked && math.Abs(moved) < far*far {
			continue // no gradient vanishes at a kink
		}
		if math.Abs(moved) > far && left > min(noticeable, far*epsilon*math.Abs(moved)) {
			return k
		}
	}
	return -1
}

// underflowed returns an entry of the field v at x that is 0 only because it has
// faded away on the way out, as that of exp(−x) does, or −1.
func (w *worker) underflowed(x, v []float64) int {
	const tiny = 1e-200
	if !slices.ContainsFunc(v, func(e float64) bool { return math.Abs(e) < tiny }) {
		return -1
	}
	n, origin := len(x), w.search.yardstick.x
	way, between, there := floats.SubTo(make([]float64, n), x, origin), make([]float64, n), make([]float64, n)
	at := func(share float64) bool {
		return w.field.at(there, floats.AddScaledTo(between, origin, share, way))
	}
	at(1 - 0x1p-20)
	for k := range x {
		if !math.IsInf(w.hi[k]-w.lo[k], 1) || math.Abs(there[k]) >= tiny || math.Abs(way[k]) < w.search.yardstick.length[k] {
			continue
		}
		for inner, outer := 0.0, 1.0; outer-inner > epsilon*outer && at((inner+outer)/2); {
			switch size := math.Abs(there[k]); {
			case size == 0:
				outer = (inner + outer) / 2
			case size < tiny:
				return k
			default:
				inner = (inner + outer) / 2
			}
		}
		break
	}
	return -1
}
