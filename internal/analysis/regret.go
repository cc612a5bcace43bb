package analysis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/search"
	"github.com/gamesh/gamesh/result"
)

// RegretMode says how much to spend on the regret of a loss that is not linear
// in its owner's action. That of a linear one is exact unless regret is off.
type RegretMode uint8

// The modes.
const (
	RegretAuto  RegretMode = iota // exact for a short run, and else as RegretBound
	RegretExact                   // from the whole history, whatever it costs
	RegretBound                   // an upper bound if the loss is convex, and else unknown
	RegretOff
)

type regret struct {
	entries []float64
	kind    result.RegretKind
}

// Regret returns the regret of each member of a player. It has no data if its
// kind is RegretNone, and NaNs if it is RegretUnknown.
func (s *Stats) Regret(ctx context.Context, p *game.Player) (result.Value, result.RegretKind, error) {
	r, known := s.regrets[p]
	if !known {
		var err error
		if r, err = s.regret(ctx, s.judge.seat(p)); err != nil {
			return result.Value{}, result.RegretNone, err
		}
		if s.regrets == nil {
			s.regrets = map[*game.Player]regret{}
		}
		s.regrets[p] = r
	}
	value := perMember(p, r.entries)
	value.Bound = r.kind == result.RegretBound
	return value, r.kind, nil
}

func (s *Stats) regret(ctx context.Context, seat *seat) (regret, error) {
	if s.mode == RegretOff || seat.Loss == nil {
		return regret{}, nil
	}
	if s.run.Rounds() == 0 {
		return regret{make([]float64, seat.Domain.Members), result.RegretExact}, nil
	}
	if s.run.Stopped() {
		return unknownRegret(seat), nil
	}
	paid := s.run.Paid(seat.Player)
	if paid != nil && s.run.Instance.Game.Linear(seat.Player) {
		return regret{s.linearRegret(seat, paid), result.RegretExact}, nil
	}
	if s.mode == RegretExact || s.mode == RegretAuto && short(s.run) {
		if entries, err := s.trueRegret(ctx, seat); entries != nil || err != nil {
			return regret{entries, result.RegretExact}, err
		}
	}
	if paid != nil && s.run.Instance.Convex(ctx, seat.Player) {
		return regret{s.linearRegret(seat, paid), result.RegretBound}, nil
	}
	return unknownRegret(seat), ctx.Err()
}

func unknownRegret(seat *seat) regret {
	return regret{slices.Repeat([]float64{math.NaN()}, seat.Domain.Members), result.RegretUnknown}
}

// short reports whether searching a run's history stays cheap.
func short(run *play.Run) bool {
	const alwaysRounds, alwaysEntries, mostWork = 2000, 200, 2e7
	rounds, entries := run.Rounds(), len(run.Instance.Start)
	return rounds <= alwaysRounds && entries <= alwaysEntries ||
		rounds <= alwaysRounds*alwaysEntries/max(entries, 8) && float64(rounds)*run.Cost() <= mostWork
}

// linearRegret turns Σ⟨g, x⟩ into the most that Σ⟨g, x − p⟩ can be.
func (s *Stats) linearRegret(seat *seat, paid []float64) []float64 {
	if s.total == nil {
		s.total = s.judge.adopt(s.run.Total(s.judge.pool.Get(len(s.run.Peek()))))
	}
	total := seat.of(s.total)
	best := seat.Linear(total, seat.of(s.Last().x))
	defer best.Release(&s.judge.pool)
	for m, gain := range best.Gains() {
		from, to := seat.Span(m)
		if paid[m] -= floats.Dot(total[from:to], best.Point[from:to]); math.IsInf(gain, 1) {
			paid[m] = gain
		}
	}
	return paid
}

// trueRegret searches for each member's best fixed action in hindsight. It
// returns nil if the search was inconclusive.
func (s *Stats) trueRegret(ctx context.Context, seat *seat) ([]float64, error) {
	h, err := s.newHindsight(ctx, seat)
	if err != nil {
		return nil, err
	}
	problem := h.oracles[0].problem(ctx)
	if problem.Cost *= float64(h.blocks()); len(h.oracles) < h.blocks() {
		problem.Cost += float64(s.run.Rounds()) * s.run.Cost()
	}
	problem.Thorough, problem.Magnitude = true, make([]float64, len(h.loss))
	problem.Eval = func(p, loss, gradient []float64) error { return h.eval(ctx, p, loss, gradient, problem.Magnitude) }
	best, err := search.Minimise(problem, seat.of(s.Average().x))
	if err != nil || !best.Settled {
		return nil, err
	}
	for m, gain := range best.Gains() {
		if !(best.Loss[m] < math.Inf(1)) {
			return nil, nil // no fixed action has a loss in every round
		}
		if best.Loss[m] = 0 - best.Loss[m]; math.IsInf(gain, 1) && numeric.Finite(best.Gain[m]) {
			best.Loss[m] = gain
		}
	}
	return best.Loss, nil
}
