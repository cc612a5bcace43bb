package solve

import (
	"math"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/sets"
)

// domain is the joint action set, in numbers.
type domain struct {
	lo, hi []float64 // the smallest box that holds it
	blocks []block   // which together hold each entry once; the intervals come last
}

// block is some entries that one set constrains together, or any number of
// entries that lie in intervals.
type block struct {
	kind    *sets.Row
	entries []int
	sharers float64 // how many times less an entry has if all take alike than if it alone does
}

func newDomain(in *game.Instance) *domain {
	n := len(in.Start)
	d := &domain{lo: make([]float64, n), hi: make([]float64, n)}
	intervals := block{kind: sets.Of(sets.Box), entries: make([]int, 0, n)}
	var ones []float64
	for _, r := range in.Regions {
		kind := sets.Of(r.Set.Kind)
		var members [][]int
		if !kind.Separable {
			members = make([][]int, r.Blocks())
		}
		for j := range r.Var.Size() {
			k := r.Offset + j
			d.lo[k], d.hi[k] = r.Lo.At(j), r.Hi.At(j)
			if width := d.hi[k] - d.lo[k]; kind.Separable || width == 0 || math.IsInf(width, 1) {
				intervals.entries = append(intervals.entries, k)
			} else {
				members[r.BlockOf(j)] = append(members[r.BlockOf(j)], k)
			}
		}
		for _, entries := range members {
			if len(entries) > 0 {
				for len(ones) < len(entries) {
					ones = append(ones, 1)
				}
				d.blocks = append(d.blocks, block{kind, entries, kind.Gauge(ones[:len(entries)])})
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
	soft := &sets.Projection{
		Lo: d.lo, Hi: d.hi, Z: z, Step: m.step, Softness: softness, Length: m.length,
		X: p.x, Slope: p.slope, Left: p.left, Right: p.right,
	}
	for _, b := range d.blocks {
		b.kind.Soften(soft, b.entries)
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
		if !b.kind.FixedSum {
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
		case !b.kind.Separable || d.lo[k] == d.hi[k]:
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
