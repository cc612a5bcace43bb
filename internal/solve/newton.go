package solve

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"gonum.org/v1/gonum/floats"
)

// precise is the norm below which a step that gains nothing has met rounding.
const precise = 1e-10

// iterate is a point of Robinson's normal map. Any vector z stands for its
// projection x, and x meets the gradient conditions when the rest of z cancels
// the field: step·V(x) + z − x = 0. So V is only ever needed inside the domain.
type iterate struct {
	projection
	z, v, residual []float64
	norm           float64 // of the residual; +Inf where the game is undefined
}

func newIterate(n int) *iterate {
	it := &iterate{projection: newProjection(n)}
	allocate(n, &it.z, &it.v, &it.residual)
	return it
}

// newton is the semismooth Newton method on the normal map. Near an equilibrium
// it finds the bounds that hold and converges quadratically.
type newton struct {
	*surveyor
	system     *system
	metric     *metric
	now, trial *iterate
	move       []float64
	crowded    bool // there are too many bounds to find them one by one
}

func newNewton(s *surveyor, size size) *newton {
	n, system := len(s.lo), newSystem(s, size)
	return &newton{s, system, system.metric, newIterate(n), newIterate(n), make([]float64, n), size == largeSparse && n > mostDense}
}

// run iterates until it stops gaining or the work reaches the deadline, and
// returns the best point it met.
func (t *newton) run(bold bool, deadline float64) candidate {
	const mostSteps = 150
	patience := 25
	switch {
	case bold:
		patience = 6
	case t.crowded:
		patience = 4
	}
	best := candidate{x: slices.Clone(t.now.x), norm: t.now.norm}
	for steps, setbacks := 0, 0; steps < mostSteps && setbacks < patience && !t.rounded(); steps++ {
		before := t.now.norm
		if before < precise {
			deadline = math.Inf(1) // so close, finishing is worth any work
		}
		if best.unpolished = t.field.spent >= deadline; best.unpolished || !t.direct(deadline) || !t.advance(bold) {
			break
		}
		gained := t.now.norm < 0.9*before
		// A metric is kept only for the last, quadratic steps.
		if t.now.norm > precise || gained && t.now.norm > before/10 {
			t.refit()
		}
		if t.now.norm < best.norm {
			copy(best.x, t.now.x)
			best.norm = t.now.norm
		}
		if !gained {
			if setbacks++; before < precise {
				break
			}
		}
	}
	return best
}

// enter starts at the z that stands for x and has the least residual: x itself,
// moved outward where the field presses on a bound.
func (t *newton) enter(x []float64) bool {
	const short = 0x1p-12
	now, m := t.now, t.metric
	if x = slices.Clone(x); !t.at(now.v, x) {
		return false
	}
	t.fit(m, x, now.v)
	for k := range x {
		now.z[k] = x[k] - short*m.move(k, now.v)
	}
	t.project(now.projection, now.z, m, 0)
	for k := range x {
		now.z[k] = x[k] + (now.z[k]-now.x[k])/short
	}
	if !t.evaluate(now) {
		copy(now.z, x)
		t.evaluate(now)
	}
	t.refit()
	return now.norm < math.Inf(1)
}

// refit fits the metric to the iterate, which keeps its x and the forces on its bounds.
func (t *newton) refit() {
	now, m := t.now, t.metric
	for k, x := range now.x {
		now.z[k] = (now.z[k]-x)/m.step[k] - m.offset[k]
	}
	t.fit(m, now.x, now.v)
	for k, x := range now.x {
		now.z[k] = x + m.step[k]*(now.z[k]+m.offset[k])
	}
	t.project(now.projection, now.z, m, 0)
	t.measure(now)
}

// evaluate completes an iterate from its z, and reports whether the game is defined there.
func (t *newton) evaluate(it *iterate) bool {
	t.project(it.projection, it.z, t.metric, 0)
	if it.norm = math.Inf(1); t.at(it.v, it.x) {
		t.measure(it)
	}
	return it.norm < math.Inf(1)
}

// at is field.at, but may move x off a pole.
func (t *newton) at(v, x []float64) bool {
	return t.field.at(v, x) || t.avoidPoles(x, v) && t.field.at(v, x)
}

func (t *newton) measure(it *iterate) {
	for k, x := range it.x {
		it.residual[k] = t.metric.move(k, it.v) + (it.z[k] - x)
	}
	it.norm = t.metric.norm(it.residual)
}

// rounded reports whether the residual is lost in the last digit of every entry.
func (t *newton) rounded() bool {
	for k, r := range t.now.residual {
		if math.Abs(r) > numeric.Epsilon*math.Abs(t.now.z[k]) {
			return false
		}
	}
	return true
}

// direct sets the Newton move, with a damping that vanishes with the residual.
func (t *newton) direct(deadline float64) bool {
	norm := t.now.norm
	floats.ScaleTo(t.move, -1, t.now.residual)
	tolerance := min(max(norm, 1e-6, numeric.Epsilon/norm), 1e-3)
	t.system.set(t.now.projection, 1e-3*min(max(norm, 1e-8), 1))
	return t.system.solve(t.move, tolerance, deadline)
}

// advance takes part of the move, and reports whether any is defined. It prefers
// a long part that lowers the residual. Failing that a bound is usually in the
// way. A bold step crosses all such bounds at once; otherwise it goes just past
// the first, like a pivot of Lemke's method.
func (t *newton) advance(bold bool) bool {
	const mostTrials, worse = 60, 1.2
	short, long, share := 0.0, 1.0, 1.0 // parts known to stay on this face, and to go too far
	blocked := false                    // a bound lies before long
	for range mostTrials {
		defined := t.try(share)
		crossed := defined && !slices.EqualFunc(t.now.slope, t.trial.slope, func(a, b float64) bool { return (a == 1) == (b == 1) })
		switch {
		case t.trial.norm < 0.9*t.now.norm, defined && t.now.norm < precise,
			crossed && t.trial.norm < worse*t.now.norm,
			t.trial.norm <= t.now.norm && (share == 1 || !blocked):
			t.now, t.trial = t.trial, t.now
			return true
		case bold && crossed && share < 0.3 && t.try(1):
			t.now, t.trial = t.trial, t.now
			return true
		case t.trial.norm < worse*t.now.norm && blocked:
			short = share
		default:
			long, blocked = share, crossed
		}
		share = (short + long) / 2
	}
	return false
}

func (t *newton) try(share float64) bool {
	floats.AddScaledTo(t.trial.z, t.now.z, share, t.move)
	return t.evaluate(t.trial)
}
