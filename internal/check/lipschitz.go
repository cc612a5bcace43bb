package check

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// lipschitz judges whether V changes at a bounded rate, and estimates that rate.
func (c *checker) lipschitz(r *result.Check) {
	bounded := c.full.constant || c.boundedJacobian()
	if !bounded {
		if f, found := c.searchBreaks(); found {
			r.Lipschitz, r.Steepness = f, math.Inf(1)
			return
		}
	}
	r.Steepness = c.steepness()
	size := number(r.Steepness)
	switch {
	case math.IsNaN(r.Steepness):
		r.Lipschitz = sampled(0, "")
		return
	case c.full.constant:
		r.Lipschitz = proved("L = " + size)
	case bounded:
		r.Lipschitz = proved("L is finite; the most found is " + size)
	default:
		r.Lipschitz = result.Finding{Evidence: result.Sampled, Reason: "L may have no bound; the most found is " + size}
	}
	if r.Monotone.Evidence == result.Refuted {
		return
	}
	r.Step = 1 / (2 * r.Steepness)
	if r.Steepness > 0 {
		r.Lipschitz.Reason += fmt.Sprintf(", which allows eta < %s for og and eta < %s for eg", number(r.Step), number(2*r.Step))
	}
}

// boundedJacobian reports whether intervals bound J throughout the sets.
func (c *checker) boundedJacobian() bool {
	known := c.Sets()
	for _, dir := range c.dir {
		known[dir] = prove.Set{Entries: prove.Interval{Lo: -1, Hi: 1}}
	}
	p := prove.New(c.g, c.Env, known)
	return c.full.continuous() && !c.full.forward.any(func(n *ir.Node) bool {
		r := p.Range(n)
		return !numeric.AllFinite(r.Lo, r.Hi) || !p.Undefined(n).Is(0)
	})
}

// steepness returns the greatest norm of J along the sets that it finds, or NaN.
func (c *checker) steepness() float64 {
	forward, backward := c.newGauge(c.full.forward...), c.newGauge(c.full.backward()...)
	if !slices.ContainsFunc(c.direction(), func(v float64) bool { return v != 0 }) {
		return 0 // no one can move
	}
	points, steps := c.steps(forward.cost()+backward.cost(), c.full.constant)
	if !c.full.constant {
		points = max(points, 2)
	}
	most := math.NaN()
	for k := range c.times(points) {
		at := c.landmark(k)
		there, back := forward.operator(at), backward.operator(at)
		least, _ := leastEigen(func(d []float64) []float64 {
			image := c.tangent(back(c.tangent(there(c.tangent(slices.Clone(d))))))
			floats.Scale(-1, image)
			return image
		}, c.direction(), steps)
		if norm := math.Sqrt(math.Abs(least)); norm > most || math.IsNaN(most) {
			most = norm
		}
	}
	return most
}

// landmark returns the k-th of the points where a gradient is likely to be
// steepest: an ordinary point, the lowest corner, the start, and then others.
func (c *checker) landmark(k int) point {
	const corner, start = 1, 2
	if k == start {
		return point{c.Start, 1}
	}
	p := c.draw(k, style{reach: 1, skew: 1, edges: float64(k%3) / 2, tidy: k%3 == 0})
	for _, r := range c.moving {
		if kind := sets.Of(r.Set.Kind); k != corner || !kind.Floored() || kind.FixedSum {
			continue
		}
		for entry := range r.Of(p.x) {
			r.Of(p.x)[entry], _ = c.window(r, entry, 1)
		}
	}
	return p
}

// searchBreaks looks for a point where V or a loss is undefined, and for a jump.
func (c *checker) searchBreaks() (result.Finding, bool) {
	const fewest, most = 2, 24
	var faults joint
	for _, p := range c.players {
		faults = append(faults, ir.Scalar(c.g.Sum(c.Undefined(p), p.Axes()...)))
	}
	gradients, undefined := c.newGauge(c.full.value...), c.newGauge(faults...)
	for k := range c.times(effort(gradients.cost(), fewest, most)) {
		at := c.landmark(k)
		if entry := slices.IndexFunc(gradients.at(at), func(v float64) bool { return !numeric.Finite(v) }); entry >= 0 {
			return refuted(fmt.Sprintf("the gradient of %s is undefined or infinite", c.entryName(entry)), c.observe("at", at)), true
		}
		if p := slices.IndexFunc(undefined.at(at), func(count float64) bool { return count > 0 }); p >= 0 {
			return refuted(fmt.Sprintf("the loss of %s is undefined", c.players[p].Name), c.observe("at", at)), true
		}
	}
	if c.full.continuous() {
		return result.Finding{}, false
	}
	for k := range c.times(effort(halvings*gradients.cost(), 0, most)) {
		a, b := c.chord(k % plainSamples)
		if f, found := c.findJump(gradients, a, b); found {
			return f, true
		}
	}
	return result.Finding{}, false
}

// halvings is how often a segment is halved in search of a jump.
const halvings = 30

// findJump halves a segment, keeping the part over which V changes more. A change
// that stops shrinking is a jump.
func (c *checker) findJump(gradients *gauge, a, b point) (result.Finding, bool) {
	const settled, share = 20, 0.9
	va, vb := gradients.at(a), gradients.at(b)
	var changes []float64
	for range halvings {
		middle := c.towards(a, b, 0.5)
		vm := gradients.at(middle)
		if floats.Distance(va, vm, math.Inf(1)) > floats.Distance(vm, vb, math.Inf(1)) {
			b, vb = middle, vm
		} else {
			a, va = middle, vm
		}
		changes = append(changes, floats.Distance(va, vb, math.Inf(1)))
	}
	for entry := range va {
		last, jump := changes[len(changes)-1], math.Abs(va[entry]-vb[entry])
		noise := math.Sqrt(roundoff) * (math.Abs(va[entry]) + math.Abs(vb[entry]))
		if jump == last && jump > noise && jump > share*changes[settled] {
			return refuted(fmt.Sprintf("the gradient of %s jumps from %s to %s", c.entryName(entry),
				number(va[entry], vb[entry]), number(vb[entry], va[entry])), c.observe("near", a)), true
		}
	}
	return result.Finding{}, false
}
