package check

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/ir"
)

// losses gives players a loss. One who is left out has no gradient.
type losses map[*game.Player]*ir.Node

// joint has a formula for each variable of the game, in order.
type joint []ir.Array

// field is V, the gradients of some losses, with J, its Jacobian.
type field struct {
	c        *checker
	losses   losses
	value    joint        // V
	forward  joint        // J·dir
	backward func() joint // Jᵀ·dir
	constant bool         // V is affine, with the same J in every round
	squares  func() ([]square, bool)
}

func (c *checker) newField(of losses) *field {
	f := &field{c: c, losses: of}
	f.value = c.each(func(r game.Region) *ir.Node { return c.gradient(r, of[r.Player], r.Var) })
	along := c.along(func(v *ir.Var) *ir.Var { return v })
	f.forward = c.mapped(f.value, along)
	f.backward = sync.OnceValue(f.transposed)
	f.squares = sync.OnceValues(f.findSquares)

	degree := prove.Degrees(slices.Collect(maps.Keys(c.dir))...)
	varies := ir.Reader(append(c.Game.Vars(), c.Game.Round)...)
	f.constant = !f.value.any(func(n *ir.Node) bool { return degree(n) > 1 }) && !f.forward.any(varies)
	return f
}

// each builds a joint vector, which is 0 for scripted players.
func (c *checker) each(formula func(game.Region) *ir.Node) joint {
	var all joint
	for _, r := range c.Regions {
		body := c.g.Const(0)
		if r.Player.Role != game.Scripted && !c.fail(nil) {
			body = formula(r)
		}
		all = append(all, r.Array(body))
	}
	return all
}

func (c *checker) mapped(j joint, f func(*ir.Node) *ir.Node) joint {
	out := slices.Clone(j)
	for k := range c.times(len(out)) {
		out[k].Body = f(out[k].Body)
	}
	return out
}

func (j joint) any(holds func(*ir.Node) bool) bool {
	return slices.ContainsFunc(j, func(a ir.Array) bool { return holds(a.Body) })
}

// plus returns j + scale·other.
func (j joint) plus(g *ir.Graph, scale float64, other joint) joint {
	out := slices.Clone(j)
	for k := range out {
		out[k].Body = g.Add(out[k].Body, g.Mul(g.Const(scale), other[k].Body))
	}
	return out
}

// gradient differentiates each member's loss, if there is one, in its entries of
// v, which is the region's variable or a stand-in for it.
func (c *checker) gradient(r game.Region, loss *ir.Node, v *ir.Var) *ir.Node {
	if loss == nil {
		return c.g.Const(0)
	}
	return r.Gradient(loss, v)
}

// along differentiates formulas as each variable, or its stand-in, moves along dir.
func (c *checker) along(standIn func(*ir.Var) *ir.Var) func(*ir.Node) *ir.Node {
	seeds := map[*ir.Var]ir.Array{}
	for _, r := range c.moving {
		seeds[standIn(r.Var)] = r.Array(r.At(c.dir[r.Var]))
	}
	return autodiff.Directional(c.g, seeds)
}

func (f *field) transposed() joint {
	c, g := f.c, f.c.g
	var targets []autodiff.Target
	work, release := g.Const(0), autodiff.Release(g)
	for k, r := range c.Regions {
		if dir := c.dir[r.Var]; dir != nil {
			work = g.Add(work, g.Sum(g.Mul(release(f.value[k].Body), r.At(dir)), r.Axes...))
		}
		targets = append(targets, autodiff.Target{Var: r.Var, Axes: r.Axes})
	}
	gradients := map[*ir.Var]*ir.Node{}
	for k, gradient := range autodiff.Gradients(g, work, targets) {
		gradients[targets[k].Var] = gradient
	}
	return c.each(func(r game.Region) *ir.Node { return gradients[r.Var] })
}

// ownHessian returns the product with dir of each member's Hessian in its own
// action, where that member alone plays alt.
func (c *checker) ownHessian(of losses) joint {
	gradients := c.each(func(r game.Region) *ir.Node {
		if of[r.Player] == nil {
			return c.g.Const(0)
		}
		return c.gradient(r, c.Game.Deviation(r.Player, of[r.Player], c.alt), c.alt[r.Var])
	})
	return c.mapped(gradients, c.along(func(v *ir.Var) *ir.Var { return c.alt[v] }))
}

// operator returns the linear map of dir that a gauge computes at a point.
func (m *gauge) operator(p point) operator {
	return func(d []float64) []float64 { return m.with(m.c.dir, d).at(p) }
}

// excess applies a linear map of dir at a point, and returns the entry of the
// result's tangent part that most exceeds its rounding error, or −1 if none does.
// It also reports whether the result is defined.
func (m meter) excess(p point, d []float64) (entry int, defined bool) {
	m.with(m.c.dir, d)
	r := m.read(p)
	// Centring a simplex adds the mean of the block's errors to each.
	spread := m.c.tangent(slices.Clone(r.slack))
	entry, most := -1, 0.0
	for k, v := range m.c.tangent(r.value) {
		if over := math.Abs(v) - (2*r.slack[k] - spread[k]); over > most {
			entry, most = k, over
		}
	}
	return entry, numeric.AllFinite(r.value...) && numeric.AllFinite(r.slack...)
}

// vanishes reports whether a constant linear map of dir is 0 along the sets. Only
// a set of directions of measure zero could hide that it is not.
func (c *checker) vanishes(linear joint) bool {
	const tries = 3
	if !linear.any(func(n *ir.Node) bool { return !n.Is(0) }) {
		return true
	}
	m, p := c.newMeter(linear...), point{c.Start, 1}
	for range c.times(tries) {
		if entry, defined := m.excess(p, c.direction()); entry >= 0 || !defined {
			return false
		}
	}
	return true
}

// continuous reports whether V plainly has no jumps.
func (f *field) continuous() bool {
	var roots []*ir.Node
	for _, a := range f.value {
		roots = append(roots, a.Body)
	}
	return !f.c.jumps(roots...)
}

// jumps reports whether any of the formulas may jump as the actions move.
func (c *checker) jumps(roots ...*ir.Node) (found bool) {
	moves := ir.Reader(slices.Collect(maps.Keys(c.dir))...)
	ir.Walk(func(n *ir.Node) {
		if n.Op.Jumps() && moves(n) || n.Op == ir.OpSelect && moves(n.Args[0]) {
			found = true
		}
	}, roots...)
	return found
}
