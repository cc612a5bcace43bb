package lower

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Function documents a built-in function, constant or statistic.
type Function struct {
	Name    string
	Group   string // such as "elementwise" or "statistics"
	Usage   string // such as "clip(x, lo, hi)"
	Help    string // one line
	Example string // an expression, or a param statement
}

// builtin is one row of the table of built-in names.
type builtin struct {
	Function
	least, most int // arguments; with none, the name stands alone
	lower       lowering
	reduce      reducer // what it does with binders, if it takes them
}

// lowering lowers a call that has an allowed number of arguments.
type lowering func(*compiler, *syntax.Call) value

const anyNumber = math.MaxInt

// row returns a built-in, whose name is the first word of its usage.
func row(usage, help, example string, least, most int, lower lowering) builtin {
	name := usage[:strings.IndexAny(usage+"(", "(,")]
	return builtin{Function: Function{Name: name, Usage: usage, Help: help, Example: example}, least: least, most: most, lower: lower}
}

func group(name string, rows ...builtin) []builtin {
	for k := range rows {
		rows[k].Group = name
	}
	return rows
}

// builtins returns the table. To add a function, add a row to one of its groups.
func builtins() []builtin {
	return slices.Concat(elementwiseFunctions(), reductions(), arrayFunctions(), constants(),
		randomFunctions(), fileFunctions(), gameFunctions(), statistics())
}

// Functions lists the built-in names, group by group.
func Functions() []Function {
	var list []Function
	for _, b := range builtins() {
		list = append(list, b.Function)
	}
	return list
}

func elementwiseFunctions() []builtin {
	unary := func(op ir.Op, help, argument string) builtin {
		name := op.String()
		return row(name+"(x)", help, name+"("+argument+")", 1, 1, func(c *compiler, e *syntax.Call) value {
			return c.apply(e, name, op, c.number(e.Args[0]))
		})
	}
	return group("elementwise",
		unary(ir.OpExp, "e to the power x", "1"),
		unary(ir.OpLog, "the natural logarithm", "[1, 10]"),
		unary(ir.OpLog1p, "log(1 + x), accurate for small x", "1e-12"),
		unary(ir.OpSqrt, "the square root", "2"),
		unary(ir.OpAbs, "the absolute value; its slope at 0 is 0", "[-2, 3]"),
		unary(ir.OpSign, "-1, 0 or 1", "[-2, 0, 3]"),
		unary(ir.OpSin, "the sine of x radians", "pi/2"),
		unary(ir.OpCos, "the cosine of x radians", "pi"),
		unary(ir.OpTan, "the tangent of x radians", "pi/4"),
		unary(ir.OpTanh, "the hyperbolic tangent", "0.5"),
		unary(ir.OpAtan, "the inverse tangent, in radians", "1"),
		unary(ir.OpFloor, "the greatest whole number not above x", "7/2"),
		unary(ir.OpCeil, "the least whole number not below x", "7/2"),
		unary(ir.OpSigmoid, "1/(1 + exp(-x)), without overflow", "[-1, 0, 1]"),
		unary(ir.OpSoftplus, "log(1 + exp(x)), without overflow", "1000"),
		unary(ir.OpXlogx, "x*log(x), which is 0 at 0", "[0, 0.5, 1]"),
		row("clip(x, lo, hi)", "x limited to [lo, hi]", "clip([-2, 0.5, 3], 0, 1)", 3, 3, (*compiler).clip),
	)
}

func (c *compiler) clip(e *syntax.Call) value {
	above := c.apply(e, "clip", ir.OpMax, c.number(e.Args[0]), c.number(e.Args[1]))
	return c.apply(e, "clip", ir.OpMin, above, c.number(e.Args[2]))
}

// hostFunction returns the row of a function that the host registered.
func hostFunction(f *ir.Func, arity int) *builtin {
	b := row(fmt.Sprintf("%s(%s)", f.Name, wording.Count(arity, "argument", "arguments")), "", "", arity, arity, func(c *compiler, e *syntax.Call) value {
		args := make([]value, len(e.Args))
		for k, arg := range e.Args {
			args[k] = c.number(arg)
		}
		return value{shape: common(e, f.Name, args...), node: c.graph.Call(f, nodesOf(args)...)}
	})
	return &b
}

// reductions are the functions that take either a whole array or binders.
func reductions() []builtin {
	reduction := func(usage, help, example string, reduce reducer) builtin {
		b := row(usage, help, example, 1, 1, func(c *compiler, e *syntax.Call) value { return c.reduceAll(e.Args[0], reduce) })
		b.reduce = reduce
		return b
	}
	extreme := func(op ir.Op, help, example string) builtin {
		b := reduction(fmt.Sprintf("%[1]s(x), %[1]s(a, b), %[1]s(j in 1..n, e)", op), help, example, folding(op))
		b.most, b.lower = anyNumber, func(c *compiler, e *syntax.Call) value { return c.extreme(e, op) }
		return b
	}
	norm := reduction("norm(x), norm(x, p)", "the Euclidean norm of all entries, or their p-norm for p = 1, inf or any between", "norm([3, 4])", euclidean)
	norm.most, norm.lower = 2, (*compiler).norm
	return group("reductions",
		reduction("sum(x), sum(j in 1..n, e)", "the total of all entries, or of e over the binders", "sum(j in 1..4 and j != 2, j^2)", folding(ir.OpAdd)),
		reduction("prod(x), prod(j in 1..n, e)", "the product", "prod(1..5)", folding(ir.OpMul)),
		reduction("mean(x), mean(j in 1..n, e)", "the arithmetic mean", "mean([1, 2, 6])", mean),
		extreme(ir.OpMin, "the least entry, or of several arguments the least entry by entry", "min([3, 1, 2], 2)"),
		extreme(ir.OpMax, "the largest entry, or of several arguments the largest entry by entry", "max([3, 1, 2])"),
		norm,
		reduction("logsumexp(x), logsumexp(j in 1..n, e)", "log(sum(exp(x))), without overflow", "logsumexp([1000, 1000])", logSumExp),
		reduction("all(c), all(j in 1..n, c)", "whether the condition holds everywhere", "all([1, 2] > 0)", everywhere),
		reduction("any(c), any(j in 1..n, c)", "whether the condition holds somewhere", "any([1, 2] > 1)", somewhere),
	)
}

// numbers lowers an operand whose entries are all read, as numbers.
func (c *compiler) numbers(e syntax.Expr) value {
	v := c.operand(e)
	requireNumber(e, v)
	v.typ = result.Number
	return v
}

// entries returns the folder over all the entries of a value.
func (c *compiler) entries(at syntax.Node, v value) folder {
	if l := c.joined(v); l != nil {
		return func(op ir.Op, body *ir.Node) *ir.Node { return l.fold(at, op, body) }
	}
	return over(c.graph, c.graph.Const(1), c.axes(v.shape))
}

func (c *compiler) reduceAll(e syntax.Expr, reduce reducer) value {
	v := c.numbers(e)
	return reduce(c.graph, c.entries(e, v), v.node)
}

func folding(op ir.Op) reducer {
	return func(_ *ir.Graph, fold folder, body *ir.Node) value { return value{node: fold(op, body)} }
}

func mean(g *ir.Graph, fold folder, body *ir.Node) value {
	return value{node: g.Div(fold(ir.OpAdd, body), fold(ir.OpAdd, g.Const(1)))}
}

func euclidean(g *ir.Graph, fold folder, body *ir.Node) value {
	return value{node: g.Apply(ir.OpNorm, fold(ir.OpAdd, g.Square(body)))}
}

func logSumExp(g *ir.Graph, fold folder, body *ir.Node) value {
	peak, weight := g.ShiftedExp(body, fold(ir.OpUpper, body))
	return value{node: g.Add(peak, g.Apply(ir.OpLog, fold(ir.OpAdd, weight)))}
}

func somewhere(g *ir.Graph, fold folder, body *ir.Node) value {
	times := fold(ir.OpAdd, g.NotEqual(g.Const(0), body))
	return value{node: g.Less(g.Const(0), times), typ: result.Condition}
}

func everywhere(g *ir.Graph, fold folder, body *ir.Node) value {
	return value{node: g.Not(somewhere(g, fold, g.Not(body)).node), typ: result.Condition}
}

func (c *compiler) extreme(e *syntax.Call, op ir.Op) value {
	if len(e.Args) == 1 {
		return c.reduceAll(e.Args[0], folding(op))
	}
	args := make([]value, len(e.Args))
	for k, arg := range e.Args {
		args[k] = c.number(arg)
	}
	if len(args) == 2 {
		return c.apply(e, op.String(), op, args...)
	}
	// One reduction shares the slope evenly among ties, which a chain would not.
	among := c.graph.NewAxis("", len(args))
	return value{shape: common(e, op.String(), args...), node: c.graph.Reduce(op, c.stack(e, among, nodesOf(args)), among)}
}

func (c *compiler) norm(e *syntax.Call) value {
	g, p := c.graph, 2.0
	if len(e.Args) == 2 {
		p = c.known(e.Args[1], "the order of a norm")
	}
	if p == 2 {
		return c.reduceAll(e.Args[0], euclidean)
	}
	if !(p >= 1) {
		panic(errorAt(e.Args[1], "the order of a norm is at least 1, not %s", inFull(p)))
	}
	v := c.numbers(e.Args[0])
	size, fold := g.Apply(ir.OpAbs, v.node), c.entries(e, v)
	switch {
	case p == 1 || ir.Size(v.shape) == 0:
		return value{node: fold(ir.OpAdd, size)}
	case math.IsInf(p, 1):
		return value{node: fold(ir.OpMax, size)}
	}
	total := fold(ir.OpAdd, g.Pow(size, g.Const(p)))
	return value{node: g.Where(g.NotEqual(total, g.Const(0)), g.Pow(total, g.Const(1/p)))}
}

func constants() []builtin {
	number := func(name, help string, x float64) builtin {
		return row(name, help, name, 0, 0, func(c *compiler, _ *syntax.Call) value { return value{node: c.graph.Const(x)} })
	}
	filled := func(name string, x float64) builtin {
		help := fmt.Sprintf("a vector or matrix of %vs", x)
		return row(name+"(n), "+name+"(n, m)", help, name+"(2, 3)", 1, anyNumber, func(c *compiler, e *syntax.Call) value {
			return value{shape: c.shape(e, e.Args), node: c.graph.Const(x)}
		})
	}
	return group("constants",
		number("pi", "the ratio of a circle's circumference to its diameter", math.Pi),
		number("inf", "infinity", math.Inf(1)),
		filled("zeros", 0),
		filled("ones", 1),
		row("eye(n)", "the identity matrix", "eye(2)", 1, 1, func(c *compiler, e *syntax.Call) value {
			return c.diagonal(e, value{shape: c.shape(e, e.Args), node: c.graph.Const(1)})
		}),
		row("linspace(a, b, n)", "n evenly spaced numbers from a to b", "linspace(0, 1, 5)", 3, 3, (*compiler).linspace),
	)
}

// shape lowers arguments that give an array's lengths.
func (c *compiler) shape(at syntax.Node, args []syntax.Expr) []int {
	shape := make([]int, len(args))
	for k, arg := range args {
		shape[k] = c.size(arg, "a length", 0)
	}
	return c.sized(at, shape)
}

func (c *compiler) linspace(e *syntax.Call) value {
	g := c.graph
	a, b := c.scalar(e.Args[0], "the first number"), c.scalar(e.Args[1], "the last number")
	n := c.size(e.Args[2], "the number of points", 1)
	if n == 1 {
		return value{shape: []int{1}, node: a}
	}
	// Multiplying first makes linspace(0, 1, 11) hold 0.3, and not 3*0.1.
	k, last := g.Iota(c.axis(0, n)), g.Const(float64(n-1))
	between := g.Add(a, g.Div(g.Mul(k, g.Sub(b, a)), last))
	return value{shape: []int{n}, node: g.Select(g.Less(k, last), between, b)}
}
