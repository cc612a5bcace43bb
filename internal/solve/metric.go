package solve

import (
	"math"
	"math/rand/v2"

	"github.com/gamesh/gamesh/game"
)

// metric gives each entry its own units near some point, so that no method
// depends on how actions and losses are scaled.
type metric struct {
	length []float64 // a move that counts as large
	step   []float64 // turns a gradient into a move
	offset []float64 // the part of the field, constant on a simplex, that no move feels
}

// newMetric returns the Euclidean metric.
func newMetric(n int) *metric {
	m := &metric{make([]float64, n), make([]float64, n), make([]float64, n)}
	for k := range n {
		m.length[k], m.step[k] = 1, 1
	}
	return m
}

// move returns how far the field v would move entry k back.
func (m *metric) move(k int, v []float64) float64 { return m.step[k] * (v[k] - m.offset[k]) }

// norm returns the root mean square of a move, in lengths.
func (m *metric) norm(move []float64) float64 {
	sum := 0.0
	for k, d := range move {
		d /= m.length[k]
		sum += d * d
	}
	return math.Sqrt(sum / float64(len(move)))
}

// surveyor fits metrics to the game.
type surveyor struct {
	*domain
	field  *field
	price  []bool    // the entry is a constraint's
	inside []float64 // where the Jacobian is taken
	slope  []float64 // its diagonal
	size   []float64 // how far a probe moves each action
	reach  []float64 // the mean square of what that does to the field
	dx, dv []float64
}

func newSurveyor(d *domain, f *field) *surveyor {
	n := len(d.lo)
	s := &surveyor{domain: d, field: f, price: make([]bool, n)}
	allocate(n, &s.inside, &s.slope, &s.reach, &s.size, &s.dx, &s.dv)
	for _, r := range f.regions {
		for j := range r.Var.Size() {
			s.price[r.Offset+j] = r.Player.Role == game.Multiplier
		}
	}
	return s
}

// fit sets the metric for the point x, where the field is v, and linearises the
// field there. An entry's step is the inverse of its own curvature if that
// matters, and else of how strongly the other entries act on it.
func (s *surveyor) fit(m *metric, x, v []float64) {
	s.fitLengths(m, x)
	copy(s.dv, v)
	s.centre(s.dv, x)
	for k := range v {
		m.offset[k] = v[k] - s.dv[k]
	}
	s.linearise(m, x)
	hasPrices := false
	for k := range x {
		s.size[k] = m.length[k]
		if s.price[k] {
			s.size[k], hasPrices = math.Abs(x[k]), true
		}
	}
	s.probe(m)
	s.fitSteps(m, x, v)
	if hasPrices {
		s.fitPrices(m, x)
	}
}

// linearise takes the Jacobian just inside any bound that x is on. There it may be
// infinite although the field is not, as for a cost of q^1.5.
func (s *surveyor) linearise(m *metric, x []float64) {
	const hair = 0x1p-45
	for k, at := range x {
		switch s.inside[k] = at; at {
		case s.lo[k]:
			s.inside[k] += hair * m.length[k]
		case s.hi[k]:
			s.inside[k] -= hair * m.length[k]
		}
	}
	s.field.linearise(s.inside)
	s.field.run(s.field.diagonal, s.inside, s.slope)
}

// fitLengths takes an entry's length to be its size, at least 1, but no more than
// its share of the set. A block has one length.
func (d *domain) fitLengths(m *metric, x []float64) {
	for _, b := range d.blocks {
		size := 1.0
		if b.kind.FixedSum {
			size = math.Inf(1)
		}
		for _, k := range b.entries {
			m.length[k] = positiveOr(min(d.hi[k]-d.lo[k], max(math.Abs(x[k]), 1)), 1)
			size = max(size, m.length[k])
		}
		if b.kind.Separable {
			continue
		}
		for _, k := range b.entries {
			m.length[k] = min(size, (d.hi[k]-d.lo[k])/b.sharers)
		}
	}
}

// probe estimates how far each entry of the field reaches when the actions move
// at random by their sizes.
func (s *surveyor) probe(m *metric) {
	const probes = 3
	random := rand.NewPCG(1, 1)
	clear(s.reach)
	for range probes {
		for k, size := range s.size {
			s.dx[k] = size * math.Sqrt(3) * float64(int64(random.Uint64())) / (1 << 63)
		}
		s.centre(s.dx, m.length)
		s.field.times(s.dv, s.dx)
		s.centre(s.dv, m.length)
		for k, d := range s.dv {
			s.reach[k] += d * d / probes
		}
	}
}

func (s *surveyor) fitSteps(m *metric, x, v []float64) {
	// A curvature matters unless it is small even for one term among all.
	matters := 0.1 / math.Sqrt(float64(len(v)))
	for _, b := range s.blocks {
		pooled := 0.0
		for _, k := range b.entries {
			// Weighted by use, so that one prohibitive cost does not set the units.
			pull, use := v[k]-m.offset[k], 1/float64(len(b.entries))
			if pooled += s.reach[k] * use; b.kind.Floored() {
				use = x[k] / s.hi[k]
			}
			pooled += pull * pull * use
		}
		for _, k := range b.entries {
			switch pull := v[k] - m.offset[k]; {
			case b.kind.Separable:
				s.reach[k] += pull * pull
			case b.kind.Shares:
				s.reach[k] = max(pooled, pull*pull)
			default: // its projection needs one step throughout
				s.reach[k] = pooled
			}
			force := math.Sqrt(s.reach[k])
			if own := math.Abs(s.slope[k]) * m.length[k]; own > matters*force && b.kind.Floored() {
				force = own
			}
			m.step[k] = positiveOr(m.length[k]/force, 1)
		}
	}
}

// fitPrices gives a price the step that would restore its constraint if the
// players answered it with their own steps: the Schur complement's diagonal.
func (s *surveyor) fitPrices(m *metric, x []float64) {
	for k := range x {
		s.size[k] = math.Sqrt(m.step[k])
		if s.price[k] {
			s.size[k], m.length[k] = 0, math.Sqrt(s.reach[k])
		}
	}
	s.probe(m)
	for k := range x {
		if s.price[k] {
			m.step[k] = positiveOr(1/s.reach[k], 1)
			m.length[k] = positiveOr(max(math.Abs(x[k]), m.step[k]*m.length[k]), 1)
		}
	}
}

func positiveOr(x, otherwise float64) float64 {
	if x > 0 && x < math.Inf(1) {
		return x
	}
	return otherwise
}

// allocate makes each of the vectors n long.
func allocate(n int, vectors ...*[]float64) {
	for _, v := range vectors {
		*v = make([]float64, n)
	}
}
