package solve

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/result"
)

// The effort of a search, in evaluations of the field or their worth in other work.
const (
	firstTurn   = 1000 // what Newton's method has before any other starts
	turn        = 200  // each later turn
	mostEffort  = 1e6  // for a small game
	leastEffort = 2000 // however large the game
	mostWork    = 2e10 // the bound for games in between
	mostStarts  = 200  // for each method
)

// method searches from a start, and offers what it finds to its worker. It may
// return a point worth starting from again.
type method func(start []float64) (again []float64)

// candidate is a point with the norm of its residual, in its own metric.
type candidate struct {
	x          []float64
	norm       float64
	unpolished bool // Newton's method was cut short, and may get closer
}

// search lets several methods take turns until one finds an equilibrium. No
// method is best on all games, and equal shares of work cost at most a small
// multiple of what the best one needs.
type search struct {
	instance *game.Instance
	domain   *domain
	programs *programs
	judge    *analysis.Judge
	start    []float64

	found      *analysis.Point // the equilibrium
	stationary bool            // best meets the gradient conditions
	best       candidate
	starts     int
	yardstick  *yardstick
	runaway    int // an entry that a method followed towards infinity, or −1
}

// run returns when the search has succeeded or spent its effort.
func (s *search) run(ctx context.Context) error {
	evaluation := evaluationWork(len(s.instance.Regions), s.programs.value)
	budget := max(leastEffort*evaluation, min(mostEffort*evaluation, mostWork))
	type runner struct {
		*meter
		resume func() (struct{}, bool)
	}
	var runners []runner
	for k, build := range []func(*worker) method{newRestarts, newPath, newExtragradient} {
		m := &meter{ctx: ctx}
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			m.pause = func() bool { return yield(struct{}{}) }
			w := s.newWorker(m, uint64(k))
			w.work(build(w))
		})
		defer stop()
		runners = append(runners, runner{m, resume})
	}
	for length := firstTurn * evaluation; len(runners) > 0 && budget > 0 && s.found == nil; length = turn * evaluation {
		r := slices.MinFunc(runners, func(a, b runner) int { return cmp.Compare(a.spent, b.spent) })
		before := r.spent
		r.turnEnd = before + length
		if _, paused := r.resume(); !paused {
			runners = slices.DeleteFunc(runners, func(other runner) bool { return other.meter == r.meter })
		}
		if r.err != nil && !errors.Is(r.err, errSearchOver) {
			return r.err
		}
		budget -= r.spent - before
	}
	return nil
}

// worker is what one method works with. Methods are paused in mid-step, so they
// share no buffers.
type worker struct {
	*meter
	*surveyor
	search   *search
	instance *game.Instance
	newton   *newton
	random   *rand.Rand
	escape   []float64 // where better replies lead from the last stationary point
}

func (s *search) newWorker(m *meter, stream uint64) *worker {
	w := &worker{meter: m, search: s, instance: s.instance, random: rand.New(rand.NewPCG(1, stream))}
	w.surveyor = newSurveyor(s.domain, newField(m, s.instance, s.programs))
	w.newton = newNewton(w.surveyor)
	return w
}

// newRestarts returns Newton's method alone, which is the fastest where it works.
func newRestarts(w *worker) method {
	return func(start []float64) []float64 {
		w.polish(start, math.Inf(1))
		return nil
	}
}

// work runs a method from the search's start, and then from other points: those
// that better replies or the method itself suggest, and random ones ever further off.
func (w *worker) work(run method) {
	const mostFollowed = 4
	start, followed := w.search.start, 0
	for k := 0; k < mostStarts && !w.stopped(); k++ {
		w.search.starts++
		w.escape = nil
		if start = run(start); w.escape != nil {
			start = w.escape
		}
		if followed++; start == nil || followed > mostFollowed {
			start, followed = w.near(w.search.start, math.Pow(10, w.random.Float64()*float64(k%8))), 0
		}
	}
}

// near returns a random point of the domain, within about that many lengths of x.
func (w *worker) near(x []float64, lengths float64) []float64 {
	n := len(x)
	m, z, p := newMetric(n), make([]float64, n), newProjection(n)
	w.fitLengths(m, x)
	for k, length := range m.length {
		reach := lengths * length
		from, to := max(w.lo[k], x[k]-reach), min(w.hi[k], x[k]+reach)
		z[k] = from + w.random.Float64()*(to-from)
	}
	w.project(p, z, m, 1e-4)
	return p.x
}

// polish runs Newton's method from x for at most that much work, and offers the
// result. It reports whether that meets the gradient conditions.
func (w *worker) polish(x []float64, allowance float64) bool {
	if !w.newton.enter(x) {
		return false
	}
	s, m := w.search, w.newton.metric
	if s.yardstick == nil {
		s.yardstick = &yardstick{slices.Clone(x), slices.Clone(m.length), slices.Clone(m.step)}
	}
	c := w.newton.run(w.spent + allowance)
	if k := w.ranAway(c.x); k >= 0 {
		s.runaway = k
		return false
	}
	return w.offer(c)
}

// offer puts a candidate to the verdict, and reports whether it meets the
// gradient conditions.
func (w *worker) offer(c candidate) bool {
	// What the judge's tests cost, in evaluations.
	const firstOrderEffort, replyEffort = 20, 2000
	s := w.search
	if w.stopped() {
		return false
	}
	if !s.stationary && c.norm < s.best.norm {
		s.best = c
	}
	if c.unpolished {
		return false
	}
	evaluation := evaluationWork(len(s.instance.Regions), s.programs.value)
	point := s.judge.At(c.x, 1)
	status, err := point.Status(w.ctx)
	trace("offer %v norm %.3g", status, c.norm)
	w.fail(err)
	switch status {
	case result.Converged:
		s.found, s.best = point, c
		w.fail(errSearchOver)
	case result.Stationary:
		if !s.stationary {
			s.stationary, s.best = true, c
		}
		reply, err := point.BestReply(w.ctx)
		if w.fail(err); err == nil {
			w.escape = w.deviate(c.x, reply)
		}
		w.charge(replyEffort * evaluation)
	default:
		w.charge(firstOrderEffort * evaluation)
		return false
	}
	return true
}

// deviate returns x after some members have moved to their best replies. If all
// moved at once they could swap places for ever.
func (w *worker) deviate(x, reply []float64) []float64 {
	moved, share := slices.Clone(x), 0.5+w.random.Float64()/2
	var moves []bool
	for _, r := range w.instance.Regions {
		if r.Variable == r.Player.Variables[0] {
			moves = make([]bool, r.Player.Members())
			for member := range moves {
				moves[member] = r.Player.Role == game.Learning && w.random.Float64() < share
			}
		}
		for k, to := range r.Of(reply) {
			if moves[r.Member(k)] && !math.IsInf(to, 0) {
				moved[r.Offset+k] = to
			}
		}
	}
	return moved
}
