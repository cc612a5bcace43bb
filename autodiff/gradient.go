package autodiff

import (
	"cmp"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// Target names the entries that a gradient is taken in.
type Target struct {
	Var  *ir.Var
	Axes []*ir.Axis // one for each dimension of Var
	// Owner gives each free axis of the loss, such as a family's member, as a
	// formula of Axes: every entry is differentiated in its owner's loss.
	Owner map[*ir.Axis]*ir.Node
}

// Gradient returns the derivative of loss in the target's entries, as a formula
// of t.Axes. Values inside given() are held fixed.
func Gradient(g *ir.Graph, loss *ir.Node, t Target) *ir.Node {
	// A member that is one of the target's own axes stays free. Any other is
	// summed over at the end, where it equals its owner.
	owned, summed := g.Const(1), []*ir.Axis(nil)
	members := slices.Clone(loss.Axes)
	for k, member := range members {
		if owner := t.Owner[member]; owner != nil && owner.Axis != member {
			members[k] = g.NewAxis(member.Name, member.Len)
			owned, summed = g.And(owned, g.Equal(g.Iota(members[k]), owner)), append(summed, members[k])
		}
	}
	c := newContraction(g, members, t.Var)
	c.run(g.Subst(loss, loss.Axes, g.Iotas(members)))
	return c.gradient(t, owned, summed)
}

// Gradients is Gradient for a loss of no axes and many targets. It takes one pass
// for them all.
func Gradients(g *ir.Graph, loss *ir.Node, targets []Target) []*ir.Node {
	vars, gradients := make([]*ir.Var, len(targets)), make([]*ir.Node, len(targets))
	for k, t := range targets {
		vars[k] = t.Var
	}
	c := newContraction(g, nil, vars...)
	c.run(loss)
	for k, t := range targets {
		gradients[k] = c.gradient(t, g.Const(1), nil)
	}
	return gradients
}

// term is one part of the loss's tangent: the sum over some axes of a weight
// times the tangent of an array's entry at an index.
type term struct {
	weight
	index []*ir.Node
	over  []*ir.Axis
}

// contraction carries weights from the loss inwards, one tensor at a time.
type contraction struct {
	g       *ir.Graph
	vars    []*ir.Var
	members []*ir.Axis
	moves   map[*ir.Node]bool
	joints  map[uint64]bool // by fingerprint
	queue   []*ir.Tensor    // shallowest first
	pending map[*ir.Tensor][]term
	seeds   map[*ir.Var][]term // for each of vars, the terms that have reached it
	axes    map[[2]int]*ir.Axis
}

func newContraction(g *ir.Graph, members []*ir.Axis, vars ...*ir.Var) *contraction {
	c := &contraction{
		g: g, vars: vars, members: members, moves: map[*ir.Node]bool{}, joints: map[uint64]bool{},
		pending: map[*ir.Tensor][]term{}, seeds: map[*ir.Var][]term{}, axes: map[[2]int]*ir.Axis{},
	}
	for _, v := range vars {
		c.seeds[v] = nil
	}
	return c
}

// gradient adds up the terms that reached a target, over the members where owned holds.
func (c *contraction) gradient(t Target, owned *ir.Node, members []*ir.Axis) *ir.Node {
	g, gradient := c.g, c.g.Const(0)
	for _, term := range c.seeds[t.Var] {
		// The Kronecker tangent: ∂x[index]/∂x[k] = δ(index, k).
		delta := owned
		for d, index := range term.index {
			delta = g.And(delta, g.Equal(index, g.Iota(t.Axes[d])))
		}
		gradient = g.Add(gradient, g.Sum(g.Where(delta, term.node(g)), slices.Concat(term.over, members)...))
	}
	return gradient
}

func (c *contraction) run(loss *ir.Node) {
	c.findJoints(loss)
	c.descend(loss, weight{guard: c.g.Const(1), value: c.g.Const(1)}, nil)
	for len(c.queue) > 0 && c.g.Err() == nil {
		t := c.queue[len(c.queue)-1]
		c.queue = c.queue[:len(c.queue)-1]
		terms := c.pending[t]
		delete(c.pending, t)
		for _, through := range tensorRule(c.g, t) {
			for _, term := range terms {
				c.open(t, through, term)
			}
		}
	}
}

// moving reports whether n has a tangent other than the symbolic zero.
func (c *contraction) moving(n *ir.Node) bool {
	if !n.MayRead(c.vars...) {
		return false
	}
	moves, known := c.moves[n]
	if !known {
		first, end := movable(n)
		_, seeded := c.seeds[n.Var]
		moves = seeded || n.Op == ir.OpLoad && c.moving(n.Tensor.Body) ||
			n.Op != ir.OpGiven && slices.ContainsFunc(n.Args[first:end], c.moving)
		c.moves[n] = moves
	}
	return moves
}

// findJoints marks the formulas that are reached from more than one place where
// a descent begins. Weights meet there, so a long chain is descended only once.
// Tensors rename axes, so formulas are told apart by their fingerprints.
func (c *contraction) findJoints(loss *ir.Node) {
	var nodes []*ir.Node
	ir.WalkWhere(c.moving, func(n *ir.Node) { nodes = append(nodes, n) }, loss)
	slices.SortStableFunc(nodes, func(a, b *ir.Node) int { return b.Depth() - a.Depth() })
	origin := map[uint64]uint64{loss.Fingerprint(): 0}
	reach := func(n *ir.Node, from uint64) {
		id := n.Fingerprint()
		if before, seen := origin[id]; seen && before != from {
			c.joints[id] = true
		}
		origin[id] = from
	}
	for _, n := range nodes {
		id := n.Fingerprint()
		from, reached := origin[id]
		if !reached {
			continue
		}
		if c.joints[id] {
			from = id
		}
		if n.Op == ir.OpLoad {
			reach(n.Tensor.Body, id)
		}
		for k, end := movable(n); k < end; k++ {
			if arg := n.Args[k]; len(arg.Axes) < len(n.Axes) {
				reach(arg, id)
			} else {
				reach(arg, from)
			}
		}
	}
}

// region lists the moving nodes from root down to the leaves and to the nodes
// where stop holds, each before its arguments.
func (c *contraction) region(root *ir.Node, stop func(*ir.Node) bool) []*ir.Node {
	var nodes []*ir.Node
	seen := map[*ir.Node]bool{}
	var visit func(*ir.Node)
	visit = func(n *ir.Node) {
		if seen[n] || !c.moving(n) {
			return
		}
		seen[n] = true
		if first, end := movable(n); !stop(n) {
			for _, arg := range n.Args[first:end] {
				visit(arg)
			}
		}
		nodes = append(nodes, n)
	}
	visit(root)
	slices.Reverse(nodes)
	return nodes
}

// descend carries a weight, summed over some axes, from root to the arrays it reads.
func (c *contraction) descend(root *ir.Node, w weight, over []*ir.Axis) {
	stop := func(n *ir.Node) bool {
		return n.Op == ir.OpInput || n.Op == ir.OpLoad || n != root &&
			(c.joints[n.Fingerprint()] || slices.ContainsFunc(over, func(a *ir.Axis) bool { return root.Uses(a) && !n.Uses(a) }))
	}
	weights := map[*ir.Node]weight{root: w}
	for _, n := range c.region(root, stop) {
		if stop(n) {
			c.deposit(n, weights[n], over)
			continue
		}
		for k, end := movable(n); k < end; k++ {
			if arg := n.Args[k]; c.moving(arg) {
				next := weights[n].times(c.g, rules[n.Op](c.g, n, k))
				if before, ok := weights[arg]; ok {
					next = before.plus(c.g, next)
				}
				weights[arg] = next
			}
		}
	}
}

// deposit hands a weight to the array that n reads, or to n itself as an array.
func (c *contraction) deposit(n *ir.Node, w weight, over []*ir.Axis) {
	if n.Op != ir.OpInput && n.Op != ir.OpLoad {
		n = c.g.Store(n)
	}
	t := c.normalise(term{w, n.Args, over})
	switch {
	case t.guard.Is(0) || t.value.Is(0):
	case n.Op == ir.OpInput:
		c.seeds[n.Var] = c.merge(c.seeds[n.Var], t)
	case n.Op == ir.OpLoad:
		if c.pending[n.Tensor] == nil {
			at, _ := slices.BinarySearchFunc(c.queue, n.Tensor, byDepth)
			c.queue = slices.Insert(c.queue, at, n.Tensor)
		}
		c.pending[n.Tensor] = c.merge(c.pending[n.Tensor], c.densify(t, n.Tensor.Shape()))
	}
}

// byDepth puts a tensor after all that it reads.
func byDepth(a, b *ir.Tensor) int { return cmp.Compare(a.Body.Depth(), b.Body.Depth()) }

// axis returns the summation axis that every term uses at that place and length.
func (c *contraction) axis(place, length int) *ir.Axis {
	key := [2]int{place, length}
	if c.axes[key] == nil {
		c.axes[key] = c.g.NewAxis("", length)
	}
	return c.axes[key]
}

// normalise sums the weight over the axes that the index does not use, and gives
// the rest standard names, so that like terms can be merged.
func (c *contraction) normalise(t term) term {
	var used, standard []*ir.Axis
	for _, index := range t.index {
		for _, a := range t.over {
			if index.Uses(a) && !slices.Contains(used, a) {
				used, standard = append(used, a), append(standard, c.axis(len(standard), a.Len))
			}
		}
	}
	unused := slices.DeleteFunc(slices.Clone(t.over), func(a *ir.Axis) bool { return slices.Contains(used, a) })
	names := c.g.Iotas(standard)
	out := term{weight: t.sum(c.g, unused).subst(c.g, used, names), over: standard}
	for _, index := range t.index {
		out.index = append(out.index, c.g.Subst(index, used, names))
	}
	return out
}

// densify scatters a weight that reaches an array through an index list onto the
// array's own axes, unless doing so for every member would cost more.
func (c *contraction) densify(t term, shape []int) term {
	dense := term{t.weight, slices.Clone(t.index), slices.Clone(t.over)}
	size, perMember := 1, t.node(c.g).UsesAny(c.members)
	for d, index := range t.index {
		if index.Op == ir.OpIota || !index.UsesAny(t.over) {
			continue
		}
		axis := c.g.NewAxis("", shape[d])
		dense.index[d], dense.over = c.g.Iota(axis), append(dense.over, axis)
		dense.guard = c.g.And(dense.guard, c.g.Equal(index, c.g.Iota(axis)))
		size, perMember = size*shape[d], perMember || index.UsesAny(c.members)
	}
	if len(dense.over) == len(t.over) || perMember && size > ir.Volume(t.over) {
		return t
	}
	return c.normalise(dense)
}

func (c *contraction) merge(terms []term, t term) []term {
	for k, other := range terms {
		if slices.Equal(other.index, t.index) {
			terms[k].weight = other.plus(c.g, t.weight)
			return terms
		}
	}
	return append(terms, t)
}

// open carries a term of a tensor's entries into the tensor's body.
func (c *contraction) open(t *ir.Tensor, through slope, in term) {
	over, index := slices.Clone(in.over), slices.Clone(in.index)
	for _, a := range t.Over {
		inner := c.axis(len(over), a.Len)
		over, index = append(over, inner), append(index, c.g.Iota(inner))
	}
	axes := slices.Concat(t.Axes, t.Over)
	through = slope{c.g.Subst(through.guard, axes, index), c.g.Subst(through.factor, axes, index)}
	c.descend(c.g.Subst(t.Body, axes, index), in.times(c.g, through), over)
}
