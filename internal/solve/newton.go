package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// iterate is a point of Robinson's normal map. Any vector z stands for its
// projection x, and x is an equilibrium's candidate when the rest of z cancels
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
	metric       *metric
	linear       linear
	now, trial   *iterate
	move, dz, dx []float64
	damping      float64
}

func newNewton(s *surveyor) *newton {
	n := len(s.lo)
	t := &newton{surveyor: s, metric: newMetric(n), now: newIterate(n), trial: newIterate(n)}
	t.linear = linear{meter: s.field.meter, times: t.times}
	allocate(n, &t.move, &t.dz, &t.dx)
	return t
}

// run iterates until it stops gaining or the work reaches the deadline,
// and returns the best point it met.
func (t *newton) run(deadline float64) candidate {
	const (
		patience = 8    // steps in a row that may gain nothing
		near     = 1e-9 // below this a step that gains nothing has met rounding
	)
	best := candidate{x: slices.Clone(t.now.x), norm: math.Inf(1)}
	for idle := 0; ; t.refit() {
		if idle++; t.now.norm < 0.9*best.norm {
			idle = 0
		}
		if t.now.norm < best.norm {
			copy(best.x, t.now.x)
			best.norm = t.now.norm
		}
		best.unpolished = t.field.spent >= deadline
		trace("  newton norm %.3g spent %.3g dense %v basis %d", t.now.norm, t.field.spent, t.linear.dense, len(t.linear.basis))
		if t.rounded() || best.unpolished || idle > patience || idle > 0 && best.norm < near {
			return best
		}
		if !t.direct(deadline) || !t.advance() {
			return best
		}
	}
}

// enter starts at the z that stands for x and has the least residual: x itself,
// moved outward where the field presses on a bound.
func (t *newton) enter(x []float64) bool {
	const short = 0x1p-12
	now, m := t.now, t.metric
	if !t.field.at(now.v, x) {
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
	if it.norm = math.Inf(1); t.field.at(it.v, it.x) {
		t.measure(it)
	}
	return it.norm < math.Inf(1)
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
		if math.Abs(r) > epsilon*math.Abs(t.now.z[k]) {
			return false
		}
	}
	return true
}

// direct sets the Newton move. A proximal term that vanishes with the residual
// keeps the system regular where equilibria are not isolated.
func (t *newton) direct(deadline float64) bool {
	t.damping = 1e-3 * min(max(t.now.norm, 1e-8), 1)
	for k, r := range t.now.residual {
		t.move[k] = -r / t.metric.length[k]
	}
	t.linear.changed()
	solved := t.linear.solve(t.move, min(max(t.now.norm, 1e-6), 1e-3), deadline)
	floats.Mul(t.move, t.metric.length)
	return solved
}

// times multiplies by the damped Jacobian of the normal map, in lengths.
func (t *newton) times(out, v []float64) {
	m := t.metric
	floats.MulTo(t.dz, v, m.length)
	t.push(t.dx, t.now.projection, t.dz)
	t.field.times(out, t.dx)
	for k, dx := range t.dx {
		out[k] = (m.step[k]*out[k] + t.damping*dx + (t.dz[k] - dx)) / m.length[k]
	}
}

// advance takes the longest part of the move that lowers the residual. If none
// does, as where a bound is about to change, it takes the longest that is defined.
func (t *newton) advance() bool {
	const halvings, mostHalvings = 8, 60
	longest := 0.0
	for k, share := 0, 1.0; k < halvings || k < mostHalvings && longest == 0; k, share = k+1, share/2 {
		if !t.try(share) {
			continue
		}
		if longest = max(longest, share); t.trial.norm < t.now.norm {
			t.now, t.trial = t.trial, t.now
			return true
		}
	}
	if longest == 0 || !t.try(longest) {
		return false
	}
	t.now, t.trial = t.trial, t.now
	return true
}

func (t *newton) try(share float64) bool {
	floats.AddScaledTo(t.trial.z, t.now.z, share, t.move)
	return t.evaluate(t.trial)
}
