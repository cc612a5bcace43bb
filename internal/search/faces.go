package search

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// faces is what a set knows of its boundary near a point x, each entry of which
// is known only to within delta.
type faces interface {
	// balances reports whether some gradient between lo and hi is normal to the set.
	balances(b Block, x, delta, lo, hi []float64) bool
	// flatten removes from a step what would cross or leave the boundary.
	flatten(b Block, x, delta, step []float64)
}

// Balances reports whether the first-order conditions for a minimum hold at x,
// if each entry is known only to within delta and its gradient to lie in lo..hi.
func (d *Domain) Balances(x, delta, lo, hi []float64) bool {
	for b := range d.All() {
		if !b.shape().balances(b, b.Of(x), b.Of(delta), b.Of(lo), b.Of(hi)) {
			return false
		}
	}
	return true
}

// Flatten keeps a step from x within the face that x lies on, to within delta,
// so that it can be taken both forwards and back.
func (d *Domain) Flatten(x, delta, step []float64) {
	for b := range d.All() {
		b.shape().flatten(b, b.Of(x), b.Of(delta), b.Of(step))
	}
}

// Reflect mirrors y in any bound of the sets' enclosing box that it has passed.
func (d *Domain) Reflect(y []float64) {
	for k := range y {
		y[k] += 2 * (clip(y[k], d.lo.At(k), d.hi.At(k)) - y[k])
	}
}

func (box) balances(b Block, x, delta, lo, hi []float64) bool {
	for k := range x {
		if lo[k] > 0 && x[k]-b.Lo.At(k) > delta[k] || hi[k] < 0 && b.Hi.At(k)-x[k] > delta[k] {
			return false
		}
	}
	return true
}

func (box) flatten(b Block, x, delta, step []float64) {
	for k := range x {
		if x[k]-b.Lo.At(k) <= delta[k] || b.Hi.At(k)-x[k] <= delta[k] {
			step[k] = 0
		}
	}
}

func (simplex) balances(_ Block, x, delta, lo, hi []float64) bool {
	used, least := levels(x, delta, lo, hi)
	return used <= least
}

// levels returns the least that the gradient of the dearest entry in use can be,
// and the most that the gradient of the cheapest entry can be.
func levels(x, delta, lo, hi []float64) (used, least float64) {
	used, least = math.Inf(-1), math.Inf(1)
	for k := range x {
		if x[k] > delta[k] {
			used = max(used, lo[k])
		}
		least = min(least, hi[k])
	}
	if floats.Max(x) == 0 && floats.Max(delta) == 0 {
		return math.Inf(-1), math.Inf(1) // a total of 0 leaves no choice
	}
	return used, least
}

func (simplex) flatten(b Block, x, delta, step []float64) {
	box{}.flatten(b, x, delta, step)
	excess := floats.Sum(step) / float64(floats.Count(func(move float64) bool { return move != 0 }, step))
	for k := range step {
		if step[k] != 0 {
			step[k] -= excess
		}
	}
}

func (b Block) spent(x, delta []float64) bool { return b.total()-floats.Sum(x) <= floats.Max(delta) }

func (budget) balances(b Block, x, delta, lo, hi []float64) bool {
	used, least := levels(x, delta, lo, hi)
	if !b.spent(x, delta) {
		used = max(used, 0)
	}
	return used <= min(least, 0)
}

func (budget) flatten(b Block, x, delta, step []float64) {
	if b.spent(x, delta) {
		simplex{}.flatten(b, x, delta, step)
	} else {
		box{}.flatten(b, x, delta, step)
	}
}

func (b Block) onSphere(x, delta []float64) bool {
	return b.radius()-b.fromCentre(x) <= floats.Max(delta)
}

// balances looks for a multiplier μ >= 0 with gradient + μ·(x − centre) = 0. It
// must be 0 inside the ball.
func (ball) balances(b Block, x, delta, lo, hi []float64) bool {
	least, most := 0.0, math.Inf(1)
	if !b.onSphere(x, delta) {
		most = 0
	}
	// require narrows the range to where slope·μ <= limit.
	require := func(slope, limit float64) {
		switch {
		case slope > 0:
			most = min(most, limit/slope)
		case slope < 0:
			least = max(least, limit/slope)
		case limit < 0:
			most = -1
		}
	}
	for k := range x {
		normal := x[k] - b.centre(k)
		require(normal-delta[k], -lo[k])
		require(-normal-delta[k], hi[k])
	}
	return least <= most || b.radius() == 0
}

func (ball) flatten(b Block, x, delta, step []float64) {
	if !b.onSphere(x, delta) || b.radius() == 0 {
		return
	}
	outward := 0.0
	for k := range x {
		outward += step[k] * (x[k] - b.centre(k)) / b.radius()
	}
	for k := range x {
		step[k] -= outward * (x[k] - b.centre(k)) / b.radius()
	}
}
