package lang

import (
	"context"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Learner is a built-in learner on its own, stepped by the host with gradients
// of the host's. It belongs to one goroutine at a time.
type Learner struct {
	online *play.Online
}

// NewLearner returns a learner at the centre of a set. Both are written as in a
// script: "optda" or "og(eta = 0.1)", and "simplex(3)" or "[0, 1]^2".
func NewLearner(ctx context.Context, rule, set string) (*Learner, error) {
	return guarded(func() (*Learner, error) {
		in := New(Options{})
		for _, text := range []string{"player x in " + set, "loss x = 0", "learn x with " + rule} {
			stmt, err := in.parseOne(ctx, "learner", text)
			if err != nil {
				return nil, err
			}
			if err := in.session.Define(ctx, stmt, nil); err != nil {
				return nil, err
			}
		}
		plan, row, err := in.session.Plan(ctx)
		if err != nil {
			return nil, err
		}
		online, err := plan.Online(ctx, row.Instance)
		if err != nil {
			return nil, err
		}
		return &Learner{online}, nil
	})
}

// Play returns the action for this round, in a new slice.
func (l *Learner) Play() []float64 { return l.online.Play() }

// Update takes the gradient of the loss at that action, and moves to the next
// round. A gradient of the wrong length, or that is not finite, changes nothing.
func (l *Learner) Update(gradient []float64) error {
	return guard(func() error { return l.online.Update(gradient) })
}

// Differentiate returns the value of a scalar expression when its names have the
// given values, and its gradient in each of them.
func Differentiate(ctx context.Context, expr string, at Values) (value float64, gradient Values, err error) {
	err = guard(func() error {
		in := New(Options{})
		for _, name := range slices.Sorted(maps.Keys(at)) {
			if err := in.Set(name, at[name]); err != nil {
				return err
			}
		}
		e, err := syntax.ParseExpr(ctx, "expression", expr, in.options.Limits)
		if err != nil {
			return err
		}
		if value, err = in.session.Number(ctx, e, "what is differentiated"); err != nil {
			return err
		}
		gradient, err = in.gradient(ctx, e, at)
		return err
	})
	return value, gradient, err
}

// gradient differentiates a scalar expression in each of some params.
func (in *Interpreter) gradient(ctx context.Context, e syntax.Expr, params Values) (Values, error) {
	f, err := in.session.Defs.Formula(ctx, e)
	if err != nil {
		return nil, err
	}
	gradient := Values{}
	for name, v := range params {
		gradient[name] = result.Value{Shape: slices.Clone(v.Shape), Data: make([]float64, len(v.Data))}
	}
	for _, v := range ir.Inputs(f.Array.Body) {
		if _, wanted := params[v.Name]; !wanted {
			continue
		}
		axes := f.Graph.NewAxes(v.Shape)
		slope := autodiff.Gradient(f.Graph, f.Array.Body, autodiff.Target{Var: v, Axes: axes})
		if err := f.Graph.Err(); err != nil {
			return nil, err
		}
		data, err := ir.Eval(ctx, f.Env, ir.Array{Axes: axes, Body: slope})
		if err != nil {
			return nil, err
		}
		copy(gradient[v.Name].Data, data)
	}
	return gradient, nil
}
