package solve

import (
	"math"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
)

// domain is the joint action set, in numbers.
type domain struct {
	lo, hi []float64 // the smallest box that holds it
	blocks []block   // which together hold each entry once; the intervals come last
}

// block is some entries that one set constrains together, or any number of
// entries that lie in intervals.
type block struct {
	kind    game.SetKind
	entries []int
}

func newDomain(in *game.Instance) *domain {
	n := len(in.Start)
	d := &domain{lo: make([]float64, n), hi: make([]float64, n)}
	intervals := block{game.Box, make([]int, 0, n)}
	for _, r := range in.Regions {
		var members [][]int
		if r.Set.Kind != game.Box {
			members = make([][]int, r.Blocks())
		}
		for j := range r.Var.Size() {
			k := r.Offset + j
			d.lo[k], d.hi[k] = r.Lo.At(j), r.Hi.At(j)
			if width := d.hi[k] - d.lo[k]; r.Set.Kind == game.Box || width == 0 || math.IsInf(width, 1) {
				intervals.entries = append(intervals.entries, k)
			} else {
				members[r.BlockOf(j)] = append(members[r.BlockOf(j)], k)
			}
		}
		for _, entries := range members {
			if len(entries) > 0 {
				d.blocks = append(d.blocks, block{r.Set.Kind, entries})
			}
		}
	}
	if len(intervals.entries) > 0 {
		d.blocks = append(d.blocks, intervals)
	}
	return d
}

// projection is a point x of the domain, as a function of some z. Within each
// block its Jacobian is diag(slope) − left·rightᵀ.
type projection struct {
	x, slope, left, right []float64
}

func newProjection(n int) projection {
	return projection{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// project sets p to the point nearest to z in the metric. A positive softness is
// the weight of a logarithmic barrier, which keeps the point strictly inside the
// domain and makes it a smooth function of z.
func (d *domain) project(p projection, z []float64, m *metric, softness float64) {
	for _, b := range d.blocks {
		switch b.kind {
		case game.Box:
			for _, k := range b.entries {
				p.x[k], p.slope[k] = softClip(z[k], d.lo[k], d.hi[k], m.barrier(k, softness))
			}
		case game.Ball:
			d.projectBall(p, b, z, m, softness)
		default:
			d.projectSum(p, b, z, m, softness)
		}
	}
}

// softClip returns z limited to lo..hi, and its slope. The corners are rounded
// as a barrier of that weight would round them (Chen, Harker, Kanzow and Smale).
func softClip(z, lo, hi, weight float64) (x, slope float64) {
	switch {
	case lo == hi:
		return lo, 0
	case z < lo:
		x = lo
	case z > hi:
		x = hi
	default:
		x, slope = z, 1
	}
	if weight == 0 {
		return x, slope
	}
	above, aboveSlope := corner(z-lo, weight)
	below, belowSlope := corner(hi-z, weight)
	return x + (above - below), slope + (aboveSlope + belowSlope)
}

// corner returns how far the rounded ramp lies above max(u, 0), and how much
// steeper it is, without cancellation.
func corner(u, weight float64) (height, slope float64) {
	if math.IsInf(u, 0) {
		return 0, 0
	}
	root := math.Sqrt(u*u + 4*weight)
	height = 2 * weight / (root + math.Abs(u))
	if u < 0 {
		return height, height / root
	}
	return height, -height / root
}

// projectSum projects onto a simplex or a budget: each entry is a ramp of z less
// a common price. Their sum is convex and falling in the price, so Newton's
// method reaches the total from one side after its first step.
func (d *domain) projectSum(p projection, b block, z []float64, m *metric, softness float64) {
	const maxSteps = 100
	first := b.entries[0]
	total, least := d.hi[first], math.Inf(-1) // at the least price one entry takes all
	for _, k := range b.entries {
		if alone := z[k] - total; alone > least*m.step[k] {
			least = alone / m.step[k]
		}
	}
	var sum, rate, slack float64
	for step, price := 0, max(least, 0); step < maxSteps; step++ {
		sum, rate = ramps(p, b, z, m, softness, price)
		next := price + (sum-total)/rate
		if b.kind == game.Budget {
			next, slack = budgetPrice(sum+rate*price-total, rate, m.barrier(first, softness)/m.step[first])
		}
		if next = max(next, least); !(next > price || step == 0) || math.Abs(next-price)*rate <= 8*numeric.Epsilon*total {
			if slack > 0 {
				rate += slack / next
			}
			break
		}
		price = next
	}
	share := 1 / rate
	for _, k := range b.entries {
		if slack == 0 && p.x[k] > 0 {
			p.x[k] = p.x[k] / sum * total // so that a pure strategy is exact
		}
		p.left[k], p.right[k] = p.slope[k]*m.step[k]*share, p.slope[k]
	}
}

// ramps sets the block's entries at that price. It returns their sum, and how
// fast that falls as the price rises.
func ramps(p projection, b block, z []float64, m *metric, softness, price float64) (sum, rate float64) {
	for _, k := range b.entries {
		x, slope := z[k]-price*m.step[k], 1.0
		if softness > 0 {
			x, slope = softClip(x, 0, math.Inf(1), m.barrier(k, softness))
		} else if x < 0 {
			x, slope = 0, 0
		}
		p.x[k], p.slope[k] = x, slope
		sum, rate = sum+x, rate+slope*m.step[k]
	}
	return sum, rate
}

// budgetPrice returns the price and the slack, neither negative, whose product is
// the weight and for which slack = rate·price − excess.
func budgetPrice(excess, rate, weight float64) (price, slack float64) {
	root := math.Sqrt(excess*excess + 4*rate*weight)
	if excess > 0 {
		price = (root + excess) / (2 * rate)
		return price, weight / price
	}
	if slack = (root - excess) / 2; slack == 0 {
		return 0, 0
	}
	return weight / slack, slack
}

// projectBall clips the distance from the centre. The metric is the same
// throughout a ball.
func (d *domain) projectBall(p projection, b block, z []float64, m *metric, softness float64) {
	first := b.entries[0]
	radius, distance := (d.hi[first]-d.lo[first])/2, 0.0
	for _, k := range b.entries {
		p.right[k] = z[k] - (d.lo[k]+d.hi[k])/2
		distance += p.right[k] * p.right[k]
	}
	distance = math.Sqrt(distance)
	clipped, radial := softClip(distance, -radius, radius, m.barrier(first, softness))
	shrink, bend := radial, 0.0
	if distance > 0 {
		shrink = clipped / distance
		bend = (shrink - radial) / (distance * distance)
	}
	for _, k := range b.entries {
		p.x[k], p.slope[k], p.left[k] = z[k], shrink, bend*p.right[k]
		if shrink != 1 {
			p.x[k] = (d.lo[k]+d.hi[k])/2 + shrink*p.right[k]
		}
	}
}

// push sets dx to the change in the projection for a change dz.
func (d *domain) push(dx []float64, p projection, dz []float64) {
	for _, b := range d.blocks {
		shared := 0.0
		for _, k := range b.entries {
			shared += p.right[k] * dz[k]
		}
		for _, k := range b.entries {
			dx[k] = p.slope[k]*dz[k] - p.left[k]*shared
		}
	}
}

// centre subtracts from v, on each simplex, its mean under the weights.
func (d *domain) centre(v, weights []float64) {
	for _, b := range d.blocks {
		if b.kind != game.Simplex {
			continue
		}
		sum, mass := 0.0, 0.0
		for _, k := range b.entries {
			sum, mass = sum+weights[k]*v[k], mass+weights[k]
		}
		for _, k := range b.entries {
			v[k] -= sum / mass
		}
	}
}

// avoidPoles moves x, and the bound itself, just off any end of an interval that
// an infinite gradient presses it against, and reports whether it did. A firm whose
// cost is sqrt(q) may do best at q = 0, but the verdict needs a finite gradient.
func (d *domain) avoidPoles(x, v []float64) (moved bool) {
	const hair = 1e-40
	b := d.blocks[len(d.blocks)-1]
	for _, k := range b.entries {
		switch {
		case b.kind != game.Box || d.lo[k] == d.hi[k]:
		case x[k] == d.lo[k] && math.IsInf(v[k], 1):
			x[k] = math.Nextafter(x[k]+hair, d.hi[k])
			d.lo[k], moved = x[k], true
		case x[k] == d.hi[k] && math.IsInf(v[k], -1):
			x[k] = math.Nextafter(x[k]-hair, d.lo[k])
			d.hi[k], moved = x[k], true
		}
	}
	return moved
}
