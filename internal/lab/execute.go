package lab

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/result"
)

// execution is one pass over some rows of an experiment.
type execution struct {
	*experiment
	wanted   func(*trial) (formulas, error) // what a row is to report
	room     int                            // the longest joint action that is kept
	finished [][]outcome                    // for each job
	meter    meter
}

// execute plays or solves the rows, and returns those that were finished, in order.
func (e *experiment) execute(ctx context.Context, s *session.Session, rows []int, wanted func(*trial) (formulas, error)) ([]outcome, error) {
	jobs, err := e.schedule(ctx, rows)
	if err != nil {
		return nil, err
	}
	x := &execution{
		experiment: e, wanted: wanted, room: s.Limits.HistoryBytes / 8 / max(len(rows), 1),
		finished: make([][]outcome, len(jobs)), meter: meter{unit: "rows", total: len(rows)},
	}
	err = inParallel(ctx, s, len(jobs), &x.meter, func(ctx context.Context, k int) error {
		x.do(ctx, jobs[k], func(o outcome) {
			if ctx.Err() == nil { // or else it may have been cut short
				x.finished[k] = append(x.finished[k], o)
				x.meter.add(1)
			}
		})
		return ctx.Err()
	})
	outcomes := slices.Concat(x.finished...)
	slices.SortFunc(outcomes, func(a, b outcome) int { return a.row - b.row })
	return outcomes, err
}

func (x *execution) do(ctx context.Context, j job, finish func(outcome)) {
	var trials []*trial
	for _, row := range j.rows {
		if t, err := x.prepare(ctx, j.like, row); err != nil {
			finish(x.failed(row, err))
		} else {
			trials = append(trials, t)
		}
	}
	for len(trials) > 0 && ctx.Err() == nil {
		first := trials[0]
		if j.width == 1 || !first.batches() {
			finish(x.alone(ctx, first))
			trials = trials[1:]
			continue
		}
		x.together(ctx, slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !t.batchesWith(first) }), j.width, finish)
		trials = slices.DeleteFunc(trials, first.batchesWith)
	}
}

func (x *execution) alone(ctx context.Context, t *trial) outcome {
	if t.plan != nil {
		if err := t.Play(ctx, t.plan, t.setup, t.stop); err != nil {
			return x.failed(t.row, err)
		}
		return x.conclude(ctx, t, t.LastRun().Failure())
	}
	solved, err := t.Solve(ctx)
	if err != nil {
		return x.failed(t.row, err)
	}
	return x.conclude(ctx, t, solved.Failure)
}

// together plays trials as one batch, which copies of the last fill up.
func (x *execution) together(ctx context.Context, trials []*trial, width int, finish func(outcome)) {
	rows := make([]play.Row, width)
	for k := range rows {
		rows[k] = trials[min(k, len(trials)-1)].setup
	}
	rounds := trials[0].stop.Rounds
	batch, err := trials[0].plan.Batch(ctx, rows)
	if err == nil {
		err = batch.Advance(ctx, rounds)
	}
	for k, t := range trials {
		if err != nil {
			finish(x.failed(t.row, err))
		} else if run, err := t.take(ctx, batch, k); err != nil {
			finish(x.failed(t.row, err))
		} else {
			finish(x.conclude(ctx, t, run.Failure()))
		}
	}
}

// take makes row k of a batch the trial's last run.
func (t *trial) take(ctx context.Context, batch *play.Batch, k int) (*play.Run, error) {
	model, _, err := t.Game(ctx)
	if err == nil {
		err = model.CheckRounds(ctx, 1, t.stop.Rounds)
	}
	if err != nil {
		return nil, err
	}
	run, err := batch.Run(ctx, k)
	if err == nil {
		t.Adopt(run)
	}
	return run, err
}

func (x *execution) failed(row int, err error) outcome {
	return outcome{row: row, status: result.Failed, failure: located(err, x.pos)}
}

// conclude returns the outcome of a trial that has been played or solved.
func (x *execution) conclude(ctx context.Context, t *trial, failure *result.Error) outcome {
	if failure != nil {
		o := x.failed(t.row, failure)
		o.undefined = true
		return o
	}
	o := outcome{row: t.row}
	var err error
	if o.status, err = t.Status(ctx); err != nil {
		return x.failed(t.row, err)
	}
	if run := t.LastRun(); run != nil {
		o.rounds = run.Rounds()
	}
	// In a game that varies, a point means nothing without its round.
	if point, err := t.Point(ctx); err == nil && len(point) <= x.room && (t.plan == nil || !t.plan.Game().Varies()) {
		o.point = point
	}
	wanted, err := x.wanted(t)
	if err == nil {
		err = checkSize(x.meter.total, wanted.entries(), t.Limits)
	}
	if err == nil {
		o.values, err = wanted.eval(ctx, t.Session)
	}
	if err != nil && !x.implicit { // a default column that cannot be had is left empty
		o.status, o.failure = result.Failed, located(err, x.pos)
	}
	return o
}
