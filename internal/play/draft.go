package play

import (
	"context"
	"iter"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// draft is a round being written. Until finish, its formulas read the learners'
// Inputs and not the game, which keeps them small.
type draft struct {
	*round
	g        *ir.Graph
	declared map[*ir.Var]state
	inputs   map[*ir.Var]ir.Array // what finish puts in place of each
	needed   map[*ir.Var]bool
	visited  map[*ir.Node]bool
	order    []*ir.Var // the needed states
}

func newDraft(plan *Plan, key variant) *draft {
	g, t := plan.game.Graph, plan.game.Round
	return &draft{
		round: &round{plan: plan, variant: key, seats: map[*game.Player]*records{}}, g: g,
		declared: map[*ir.Var]state{t: {v: t, first: g.Const(1), next: g.Add(g.Input(t), g.Const(1))}},
		inputs:   map[*ir.Var]ir.Array{}, needed: map[*ir.Var]bool{}, visited: map[*ir.Node]bool{},
	}
}

// finish writes every player's part, keeps the states that something reads, and
// puts the game into their formulas. If ctx ends, it returns nil.
func (d *draft) finish(ctx context.Context, hazards []*ir.Node) *round {
	offset := 0
	for _, s := range while(ctx, d.plan.seats) {
		for k, space := range s.memory.Spaces {
			d.supplyStart(s, k, evenness(d.starts[s.first+k]))
			d.supplyGradient(s, k, offset)
			offset += space.Var.Size()
		}
		d.declareAll(s.memory)
	}
	d.declareActions(ctx)
	for k, s := range while(ctx, d.plan.seats) {
		d.record(s)
		d.guard(s, hazards[k])
	}
	supply, atStart := d.g.Inliner(d.inputs), d.atStart()
	for _, v := range while(ctx, d.order) {
		s := d.declared[v]
		d.states = append(d.states, state{v, s.axes, supply(atStart(s.first)), supply(s.next)})
	}
	if ctx.Err() != nil {
		return nil
	}
	d.carryAggregates()
	for _, s := range d.plan.seats {
		if s.step != nil {
			d.seats[s.player].step = supply(s.step)
			reads := ir.Inputs(d.seats[s.player].step)
			d.perRound = append(d.perRound, slices.DeleteFunc(reads, func(v *ir.Var) bool { return !d.needed[v] })...)
		}
	}
	return d.round
}

// while ranges over the items until ctx ends.
func while[T any](ctx context.Context, items []T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for k, item := range items {
			if ctx.Err() != nil || !yield(k, item) {
				return
			}
		}
	}
}

func (d *draft) supplyStart(s *seat, k int, even evenness) {
	in, space := s.memory.Inputs[k], s.memory.Spaces[k]
	d.inputs[in.Even] = ir.Scalar(d.g.Less(d.g.Const(float64(uneven)), d.g.Const(float64(even))))
	if even == evenThroughout {
		d.inputs[in.Start] = space.Array(d.g.Input(s.level[k]))
	}
}

// supplyGradient sets what the learners see of a variable at that offset in the
// joint action. A draw of noise is fixed by the seed, the round and the entry.
func (d *draft) supplyGradient(s *seat, k, offset int) {
	if d.online || s.player.Role == game.Scripted {
		return
	}
	g, played, space := d.g, d.plan.game, s.memory.Spaces[k]
	seen := played.Gradient(s.player, space.Variable)
	if d.noise {
		entry := g.Add(game.Position(g, space.Axes), g.Const(float64(offset)))
		counter := g.Add(g.Mul(s.memory.Round, g.Const(float64(played.Dim()))), entry)
		seen = g.Add(seen, g.Mul(g.Input(d.plan.noise), g.Apply(ir.OpNoise, g.Input(d.plan.seed), counter)))
	}
	d.inputs[s.memory.Inputs[k].Gradient] = space.Array(seen)
}

func (d *draft) declareAll(m *learners.Memory) {
	for _, s := range m.States() {
		d.declared[s.Var] = state{s.Var, s.Axes, s.First, s.Next}
	}
}

// declareActions makes each action a state, whose next value is what the player
// plays once it has learnt from this round.
func (d *draft) declareActions(ctx context.Context) {
	nextRound, starts := map[*ir.Var]ir.Array{}, map[*ir.Var]ir.Array{}
	for v, s := range d.declared {
		nextRound[v] = ir.Array{Axes: s.axes, Body: s.next}
	}
	for _, s := range d.plan.seats {
		for k, space := range s.memory.Spaces {
			if space.Previous != nil {
				nextRound[space.Previous] = space.Array(space.Action())
				starts[space.Previous] = space.Array(s.memory.Start[k])
			}
			starts[space.Var] = space.Array(s.memory.Start[k])
		}
	}
	advance, begin := d.g.Inliner(nextRound), d.g.Inliner(starts)
	for _, s := range while(ctx, d.plan.seats) {
		for k, space := range s.memory.Spaces {
			action := s.action[k]
			d.declared[space.Var] = state{space.Var, space.Axes, begin(action), advance(action)}
			if _, kept := d.declared[action.Var]; kept && action.Var != space.Var &&
				slices.Equal(action.Var.Shape, space.Var.Shape) && action == space.At(action.Var) {
				// A state that is played as it stands need not be kept twice.
				d.inputs[action.Var] = space.Array(space.Action())
			}
		}
	}
	for _, v := range d.plan.game.Vars() {
		d.need(v)
	}
}

// need keeps a state, and all that its next value reads.
func (d *draft) need(v *ir.Var) *ir.Var {
	if stand, supplied := d.inputs[v]; supplied {
		d.needReads(stand.Body)
	} else if s, isState := d.declared[v]; isState && !d.needed[v] {
		d.needed[v], d.order = true, append(d.order, v)
		d.needReads(s.next)
	}
	return v
}

func (d *draft) needReads(n *ir.Node) {
	if n == nil || d.visited[n] {
		return
	}
	d.visited[n] = true
	switch n.Op {
	case ir.OpInput:
		d.need(n.Var)
	case ir.OpLoad:
		d.needReads(n.Tensor.Body)
		d.needReads(n.Tensor.Key)
	}
	for _, arg := range n.Args {
		d.needReads(arg)
	}
}

// atStart returns a function that gives a formula's value in round 1, as a
// formula of no state.
func (d *draft) atStart() func(*ir.Node) *ir.Node {
	return d.g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		s, isState := d.declared[n.Var]
		if !isState {
			return nil
		}
		index := make([]*ir.Node, len(n.Args))
		for k, arg := range n.Args {
			index[k] = rewrite(arg)
		}
		return d.g.Index(ir.Array{Axes: s.axes, Body: rewrite(s.first)}, index...)
	})
}
