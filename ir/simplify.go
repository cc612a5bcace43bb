package ir

import (
	"math"
	"slices"
)

// Apply returns an entry-by-entry operation of the arguments, simplified. No
// rule changes a finite result by more than its last bit, or hides that a
// formula of finite inputs is undefined.
func (g *Graph) Apply(op Op, args ...*Node) *Node {
	var values [3]float64
	constant := true
	for k, arg := range args {
		values[k] = arg.Value
		constant = constant && arg.Op == OpConst
	}
	if constant {
		return g.Const(op.Apply(values[0], values[1], values[2]))
	}
	args = slices.Clone(args)
	if op.Commutes() && precedes(args[1], args[0]) {
		args[0], args[1] = args[1], args[0]
	}
	if n := g.simplify(op, args); n != nil {
		return n
	}
	n := g.raw(op, args...)
	if n.affine {
		return g.fromAffine(affineOf(n))
	}
	return n
}

func (g *Graph) raw(op Op, args ...*Node) *Node { return g.intern(Node{Op: op, Args: args}) }

// precedes orders the arguments of a commutative operation: a constant first,
// and otherwise in a way that renaming axes does not disturb.
func precedes(a, b *Node) bool {
	if a.Op == OpConst || b.Op == OpConst {
		return a.Op == OpConst
	}
	return a.fingerprint < b.fingerprint
}

// simplify returns a simpler form of op(args...), or nil.
func (g *Graph) simplify(op Op, args []*Node) *Node {
	a, b := args[0], args[len(args)-1]
	switch op {
	case OpNeg:
		return g.simplifyNeg(a)
	case OpAdd:
		return g.simplifyAdd(a, b)
	case OpSub:
		return g.simplifySub(a, b)
	case OpMul:
		return g.simplifyMul(a, b)
	case OpDiv:
		return g.simplifyDiv(a, b)
	case OpPow:
		return g.simplifyPow(a, b)
	case OpMin, OpMax, OpLower, OpUpper:
		if a == b || a.Is(op.Identity()) {
			return b
		}
	case OpFloor, OpCeil:
		if a.affine {
			return a
		}
	case OpGiven, OpDetach:
		if a.Op == op || a.affine {
			return a
		}
	case OpLess, OpLessEq, OpEqual, OpNotEqual:
		if a.affine && b.affine {
			return g.compareAffine(op, a, b)
		}
		if op == OpNotEqual && a.Is(0) && b.Op.IsCondition() {
			return b
		}
	case OpAnd, OpOr:
		return g.simplifyLogic(op, a, b)
	case OpNot:
		return g.simplifyNot(a)
	case OpSelect:
		return g.simplifySelect(a, args[1], b)
	}
	return nil
}

func (g *Graph) simplifyNeg(a *Node) *Node {
	switch {
	case a.Op == OpNeg:
		return a.Args[0]
	case a.Op == OpMul && a.Args[0].Op == OpConst:
		return g.Mul(g.Const(-a.Args[0].Value), a.Args[1])
	}
	return nil
}

func (g *Graph) simplifyAdd(a, b *Node) *Node {
	switch {
	case a.Is(0):
		return b
	case a == b:
		return g.Mul(g.Const(2), a)
	case b.Op == OpNeg:
		return g.Sub(a, b.Args[0])
	case a.Op == OpNeg:
		return g.Sub(b, a.Args[0])
	case a.Op == OpSelect && b.Op == OpSelect && a.Args[2].Is(0) && b.Args[2].Is(0):
		if a.Args[0] == b.Args[0] {
			return g.Where(a.Args[0], g.Add(a.Args[1], b.Args[1]))
		}
		if g.Not(a.Args[0]) == b.Args[0] {
			return g.Select(a.Args[0], a.Args[1], b.Args[1])
		}
	}
	return nil
}

func (g *Graph) simplifySub(a, b *Node) *Node {
	switch {
	case b.Op == OpConst:
		return g.Add(g.Const(-b.Value), a)
	case a.Is(0):
		return g.Neg(b)
	case b.Op == OpNeg:
		return g.Add(a, b.Args[0])
	}
	return nil
}

func (g *Graph) simplifyMul(a, b *Node) *Node {
	switch {
	case a.Is(0) && !b.Partial:
		return g.Const(0)
	case a.Is(1):
		return b
	case a.Is(-1):
		return g.Neg(b)
	case a.Op == OpNeg:
		return g.Neg(g.Mul(a.Args[0], b))
	case b.Op == OpNeg:
		return g.Neg(g.Mul(a, b.Args[0]))
	case a.Op == OpConst && b.Op == OpMul && b.Args[0].Op == OpConst:
		if c := b.Args[0].Value; powerOfTwo(a.Value) || powerOfTwo(c) {
			return g.Mul(g.Const(a.Value*c), b.Args[1])
		}
	}
	return nil
}

func (g *Graph) simplifyDiv(a, b *Node) *Node {
	switch {
	case b.Op == OpConst && powerOfTwo(b.Value):
		return g.Mul(g.Const(1/b.Value), a)
	case a.Is(1) && b.Op == OpSqrt:
		return g.Apply(OpRsqrt, b.Args[0])
	case a.Op == OpNeg:
		return g.Neg(g.Div(a.Args[0], b))
	}
	return nil
}

func (g *Graph) simplifyPow(a, b *Node) *Node {
	switch {
	case b.Is(1):
		return a
	case b.Is(0) && !a.Partial:
		return g.Const(1)
	case b.Is(-1):
		return g.Div(g.Const(1), a)
	case b.Is(0.5):
		return g.Apply(OpSqrt, a)
	case b.Is(2) && a.Op == OpNorm:
		return a.Args[0]
	case b.Is(2) && (a.Op == OpNeg || a.Op == OpAbs):
		return g.Pow(a.Args[0], b)
	}
	return nil
}

// powerOfTwo reports whether scaling by v is exact, short of overflow.
func powerOfTwo(v float64) bool {
	fraction, exponent := math.Frexp(math.Abs(v))
	return fraction == 0.5 && -64 < exponent && exponent < 64
}

func (g *Graph) simplifyLogic(op Op, a, b *Node) *Node {
	switch {
	case a.Op == OpConst && (a.Value != 0) == (op == OpOr):
		return g.Const(truth(op == OpOr))
	case a.Op == OpConst, a == b:
		return g.NotEqual(g.Const(0), b)
	}
	return nil
}

func (g *Graph) simplifyNot(a *Node) *Node {
	switch {
	case a.Op == OpNot:
		return g.NotEqual(g.Const(0), a.Args[0])
	case a.Op == OpEqual:
		return g.NotEqual(a.Args[0], a.Args[1])
	case a.Op == OpNotEqual:
		return g.Equal(a.Args[0], a.Args[1])
	case a.Op == OpLess && a.Args[0].affine && a.Args[1].affine:
		return g.LessEq(a.Args[1], a.Args[0])
	}
	return nil
}

func (g *Graph) simplifySelect(cond, yes, no *Node) *Node {
	switch {
	case cond.Is(0):
		return no
	case cond.Op == OpConst, yes == no:
		return yes
	case yes.Op == OpSelect && yes.Args[0] == cond:
		return g.Select(cond, yes.Args[1], no)
	case no.Op == OpSelect && no.Args[0] == cond:
		return g.Select(cond, yes, no.Args[2])
	case yes.Op == OpSelect && yes.Args[2] == no:
		return g.Select(g.And(cond, yes.Args[0]), yes.Args[1], no)
	}
	return nil
}
