// Package search finds best replies: it minimises one function for each member
// of a family, each over its own convex set.
//
// One evaluation serves all members, so they move in step, each with its own
// step sizes. No method depends on the units of the functions. Effort is limited
// by a rule on sizes, and random starts are seeded, so results repeat exactly.
package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

// Problem is one function for each member of a domain.
type Problem struct {
	*Domain
	// Eval writes each member's loss, and its gradient, at the packed point p.
	Eval func(p, loss, gradient []float64) error
	Cost float64 // scalar operations in one Eval
	// Magnitude is, for each member, the size of any terms that cancel in its
	// loss. It may be nil.
	Magnitude []float64
	Convex    bool // one start is enough
	Kinked    bool // the gradient may jump
	Singular  bool // the gradient may be unbounded
	Thorough  bool // a descent may take many times the usual effort
}

// Minimum is the best that each member found.
type Minimum struct {
	Point []float64
	Gain  []float64 // the loss at the start less that at Point; never negative
	Loss  []float64 // at Point; nil for a linear problem
	// Settled is false if some search ran out of effort while it was still gaining.
	Settled   bool
	unbounded []bool
}

// Gains returns each member's gain, or +Inf where Point is only a stop on an
// endless descent.
func (b *Minimum) Gains() []float64 {
	if b.unbounded == nil {
		return b.Gain
	}
	gains := slices.Clone(b.Gain)
	for m, endless := range b.unbounded {
		if endless {
			gains[m] = math.Inf(1)
		}
	}
	return gains
}

// Release ends the use of b, whose vectors go back to the pool.
func (b *Minimum) Release(pool *Pool) { pool.Put(b.Point, b.Gain, b.Loss) }

func (b *Minimum) markUnbounded(m int) {
	if b.unbounded == nil {
		b.unbounded = make([]bool, len(b.Gain))
	}
	b.unbounded[m] = true
}

// searcher holds what the methods share.
type searcher struct {
	Problem
	rng     *rand.Rand
	initial []float64 // the losses at the start
	// The point last evaluated, and what was found there.
	trial, loss, gradient []float64
	effort                int     // evaluations that one method may spend on one descent
	retries               int     // how often to repeat a descent that may have stalled on a kink
	accuracy              float64 // the share of a gain that may be left unfound
	settled               bool
}

// best is a point for each member, with its loss: +Inf if that is undefined.
type best struct{ point, loss []float64 }

// Minimise searches from x, and from other starts unless the problem is convex.
func Minimise(problem Problem, x []float64) (*Minimum, error) {
	d := problem.Domain
	s := &searcher{
		Problem: problem, rng: rand.New(rand.NewPCG(1, 2)), settled: true,
		trial: d.pool.Clone(x), loss: d.pool.Get(d.Members), gradient: d.pool.Get(d.Len),
	}
	defer d.pool.Put(s.trial, s.loss, s.gradient)
	if err := s.evaluate(); err != nil {
		return nil, err
	}
	s.initial = d.pool.Clone(s.loss)
	plan := s.plan()
	found, err := s.descend()
	for k := 0; err == nil && k < plan.starts; k++ {
		err = s.restart(found, x, k, plan)
	}
	if err == nil && !s.Convex && !s.scalar() {
		err = s.scan(found, plan)
	}
	if err != nil {
		return nil, err
	}
	return s.conclude(found, x)
}

func (s *searcher) evaluate() error {
	err := s.Eval(s.trial, s.loss, s.gradient)
	s.Centre(s.gradient, s.trial)
	return err
}

// centre finishes an Eval for one member. Calling it only for those who still
// search spares a large family's stragglers a pass over everyone.
func (s *searcher) centre(m int) {
	if !s.boxes {
		for b := range s.blocks(m) {
			level(b, s.gradient, s.trial)
		}
	}
}

// here returns a copy of the point last evaluated.
func (s *searcher) here() best {
	b := best{s.pool.Clone(s.trial), s.pool.Clone(s.loss)}
	for m, loss := range b.loss {
		if math.IsNaN(loss) {
			b.loss[m] = math.Inf(1)
		}
	}
	return b
}

// offer gives a member of b its entries of point, if their loss is lower.
func (s *searcher) offer(b best, m int, point []float64, loss float64) {
	if loss < b.loss[m] {
		from, to := s.Span(m)
		copy(b.point[from:to], point[from:to])
		b.loss[m] = loss
	}
}

// noise returns the rounding error to expect in a member's loss.
func (s *searcher) noise(m int, loss float64) float64 {
	size := math.Abs(loss)
	if numeric.Finite(s.initial[m]) {
		size += math.Abs(s.initial[m])
	}
	if s.Magnitude != nil {
		size += s.Magnitude[m]
	}
	return numeric.Epsilon * size
}

// enough returns a further gain that is not worth looking for.
func (s *searcher) enough(m int, loss float64) float64 {
	const roundings = 64
	enough := roundings * s.noise(m, loss)
	if gain := s.initial[m] - loss; gain > 0 && numeric.Finite(gain) {
		enough += s.accuracy * gain
	}
	return enough
}

// descend finds a local minimum from the point last evaluated.
func (s *searcher) descend() (best, error) {
	b := s.here()
	if s.scalar() {
		return b, s.bracket(b)
	}
	pending := make([]int, s.Members)
	for m := range pending {
		pending[m] = m
	}
	// Each method is good where the other stalls, so they take turns while that helps.
	const turns = 5
	for turn := range turns {
		var err error
		if pending, err = s.spectral(b, pending); err != nil || len(pending) == 0 {
			return b, err
		}
		if pending, err = s.quasiNewton(b, pending, turn < s.retries); err != nil || len(pending) == 0 {
			return b, err
		}
		copy(s.trial, b.point)
		if err = s.evaluate(); err != nil {
			return b, err
		}
	}
	return b, nil
}

// conclude measures the gains. A member that has gone very far has no minimum if
// twice as far is better still.
func (s *searcher) conclude(found best, x []float64) (*Minimum, error) {
	const far, shareOfGain = 1e9, 1e-4
	result := &Minimum{Point: found.point, Gain: s.initial, Loss: found.loss, Settled: s.settled}
	escaped := false
	for k, p := range found.point {
		if size := math.Abs(p); size > far && (size > far*math.Abs(x[k]) || size >= sets.Horizon) {
			escaped = true
		}
	}
	if escaped {
		s.doubleFarthest(found.point, far)
		if err := s.evaluate(); err != nil {
			return nil, err
		}
	}
	for m, loss := range found.loss {
		gain := max(s.initial[m]-loss, 0)
		if escaped && loss-s.loss[m] > shareOfGain*gain+s.enough(m, loss) {
			result.markUnbounded(m)
		}
		result.Gain[m] = gain
	}
	return result, nil
}

// doubleFarthest sets the trial to p with each member's largest entries doubled,
// if they are beyond far.
func (s *searcher) doubleFarthest(p []float64, far float64) {
	copy(s.trial, p)
	for m := range s.Members {
		from, to := s.Span(m)
		large := max(far, floats.Norm(p[from:to], math.Inf(1))/far)
		for k := from; k < to; k++ {
			if math.Abs(p[k]) > large {
				s.trial[k] *= 2
			}
		}
	}
	s.Project(s.trial)
}
