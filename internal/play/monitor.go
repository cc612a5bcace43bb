package play

import (
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// This file adds to a round the states that serve statistics and the detection
// of faults, and not the learners.

// sum returns a new state that adds up a term over the rounds.
func (d *draft) sum(name string, term ir.Array) *ir.Var {
	v := d.g.NewVar(name, term.Shape()...)
	d.declared[v] = state{v, term.Axes, d.g.Const(0), d.g.Add(d.g.At(v, term.Axes...), term.Body)}
	return d.need(v)
}

// record keeps a player's running sums.
func (d *draft) record(s *seat) {
	rec := &records{}
	d.seats[s.player] = rec
	d.needReads(s.step)
	if d.online {
		return
	}
	for k, space := range s.memory.Spaces {
		rec.played = append(rec.played, d.sum("played", space.Array(space.Action())))
		if s.hosted() {
			v := d.g.NewVar("seen", space.Var.Shape...)
			d.declared[v] = state{v, space.Axes, d.g.Const(0), s.memory.Gradient[k]}
			rec.seen = append(rec.seen, d.need(v))
		}
	}
	if d.regret && s.player.Role != game.Scripted {
		d.recordRegret(s, rec)
	}
}

// recordRegret keeps the sums behind the linear regret. Without noise, they are
// in the learners' own memory, and shared with those who keep them too.
func (d *draft) recordRegret(s *seat, rec *records) {
	m := s.memory
	if d.noise {
		m = learners.NewMemory(d.plan.game, s.player)
		for k, space := range m.Spaces {
			d.inputs[m.Inputs[k].Gradient] = space.Array(d.plan.game.Gradient(s.player, space.Variable))
		}
	}
	g, gradient := d.g, m.Relative()
	paid, ahead := g.Const(0), g.Const(0)
	totals := m.Total(gradient)
	d.declareAll(m)
	for k, space := range m.Spaces {
		total := d.need(totals[k].Var)
		rec.total = append(rec.total, total)
		if s.byParts(space) {
			move := g.Sub(space.Action(), d.declared[space.Var].next)
			ahead = g.Add(ahead, space.PerMember(ir.OpAdd, g.Mul(d.declared[total].next, move)))
		} else {
			paid = g.Add(paid, space.PerMember(ir.OpAdd, g.Mul(gradient[k], space.Action())))
		}
	}
	if !paid.Is(0) {
		rec.paid = d.sum("paid", ir.Array{Axes: s.player.Axes(), Body: paid})
	}
	if !ahead.Is(0) {
		rec.ahead = d.sum("ahead", ir.Array{Axes: s.player.Axes(), Body: ahead})
		d.perRound = append(d.perRound, rec.ahead)
	}
}

// byParts reports whether a variable's Σ⟨g, x⟩ is summed by parts, as ⟨Σg, x⟩ plus
// a term for each move of x. At rest on a bound, Σ⟨g, x⟩ and Σg would each round
// the same way in every round, and regret would drift by ε·T². On a simplex the
// relative gradient is 0 at rest, and a host's next action is not known in time.
func (s *seat) byParts(space game.Space) bool { return space.Set.Kind != game.Simplex && !s.hosted() }

// guard makes whatever goes wrong for a player leave a lasting trace, so that it
// is enough to look now and then.
func (d *draft) guard(s *seat, hazard *ir.Node) {
	g, m := d.g, s.memory
	faults := g.Sum(hazard, s.player.Axes()...)
	varies := ir.Reader(d.plan.game.Round)
	for _, c := range s.checks {
		if varies(c.Holds) {
			faults = g.Add(faults, g.Sum(g.Not(c.Holds), s.player.Axes()...))
		}
	}
	for _, space := range m.Spaces {
		if !s.inside {
			faults = g.Add(faults, g.Sum(g.Not(space.Contains(space.Action())), space.Axes...))
		}
	}
	if !faults.Is(0) {
		d.alarms = append(d.alarms, d.sum("alarm", ir.Scalar(faults)))
	}
	d.sentinels = append(d.sentinels, d.seats[s.player].played...)
	if s.player.Role != game.Scripted {
		d.sentinels = append(d.sentinels, d.gradientSums(m)...)
	}
}

// gradientSums returns a state for each variable that stays non-finite once a
// gradient has been: a total that is kept anyway, or else one number.
func (d *draft) gradientSums(m *learners.Memory) []*ir.Var {
	relative, plain := m.Total(m.Relative()), m.Total(m.Gradient)
	sums := make([]*ir.Var, len(m.Spaces))
	for k, space := range m.Spaces {
		switch {
		case d.needed[relative[k].Var]:
			sums[k] = relative[k].Var
		case d.needed[plain[k].Var]:
			sums[k] = plain[k].Var
		default:
			sums[k] = d.sum("gradients", ir.Scalar(d.g.Sum(m.Gradient[k], space.Axes...)))
		}
	}
	return sums
}
