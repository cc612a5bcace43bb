package search

import (
	"math"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

// plan says how widely to look for a better minimum than the nearest.
type plan struct {
	starts  int // further descents
	samples int // points tried for each, of which the lowest is its start
}

// The work, in scalar operations, that a problem may take: about a tenth of a
// second for its starts, and a second for descents that need it.
const (
	startsWork   = 2e8
	descentWork  = 4e9
	workPerEntry = 30  // that the methods add to an evaluation
	smallWork    = 1e5 // an evaluation of less than this is not worth sparing
)

// plan chooses the starts, and sets how hard each descent tries.
func (s *searcher) plan() plan {
	const (
		evaluationsPerStart        = 64
		fewestStarts, mostStarts   = 3, 32
		fewestSamples, mostSamples = 2, 32
		leastEffort, mostEffort    = 150, 50_000
		finest, coarsest           = 1e-11, 1e-5
		thoroughness, retries      = 30, 2
	)
	cost := s.Cost + workPerEntry*float64(s.Len) + 1
	var p plan
	if !s.Convex {
		wanted := min(6+3*float64(s.Len)/float64(s.Members), mostStarts)
		p.starts = int(numeric.Clip(startsWork/cost/evaluationsPerStart, fewestStarts, wanted))
		p.samples = int(numeric.Clip(startsWork/cost/float64(2*p.starts), fewestSamples, mostSamples))
	} else if s.Kinked && cost < smallWork {
		s.retries = retries
	}
	s.effort = int(numeric.Clip(descentWork/cost/float64(1+p.starts), leastEffort, mostEffort))
	size := cost / smallWork
	s.accuracy = numeric.Clip(finest*size*size*size, finest, coarsest)
	if s.Thorough {
		s.effort, s.accuracy = min(thoroughness*s.effort, mostEffort), finest
	}
	return p
}

// restart descends from the lowest of the k-th group of samples, and improves found.
func (s *searcher) restart(found best, x []float64, k int, p plan) error {
	var start best
	for j := range p.samples {
		s.sample(x, k, j, p)
		if err := s.evaluate(); err != nil {
			return err
		}
		if j == 0 {
			start = s.here()
		}
		s.offerAll(start, best{s.trial, s.loss})
	}
	copy(s.trial, start.point)
	s.pool.Put(start.point, start.loss)
	return s.descendInto(found)
}

// descendInto descends from the trial point, and improves found.
func (s *searcher) descendInto(found best) error {
	if err := s.evaluate(); err != nil {
		return err
	}
	local, err := s.descend()
	s.offerAll(found, local)
	s.pool.Put(local.point, local.loss)
	return err
}

// scan improves found by moving one entry of each member at a time across its
// whole range. Samples that move every entry miss a gain in only one, such as
// that of closing one of several plants.
func (s *searcher) scan(found best, p plan) error {
	const mostStops = 128
	longest := 1
	for m := range s.Members {
		from, to := s.Span(m)
		longest = max(longest, to-from)
	}
	stops := min(max(2*p.starts*p.samples/longest, 1), mostStops)
	for k := range min(longest, p.starts*p.samples) {
		for stop := range stops + 1 {
			copy(s.trial, found.point)
			for m := range s.Members {
				s.slide(m, k, float64(stop)/float64(stops))
			}
			if err := s.evaluate(); err != nil {
				return err
			}
			s.offerAll(found, best{s.trial, s.loss})
		}
	}
	copy(s.trial, found.point)
	return s.descendInto(found)
}

// slide sets entry k of a member's trial, if it has one, to a quantile of its range.
func (s *searcher) slide(m, k int, quantile float64) {
	from, _ := s.Span(m)
	for b := range s.blocks(m) {
		if at := from + k; b.From <= at && at < b.To {
			lo, hi := s.lo.At(at), s.hi.At(at)
			if !b.Row().Separable {
				lo, hi = 2*lo-hi, 2*hi-lo // far enough to be projected on a vertex
			}
			s.trial[at] = spread(s.trial[at], lo, hi, quantile, usualFan)
			b.Row().Project(b, b.Of(s.trial))
		}
	}
}

func (s *searcher) offerAll(b, other best) {
	for m, loss := range other.loss {
		s.offer(b, m, other.point, loss)
	}
}

// sample sets the trial point to sample j of a group. The first group has the
// set's extreme points. The second has points near x at all scales, which find
// the way off a maximum or across a jump. The rest share the whole set; in a box,
// half of them favour ordinary sizes, which a wide set or a distant x would hide.
func (s *searcher) sample(x []float64, group, j int, p plan) {
	const nearest, farthest = 1e-7, 1e2
	copy(s.trial, x)
	share := (float64(j) + 0.5) / float64(p.samples)
	for b := range s.All() {
		point := b.Of(s.trial)
		switch {
		case group == 0:
			s.extreme(b, point, j)
		case group == 1:
			b.Row().Scatter(b, point, nearest*math.Pow(farthest/nearest, share), s.rng)
		case !b.Row().Separable:
			b.Row().Scatter(b, point, 1, s.rng)
		default:
			for k := range point {
				quantile := s.rng.Float64()
				if k == 0 || s.scalar() {
					quantile = (float64(group-2) + share) / float64(p.starts-2)
				}
				lo, hi := b.Lo.At(k), b.Hi.At(k)
				if j%2 == 0 {
					point[k] = spread(point[k], lo, hi, quantile, usualFan)
				} else {
					point[k] = fanOut(numeric.Clip(0, lo, hi), lo, hi, quantile, usualFan)
				}
			}
		}
	}
}

// extreme moves p to an extreme point: the lowest corner of a box, the highest,
// or each vertex of a simplex in turn, and after those a random one.
func (s *searcher) extreme(b sets.Block, p []float64, j int) {
	c := b.Of(s.gradient)
	for k := range c {
		c[k] = s.rng.NormFloat64()
		if b.Row().Separable && j < 2 {
			c[k] = float64(1 - 2*j)
		}
	}
	if b.Row().Separable {
		fan := min(usualFan+float64(j/2), widestFan)
		for k := range p {
			p[k] = spread(p[k], b.Lo.At(k), b.Hi.At(k), (1-math.Copysign(1, c[k]))/2, fan)
		}
		return
	}
	if j < len(c) && b.Row().Shares {
		c[j] = math.Inf(-1)
	}
	b.Row().Minimise(b, c, p)
}

// Samples go some thousands of times an entry's size towards an infinite bound, and
// a few go tens of millions. Beyond that, a loss whose terms cancel is only rounding.
const usualFan, widestFan = 9, 18

// spread returns a quantile of lo..hi. Towards an infinite bound the quantiles
// fan out from x, to sinh(fan) times its size.
func spread(x, lo, hi, quantile, fan float64) float64 {
	switch {
	case quantile == 0 && numeric.Finite(lo):
		return lo // exactly, since the loss may jump there
	case quantile == 1 && numeric.Finite(hi):
		return hi
	case numeric.Finite(hi - lo):
		return min(lo+(hi-lo)*quantile, hi)
	}
	return fanOut(x, lo, hi, quantile, fan)
}

// fanOut returns a quantile of points in lo..hi that thin out away from x.
func fanOut(x, lo, hi, quantile, fan float64) float64 {
	unit := sets.Scale(x, lo, hi)
	from, to := max(-fan, math.Asinh((lo-x)/unit)), min(fan, math.Asinh((hi-x)/unit))
	return numeric.Clip(x+unit*math.Sinh(from+(to-from)*quantile), lo, hi)
}
