package lower

import (
	"math"
	"slices"
	"strconv"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// value is a lowered expression. Its node is a formula of the indices in scope
// and of the shape's standard axes. All values of one shape share those, so
// elementwise operations rename nothing and equal formulas are equal nodes.
type value struct {
	shape []int
	node  *ir.Node
	typ   result.Type
}

// axis returns the standard axis of a dimension of that length.
func (c *compiler) axis(dimension, length int) *ir.Axis {
	slot := [2]int{dimension, length}
	if c.slots[slot] == nil {
		c.slots[slot] = c.graph.NewAxis("", length)
	}
	return c.slots[slot]
}

// axesFrom returns the standard axes of a shape that starts at dimension first.
func (c *compiler) axesFrom(first int, shape []int) []*ir.Axis {
	axes := make([]*ir.Axis, len(shape))
	for k, length := range shape {
		axes[k] = c.axis(first+k, length)
	}
	return axes
}

func (c *compiler) axes(shape []int) []*ir.Axis { return c.axesFrom(0, shape) }

func (c *compiler) array(v value) ir.Array { return ir.Array{Axes: c.axes(v.shape), Body: v.node} }

// fromArray moves an array onto the standard axes.
func (c *compiler) fromArray(a ir.Array) value {
	return value{shape: a.Shape(), node: c.graph.Rename(a, c.axes(a.Shape()))}
}

// whole returns all of a variable.
func (c *compiler) whole(v *ir.Var) value {
	return value{shape: v.Shape, node: c.graph.At(v, c.axes(v.Shape)...)}
}

// literal returns numbers as data, which costs one node however many they are.
func (c *compiler) literal(name string, data result.Value) value {
	if len(data.Data) == 1 {
		return value{data.Shape, c.graph.Const(data.Data[0]), data.Type}
	}
	v := c.graph.NewVar(name, data.Shape...)
	c.literals[v] = data.Data
	whole := c.whole(v)
	whole.typ = data.Type
	return whole
}

// numberList returns numbers that the compiler has worked out as a literal.
func (c *compiler) numberList(numbers []float64) value {
	const longestName = 10000 // a name is what show grad prints
	name := "[...]"
	if len(numbers) <= longestName {
		name = literalText(result.Vector(numbers))
	}
	return c.literal(name, result.Vector(numbers))
}

// sized returns a shape that is within the limit.
func (c *compiler) sized(at syntax.Node, shape []int) []int {
	if err := c.tooLarge(at, shape); err != nil {
		panic(err)
	}
	return shape
}

// entry returns a value at an index, which has one node for each dimension.
func (c *compiler) entry(v value, index ...*ir.Node) *ir.Node {
	a := c.array(c.compact(v))
	if slices.ContainsFunc(index, func(i *ir.Node) bool { return i.Op != ir.OpConst }) {
		return c.graph.Index(a, index...)
	}
	return c.graph.Subst(a.Body, a.Axes, index)
}

// compact stores an array whose formula is large. Each link of a long chain of
// lets or calls would otherwise copy, and compute again, all those before it.
func (c *compiler) compact(v value) value {
	if large(c.array(v)) {
		v.node = c.graph.Store(v.node)
	}
	return v
}

// on returns a value on other axes. A scalar stays as it is.
func (c *compiler) on(v value, axes ...*ir.Axis) *ir.Node {
	if len(v.shape) == 0 {
		return v.node
	}
	return c.entry(v, c.graph.Iotas(axes)...)
}

// large reports whether renaming the array's axes would copy many nodes.
func large(a ir.Array) bool {
	const many = 100
	if a.Body.Depth() < 4 {
		return false
	}
	seen := map[*ir.Node]bool{}
	var visit func(*ir.Node) bool
	visit = func(n *ir.Node) bool {
		if seen[n] || !n.UsesAny(a.Axes) {
			return false
		}
		seen[n] = true
		return len(seen) > many || slices.ContainsFunc(n.Args, visit)
	}
	return visit(a.Body)
}

// common returns the shape of an elementwise operation on the values.
func common(at syntax.Node, operation string, values ...value) []int {
	var shape []int
	for _, v := range values {
		switch {
		case len(shape) == 0:
			shape = v.shape
		case len(v.shape) > 0 && !slices.Equal(shape, v.shape):
			panic(mismatch(at, operation, shape, v.shape))
		}
	}
	return shape
}

func mismatch(at syntax.Node, operation string, a, b []int) *result.Error {
	err := errorAt(at, "%s works entry by entry, so it cannot combine %s with %s", operation, describe(a), describe(b))
	if product, ok := at.(*syntax.Binary); ok && product.Op == syntax.Mul && a[len(a)-1] == b[0] {
		return err.Hintf("for the matrix product write %s @ %s", quote(product.X), quote(product.Y))
	}
	if len(a) != len(b) {
		return err.Hintf("only a number is repeated to fit an array; spell out the indices, as in vec(i in 1..n, A[i] + y)")
	}
	return err
}

// number lowers an expression that is used in arithmetic.
func (c *compiler) number(e syntax.Expr) value {
	v := c.expr(e)
	requireNumber(e, v)
	v.typ = result.Number
	return v
}

func requireNumber(e syntax.Expr, v value) {
	if v.typ == result.StatusCode {
		panic(errorAt(e, "%s is a status, not a number", quote(e)).Hintf(`compare it with another: status == "converged"`))
	}
}

// scalar lowers an expression that must be one number.
func (c *compiler) scalar(e syntax.Expr, role string) *ir.Node {
	v := c.number(e)
	if len(v.shape) > 0 {
		panic(errorAt(e, "%s must be one number, but %s is %s", role, quote(e), describe(v.shape)))
	}
	return v.node
}

// requireFixed refuses a formula that changes in a way that is not allowed.
func (c *compiler) requireFixed(e syntax.Node, n *ir.Node, allowed motion, role string) {
	if moving := c.culprit(n, allowed); moving != "" {
		panic(errorAt(e, "%s cannot depend on %s", role, moving))
	}
}

// known returns the value of an expression that the compiler has to know.
func (c *compiler) known(e syntax.Expr, role string) float64 {
	mark := len(c.faults)
	n := c.scalar(e, role)
	c.requireFixed(e, n, constant, role)
	for _, index := range c.frame.indices() {
		if n.Uses(index.axis) {
			panic(errorAt(e, "%s cannot depend on the index %s", role, index.name).Hintf(
				"arrays are rectangular; members of different sizes are declared with by: player od[k in 1..K]: flow by pair in simplex(total = 1)"))
		}
	}
	c.verifyNow(mark)
	return c.evaluate(e, ir.Scalar(n))[0]
}

// size returns the value of an expression that gives an array's length.
func (c *compiler) size(e syntax.Expr, role string, least int) int {
	n := c.known(e, role)
	if n != math.Trunc(n) || n < float64(least) {
		panic(errorAt(e, "%s must be a whole number of at least %d, not %s", role, least, inFull(n)))
	}
	return c.length(e, n)
}

// length converts a whole number of entries that is within the limit.
func (c *compiler) length(at syntax.Node, n float64) int {
	if most := c.limits.ArrayElements; n > float64(most) {
		panic(limitAt(at, "array elements", most, "a length of %s", inFull(n)))
	}
	return int(max(n, 0))
}

// inFull writes a number in full, as a script would.
func inFull(x float64) string {
	if numeric.Whole(x) && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return wording.Rounded(x, -1)
}
