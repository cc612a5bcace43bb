package lower

import (
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

func arrayFunctions() []builtin {
	return group("arrays",
		row("vec(j in 1..n, e)", "the array of e at each position of the binders", "vec(i in 1..2, j in 1..3, 10*i + j)", 1, anyNumber, func(_ *compiler, e *syntax.Call) value {
			panic(errorAt(e, "vec needs a binder").Hintf("write vec(j in 1..n, ...), or list the entries: [1, 2]"))
		}),
		row("len(x), len(A, 2)", "the number of entries, or the length of a dimension", "len([[1, 2, 3], [4, 5, 6]], 2)", 1, 2, (*compiler).lengthOf),
		row("softmax(x)", "exp(x) scaled so that its entries add up to 1", "softmax([0, 1])", 1, 1, func(c *compiler, e *syntax.Call) value {
			v := c.numbers(e.Args[0])
			fold := c.entries(e, v)
			_, weight := c.graph.ShiftedExp(v.node, fold(ir.OpUpper, v.node))
			return value{shape: v.shape, node: c.graph.Mul(weight, c.graph.Recip(fold(ir.OpAdd, weight)))}
		}),
		row("cumsum(x)", "the running totals of a vector", "cumsum([1, 2, 3])", 1, 1, (*compiler).cumsum),
		row("dot(x, y)", "the inner product of two vectors", "dot([1, 2], [3, 4])", 2, 2, func(c *compiler, e *syntax.Call) value {
			return c.product(e, c.vector(e, 0), c.vector(e, 1))
		}),
		row("outer(x, y)", "the matrix of x[i]*y[j]", "outer([1, 2], [3, 4])", 2, 2, func(c *compiler, e *syntax.Call) value {
			x, y := c.vector(e, 0), c.vector(e, 1)
			shape := c.sized(e, slices.Concat(x.shape, y.shape))
			return value{shape: shape, node: c.graph.Mul(x.node, c.on(y, c.axis(1, shape[1])))}
		}),
		row("transpose(A)", "A with its dimensions in reverse order", "transpose([[1, 2], [3, 4]])", 1, 1, func(c *compiler, e *syntax.Call) value {
			v := c.operand(e.Args[0])
			shape := reversed(v.shape)
			return value{shape, c.on(v, reversed(c.axes(shape))...), v.typ}
		}),
		row("diag(x), diag(A)", "the matrix with x on its diagonal, or the diagonal of a square matrix", "diag([1, 2])", 1, 1, func(c *compiler, e *syntax.Call) value {
			return c.diagonal(e, c.numbers(e.Args[0]))
		}),
	)
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

// vector lowers the k-th argument, which must be a vector.
func (c *compiler) vector(e *syntax.Call, k int) value {
	v := c.numbers(e.Args[k])
	if len(v.shape) > 1 || len(v.shape) == 0 && (c.frame.block == nil || e.Func.Name != "dot") {
		err := errorAt(e.Args[k], "%s takes a vector, but %s is %s", e.Func.Name, quote(e.Args[k]), describe(v.shape))
		if e.Func.Name == "dot" {
			err = err.Hintf("a matrix product is written A @ y, and a product of numbers a*b")
		}
		panic(err)
	}
	return v
}

// product contracts the last dimension of a with the first of b.
func (c *compiler) product(at syntax.Node, a, b value) value {
	last := len(a.shape) - 1
	switch {
	case last < 0 && len(b.shape) == 0 && c.frame.block != nil:
		return value{node: c.graph.Mul(a.node, b.node)} // g @ g serves a player with one number too
	case last < 0 || len(b.shape) == 0:
		panic(errorAt(at, "@ multiplies vectors and matrices, not %s by %s", describe(a.shape), describe(b.shape)).Hintf("use * with a number"))
	case a.shape[last] != b.shape[0]:
		err := errorAt(at, "cannot multiply %s by %s: the inner lengths %d and %d differ", describe(a.shape), describe(b.shape), a.shape[last], b.shape[0])
		if last == 1 && a.shape[0] == b.shape[0] || len(b.shape) == 2 && a.shape[last] == b.shape[1] {
			err = err.Hintf("it would fit with transpose(...) of the matrix")
		}
		panic(err)
	}
	if last == 0 && len(b.shape) == 1 {
		terms := value{shape: a.shape, node: c.graph.Mul(a.node, b.node)}
		return value{node: c.entries(at, terms)(ir.OpAdd, terms.node)}
	}
	shape := c.sized(at, slices.Concat(a.shape[:last], b.shape[1:]))
	axes, inner := c.axes(shape), []*ir.Axis{c.graph.NewAxis("", b.shape[0])}
	left, right := c.on(a, slices.Concat(axes[:last], inner)...), c.on(b, slices.Concat(inner, axes[last:])...)
	return value{shape: shape, node: c.graph.Sum(c.graph.Mul(left, right), inner...)}
}

func (c *compiler) cumsum(e *syntax.Call) value {
	g, v := c.graph, c.vector(e, 0)
	j := g.NewAxis("", v.shape[0])
	sofar := g.LessEq(g.Iota(j), g.Iota(c.axis(0, j.Len)))
	return value{shape: v.shape, node: g.Sum(g.Where(sofar, c.on(v, j)), j)}
}

func (c *compiler) diagonal(at syntax.Node, v value) value {
	g := c.graph
	switch {
	case len(v.shape) == 1:
		shape := c.sized(at, slices.Concat(v.shape, v.shape))
		index := g.Iotas(c.axes(shape))
		return value{shape: shape, node: g.Where(g.Equal(index[0], index[1]), v.node)}
	case len(v.shape) == 2 && v.shape[0] == v.shape[1]:
		axis := c.axis(0, v.shape[0])
		return value{shape: v.shape[:1], node: c.on(v, axis, axis)}
	}
	panic(errorAt(at, "diag takes a vector or a square matrix, not %s", describe(v.shape)))
}

func (c *compiler) lengthOf(e *syntax.Call) value {
	// No entry is read, so none can be at fault.
	v := c.capture(func() value { return c.expr(e.Args[0]) }).value
	shape, dimension := v.shape, 1
	if len(e.Args) == 2 {
		dimension = c.size(e.Args[1], "a dimension", 1)
	}
	if len(shape) == 0 && c.frame.block != nil {
		shape = []int{1}
	}
	if dimension > len(shape) {
		panic(errorAt(e, "%s is %s, so it has no length along dimension %d", quote(e.Args[0]), describe(shape), dimension))
	}
	if len(shape) == 1 {
		return value{node: c.entries(e, v)(ir.OpAdd, c.graph.Const(1))}
	}
	return value{node: c.graph.Const(float64(shape[dimension-1]))}
}
