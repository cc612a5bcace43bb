package session

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// played is a run with what has been worked out from its present state.
type played struct {
	*play.Run
	lineup  *lower.Lineup
	options analysis.Options
	elapsed time.Duration
	unmet   string    // see Stop
	before  *play.Run // a replay that keeps one round behind, once prev has asked for it
	cache   struct {
		stats         *analysis.Stats
		last, average []float64
	}
}

func (s *Session) newPlayed(run *play.Run) *played {
	return &played{Run: run, lineup: s.lineup, options: s.Settings.analysis()}
}

func (p *played) last() []float64 {
	if p.cache.last == nil {
		p.cache.last = p.Last()
	}
	return p.cache.last
}

func (p *played) average() []float64 {
	if p.cache.average == nil {
		p.cache.average = p.Average()
	}
	return p.cache.average
}

// Run carries out a run or continue statement. A run that fails is no error.
func (s *Session) Run(ctx context.Context, stmt *syntax.Run) error {
	stop, err := s.Stop(ctx, stmt)
	if err != nil {
		return err
	}
	if stmt.Continue {
		return s.resume(ctx, stop)
	}
	plan, row, err := s.Plan(ctx)
	if err != nil {
		return err
	}
	return s.Play(ctx, plan, row, stop)
}

// Plan returns the game with its learners, and the data and settings to run it under.
func (s *Session) Plan(ctx context.Context) (*play.Plan, play.Row, error) {
	model, instance, err := s.Game(ctx)
	if err != nil {
		return nil, play.Row{}, err
	}
	if s.lineup, err = s.Defs.Lineup(ctx, model); err != nil {
		return nil, play.Row{}, err
	}
	// The learners may read params that the game does not.
	extended := *instance
	extended.Env = maps.Clone(s.lineup.Env)
	maps.Copy(extended.Env, instance.Env)
	settings := play.Settings{
		Regret: s.Settings.Regret != analysis.RegretOff,
		Noise:  s.Settings.Noise, Seed: s.Settings.NoiseSeed, Limits: s.Limits,
	}
	if math.IsNaN(settings.Seed) {
		settings.Seed = s.Settings.Seed
	}
	return s.lineup.Plan, play.Row{Instance: &extended, Settings: settings}, nil
}

// Play makes a new run of what Plan returned. If that is interrupted, the rounds
// so far become the last run; after any other error the results are as they were.
func (s *Session) Play(ctx context.Context, plan *play.Plan, row play.Row, stop Stop) error {
	if err := s.lineup.CheckRounds(ctx, 1, stop.Rounds); err != nil {
		return err
	}
	run, err := plan.Start(ctx, row.Instance, row.Settings)
	if err != nil {
		return err
	}
	before := s.results
	err = s.advance(ctx, s.newPlayed(run), stop)
	if err != nil && (!cancelled(ctx, err) || run.Rounds() == 0) {
		s.results = before
		return err
	}
	return s.interruption(ctx, err)
}

func (s *Session) resume(ctx context.Context, stop Stop) error {
	if s.torn != nil {
		if err := s.mend(ctx); err != nil {
			return err
		}
	}
	run := s.run
	if run == nil {
		return s.NoRun("continue")
	}
	if err := run.lineup.CheckRounds(ctx, run.Rounds()+1, run.Rounds()+stop.Rounds); err != nil {
		return err
	}
	run.options = s.Settings.analysis()
	err := s.advance(ctx, run, stop)
	if !cancelled(ctx, err) && !survived(run.Run, err) {
		s.discard("the last run broke off")
		return err
	}
	return s.interruption(ctx, err)
}

// mend plays the whole rounds of a torn run again.
func (s *Session) mend(ctx context.Context) error {
	torn, before := s.torn, s.results
	run, err := torn.Plan.Start(ctx, torn.Instance, torn.Settings)
	if err == nil {
		err = s.advance(ctx, &played{Run: run, lineup: torn.lineup, options: torn.options}, Stop{Rounds: torn.Rounds()})
	}
	if err != nil {
		s.results = before
	}
	return err
}

func cancelled(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, ctx.Err())
}

// survived reports whether a run is still sound after advance has returned err.
// A panic in one of the host's callbacks may have struck in mid-round.
func survived(run *play.Run, err error) bool {
	_, panicked := errors.AsType[*result.PanicError](err)
	return run.Intact() && !panicked
}

// interruption adds to the error of a context what has become of the last run.
func (s *Session) interruption(ctx context.Context, err error) error {
	if !cancelled(ctx, err) {
		return err
	}
	fault := result.Errorf(result.Position{}, "%v after %d rounds", Locate(ctx.Err(), result.Position{}), s.run.Rounds())
	if !s.run.Intact() {
		s.results = results{torn: s.run, nash: s.nash, stale: "the run was interrupted in mid-round"}
		return fault.Hintf("the next round was too long to wait for, so continue will first play these again").Because(ctx.Err())
	}
	return fault.Hintf("the run is kept: continue goes on from there").Because(errors.Join(err, errKept))
}

var errKept = errors.New("the run is kept")

// Glimpse returns the summary of a run that err says was interrupted and kept. It
// returns nil if err says otherwise, or the summary would keep the user waiting.
func (s *Session) Glimpse(ctx context.Context, err error) *result.Run {
	const patience = 30 * time.Millisecond
	if !errors.Is(err, errKept) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	r, err := s.Summary(ctx)
	if err != nil {
		return nil
	}
	r.Interrupted = true
	return r
}

// Adopt makes a run of the session's present game its last run, at whose last
// action formulas are then evaluated. Call it again whenever the run has advanced.
func (s *Session) Adopt(run *play.Run) {
	if s.LastRun() == run {
		s.adopt(s.run)
	} else {
		s.adopt(s.newPlayed(run))
	}
}

func (s *Session) adopt(run *played) {
	stats := run.cache.stats
	if run.cache = (played{}).cache; stats != nil {
		run.cache.stats = stats.Renew(run.options)
	}
	s.results = results{run: run, moved: true, nash: s.nash}
}

// LastRun returns the last run, or nil if there is none for the present game.
func (s *Session) LastRun() *play.Run {
	if s.run == nil {
		return nil
	}
	return s.run.Run
}

// advance plays until the stop, and leaves the run as the session's last.
func (s *Session) advance(ctx context.Context, run *played, stop Stop) (err error) {
	defer result.Recover(&err)
	began, end := time.Now(), run.Rounds()+stop.Rounds
	defer func() { run.elapsed += time.Since(began) }()
	run.Progress, run.unmet = s.meter(ctx, run, end), ""
	defer func() { run.Progress = nil }()
	tests := s.tests(run, stop)
	for run.Rounds() < end && !run.Stopped() {
		next := end
		for _, t := range tests {
			next = min(next, t.due)
		}
		err := run.Advance(ctx, next-run.Rounds())
		if s.adopt(run); err != nil || run.Stopped() {
			return err
		}
		if done, err := tests.pass(ctx, next, next == end); done || err != nil {
			return err
		}
		if run.Progress != nil {
			run.Progress(next, run.Peek())
		}
	}
	s.adopt(run)
	run.unmet = stop.unmet
	return nil
}

// meter returns a function that passes on a run's progress ten times a second,
// or nil if nobody is listening.
func (s *Session) meter(ctx context.Context, run *played, end int) func(rounds int, x []float64) {
	if s.Progress == nil {
		return nil
	}
	const interval = 100 * time.Millisecond
	var judge *analysis.Judge
	first, due := run.Rounds(), time.Now().Add(interval)
	return func(rounds int, x []float64) {
		began := time.Now()
		if began.Before(due) {
			return
		}
		if judge == nil {
			judge = analysis.NewJudge(run.Instance, run.options.Tol)
		}
		residual, err := judge.At(x, rounds).Residual(ctx)
		if err != nil {
			residual = math.NaN()
		}
		s.Progress(result.Progress{Unit: "rounds", Done: rounds - first, Total: end - first, Residual: residual})
		// In a large game the residual is slow, and must not slow the run.
		due = began.Add(max(interval*9/10, 30*time.Since(began)))
	}
}

// Summary returns all that is reported of the last run, which must exist.
func (s *Session) Summary(ctx context.Context) (*result.Run, error) {
	r, err := s.stats().Summary(ctx)
	if err != nil {
		return nil, s.interruption(ctx, err)
	}
	if r.Elapsed = s.run.elapsed; s.run.unmet != "" {
		r.Advice = slices.Insert(r.Advice, 0, s.run.unmet)
	}
	return r, nil
}

// stats returns the last run's statistics, with regret as it is now to be found.
func (s *Session) stats() *analysis.Stats {
	run := s.run
	if mode := s.Settings.Regret; mode != run.options.Regret && mode != analysis.RegretOff {
		run.options.Regret, run.cache.stats = mode, nil
	}
	if run.cache.stats == nil {
		run.cache.stats = analysis.NewStats(run.Run, run.options)
	}
	return run.cache.stats
}
