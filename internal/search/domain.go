package search

import (
	"iter"
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

// Domain is the action sets of one player's members. Its vectors are packed:
// each member's entries lie together, and so do those of each block.
type Domain struct {
	Members, Len int
	// Order gives each packed entry's place among the player's entries of the
	// joint action. It is nil if the two orders agree.
	Order  []int
	pool   *Pool
	lo, hi game.Values
	// Members of one size share the spans of the first, and are each entries long.
	// Otherwise first has each member's first span.
	spans []span
	each  int
	first []int
	boxes bool // no other kind of set occurs
}

type span struct {
	kind     sets.Kind
	from, to int
}

// NewDomain returns the domain of the player whose variables have these regions.
// Its searches take their vectors from the pool.
func NewDomain(regions []game.Region, pool *Pool) *Domain {
	r := regions[0]
	d := &Domain{Members: r.Player.Members(), Len: r.Var.Size(), pool: pool, lo: r.Lo, hi: r.Hi}
	ragged := slices.ContainsFunc(regions, func(r game.Region) bool { return r.Ragged })
	d.boxes = !slices.ContainsFunc(regions, func(r game.Region) bool { return !sets.Of(r.Set.Kind).Separable })
	var ends []int
	if len(regions) > 1 || ragged {
		ends = d.pack(regions)
	}
	if !ragged {
		d.each = d.Len / max(d.Members, 1)
		d.split(regions, 0, d.each)
		return d
	}
	d.first = make([]int, d.Members+1)
	from := 0
	for m, end := range ends {
		d.split(regions, from, end)
		d.first[m+1], from = len(d.spans), end
	}
	return d
}

// pack sorts the entries by member, and returns where each member's end.
func (d *Domain) pack(regions []game.Region) (ends []int) {
	next := make([]int, d.Members+1)
	for _, r := range regions {
		for k := range r.Var.Size() {
			next[r.Member(k)+1]++
		}
	}
	for m := range d.Members {
		next[m+1] += next[m]
	}
	d.Len = next[d.Members]
	d.Order = make([]int, d.Len)
	for _, r := range regions {
		for k := range r.Var.Size() {
			at := &next[r.Member(k)]
			d.Order[*at] = r.Offset - regions[0].Offset + k
			*at++
		}
	}
	d.lo = d.gather(regions, func(r game.Region) game.Values { return r.Lo })
	d.hi = d.gather(regions, func(r game.Region) game.Values { return r.Hi })
	if slices.IsSorted(d.Order) {
		d.Order = nil
	}
	return next[:d.Members]
}

// gather returns one of the regions' bounds in packed order.
func (d *Domain) gather(regions []game.Region, bound func(game.Region) game.Values) game.Values {
	common := bound(regions[0])
	if len(common) == 1 && !slices.ContainsFunc(regions, func(r game.Region) bool { return !slices.Equal(bound(r), common) }) {
		return common
	}
	packed := make([]float64, d.Len)
	for at := range packed {
		r, k := d.locate(regions, at)
		packed[at] = bound(*r).At(k)
	}
	return packed
}

// locate returns the region of a packed entry, and its place there.
func (d *Domain) locate(regions []game.Region, at int) (r *game.Region, k int) {
	if k = at; d.Order != nil {
		k = d.Order[at]
	}
	for k >= regions[0].Var.Size() {
		k, regions = k-regions[0].Var.Size(), regions[1:]
	}
	return &regions[0], k
}

// split adds the blocks among one member's entries. A run of boxes is one block.
func (d *Domain) split(regions []game.Region, from, to int) {
	type identity struct {
		*game.Region
		block int
	}
	var last identity
	for at := from; at < to; at++ {
		var here identity
		r, k := d.locate(regions, at)
		if !sets.Of(r.Set.Kind).Separable {
			here = identity{r, r.BlockOf(k)}
		}
		if at == from || here != last {
			d.spans, last = append(d.spans, span{kind: r.Set.Kind, from: at}), here
		}
		d.spans[len(d.spans)-1].to = at + 1
	}
}

// scalar reports whether every member is one number of a box.
func (d *Domain) scalar() bool { return d.boxes && d.each == 1 }

// Span returns the range of a member's entries.
func (d *Domain) Span(m int) (from, to int) {
	switch {
	case d.first == nil:
		return m * d.each, (m + 1) * d.each
	case d.first[m] == d.first[m+1]:
		return 0, 0
	}
	return d.spans[d.first[m]].from, d.spans[d.first[m+1]-1].to
}

func (d *Domain) block(s span) sets.Block {
	part := func(v game.Values) game.Values {
		if len(v) == 1 {
			return v
		}
		return v[s.from:s.to]
	}
	return sets.Block{Kind: s.kind, From: s.from, To: s.to, Lo: part(d.lo), Hi: part(d.hi)}
}

// All returns blocks that cover the domain. A box may span many members.
func (d *Domain) All() iter.Seq[sets.Block] {
	return func(yield func(sets.Block) bool) {
		if d.boxes {
			yield(d.block(span{sets.Box, 0, d.Len}))
			return
		}
		for m := range d.Members {
			for b := range d.blocks(m) {
				if !yield(b) {
					return
				}
			}
		}
	}
}

// blocks returns one member's blocks.
func (d *Domain) blocks(m int) iter.Seq[sets.Block] {
	return func(yield func(sets.Block) bool) {
		spans, shift := d.spans, m*d.each
		if d.first != nil {
			spans = spans[d.first[m]:d.first[m+1]]
		}
		for _, s := range spans {
			if !yield(d.block(span{s.kind, s.from + shift, s.to + shift})) {
				return
			}
		}
	}
}

// Scale returns the natural size of a move of entry k from x.
func (d *Domain) Scale(k int, x float64) float64 { return sets.Scale(x, d.lo.At(k), d.hi.At(k)) }

// Project moves y to the nearest point of the domain.
func (d *Domain) Project(y []float64) {
	for b := range d.All() {
		b.Row().Project(b, b.Of(y))
	}
}

// Centre removes from a gradient what no move within a simplex can feel. It
// subtracts the mean under the weights x, so that unused strategies, whose
// gradients may be huge or infinite, do not disturb the others.
func (d *Domain) Centre(gradient, x []float64) {
	for b := range d.All() {
		level(b, gradient, x)
	}
}

// level is Centre for one block.
func level(b sets.Block, gradient, x []float64) {
	const negligible = 1e-8
	if !b.Row().FixedSum {
		return
	}
	g, least := b.Of(gradient), negligible*b.Hi[0]
	var origin, sum, weight float64
	for k, w := range b.Of(x) {
		if w > least && numeric.Finite(g[k]) {
			if weight == 0 {
				origin = g[k]
			}
			sum, weight = sum+w*(g[k]-origin), weight+w
		}
	}
	if mean := sum / weight; weight > 0 {
		for k := range g {
			g[k] = g[k] - origin - mean
		}
	}
}

// Linear minimises each member's ⟨c, p⟩ in closed form, and measures gains from x.
func (d *Domain) Linear(c, x []float64) *Minimum {
	best := &Minimum{Point: d.pool.Get(d.Len), Gain: d.pool.Get(d.Members), Settled: true}
	for m := range d.Members {
		best.Gain[m] = d.linearGain(m, c, x, best.Point)
		from, to := d.Span(m)
		for k := from; k < to; k++ {
			if c[k] < 0 && math.IsInf(d.hi.At(k), 1) || c[k] > 0 && math.IsInf(d.lo.At(k), -1) {
				best.markUnbounded(m)
			}
		}
	}
	return best
}

// linearGain writes a member's minimiser of ⟨c, p⟩ into p, and returns ⟨c, x − p⟩.
// For the gradient of a convex loss, no move from x gains more.
func (d *Domain) linearGain(m int, c, x, p []float64) float64 {
	gain := 0.0
	for b := range d.blocks(m) {
		c, x, p := b.Of(c), b.Of(x), b.Of(p)
		copy(p, x)
		constant := b.Row().Minimise(b, c, p)
		for k := range c {
			if x[k] != p[k] {
				gain += (c[k] - constant) * (x[k] - p[k])
			}
		}
	}
	return max(gain, 0)
}

// Balances reports whether the first-order conditions for a minimum hold at x,
// if each entry is known only to within delta and its gradient to lie in lo..hi.
func (d *Domain) Balances(x, delta, lo, hi []float64) bool {
	for b := range d.All() {
		if !b.Row().Balances(b, b.Of(x), b.Of(delta), b.Of(lo), b.Of(hi)) {
			return false
		}
	}
	return true
}

// Flatten keeps a step from x within the face that x lies on, to within delta,
// so that it can be taken both forwards and back.
func (d *Domain) Flatten(x, delta, step []float64) {
	for b := range d.All() {
		b.Row().Flatten(b, b.Of(x), b.Of(delta), b.Of(step))
	}
}

// Reflect mirrors y in any bound of the sets' enclosing box that it has passed.
func (d *Domain) Reflect(y []float64) {
	for k := range y {
		y[k] += 2 * (numeric.Clip(y[k], d.lo.At(k), d.hi.At(k)) - y[k])
	}
}
