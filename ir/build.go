package ir

import "math"

// Neg returns −a.
func (g *Graph) Neg(a *Node) *Node { return g.Apply(OpNeg, a) }

// Add returns a + b.
func (g *Graph) Add(a, b *Node) *Node { return g.Apply(OpAdd, a, b) }

// Sub returns a − b.
func (g *Graph) Sub(a, b *Node) *Node { return g.Apply(OpSub, a, b) }

// Mul returns a·b.
func (g *Graph) Mul(a, b *Node) *Node { return g.Apply(OpMul, a, b) }

// Div returns a/b.
func (g *Graph) Div(a, b *Node) *Node { return g.Apply(OpDiv, a, b) }

// Pow returns a to the power b.
func (g *Graph) Pow(a, b *Node) *Node { return g.Apply(OpPow, a, b) }

// Square returns a².
func (g *Graph) Square(a *Node) *Node { return g.Pow(a, g.Const(2)) }

// Recip returns 1/a.
func (g *Graph) Recip(a *Node) *Node { return g.Div(g.Const(1), a) }

// Less returns the condition a < b.
func (g *Graph) Less(a, b *Node) *Node { return g.Apply(OpLess, a, b) }

// LessEq returns the condition a <= b.
func (g *Graph) LessEq(a, b *Node) *Node { return g.Apply(OpLessEq, a, b) }

// Equal returns the condition a == b.
func (g *Graph) Equal(a, b *Node) *Node { return g.Apply(OpEqual, a, b) }

// NotEqual returns the condition a != b.
func (g *Graph) NotEqual(a, b *Node) *Node { return g.Apply(OpNotEqual, a, b) }

// And returns the condition that both hold.
func (g *Graph) And(a, b *Node) *Node { return g.Apply(OpAnd, a, b) }

// Or returns the condition that either holds.
func (g *Graph) Or(a, b *Node) *Node { return g.Apply(OpOr, a, b) }

// Not returns the condition that a does not hold.
func (g *Graph) Not(a *Node) *Node { return g.Apply(OpNot, a) }

// Finite returns the condition that a is neither infinite nor NaN.
func (g *Graph) Finite(a *Node) *Node { return g.Less(g.Apply(OpAbs, a), g.Const(math.Inf(1))) }

// Select returns yes where cond holds and no elsewhere.
func (g *Graph) Select(cond, yes, no *Node) *Node { return g.Apply(OpSelect, cond, yes, no) }

// Where returns a where cond holds and 0 elsewhere.
func (g *Graph) Where(cond, a *Node) *Node { return g.Select(cond, a, g.Const(0)) }

// Clip returns a limited to lo..hi. A NaN in a stays NaN.
func (g *Graph) Clip(a, lo, hi *Node) *Node {
	return g.Apply(OpLower, hi, g.Apply(OpUpper, lo, a))
}

// Sum returns the sum of body over the axes.
func (g *Graph) Sum(body *Node, over ...*Axis) *Node { return g.Reduce(OpAdd, body, over...) }

// Norm returns the Euclidean norm of body over the axes.
func (g *Graph) Norm(body *Node, over ...*Axis) *Node {
	return g.Apply(OpNorm, g.Sum(g.Square(body), over...))
}

// LogSumExp returns log Σ exp(body) over the axes, without overflow.
func (g *Graph) LogSumExp(body *Node, over ...*Axis) *Node {
	peak, weight := g.shiftedExp(body, over)
	return g.Add(peak, g.Apply(OpLog, g.Sum(weight, over...)))
}

// Softmax returns exp(body) scaled to sum to 1 over the axes, without overflow.
func (g *Graph) Softmax(body *Node, over ...*Axis) *Node {
	_, weight := g.shiftedExp(body, over)
	return g.Mul(weight, g.Recip(g.Sum(weight, over...)))
}

func (g *Graph) shiftedExp(body *Node, over []*Axis) (peak, weight *Node) {
	return g.ShiftedExp(body, g.Reduce(OpUpper, body, over...))
}

// ShiftedExp returns exp(body − peak), which cannot overflow, given the
// OpUpper reduction of body. The caller must let the peak cancel, so it has no
// derivative. A NaN that the reduction passes over still spoils its own weight.
func (g *Graph) ShiftedExp(body, largest *Node) (peak, weight *Node) {
	peak = g.Apply(OpDetach, largest)
	return peak, g.Apply(OpExp, g.Sub(body, peak))
}
