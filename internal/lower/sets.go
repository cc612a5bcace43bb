package lower

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

// setPart is a bound, a total, a radius or a centre.
type setPart struct {
	value
	expr syntax.Expr // nil for a default
	role string
}

// require refuses a part that is neither one number nor of the given shape.
func (p setPart) require(shape []int, context string) {
	if len(p.shape) > 0 && !slices.Equal(p.shape, shape) {
		panic(errorAt(p.expr, "%s %s is %s, but %s %s", p.role, quote(p.expr), describe(p.shape), context, describe(shape)))
	}
}

// setParts is a set's formulas in the shapes that they were written in. Those
// that its kind lacks have no node.
type setParts struct {
	kind                          game.SetKind
	lo, hi, centre, total, radius setPart
}

func (s setParts) entrywise() []setPart { return []setPart{s.lo, s.hi, s.centre} }
func (s setParts) blockwise() []setPart { return []setPart{s.total, s.radius} }

// build returns the set, given how to put each sort of part on a variable's axes.
func (s setParts) build(entrywise, blockwise func(setPart) *ir.Node) game.Set {
	place := func(part setPart, on func(setPart) *ir.Node) *ir.Node {
		if part.node == nil {
			return nil
		}
		return on(part)
	}
	return game.Set{
		Kind: s.kind, Lo: place(s.lo, entrywise), Hi: place(s.hi, entrywise), Centre: place(s.centre, entrywise),
		Total: place(s.total, blockwise), Radius: place(s.radius, blockwise),
	}
}

func (c *compiler) setParts(set *syntax.ActionSet) setParts {
	part := func(role string, e syntax.Expr, absent float64) setPart {
		if e == nil {
			return setPart{value: value{node: c.graph.Const(absent)}}
		}
		v := c.numbers(e)
		if moving := c.culprit(v.node, constant); moving != "" {
			panic(errorAt(e, "an action set is fixed, so it cannot depend on %s", moving).
				Hintf("a limit that moves is written as a constraint, as in constraint cap: x + y <= 1"))
		}
		return setPart{v, e, role}
	}
	switch set.Kind {
	case syntax.Simplex:
		return setParts{kind: game.Simplex, total: part("the total", set.Total, 1)}
	case syntax.Budget:
		return setParts{kind: game.Budget, total: part("the total", set.Total, 1)}
	case syntax.Ball:
		return setParts{kind: game.Ball, radius: part("the radius", set.Radius, 1), centre: part("the centre", set.Centre, 0)}
	}
	return setParts{kind: game.Box, lo: part("the bound", set.Lo, math.Inf(-1)), hi: part("the bound", set.Hi, math.Inf(1))}
}
