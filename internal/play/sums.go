package play

import (
	"context"
	"slices"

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

// Average returns the mean of the joint actions played, or Last before any round.
func (r *Run) Average() []float64 {
	if r.rounds == 0 {
		return r.Last()
	}
	sum := r.joint(func(rec *records) []*ir.Var { return rec.played })
	for _, region := range r.Instance.Regions {
		// Rounding must not carry the mean of actions on a bound past it.
		for k, v := range region.Of(sum) {
			sum[region.Offset+k] = min(max(v/float64(r.rounds), region.Lo.At(k)), region.Hi.At(k))
		}
	}
	return sum
}

// Total returns the sum of the gradients, free of noise, in the shape of the joint
// action. It is 0 for scripted players, and if Regret is off.
//
// On a simplex each round's gradient is first shifted by a constant for each
// block, here and in Paid alike. The linear regret against any comparator p is
// still Paid − ⟨Total, p⟩, and no large constant in the payoffs cancels in it.
func (r *Run) Total() []float64 { return r.joint(func(rec *records) []*ir.Var { return rec.total }) }

// Paid returns, for each member of p, the sum over the rounds of ⟨g, x⟩. It is nil
// for a scripted player, and if Regret is off.
func (r *Run) Paid(p *game.Player) []float64 {
	if paid := r.round.seats[p].paid; paid != nil {
		return slices.Clone(r.read(paid))
	}
	return nil
}

// joint gathers a state of each variable into the shape of the joint action.
func (r *Run) joint(of func(*records) []*ir.Var) []float64 {
	all := make([]float64, len(r.last))
	for _, region := range r.Instance.Regions {
		if vars := of(r.round.seats[region.Player]); vars != nil {
			r.machine.Get(vars[slices.Index(region.Player.Variables, region.Variable)], region.Of(all))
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
