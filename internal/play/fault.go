package play

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// faulty reports whether a round has gone wrong.
func (r *Run) faulty() bool {
	var faulty [1]bool
	if !r.replay {
		r.faults(faulty[:])
	}
	return faulty[0]
}

// check looks for a fault since the last look. If there is one, it plays the run
// again from the start, to stop in the very round that has it.
func (r *Run) check(ctx context.Context) error {
	if !r.faulty() {
		r.sound = r.rounds
		return nil
	}
	again, err := r.round.start(ctx, r.Row)
	if err != nil {
		return err
	}
	if err := again.advance(ctx, r.sound); err != nil {
		return err
	}
	if err := again.playSingly(ctx, r.rounds); err != nil {
		return err
	}
	again.Progress = r.Progress
	*r = *again
	return nil
}

// playSingly plays a round at a time, and looks at each.
func (r *Run) playSingly(ctx context.Context, end int) error {
	next := make([]float64, len(r.last))
	for r.rounds < end && !r.Stopped() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !r.replay && !numeric.AllFinite(r.pending(next)...) && r.ranAway() {
			r.overflow = true
			return nil
		}
		r.aim(end)
		if err := r.playOne(ctx); err != nil {
			return err
		}
		if r.faulty() {
			return r.diagnose(ctx)
		}
		r.sound = r.rounds
		r.hosts.update(r)
	}
	return nil
}

func (r *Run) playOne(ctx context.Context) error {
	if r.hosts == nil {
		return r.playTo(ctx, r.rounds+1, true)
	}
	if err := r.hosts.play(r); err != nil {
		return err
	}
	// A host's learner that has played must hear the outcome.
	return r.playTo(context.WithoutCancel(ctx), r.rounds+1, true)
}

// ranAway reports whether play has left the scale of its start far behind, in a
// set without bounds. An overflow is then divergence, and otherwise a failure.
func (r *Run) ranAway() bool {
	const far = 1e6
	for _, region := range r.Instance.Regions {
		if !region.Bounded() && numeric.Peak(region.Of(r.last)) > far*max(1, numeric.Peak(region.Of(r.Instance.Start))) {
			return true
		}
	}
	return false
}

// diagnose finds what went wrong in the last round. A script or a learner at
// fault is an error; the game's own fault stops the run.
func (r *Run) diagnose(ctx context.Context) error {
	if err := r.blameLearners(ctx); err != nil {
		return err
	}
	in, when := r.Instance.AtRound(r.rounds), r.when()
	fault, err := in.Diagnose(ctx, r.last, when)
	switch {
	case err != nil:
		return err
	case (fault == nil || !fault.Domain) && r.ranAway():
		r.overflow = true
	case fault != nil:
		r.failure = fault.Error
	default:
		r.failure = result.Errorf(in.Game.Players[0].Pos, "the sum of the gradients or of the actions overflows %s", when).
			Hintf("state the game in larger units")
	}
	return nil
}

func (r *Run) when() string { return fmt.Sprintf("in round %d", r.rounds) }

// blameLearners returns an error if in the last round a learner failed one of its
// checks, or an action was outside its set.
func (r *Run) blameLearners(ctx context.Context) error {
	e, when := &ir.Evaluator{Env: maps.Clone(r.env)}, r.when()
	maps.Copy(e.Env, r.Instance.AtRound(r.rounds).At(r.last))
	if err := r.Plan.verify(ctx, e, " "+when); err != nil {
		return err
	}
	for _, region := range r.Instance.Regions {
		s := r.Plan.seatOf[region.Player]
		if s.inside && numeric.AllFinite(region.Of(r.last)...) {
			continue
		}
		pos, hint := region.ScriptPos, ""
		for _, c := range s.choices {
			if c.Pos.Line > 0 {
				pos = c.Pos
			}
			hint = "a learner must play a point of the set, such as project or prox returns"
		}
		err := region.Admit(ctx, e, pos, when+", the action of %s", region.Action())
		if outside, ok := errors.AsType[*result.Error](err); ok {
			outside.Hint = hint
		}
		if err != nil {
			return err
		}
	}
	return nil
}
