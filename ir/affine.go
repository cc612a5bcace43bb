package ir

import (
	"math"
	"slices"
)

// Index arithmetic is recognised only while it is exact and short.
const (
	maxAffine      = 1 << 50
	maxAffineDepth = 10
)

// Affine is the whole number Offset + Σ Steps[k]·(position along Axes[k]).
type Affine struct {
	Axes   []*Axis // oldest first
	Steps  []float64
	Offset float64
}

// Affine returns n as a whole combination of positions, if it plainly is one.
func (n *Node) Affine() (Affine, bool) {
	if !n.affine {
		return Affine{}, false
	}
	return affineOf(n), true
}

// Within reports whether n is plainly a whole number in 0..length-1 everywhere.
func (n *Node) Within(length int) bool {
	if n.Op == OpIota {
		return n.Axis.Len <= length
	}
	a, ok := n.Affine()
	lo, hi := a.floatRange()
	return ok && lo >= 0 && hi < float64(length)
}

// Range returns the least and greatest values.
func (a Affine) Range() (lo, hi int) {
	l, h := a.floatRange()
	return int(l), int(h)
}

func (a Affine) floatRange() (lo, hi float64) {
	lo, hi = a.Offset, a.Offset
	for k, axis := range a.Axes {
		span := a.Steps[k] * float64(max(axis.Len-1, 0))
		lo, hi = lo+min(span, 0), hi+max(span, 0)
	}
	return lo, hi
}

func affineOf(n *Node) Affine {
	switch n.Op {
	case OpIota:
		return Affine{Axes: n.Axes, Steps: []float64{1}}
	case OpNeg:
		return Affine{}.plus(-1, affineOf(n.Args[0]))
	case OpAdd:
		return affineOf(n.Args[0]).plus(1, affineOf(n.Args[1]))
	case OpSub:
		return affineOf(n.Args[0]).plus(-1, affineOf(n.Args[1]))
	case OpMul:
		return Affine{}.plus(n.Args[0].Value, affineOf(n.Args[1]))
	}
	return Affine{Offset: n.Value}
}

// plus returns a + scale·b.
func (a Affine) plus(scale float64, b Affine) Affine {
	sum := Affine{Offset: a.Offset + scale*b.Offset}
	for _, axis := range union(a.Axes, b.Axes) {
		if step := a.step(axis) + scale*b.step(axis); step != 0 {
			sum.Axes, sum.Steps = append(sum.Axes, axis), append(sum.Steps, step)
		}
	}
	return sum
}

func (a Affine) step(axis *Axis) float64 {
	if k := slices.Index(a.Axes, axis); k >= 0 {
		return a.Steps[k]
	}
	return 0
}

// fromAffine builds the one form that each affine index has.
func (g *Graph) fromAffine(a Affine) *Node {
	var sum *Node
	for k, axis := range a.Axes {
		term := g.Iota(axis)
		if size := math.Abs(a.Steps[k]); size != 1 {
			term = g.raw(OpMul, g.Const(size), term)
		}
		switch {
		case sum == nil && a.Steps[k] < 0:
			sum = g.raw(OpNeg, term)
		case sum == nil:
			sum = term
		case a.Steps[k] < 0:
			sum = g.raw(OpSub, sum, term)
		default:
			sum = g.raw(OpAdd, sum, term)
		}
	}
	switch {
	case sum == nil:
		return g.Const(a.Offset + 0) // never −0
	case a.Offset == 0:
		return sum
	}
	return g.raw(OpAdd, g.Const(a.Offset), sum)
}

// compareAffine decides a comparison of indices from their ranges, or else gives
// it one spelling: rising terms on the left, and the rest on the right.
func (g *Graph) compareAffine(op Op, a, b *Node) *Node {
	d := affineOf(a).plus(-1, affineOf(b))
	if op == OpLessEq {
		op, d.Offset = OpLess, d.Offset-1
	}
	lo, hi := d.floatRange()
	if lo == hi || lo > 0 || hi < 0 || op == OpLess && lo == 0 {
		return g.Const(op.Apply(lo, 0, 0))
	}
	if op != OpLess && d.Steps[0] < 0 {
		d = Affine{}.plus(-1, d)
	}
	var left Affine
	for k, axis := range d.Axes {
		if d.Steps[k] > 0 {
			left.Axes, left.Steps = append(left.Axes, axis), append(left.Steps, d.Steps[k])
		}
	}
	return g.raw(op, g.fromAffine(left), g.fromAffine(left.plus(-1, d)))
}

// solve rearranges the two sides of a comparison as ±axis against a formula
// free of the axis. It returns that formula and the sign, or nil.
func (g *Graph) solve(comparison *Node, axis *Axis) (other *Node, sign float64) {
	side, other, sign := comparison.Args[0], comparison.Args[1], 1.0
	if other.Uses(axis) {
		side, other, sign = other, side, -1
	}
	a, ok := side.Affine()
	step := a.step(axis)
	if !ok || other.Uses(axis) || math.Abs(step) != 1 {
		return nil, 0
	}
	other = g.Sub(other, g.fromAffine(a.plus(-step, affineOf(g.Iota(axis)))))
	return g.Mul(g.Const(step), other), sign * step
}

// InRange returns the condition that index is a whole number in 0..length-1.
func (g *Graph) InRange(index *Node, length int) *Node {
	cond := g.And(g.LessEq(g.Const(0), index), g.Less(index, g.Const(float64(length))))
	return g.And(cond, g.Equal(g.Apply(OpFloor, index), index))
}
