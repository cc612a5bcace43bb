package ir

import "slices"

// The rules in this file make a body independent of the outer axes, so that one
// pass serves all of their positions.

// mostTerms bounds how far a body is taken apart. Shared sub-formulas would
// otherwise double the work at every level.
const mostTerms = 64

// factorSum turns Σ_j a·f(j) into a·Σ_j f(j).
func (g *Graph) factorSum(r reduction) *Node {
	if r.op != OpAdd {
		return nil
	}
	outer, inner := g.factor(r.body, r.over)
	if outer.Is(1) {
		return nil
	}
	product := g.Mul(outer, g.reduce(r.of(inner)))
	if len(r.conds) == 0 || !outer.Partial {
		return product
	}
	// An empty sum is 0 even where the factor is undefined.
	return g.Where(g.Less(g.Const(0), g.reduce(r.of(g.Const(1)))), product)
}

// factor writes n as outer·inner, with outer free of the axes.
func (g *Graph) factor(n *Node, over []*Axis) (outer, inner *Node) {
	one, budget := g.Const(1), mostTerms
	var split func(*Node) (outer, inner *Node)
	split = func(n *Node) (outer, inner *Node) {
		budget--
		switch {
		case !n.UsesAny(over):
			return n, one
		case budget < 0:
		case n.Op == OpNeg:
			outer, inner = split(n.Args[0])
			return g.Neg(outer), inner
		case n.Op == OpMul:
			a, u := split(n.Args[0])
			b, v := split(n.Args[1])
			return g.Mul(a, b), g.Mul(u, v)
		case n.Op == OpDiv:
			a, u := split(n.Args[0])
			b, v := split(n.Args[1])
			return g.Div(a, b), g.Div(u, v)
		case n.Op == OpExp && manyShifts(n.Args[0], over):
			power, shift := n.Args[0].Args[0], n.Args[0].Args[1]
			peak, weight := g.shiftedExp(power, over)
			return g.Apply(OpExp, g.Sub(peak, shift)), weight
		}
		return one, n
	}
	return split(n)
}

// manyShifts reports whether n is a softmax's exponent in which only the shift
// differs between the members of a large family. One shift then serves them all,
// though it overflows for a member whose own is some 700 lower.
func manyShifts(n *Node, over []*Axis) bool {
	const few = 256
	if n.Op != OpSub {
		return false
	}
	shift := n.Args[1]
	return shift.Op == OpDetach && !shift.UsesAny(over) && Volume(without(shift.Axes, n.Args[0].Axes...)) > few
}

// distributeSum turns Σ_j (f + h) into Σ_j f + Σ_j h, if that uncouples j from
// the other axes.
func (g *Graph) distributeSum(r reduction) *Node {
	if r.op != OpAdd || r.body.Op != OpAdd && r.body.Op != OpSub {
		return nil
	}
	budget := mostTerms
	var widest func(*Node) int
	widest = func(n *Node) int {
		_, n = g.factor(n, r.over)
		if budget--; budget > 0 && (n.Op == OpAdd || n.Op == OpSub) {
			return max(widest(n.Args[0]), widest(n.Args[1]))
		}
		// A term with a Kronecker filter of its own collapses.
		if cond, _ := g.peelGuard(n, OpAdd); cond != nil && cond.Op == OpEqual {
			if axis, _ := g.keyFor(cond, r.over); axis != nil {
				return Volume(without(n.Axes, axis))
			}
		}
		return Volume(n.Axes)
	}
	if widest(r.body) >= Volume(r.body.Axes) {
		return nil
	}
	return g.Apply(r.body.Op, g.reduce(r.of(r.body.Args[0])), g.reduce(r.of(r.body.Args[1])))
}

// splitOwnEntry handles a body that depends on i only through tests like j == i,
// as when member i alone deviates: it is i's own entries, and then the others.
func (g *Graph) splitOwnEntry(r reduction) *Node {
	tests, outer := g.ownTests(r)
	if len(tests) == 0 || len(tests) > 1 && r.op != OpAdd {
		return nil
	}
	return g.splitBy(r, tests, outer, len(tests) == 1)
}

// Corrected is Like for a scatter of sums whose body depends on a large family's
// member i only through the test j == i: each market's output, say, when firm i
// alone deviates. Like would keep every group's sum for every i. This corrects the
// plain sums for i's own entries, at the price of a subtraction. It returns nil
// for any other tensor or body, and the body must not bring the guard.
func (g *Graph) Corrected(t *Tensor, body *Node) *Node {
	const few = 64 // members, for whom Like is affordable
	if t.Kind != Scatter || t.Op != OpAdd {
		return nil
	}
	r := reduction{op: OpAdd, over: t.Over, conds: []*Node{g.Guard(t)}, body: body}
	tests, outer := g.ownTests(r)
	// The correction for a test such as tail[e] == i would be a scatter by two keys.
	if len(tests) != 1 || tests[0].Args[0].Op != OpIota || tests[0].Args[1].Op != OpIota {
		return nil
	}
	if outer.Len <= few || slices.Contains(t.Axes, outer) {
		return nil
	}
	return g.splitBy(r, tests, outer, false)
}

// splitBy separates the entries that pass a test from the others, whom it reduces
// by a scan or else takes from the total. It returns nil if those depend on outer.
func (g *Graph) splitBy(r reduction, tests []*Node, outer *Axis, scan bool) *Node {
	assume := func(value float64) *Node {
		return g.replace(r.body, func(n *Node) *Node {
			switch {
			case !n.Uses(outer):
				return n
			case slices.Contains(tests, n):
				return g.Const(value)
			}
			return nil
		})
	}
	elsewhere := assume(0)
	kept := elsewhere
	if r.op == OpAdd {
		_, kept = g.factor(elsewhere, r.over)
	}
	if kept.Uses(outer) {
		return nil
	}
	if scan {
		own, others := r.of(assume(1)).where(tests[0]), r.of(elsewhere).where(g.Not(tests[0]))
		return g.Apply(r.op, g.reduce(own), g.reduce(others))
	}
	// No scan leaves out two keys at once, so correct the total instead.
	total := g.reduce(r.of(elsewhere))
	change := r.of(g.Sub(r.body, elsewhere))
	for _, test := range tests {
		total = g.Add(total, g.reduce(change.where(test)))
		change = change.where(g.Not(test))
	}
	return total
}

// soleKeyFor is keyFor where the key depends on the reduced axes alone. A key
// such as nb[i, k] would need a whole row of groups for every i.
func (g *Graph) soleKeyFor(comparison *Node, over []*Axis) (*Axis, *Node) {
	if len(without(comparison.Axes, over...)) != 1 {
		return nil, nil
	}
	return g.keyFor(comparison, over)
}

// ownTests returns the tests in the body that tie the reduced axis to one outer axis.
func (g *Graph) ownTests(r reduction) (tests []*Node, outer *Axis) {
	const mostTests = 8
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if seen[n] || len(n.Axes) < 2 || !n.UsesAny(r.over) {
			return
		}
		seen[n] = true
		if n.Op == OpEqual {
			if axis, _ := g.soleKeyFor(n, r.over); axis != nil && (outer == nil || axis == outer) {
				tests, outer = append(tests, n), axis
				return
			}
		}
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	visit(r.body)
	if len(tests) > mostTests {
		return nil, nil
	}
	return tests, outer
}

// coupling returns the conditions that use outer axes which nothing else in r
// uses, and r without them.
func (r reduction) coupling() (coupled []*Node, rest reduction) {
	rest = r
	rest.conds = nil
	for _, c := range r.conds {
		if len(without(without(c.Axes, r.over...), r.body.Axes...)) > 0 {
			coupled = append(coupled, c)
		} else {
			rest = rest.where(c)
		}
	}
	return coupled, rest
}

// scan turns a filter j < p, j >= p or j != p into one pass for all p.
func (g *Graph) scan(r reduction) *Node {
	coupled, rest := r.coupling()
	kind, position := Map, (*Node)(nil)
	var skipped *Node
	for _, c := range coupled {
		if c.Op != OpLess && c.Op != OpNotEqual {
			return nil
		}
		p, sign := g.solve(c, r.over[0])
		switch {
		case p == nil || !p.affine:
			return nil
		case c.Op == OpNotEqual && skipped == nil:
			skipped = p
		case c.Op == OpNotEqual || position != nil:
			return nil
		case sign > 0:
			kind, position = Before, p
		default:
			kind, position = After, g.Add(p, g.Const(1))
		}
	}
	length := r.over[0].Len
	open := Tensor{Kind: kind, Op: r.op, Over: r.over, Body: g.guarded(rest)}
	if position == nil {
		if skipped == nil || !skipped.Within(length) {
			return nil
		}
		open.Kind = Others
		return g.close(open, length, skipped)
	}
	if skipped != nil {
		if position = g.skipEnd(kind, position, skipped); position == nil {
			return nil
		}
	}
	if !position.Within(length + 1) {
		position = g.Clip(position, g.Const(0), g.Const(float64(length)))
	}
	return g.close(open, length+1, position)
}

// skipEnd moves a scan's end so that it leaves out one position. It returns nil
// if that position may lie in the middle.
func (g *Graph) skipEnd(kind Kind, end, skipped *Node) *Node {
	distance := g.Sub(skipped, end)
	switch {
	case distance.Op != OpConst:
		return nil
	case kind == Before && distance.Value == -1:
		return skipped
	case kind == After && distance.Value == 0:
		return g.Add(end, g.Const(1))
	case (kind == Before) == (distance.Value >= 0):
		return end
	}
	return nil
}

// otherKeys turns a filter key(e) != i into a scatter and a scan.
func (g *Graph) otherKeys(r reduction) *Node {
	coupled, rest := r.coupling()
	if len(coupled) != 1 || coupled[0].Op != OpNotEqual {
		return nil
	}
	outer, key := g.soleKeyFor(coupled[0], r.over)
	if outer == nil || r.body.Uses(outer) {
		return nil
	}
	// Keys that match no position gather in one more group.
	group := g.NewAxis("", outer.Len+1)
	key = g.Select(g.InRange(key, outer.Len), key, g.Const(float64(outer.Len)))
	totals := g.close(Tensor{Kind: Scatter, Op: r.op, Over: r.over, Body: g.guarded(rest), Key: key}, group.Len, g.Iota(group))
	return g.close(Tensor{Kind: Others, Op: r.op, Over: []*Axis{group}, Body: totals}, group.Len, g.Iota(outer))
}
