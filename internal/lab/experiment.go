package lab

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// experiment is a compare or a sweep. Its rows are numbered over the whole grid,
// the learner changing fastest, and nothing about a row depends on which others
// are played: that is what makes shards and core counts agree.
type experiment struct {
	*grid
	pos      result.Position
	run      *syntax.Run // nil if the rows are solved
	learners []string    // as typed; nil without compare
	// templates has a row for each learner with all that can be compiled compiled.
	templates []*trial
	farthest  *trial       // the last row; nil if it fails
	model     *lower.Model // of the definitions as they were; nil if they made no game
	report    formulas     // as compiled for those definitions, if they allowed it
	implicit  bool         // the report is the default one

	outcomes []outcome // of the rows that were finished, in order
	table    *result.Table
}

// outcome is what is kept of one row.
type outcome struct {
	row     int
	status  result.Status
	rounds  int
	point   []float64      // the last joint action, unless there is no room for them all
	values  []result.Value // of the report; without data where that failed
	failure *result.Error
	// undefined reports that the failure is a verdict: the game was undefined at a point.
	undefined bool
}

// trial is one row, ready to be played or solved.
type trial struct {
	*session.Session
	row    int
	report formulas
	plan   *play.Plan // nil for a solve, with the rest
	setup  play.Row
	stop   session.Stop
}

// Compare carries out a compare statement. If ctx ends, it returns the rows that
// were finished, with the error.
func (l *Lab) Compare(ctx context.Context, s *session.Session, stmt *syntax.Compare) (*result.Table, error) {
	return l.conduct(ctx, s, &syntax.Sweep{Span: stmt.Span, Body: stmt, Report: stmt.Report}, Shard{})
}

// Sweep carries out a sweep statement, for the lab's shard, as Compare does.
func (l *Lab) Sweep(ctx context.Context, s *session.Session, stmt *syntax.Sweep) (*result.Table, error) {
	if err := l.Shard.check(); err != nil {
		return nil, err
	}
	return l.conduct(ctx, s, stmt, l.Shard)
}

func (l *Lab) conduct(ctx context.Context, s *session.Session, stmt *syntax.Sweep, shard Shard) (*result.Table, error) {
	began := time.Now()
	e, err := newExperiment(ctx, s, stmt)
	if err != nil {
		return nil, err
	}
	from, to := shard.share(e.rows())
	if err := checkSize(to-from, e.entries(), s.Limits); err != nil {
		return nil, err
	}
	rows := make([]int, to-from)
	for k := range rows {
		rows[k] = from + k
	}
	e.outcomes, err = e.execute(ctx, s, rows, func(t *trial) (formulas, error) { return t.report, nil })
	if err != nil && (ctx.Err() == nil || len(e.outcomes) == 0) {
		return nil, err
	}
	if err == nil && len(rows) == e.rows() && e.isMistaken() {
		return nil, e.outcomes[0].failure
	}
	if err := checkSize(len(e.outcomes), e.entries(), s.Limits); err != nil {
		return nil, err
	}
	e.table = e.tabulate()
	e.table.Planned, e.table.Elapsed = len(rows), time.Since(began)
	l.remember(s, e)
	return e.table, err
}

// isMistaken reports whether no row got as far as a verdict, or all those that did
// could not report. The fault is then the statement's, not a row's.
func (e *experiment) isMistaken() bool {
	return !slices.ContainsFunc(e.outcomes, func(o outcome) bool { return o.failure == nil || o.undefined })
}

func newExperiment(ctx context.Context, s *session.Session, stmt *syntax.Sweep) (*experiment, error) {
	e := &experiment{pos: stmt.Pos(), report: formulas{exprs: stmt.Report}, implicit: stmt.Report == nil}
	// The rows may make a game even if the present values do not.
	e.model, _, _ = s.Game(ctx)
	bases := []*session.Session{s.Clone()}
	switch body := stmt.Body.(type) {
	case *syntax.Run:
		e.run = body
	case *syntax.Compare:
		e.run, bases = body.Run, nil
		for _, call := range body.Learners {
			base := s.Clone()
			if err := base.Define(ctx, &syntax.Learn{Span: body.Span, Targets: body.Targets, Learner: call}, nil); err != nil {
				return nil, err
			}
			bases, e.learners = append(bases, base), append(e.learners, call.Text())
		}
	}
	var err error
	if e.grid, err = newGrid(ctx, s, stmt.Axes, len(bases)); err != nil {
		return nil, err
	}
	if e.implicit {
		if e.report.exprs, err = e.defaultReport(ctx, s); err != nil {
			return nil, err
		}
	}
	e.report, _ = e.report.under(ctx, s.Defs) // the templates find any fault that matters
	e.templates = make([]*trial, len(bases))
	for k, base := range bases {
		e.templates[k] = e.newTemplate(ctx, base, k)
	}
	if last, err := e.prepare(ctx, nil, e.rows()-1); err == nil {
		e.farthest = last
	}
	return e, ctx.Err()
}

// newTemplate prepares the first row of a learner, or else the last. If both fail,
// each row has to start from the bare definitions.
func (e *experiment) newTemplate(ctx context.Context, base *session.Session, learner int) *trial {
	bare := &trial{Session: base, report: e.report}
	for _, combination := range []int{0, e.size - 1} {
		if t, err := e.prepare(ctx, bare, combination*len(e.templates)+learner); err == nil {
			return t
		}
	}
	return bare
}

// defaultReport lists the columns of a table that asks for none.
func (e *experiment) defaultReport(ctx context.Context, s *session.Session) ([]syntax.Expr, error) {
	const fewEntries = 12
	var texts []string
	for _, name := range []string{"rounds", "gap", "residual"} {
		if !s.Defs.Defines(name) && (e.run != nil || name != "rounds") {
			texts = append(texts, name)
		}
	}
	if e.model != nil && e.learners != nil && s.Settings.Regret != analysis.RegretOff && !s.Defs.Defines("regret") {
		texts = append(texts, regrets(e.model.Game)...)
	} else if e.model != nil && e.model.Game.Dim() <= fewEntries {
		for _, entry := range s.Defs.Entries() {
			if isAction(e.model.Game, entry) {
				texts = append(texts, entry.Name)
			}
		}
	}
	exprs := make([]syntax.Expr, len(texts))
	for k, text := range texts {
		var err error
		if exprs[k], err = syntax.ParseExpr(ctx, "report", text, s.Limits); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// regrets returns the regret of each learning player, or a family's largest.
func regrets(g *game.Game) []string {
	const fewPlayers = 6
	var texts []string
	for _, p := range g.Players {
		switch {
		case p.Role != game.Learning:
		case p.Member == nil:
			texts = append(texts, "regret("+p.Name+")")
		default:
			texts = append(texts, "max(regret("+p.Name+"))")
		}
	}
	if len(texts) > fewPlayers {
		return nil
	}
	return texts
}

func isAction(g *game.Game, entry lower.Entry) bool {
	named := func(v *game.Variable) bool { return v.Var.Name == entry.Name }
	return entry.Kind == lower.KindConstraint ||
		entry.Kind != lower.KindLearner && slices.ContainsFunc(g.Players, func(p *game.Player) bool { return slices.ContainsFunc(p.Variables, named) })
}

func (e *experiment) rows() int { return e.size * len(e.templates) }

// split returns a row's combination and learner.
func (e *experiment) split(row int) (combination, learner int) {
	return row / len(e.templates), row % len(e.templates)
}

// prepare returns a row, sharing what it can with another of the same learner or,
// if that is nil, with the learner's template.
func (e *experiment) prepare(ctx context.Context, like *trial, row int) (*trial, error) {
	combination, learner := e.split(row)
	like = cmp.Or(like, e.templates[learner])
	t := &trial{Session: like.Clone(), row: row, report: like.report}
	if err := e.apply(t.Session, combination); err != nil {
		return nil, err
	}
	return t, e.ready(ctx, t)
}

// ready compiles a trial for its definitions.
func (e *experiment) ready(ctx context.Context, t *trial) (err error) {
	if _, _, err = t.Game(ctx); err != nil {
		return err
	}
	if t.report, err = t.report.under(ctx, t.Defs); err != nil || e.run == nil {
		return err
	}
	if t.stop, err = t.Stop(ctx, e.run); err != nil {
		return err
	}
	t.plan, t.setup, err = t.Plan(ctx)
	t.setup.Serial = e.rows() > 1 // the rows fill the cores
	return err
}
