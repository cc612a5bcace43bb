package session

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// Joint returns the game's start with some of its variables and prices replaced.
// A scalar fills an array. The result need not be in the sets.
func Joint(in *game.Instance, values map[string]result.Value) ([]float64, error) {
	x := slices.Clone(in.Start)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v := values[name]
		k := slices.IndexFunc(in.Regions, func(r game.Region) bool { return r.Var.Name == name })
		if k < 0 {
			return nil, fmt.Errorf("the game has no variable or price named %s", name)
		}
		r := in.Regions[k]
		scalar := len(v.Shape) == 0 && len(v.Data) == 1
		if !scalar && (!slices.Equal(v.Shape, r.Var.Shape) || len(v.Data) != r.Var.Size()) {
			return nil, fmt.Errorf("%s has the shape %v, not %v with %d entries", name, r.Var.Shape, v.Shape, len(v.Data))
		}
		if !numeric.AllFinite(v.Data...) {
			return nil, fmt.Errorf("the value given for %s is not finite", name)
		}
		for _, part := range in.Regions[k:] {
			if part.Var.Name != name {
				break
			}
			part.SetNamed(x, v.Data)
		}
	}
	return x, nil
}

// RunFrom makes a new run from the point of the sets that is nearest to start,
// which it overwrites.
func (s *Session) RunFrom(ctx context.Context, start []float64, stop Stop) error {
	plan, row, err := s.Plan(ctx)
	if err != nil {
		return err
	}
	if !slices.Equal(start, row.Instance.Start) {
		projection, err := row.Instance.Projection(ctx)
		if err != nil {
			return err
		}
		if err := projection.Eval(ctx, start, start); err != nil {
			return err
		}
		leaveFaces(plan, row.Instance, start)
		if row.Instance, err = row.Instance.From(ctx, start); err != nil {
			return err
		}
	}
	return s.Play(ctx, plan, row, stop)
}

// leaveFaces moves a start a hair towards the game's own wherever an entropic
// learner would have a weight of 0, which could never grow. Equilibria, and so
// warm starts, often have such weights.
func leaveFaces(plan *play.Plan, in *game.Instance, start []float64) {
	const hair = 1e-9
	for _, r := range in.Regions {
		entropic := func(c learners.Choice) bool { return c.Entropic(r.Set.Kind) }
		if x := r.Of(start); slices.Contains(x, 0) && slices.ContainsFunc(plan.Choices(r.Player), entropic) {
			for k, own := range r.Of(in.Start) {
				x[k] += hair * (own - x[k])
			}
		}
	}
}
