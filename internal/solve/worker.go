package solve

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/result"
)

// worker is what one method works with. Methods are paused in mid-step, so they
// share no buffers.
type worker struct {
	*meter
	*surveyor
	search *search
	newton *newton
	random *rand.Rand
	escape []float64 // where better replies lead from the last stationary point
	record float64   // the method's least distance from its goal, to within a factor of 2
}

func (s *search) newWorker(m *meter, stream uint64) *worker {
	w := &worker{meter: m, search: s, record: math.Inf(1), random: rand.New(rand.NewPCG(1, stream))}
	w.surveyor = newSurveyor(s.domain, newField(m, s.instance, s.programs))
	m.charge(s.evaluation)
	w.newton = newNewton(w.surveyor, s.size)
	return w
}

// newRestarts returns Newton's method alone, which is the fastest where it works.
func newRestarts(w *worker) method {
	bold := true
	return func(start []float64) []float64 {
		w.finish(start, bold, math.Inf(1))
		if w.search.size == largeSparse {
			w.turnEnd = 0 // the first turn is for the first try alone
		}
		bold = w.random.IntN(2) == 0
		return nil
	}
}

// work runs a method from the search's start, and then from other points: those
// that better replies or the method itself suggest, and random ones.
func (w *worker) work(run method) {
	const mostStarts, mostFollowed = 200, 4
	start, followed := w.search.start, 0
	for k := 0; k < mostStarts && start != nil; k++ {
		w.escape = nil
		start = run(start)
		if followed++; followed > mostFollowed {
			start = nil
		}
		if w.escape != nil && w.random.IntN(30) > 0 {
			start = w.escape
		}
		if start == nil {
			start, followed = w.elsewhere(), 0
		}
	}
}

// approach notes how far the method is from its goal, by a measure of its own.
func (w *worker) approach(left float64) {
	if left < w.record/2 {
		w.record = left
		w.search.extend()
	}
}

// elsewhere returns a random point at which the game is defined, often near the
// start and sometimes very far from it, or nil if it finds none.
func (w *worker) elsewhere() []float64 {
	const mostDraws, mostDecades = 5000, 7
	v := make([]float64, len(w.lo))
	for range mostDraws {
		x := w.near(w.search.start, math.Pow(10, mostDecades*w.random.Float64()*w.random.Float64()))
		if w.field.at(v, x) {
			return x
		}
	}
	return nil
}

// near returns a random point of the domain, within about that many lengths of x.
func (w *worker) near(x []float64, lengths float64) []float64 {
	n := len(x)
	m, z, p := newMetric(n), make([]float64, n), newProjection(n)
	w.fitLengths(m, x)
	w.charge(2 * entryWork * float64(n))
	for k, length := range m.length {
		reach := lengths * length
		from, to := max(w.lo[k], x[k]-reach), min(w.hi[k], x[k]+reach)
		z[k] = from + w.random.Float64()*(to-from)
	}
	w.project(p, z, m, 1e-4)
	return p.x
}

// polish runs Newton's method from x, which should be near an equilibrium, for at
// most that much work. It reports whether the method that led there may stop.
func (w *worker) polish(x []float64, allowance float64) bool { return w.finish(x, false, allowance) }

func (w *worker) finish(x []float64, bold bool, allowance float64) bool {
	if !w.newton.enter(x) {
		return false
	}
	if s, m := w.search, w.newton.metric; s.yardstick == nil {
		s.yardstick = &yardstick{slices.Clone(x), slices.Clone(m.length), slices.Clone(m.step)}
	}
	return w.offer(w.newton.run(bold, w.spent+allowance))
}

// offer puts a candidate to the verdict, and reports whether the method that found
// it can do no better from the same start.
func (w *worker) offer(c candidate) bool {
	const firstOrderEffort = 20 // what the verdict costs when it fails at once, in evaluations
	s := w.search
	if k := w.ranAway(c); k >= 0 {
		if s.runaway < 0 {
			s.runaway = k
		}
		return false
	}
	if s.point == nil && c.norm < s.best.norm {
		s.best = c
	}
	if c.unpolished {
		return false
	}
	point := s.judge.At(c.x, 1)
	status, err := point.Status(w.ctx)
	w.check(err)
	switch status {
	case result.Converged:
		s.accept(c, point)
		w.turnEnd = 0
	case result.Stationary:
		w.leave(c, point)
		return true
	}
	w.charge(firstOrderEffort * s.evaluation)
	return false
}

// leave notes a point that meets the gradient conditions but is no equilibrium,
// and sets the escape from it.
func (w *worker) leave(c candidate, point *analysis.Point) {
	const replyEffort = 2000 // what a search for best replies costs, in evaluations
	s := w.search
	gap, err := point.Gap(w.ctx)
	w.check(err)
	if !s.found && (s.point == nil || gap < s.gap) {
		if s.point == nil || gap < 0.9*s.gap {
			s.extend()
		}
		s.best, s.point, s.gap = c, point, gap
	}
	reply, err := point.BestReply(w.ctx)
	w.check(err)
	w.escape = w.deviate(c.x, reply)
	w.charge(replyEffort * s.evaluation)
}

// deviate returns x after the members have moved to their best replies. Often only
// some move, since all together could swap places for ever.
func (w *worker) deviate(x, reply []float64) []float64 {
	moved, share := slices.Clone(x), math.Pow(10, 0.2-1.2*w.random.Float64())
	var moves []bool
	for _, r := range w.search.instance.Regions {
		if r.Variable == r.Player.Variables[0] {
			moves = make([]bool, r.Player.Members())
			for member := range moves {
				moves[member] = w.random.Float64() < share
			}
		}
		for k, to := range r.Of(reply) {
			if moves[r.Member(k)] {
				moved[r.Offset+k] = to
			}
		}
	}
	return moved
}
