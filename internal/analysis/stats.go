package analysis

import (
	"context"
	"fmt"
	"math"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Options are the settings that statistics depend on.
type Options struct {
	Tol    float64
	Regret RegretMode
}

// Stats measures a run as it stands, and remembers what it has computed. Once
// the run advances, Renew it.
type Stats struct {
	run           *play.Run
	judge         *Judge
	mode          RegretMode
	last, average *Point
	regrets       map[*game.Player]regret
	total         []float64 // the sum of the gradients, packed
	history       *history
}

// NewStats returns the statistics of a run.
func NewStats(run *play.Run, options Options) *Stats {
	return &Stats{run: run, judge: NewJudge(run.Instance, options.Tol), mode: options.Regret}
}

// Renew returns the statistics of the same run as it stands now. It is cheaper
// than NewStats, since it takes over the machines and memory of s, whose use it ends.
func (s *Stats) Renew(options Options) *Stats {
	for _, p := range []*Point{s.last, s.average} {
		if p != nil {
			p.forget()
			p.discard(p.x)
		}
	}
	s.judge.tol = options.Tol
	return &Stats{run: s.run, judge: s.judge, mode: options.Regret}
}

// Last returns the action of the last round.
func (s *Stats) Last() *Point {
	if s.last == nil {
		s.last = s.judge.At(s.run.Peek(), s.run.Rounds())
	}
	return s.last
}

// Average returns the mean action, as judged in the last round.
func (s *Stats) Average() *Point {
	if s.average == nil {
		average := s.run.Average()
		s.average = s.judge.At(average, s.run.Rounds())
		s.judge.discard(average)
	}
	return s.average
}

// Status returns the verdict on the last action or, if that says only that it is
// no equilibrium yet, on the way there.
func (s *Stats) Status(ctx context.Context) (result.Status, error) {
	switch {
	case s.run.Failure() != nil:
		return result.Failed, nil
	case s.run.Overflowed():
		return result.Diverged, nil
	}
	status, err := s.Last().Status(ctx)
	switch {
	case err != nil || status != result.Unfinished && status != result.Failed:
	case diverging(s.run, s.Last().x):
		status = result.Diverged
	case status == result.Unfinished && s.cycling():
		status = result.Cycling
	}
	return status, err
}

// Summary returns all that is reported of a run, but for its time and whether it
// was interrupted.
func (s *Stats) Summary(ctx context.Context) (*result.Run, error) {
	r := &result.Run{Rounds: s.run.Rounds()}
	// The searches go first, so that the verdict can reuse their memory.
	var err error
	if !s.run.Stopped() {
		if r.AverageGap, err = s.Average().Gap(ctx); err != nil {
			return nil, err
		}
		s.Average().forget()
		if _, err = s.Last().Gap(ctx); err != nil {
			return nil, err
		}
	}
	status, err := s.Status(ctx)
	if err != nil {
		return nil, err
	}
	if status == result.Failed || s.run.Overflowed() {
		err = s.describeBreakdown(ctx, r, status)
	} else {
		err = s.measure(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	if r.Status = status; status == result.Cycling {
		r.Rate = result.Rate{Law: result.Flat}
	}
	if r.Players, err = s.players(ctx); err != nil {
		return nil, err
	}
	r.Advice, err = s.advise(ctx, r)
	return r, err
}

func (s *Stats) measure(ctx context.Context, r *result.Run) (err error) {
	if r.Point, err = s.Last().Verdict(ctx); err == nil {
		r.Rate, err = s.rate(ctx, r.Residual)
	}
	return err
}

// describeBreakdown fills in a run whose last action cannot be measured.
func (s *Stats) describeBreakdown(ctx context.Context, r *result.Run, status result.Status) error {
	unknown := math.NaN()
	if status == result.Diverged {
		unknown = math.Inf(1)
	}
	r.Point, r.AverageGap = result.Point{Tol: s.judge.tol, Gap: unknown, Residual: unknown}, unknown
	if r.Failure = s.run.Failure(); r.Failure != nil || status != result.Failed {
		return nil
	}
	in, when := s.run.Instance.AtRound(max(r.Rounds, 1)), fmt.Sprintf("in round %d", r.Rounds)
	fault, err := in.Diagnose(ctx, s.run.Last(), when)
	r.Failure = result.Errorf(in.Game.Players[0].Pos, "a loss or a gradient is not finite %s", when)
	if fault != nil {
		r.Failure = fault.Error
	}
	return err
}

func (s *Stats) players(ctx context.Context) ([]result.Player, error) {
	g := s.run.Instance.Game
	last, average := g.Named(s.judge.pool.Clone(s.run.Peek())), g.Named(s.judge.joint(s.Average().x))
	players := make([]result.Player, len(g.Players))
	for k, p := range g.Players {
		row := &players[k]
		row.Name, row.Learner, row.Price = p.Name, s.run.Plan.Label(p), p.Role == game.Multiplier
		for ; len(last) > 0 && last[0].Player == p; last, average = last[1:], average[1:] {
			row.Last, row.Average = append(row.Last, action(last[0])), append(row.Average, action(average[0]))
		}
		eta, err := s.run.Eta(ctx, p)
		if err != nil {
			return nil, err
		}
		row.Eta = perMember(p, eta)
		if p.Role == game.Learning {
			if row.Regret, row.RegretKind, err = s.Regret(ctx, p); err != nil {
				return nil, err
			}
		}
	}
	return players, nil
}

func perMember(p *game.Player, data []float64) result.Value {
	return result.Value{Shape: ir.Lens(p.Axes()), Data: data}
}

func action(n game.Named) result.Action {
	return result.Action{Name: n.Name, Value: result.Value{Shape: n.Shape, Data: n.Data}}
}

// Actions splits a joint action by the names that users gave. It shares x's data.
func Actions(g *game.Game, x []float64) []result.Action {
	var actions []result.Action
	for _, n := range g.Named(x) {
		actions = append(actions, action(n))
	}
	return actions
}
