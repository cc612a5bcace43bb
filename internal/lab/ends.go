package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// fromRows draws where an experiment's rows ended, along one of its axes.
func (c *chart) fromRows(ctx context.Context, e *experiment, outcomes []outcome, along int) (err error) {
	if c.formulas, err = c.formulasOf(ctx, e, outcomes[0].row); err != nil {
		return err
	}
	if err := checkSize(len(outcomes), c.formulas.entries(), c.session.Limits); err != nil {
		return err
	}
	if outcomes, err = c.evaluate(ctx, e, outcomes); err != nil {
		return err
	}
	if n := len(slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.status == result.Converged })); n > 0 && e.run == nil {
		c.note(fmt.Sprintf("%d of the %d solves did not converge", n, len(outcomes)))
	}
	position := func(o outcome) float64 {
		combination, _ := e.split(o.row)
		return e.axes[along].values[combination]
	}
	// A failed row leaves a hole in its curve.
	outcomes = append(outcomes, slices.DeleteFunc(slices.Clone(e.outcomes), func(o outcome) bool { return o.failure == nil })...)
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return a.row - b.row })
	for _, f := range c.families(e, outcomes, along) {
		slices.SortStableFunc(f.rows, func(a, b outcome) int { return cmp.Compare(position(a), position(b)) })
		c.curves = append(c.curves, c.curveThrough(f, position))
	}
	return nil
}

// curveThrough returns the curve of rows that are sorted by position. Rows at one
// position are its seeds.
func (c *chart) curveThrough(f family, position func(outcome) float64) curve {
	cv := curve{label: f.label}
	var stops [][]outcome
	shapes := make([][]int, len(c.formulas.exprs))
	for _, o := range f.rows {
		if len(stops) == 0 || position(o) != cv.along[len(stops)-1] {
			stops, cv.along = append(stops, nil), append(cv.along, position(o))
		}
		last := len(stops) - 1
		if stops[last] = append(stops[last], o); len(stops[last]) > len(cv.seeds) {
			cv.seeds = append(cv.seeds, nil)
		}
		for k := range shapes {
			if o.failure == nil {
				shapes[k] = cover(shapes[k], o.value(k).Shape)
			}
		}
	}
	for seed := range cv.seeds {
		for k, shape := range shapes {
			t := newTrack(shape)
			for _, rows := range stops {
				if seed < len(rows) && rows[seed].failure == nil {
					t.add(rows[seed].value(k))
				} else {
					t.add(result.Value{})
				}
			}
			cv.seeds[seed] = append(cv.seeds[seed], t)
		}
	}
	return cv
}

// evaluate returns the rows with the values of the chart's formulas: from the table
// or at the points that were kept, or failing that by playing the rows again.
func (c *chart) evaluate(ctx context.Context, e *experiment, outcomes []outcome) ([]outcome, error) {
	columns := make([]int, len(c.formulas.exprs))
	for k, f := range c.formulas.compiled {
		columns[k] = c.reported(ctx, e, c.formulas.exprs[k])
		ofPoint := needsOnly(f, lower.NeedAction, lower.NeedGap, lower.NeedResidual, lower.NeedViolation, lower.NeedNash, lower.NeedDist)
		if columns[k] < 0 && (!ofPoint || slices.ContainsFunc(outcomes, func(o outcome) bool { return o.point == nil })) {
			return c.playAgain(ctx, e, outcomes)
		}
	}
	done := &meter{unit: "rows", total: len(outcomes)}
	return outcomes, inParallel(ctx, c.session, len(outcomes), done, func(ctx context.Context, k int) (err error) {
		o := &outcomes[k]
		values := make([]result.Value, len(columns))
		for j, column := range columns {
			if column >= 0 {
				values[j] = o.value(column)
			} else if values[j], err = c.valueAt(ctx, e, *o, j); err != nil {
				return err
			}
		}
		o.values = values
		done.add(1)
		return nil
	})
}

// reported returns an expression's place in the experiment's report, or -1 if it
// is not there or no longer means the same.
func (c *chart) reported(ctx context.Context, e *experiment, expr syntax.Expr) int {
	k := slices.IndexFunc(e.report.exprs, func(other syntax.Expr) bool { return other.Text() == expr.Text() })
	if k < 0 || e.report.compiled == nil {
		return -1
	}
	if now, _ := c.session.Defs.Refresh(ctx, e.report.compiled[k]); now != e.report.compiled[k] {
		return -1
	}
	return k
}

func (c *chart) valueAt(ctx context.Context, e *experiment, o outcome, formula int) (result.Value, error) {
	t, err := e.prepare(ctx, nil, o.row)
	if err != nil {
		return result.Value{}, err
	}
	f, err := c.formulasOf(ctx, e, o.row)
	if err != nil {
		return result.Value{}, err
	}
	t.MoveTo(o.point)
	return t.Value(ctx, f.compiled[formula])
}

func (c *chart) playAgain(ctx context.Context, e *experiment, outcomes []outcome) ([]outcome, error) {
	rows := make([]int, len(outcomes))
	for k, o := range outcomes {
		rows[k] = o.row
	}
	again := *e
	again.implicit = false
	outcomes, err := again.execute(ctx, c.session, rows, func(t *trial) (formulas, error) { return c.formulasOf(ctx, e, t.row) })
	if k := slices.IndexFunc(outcomes, func(o outcome) bool { return o.failure != nil }); err == nil && k >= 0 {
		err = outcomes[k].failure
	}
	return outcomes, err
}
