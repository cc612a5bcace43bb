package lower

import (
	"context"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// fault is a mistake that depends on data, such as an index out of range.
//
// Whether it counts is not known where it arises: a guard further out may rule
// it out, and a let may be used only at its good entries. So faults travel
// outwards on the compiler's stack. An operation takes a mark, lowers its
// operands, and then does to the faults above the mark what it does to the
// operands. Those that reach the top become checks.
type fault struct {
	at syntax.Node
	// where holds at the positions that are at fault. Its standard axes are the
	// entries of the value being built, and along its other axes any position
	// counts. It never depends on actions.
	where   *ir.Node
	shown   []*ir.Node
	explain func(shown []float64) *result.Error
}

// suspect adds a fault, unless its condition is plainly false.
func (c *compiler) suspect(f fault) {
	if !f.where.Is(0) {
		c.faults = append(c.faults, f)
	}
}

// take removes the faults above a mark and returns them, each once.
func (c *compiler) take(mark int) []fault {
	if mark == len(c.faults) {
		return nil
	}
	seen := map[*ir.Node]bool{}
	taken := slices.DeleteFunc(slices.Clone(c.faults[mark:]), func(f fault) bool {
		again := seen[f.where]
		seen[f.where] = true
		return again
	})
	c.faults = c.faults[:mark]
	return taken
}

// capture lowers a value that will be used elsewhere, perhaps more than once.
func (c *compiler) capture(lower func() value) named {
	mark := len(c.faults)
	v := lower()
	return named{v, c.take(mark)}
}

func (c *compiler) use(n named) value {
	c.faults = append(c.faults, n.faults...)
	return n.value
}

// move substitutes for axes in the faults above a mark.
func (c *compiler) move(mark int, axes []*ir.Axis, index []*ir.Node) {
	for _, f := range c.take(mark) {
		f.where, f.shown = c.graph.Subst(f.where, axes, index), slices.Clone(f.shown)
		for k, n := range f.shown {
			f.shown[k] = c.graph.Subst(n, axes, index)
		}
		c.suspect(f)
	}
}

// operand lowers the operand of an operation that reads all its entries at once.
func (c *compiler) operand(e syntax.Expr) value {
	mark := len(c.faults)
	v := c.expr(e)
	c.spread(mark, v.shape)
	return v
}

// spread makes the faults above a mark count whichever entry has them.
func (c *compiler) spread(mark int, shape []int) {
	if mark < len(c.faults) {
		c.move(mark, c.axes(shape), c.graph.Iotas(c.graph.NewAxes(shape)))
	}
}

// excuse makes the faults above a mark count only where a condition may hold.
func (c *compiler) excuse(mark int, cond *ir.Node) {
	for _, f := range c.take(mark) {
		if f.where = c.graph.And(c.possible(cond, true), f.where); !c.contradictory(f.where) {
			c.suspect(f)
		}
	}
}

// possible returns a condition free of actions that holds wherever cond can
// have the wanted truth.
func (c *compiler) possible(cond *ir.Node, want bool) *ir.Node {
	const deepest = 8 // shared parts would otherwise double the work at each level
	g := c.graph
	var weaken func(cond *ir.Node, want bool, depth int) *ir.Node
	weaken = func(cond *ir.Node, want bool, depth int) *ir.Node {
		fixed := c.reads(cond)&^withRound == 0
		switch {
		case fixed && want:
			return cond
		case fixed:
			return g.Not(cond)
		case cond.Op == ir.OpNot:
			return weaken(cond.Args[0], !want, depth)
		case depth == deepest || cond.Op != ir.OpAnd && cond.Op != ir.OpOr:
			return g.Const(1)
		}
		a, b := weaken(cond.Args[0], want, depth+1), weaken(cond.Args[1], want, depth+1)
		if (cond.Op == ir.OpAnd) == want {
			return g.And(a, b)
		}
		return g.Or(a, b)
	}
	return weaken(cond, want, 0)
}

// contradictory reports whether two of a condition's comparisons of indices
// exclude each other. It settles i > 1 ? x[i-1] : 0 without looking at each i.
func (c *compiler) contradictory(cond *ir.Node) bool {
	const mostParts = 32
	var negative []*ir.Node // whole numbers, each at most −1
	parts := []*ir.Node{cond}
	for k := 0; k < min(len(parts), mostParts); k++ {
		switch part := parts[k]; part.Op {
		case ir.OpAnd:
			parts = append(parts, part.Args...)
		case ir.OpLess:
			negative = append(negative, c.graph.Sub(part.Args[0], part.Args[1]))
		}
	}
	for k, a := range negative {
		for _, b := range negative[:k] {
			if sum, ok := c.graph.Add(a, b).Affine(); ok {
				if least, _ := sum.Range(); least > -2 {
					return true
				}
			}
		}
	}
	return false
}

// check is a fault that the data decides.
type check struct {
	fault
	found  *ir.Node  // whether any position is at fault
	inputs []int     // those of the unit that it reads
	rounds *ir.Array // if it depends on t: found, for a stretch of rounds from t on
}

// settle turns the faults above a mark into checks of the unit.
func (c *compiler) settle(mark int) {
	const stretch = 4096
	g := c.graph
	for _, f := range c.take(mark) {
		ch := check{fault: f, found: anywhere(g, f.where, f.where.Axes)}
		c.affordable(f.at, ir.Scalar(ch.found))
		for _, v := range ir.Inputs(f.where) {
			if k, isParam := c.position[v]; isParam {
				ch.inputs = append(ch.inputs, k)
			}
		}
		if c.reads(f.where) == withRound {
			later := g.NewAxis("", max(1, stretch/max(1, ir.Volume(f.where.Axes))))
			shift := g.Inliner(map[*ir.Var]ir.Array{c.round: ir.Scalar(g.Add(g.At(c.round), g.Iota(later)))})
			ch.rounds = &ir.Array{Axes: []*ir.Axis{later}, Body: shift(ch.found)}
		}
		c.checks = append(c.checks, ch)
	}
}

func anywhere(g *ir.Graph, cond *ir.Node, over []*ir.Axis) *ir.Node {
	return g.Less(g.Const(0), g.Sum(g.Where(cond, g.Const(1)), over...))
}

// verifyNow raises any fault above a mark, for a value that the compiler itself
// is about to rely on.
func (c *compiler) verifyNow(mark int) {
	for _, f := range c.faults[mark:] {
		if c.reads(f.where) == constant {
			f.raise(c.graph, func(a ir.Array) []float64 { return c.evaluate(f.at, a) })
		}
	}
}

// verify raises a check's fault if the data has it.
func (u *unit) verify(ctx context.Context, env ir.Env, ch check) {
	eval := func(a ir.Array) []float64 { return u.eval(ctx, ch.at, env, a) }
	if eval(ir.Scalar(ch.found))[0] != 0 {
		ch.raise(u.graph, eval)
	}
}

// raise reports the first position at fault, if there is one.
func (f fault) raise(g *ir.Graph, eval func(ir.Array) []float64) {
	var axes []*ir.Axis
	var position []*ir.Node
	where := f.where
	for len(where.Axes) > 0 {
		axis := where.Axes[0]
		first := slices.Index(eval(ir.Array{Axes: where.Axes[:1], Body: anywhere(g, where, where.Axes[1:])}), 1)
		if first < 0 {
			return
		}
		axes, position = append(axes, axis), append(position, g.Const(float64(first)))
		where = g.Subst(where, axes, position)
	}
	if eval(ir.Scalar(where))[0] == 0 {
		return
	}
	shown := make([]float64, len(f.shown))
	for k, n := range f.shown {
		n = g.Subst(n, axes, position)
		shown[k] = eval(ir.Scalar(g.Subst(n, n.Axes, slices.Repeat([]*ir.Node{g.Const(0)}, len(n.Axes)))))[0]
	}
	panic(f.explain(shown))
}

// checkRounds raises the first fault that any of the rounds first..last has.
func (b *binding) checkRounds(ctx context.Context, first, last int) {
	for _, ch := range b.checks {
		if ch.rounds == nil {
			continue
		}
		env := maps.Clone(b.env)
		for t := first; t <= last; t += ch.rounds.Axes[0].Len {
			env[b.round] = []float64{float64(t)}
			if k := slices.Index(b.eval(ctx, ch.at, env, *ch.rounds), 1); k >= 0 && t+k <= last {
				env[b.round] = []float64{float64(t + k)}
				b.verify(ctx, env, ch)
			}
		}
	}
}
