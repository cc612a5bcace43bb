package lab

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/result"
)

// inParallel does n jobs on all cores, and stops at the first error. Meanwhile it
// tells the session how far done has come, from the calling goroutine.
func inParallel(ctx context.Context, s *session.Session, n int, done *meter, job func(ctx context.Context, k int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			defer result.Recover(&err)
			for k := int(next.Add(1)) - 1; k < n && err == nil; k = int(next.Add(1)) - 1 {
				if err = ctx.Err(); err == nil {
					err = job(ctx, k)
				}
			}
			return err
		})
	}
	finished := make(chan error, 1)
	go func() { finished <- group.Wait() }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case err := <-finished:
			return err
		case <-tick.C:
			if s.Progress != nil {
				s.Progress(done.progress())
			}
		}
	}
}

// meter counts work that several goroutines do.
type meter struct {
	unit  string
	total int
	done  atomic.Int64
}

func (m *meter) add(n int) { m.done.Add(int64(n)) }

func (m *meter) progress() result.Progress {
	return result.Progress{Unit: m.unit, Done: int(m.done.Load()), Total: m.total, Residual: undefined}
}

// job is some rows that one goroutine plays, side by side if width is above 1.
type job struct {
	rows  []int
	width int
	like  *trial // another row with the same structure, or nil
}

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
	jobs := e.schedule(ctx, rows)
	x := &execution{
		experiment: e, wanted: wanted, room: s.Limits.HistoryBytes / 8 / max(len(rows), 1),
		finished: make([][]outcome, len(jobs)), meter: meter{unit: "rows", total: len(rows)},
	}
	err := inParallel(ctx, s, len(jobs), &x.meter, func(ctx context.Context, k int) error {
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

// schedule divides rows into jobs. How a row is batched depends on the whole grid
// alone, since a batch of another width may round differently.
func (e *experiment) schedule(ctx context.Context, rows []int) []job {
	keyOf := e.structure(ctx)
	sizes, groups := map[structure]int{}, map[structure][]int{}
	for row := range e.rows() {
		sizes[keyOf(row)]++
	}
	var keys []structure
	for _, row := range rows {
		key := keyOf(row)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], row)
	}
	var jobs []job
	for _, key := range keys {
		width, like := e.width(ctx, groups[key], sizes[key])
		for chunk := range slices.Chunk(groups[key], width) {
			jobs = append(jobs, job{chunk, width, like})
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return a.rows[0] - b.rows[0] })
	return jobs
}

// structure is what rows must have in common to share their compiled round.
type structure struct {
	learner int
	values  string // of the axes that shape the game or the run
}

// structure returns a function that gives each row's. An axis shapes something if
// its least or its greatest value does.
func (e *experiment) structure(ctx context.Context) func(row int) structure {
	shaping := make([][]axis, len(e.templates))
	for learner, template := range e.templates {
		for _, a := range e.axes {
			if e.reshapes(ctx, template, a, slices.Min(a.values)) || e.reshapes(ctx, template, a, slices.Max(a.values)) {
				shaping[learner] = append(shaping[learner], a)
			}
		}
	}
	return func(row int) structure {
		combination, learner := e.split(row)
		var values []byte
		for _, a := range shaping[learner] {
			values = fmt.Appendln(values, a.values[combination])
		}
		return structure{learner, string(values)}
	}
}

// reshapes reports whether a value gives the template another structure. A value
// that fails tells nothing.
func (e *experiment) reshapes(ctx context.Context, template *trial, a axis, value float64) bool {
	before, _, err := template.Game(ctx)
	t := &trial{Session: template.Clone(), report: template.report}
	if err != nil || a.apply(t.Session, value) != nil || e.ready(ctx, t) != nil {
		return false
	}
	after, _, _ := t.Game(ctx)
	return after.Game != before.Game || !t.batchesWith(template)
}

func (t *trial) batchesWith(other *trial) bool {
	return t.plan == other.plan && t.stop.Rounds == other.stop.Rounds
}

// width returns how many rows of a group, which has size rows in the whole grid,
// are played side by side, and one of them prepared if they should share it.
func (e *experiment) width(ctx context.Context, rows []int, size int) (int, *trial) {
	const lanes, fewest = 8, 4
	if size < fewest {
		return 1, nil
	}
	for _, row := range rows {
		t, err := e.prepare(ctx, nil, row)
		if err != nil && ctx.Err() == nil {
			continue
		}
		if err != nil {
			break
		}
		if t.plan == nil || t.stop.Converged || t.stop.Until != nil || t.plan.BatchSize(t.setup) == 1 {
			return 1, t
		}
		batches := divideUp(size, t.plan.BatchSize(t.setup))
		return divideUp(size, batches*lanes) * lanes, t
	}
	return 1, nil
}

func divideUp(a, b int) int { return (a + b - 1) / b }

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
		if j.width == 1 || first.plan.BatchSize(first.setup) == 1 {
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
		o.values, err = wanted.eval(ctx, t.Session)
	}
	if err != nil && !x.implicit { // a default column that cannot be had is left empty
		o.status, o.failure = result.Failed, located(err, x.pos)
	}
	return o
}
