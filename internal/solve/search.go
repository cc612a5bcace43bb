package solve

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
)

// The effort of a search, in evaluations of the field or their worth in other work.
const (
	firstTurn   = 400  // what Newton's method has before any other starts
	turn        = 100  // each later turn
	mostEffort  = 2e6  // in all, for a small game
	leastEffort = 3000 // however large the game
	mostWork    = 3e10 // the bound for games in between
)

// method searches from a start, and offers what it finds to its worker. It may
// return a point worth starting from again.
type method func(start []float64) (again []float64)

// size classes games by the linear algebra that they can afford.
type size int

const (
	small       size = iota // the whole Jacobian can be factorised
	largeSparse             // it is sparse, or nearly of low rank
	largeDense              // Newton steps cost as much as thousands of others
	sizes
)

// methods lists each method with its share of the work in games of each size.
var methods = []struct {
	build  func(*worker) method
	shares [sizes]float64
}{
	{newRestarts, [sizes]float64{0.5, 0.15, 0.03}},
	{newInterior, [sizes]float64{1, 1, 0.1}},
	{newPath, [sizes]float64{1, 0.15, 0.03}},
	{newExtragradient, [sizes]float64{0.5, 0.3, 1}},
}

// candidate is a point with the norm of its residual, in its own metric.
type candidate struct {
	x          []float64
	norm       float64
	kinked     bool // it may lie at a kink, and the norm is that of the rounded game
	unpolished bool // Newton's method was cut short, and may get closer
}

// search lets several methods take turns until one finds an equilibrium. No
// method is best on all games, and fixed shares of the work cost at most a small
// multiple of what the best one needs.
type search struct {
	instance *game.Instance
	domain   *domain
	programs *programs
	judge    *analysis.Judge
	start    []float64

	evaluation    float64 // the work of evaluating the field once
	spent, budget float64

	best       candidate
	found      *analysis.Point // best, if it is an equilibrium
	stationary bool            // best meets the gradient conditions
	yardstick  *yardstick
	runaway    int // an entry that a method followed towards infinity, or −1
}

// runner is a method that can be paused. It is a coroutine, so that a method is
// written as one loop, and nothing runs in parallel.
type runner struct {
	meter
	share  float64
	resume func() (_ struct{}, paused bool)
}

// run returns when the search has succeeded or spent its effort.
func (s *search) run(ctx context.Context) error {
	s.evaluation = evaluationWork(len(s.instance.Regions), s.programs.value)
	s.budget = max(leastEffort*s.evaluation, min(mostEffort*s.evaluation, mostWork))
	var runners []*runner
	for k, m := range methods {
		if only != "" && only != string(rune(48+k)) {
			continue
		} // trace(
		r := &runner{meter: meter{ctx: ctx}, share: m.shares[s.size()]}
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			r.pause = func() bool { return yield(struct{}{}) }
			w := s.newWorker(&r.meter, uint64(k))
			w.work(m.build(w))
		})
		defer stop()
		r.resume, runners = resume, append(runners, r)
	}
	length := float64(firstTurn)
	if s.size() == largeDense {
		length = turn
	}
	for ; len(runners) > 0 && s.spent < s.budget; length = turn {
		r := slices.MinFunc(runners, func(a, b *runner) int { return cmp.Compare(a.spent/a.share, b.spent/b.share) })
		before := r.spent
		r.turnEnd = before + length*s.evaluation
		if _, paused := r.resume(); !paused {
			runners = slices.DeleteFunc(runners, func(other *runner) bool { return other == r })
		}
		if r.err != nil && !errors.Is(r.err, errSearchOver) {
			return r.err
		}
		s.spent += r.spent - before
	}
	return nil
}

// size takes a large Jacobian to have structure unless the data could fill it.
func (s *search) size() size {
	n, data := len(s.start), 0
	for _, entries := range s.instance.Env {
		data += len(entries)
	}
	switch {
	case n <= mostDense/2:
		return small
	case data/n > n/10:
		return largeDense
	}
	return largeSparse
}
