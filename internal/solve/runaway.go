package solve

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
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
	var outbound []int
	for k := range x {
		moved := (x[k] - from.x[k]) / from.length[k]
		if !(moved > noticeable && math.IsInf(w.hi[k], 1) || moved < -noticeable && math.IsInf(w.lo[k], -1)) {
			continue
		}
		if outbound = append(outbound, k); v == nil {
			v = make([]float64, len(x))
			w.field.at(v, x)
		}
		// Far out, an equilibrium leaves no more of the gradient than rounding does.
		left := math.Abs(v[k]) * from.step[k] / from.length[k]
		if c.kinked && math.Abs(moved) < far*far {
			continue // no gradient vanishes at a kink
		}
		if math.Abs(moved) > far && left > min(noticeable, far*numeric.Epsilon*math.Abs(moved)) {
			return k
		}
	}
	return w.firstFaded(x, outbound)
}

// firstFaded returns one of the outbound entries that nothing pushes back from
// further out, because its gradient has faded, or −1. Where terms cancel, what is
// left may push either way, so it looks at many points.
func (w *worker) firstFaded(x []float64, outbound []int) int {
	const looks = 24
	from, beyond, v := w.search.yardstick, slices.Clone(x), make([]float64, len(x))
	for look := 0; look < looks && len(outbound) > 0; look++ {
		for _, k := range outbound {
			beyond[k] = x[k] + float64(1+look)/looks*(x[k]-from.x[k])
		}
		w.field.at(v, beyond)
		outbound = slices.DeleteFunc(outbound, func(k int) bool { return !(math.Abs(v[k])*from.step[k] < dimming*from.length[k]) })
		at := slices.IndexFunc(outbound, func(k int) bool { return v[k]*(x[k]-from.x[k]) <= 0 })
		if at >= 0 && w.fades(x, outbound[at]) {
			return outbound[at]
		}
	}
	return -1
}

// dimming is the share of a gradient that is lost in rounding.
const dimming = 1e-13

// fades reports whether entry k's gradient dwindles on the way to x, as those of
// exp(−x) and tanh(x) do. One that truly ends, like that of max(0, 5 − x)², is
// still plain a little before it becomes faint.
func (w *worker) fades(x []float64, k int) bool {
	const tiny, before, plain = 1e-200, 0.99, 1e4
	origin, between, v := slices.Clone(x), make([]float64, len(x)), make([]float64, len(x))
	size := func(share float64) float64 {
		for j, from := range origin {
			between[j] = from + share*(x[j]-from)
		}
		w.field.at(v, between)
		return math.Abs(v[k])
	}
	origin[k] = w.search.yardstick.x[k]
	first := size(0)
	if !(first >= tiny) { // the others' moves may have made it fade
		origin = w.search.yardstick.x
		first = size(0)
	}
	if !(first >= tiny) {
		return false
	}
	faint, inner, outer := max(dimming*first, tiny), 0.0, 1.0
	for outer-inner > (1-before)/2*outer && outer > tiny {
		if middle := (inner + outer) / 2; size(middle) < faint {
			outer = middle
		} else {
			inner = middle
		}
	}
	return size(before*inner) < plain*faint
}
