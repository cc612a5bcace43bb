package session

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/solve"
	"github.com/gamesh/gamesh/result"
)

// solution is where a solve ended.
type solution struct {
	*result.Solve
	x      []float64
	judged *analysis.Point // made on first use
}

// Solve searches for an equilibrium from the game's start, and moves the current
// point there. One that fails is no error.
func (s *Session) Solve(ctx context.Context) (*result.Solve, error) {
	found, err := s.solve(ctx, nil)
	if err != nil {
		return nil, err
	}
	s.nash = found
	return s.moveTo(found), nil
}

// SolveFrom is Solve from another joint action.
func (s *Session) SolveFrom(ctx context.Context, start []float64) (*result.Solve, error) {
	found, err := s.solve(ctx, start)
	if err != nil {
		return nil, err
	}
	return s.moveTo(found), nil
}

func (s *Session) moveTo(found *solution) *result.Solve {
	s.solved, s.moved, s.stale = found, true, ""
	// The caller's copy is its own to change.
	own := *found.Solve
	own.Action = analysis.Actions(s.instance.Game, slices.Clone(found.x))
	return &own
}

func (s *Session) solve(ctx context.Context, start []float64) (*solution, error) {
	_, instance, err := s.Game(ctx)
	if err != nil {
		return nil, err
	}
	x, r, err := solve.Solve(ctx, instance, solve.Options{Tol: s.Settings.Tol, Start: start, Progress: s.Progress})
	if err != nil {
		return nil, err
	}
	return &solution{Solve: r, x: x}, nil
}

// equilibrium returns the joint action that Solve gives, and leaves the current point
// where it is. It is an error if that is no equilibrium.
func (s *Session) equilibrium(ctx context.Context) ([]float64, error) {
	if s.nash == nil || s.nash.Tol != s.Settings.Tol {
		found, err := s.solve(ctx, nil)
		if err != nil {
			return nil, err
		}
		s.nash = found
	}
	if s.nash.Status != result.Converged {
		return nil, result.Errorf(result.Position{}, "this needs an equilibrium, and solve finds none: its status is %s", s.nash.Status).
			Hintf("solve says more")
	}
	return s.nash.x, nil
}
