package play

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Rounds returns the number of rounds played, counting one that failed.
func (r *Run) Rounds() int { return r.rounds }

// Cost returns the number of scalar operations in one round.
func (r *Run) Cost() float64 { return r.program.Cost() }

// Intact reports whether the run can be read and continued. It cannot after an
// error in a player's script or learner, or an interruption in mid-round.
func (r *Run) Intact() bool { return r.broken == nil }

// Failure says what was undefined in the last round, or is nil.
func (r *Run) Failure() *result.Error { return r.failure }

// Overflowed reports that the actions grew until the numbers overflowed.
func (r *Run) Overflowed() bool { return r.overflow }

// Stopped reports that the run has failed or overflowed, and plays no more.
func (r *Run) Stopped() bool { return r.failure != nil || r.overflow }

// Last returns a copy of the joint action of the last round. Before any round,
// it is the action that the first will play.
func (r *Run) Last() []float64 { return slices.Clone(r.last) }

// Peek is Last without the copy. It must not be changed, and holds only until the
// run advances.
func (r *Run) Peek() []float64 { return r.last }

// Average returns the mean of the joint actions played, or Last before any round.
func (r *Run) Average() []float64 {
	if r.rounds == 0 {
		return r.Last()
	}
	sum := r.joint(make([]float64, len(r.last)), func(rec *records) []*ir.Var { return rec.played })
	for _, region := range r.Instance.Regions {
		// Rounding must not carry the mean of actions on a bound past it.
		for k, v := range region.Of(sum) {
			sum[region.Offset+k] = min(max(v/float64(r.rounds), region.Lo.At(k)), region.Hi.At(k))
		}
	}
	return sum
}

// Total writes the sum of the gradients, free of noise, into a joint vector and
// returns it. It is 0 for scripted players, and if Regret is off.
//
// On a simplex each round's gradient is first shifted by a constant for each
// block, here and in Paid alike. The linear regret against any comparator p is
// still Paid − ⟨Total, p⟩, and no large constant in the payoffs cancels in it.
func (r *Run) Total(into []float64) []float64 {
	return r.joint(into, func(rec *records) []*ir.Var { return rec.total })
}

// Paid returns, for each member of p, the sum over the rounds of ⟨g, x⟩. It is nil
// for a scripted player, and if Regret is off.
func (r *Run) Paid(p *game.Player) []float64 {
	rec := r.round.seats[p]
	if rec.total == nil {
		return nil
	}
	paid := make([]float64, p.Members())
	if rec.paid != nil {
		floats.Add(paid, r.read(rec.paid))
	}
	if rec.ahead != nil {
		floats.Add(paid, r.before[rec.ahead])
	}
	for k, region := range r.regionsOf(p) {
		if r.Plan.seatOf[p].byParts(region.Space) {
			for j, total := range r.read(rec.total[k]) {
				paid[region.Member(j)] += total * r.last[region.Offset+j]
			}
		}
	}
	return paid
}

// regionsOf returns the region of each of p's variables.
func (r *Run) regionsOf(p *game.Player) []game.Region {
	return r.Instance.Regions[r.Plan.seatOf[p].first:][:len(p.Variables)]
}

// joint gathers a state of each variable into the shape of the joint action.
func (r *Run) joint(all []float64, of func(*records) []*ir.Var) []float64 {
	clear(all)
	for p, rec := range r.round.seats {
		for k, v := range of(rec) {
			r.machine.Get(v, r.regionsOf(p)[k].Of(all))
		}
	}
	return all
}

// Eta returns the step size of each member of p in the last round. It is NaN for
// a member whose learner has none, and nil if no member's has.
func (r *Run) Eta(ctx context.Context, p *game.Player) ([]float64, error) {
	step := r.round.seats[p].step
	if step == nil {
		return nil, nil
	}
	env := ir.Env{}
	for _, v := range ir.Inputs(step) {
		if env[v] = r.before[v]; env[v] == nil {
			env[v] = r.env[v]
		}
	}
	return ir.Eval(ctx, env, ir.Array{Axes: p.Axes(), Body: step})
}
