package lower

import (
	"math"
	"slices"
	"strconv"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// domain is what a binder runs over: the index is a formula of a new axis, and
// counts where the filter holds.
type domain struct {
	axis          *ir.Axis
	index, filter *ir.Node
}

// comprehension lowers f(binders, body).
func (c *compiler) comprehension(e *syntax.Comprehension) value {
	if c.function(e.Func.Name) == nil {
		switch b := c.callee(e.Func, 1); {
		case b.reduce != nil:
			return c.reduction(e, b.reduce)
		case b.Name == "vec":
			return c.tabulate(e, e.Binders, c.list, func() value { return c.expr(e.Body) })
		}
	}
	panic(errorAt(e, "%s takes no binder", e.Func.Name).
		Hintf("build its argument with vec: %s(vec(%s, ...))", e.Func.Name, quote(e.Binders[0])))
}

// folder folds a body by an operation over whatever a reduction runs over.
type folder func(op ir.Op, body *ir.Node) *ir.Node

// reducer is a reduction written in terms of folds.
type reducer func(g *ir.Graph, fold folder, body *ir.Node) value

// over returns the folder over some axes, at the positions where a filter holds.
func over(g *ir.Graph, filter *ir.Node, axes []*ir.Axis) folder {
	return func(op ir.Op, body *ir.Node) *ir.Node {
		return g.Reduce(op, g.Select(filter, body, g.Const(op.Identity())), axes...)
	}
}

func (c *compiler) reduction(e *syntax.Comprehension, reduce reducer) value {
	g, outer := c.graph, c.frame
	var axes []*ir.Axis
	filter := g.Const(1)
	// Each range and filter counts only where those before it hold.
	within := func(lower func()) {
		mark := len(c.faults)
		c.frame.guard = g.And(outer.guard, filter)
		before := filter
		lower()
		c.excuse(mark, before)
	}
	for _, b := range e.Binders {
		within(func() {
			d := c.domain(b)
			c.frame.bindIndex(b.Var.Name, d.axis, d.index)
			axes, filter = append(axes, d.axis), g.And(filter, g.And(d.filter, c.truth(d.axis.Len > 0)))
		})
		if b.Filter != nil {
			within(func() { filter = g.And(filter, c.filter(b.Filter)) })
		}
	}
	var body value
	within(func() { body = c.number(e.Body) })
	c.frame = outer
	v := reduce(g, over(g, filter, axes), body.node)
	v.shape = body.shape
	return v
}

// sliceAsBinder respells f(x[1..i]) as f(j in 1..i, f(x[j])), since a slice whose
// length varies is no array. It returns nil for any other call.
func (c *compiler) sliceAsBinder(e *syntax.Call) *syntax.Comprehension {
	if len(e.Args) != 1 {
		return nil
	}
	slice, ok := e.Args[0].(*syntax.Index)
	if !ok {
		return nil
	}
	d := slices.IndexFunc(slice.Indices, func(index syntax.Expr) bool {
		_, isRange := index.(*syntax.Range)
		return isRange && c.frame.occursIn(index)
	})
	if d < 0 {
		return nil
	}
	j := &syntax.Name{Span: slice.Span, Name: hidden + strconv.Itoa(d)}
	entry, body := *slice, *e
	entry.Indices = slices.Clone(slice.Indices)
	entry.Indices[d], body.Args = j, []syntax.Expr{&entry}
	return &syntax.Comprehension{Span: e.Span, Func: e.Func, Binders: []syntax.Binder{{Span: slice.Span, Var: j, Over: slice.Indices[d]}}, Body: &body}
}

// filter lowers a binder's filter. Params in a comparison of indices are folded,
// so that j <= i + lag is still a scan.
func (c *compiler) filter(e syntax.Expr) *ir.Node {
	v := c.condition(e)
	if len(v.shape) > 0 {
		panic(errorAt(e, "a filter must be one condition, but %s is %s", quote(e), describe(v.shape)))
	}
	return c.graph.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
		switch {
		case n.Op == ir.OpAnd || n.Op == ir.OpOr || n.Op == ir.OpNot:
			return nil
		case n.Op.IsCondition() && len(n.Axes) > 0 && c.linear(n.Args[0], 0) && c.linear(n.Args[1], 0):
			return c.fold(e, n)
		}
		return n
	})(v.node)
}

// linear reports whether a formula only adds and scales indices and params.
func (c *compiler) linear(n *ir.Node, depth int) bool {
	const deepest = 6
	switch {
	case len(n.Axes) == 0:
		return c.reads(n) == constant
	case n.Op == ir.OpIota:
		return true
	case depth < deepest && (n.Op == ir.OpNeg || n.Op == ir.OpAdd || n.Op == ir.OpSub || n.Op == ir.OpMul):
		return !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !c.linear(arg, depth+1) })
	}
	return false
}

// domain lowers what a binder runs over, without its filter.
func (c *compiler) domain(b syntax.Binder) domain {
	if r, ok := b.Over.(*syntax.Range); ok {
		return c.rangeDomain(b.Var.Name, r)
	}
	v := c.numbers(b.Over)
	switch {
	case len(v.shape) == 0:
		panic(errorAt(b.Over, "%s runs over a vector, but %s is a number", b.Var.Name, quote(b.Over)).
			Hintf("write %s in 1..%s", b.Var.Name, quote(b.Over)))
	case len(v.shape) > 1:
		panic(errorAt(b.Over, "%s runs over a vector, but %s is %s", b.Var.Name, quote(b.Over), describe(v.shape)).
			Hintf("run over its rows: %s in 1..len(%s)", b.Var.Name, quote(b.Over)))
	}
	axis := c.graph.NewAxis(b.Var.Name, v.shape[0])
	if first, ok := c.consecutive(b.Over, v); ok {
		return domain{axis, c.graph.Add(c.graph.Const(first), c.graph.Iota(axis)), c.graph.Const(1)}
	}
	return domain{axis, c.on(v, axis), c.graph.Const(1)}
}

// consecutive reports whether a param or a literal holds a range, as after
// param I = 1..n, and returns its first number. A binder over it is then as cheap
// as one over the range.
func (c *compiler) consecutive(at syntax.Node, v value) (first float64, ok bool) {
	whole := wholeVar(c.graph, c.array(v))
	data := c.literals[whole]
	if k, isParam := c.position[whole]; isParam {
		data = c.value(c.inputs[k].key, at).Data
	}
	for k, x := range data {
		if x != math.Floor(data[0])+float64(k) {
			return 0, false
		}
	}
	if len(data) == 0 {
		return 0, false
	}
	return c.evaluate(at, ir.Scalar(c.entry(v, c.graph.Const(0))))[0], true // which makes the param structural
}

// rangeDomain lowers lo..hi. If its length varies with an outer index, it is a
// filter on an axis long enough for every case: an offset from lo where the
// range is a narrow window, and otherwise one that all cases share, on which
// package ir finds scans.
func (c *compiler) rangeDomain(name string, r *syntax.Range) domain {
	g := c.graph
	lo, hi := c.rangeEnd(r.Lo), c.rangeEnd(r.Hi)
	from := func(first *ir.Node, length float64) (*ir.Axis, *ir.Node) {
		axis := g.NewAxis(name, c.length(r, length))
		return axis, g.Add(first, g.Iota(axis))
	}
	width := difference(g, hi, lo)
	if width.Op == ir.OpConst {
		axis, index := from(lo, width.Value+1)
		return domain{axis, index, g.Const(1)}
	}
	c.requireFixed(r, width, constant, "the length of a range")
	least := -c.greatest(r, g.Neg(lo))
	full, widest := c.greatest(r, hi)-least+1, c.greatest(r, width)+1
	if 2*widest <= full || !(full > 0) {
		axis, index := from(lo, widest)
		return domain{axis, index, g.LessEq(index, hi)}
	}
	axis, index := from(g.Const(least), full)
	return domain{axis, index, g.And(g.LessEq(lo, index), g.LessEq(index, hi))}
}

// difference returns a − b, and sees that t + 2 and t − 1 differ by a constant.
func difference(g *ir.Graph, a, b *ir.Node) *ir.Node {
	split := func(n *ir.Node) (base *ir.Node, offset float64) {
		for n.Op == ir.OpAdd && n.Args[0].Op == ir.OpConst {
			n, offset = n.Args[1], offset+n.Args[0].Value
		}
		return n, offset
	}
	baseA, offsetA := split(a)
	if baseB, offsetB := split(b); baseA == baseB {
		return g.Const(offsetA - offsetB)
	}
	return g.Sub(a, b)
}

// greatest returns the largest whole value of a formula of indices and params,
// or −inf. Entries that are not whole are faults, perhaps excused ones.
func (c *compiler) greatest(at syntax.Node, n *ir.Node) float64 {
	if affine, ok := n.Affine(); ok {
		_, most := affine.Range()
		return float64(most)
	}
	g := c.graph
	n = g.Select(isWhole(g, n), n, g.Const(math.Inf(-1)))
	return c.evaluate(at, ir.Scalar(g.Reduce(ir.OpMax, n, n.Axes...)))[0]
}

func isWhole(g *ir.Graph, n *ir.Node) *ir.Node {
	if _, affine := n.Affine(); affine {
		return g.Const(1)
	}
	return g.Equal(g.Sub(n, g.Apply(ir.OpFloor, n)), g.Const(0))
}

// rangeEnd lowers one end of a range.
func (c *compiler) rangeEnd(e syntax.Expr) *ir.Node {
	const role = "the end of a range"
	mark := len(c.faults)
	n := c.scalar(e, role)
	c.requireFixed(e, n, withRound, role)
	n = c.fold(e, n)
	labels, shown := c.context(n)
	c.suspect(fault{at: e, where: c.graph.Not(isWhole(c.graph, n)), shown: append(shown, n), explain: func(values []float64) *result.Error {
		return errorAt(e, "a range runs between whole numbers, but this end is %s%s", inFull(values[len(labels)]), circumstances(labels, values)).
			Hintf("round it with floor or ceil, or use linspace(a, b, n) for other steps")
	}})
	if n.Op == ir.OpConst && n.Value-math.Floor(n.Value) != 0 {
		c.verifyNow(mark)
	}
	return n
}

// rangeValue lowers lo..hi as a vector.
func (c *compiler) rangeValue(r *syntax.Range) value {
	d := c.rangeDomain("", r)
	if !d.filter.Is(1) {
		panic(varyingLength(r))
	}
	return c.fromArray(ir.Array{Axes: []*ir.Axis{d.axis}, Body: d.index})
}

func varyingLength(at syntax.Node) *result.Error {
	return errorAt(at, "the length of %s varies, so it is not an array", quote(at)).
		Hintf("a sum may run over it, as in sum(j in 1..i, x[j]); an array can be padded with j <= i ? x[j] : 0")
}

// list lowers a binder of vec, whose filter must leave a fixed number of entries.
func (c *compiler) list(b syntax.Binder) domain {
	d := c.domain(b)
	if !d.filter.Is(1) {
		panic(varyingLength(b.Over))
	}
	if b.Filter == nil {
		return d
	}
	outer := c.frame
	c.frame.bindIndex(b.Var.Name, d.axis, d.index)
	filter, along := c.filter(b.Filter), []*ir.Axis{d.axis}
	c.frame = outer
	if c.reads(filter) != constant || slices.ContainsFunc(filter.Axes, func(a *ir.Axis) bool { return a != d.axis }) {
		panic(varyingLength(b))
	}
	var kept []float64
	for k, holds := range c.evaluate(b, ir.Array{Axes: along, Body: filter}) {
		if holds != 0 {
			kept = append(kept, float64(k))
		}
	}
	axis := c.graph.NewAxis(b.Var.Name, len(kept))
	positions := c.on(c.numberList(kept), axis)
	return domain{axis, c.graph.Index(ir.Array{Axes: along, Body: d.index}, positions), c.graph.Const(1)}
}

// declaredIndex lowers an index of a declared array or family, which runs from 1.
func (c *compiler) declaredIndex(b syntax.Binder) domain {
	d := c.list(b)
	if d.axis.Len > 0 && c.fold(b, d.index) != c.graph.Add(c.graph.Const(1), c.graph.Iota(d.axis)) {
		panic(notFromOne(b))
	}
	return d
}

// declared lowers the body of a definition with its indices.
func (c *compiler) declared(indices []syntax.Binder, body func() value) value {
	if len(indices) == 0 {
		return body()
	}
	return c.tabulate(indices[0], indices, c.declaredIndex, body)
}

// tabulate builds the array that has the body's value at each position of the binders.
func (c *compiler) tabulate(at syntax.Node, binders []syntax.Binder, domainOf func(syntax.Binder) domain, body func() value) value {
	outer := c.frame
	axes := c.bindAll(binders, domainOf)
	c.sized(at, ir.Lens(axes))
	mark := len(c.faults)
	v := body()
	c.frame = outer
	return c.gather(at, axes, mark, v)
}

// bindAll brings the binders' indices into scope.
func (c *compiler) bindAll(binders []syntax.Binder, domainOf func(syntax.Binder) domain) []*ir.Axis {
	var axes []*ir.Axis
	for _, b := range binders {
		d := domainOf(b)
		c.frame.bindIndex(b.Var.Name, d.axis, d.index)
		axes = append(axes, d.axis)
	}
	return axes
}

// gather makes axes that are free in a value its first dimensions. The value's
// faults are those above the mark.
func (c *compiler) gather(at syntax.Node, axes []*ir.Axis, mark int, v value) value {
	from := slices.Concat(axes, c.axes(v.shape))
	shape := c.sized(at, ir.Lens(from))
	to := c.graph.Iotas(c.axes(shape))
	c.excuse(mark, c.truth(ir.Volume(axes) > 0))
	c.move(mark, from, to)
	return value{shape, c.graph.Subst(v.node, from, to), v.typ}
}
