package search

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

// spectral runs the projected gradient method with Barzilai and Borwein's steps,
// from b, which must be the point last evaluated. It is cheap and lands exactly
// on faces, but stalls on kinks and in narrow valleys, so it returns the members
// whose minimum it could not certify.
func (s *searcher) spectral(b best, members []int) (pending []int, err error) {
	const iterations = 40
	gradient, steps := s.pool.Clone(s.gradient), s.pool.Get(s.Members)
	defer s.pool.Put(gradient, steps)
	for _, m := range members {
		steps[m] = s.firstLength(m, b.point, gradient)
	}
	for spent := 0; ; spent++ {
		members = slices.DeleteFunc(members, func(m int) bool {
			if s.certified(m, b.point, gradient, b.loss[m]) {
				return true
			}
			moved := s.projectedStep(m, b.point, gradient, steps[m])
			if spent == iterations || !moved && !s.trustStall(m) {
				pending = append(pending, m)
			}
			return spent == iterations || !moved
		})
		if len(members) == 0 {
			return pending, nil
		}
		if err := s.Eval(s.trial, s.loss, s.gradient); err != nil {
			return nil, err
		}
		for _, m := range members {
			s.centre(m)
			steps[m] = s.takeStep(b, m, gradient, steps[m])
		}
	}
}

// trustStall reports whether a member that can no longer move may be taken to
// have arrived: its loss is smooth, and a second opinion would be costly.
func (s *searcher) trustStall(m int) bool {
	const large = 10_000
	from, to := s.Span(m)
	return !s.Kinked && !s.Singular && (to-from > large || s.Members > large)
}

// certified reports whether the member's tangent plane at x shows that nothing
// lies much lower. It overwrites the member's trial.
func (s *searcher) certified(m int, x, gradient []float64, loss float64) bool {
	return math.IsInf(loss, -1) || numeric.Finite(loss) && s.linearGain(m, gradient, x, s.trial) <= s.enough(m, loss)
}

func (s *searcher) firstLength(m int, x, gradient []float64) float64 {
	from, to := s.Span(m)
	length := math.Inf(1)
	for k := from; k < to; k++ {
		if ratio := firstStep * s.Scale(k, x[k]) / math.Abs(gradient[k]); ratio > 0 && ratio < length {
			length = ratio
		}
	}
	return length
}

// projectedStep sets the member's trial, and reports whether it differs from x.
func (s *searcher) projectedStep(m int, x, gradient []float64, length float64) bool {
	const grain = 16 * numeric.Epsilon
	from, to := s.Span(m)
	for k := from; k < to; k++ {
		s.trial[k] = numeric.Clip(x[k]-length*gradient[k], -sets.Horizon, sets.Horizon)
	}
	for b := range s.blocks(m) {
		b.Row().Project(b, b.Of(s.trial))
	}
	for k := from; k < to; k++ {
		if math.Abs(s.trial[k]-x[k]) > grain*s.Scale(k, x[k]) {
			return true
		}
	}
	copy(s.trial[from:to], x[from:to])
	return false
}

// takeStep moves the member to its trial if that is better, and returns its next
// step length.
func (s *searcher) takeStep(b best, m int, gradient []float64, length float64) float64 {
	const growth, retreat = 16, 4
	from, to := s.Span(m)
	var distance, before, after float64
	for k := from; k < to; k++ {
		move := s.trial[k] - b.point[k]
		distance += move * move
		before += move * gradient[k]
		after += move * s.gradient[k]
	}
	secant, loss := distance/(after-before), s.loss[m]
	curved := secant > 0 && numeric.Finite(secant)
	// Where the losses are too close to tell apart, the slopes still can.
	if loss < b.loss[m] || loss <= b.loss[m]+s.noise(m, b.loss[m]) && before+after < 0 {
		copy(b.point[from:to], s.trial[from:to])
		copy(gradient[from:to], s.gradient[from:to])
		b.loss[m] = loss
		if curved {
			return secant
		}
		return growth * length
	}
	if curved {
		return min(secant, length/2)
	}
	return length / retreat
}
