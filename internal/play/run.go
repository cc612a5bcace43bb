package play

import (
	"context"
	"errors"
	"time"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Settings are what a run needs besides its game and learners.
type Settings struct {
	// Regret keeps the sums that Run.Total and Run.Paid return.
	Regret bool
	// Noise is the standard deviation of the Gaussian noise on each entry of the
	// gradients that learners see, and Seed fixes its draws.
	Noise, Seed float64
	Serial      bool          // never use a second core
	Limits      result.Limits // of which Work and HistoryBytes apply
}

// Row is a game's parameters and start, with the settings to run it under.
type Row struct {
	Instance *game.Instance
	Settings
}

// Run is a game being played. It belongs to one goroutine at a time.
type Run struct {
	Row
	Plan *Plan
	// Progress, if set, is called a few times a second during Advance, with the
	// rounds so far and the action about to be played, which it must not keep.
	Progress func(rounds int, x []float64)

	*stepper
	env      ir.Env
	hosts    *hosts // nil unless the host plays
	replay   bool   // the rounds have been checked and sampled before
	sound    int    // the last round up to which nothing went wrong
	failure  *result.Error
	overflow bool
	broken   error // what Advance returns from now on
}

// Start returns a run that has played no rounds, from Instance.Start. It is an
// error if a learner cannot work with its options, set or start.
func (plan *Plan) Start(ctx context.Context, in *game.Instance, settings Settings) (*Run, error) {
	row := Row{in, settings}
	round, err := plan.round(ctx, []Row{row}, false)
	if err != nil {
		return nil, err
	}
	return round.start(ctx, row)
}

// start returns a run that takes samples, with the host's learners seated.
func (r *round) start(ctx context.Context, row Row) (*Run, error) {
	run, err := r.begin(ctx, row)
	if err != nil {
		return nil, err
	}
	run.series = newSeries(row, !bounded(row))
	run.hosts, err = seatHosts(ctx, run)
	return run, err
}

// begin returns a bare run in round 1.
func (r *round) begin(ctx context.Context, row Row) (*Run, error) {
	env := r.plan.env(row)
	firsts, err := r.firsts(ctx, env)
	if err != nil {
		return nil, err
	}
	s, err := newStepper(ctx, r, row, []ir.Env{env})
	if err != nil {
		return nil, err
	}
	s.begin([]ir.Env{firsts})
	return &Run{Row: row, Plan: r.plan, stepper: s, env: env}, nil
}

// Advance plays n more rounds. The numbers do not depend on how a run is divided
// among calls. It stops early, with no error, once the run has Stopped.
//
// If ctx ends, the rounds played so far are kept and the run can go on, unless
// it is no longer Intact. Any other error but a limit ends the run.
func (r *Run) Advance(ctx context.Context, n int) error {
	if r.broken != nil || r.Stopped() || n <= 0 {
		return r.broken
	}
	end := r.rounds + n
	if err := r.afford(end, r.Limits.Work); err != nil {
		return err
	}
	err := r.advance(ctx, end)
	if err == nil {
		return nil
	}
	if ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		r.broken = err
	} else if r.windDown(ctx); r.torn || !r.Stopped() && r.faulty() {
		r.broken = err
	}
	return err
}

func (r *Run) advance(ctx context.Context, end int) error {
	// Looking for faults costs about as much as a round.
	const checkEvery, reportEvery = 128, 100 * time.Millisecond
	var reported time.Time
	for r.rounds < end && !r.Stopped() {
		r.aim(end)
		stop := min(end, r.rounds+r.stride())
		var err error
		if r.hosts != nil {
			err = r.playSingly(ctx, min(stop, r.rounds+checkEvery))
		} else if err = r.playTo(ctx, stop, stop == end); err == nil && (stop == end || stop-r.sound >= checkEvery) {
			err = r.check(ctx)
		}
		if err != nil {
			return err
		}
		if r.Progress != nil && r.rounds < end && time.Since(reported) >= reportEvery {
			if !reported.IsZero() {
				r.Progress(r.rounds, r.pending(make([]float64, len(r.last))))
			}
			reported = time.Now()
		}
	}
	return nil
}

// Rewind returns a new run at round 0 that repeats this one's rounds as it is
// advanced. It takes no samples and looks for no faults, so that it is cheap to
// advance a round at a time. It must not go past this run's last round.
func (r *Run) Rewind(ctx context.Context) (*Run, error) {
	again, err := r.round.begin(ctx, r.Row)
	if err != nil {
		return nil, err
	}
	again.replay = true
	if r.hosts != nil {
		again.hosts, err = r.hosts.replayed()
	}
	return again, err
}

// Replay calls observe with every round so far and its joint action, which it
// must not keep. It stops at the first error.
func (r *Run) Replay(ctx context.Context, observe func(t int, x []float64) error) error {
	again, err := r.Rewind(ctx)
	for err == nil && again.rounds < r.rounds {
		if err = again.Advance(ctx, 1); err == nil {
			err = observe(again.rounds, again.last)
		}
	}
	return err
}
