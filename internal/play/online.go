package play

import (
	"context"
	"errors"
	"fmt"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// Online is a plan's learners on their own: the caller supplies the gradients,
// and the game only its sets and start. It belongs to one goroutine at a time.
type Online struct {
	run       *Run
	gradients []*ir.Var
}

// Online returns the plan's learners, about to play their first round. The
// game's players need no losses.
func (plan *Plan) Online(ctx context.Context, in *game.Instance) (*Online, error) {
	row := Row{Instance: in}
	round, err := plan.round(ctx, []Row{row}, true)
	if err != nil {
		return nil, err
	}
	run, err := round.begin(ctx, row)
	return &Online{run, plan.gradients()}, err
}

// gradients returns the learners' gradient inputs, in the order of the joint action.
func (plan *Plan) gradients() []*ir.Var {
	var vars []*ir.Var
	for _, s := range plan.seats {
		for _, in := range s.memory.Inputs {
			vars = append(vars, in.Gradient)
		}
	}
	return vars
}

// Play returns the joint action of this round, in memory of its own.
func (o *Online) Play() []float64 { return o.run.pending(make([]float64, len(o.run.last))) }

// Update takes the gradient at what Play returns, and moves to the next round.
// A gradient that is not finite is refused, and changes nothing.
func (o *Online) Update(gradient []float64) error {
	r := o.run
	switch {
	case r.broken != nil:
		return r.broken
	case len(gradient) != len(r.last):
		return fmt.Errorf("the gradient has %d entries, and the action has %d", len(gradient), len(r.last))
	case !numeric.AllFinite(gradient...):
		return errors.New("the gradient is not finite")
	}
	for k, region := range r.regions {
		r.machine.Set(o.gradients[k], region.Of(gradient))
	}
	ctx := context.Background()
	if r.broken = r.playTo(ctx, r.rounds+1, true); r.broken == nil && r.faulty() {
		if r.broken = r.blameLearners(ctx); r.broken == nil {
			r.broken = errors.New("the sum of the gradients overflows")
		}
	}
	return r.broken
}

// Eta returns what Run.Eta does.
func (o *Online) Eta(ctx context.Context, p *game.Player) ([]float64, error) {
	return o.run.Eta(ctx, p)
}
