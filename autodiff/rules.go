// Package autodiff differentiates formulas in forward mode, at compile time.
//
// Each operation has one rule, which says how a tangent passes through it.
// Directional applies the rules to a given direction. Gradient seeds a variable
// with a Kronecker tangent and contracts the resulting linear graph from the
// loss inwards, so all of a family's gradients cost a small multiple of one
// evaluation of its losses. Derivatives are formulas again, and so they nest.
package autodiff

import "github.com/gamesh/gamesh/ir"

// slope is the linear map t ↦ guard ? factor·t : 0. A guard selects and never
// multiplies, so a branch that is not taken cannot contribute a NaN.
type slope struct {
	guard  *ir.Node // nil means always
	factor *ir.Node
}

// rule returns the slope of n in its k-th argument.
type rule func(g *ir.Graph, n *ir.Node, k int) slope

// smooth makes the rule of a function y = f(a) from its derivative.
func smooth(derivative func(g *ir.Graph, a, y *ir.Node) *ir.Node) rule {
	return func(g *ir.Graph, n *ir.Node, _ int) slope {
		return slope{factor: derivative(g, n.Args[0], n)}
	}
}

// linear makes the rule of an operation with constant slopes.
func linear(factors ...float64) rule {
	return func(g *ir.Graph, _ *ir.Node, k int) slope { return slope{factor: g.Const(factors[k])} }
}

// rules has an entry for each operation through which a tangent can pass.
var rules = [ir.NumOps]rule{
	ir.OpNeg:   linear(-1),
	ir.OpAdd:   linear(1, 1),
	ir.OpSub:   linear(1, -1),
	ir.OpGiven: linear(1),
	ir.OpMul:   func(_ *ir.Graph, n *ir.Node, k int) slope { return slope{factor: n.Args[1-k]} },
	ir.OpDiv:   quotientRule,
	ir.OpPow:   powerRule,
	ir.OpMod: func(g *ir.Graph, n *ir.Node, k int) slope {
		if k == 0 {
			return slope{factor: g.Const(1)}
		}
		return slope{factor: g.Neg(g.Apply(ir.OpFloor, g.Div(n.Args[0], n.Args[1])))}
	},
	ir.OpMin:   extremumRule,
	ir.OpMax:   extremumRule,
	ir.OpLower: extremumRule,
	ir.OpUpper: extremumRule,
	ir.OpSelect: func(g *ir.Graph, n *ir.Node, k int) slope {
		if k == 1 {
			return slope{n.Args[0], g.Const(1)}
		}
		return slope{g.Not(n.Args[0]), g.Const(1)}
	},
	ir.OpNorm: func(g *ir.Graph, n *ir.Node, _ int) slope {
		return slope{g.NotEqual(n, g.Const(0)), g.Div(g.Const(0.5), n)}
	},
	ir.OpCall: func(g *ir.Graph, n *ir.Node, k int) slope {
		return slope{factor: g.Call(n.Func.Partial(k), n.Args...)}
	},

	ir.OpAbs:   smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Apply(ir.OpSign, a) }),
	ir.OpSqrt:  smooth(func(g *ir.Graph, _, y *ir.Node) *ir.Node { return g.Div(g.Const(0.5), y) }),
	ir.OpRsqrt: smooth(func(g *ir.Graph, a, y *ir.Node) *ir.Node { return g.Mul(g.Const(-0.5), g.Div(y, a)) }),
	ir.OpExp:   smooth(func(_ *ir.Graph, _, y *ir.Node) *ir.Node { return y }),
	ir.OpLog:   smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Recip(a) }),
	ir.OpLog1p: smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Recip(g.Add(g.Const(1), a)) }),
	ir.OpSin:   smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Apply(ir.OpCos, a) }),
	ir.OpCos:   smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Neg(g.Apply(ir.OpSin, a)) }),
	ir.OpTan:   smooth(func(g *ir.Graph, _, y *ir.Node) *ir.Node { return g.Add(g.Const(1), g.Square(y)) }),
	ir.OpTanh:  smooth(func(g *ir.Graph, _, y *ir.Node) *ir.Node { return g.Sub(g.Const(1), g.Square(y)) }),
	ir.OpAtan:  smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Recip(g.Add(g.Const(1), g.Square(a))) }),
	ir.OpXlogx: smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Add(g.Const(1), g.Apply(ir.OpLog, a)) }),
	ir.OpSigmoid: smooth(func(g *ir.Graph, a, y *ir.Node) *ir.Node {
		return g.Mul(y, g.Apply(ir.OpSigmoid, g.Neg(a))) // 1 − y would cancel for large a
	}),
	ir.OpSoftplus: smooth(func(g *ir.Graph, a, _ *ir.Node) *ir.Node { return g.Apply(ir.OpSigmoid, a) }),
}

// movable returns the arguments of n whose tangents pass through it.
func movable(n *ir.Node) (first, end int) {
	switch {
	case rules[n.Op] == nil:
		return 0, 0
	case n.Op == ir.OpSelect:
		return 1, 3
	}
	return 0, len(n.Args)
}

// quotientRule multiplies by 1/b, which a whole family often shares.
func quotientRule(g *ir.Graph, n *ir.Node, k int) slope {
	inverse := g.Recip(n.Args[1])
	if k == 0 {
		return slope{factor: inverse}
	}
	return slope{factor: g.Neg(g.Mul(g.Mul(n.Args[0], inverse), inverse))}
}

// powerRule guards the two cases where the textbook formula is 0·∞ at a = 0.
func powerRule(g *ir.Graph, n *ir.Node, k int) slope {
	a, b, zero := n.Args[0], n.Args[1], g.Const(0)
	if k == 0 {
		return slope{g.NotEqual(b, zero), g.Mul(b, g.Pow(a, g.Sub(b, g.Const(1))))}
	}
	return slope{g.NotEqual(a, zero), g.Mul(n, g.Apply(ir.OpLog, a))}
}

// extremumRule shares the slope of min or max equally in a tie.
func extremumRule(g *ir.Graph, n *ir.Node, k int) slope {
	own, other := n.Args[k], n.Args[1-k]
	return slope{attains(g, n.Op, own, other), g.Select(g.Equal(own, other), g.Const(0.5), g.Const(1))}
}

// attains returns the condition that a is at least as extreme as b.
func attains(g *ir.Graph, op ir.Op, a, b *ir.Node) *ir.Node {
	if op == ir.OpMin || op == ir.OpLower {
		return g.LessEq(a, b)
	}
	return g.LessEq(b, a)
}

// apply returns the slope times a tangent.
func (s slope) apply(g *ir.Graph, tangent *ir.Node) *ir.Node {
	scaled := g.Mul(s.factor, tangent)
	if s.guard == nil {
		return scaled
	}
	return g.Where(s.guard, scaled)
}
