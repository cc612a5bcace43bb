package lower

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

// setPart is an argument of a set, such as a bound or a total.
type setPart struct {
	value
	expr syntax.Expr // nil for a default
	arg  sets.Arg
}

// require refuses a part that is neither one number nor of the given shape.
func (p setPart) require(shape []int, context string) {
	if len(p.shape) > 0 && !slices.Equal(p.shape, shape) {
		panic(errorAt(p.expr, "the %s %s is %s, but %s %s", p.arg.Name, quote(p.expr), describe(p.shape), context, describe(shape)))
	}
}

// setParts is a set's arguments in the shapes that they were written in.
type setParts struct {
	kind                 sets.Kind
	entrywise, blockwise []setPart
}

// build returns the set, given how to put each sort of part on a variable's axes.
func (s setParts) build(entrywise, blockwise func(setPart) *ir.Node) game.Set {
	set := game.Set{Kind: s.kind}
	for _, part := range s.entrywise {
		part.arg.Put(&set, entrywise(part))
	}
	for _, part := range s.blockwise {
		part.arg.Put(&set, blockwise(part))
	}
	return set
}

func (c *compiler) setParts(set *syntax.ActionSet) setParts {
	parts := setParts{kind: set.Kind}
	for k, arg := range sets.Of(set.Kind).Args {
		if part := c.setPart(arg, set.Args[k]); arg.Entrywise {
			parts.entrywise = append(parts.entrywise, part)
		} else {
			parts.blockwise = append(parts.blockwise, part)
		}
	}
	return parts
}

func (c *compiler) setPart(arg sets.Arg, e syntax.Expr) setPart {
	if e == nil {
		return setPart{value: value{node: c.graph.Const(arg.Default)}, arg: arg}
	}
	v := c.numbers(e)
	if moving := c.culprit(v.node, constant); moving != "" {
		panic(errorAt(e, "an action set is fixed, so it cannot depend on %s", moving).
			Hintf("a limit that moves is written as a constraint, as in constraint cap: x + y <= 1"))
	}
	return setPart{v, e, arg}
}
