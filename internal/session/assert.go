package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
	"gonum.org/v1/gonum/floats"
)

// Assert returns an error, with the values on each side, unless every entry of
// the condition holds.
func (s *Session) Assert(ctx context.Context, condition syntax.Expr) error {
	v, err := s.Eval(ctx, condition)
	if err != nil {
		return err
	}
	if v.Type != result.Condition {
		return notCondition("assert", condition)
	}
	first := slices.Index(v.Data, 0)
	// Unless the user asked for bounds, a condition is about the true regret.
	if v.Bound && s.Settings.Regret == analysis.RegretAuto && (first >= 0 || !s.holdsBelowBounds(ctx, condition)) {
		s.Settings.Regret = analysis.RegretExact
		defer func() { s.Settings.Regret = analysis.RegretAuto }()
		return s.Assert(ctx, condition)
	}
	if first < 0 {
		return nil
	}
	if both, ok := condition.(*syntax.Binary); ok && both.Op == syntax.And {
		if err := s.Assert(ctx, both.X); err != nil {
			return err
		}
		return s.Assert(ctx, both.Y)
	}
	lines := []string{"assertion failed: " + brief(condition.Text())}
	if len(v.Shape) > 0 {
		failures := floats.Count(func(x float64) bool { return x != 1 }, v.Data)
		lines = append(lines, fmt.Sprintf("false at %d of %d entries, first at %s", failures, len(v.Data), wording.Entry("", v.Shape, first)))
	}
	for _, side := range sides(condition) {
		// A side that is only defined where the rest lets it be has nothing to show.
		if value, err := s.Eval(ctx, side); err == nil {
			lines = append(lines, describeSide(side, value, v.Shape, first))
		}
	}
	return result.Errorf(condition.Pos(), "%s", strings.Join(lines, "\n"))
}

// holdsBelowBounds reports whether a condition still holds when each regret that
// is only a bound is taken, in turn, to be as low as can be.
func (s *Session) holdsBelowBounds(ctx context.Context, condition syntax.Expr) bool {
	f, err := s.Defs.Formula(ctx, condition)
	return err == nil && !slices.ContainsFunc(f.Needs, func(lowered lower.Need) bool {
		v, err := f.Eval(ctx, func(need lower.Need) (result.Value, error) {
			v, err := s.supply(ctx, need)
			if v.Bound && need.Var == lowered.Var {
				v.Data = slices.Repeat([]float64{math.Inf(-1)}, len(v.Data))
			}
			return v, err
		})
		return err != nil || slices.Contains(v.Data, 0)
	})
}

func notCondition(statement string, e syntax.Expr) error {
	return result.Errorf(e.Pos(), "%s needs a condition, and %s is not one", statement, brief(e.Text())).
		Hintf("compare it with something, as in: %s gap < 1e-6", statement)
}

// sides returns the operands of the comparisons in a condition, but for literals,
// which the condition's own text shows.
func sides(condition syntax.Expr) []syntax.Expr {
	var all []syntax.Expr
	_, comparison := condition.(*syntax.Comparison)
	for _, e := range syntax.Children(condition) {
		switch e.(type) {
		case *syntax.Number, *syntax.String, *syntax.Bool:
		default:
			if comparison {
				all = append(all, e)
			} else {
				all = append(all, sides(e)...)
			}
		}
	}
	return all
}

// describeSide gives a side's value, and its entry where an array condition
// first fails.
func describeSide(side syntax.Expr, v result.Value, shape []int, failing int) string {
	const digits, entries = 6, 6
	bound := ""
	if v.Bound {
		v.Bound, bound = false, " "+report.BoundNote
	}
	if len(v.Shape) == 0 {
		return fmt.Sprintf("%s is %s%s", brief(side.Text()), report.Abridged(v, -1, 1), bound)
	}
	there := ""
	if slices.Equal(v.Shape, shape) {
		there = report.Abridged(result.Value{Data: v.Data[failing:][:1], Type: v.Type}, -1, 1) + " there, in "
	}
	return fmt.Sprintf("%s is %s%s%s", brief(side.Text()), there, report.Abridged(v, digits, entries), bound)
}

// brief shortens a long stretch of a script for a message.
func brief(text string) string { return shorten(text, 100) }

func shorten(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		return short + " ..."
	}
	return text
}
