package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// zeroSum judges whether the losses add up to a constant.
func (c *checker) zeroSum() result.Finding {
	const fewest, most = 4, 200
	g, total := c.g, c.g.Const(0)
	for _, p := range c.Game.Players {
		if loss := c.plain.losses[p]; loss != nil {
			total = g.Add(total, g.Sum(loss, p.Axes()...))
		}
	}
	total = prove.Total(g, prove.Terms(total))
	// Terms free of the actions are kept apart, or a large one would hide the rest.
	degreeOf, readsRound := prove.Degrees(c.Game.Vars()...), ir.Reader(c.Game.Round)
	moving := prove.Total(g, slices.DeleteFunc(prove.Terms(total), func(t prove.Term) bool { return degreeOf(t.Node) == 0 }))
	if moving.Is(0) && readsRound(total) {
		return proved("the losses add up to a function of t alone")
	}
	sum, tried, constant := c.newMeter(ir.Scalar(moving), ir.Scalar(total)), 0, 0.0
	for k := range c.times(effort(2*sum.cost(), fewest, most)) {
		a, b := c.sample(k), c.sample(k)
		b.round = a.round
		at, bt := sum.read(a), sum.read(b)
		x, y, slack := at.value[0], bt.value[0], at.slack[0]+bt.slack[0]
		if !numeric.AllFinite(x, y, slack) {
			continue
		}
		if math.Abs(x-y) > slack {
			return refuted("the sum of the losses changes by "+number(y-x), c.observe("from", a), c.observe("to", b))
		}
		if tried++; tried == 1 && math.Abs(at.value[1]) > at.slack[1] {
			constant = at.value[1]
		}
	}
	// A quadratic that is constant at random points is constant throughout.
	switch {
	case tried == 0 || degreeOf(moving) == prove.Beyond || readsRound(moving):
		return sampled(2*tried, "at %d points")
	case constant != 0:
		return proved("the losses add up to " + number(constant) + ", a constant that changes no one's play")
	}
	return proved("the losses add up to 0")
}

// potential judges whether the Jacobian is symmetric, which makes V the gradient
// of one function.
func (c *checker) potential() result.Finding {
	const fewest, most = 2, 100
	f := c.plain
	if c.alone() && !hasGiven(c.players[0].Loss) {
		return proved("with one learner, the loss itself is a potential")
	}
	asymmetry, tried := c.newMeter(f.forward.plus(c.g, -1, f.backward())...), 0
	for k := range c.times(effort(asymmetry.cost(), fewest, most)) {
		at := c.sample(k)
		entry, defined := asymmetry.excess(at, c.direction())
		if defined {
			tried++
		}
		if entry < 0 {
			continue
		}
		if finding, ok := c.unequalEffects(asymmetry, at, entry); ok {
			return finding
		}
	}
	if tried > 0 && f.constant {
		return proved("the Jacobian is constant and symmetric")
	}
	if _, ok := f.squares(); ok {
		return proved("the Jacobian is symmetric, by its form")
	}
	if f = c.coupling(interaction.common); f.constant && c.vanishes(f.forward.plus(c.g, -1, f.backward())) {
		return proved("the terms that tie players together affect them alike")
	}
	return sampled(tried, "at %d points")
}

// unequalEffects names two entries whose effects on each other's gradient differ.
func (c *checker) unequalEffects(asymmetry meter, at point, entry int) (result.Finding, bool) {
	unit := make([]float64, len(at.x))
	unit[entry] = 1
	other, _ := asymmetry.excess(at, c.tangent(unit))
	if other < 0 {
		return result.Finding{}, false
	}
	both := c.newGauge(slices.Concat(c.plain.forward, c.plain.backward())...).operator(at)(unit)
	there, back := c.tangent(both[:len(unit)])[other], c.tangent(both[len(unit):])[other]
	a, b := c.entryName(entry), c.entryName(other)
	f := refuted(fmt.Sprintf("a unit of %s adds %s to the gradient of %s, but a unit of %s adds %s to that of %s",
		a, number(there, back), b, b, number(back, there), a))
	if !c.plain.constant {
		f.Witness = append(f.Witness, c.observe("at", at))
	}
	return f, true
}
