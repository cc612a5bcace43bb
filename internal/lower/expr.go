package lower

import (
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// expr lowers an expression in the present frame.
func (c *compiler) expr(e syntax.Expr) value {
	const pollEvery = 1024
	if c.lowered++; c.lowered%pollEvery == 0 {
		must(e, c.ctx.Err())
	}
	if c.levels++; c.levels > levelsPerDepth*c.limits.Depth {
		panic(limitAt(e, "levels of nesting", levelsPerDepth*c.limits.Depth, "with its definitions inlined, this formula"))
	}
	v := c.dispatch(e)
	c.levels--
	must(e, c.graph.Err())
	return v
}

func (c *compiler) dispatch(e syntax.Expr) value {
	switch e := e.(type) {
	case *syntax.Number:
		return value{node: c.graph.Const(e.Value)}
	case *syntax.Bool:
		return value{node: c.truth(e.Value), typ: result.Condition}
	case *syntax.String:
		return c.status(e)
	case *syntax.Name:
		return c.name(e)
	case *syntax.Array:
		return c.arrayLiteral(e)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.Sum:
		return c.sum(e.Terms)
	case *syntax.Binary:
		return c.binary(e)
	case *syntax.Comparison:
		return c.comparison(e)
	case *syntax.Conditional:
		return c.conditional(e)
	case *syntax.Range:
		return c.rangeValue(e)
	case *syntax.Index:
		return c.indexInto(e, c.capture(func() value { return c.expr(e.X) }))
	case *syntax.Call:
		return c.call(e)
	case *syntax.Comprehension:
		return c.comprehension(e)
	}
	panic(errorAt(e, "this is not a formula"))
}

func (c *compiler) truth(b bool) *ir.Node {
	if b {
		return c.graph.Const(1)
	}
	return c.graph.Const(0)
}

// status lowers text, which in a formula can only name a status.
func (c *compiler) status(e *syntax.String) value {
	status, ok := result.ParseStatus(e.Value)
	if !ok {
		all := result.StatusNames()
		err := errorAt(e, "%s is not a status", quote(e)).Hintf("text in a formula is one of %s", strings.Join(all, ", "))
		panic(suggesting(err, e.Value, all))
	}
	return value{node: c.graph.Const(float64(status)), typ: result.StatusCode}
}

// condition lowers an expression that is used as a condition: any number but 0 holds.
func (c *compiler) condition(e syntax.Expr) value {
	v := c.number(e)
	return value{v.shape, c.graph.NotEqual(c.graph.Const(0), v.node), result.Condition}
}

// guarded lowers something that counts only where a condition holds.
func (c *compiler) guarded(cond *ir.Node, lower func(syntax.Expr) value, e syntax.Expr) value {
	mark, outer := len(c.faults), c.frame.guard
	c.frame.guard = c.graph.And(outer, cond)
	v := lower(e)
	c.frame.guard = outer
	c.excuse(mark, cond)
	return v
}

func (c *compiler) unary(e *syntax.Unary) value {
	if e.Op == syntax.Not {
		v := c.condition(e.X)
		v.node = c.graph.Not(v.node)
		return v
	}
	return c.apply(e, "-", ir.OpNeg, c.number(e.X))
}

// sum adds the terms from the left. A long run is added in halves, which keeps
// the formula shallow.
func (c *compiler) sum(terms []syntax.Term) value {
	const longestRun = 64
	if half := len(terms) / 2; len(terms) > longestRun {
		return c.apply(terms[half], "+", ir.OpAdd, c.sum(terms[:half]), c.sum(terms[half:]))
	}
	total := value{node: c.graph.Const(0)}
	for k := range terms {
		if term := &terms[k]; term.Minus {
			total = c.apply(term, "-", ir.OpSub, total, c.number(term.X))
		} else {
			total = c.apply(term, "+", ir.OpAdd, total, c.number(term.X))
		}
	}
	return total
}

func (c *compiler) binary(e *syntax.Binary) value {
	op := ir.OpMul
	switch e.Op {
	case syntax.MatMul:
		return c.product(e, c.numbers(e.X), c.numbers(e.Y))
	case syntax.And:
		x := c.condition(e.X)
		return c.apply(e, "and", ir.OpAnd, x, c.guarded(x.node, c.condition, e.Y))
	case syntax.Or:
		x := c.condition(e.X)
		return c.apply(e, "or", ir.OpOr, x, c.guarded(c.graph.Not(x.node), c.condition, e.Y))
	case syntax.Div:
		op = ir.OpDiv
	case syntax.Mod:
		op = ir.OpMod
	case syntax.Pow:
		op = ir.OpPow
	}
	return c.apply(e, string(e.Op), op, c.number(e.X), c.number(e.Y))
}

// apply performs an operation entry by entry.
func (c *compiler) apply(at syntax.Node, name string, op ir.Op, args ...value) value {
	nodes := nodesOf(args)
	v := value{shape: common(at, name, args...), node: c.graph.Apply(op, nodes...)}
	if op.IsCondition() {
		v.typ = result.Condition
	}
	if c.sites != nil && v.node.Partial {
		c.sites.add(at, game.Site{Op: op, Args: nodes, Guard: c.frame.guard}, c.frame.doubtful)
	}
	return v
}

func nodesOf(values []value) []*ir.Node {
	nodes := make([]*ir.Node, len(values))
	for k, v := range values {
		nodes[k] = v.node
	}
	return nodes
}

// comparison lowers a chain of comparisons, all of which must hold.
func (c *compiler) comparison(e *syntax.Comparison) value {
	all := value{node: c.graph.Const(1)}
	left := c.expr(e.Operands[0])
	for k, op := range e.Ops {
		right := c.expr(e.Operands[k+1])
		if left.typ != right.typ || op != syntax.Equal && op != syntax.NotEqual {
			requireNumber(e.Operands[k], left)
			requireNumber(e.Operands[k+1], right)
		}
		all, left = c.apply(e, string(op), ir.OpAnd, all, c.compare(e, op, left, right)), right
	}
	return all
}

func (c *compiler) compare(at syntax.Node, op syntax.Op, a, b value) value {
	test := ir.OpEqual
	switch op {
	case syntax.Less, syntax.Greater:
		test = ir.OpLess
	case syntax.LessEq, syntax.GreaterEq:
		test = ir.OpLessEq
	case syntax.NotEqual:
		test = ir.OpNotEqual
	}
	shape := common(at, string(op), a, b)
	if op == syntax.Greater || op == syntax.GreaterEq {
		a, b = b, a
	}
	return value{shape, c.graph.Apply(test, a.node, b.node), result.Condition}
}

func (c *compiler) conditional(e *syntax.Conditional) value {
	cond := c.condition(e.If)
	yes := c.guarded(cond.node, c.expr, e.Then)
	no := c.guarded(c.graph.Not(cond.node), c.expr, e.Else)
	v := c.apply(e, "?:", ir.OpSelect, cond, yes, no)
	v.typ = commonType([]syntax.Expr{e.Then, e.Else}, []value{yes, no})
	return v
}

// commonType returns the type of a choice among values.
func commonType(exprs []syntax.Expr, values []value) result.Type {
	if !slices.ContainsFunc(values, func(v value) bool { return v.typ != values[0].typ }) {
		return values[0].typ
	}
	for k, v := range values {
		requireNumber(exprs[k], v)
	}
	return result.Number
}
