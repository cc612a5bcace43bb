package solve

import "gonum.org/v1/gonum/floats"

// system is the linear system of a Newton step on the normal map. With P the
// Jacobian of a projection, its matrix is (step·J + damping)·P + 1 − P. The
// damping keeps it regular where equilibria are not isolated.
type system struct {
	domain  *domain
	field   *field
	metric  *metric
	linear  linear
	frame   projection
	damping float64
	dz, dx  []float64 // the surveyor's scratch
}

func newSystem(s *surveyor) *system {
	sys := &system{domain: s.domain, field: s.field, metric: newMetric(len(s.lo)), dz: s.dv, dx: s.dx}
	sys.linear = linear{meter: s.field.meter, times: sys.times, inert: func(k int) bool { return sys.frame.slope[k] == 0 }}
	sys.linear.local.regions = s.field.regions
	return sys
}

// set gives the system another matrix.
func (s *system) set(frame projection, damping float64) {
	s.frame, s.damping = frame, damping
	s.linear.changed()
}

// solve replaces b by the solution, as linear.solve does.
func (s *system) solve(b []float64, tolerance, deadline float64) bool {
	floats.Div(b, s.metric.length)
	solved := s.linear.solve(b, tolerance, deadline)
	floats.Mul(b, s.metric.length)
	return solved
}

// times multiplies by the matrix, in lengths.
func (s *system) times(out, v []float64) {
	m := s.metric
	floats.MulTo(s.dz, v, m.length)
	s.domain.push(s.dx, s.frame, s.dz)
	s.field.times(out, s.dx)
	for k, dx := range s.dx {
		out[k] = (m.step[k]*out[k] + s.damping*dx + (s.dz[k] - dx)) / m.length[k]
	}
}
