package ir

import (
	"hash/fnv"
	"math"
	"math/bits"

	"github.com/gamesh/gamesh/internal/numeric"
)

// derive fills in what follows from a new node's operation and arguments.
func (n *Node) derive() {
	n.fingerprint = uint64(n.Op) + 1
	mix := func(v uint64) {
		const golden = 0x9e3779b97f4a7c15
		hi, lo := bits.Mul64(n.fingerprint*golden+v, golden)
		n.fingerprint = hi ^ lo
	}
	n.Partial = n.ownPartial()
	for _, arg := range n.Args {
		n.Axes = union(n.Axes, arg.Axes)
		n.depth = max(n.depth, arg.depth+1)
		n.Partial = n.Partial || arg.Partial && !n.Op.IsCondition()
		mix(arg.fingerprint)
	}
	n.ops = 1 << n.Op
	for _, operand := range n.Operands() {
		n.ops, n.reads = n.ops|operand.ops, n.reads.with(operand.reads)
	}
	switch n.Op {
	case OpConst:
		mix(math.Float64bits(n.Value))
		n.affine = n.Value == math.Trunc(n.Value) && math.Abs(n.Value) < maxAffine
	case OpIota:
		n.Axes, n.affine = []*Axis{n.Axis}, true
	case OpInput:
		h := fnv.New64a()
		_, _ = h.Write([]byte(n.Var.Name)) // a hash never fails
		mix(h.Sum64())
		n.reads = n.reads.with(ages{n.Var.id, n.Var.id})
	case OpLoad:
		mix(n.Tensor.Body.fingerprint)
		n.depth = max(n.depth, n.Tensor.Body.depth+1)
		if n.Tensor.Key != nil {
			n.depth = max(n.depth, n.Tensor.Key.depth+1)
		}
	case OpNeg:
		n.affine = n.Args[0].affine
	case OpAdd, OpSub:
		n.affine = n.Args[0].affine && n.Args[1].affine && n.depth < maxAffineDepth
	case OpMul:
		n.affine = n.Args[0].Op == OpConst && n.Args[0].affine && n.Args[1].affine && n.depth < maxAffineDepth
	}
	if n.affine && len(n.Args) > 0 {
		lo, hi := affineOf(n).floatRange()
		n.affine = -maxAffine < lo && hi < maxAffine
	}
}

// ownPartial reports whether n can be non-finite when its arguments are finite.
func (n *Node) ownPartial() bool {
	switch n.Op {
	case OpConst:
		return !numeric.Finite(n.Value)
	case OpInput:
		return !inBounds(n.Args, n.Var.Shape)
	case OpLoad:
		return n.Tensor.Body.Partial || !inBounds(n.Args, n.Tensor.Shape()) ||
			n.Tensor.Kind > Fold && math.IsInf(n.Tensor.Op.Identity(), 0)
	case OpDiv:
		return n.Args[1].Op != OpConst || n.Args[1].Value == 0
	case OpPow:
		return n.Args[1].Op != OpConst || !n.Args[1].affine || n.Args[1].Value < 0
	}
	return n.Op.Partial()
}

func inBounds(index []*Node, shape []int) bool {
	for k, i := range index {
		if !i.Within(shape[k]) {
			return false
		}
	}
	return true
}
