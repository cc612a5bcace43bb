package play

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// variant is all that a round's formulas depend on besides the plan.
type variant struct {
	regret, noise bool
	online        bool   // the gradients are inputs
	starts        string // an evenness for each variable
	hazards       string // the numbers of the players' conditions for an undefined loss
}

// evenness says how much of a variable's start is one number.
type evenness byte

const (
	uneven evenness = iota
	evenBlocks
	evenThroughout
)

// round is one round of play as assignments to states.
type round struct {
	plan *Plan
	variant
	states []state
	seats  map[*game.Player]*records
	// A round has gone wrong once a sentinel is not finite, or an alarm is not 0.
	sentinels, alarms []*ir.Var
	perRound          []*ir.Var // the states that are read as they were when the last round began

	programs sync.Map // by lifting
}

// state is an array with its value in round 1 and in the next round.
type state struct {
	v           *ir.Var
	axes        []*ir.Axis
	first, next *ir.Node
}

// records says where a round keeps what is known of one player. Its lists have
// an entry for each of the player's variables.
type records struct {
	played []*ir.Var // Σx
	total  []*ir.Var // Σg, if regret is on
	seen   []*ir.Var // the latest gradient, for a host's learners
	// For each member, if regret is on: Σ⟨g, x⟩, or for the variables that are
	// summed by parts Σ⟨g, x − y⟩, where y is about to be played.
	paid, ahead *ir.Var
	step        *ir.Node
}

// round returns the plan's round for the rows, which share a game and Regret.
func (plan *Plan) round(rows []Row, online bool) (*round, error) {
	g := plan.game.Graph
	key := variant{regret: rows[0].Regret, online: online}
	key.noise = slices.ContainsFunc(rows, func(row Row) bool { return row.Noise != 0 })
	starts := slices.Repeat([]byte{byte(evenThroughout)}, len(rows[0].Instance.Regions))
	hazards := slices.Repeat([]*ir.Node{g.Const(0)}, len(plan.seats))
	for _, row := range rows {
		for k, r := range row.Instance.Regions {
			starts[k] = min(starts[k], byte(evennessOf(r, r.Of(row.Instance.Start))))
		}
	}
	ids := make([]int, len(hazards))
	for k, s := range plan.seats {
		if !online && s.player.Role != game.Scripted {
			hazards[k] = hazard(rows, s.player)
		}
		ids[k] = hazards[k].ID
	}
	key.starts, key.hazards = string(starts), fmt.Sprint(ids)

	plan.mu.Lock()
	defer plan.mu.Unlock()
	if plan.rounds[key] == nil {
		r := newDraft(plan, key).finish(hazards)
		if err := g.Err(); err != nil {
			return nil, err
		}
		plan.rounds[key] = r
	}
	return plan.rounds[key], nil
}

// hazard returns a condition that holds where p's loss is undefined in any row.
func hazard(rows []Row, p *game.Player) *ir.Node {
	g := rows[0].Instance.Game.Graph
	either, seen := g.Const(0), map[*ir.Node]bool{}
	for _, row := range rows {
		if cond := row.Instance.Undefined(p); !seen[cond] {
			either, seen[cond] = g.Or(either, cond), true
		}
	}
	return either
}

func evennessOf(r game.Region, start []float64) evenness {
	if len(start) > 0 && !slices.ContainsFunc(start, func(v float64) bool { return v != start[0] }) {
		return evenThroughout
	}
	if r.Set.Kind != game.Simplex {
		return uneven
	}
	level := make([]float64, r.Blocks())
	for k, v := range start {
		level[r.BlockOf(k)] = v
	}
	for k, v := range start {
		if level[r.BlockOf(k)] != v {
			return uneven
		}
	}
	return evenBlocks
}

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
// puts the game into their formulas.
func (d *draft) finish(hazards []*ir.Node) *round {
	offset := 0
	for _, s := range d.plan.seats {
		for k, space := range s.memory.Spaces {
			d.supplyStart(s, k, evenness(d.starts[s.first+k]))
			d.supplyGradient(s, k, offset)
			offset += space.Var.Size()
		}
		d.declareAll(s.memory)
	}
	d.declareActions()
	for k, s := range d.plan.seats {
		d.record(s)
		d.guard(s, hazards[k])
	}
	supply, atStart := d.g.Inliner(d.inputs), d.atStart()
	for _, v := range d.order {
		s := d.declared[v]
		d.states = append(d.states, state{v, s.axes, supply(atStart(s.first)), supply(s.next)})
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
func (d *draft) declareActions() {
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
	for _, s := range d.plan.seats {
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
