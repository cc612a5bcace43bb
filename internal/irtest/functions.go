package irtest

import (
	"math"

	"github.com/gamesh/gamesh/ir"
	"gonum.org/v1/gonum/num/dual"
)

// The functions below are composed so that every real argument is in the domain.

type unary struct {
	node func(*ir.Graph, *ir.Node) *ir.Node
	dual func(dual.Number) dual.Number
}

type binary struct {
	node func(g *ir.Graph, a, b *ir.Node) *ir.Node
	dual func(a, b dual.Number) dual.Number
}

func plain(op ir.Op, f func(dual.Number) dual.Number) unary {
	return unary{func(g *ir.Graph, a *ir.Node) *ir.Node { return g.Apply(op, a) }, f}
}

func (f unary) of(inner unary) unary {
	return unary{
		func(g *ir.Graph, a *ir.Node) *ir.Node { return f.node(g, inner.node(g, a)) },
		func(a dual.Number) dual.Number { return f.dual(inner.dual(a)) },
	}
}

func affine(offset, scale float64) unary {
	return unary{
		func(g *ir.Graph, a *ir.Node) *ir.Node { return g.Add(g.Const(offset), g.Mul(g.Const(scale), a)) },
		func(a dual.Number) dual.Number { return dual.Add(dual.Number{Real: offset}, dual.Scale(scale, a)) },
	}
}

func power(exponent float64) unary {
	return unary{
		func(g *ir.Graph, a *ir.Node) *ir.Node { return g.Pow(a, g.Const(exponent)) },
		func(a dual.Number) dual.Number { return dual.PowReal(a, exponent) },
	}
}

func larger(a, b dual.Number) dual.Number {
	if a.Real > b.Real {
		return a
	}
	return b
}

func smaller(a, b dual.Number) dual.Number {
	if a.Real < b.Real {
		return a
	}
	return b
}

func pair(op ir.Op, f func(a, b dual.Number) dual.Number, left, right unary) binary {
	return binary{
		func(g *ir.Graph, a, b *ir.Node) *ir.Node { return g.Apply(op, left.node(g, a), right.node(g, b)) },
		func(a, b dual.Number) dual.Number { return f(left.dual(a), right.dual(b)) },
	}
}

var (
	same     = affine(0, 1)
	sine     = plain(ir.OpSin, dual.Sin)
	positive = affine(1.5, 1).of(sine)
	// bounded makes an empty minimum or maximum finite.
	bounded = unary{
		func(g *ir.Graph, a *ir.Node) *ir.Node { return g.Clip(a, g.Const(-3), g.Const(3)) },
		func(a dual.Number) dual.Number {
			return smaller(dual.Number{Real: 3}, larger(dual.Number{Real: -3}, a))
		},
	}
	onePlusExp = func(a dual.Number) dual.Number { return dual.Add(dual.Number{Real: 1}, dual.Exp(a)) }
)

var unaries = []unary{
	sine, affine(0, -1), plain(ir.OpCos, dual.Cos), plain(ir.OpTanh, dual.Tanh), plain(ir.OpAtan, dual.Atan),
	plain(ir.OpTan, dual.Tan).of(sine), plain(ir.OpExp, dual.Exp).of(sine), plain(ir.OpAbs, dual.Abs).of(affine(0.3, 1)),
	plain(ir.OpLog, dual.Log).of(positive), plain(ir.OpSqrt, dual.Sqrt).of(positive), plain(ir.OpNorm, dual.Sqrt).of(positive),
	power(2).of(positive), power(-3).of(positive), power(1.7).of(positive),
	plain(ir.OpRsqrt, func(a dual.Number) dual.Number { return dual.Inv(dual.Sqrt(a)) }).of(positive),
	plain(ir.OpLog1p, func(a dual.Number) dual.Number { return dual.Log(affine(1, 1).dual(a)) }).of(positive),
	plain(ir.OpXlogx, func(a dual.Number) dual.Number { return dual.Mul(a, dual.Log(a)) }).of(positive),
	plain(ir.OpSigmoid, func(a dual.Number) dual.Number { return dual.Inv(onePlusExp(dual.Scale(-1, a))) }).of(bounded),
	plain(ir.OpSoftplus, func(a dual.Number) dual.Number { return dual.Log(onePlusExp(a)) }).of(bounded),
}

var binaries = []binary{
	pair(ir.OpAdd, dual.Add, same, same), pair(ir.OpAdd, dual.Add, same, same), pair(ir.OpSub, dual.Sub, same, same),
	pair(ir.OpMul, dual.Mul, same, same), pair(ir.OpMul, dual.Mul, same, same), pair(ir.OpMul, dual.Mul, same, same),
	pair(ir.OpDiv, func(a, b dual.Number) dual.Number { return dual.Mul(a, dual.Inv(b)) }, same, positive),
	pair(ir.OpPow, dual.Pow, positive, sine),
	pair(ir.OpMax, larger, same, affine(0.0123, 1)), pair(ir.OpMin, smaller, same, affine(0.0123, 1)),
	pair(ir.OpMod, func(a, b dual.Number) dual.Number {
		return dual.Sub(a, dual.Scale(math.Floor(a.Real/b.Real), b))
	}, affine(0.0321, 1), positive),
}

// fold is outer(reduction of inner(body)).
type fold struct {
	op           ir.Op
	dual         func(a, b dual.Number) dual.Number
	inner, outer unary
}

var folds = []fold{
	{ir.OpAdd, dual.Add, same, same},
	{ir.OpAdd, dual.Add, same, same},
	{ir.OpAdd, dual.Add, same, affine(0, 0.25)},
	{ir.OpMul, dual.Mul, affine(1, 0.01).of(sine), same},
	{ir.OpMax, larger, same, bounded},
	{ir.OpLower, smaller, same, bounded},
}
