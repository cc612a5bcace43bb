package lab

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/result"
)

// replay plays a finished run again to evaluate formulas along it. Runs keep no
// history: they are deterministic, and playing is cheaper than storing.
type replay struct {
	session  *session.Session // of the run's game, and the replay's own
	run      *play.Run        // at round 0
	rounds   int
	formulas formulas
	bound    []bool // for each formula: it rests on a bound for a regret
}

// replayLast returns a replay of the session's last run.
func replayLast(ctx context.Context, s *session.Session, f formulas) (*replay, error) {
	last := s.LastRun()
	f, err := f.under(ctx, s.Defs)
	if err != nil {
		return nil, err
	}
	return newReplay(ctx, s.Fork(), last, last.Rounds(), f)
}

// newReplay returns a replay of a run of that many rounds, in a session that it
// takes over. The run must have been played if the formulas need a regret.
func newReplay(ctx context.Context, s *session.Session, run *play.Run, rounds int, f formulas) (*replay, error) {
	again, err := run, error(nil)
	if run.Rounds() > 0 {
		if again, err = run.Rewind(ctx); err != nil {
			return nil, err
		}
	}
	if run.Stopped() && rounds > 1 && f.needs(lower.NeedRegret) {
		rounds-- // a run that broke off has no regret in its last round
		if run, err = run.Rewind(ctx); err == nil {
			err = run.Advance(ctx, rounds)
		}
		if err != nil {
			return nil, err
		}
	}
	s.Adopt(run)
	r := &replay{session: s, run: again, rounds: rounds, formulas: f}
	return r, r.settleRegret(ctx)
}

// settleRegret finds out, from the end of the run, which formulas rest on a bound.
// Those then do so throughout, or a curve would jump where exactness ran out.
func (r *replay) settleRegret(ctx context.Context) error {
	r.bound = make([]bool, len(r.formulas.exprs))
	if !r.formulas.needs(lower.NeedRegret) {
		return nil
	}
	values, err := r.formulas.eval(ctx, r.session)
	for k, v := range values {
		r.bound[k] = v.Bound
	}
	if slices.Contains(r.bound, true) {
		r.session.Settings.Regret = analysis.RegretBound
		r.session.Adopt(r.session.LastRun())
		values, err = r.formulas.eval(ctx, r.session)
		for k, v := range values {
			r.bound[k] = v.Bound
		}
	}
	return err
}

// visit calls observe with the formulas' values in each of some increasing rounds.
func (r *replay) visit(ctx context.Context, rounds iter.Seq[int], done *meter, observe func(round int, values []result.Value) error) error {
	for round := range rounds {
		ahead := round - r.run.Rounds()
		if err := r.run.Advance(ctx, ahead); err != nil {
			return err
		}
		done.add(ahead)
		r.session.Adopt(r.run)
		values, err := r.formulas.eval(ctx, r.session)
		if err == nil {
			err = observe(round, values)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// affordable returns at how many rounds to evaluate the formulas, for a plot of
// that many runs like this one. It goes by sizes, so that a plot is reproducible.
func (r *replay) affordable(runs int) int {
	const (
		budget, most     = 1e9, 100_000 // the budget is about a second, in nanoseconds
		perRound, perOne = 2000, 10
		search           = 15 // what a best reply costs, in plain evaluations
		fewest, fewHuge  = 300, 50
	)
	dim := len(r.run.Instance.Start)
	cost, least := float64(perRound+perOne*dim), fewest
	if r.formulas.needs(lower.NeedGap, lower.NeedAvgGap, lower.NeedStatus) {
		cost *= search
	}
	if r.searchesHistory() {
		cost, least = search*perOne*float64(dim)*float64(r.rounds), fewHuge
	}
	if cost*fewest > 10*budget {
		least = fewHuge
	}
	return max(least, min(most, int(budget/cost)/runs))
}

// searchesHistory reports whether an evaluation goes over all the rounds before,
// as the exact regret of a loss that is not linear does.
func (r *replay) searchesHistory() bool {
	g := r.run.Instance.Game
	nonlinear := func(need lower.Need) bool {
		return need.Kind == lower.NeedRegret && slices.ContainsFunc(g.Players, func(p *game.Player) bool { return p.Name == need.Name && !g.Linear(p) })
	}
	return !slices.Contains(r.bound, true) &&
		slices.ContainsFunc(r.formulas.compiled, func(f *lower.Formula) bool { return slices.ContainsFunc(f.Needs, nonlinear) })
}

// sampleRounds returns about n of the rounds 1..last, or all if there are no more.
// It takes the first few in a row, where most happens, and the rest at random
// within even and geometric steps: a fixed stride would hide a cycle that divides it.
func sampleRounds(last, n int, logarithmic bool) []int {
	head, geometric := n/8, n/8
	if logarithmic {
		geometric = n / 2
	}
	if last <= n {
		head = last
	}
	rounds := []int{last}
	for t := 1; t <= head; t++ {
		rounds = append(rounds, t)
	}
	if head < last {
		random := rand.New(rand.NewPCG(1, 1))
		from, to, even := float64(head+1), float64(last), n-head-geometric
		for k := range geometric {
			rounds = append(rounds, int(from*math.Pow(to/from, (float64(k)+random.Float64())/float64(geometric))))
		}
		for k := range even {
			rounds = append(rounds, int(from+(to-from)*(float64(k)+random.Float64())/float64(even)))
		}
	}
	slices.Sort(rounds)
	return slices.Compact(rounds)
}
