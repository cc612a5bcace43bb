package solve

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// extragradient is Korpelevich's method with an adaptive step, restarted from
// its average. It needs no linear algebra, so it leads in large monotone games
// with a dense or badly conditioned Jacobian, such as matrix games.
type extragradient struct {
	*worker
	metric          *metric
	now, ahead      projection
	v, vAhead       []float64
	z, sum, average []float64
	eta             float64
}

func newExtragradient(w *worker) method {
	n := len(w.lo)
	e := &extragradient{worker: w, metric: newMetric(n), now: newProjection(n), ahead: newProjection(n)}
	allocate(n, &e.v, &e.vAhead, &e.z, &e.sum, &e.average)
	return e.run
}

// run iterates from the start, and tries Newton's method from time to time.
func (e *extragradient) run(start []float64) []float64 {
	copy(e.now.x, start)
	e.eta = 1
	near := math.Inf(1)
	if e.search.size != small {
		near = 3e-4 // further off, too many bounds are still in doubt
	}
	began, polished := e.spent, 0.0
	for steps := 0; e.field.at(e.v, e.now.x); {
		e.fit(e.metric, e.now.x, e.v)
		taken, left := e.epoch(max(steps/2, 32))
		steps += taken
		e.approach(left)
		stuck := !(left > 1e-14)
		if work := e.spent - began; stuck || left < near && work > 1.5*polished {
			if e.polish(e.now.x, work) || stuck {
				break
			}
			polished = e.spent - began
		}
	}
	return nil
}

// epoch takes at most that many steps, until the residual of the last point or
// of the average has fallen well, and moves to the better of them. It returns
// that residual, or 0 if no step is possible.
func (e *extragradient) epoch(most int) (steps int, residual float64) {
	const interval, fall = 32, 0.2
	first, mass := e.residual(e.now.x, e.v), 0.0
	clear(e.sum)
	for {
		for range interval {
			eta, ok := e.step()
			if !ok {
				return steps, 0
			}
			floats.AddScaled(e.sum, eta, e.ahead.x)
			steps, mass = steps+1, mass+eta
		}
		floats.ScaleTo(e.average, 1/mass, e.sum)
		last, mean := e.residual(e.now.x, e.v), math.Inf(1)
		if e.field.at(e.vAhead, e.average) {
			mean = e.residual(e.average, e.vAhead)
		}
		if min(last, mean) < fall*first || steps >= most {
			if mean < last {
				copy(e.now.x, e.average)
			}
			return steps, min(last, mean)
		}
	}
}

// step takes one step, shortened until the field is defined and changes little
// enough along it, and returns its size.
func (e *extragradient) step() (eta float64, ok bool) {
	const shortest, longest = 1e-12, 1e6
	for ; e.eta > shortest; e.eta /= 2 {
		e.descend(e.ahead, e.now.x, e.v, e.eta)
		if !e.field.at(e.vAhead, e.ahead.x) {
			continue
		}
		moved, changed := 0.0, 0.0
		for k, length := range e.metric.length {
			dx, dv := (e.ahead.x[k]-e.now.x[k])/length, e.metric.step[k]*(e.vAhead[k]-e.v[k])/length
			moved, changed = moved+dx*dx, changed+dv*dv
		}
		safe := math.Sqrt(moved / changed)
		if eta = e.eta; eta > safe {
			e.eta = min(eta, 1.6*safe)
			continue
		}
		copy(e.average, e.now.x)
		e.descend(e.now, e.now.x, e.vAhead, eta)
		if e.field.at(e.z, e.now.x) {
			e.v, e.z = e.z, e.v
			e.eta = min(1.2*eta, positiveOr(0.9*safe, longest), longest)
			return eta, true
		}
		copy(e.now.x, e.average)
	}
	return 0, false
}

func (e *extragradient) descend(to projection, x, v []float64, eta float64) {
	for k := range x {
		e.z[k] = x[k] - eta*e.metric.move(k, v)
	}
	e.project(to, e.z, e.metric, 0)
}

// residual returns how far a step from x would move, for each unit of its size.
func (e *extragradient) residual(x, v []float64) float64 {
	eta := min(e.eta, 1)
	e.descend(e.ahead, x, v, eta)
	return e.metric.norm(floats.SubTo(e.z, e.ahead.x, x)) / eta
}
