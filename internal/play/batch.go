package play

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// Batch plays several rows of one plan side by side, as one more axis of the
// round, so that a small game fills the machine's vectors. It
// belongs to one goroutine at a time.
type Batch struct {
	rows   []Row
	envs   []ir.Env
	errs   []error // why a row could not start
	faulty []bool
	state  ir.Env // see states
	*stepper
}

// BatchSize returns how many rows like this one are worth playing together. It
// is 1 if they are better played alone.
func (plan *Plan) BatchSize(row Row) int {
	// More entries than this leave the first-level cache, and a longer action
	// fills the vectors by itself.
	const entries, longest, lanes = 640, 32, 8
	dim := len(row.Instance.Start)
	if dim > longest || slices.ContainsFunc(plan.seats, (*seat).hosted) {
		return 1
	}
	return entries / max(dim, 1) / lanes * lanes
}

// Batch returns rows that have played no rounds. They must share their Regret,
// Serial and Limits, and if there are several, BatchSize must allow it.
func (plan *Plan) Batch(ctx context.Context, rows []Row) (*Batch, error) {
	round, err := plan.round(ctx, rows, false)
	if err != nil {
		return nil, err
	}
	b := &Batch{rows: rows, errs: make([]error, len(rows)), faulty: make([]bool, len(rows))}
	firsts := make([]ir.Env, len(rows))
	for k, row := range rows {
		b.envs = append(b.envs, plan.env(row))
		firsts[k], b.errs[k] = round.firsts(ctx, b.envs[k])
	}
	if b.stepper, err = newStepper(ctx, round, rows[0], b.envs); err != nil {
		return nil, err
	}
	// A row that cannot start plays from another's state, and is never read.
	if able := slices.Index(b.errs, nil); able >= 0 {
		for k := range firsts {
			if b.errs[k] != nil {
				firsts[k] = firsts[able]
			}
		}
		b.begin(firsts)
	}
	b.series = newSeries(rows[0], slices.ContainsFunc(rows, func(row Row) bool { return !bounded(row) }))
	return b, ctx.Err()
}

// Advance plays n more rounds in every row. A fault in one row does not touch the
// others. After an error the batch is of no more use.
func (b *Batch) Advance(ctx context.Context, n int) error {
	end := b.rounds + n
	if err := b.afford(end, b.rows[0].Limits.Work); err != nil {
		return err
	}
	for b.rounds < end {
		b.aim(end)
		stop := min(end, b.rounds+b.stride())
		if err := b.playTo(ctx, stop, stop == end); err != nil {
			return err
		}
	}
	b.faults(b.faulty)
	b.state = nil
	return nil
}

// Run returns row k as a run of its own, or the error that it would have met alone.
func (b *Batch) Run(ctx context.Context, k int) (*Run, error) {
	if b.errs[k] != nil {
		return nil, b.errs[k]
	}
	row, rows := b.rows[k], len(b.rows)
	if b.faulty[k] {
		alone, err := b.round.start(ctx, row)
		if err != nil {
			return nil, err
		}
		return alone, alone.Advance(ctx, b.rounds)
	}
	s, err := newStepper(ctx, b.round, row, b.envs[k:k+1])
	if err != nil {
		return nil, err
	}
	for v, all := range b.states() {
		s.machine.Set(v, appendColumn(nil, all, k, rows))
	}
	for v, all := range b.before {
		s.before[v] = appendColumn(nil, all, k, rows)
	}
	s.rounds, s.settled, s.last = b.rounds, b.settled, appendColumn(nil, b.last, k, rows)
	s.series = newSeries(row, len(b.series) > peaks)
	for j, series := range s.series {
		series.takeRow(b.series[j], k, rows)
	}
	return &Run{Row: row, Plan: b.round.plan, stepper: s, env: b.envs[k], sound: b.rounds}, nil
}

// states returns a copy of every state, made once for all the rows.
func (b *Batch) states() ir.Env {
	if b.state == nil {
		b.state = ir.Env{}
		for _, s := range b.round.states {
			b.state[s.v] = slices.Clone(b.read(s.v))
		}
	}
	return b.state
}

// takeRow makes r one row of a batch's series.
func (r *series) takeRow(all *series, row, rows int) {
	r.scale, r.due = all.scale, all.due
	if len(all.samples) == 0 {
		return
	}
	r.samples = make([]Sample, len(all.samples))
	entries := make([]float64, 0, len(all.samples)*len(all.samples[0].X)/rows)
	for k, s := range all.samples {
		first := len(entries)
		entries = appendColumn(entries, s.X, row, rows)
		r.samples[k] = Sample{s.Round, entries[first:]}
	}
}
