package solve

import (
	"cmp"
	"context"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/numeric"
)

// The effort of a search, in evaluations of the field or their worth in other work.
const (
	turn        = 100    // for one method at a time
	mostEffort  = 2e6    // in all, for a small game
	leastEffort = 3000   // however large the game
	mostWork    = 1.5e10 // the bound for games in between
	idleWork    = 2e9    // the same for a large game that shows signs of having no equilibrium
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

// firstTurn is the effort that Newton's method has before any other starts, unless
// it fails sooner in a large game.
var firstTurn = [sizes]float64{400, 400, turn}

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
	size     size

	evaluation    float64 // the work of evaluating the field once
	spent, budget float64
	earned        float64 // the work that progress has earned, whatever the budget

	best      candidate
	point     *analysis.Point // best, once it meets the gradient conditions
	found     bool            // best is an equilibrium
	gap       float64         // at best, while it is only stationary
	yardstick *yardstick
	runaway   int  // the first entry that a method followed towards infinity, or −1
	diverging bool // the path leads there, which in a monotone game means that it has no equilibrium
}

// runner is a method under way.
type runner struct {
	*meter
	share float64
}

// run returns when the search has succeeded or spent its effort. It calls report
// after each turn.
func (s *search) run(ctx context.Context, report func()) error {
	s.evaluation = evaluationWork(len(s.instance.Regions), s.programs.value)
	s.budget = max(leastEffort*s.evaluation, min(mostEffort*s.evaluation, mostWork))
	var runners []runner
	for k, method := range methods {
		m := newMeter(ctx, func(m *meter) {
			w := s.newWorker(m, uint64(k))
			w.work(method.build(w))
		})
		defer m.stop()
		runners = append(runners, runner{m, method.shares[s.size]})
	}
	for effort := firstTurn[s.size]; len(runners) > 0 && s.spent < s.limit(); effort = turn {
		r := slices.MinFunc(runners, func(a, b runner) int { return cmp.Compare(a.spent/a.share, b.spent/b.share) })
		before := r.spent
		more, err := r.turn(effort * s.evaluation)
		if err != nil {
			return err
		}
		if !more {
			runners = slices.DeleteFunc(runners, func(other runner) bool { return other == r })
		}
		s.spent += r.spent - before
		report()
	}
	return nil
}

// extend gives a search that has just got closer the time to do so again.
func (s *search) extend() {
	if s.size != small {
		s.earned = min(3*s.spent, 10*s.budget)
	}
}

// limit returns the work after which the search ends, as things stand.
func (s *search) limit() float64 {
	switch doubtful := s.diverging || s.point != nil; {
	case s.found:
		return s.budget
	case doubtful && s.size == largeSparse:
		return max(leastEffort*s.evaluation, idleWork, s.earned)
	}
	return max(s.budget, s.earned)
}

// accept takes a point that the verdict calls an equilibrium. Unless it is as
// close as rounding allows, the search goes on a little for a closer one.
func (s *search) accept(c candidate, point *analysis.Point) {
	const moreWork = 1e7
	exact := min(max(1e-13, numeric.Epsilon*float64(len(c.x))), precise) // a total of many entries is rounded more
	s.budget = s.limit()
	if !s.found || c.norm < s.best.norm {
		s.best, s.point, s.found = c, point, true
	}
	if s.budget = min(s.budget, 3*s.spent+moreWork); c.norm <= exact {
		s.budget = 0
	}
}

// sizeOf takes a large Jacobian to have structure unless the data could fill it.
func sizeOf(in *game.Instance) size {
	n, data := len(in.Start), 0
	for _, entries := range in.Env {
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
