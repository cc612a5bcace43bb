// Package ir represents formulas in index notation.
//
// A Node is a scalar formula of some free axes, so it stands for a whole array
// and its size does not grow with the array's. Anything that binds an axis (a
// sum, a scan, a stored array) is a closed Tensor that nodes read through
// OpLoad. Substitution therefore never captures an axis, and formulas that
// differ only in the names of bound axes are the same node.
//
// Nodes are immutable, hash-consed and simplified as a Graph builds them.
// Eval is the plain evaluator that defines their meaning.
package ir

import "slices"

// Var is an array supplied from outside: a parameter, an action or some state.
type Var struct {
	Name  string
	Shape []int // empty for a scalar
	id    int
}

// Size returns the number of entries.
func (v *Var) Size() int { return Size(v.Shape) }

// Env gives variables their entries, in row-major order.
type Env map[*Var][]float64

// Func is a function of scalars that the host supplies.
type Func struct {
	Name string
	Eval func(args []float64) float64
	// Partial returns the derivative in the k-th argument, the same Func on
	// every call.
	Partial func(k int) *Func
}

// Node is a scalar formula of its free axes. Equal formulas of one Graph are
// the same pointer. Its fields must not be changed.
//
// Indices count from 0. Reading outside an array gives an unspecified number,
// which is harmless in the untaken branch of an OpSelect.
type Node struct {
	Op     Op
	Args   []*Node
	Value  float64 // for OpConst
	Axis   *Axis   // for OpIota
	Var    *Var    // for OpInput
	Tensor *Tensor // for OpLoad
	Func   *Func   // for OpCall
	Axes   []*Axis // the free axes, oldest first
	ID     int     // greater than the ID of everything the node reads
	// Partial reports whether the node may be infinite or undefined although
	// its inputs are finite.
	Partial     bool
	ops         uint64 // a bit for each operation in it
	reads       ages
	depth       int
	fingerprint uint64 // a hash that ignores which axes are used
	affine      bool   // a whole combination of positions and a whole constant
}

// ages spans the variables that a formula reads, by the order they were made in.
// The zero value spans none.
type ages struct{ oldest, newest int }

func (a ages) with(b ages) ages {
	if a.newest == 0 || b.newest == 0 {
		return ages{a.oldest + b.oldest, a.newest + b.newest}
	}
	return ages{min(a.oldest, b.oldest), max(a.newest, b.newest)}
}

// MayRead is false only if n reads none of the variables. It looks at n alone, so
// a pass for one of many players can skip the stretches of a shared sum that
// belong to the others.
func (n *Node) MayRead(vars ...*Var) bool {
	const worthTesting = 8
	return len(vars) > worthTesting ||
		slices.ContainsFunc(vars, func(v *Var) bool { return n.reads.oldest <= v.id && v.id <= n.reads.newest })
}

// Contains reports whether the operation occurs in n, tensors' bodies included.
func (n *Node) Contains(op Op) bool { return n.ops>>op&1 != 0 }

const _ uint = 64 - uint(NumOps) // the operations fit in Node.ops

// Depth returns the length of the longest chain of nodes below n, through tensors.
func (n *Node) Depth() int { return n.depth }

// Fingerprint returns a hash of the formula that renaming its axes does not change.
func (n *Node) Fingerprint() uint64 { return n.fingerprint }

// Operands returns all that n reads directly: its tensor's body and key, if it
// has them, and then its arguments.
func (n *Node) Operands() []*Node {
	switch t := n.Tensor; {
	case t == nil:
		return n.Args
	case t.Key == nil:
		return append([]*Node{t.Body}, n.Args...)
	default:
		return append([]*Node{t.Body, t.Key}, n.Args...)
	}
}

// Uses reports whether the axis is free in n.
func (n *Node) Uses(axis *Axis) bool {
	return slices.Contains(n.Axes, axis)
}

// UsesAny reports whether any of the axes is free in n.
func (n *Node) UsesAny(axes []*Axis) bool {
	return slices.ContainsFunc(axes, n.Uses)
}

// Is reports whether n is the constant v.
func (n *Node) Is(v float64) bool { return n.Op == OpConst && n.Value == v }
