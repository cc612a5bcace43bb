package solve

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/result"
)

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
	bold := true
	return func(start []float64) []float64 {
		w.finish(start, bold, math.Inf(1))
		bold = w.random.IntN(2) == 0
		return nil
	}
}

// work runs a method from the search's start, and then from other points: those
// that better replies or the method itself suggest, and random ones ever further off.
func (w *worker) work(run method) {
	const mostStarts, mostFollowed = 200, 4
	start, followed := w.search.start, 0
	for k := 0; k < mostStarts && !w.stopped(); k++ {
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
func (w *worker) polish(x []float64, allowance float64) bool { return w.finish(x, false, allowance) }

func (w *worker) finish(x []float64, bold bool, allowance float64) bool {
	if !w.newton.enter(x) {
		return false
	}
	s, m := w.search, w.newton.metric
	if s.yardstick == nil {
		s.yardstick = &yardstick{slices.Clone(x), slices.Clone(m.length), slices.Clone(m.step)}
	}
	return w.offer(w.newton.run(bold, w.spent+allowance))
}

// offer puts a candidate to the verdict, and reports whether it meets the
// gradient conditions.
func (w *worker) offer(c candidate) bool {
	// What the judge's tests cost, in evaluations.
	const firstOrderEffort, replyEffort = 20, 2000
	const exact, refineWork = 1e-13, 1e7
	s := w.search
	if w.stopped() || s.yardstick == nil {
		return false
	}
	if k := w.ranAway(c); k >= 0 {
		s.runaway = k
		return false
	}
	if s.found == nil && !s.stationary && c.norm < s.best.norm {
		s.best = c
	}
	if c.unpolished {
		return false
	}
	point := s.judge.At(c.x, 1)
	status, err := point.Status(w.ctx)
	if tracing {
		fo, _ := point.FirstOrder(w.ctx)
		trace("offer %v %v norm %.3g", status, fo, c.norm)
	}
	w.fail(err)
	switch status {
	case result.Converged:
		if s.found == nil || c.norm < s.best.norm {
			s.found, s.best = point, c
		}
		if c.norm > exact {
			// It is within the tolerance, but a method may yet get closer.
			s.budget = min(s.budget, 3*s.spent+refineWork)
			return false
		}
		s.budget = 0
		w.fail(errSearchOver)
	case result.Stationary:
		if s.found == nil && !s.stationary {
			s.stationary, s.best = true, c
		}
		reply, err := point.BestReply(w.ctx)
		if w.fail(err); err == nil {
			w.escape = w.deviate(c.x, reply)
		}
		w.charge(replyEffort * s.evaluation)
	default:
		w.charge(firstOrderEffort * s.evaluation)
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
