package analysis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

const (
	// roundings is how many units in the last place a gradient may be off.
	roundings = 8
	// directions is how many ways a point is probed, each both forwards and back:
	// four fixed ones, and then the signs of the gradient.
	directions = 5
)

// ranges holds the least and the most that each entry of some gradients is, over
// probes around a point.
type ranges struct {
	lo, hi []float64
	reach  []float64 // how far the probes move each entry of the joint action
	// aloof probes bounce off the boundary, where a singularity may lie.
	aloof  bool
	probed int // directions so far
}

// reach returns how far each entry may be off at that tolerance. A price has no
// natural size but its own.
func (p *Point) reach(tol float64) []float64 {
	delta := p.pool.Get(len(p.x))
	for _, s := range p.seats {
		own := s.of(delta)
		for k, x := range s.of(p.x) {
			switch s.Role {
			case game.Learning:
				own[k] = tol * s.Scale(k, x)
			case game.Multiplier:
				own[k] = tol * math.Abs(x)
			default:
				own[k] = 0
			}
		}
	}
	return delta
}

// newRanges returns n empty ranges.
func (j *Judge) newRanges(n int, reach []float64) *ranges {
	r := &ranges{lo: j.pool.Get(n), hi: j.pool.Get(n), reach: reach}
	for k := range n {
		r.lo[k], r.hi[k] = math.Inf(1), math.Inf(-1)
	}
	return r
}

// release ends the use of r, which may be nil, and of its reach.
func (j *Judge) release(r *ranges) {
	if r != nil {
		j.pool.Put(r.lo, r.hi, r.reach)
	}
}

// include widens a player's ranges, which begin at offset, to take in a gradient
// and its rounding error. It passes over entries that are not finite, and
// overwrites the gradient.
func (p *Point) include(r *ranges, s *seat, offset int, gradient []float64) {
	lo, hi := r.lo[offset:][:s.Len], r.hi[offset:][:s.Len]
	raw := gradient
	if slices.ContainsFunc(s.Variables, func(v *game.Variable) bool { return sets.Of(v.Set.Kind).FixedSum }) {
		raw = p.pool.Clone(gradient)
		defer p.pool.Put(raw)
		s.Centre(gradient, s.of(p.x))
	}
	for k, g := range gradient {
		margin := roundings * numeric.Epsilon * math.Abs(raw[k])
		if g-margin < lo[k] && numeric.Finite(g) {
			lo[k] = g - margin
		}
		if g+margin > hi[k] && numeric.Finite(g) {
			hi[k] = g + margin
		}
	}
}

// size returns the largest that entry k of the gradient is, or +Inf if no probe
// found it finite.
func (r *ranges) size(k int) float64 { return max(math.Abs(r.lo[k]), math.Abs(r.hi[k])) }

// width returns by how much entry k of the gradient varies.
func (r *ranges) width(k int) float64 { return max(r.hi[k]-r.lo[k], 0) }

// probe visits the two points that lie in the next direction of r. The visit may
// overwrite them.
//
// Every other direction keeps to the faces that the point lies on. In the rest,
// entries on a bound can move only inwards, and many of them together would shift
// the others' gradients the same way in both probes.
func (p *Point) probe(r *ranges, point []float64, visit func([]float64) error) error {
	step := p.pool.Get(len(p.x))
	defer p.pool.Put(step)
	p.direction(r.probed, step)
	floats.Mul(step, r.reach)
	for _, s := range p.seats {
		if r.probed%2 == 0 && !r.aloof {
			s.Flatten(s.of(p.x), s.of(r.reach), s.of(step))
		}
	}
	for _, sign := range []float64{1, -1} {
		floats.AddScaledTo(point, p.x, sign, step)
		for _, s := range p.seats {
			if r.aloof {
				s.Reflect(s.of(point))
			}
			s.Project(s.of(point))
		}
		if err := visit(point); err != nil {
			return err
		}
	}
	r.probed++
	return nil
}

// direction writes the n-th direction into u. The fixed ones have entries in
// ±[½, 1], taken from a hash so that no structure in a game lines up with them.
func (p *Point) direction(n int, u []float64) {
	if n == directions-1 {
		copy(u, p.v)
		for _, s := range p.seats {
			s.Centre(s.of(u), s.of(p.x))
		}
		for k, g := range u {
			u[k] = math.Copysign(1, g)
		}
		return
	}
	for k := range u {
		hash := uint64(k*directions+n+1) * 0x9e3779b97f4a7c15
		hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
		hash ^= hash >> 32
		const signAndFraction, half = 1<<63 | (1<<52 - 1), 1022 << 52
		u[k] = math.Float64frombits(hash&signAndFraction | half)
	}
}

// includeField widens ranges of the whole joint gradient, and overwrites it.
func (p *Point) includeField(r *ranges, gradients []float64) {
	for _, s := range p.seats {
		p.include(r, s, s.offset, s.of(gradients))
	}
}

// widen probes the whole joint gradient until r has that many directions.
func (p *Point) widen(ctx context.Context, r *ranges, count int, scratch []float64) error {
	for r.probed < count {
		err := p.probe(r, scratch, func(point []float64) error {
			err := p.gradients(ctx, point, p.round, point)
			p.includeField(r, point)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// othersRanges returns the ranges of a player's gradient as only the other
// players move, probed as like was.
func (p *Point) othersRanges(ctx context.Context, s *seat, like *ranges) (*ranges, error) {
	r, point, gradient := p.newRanges(s.Len, like.reach), p.pool.Get(len(p.x)), p.pool.Get(s.Len)
	defer p.pool.Put(point, gradient)
	r.aloof = like.aloof
	var nearby situation
	for r.probed < directions {
		err := p.probe(r, point, func(point []float64) error {
			joint := p.joint(point)
			defer p.discard(joint)
			if err := p.situate(ctx, &nearby, joint, p.round); err != nil {
				return err
			}
			o, err := p.oracleIn(ctx, s, &nearby)
			if err == nil {
				err = o.eval(ctx, s.of(p.x), nil, gradient)
				p.include(r, s, 0, gradient)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// firstOrder reports whether the first-order conditions hold at some point that
// is within the tolerance, as far as probes around this one can tell.
func (p *Point) firstOrder(ctx context.Context) (bool, error) {
	if err := p.prepare(ctx); err != nil || !numeric.AllFinite(p.v...) || !numeric.AllFinite(p.x...) {
		return false, err
	}
	scratch := p.pool.Clone(p.v)
	defer p.pool.Put(scratch)
	if p.near == nil {
		p.near = p.newRanges(len(p.x), p.reach(p.tol))
		p.includeField(p.near, scratch)
	}
	// More probes only widen the ranges, so the first success is final.
	for !p.balanced(p.near) {
		if p.near.probed == directions || p.hopeless() {
			return false, nil
		}
		if err := p.widen(ctx, p.near, p.near.probed+1, scratch); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (p *Point) balanced(r *ranges) bool {
	return !slices.ContainsFunc(p.seats, func(s *seat) bool {
		return s.Role != game.Scripted && !s.Balances(s.of(p.x), s.of(r.reach), s.of(r.lo), s.of(r.hi))
	})
}

// balancedWithin reports whether the conditions would hold at that many times the
// tolerance, if the gradients were linear.
func (p *Point) balancedWithin(factor float64) bool {
	n := len(p.x)
	wider := &ranges{lo: p.pool.Get(n), hi: p.pool.Get(n), reach: p.pool.Get(n)}
	defer p.release(wider)
	for k := range n {
		more := (factor - 1) / 2 * p.near.width(k)
		wider.lo[k], wider.hi[k], wider.reach[k] = p.near.lo[k]-more, p.near.hi[k]+more, factor*p.near.reach[k]
	}
	return p.balanced(wider)
}

// hopeless spares a large game its last probes, if the first two directions
// leave the conditions unmet by a vast margin.
func (p *Point) hopeless() bool {
	const costly, margin = 1e5, 2e4
	return p.near.probed == 2 && p.field.Cost() > costly && !p.balancedWithin(margin)
}

// shortfall estimates how many times the tolerance the point is from meeting the
// first-order conditions, to within a factor of 2. firstOrder must have failed.
func (p *Point) shortfall() float64 {
	fails, holds := 0, 64
	for holds-fails > 1 {
		middle := (fails + holds) / 2
		if p.balancedWithin(math.Ldexp(1, middle)) {
			holds = middle
		} else {
			fails = middle
		}
	}
	return math.Ldexp(1, holds)
}
