package ir

import "slices"

// Reduce folds body over the axes by op: OpAdd, OpMul, OpMin, OpMax, OpLower,
// OpUpper or (over one axis) OpLevel.
//
// A filter is written as a Select whose other branch is op.Identity(). Reduce
// finds the cheap form: it solves Kronecker deltas, pulls out common factors,
// and turns j < i, j != i and key[j] == i into scans and scatters.
func (g *Graph) Reduce(op Op, body *Node, over ...*Axis) *Node {
	return g.reduce(reduction{op: op, over: over, body: body})
}

// reduction is a fold of body over some axes, where all the conditions hold.
type reduction struct {
	op    Op
	over  []*Axis
	conds []*Node
	body  *Node
}

// where returns r with more conditions.
func (r reduction) where(conds ...*Node) reduction {
	r.conds = slices.Concat(r.conds, conds)
	return r
}

// of returns r with another body.
func (r reduction) of(body *Node) reduction {
	r.body = body
	return r
}

// dropCond returns r without its k-th condition.
func (r reduction) dropCond(k int) reduction {
	r.conds = slices.Delete(slices.Clone(r.conds), k, k+1)
	return r
}

// axes returns every axis that the conditions or the body use.
func (r reduction) axes() []*Axis {
	axes := r.body.Axes
	for _, c := range r.conds {
		axes = union(axes, c.Axes)
	}
	return axes
}

func (g *Graph) substIn(r reduction, axis *Axis, index *Node) reduction {
	subst := func(n *Node) *Node { return g.substOne(n, axis, index) }
	r.conds, r.body = mapNodes(r.conds, subst), subst(r.body)
	return r
}

// guarded returns the body with the conditions put back.
func (g *Graph) guarded(r reduction) *Node {
	all := g.Const(1)
	for _, c := range r.conds {
		all = g.And(all, c)
	}
	return g.Select(all, r.body, g.Const(r.op.Identity()))
}

func (g *Graph) reduce(r reduction) *Node {
	identity := g.Const(r.op.Identity())
	if Volume(r.over) == 0 || g.Err() != nil {
		return identity
	}
	r = g.peelGuards(r)
	if r.body == identity {
		return identity
	}
	for k, c := range r.conds {
		if !c.UsesAny(r.over) {
			return g.Select(c, g.reduce(r.dropCond(k)), identity)
		}
	}
	if r.op == OpLevel {
		return g.reduceLevel(r)
	}
	if len(r.over) == 0 {
		return r.body
	}
	rules := []func(reduction) *Node{
		g.dropUnusedAxis, g.solveAffineDelta, g.factorSum, g.splitEither, g.scatter,
		g.solveDelta, g.nest, g.distributeSum, g.splitOwnEntry, g.scan, g.otherKeys,
	}
	for _, rule := range rules {
		if n := rule(r); n != nil {
			return n
		}
	}
	return g.fold(r)
}

func (g *Graph) fold(r reduction) *Node {
	return g.close(Tensor{Kind: Fold, Op: r.op, Over: r.over, Body: g.guarded(r)}, 0, nil)
}

// reduceLevel takes none of the shortcuts that need an associative operation.
func (g *Graph) reduceLevel(r reduction) *Node {
	if len(r.over) == 0 {
		return g.Sub(r.body, g.Const(1))
	}
	if n := g.scatter(r); n != nil {
		return n
	}
	return g.fold(r)
}

// peelGuards moves the body's filters into the list of distinct conditions.
func (g *Graph) peelGuards(r reduction) reduction {
	pending := slices.Clone(r.conds)
	for {
		cond, rest := g.peelGuard(r.body, r.op)
		if cond == nil {
			break
		}
		pending, r.body = append(pending, cond), rest
	}
	r.conds = nil
	seen := map[*Node]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		c := pending[0]
		switch {
		case seen[c]:
		case c.Op == OpAnd:
			pending = append(pending, c.Args...)
		case c.Op == OpEqual && seen[g.Not(c)], c.Op == OpNotEqual && seen[g.Not(c)]:
			r.conds = append(r.conds, g.Const(0))
		default:
			r.conds = append(r.conds, c)
		}
		seen[c] = true
	}
	return r
}

func (g *Graph) peelGuard(n *Node, op Op) (cond, rest *Node) {
	switch {
	case n.Op == OpSelect && n.Args[2].Is(op.Identity()):
		return n.Args[0], n.Args[1]
	case n.Op == OpSelect && n.Args[1].Is(op.Identity()):
		return g.Not(n.Args[0]), n.Args[2]
	case op != OpAdd:
	case n.Op.IsCondition():
		return n, g.Const(1)
	case n.Op == OpMul:
		for k, arg := range n.Args {
			// A mask may pass a factor only if 0 times that factor is 0.
			if other := n.Args[1-k]; !other.Partial && arg.Op != OpMul {
				if cond, rest = g.peelGuard(arg, op); cond != nil {
					return cond, g.Mul(rest, other)
				}
			}
		}
	}
	return nil, nil
}

// dropUnusedAxis handles an axis along which nothing varies.
func (g *Graph) dropUnusedAxis(r reduction) *Node {
	unused := without(r.over, r.axes()...)
	if len(unused) == 0 {
		return nil
	}
	r.over = without(r.over, unused...)
	once, count := g.reduce(r), g.Const(float64(Volume(unused)))
	switch r.op {
	case OpAdd:
		return g.Mul(count, once)
	case OpMul:
		return g.Pow(once, count)
	}
	return once
}

func (g *Graph) solveAffineDelta(r reduction) *Node { return g.solveFor(r, true) }

func (g *Graph) solveDelta(r reduction) *Node { return g.solveFor(r, false) }

// solveFor turns Σ_j [j == e] f(j) into f(e), guarded by j's range.
func (g *Graph) solveFor(r reduction, affineOnly bool) *Node {
	for k, c := range r.conds {
		if c.Op != OpEqual {
			continue
		}
		// Solving for the longest axis leaves the least to reduce.
		over := slices.SortedStableFunc(slices.Values(r.over), func(a, b *Axis) int { return b.Len - a.Len })
		for _, axis := range over {
			if index, _ := g.solve(c, axis); index != nil && (index.affine || !affineOnly) {
				r = g.substIn(r.dropCond(k), axis, index).where(g.InRange(index, axis.Len))
				r.over = without(r.over, axis)
				return g.reduce(r)
			}
		}
	}
	return nil
}

// splitEither splits a filter "key1 == i or key2 == i" into disjoint parts,
// each of which can be a scatter.
func (g *Graph) splitEither(r reduction) *Node {
	const mostParts = 8
	var parts func(c *Node, budget int) bool
	parts = func(c *Node, budget int) bool {
		if c.Op == OpOr && budget > 0 {
			return parts(c.Args[0], budget-1) && parts(c.Args[1], budget-1)
		}
		return c.Op == OpEqual && len(without(c.Axes, r.over...)) > 0
	}
	for k, c := range r.conds {
		if c.Op == OpOr && len(r.conds) < mostParts && parts(c, mostParts) {
			r = r.dropCond(k)
			a, b := c.Args[0], c.Args[1]
			return g.Apply(r.op, g.reduce(r.where(a)), g.reduce(r.where(b, g.Not(a))))
		}
	}
	return nil
}

// keyFor finds an outer axis that the comparison ties to the reduced axes, and
// returns the key that it must equal.
func (g *Graph) keyFor(comparison *Node, over []*Axis) (*Axis, *Node) {
	for _, axis := range without(comparison.Axes, over...) {
		if key, _ := g.solve(comparison, axis); key != nil && key.UsesAny(over) {
			return axis, key
		}
	}
	return nil, nil
}

// scatter turns Σ_e [key(e) == i] f(e, i), for every i, into one pass over e.
// Several such filters make one flat key.
func (g *Graph) scatter(r reduction) *Node {
	var key, position *Node
	length := 1
	for k := 0; k < len(r.conds); k++ {
		if r.conds[k].Op != OpEqual {
			continue
		}
		axis, part := g.keyFor(r.conds[k], r.over)
		if axis == nil || key != nil && key.Uses(axis) {
			continue
		}
		r = g.substIn(r.dropCond(k), axis, part)
		if key == nil {
			key, position = part, g.Iota(axis)
		} else {
			stride := g.Const(float64(axis.Len))
			valid := g.And(g.InRange(key, length), g.InRange(part, axis.Len))
			key = g.Select(valid, g.Add(g.Mul(stride, key), part), g.Const(-1))
			position = g.Add(g.Mul(stride, position), g.Iota(axis))
		}
		length *= axis.Len
		k--
	}
	if key == nil {
		return nil
	}
	inner := r
	inner.over = without(r.over, key.Axes...)
	body := g.guarded(inner)
	if len(inner.over) > 0 {
		body = g.reduce(inner)
	}
	over := without(r.over, inner.over...)
	return g.close(Tensor{Kind: Scatter, Op: r.op, Over: over, Body: body, Key: key}, length, position)
}

// nest reduces several axes one at a time, the cheapest first.
func (g *Graph) nest(r reduction) *Node {
	if len(r.over) < 2 {
		return nil
	}
	cost := func(axis *Axis) int {
		touched := r.body.Axes
		if r.op == OpAdd {
			_, inner := g.factor(r.body, []*Axis{axis})
			touched = inner.Axes
		}
		for _, c := range r.conds {
			if c.Uses(axis) {
				touched = union(touched, c.Axes)
			}
		}
		return Volume(touched)
	}
	first := r.over[0]
	for _, axis := range r.over[1:] {
		if a, b := cost(axis), cost(first); a < b || a == b && axis.Len <= first.Len {
			first = axis
		}
	}
	inner, outer := reduction{op: r.op, over: []*Axis{first}, body: r.body}, reduction{op: r.op, over: without(r.over, first)}
	for _, c := range r.conds {
		if c.Uses(first) {
			inner = inner.where(c)
		} else {
			outer = outer.where(c)
		}
	}
	return g.reduce(outer.of(g.reduce(inner)))
}
