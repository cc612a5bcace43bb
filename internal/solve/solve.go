// Package solve finds an equilibrium of a game by central methods.
//
// It treats the game as a variational inequality: find x in the joint action set
// at which the field V of all players' gradients points nowhere better. Three
// methods take turns: a semismooth Newton method, a homotopy that it finishes,
// and restarted extragradient steps that it finishes too. Package analysis
// judges what they find, by the same test as a run.
package solve

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/result"
)

// Options configures Solve.
type Options struct {
	Tol   float64   // the verdict's tolerance
	Start []float64 // a joint action to search from; nil means the game's start
}

// Solve searches for an equilibrium. It returns the joint action it ends at, and
// the verdict there. Finding none is not an error. Calls may run at once, and
// those on one Game share its compiled programs.
func Solve(ctx context.Context, in *game.Instance, opt Options) ([]float64, *result.Solve, error) {
	began := time.Now()
	if in.Game.Varies() {
		return nil, nil, result.Errorf(result.Position{}, "a game that changes from round to round has no equilibrium to solve for").
			Hintf("remove t from the losses and give each scripted player a loss, or use run")
	}
	s, err := newSearch(ctx, in, opt)
	if err != nil {
		return nil, nil, err
	}
	if err := s.run(ctx); err != nil {
		return nil, nil, err
	}
	r, err := s.summary(ctx)
	if err != nil {
		return nil, nil, err
	}
	r.Elapsed = time.Since(began)
	return s.best.x, r, nil
}

func newSearch(ctx context.Context, in *game.Instance, opt Options) (*search, error) {
	programs, err := exactPrograms(ctx, in.Game)
	if err != nil {
		return nil, err
	}
	s := &search{instance: in, domain: newDomain(in), programs: programs, judge: analysis.NewJudge(in, opt.Tol), start: in.Start}
	if opt.Start != nil && finite(opt.Start) {
		n := len(opt.Start)
		p := newProjection(n)
		s.domain.project(p, opt.Start, newMetric(n), 0)
		s.start = p.x
	}
	s.best = candidate{x: append([]float64(nil), s.start...), norm: math.Inf(1)}
	return s, nil
}

// summary returns the verdict on the best point, with advice if it is no equilibrium.
func (s *search) summary(ctx context.Context) (*result.Solve, error) {
	point := s.found
	if point == nil {
		point = s.judge.At(s.best.x, 1)
	}
	verdict, err := point.Verdict(ctx)
	if err != nil {
		return nil, err
	}
	r := &result.Solve{Point: verdict}
	for _, named := range s.instance.Game.Named(append([]float64(nil), s.best.x...)) {
		r.Action = append(r.Action, result.Action{Name: named.Name, Value: result.Value{Shape: named.Shape, Data: named.Data}})
	}
	if r.Status != result.Converged {
		r.Advice = append(r.Advice, fmt.Sprintf("No equilibrium was found from %d starts.", s.starts))
	}
	return r, nil
}
