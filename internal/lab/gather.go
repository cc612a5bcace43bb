package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// This file fills a chart with curves, from a run or from an experiment.

func (c *chart) fromRun(ctx context.Context) error {
	c.choose("t", true)
	r, err := replayLast(ctx, c.session, c.formulas)
	if err != nil {
		return err
	}
	c.formulas = r.formulas
	rounds := c.sample(r, r.rounds, 1)
	done := &meter{unit: "rounds", total: r.rounds}
	return inParallel(ctx, c.session, 1, done, func(ctx context.Context, _ int) error {
		tracks, err := r.record(ctx, rounds, done)
		c.curves = []curve{{along: floats(rounds), seeds: [][]*track{tracks}}}
		return err
	})
}

// sample chooses the rounds to draw, for that many runs like r.
func (c *chart) sample(r *replay, last, runs int) []int {
	const mostOfPath = 20_000
	n := r.affordable(runs)
	if c.isPath() {
		n = min(n, mostOfPath)
	}
	rounds := sampleRounds(last, n, c.stmt.LogX)
	if len(rounds) < last && (c.isPath() || len(rounds) < 4*buckets) {
		c.note("drawn from a sample of the rounds")
	}
	return rounds
}

// record returns the formulas at those rounds. Any past the run's end stand for its last.
func (r *replay) record(ctx context.Context, rounds []int, done *meter) ([]*track, error) {
	if n, found := slices.BinarySearch(rounds, r.rounds); !found {
		rounds = append(slices.Clone(rounds[:n]), r.rounds)
	} else {
		rounds = rounds[:n+1]
	}
	var tracks []*track
	for _, f := range r.formulas.compiled {
		tracks = append(tracks, newTrack(f.Array.Shape()))
	}
	return tracks, r.visit(ctx, slices.Values(rounds), done, func(_ int, values []result.Value) error {
		for k, v := range values {
			tracks[k].add(v)
		}
		return nil
	})
}

func floats(rounds []int) []float64 {
	xs := make([]float64, len(rounds))
	for k, t := range rounds {
		xs[k] = float64(t)
	}
	return xs
}

func (c *chart) fromExperiment(ctx context.Context, e *experiment) error {
	if e.model != nil && !c.session.Defs.Current(e.model) {
		return result.Errorf(c.stmt.Pos(), "there is nothing to plot: the game has changed since the last table").
			Hintf("repeat the run, compare or sweep")
	}
	outcomes := slices.DeleteFunc(slices.Clone(e.outcomes), func(o outcome) bool { return o.failure != nil })
	if len(outcomes) == 0 {
		return result.Errorf(c.stmt.Pos(), "there is nothing to plot: the last table has no rows that did not fail")
	}
	if failed := len(e.outcomes) - len(outcomes); failed > 0 {
		c.note(fmt.Sprintf("%d of the %d rows failed, and are left out", failed, len(e.outcomes)))
	}
	along := slices.IndexFunc(e.axes, func(a axis) bool { return names(c.stmt.Against, a.name) })
	if along < 0 && (len(e.axes) == 0 || mentionsRound(c.stmt.Against)) {
		c.choose("t", true)
		return c.fromRuns(ctx, e, outcomes)
	}
	along = max(along, 0)
	c.choose(e.axes[along].name, false)
	return c.fromRows(ctx, e, outcomes, along)
}

func names(e syntax.Expr, name string) bool {
	n, ok := e.(*syntax.Name)
	return ok && n.Name == name
}

func mentionsRound(e syntax.Expr) bool {
	return e != nil && (names(e, "t") || slices.ContainsFunc(syntax.Children(e), mentionsRound))
}

// formulasOf returns the chart's formulas for a row. They follow the present
// definitions, which may have gained a let since the experiment.
func (c *chart) formulasOf(ctx context.Context, e *experiment, row int) (formulas, error) {
	scope := c.session.Clone()
	combination, _ := e.split(row)
	if err := e.apply(scope, combination); err != nil {
		return formulas{}, err
	}
	return c.formulas.under(ctx, scope.Defs)
}

// family is the rows of one curve.
type family struct {
	label string
	rows  []outcome
}

// families groups rows that differ only in their seeds and along one axis, which
// may be -1. Of too many it keeps a few, evenly spread.
func (c *chart) families(e *experiment, outcomes []outcome, along int) []family {
	var all []family
	index := map[string]int{}
	for _, o := range outcomes {
		key := e.describe(o.row, along, -1)
		if _, seen := index[key]; !seen {
			index[key], all = len(all), append(all, family{label: e.describe(o.row, along, 4)})
		}
		all[index[key]].rows = append(all[index[key]].rows, o)
	}
	c.graded = e.learners == nil && len(all) > 3 && !strings.Contains(all[0].label, ",")
	if len(all) <= mostGroups {
		return all
	}
	each := max(len(e.learners), 1) // so that no learner is left out
	kept := max(mostGroups/each, 2)
	if len(all) <= kept*each {
		return all
	}
	var some []family
	for k := range kept {
		first := k * (len(all)/each - 1) / (kept - 1) * each
		some = append(some, all[first:first+each]...)
	}
	c.note(fmt.Sprintf("%d of the %d curves are shown", len(some), len(all)))
	return some
}

// describe names a row by its learner and its values, but for seeds and one axis.
func (e *experiment) describe(row, except, digits int) string {
	combination, learner := e.split(row)
	var parts []string
	if e.learners != nil {
		parts = append(parts, e.learners[learner])
	}
	for k, a := range e.axes {
		if k != except && !a.isSeed() {
			parts = append(parts, a.name+" = "+wording.Number(a.values[combination], digits))
		}
	}
	return strings.Join(parts, ", ")
}

// fromRuns draws an experiment's runs round by round.
func (c *chart) fromRuns(ctx context.Context, e *experiment, outcomes []outcome) (err error) {
	if e.run == nil {
		return result.Errorf(c.stmt.Against.Pos(), "a solve has no rounds to plot against").Hintf("sweep with run instead of solve")
	}
	if c.formulas, err = c.formulasOf(ctx, e, outcomes[0].row); err != nil {
		return err
	}
	type task struct {
		outcome
		rounds []int
		tracks *[]*track
	}
	var tasks []task
	done := &meter{unit: "rounds"}
	families := c.families(e, outcomes, -1)
	for _, f := range families {
		f.rows = f.rows[:c.seedsToDraw(len(f.rows))]
		longest := slices.MaxFunc(f.rows, func(a, b outcome) int { return a.rounds - b.rounds })
		r, err := c.replayRow(ctx, e, longest)
		if err != nil {
			return err
		}
		rounds := c.sample(r, longest.rounds, len(families)*len(f.rows))
		cv := curve{f.label, floats(rounds), make([][]*track, len(f.rows))}
		for k, o := range f.rows {
			tasks, done.total = append(tasks, task{o, rounds, &cv.seeds[k]}), done.total+o.rounds
			if o.rounds < longest.rounds && !c.isPath() {
				c.note("a run that stopped early keeps its last value")
			}
		}
		c.curves = append(c.curves, cv)
	}
	return inParallel(ctx, c.session, len(tasks), done, func(ctx context.Context, k int) error {
		r, err := c.replayRow(ctx, e, tasks[k].outcome)
		if err == nil {
			*tasks[k].tracks, err = r.record(ctx, tasks[k].rounds, done)
		}
		return err
	})
}

// seedsToDraw returns how many of a curve's seeds are replayed.
func (c *chart) seedsToDraw(seeds int) int {
	most := 1000
	if c.isPath() {
		most = mostLines
	}
	if seeds > most {
		c.note(fmt.Sprintf("only the first %d seeds are used", most))
	}
	return min(seeds, most)
}

func (c *chart) replayRow(ctx context.Context, e *experiment, o outcome) (*replay, error) {
	t, err := e.prepare(ctx, nil, o.row)
	if err != nil {
		return nil, err
	}
	f, err := c.formulasOf(ctx, e, o.row)
	if err != nil {
		return nil, err
	}
	run, err := t.plan.Start(ctx, t.setup.Instance, t.setup.Settings)
	if err == nil && f.needs(lower.NeedRegret) {
		err = run.Advance(ctx, o.rounds) // only its end tells whether a regret is exact
	}
	if err != nil {
		return nil, err
	}
	return newReplay(ctx, t.Session, run, o.rounds, f)
}
