package lab

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Save carries out a save statement: the last run round by round, or the last table.
func (l *Lab) Save(ctx context.Context, s *session.Session, stmt *syntax.Save) (*result.Saved, error) {
	switch format := formatOf(stmt.Path.Value); {
	case slices.Contains(pictureFormats, format):
		return nil, result.Errorf(stmt.Path.Pos(), "save writes CSV, not %s", format).Hintf("for a picture: plot gap to %q", stmt.Path.Value)
	case slices.Contains([]string{"xlsx", "xls", "ods", "json", "npy", "mat", "parquet", "tsv", "nfg"}, format):
		return nil, result.Errorf(stmt.Path.Pos(), "save writes CSV, not %s", format).Hintf("end the name with .csv")
	}
	saved := &result.Saved{Path: l.Shard.Path(stmt.Path.Value)}
	write, err := l.writer(ctx, s, stmt, saved)
	if err != nil {
		return nil, err
	}
	err = l.Files.Replace(saved.Path, func(w io.Writer) error { return write(report.NewCSV(w)) })
	if err != nil {
		return nil, session.Locate(err, stmt.Path.Pos())
	}
	return saved, nil
}

// writer returns a function that writes what a statement asks for, and counts the rows.
func (l *Lab) writer(ctx context.Context, s *session.Session, stmt *syntax.Save, saved *result.Saved) (func(*report.CSV) error, error) {
	switch {
	case stmt.Values == nil && l.last == nil:
		return nil, result.Errorf(stmt.Pos(), "there is no table to save: make one with compare or sweep").
			Hintf("for a run, say what to save: save x, gap to %q", stmt.Path.Value)
	case stmt.Values == nil:
		saved.Rows = l.last.table.Rows
		return func(w *report.CSV) error { return w.Write(ctx, l.last.table) }, nil
	case s.LastRun() == nil && l.last != nil:
		return nil, result.Errorf(stmt.Pos(), "there is no run to save round by round").
			Hintf("for the last table, name no values: save to %q", stmt.Path.Value)
	case s.LastRun() == nil:
		return nil, s.NoRun("save")
	}
	every, err := interval(ctx, s, stmt.Every)
	if err != nil {
		return nil, err
	}
	// The round is always the first column.
	exprs := slices.DeleteFunc(slices.Clone(stmt.Values), func(e syntax.Expr) bool { return names(e, "t") && !s.Defs.Defines("t") })
	r, err := replayLast(ctx, s, formulas{exprs: exprs})
	if err != nil {
		return nil, err
	}
	if err := checkSize(1, r.formulas.entries(), s.Limits); err != nil {
		return nil, err
	}
	saved.Rows = divideUp(r.rounds, every)
	return func(w *report.CSV) error {
		done := &meter{unit: "rounds", total: r.rounds}
		return inParallel(ctx, s, 1, done, func(ctx context.Context, _ int) error { return r.stream(ctx, w, every, done) })
	}, nil
}

func interval(ctx context.Context, s *session.Session, e syntax.Expr) (int, error) {
	if e == nil {
		return 1, nil
	}
	n, err := s.Number(ctx, e, "every")
	if err == nil && (n < 1 || n != math.Trunc(n)) {
		err = result.Errorf(e.Pos(), "every takes a whole number of rounds from 1, not %s", wording.Number(n, -1))
	}
	return int(min(n, 1<<53)), err
}

// stream writes the rounds that every divides, and the last, a few at a time.
func (r *replay) stream(ctx context.Context, w *report.CSV, every int, done *meter) error {
	const cellsAtOnce = 1 << 14
	part := &result.Table{Columns: []result.Column{{Name: "t"}}}
	for k, f := range r.formulas.compiled {
		shape := f.Array.Shape()
		for entry := range ir.Size(shape) {
			part.Columns = append(part.Columns, result.Column{Name: entryName(r.formulas.exprs[k], shape, entry), Type: f.Type})
			if r.bound[k] {
				part.Columns[len(part.Columns)-1].Bound = []bool{true}
			}
		}
	}
	rounds := func(yield func(int) bool) {
		for t := every; yield(min(t, r.rounds)) && t < r.rounds; t += every {
		}
	}
	return r.visit(ctx, rounds, done, func(round int, values []result.Value) error {
		part.Columns[0].Data = append(part.Columns[0].Data[:part.Rows], float64(round))
		columns := part.Columns[1:]
		for _, v := range values {
			for k, x := range v.Data {
				columns[k].Data = append(columns[k].Data[:part.Rows], x)
			}
			columns = columns[len(v.Data):]
		}
		if part.Rows++; round < r.rounds && part.Rows*len(part.Columns) < cellsAtOnce {
			return nil
		}
		defer func() { part.Rows = 0 }()
		return w.Write(ctx, part)
	})
}
