package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// Block is a run of entries that one set constrains. Lo and Hi, indexed from the
// block's first entry, are the smallest box that holds the set.
type Block struct {
	Kind     game.SetKind
	From, To int
	Lo, Hi   game.Values
}

// Of returns the block's entries of a packed vector.
func (b Block) Of(v []float64) []float64 { return v[b.From:b.To] }

func (b Block) total() float64       { return b.Hi[0] }
func (b Block) radius() float64      { return (b.Hi[0] - b.Lo[0]) / 2 }
func (b Block) centre(k int) float64 { return (b.Lo.At(k) + b.Hi.At(k)) / 2 }

// shape is what one kind of set can do. All vectors are one block's entries.
type shape interface {
	project(b Block, y []float64)
	// minimise moves p to a minimiser of ⟨c, p⟩, and returns a constant that can
	// be taken from c without changing any difference.
	minimise(b Block, c, p []float64) (level float64)
	// scatter moves p at random, off the boundary, by about that share of the set.
	scatter(b Block, p []float64, share float64, rng *rand.Rand)
	faces
	chart
}

var shapes = [...]shape{game.Box: box{}, game.Simplex: simplex{}, game.Budget: budget{}, game.Ball: ball{}}

func (b Block) shape() shape { return shapes[b.Kind] }

func clip(x, lo, hi float64) float64 {
	switch {
	case x < lo:
		return lo
	case x > hi:
		return hi
	}
	return x
}

type box struct{}

func (box) project(b Block, y []float64) {
	for k := range y {
		y[k] = clip(y[k], b.Lo.At(k), b.Hi.At(k))
	}
}

func (box) minimise(b Block, c, p []float64) float64 {
	for k := range p {
		if c[k] != 0 {
			p[k] = clip(math.Copysign(horizon, -c[k]), b.Lo.At(k), b.Hi.At(k))
		}
	}
	return 0
}

func (box) scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	for k, x := range p {
		lo, hi := b.Lo.At(k), b.Hi.At(k)
		step := share * Scale(x, lo, hi) * (0.5 + rng.Float64()/2)
		up := rng.IntN(2) == 0
		if x == lo || up && x != hi {
			p[k] = x + min(step, (hi-x)*rng.Float64())
		} else {
			p[k] = x - min(step, (x-lo)*rng.Float64())
		}
	}
}

type simplex struct{}

func (simplex) project(b Block, y []float64) {
	total := b.total()
	if total == 0 {
		clear(y)
		return
	}
	// The projection ignores a shift, and a large one would swallow the total.
	peak := floats.Max(y)
	for k := range y {
		y[k] = (y[k] - peak) / total
	}
	var small [16]float64
	level := ir.Level(y, slices.Grow(small[:0], len(y))[:len(y)])
	for k := range y {
		y[k] = total * max(y[k]-level, 0)
	}
}

func (simplex) minimise(b Block, c, p []float64) float64 {
	least := floats.MinIdx(c)
	clear(p)
	p[least] = b.total()
	return c[least]
}

func (simplex) scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	mixIn(p, b.total(), 0, share, rng)
}

// mixIn mixes p with a uniformly random way to split the total among its entries
// and, with weight spare, nobody.
func mixIn(p []float64, total, spare, share float64, rng *rand.Rand) {
	weights := make([]float64, len(p))
	for k := range weights {
		weights[k] = rng.ExpFloat64()
	}
	share = min(share, 1)
	floats.Scale(1-share, p)
	floats.AddScaled(p, share*total/(spare+floats.Sum(weights)), weights)
}

// budget is a simplex with one more entry, the unspent part, whose gradient is 0.
type budget struct{}

func (budget) project(b Block, y []float64) {
	for k := range y {
		y[k] = max(y[k], 0)
	}
	if floats.Sum(y) > b.total() {
		simplex{}.project(b, y)
	}
}

func (budget) minimise(b Block, c, p []float64) float64 {
	if (simplex{}).minimise(b, c, p) >= 0 {
		clear(p)
	}
	return 0
}

func (budget) scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	mixIn(p, b.total(), rng.ExpFloat64(), share, rng)
}

type ball struct{}

func (b Block) fromCentre(x []float64) float64 {
	sum := 0.0
	for k := range x {
		sum += (x[k] - b.centre(k)) * (x[k] - b.centre(k))
	}
	return math.Sqrt(sum)
}

func (ball) project(b Block, y []float64) {
	if distance := b.fromCentre(y); distance > b.radius() {
		for k := range y {
			y[k] = b.centre(k) + (y[k]-b.centre(k))*(b.radius()/distance)
		}
	}
}

func (ball) minimise(b Block, c, p []float64) float64 {
	if size := floats.Norm(c, 2); size != 0 {
		for k := range p {
			p[k] = b.centre(k) - b.radius()*(c[k]/size)
		}
	}
	return 0
}

func (ball) scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	direction := make([]float64, len(p))
	for k := range direction {
		direction[k] = rng.NormFloat64()
	}
	length := b.radius() * math.Sqrt(rng.Float64()) / floats.Norm(direction, 2)
	for k := range p {
		p[k] += min(share, 1) * (b.centre(k) + length*direction[k] - p[k])
	}
}
