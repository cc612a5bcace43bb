package ir

import (
	"fmt"
	"slices"
)

// Kind says how a tensor's entries come from its body.
type Kind uint8

// The kinds of tensor. The scans and Scatter are guarded folds that cost no
// more than one pass over the body; Graph.Reduce finds them by itself.
const (
	Map     Kind = iota // the body itself, computed once
	Fold                // the body reduced over the one axis j of Over
	Before              // at p on the last axis, the fold of j < p; p runs to j's length inclusive
	After               // likewise, the fold of j >= p
	Others              // at p on the last axis, the fold of j != p
	Scatter             // at p on the last axis, the fold over all of Over where Key == p
)

// Tensor is a closed array formula. Every kind is the reduction of Body over
// Over where Graph.Guard holds, which is all that most passes need to know.
// Tensors share their axes with one another, and never with other formulas.
type Tensor struct {
	Kind Kind
	Op   Op      // the reduction; OpAdd, over no axes, for Map
	Axes []*Axis // one for each index of a load
	Over []*Axis // the reduced axes
	Body *Node
	Key  *Node // for Scatter
	id   int
}

// Shape returns the lengths of the tensor's axes.
func (t *Tensor) Shape() []int { return Lens(t.Axes) }

// Domain returns the axes over which the body is evaluated: those of the
// tensor, less the last for a scan or a scatter, and then Over.
func (t *Tensor) Domain() []*Axis {
	kept := t.Axes
	if t.Kind > Fold {
		kept = kept[:len(kept)-1]
	}
	return slices.Concat(kept, t.Over)
}

// Guard returns the condition, on t.Axes and t.Over, under which an entry of
// the body counts towards an entry of the tensor.
func (g *Graph) Guard(t *Tensor) *Node {
	if t.Kind <= Fold {
		return g.Const(1)
	}
	position := g.Iota(t.Axes[len(t.Axes)-1])
	switch t.Kind {
	case Before:
		return g.Less(g.Iota(t.Over[0]), position)
	case After:
		return g.LessEq(position, g.Iota(t.Over[0]))
	case Others:
		return g.NotEqual(g.Iota(t.Over[0]), position)
	}
	return g.Equal(t.Key, position)
}

// Like reduces another body by op over t.Over, or stores it if t is a Map. The
// result is a formula of t.Axes, and the body must bring its own guard.
func (g *Graph) Like(t *Tensor, op Op, body *Node) *Node {
	if t.Kind == Map {
		return g.Store(body)
	}
	return g.Reduce(op, body, t.Over...)
}

// Store returns n read back from a Map. It has the same value, but later
// substitutions index the stored array instead of copying the formula.
func (g *Graph) Store(n *Node) *Node {
	if n.affine || n.Op <= OpLoad && !slices.ContainsFunc(n.Args, func(i *Node) bool { return !i.affine }) {
		return n
	}
	return g.close(Tensor{Kind: Map, Op: OpAdd, Body: n}, 0, nil)
}

// largestDecided is the most entries of a condition that Decide stores.
const largestDecided = 1 << 22

// Decide is Store for a condition that must be tested just as it is written,
// however it is indexed later. One too large to store is returned as it is.
func (g *Graph) Decide(cond *Node) *Node {
	if Volume(cond.Axes) > largestDecided {
		return cond
	}
	return g.Store(cond)
}

// Index returns the entry of an array. Unless the index merely renames axes,
// the array is stored first, so that repeated indexing cannot multiply work.
func (g *Graph) Index(a Array, index ...*Node) *Node {
	body := a.Body
	for k, i := range index {
		if body.Uses(a.Axes[k]) && (i.Op != OpIota || i.Axis.Len != a.Axes[k].Len) {
			body = g.Store(body)
			break
		}
	}
	return g.Subst(body, a.Axes, index)
}

// Load returns the entry of t at the index.
func (g *Graph) Load(t *Tensor, index ...*Node) *Node {
	if !t.onlyDiagonal(index) {
		return g.intern(Node{Op: OpLoad, Tensor: t, Args: slices.Clone(index)})
	}
	over := g.NewAxes(Lens(t.Over))
	body := g.Select(g.Guard(t), t.Body, g.Const(t.Op.Identity()))
	body = g.Subst(body, slices.Concat(t.Axes, t.Over), slices.Concat(index, g.Iotas(over)))
	return g.Like(&Tensor{Kind: t.Kind, Over: over}, t.Op, body)
}

// onlyDiagonal reports whether the index ties dimensions of t together, so that
// it is cheaper to compute just the entries read. This is what keeps each
// member's own gradient from costing a whole Jacobian.
func (t *Tensor) onlyDiagonal(index []*Node) bool {
	var free []*Axis
	tied := false
	for _, i := range index {
		tied = tied || i.UsesAny(free)
		free = union(free, i.Axes)
	}
	decided := t.Kind == Map && t.Body.Op == OpLessEq && Volume(t.Axes) <= largestDecided
	if !tied || decided || t.Kind > Fold && !index[len(index)-1].affine {
		return false
	}
	return Volume(free) < Volume(t.Axes)
}

// close turns a tensor on open axes into the graph's one copy of it, and loads
// it where it stood. A scan or scatter gains a last axis, read at position.
func (g *Graph) close(open Tensor, length int, position *Node) *Node {
	free := without(axesInOrder(open.Body, open.Key), open.Over...)
	t := &Tensor{Kind: open.Kind, Op: open.Op}
	for k, a := range free {
		t.Axes = append(t.Axes, g.slot(k, a.Len))
	}
	for k, a := range open.Over {
		t.Over = append(t.Over, g.slot(len(free)+k, a.Len))
	}
	from, to := slices.Concat(free, open.Over), g.Iotas(slices.Concat(t.Axes, t.Over))
	t.Body = g.Subst(open.Body, from, to)
	if open.Key != nil {
		t.Key = g.Subst(open.Key, from, to)
	}
	index := g.Iotas(free)
	if open.Kind > Fold {
		t.Axes = append(t.Axes, g.slot(len(from), length))
		index = append(index, position)
	}
	return g.intern(Node{Op: OpLoad, Tensor: g.internTensor(t), Args: index})
}

func (g *Graph) internTensor(t *Tensor) *Tensor {
	key := tensorKey{t.Kind, t.Op, t.Body, t.Key, fmt.Sprint(Lens(t.Axes), Lens(t.Over))}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.tensors[key] == nil {
		g.lastID++
		t.id = g.lastID
		g.tensors[key] = t
	}
	return g.tensors[key]
}

// axesInOrder lists free axes as they first appear, an order that renaming them
// does not change.
func axesInOrder(roots ...*Node) []*Axis {
	var order []*Axis
	var visit func(*Node)
	visit = func(n *Node) {
		if n == nil || len(without(n.Axes, order...)) == 0 {
			return
		}
		if n.Op == OpIota {
			order = append(order, n.Axis)
		}
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}
