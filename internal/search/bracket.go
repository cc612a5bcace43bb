package search

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

// firstStep is the size of a method's first move, as a share of an entry's scale.
const firstStep = 1e-3

// line is the search of a member who has one number to choose. Its best point
// so far is kept apart, and the minimum lies between that and limit.
type line struct {
	slope, limit float64
	progress
}

type progress struct {
	closed   bool  // limit has been tried, and is not merely the set's bound
	advances uint8 // steps taken without closing
	done     bool
}

// bracket minimises for members of one number each: by secants where they help,
// and else by halving the bracket, or lengthening the step until there is one.
func (s *searcher) bracket(b best) error {
	// The lines are stored by field, so that the pool can supply most of them.
	slopes, limits, states := s.pool.Get(s.Members), s.pool.Get(s.Members), make([]progress, s.Members)
	defer s.pool.Put(slopes, limits)
	for m, slope := range s.gradient {
		l := line{slope: slope, limit: numeric.Clip(math.Copysign(sets.Horizon, -slope), s.lo.At(m), s.hi.At(m))}
		s.stride(&l, b, m, firstStep*s.Scale(m, b.point[m]))
		slopes[m], limits[m], states[m] = l.slope, l.limit, l.progress
	}
	for spent := 0; slices.ContainsFunc(states, func(p progress) bool { return !p.done }); spent++ {
		if spent == s.effort {
			s.settled = false
			break
		}
		if err := s.evaluate(); err != nil {
			return err
		}
		for m, state := range states {
			if !state.done {
				l := line{slopes[m], limits[m], state}
				s.stride(&l, b, m, s.narrow(&l, b, m))
				slopes[m], limits[m], states[m] = l.slope, l.limit, l.progress
			}
		}
	}
	return nil
}

// narrow takes in the member's trial, and returns the length of its next step.
func (s *searcher) narrow(l *line, b best, m int) float64 {
	const growth, patience = 16, 3
	x, p, loss, slope := b.point[m], s.trial[m], s.loss[m], s.gradient[m]
	zero := p - slope*((p-x)/(slope-l.slope))
	onward := slope != 0 && (slope < 0) == (l.slope < 0)
	improved := loss < b.loss[m] || onward && loss <= b.loss[m]+s.noise(m, b.loss[m])
	switch {
	case !improved:
		l.limit, l.closed = p, true
	case !onward:
		l.limit, l.closed = x, true
	}
	if improved {
		b.point[m], b.loss[m], l.slope = p, loss, slope
	}
	step, room := zero-b.point[m], math.Abs(l.limit-b.point[m])
	if l.slope > 0 {
		step = -step
	}
	if l.closed {
		if !(step >= 0 && step < room) || !improved && step > room/2 || math.IsInf(slope, 0) {
			return room / 2
		}
		return step
	}
	if !(step >= 0 && numeric.Finite(step)) {
		step = growth * math.Abs(p-x)
	}
	if l.advances = min(l.advances+1, 40); l.advances > patience {
		step = math.Ldexp(step, int(l.advances-patience))
	}
	return step
}

// stride sets the member's next trial, or ends its search if the bracket can
// hold no gain. No step is too short to show one.
func (s *searcher) stride(l *line, b best, m int, step float64) {
	x, loss, slope := b.point[m], b.loss[m], math.Abs(l.slope)
	room := l.limit - x
	if l.slope > 0 {
		room = -room
	}
	s.trial[m] = x
	noise, grain := s.noise(m, loss), numeric.Epsilon*math.Abs(x)
	if l.done = !(slope*room > s.enough(m, loss)) || !numeric.Finite(loss) || l.closed && room <= 4*grain+0x1p-500; l.done {
		return
	}
	if shortest := noise/slope + grain; step < shortest {
		step = shortest
	}
	s.trial[m] = x - math.Copysign(step, l.slope)
	if step >= room {
		s.trial[m] = l.limit
	}
}
