package lab

import (
	"context"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// axis is one name of a sweep.
type axis struct {
	name    string
	setting bool      // it names a setting, not a param
	values  []float64 // one for each combination
}

// isSeed reports whether rows that differ only on this axis are repetitions.
func (a axis) isSeed() bool { return a.name == "seed" || a.name == "noise_seed" }

func (a axis) apply(s *session.Session, value float64) error {
	if a.setting {
		return s.SetNumber(a.name, value)
	}
	return s.Defs.Override(a.name, result.Scalar(value))
}

// grid lists the combinations of a sweep, the last name changing fastest. With no
// axes it has one.
type grid struct {
	axes []axis
	size int
}

// apply gives a session the values of one combination.
func (g *grid) apply(s *session.Session, combination int) error {
	for _, a := range g.axes {
		if err := a.apply(s, a.values[combination]); err != nil {
			return err
		}
	}
	return nil
}

// newGrid evaluates the ranges of a sweep, each of which may use the names before
// it. Each combination makes that many rows.
func newGrid(ctx context.Context, s *session.Session, binders []syntax.Binder, rows int) (*grid, error) {
	g := &grid{size: 1}
	for _, b := range binders {
		a, err := g.newAxis(s, b.Var)
		if err != nil {
			return nil, err
		}
		ranges, err := g.ranges(ctx, s, b.Over, rows)
		if err != nil {
			return nil, err
		}
		g.extend(a, ranges)
		if g.size == 0 {
			return nil, result.Errorf(b.Over.Pos(), "there is nothing to sweep: %s has no values", b.Over.Text())
		}
	}
	return g, nil
}

func (g *grid) newAxis(s *session.Session, name *syntax.Name) (axis, error) {
	a := axis{name: name.Name, setting: session.IsSetting(name.Name) && !s.Defs.Defines(name.Name)}
	if slices.ContainsFunc(g.axes, func(other axis) bool { return other.name == a.name }) {
		return a, result.Errorf(name.Pos(), "%s is swept twice", a.name)
	}
	if a.setting {
		return a, nil
	}
	err := a.apply(s.Clone(), 1)
	if err == nil {
		return a, nil
	}
	fault := located(err, name.Pos())
	switch {
	case a.name == "eta" || a.name == "tau":
		return a, fault.Hintf("make the option a param first:\nparam %[1]s = 1\nlearn all with og(%[1]s = %[1]s)", a.name)
	case fault.Hint == "":
		return a, fault.Hintf("a sweep varies declared params, and the settings seed, noise_seed, noise and tol")
	}
	return a, fault
}

// ranges returns the values of one more name, for each combination so far.
func (g *grid) ranges(ctx context.Context, s *session.Session, over syntax.Expr, rows int) ([][]float64, error) {
	ranges, total := make([][]float64, g.size), 0
	scope := s.Clone()
	var formula *lower.Formula
	// Applying a combination redefines every param, so one try shows whether the
	// range reads any. The seed counts only when it changes.
	seeded, fixed := slices.ContainsFunc(g.axes, axis.isSeed), false
	for k := range ranges {
		next := formula
		err := ctx.Err()
		if err == nil && !fixed {
			if err = g.apply(scope, k); err == nil {
				next, err = compile(ctx, scope.Defs, over, formula)
			}
		}
		if err == nil && next == formula {
			ranges[k], fixed = ranges[k-1], !seeded
		} else if err == nil {
			ranges[k], err = evalRange(ctx, scope, over, next)
		}
		if err != nil {
			return nil, session.Locate(err, over.Pos())
		}
		formula = next
		if total += len(ranges[k]) * rows; total > s.Limits.SweepRows {
			return nil, result.Errorf(over.Pos(), "the sweep passes the limit of %d rows", s.Limits.SweepRows).Because(result.ErrLimit)
		}
	}
	return ranges, nil
}

func evalRange(ctx context.Context, s *session.Session, over syntax.Expr, f *lower.Formula) ([]float64, error) {
	v, err := s.Value(ctx, f)
	switch {
	case err != nil:
		return nil, err
	case len(v.Shape) > 1:
		return nil, result.Errorf(over.Pos(), "a sweep ranges over a vector, not over a matrix").
			Hintf("sweep the number of the row: k in 1..len(A), with param a = A[k]")
	case slices.ContainsFunc(v.Data, math.IsNaN):
		return nil, result.Errorf(over.Pos(), "one of the values to sweep is undefined (nan)")
	}
	return v.Data, nil
}

func (g *grid) extend(last axis, ranges [][]float64) {
	last.values = slices.Concat(ranges...)
	for i, a := range g.axes {
		repeated := make([]float64, 0, len(last.values))
		for k, value := range a.values {
			for range ranges[k] {
				repeated = append(repeated, value)
			}
		}
		g.axes[i].values = repeated
	}
	g.axes, g.size = append(g.axes, last), len(last.values)
}
