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
	slope   []float64 // J's diagonal
	dz, dx  []float64 // the surveyor's scratch

	inverse, spread []float64 // see diagonal
}

func newSystem(s *surveyor, size size) *system {
	sys := &system{domain: s.domain, field: s.field, metric: newMetric(len(s.lo)), slope: s.slope, dz: s.dv, dx: s.dx}
	sys.linear = linear{meter: s.field.meter, times: sys.times, inert: func(k int) bool { return sys.frame.slope[k] == 0 }}
	if size == largeSparse && len(s.lo) > mostDense {
		sys.linear.offerLocal(sys.diagonal, s.field.regions)
	}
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

// diagonal returns the inverse of the matrix as it would be if J were diagonal. On
// each block that is a diagonal and a term of rank one, so Sherman and Morrison's
// formula gives it.
func (s *system) diagonal() preconditioner {
	const least = 1e-9 // below which the formula loses too many digits
	m, p := s.metric, s.frame
	if s.inverse == nil {
		allocate(len(s.slope), &s.inverse, &s.spread)
	}
	for _, b := range s.domain.blocks {
		rest := 1.0
		for _, k := range b.entries {
			own := max(m.step[k]*s.slope[k]+s.damping, least)
			s.inverse[k] = 1 / (own*p.slope[k] + (1 - p.slope[k]))
			s.spread[k] = (own - 1) * p.left[k] * s.inverse[k]
			rest -= p.right[k] * s.spread[k]
		}
		for _, k := range b.entries {
			s.spread[k] /= rest * m.length[k]
		}
	}
	return func(v []float64) {
		floats.Mul(v, s.inverse)
		for _, b := range s.domain.blocks {
			shared := 0.0
			for _, k := range b.entries {
				shared += p.right[k] * v[k] * m.length[k]
			}
			for _, k := range b.entries {
				v[k] += s.spread[k] * shared
			}
		}
		s.field.charge(entryWork / 4 * float64(len(v)))
	}
}
