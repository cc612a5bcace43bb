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

// arrayLiteral lowers [a, b, ...]. Numbers become data, and formulas a choice by
// position.
func (c *compiler) arrayLiteral(e *syntax.Array) value {
	if data, ok := plainNumbers(e); ok {
		c.sized(e, data.Shape)
		return c.literal(e.Text(), data)
	}
	items := make([]value, len(e.Elements))
	for k, element := range e.Elements {
		if items[k] = c.operand(element); !slices.Equal(items[k].shape, items[0].shape) {
			panic(errorAt(element, "the entries of an array must have one shape, but the first is %s and this is %s",
				describe(items[0].shape), describe(items[k].shape)).Hintf("brackets stack their entries and do not join them"))
		}
	}
	shape := c.sized(e, slices.Concat([]int{len(items)}, items[0].shape))
	typ := commonType(e.Elements, items)
	if data, ok := c.asData(e, items); ok {
		return c.literal(e.Text(), result.Value{Shape: shape, Data: data, Type: typ})
	}
	axes := c.axes(shape)
	nodes := make([]*ir.Node, len(items))
	for k, item := range items {
		nodes[k] = c.on(item, axes[1:]...)
	}
	return value{shape, c.stack(e, axes[0], nodes), typ}
}

// A choice among n formulas costs n for each entry. So an array of more than
// shortList entries keeps its numbers as data, and one of more than longList also
// its formulas of params, although that makes them structural.
const shortList, longList = 8, 256

// isData reports whether an entry of an array literal is best computed now.
func (c *compiler) isData(item value, entries int) bool {
	if _, literal := c.literals[wholeVar(c.graph, c.array(item))]; literal || item.node.Op == ir.OpConst {
		return true
	}
	own := c.axes(item.shape)
	closed := !slices.ContainsFunc(item.node.Axes, func(a *ir.Axis) bool { return !slices.Contains(own, a) })
	return entries > longList && closed && c.reads(item.node) == constant
}

// asData returns the entries of the items, one after another, if all are data.
func (c *compiler) asData(at syntax.Node, items []value) (data []float64, ok bool) {
	if slices.ContainsFunc(items, func(item value) bool { return !c.isData(item, len(items)) }) {
		return nil, false
	}
	for _, item := range items {
		data = append(data, c.evaluate(at, c.array(item))...)
	}
	return data, true
}

// plainNumbers returns a rectangular literal of numbers alone.
func plainNumbers(e *syntax.Array) (v result.Value, ok bool) {
	for first := e; first != nil; {
		v.Shape = append(v.Shape, len(first.Elements))
		if len(first.Elements) == 0 {
			break
		}
		first, _ = first.Elements[0].(*syntax.Array)
	}
	var collect func(e syntax.Expr, shape []int) bool
	collect = func(e syntax.Expr, shape []int) bool {
		switch e := e.(type) {
		case *syntax.Number:
			v.Data = append(v.Data, e.Value)
			return len(shape) == 0
		case *syntax.Array:
			return len(shape) > 0 && len(e.Elements) == shape[0] &&
				!slices.ContainsFunc(e.Elements, func(e syntax.Expr) bool { return !collect(e, shape[1:]) })
		}
		return false
	}
	ok = collect(e, v.Shape)
	return v, ok
}

// stack returns the formula that is each of the nodes in turn along an axis.
func (c *compiler) stack(e syntax.Node, axis *ir.Axis, nodes []*ir.Node) *ir.Node {
	g := c.graph
	data := make([]float64, len(nodes))
	var formulas []int
	for k, n := range nodes {
		if len(nodes) > shortList && c.isData(value{node: n}, len(nodes)) {
			data[k] = c.evaluate(e, ir.Scalar(n))[0]
		} else {
			formulas = append(formulas, k)
		}
	}
	var rest *ir.Node
	if len(formulas) < len(nodes) {
		rest = c.on(c.numberList(data), axis)
	}
	var choose func(among []int) *ir.Node
	choose = func(among []int) *ir.Node {
		half := len(among) / 2
		switch {
		case len(among) == 0:
			return rest
		case len(among) == 1 && rest == nil:
			return nodes[among[0]]
		case len(among) <= shortList:
			return g.Select(g.Equal(g.Iota(axis), g.Const(float64(among[0]))), nodes[among[0]], choose(among[1:]))
		}
		return g.Select(g.Less(g.Iota(axis), g.Const(float64(among[half]))), choose(among[:half]), choose(among[half:]))
	}
	return choose(formulas)
}

// indexInto lowers X[i, j, ...], given X. An index that is an array picks an entry
// for each of its own, and dimensions left out are kept whole.
func (c *compiler) indexInto(e *syntax.Index, x named) value {
	if len(e.Indices) > len(x.shape) {
		panic(errorAt(e, "%s is %s, so it cannot take %s", quote(e.X), describe(x.shape), wording.Count(len(e.Indices), "index", "indices")))
	}
	var shape []int
	index := make([]*ir.Node, len(x.shape))
	for d, length := range x.shape {
		if d >= len(e.Indices) || e.Indices[d] == nil {
			index[d], shape = c.graph.Iota(c.axis(len(shape), length)), append(shape, length)
			continue
		}
		i := c.subscript(e.Indices[d])
		index[d] = c.graph.Sub(c.on(i, c.axesFrom(len(shape), i.shape)...), c.graph.Const(1))
		if shape = append(shape, i.shape...); ir.Size(i.shape) > 0 {
			c.requireInRange(e, d, x.shape, index[d])
		}
	}
	mark := len(c.faults)
	c.use(x)
	c.move(mark, c.axes(x.shape), index)
	return value{c.sized(e, shape), c.entry(x.value, index...), x.typ}
}

// subscript lowers one index, which counts from 1.
func (c *compiler) subscript(e syntax.Expr) value {
	i := c.operand(e)
	requireNumber(e, i)
	if i.typ == result.Condition {
		panic(errorAt(e, "an index is a whole number, not a condition").
			Hintf("select with a filter, as in sum(j in 1..n and x[j] > 0, x[j]), or with x > 0 ? x : 0"))
	}
	c.requireFixed(e, i.node, withRound, "an index")
	i.node = c.fold(e, i.node)
	return i
}

// requireInRange suspects a position, from 0, along dimension d of an array.
func (c *compiler) requireInRange(e *syntax.Index, d int, shape []int, position *ir.Node) {
	g := c.graph
	if lo, hi, whole := c.span(position, 0); whole && lo >= 0 && hi < float64(shape[d]) {
		return
	}
	labels, shown := c.context(position)
	f := fault{at: e, shown: append(shown, g.Add(position, g.Const(1)))}
	f.explain = func(values []float64) *result.Error {
		return badIndex(e, d, shape, values[len(labels)], circumstances(labels, values))
	}
	conditions := []*ir.Node{g.Not(g.InRange(position, shape[d]))}
	if _, affine := position.Affine(); affine {
		// Apart, each end can be ruled out by a guard of its own.
		conditions = []*ir.Node{g.Less(position, g.Const(0)), g.LessEq(g.Const(float64(shape[d])), position)}
	}
	for _, f.where = range conditions {
		c.suspect(f)
	}
}

// span bounds a formula that is plainly a whole number in every round. It spares
// G[1 + t % 3] and G[min(t, T)] a check of each round.
func (c *compiler) span(n *ir.Node, depth int) (lo, hi float64, whole bool) {
	const deepest, lastRound = 6, 1 << 53
	if affine, ok := n.Affine(); ok {
		least, most := affine.Range()
		return float64(least), float64(most), true
	}
	if n.Var == c.round {
		return 1, lastRound, true
	}
	if depth == deepest || len(n.Args) == 0 {
		return 0, 0, false
	}
	aLo, aHi, aWhole := c.span(n.Args[0], depth+1)
	bLo, bHi, bWhole := c.span(n.Args[len(n.Args)-1], depth+1)
	whole = aWhole && bWhole
	switch n.Op {
	case ir.OpAdd, ir.OpMin, ir.OpMax:
		return n.Op.Apply(aLo, bLo, 0), n.Op.Apply(aHi, bHi, 0), whole
	case ir.OpMod:
		return 0, bHi - 1, whole && bLo >= 1
	}
	return 0, 0, false
}

// context returns the indices in scope that a formula depends on, and the round
// if it depends on that.
func (c *compiler) context(n *ir.Node) (labels []string, values []*ir.Node) {
	for _, index := range c.frame.indices() {
		if n.Uses(index.axis) && !strings.HasPrefix(index.name, hidden) {
			labels, values = append(labels, index.name), append(values, index.node)
		}
	}
	if c.reads(n)&withRound != 0 {
		labels, values = append(labels, "t"), append(values, c.graph.At(c.round))
	}
	return labels, values
}

// circumstances returns " when i = 1, j = 2", or "" for no labels.
func circumstances(labels []string, values []float64) string {
	if len(labels) == 0 {
		return ""
	}
	parts := make([]string, len(labels))
	for k, label := range labels {
		parts[k] = label + " = " + inFull(values[k])
	}
	return " when " + strings.Join(parts, ", ")
}

func badIndex(e *syntax.Index, d int, shape []int, index float64, when string) *result.Error {
	at, x := e.Indices[d], quote(e.X)
	if index != math.Trunc(index) {
		return errorAt(at, "index %s of %s is not a whole number%s", inFull(index), x, when).Hintf("round it with floor or ceil")
	}
	err := errorAt(at, "index %s is out of range%s: %s is %s", inFull(index), when, x, describe(shape))
	_, literal := at.(*syntax.Number)
	switch {
	case literal && index < 0, index == 0 && when == "":
		return beforeFirst(err, e, d)
	case index < 1:
		return err.Hintf("indices start at 1; a guard leaves a case out, as in i > 1 ? x[i-1] : 0")
	case strings.Contains(when, " t = "):
		return err.Hintf("run fewer rounds, or repeat the data with the index 1 + (t - 1) %% %s", lastIndex(e, d))
	}
	return err
}

// lastIndex spells the length of an indexed array's d-th axis.
func lastIndex(e *syntax.Index, d int) string {
	if d == 0 {
		return fmt.Sprintf("len(%s)", quote(e.X))
	}
	return fmt.Sprintf("len(%s, %d)", quote(e.X), d+1)
}
