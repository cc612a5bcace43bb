package play

import (
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// carryAggregates keeps each aggregate of a large state, such as the total output
// of a market, as a state of its own. It is then added up in the pass that plays
// the next round, rather than in one more pass over memory.
func (d *draft) carryAggregates() {
	if d.online || slices.ContainsFunc(d.plan.seats, (*seat).hosted) {
		return // the host writes actions between rounds
	}
	carried := map[*ir.Tensor]*ir.Var{}
	var order []*ir.Tensor
	var gradients []*ir.Node
	for _, s := range d.plan.seats {
		for _, in := range s.memory.Inputs {
			gradients = append(gradients, d.inputs[in.Gradient].Body)
		}
	}
	ir.Walk(func(n *ir.Node) {
		if t := n.Tensor; t != nil && carried[t] == nil && d.worthCarrying(t) {
			carried[t], order = d.g.NewVar("aggregate", t.Shape()...), append(order, t)
		}
	}, gradients...)
	if len(order) == 0 {
		return
	}
	recall := d.g.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
		if v := carried[n.Tensor]; v != nil {
			return d.g.Input(v, n.Args...)
		}
		return nil
	})
	firsts, nexts := map[*ir.Var]ir.Array{}, map[*ir.Var]ir.Array{}
	for k := range d.states {
		s := &d.states[k]
		s.next = recall(s.next)
		firsts[s.v], nexts[s.v] = ir.Array{Axes: s.axes, Body: s.first}, ir.Array{Axes: s.axes, Body: s.next}
	}
	begin, advance := d.g.Inliner(firsts), d.g.Inliner(nexts)
	for _, t := range order {
		axes := d.g.NewAxes(t.Shape())
		now := d.g.Load(t, d.g.Iotas(axes)...)
		d.states = append(d.states, state{carried[t], axes, begin(now), advance(now)})
	}
}

// worthCarrying reports whether t is a few numbers that come straight from the
// entries of a state too large for the first-level cache.
func (d *draft) worthCarrying(t *ir.Tensor) bool {
	const leastEntries, mostResults = 1 << 13, 16
	if t.Kind != ir.Fold || t.Sequential() || t.Over[0].Len < leastEntries || ir.Volume(t.Axes) > mostResults {
		return false
	}
	straight, changes := true, false
	ir.Walk(func(n *ir.Node) {
		straight = straight && n.Op != ir.OpLoad
		if n.Op == ir.OpInput && d.needed[n.Var] {
			changes = true
			straight = straight && !slices.ContainsFunc(n.Args, func(i *ir.Node) bool { return i.Op != ir.OpIota })
		}
	}, t.Body)
	return straight && changes
}
