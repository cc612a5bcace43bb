// Package solve finds an equilibrium of a game by central methods.
//
// It treats the game as a variational inequality: find x in the joint action set
// at which the field V of all players' gradients points nowhere better. Four
// methods take turns: a semismooth Newton method, and three that lead it close
// enough: an interior-point method, a homotopy and restarted extragradient
// steps. Package analysis judges what they find, by the same test as a run.
package solve

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// Options configures Solve.
type Options struct {
	Tol   float64   // the verdict's tolerance
	Start []float64 // a joint action to search from; nil means the game's start
	// Progress, if not nil, is called about ten times a second with the effort spent.
	Progress func(result.Progress)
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
	if err := s.run(ctx, s.reporter(opt.Progress)); err != nil {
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
	s := &search{instance: in, domain: newDomain(in), programs: programs, judge: analysis.NewJudge(in, opt.Tol), start: in.Start, size: sizeOf(in), runaway: -1}
	if opt.Start != nil && numeric.AllFinite(opt.Start...) {
		n := len(opt.Start)
		p := newProjection(n)
		s.domain.project(p, opt.Start, newMetric(n), 0)
		s.start = p.x
	}
	s.best = candidate{x: slices.Clone(s.start), norm: math.Inf(1)}
	return s, nil
}

// reporter returns a function that passes on the search's progress now and then.
func (s *search) reporter(progress func(result.Progress)) func() {
	const interval = 100 * time.Millisecond
	last := time.Now()
	return func() {
		if progress != nil && s.spent < s.limit() && time.Since(last) >= interval {
			progress(result.Progress{Unit: "steps", Done: int(s.spent / s.evaluation), Total: int(s.limit() / s.evaluation), Residual: math.NaN()})
			last = time.Now()
		}
	}
}

// summary returns the verdict on the best point, with advice if it is no equilibrium.
func (s *search) summary(ctx context.Context) (*result.Solve, error) {
	point := s.point
	if point == nil {
		point = s.judge.At(s.best.x, 1)
	}
	verdict, err := point.Verdict(ctx)
	if err != nil {
		return nil, err
	}
	if s.yardstick == nil {
		verdict.Status = result.Failed
	}
	r := &result.Solve{Point: verdict, Action: analysis.Actions(s.instance.Game, slices.Clone(s.best.x))}
	switch r.Status {
	case result.Converged:
	case result.Failed:
		r.Failure, err = s.failure(ctx)
	default:
		r.Advice = s.advice(verdict)
	}
	return r, err
}

// failure explains a game that was undefined wherever the search looked.
func (s *search) failure(ctx context.Context) (*result.Error, error) {
	const hint = "solve found no point where the game is defined: give it one with start, or tighten the sets"
	fault, err := s.instance.Diagnose(ctx, s.best.x, "at the start")
	if fault == nil {
		return result.Errorf(result.Position{}, "a loss or a gradient is undefined at the start").Hintf(hint), err
	}
	return fault.Hintf(hint), err
}

func (s *search) advice(verdict result.Point) []string {
	advice := []string{"This is the closest point found. The search does not prove that there is no equilibrium."}
	switch runaway := s.regionOf(s.runaway); {
	case verdict.Status == result.Stationary && verdict.Constrained:
		return append(advice, "With a loss or a constraint that is not convex, there may be no prices at which "+
			"every player keeps to the constraints by choice. This point may still be the best that they allow.")
	case verdict.Status == result.Stationary:
		return append(advice, "A game whose losses are not convex may have equilibria only in mixed strategies. "+
			"To look for those, list some actions and play on a simplex.")
	case verdict.Violation > verdict.Tol && (runaway == nil || runaway.Player.Role == game.Multiplier):
		return append(advice, "A constraint is still broken. Check that the constraints and the sets can all hold at once.")
	case runaway != nil:
		name := wording.Entry(runaway.Var.Name, runaway.Var.Shape, s.runaway-runaway.Offset)
		if runaway.Player.Role == game.Multiplier {
			return append(advice, fmt.Sprintf("The price %s grows without bound. Leave its constraint some room.", name))
		}
		return append(advice, fmt.Sprintf("The search drove %s towards infinity. Check the signs in the losses, or bound its set.", name))
	}
	return append(advice, "Try another start, or tighter sets; check tells whether the game is convex and monotone.")
}

// regionOf returns the region that holds entry k of the joint action, if any.
func (s *search) regionOf(k int) *game.Region {
	for _, r := range slices.Backward(s.instance.Regions) {
		if r.Offset <= k {
			return &r
		}
	}
	return nil
}
