package sets

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// simplex is x >= 0, Σx = Total.
type simplex struct{}

// unrolls reports whether the projection is written out step by step. For blocks
// of d entries that takes d² operations, but many blocks run side by side in vectors.
func unrolls(s Space) bool {
	const longestAlone, longest, many = 8, 16, 8
	d := ir.Volume(s.Along)
	return !s.Ragged && (d <= longestAlone || d <= longest && s.Blocks >= many)
}

func (simplex) Nearest(s Space, y *ir.Node) *ir.Node {
	g, total := s.Graph, s.Set.Total
	// The projection ignores a shift, and a large one would swallow the total.
	z := g.Sub(y, g.Apply(ir.OpDetach, s.Block(ir.OpUpper, y)))
	if unrolls(s) {
		return positivePart(g, g.Sub(z, michelot(s, z, ir.Volume(s.Along))))
	}
	z = g.Mul(z, g.Select(g.Less(g.Const(0), total), g.Recip(total), g.Const(1)))
	return g.Mul(total, positivePart(g, g.Sub(z, s.Block(ir.OpLevel, z))))
}

// michelot returns the τ for which Σ max(z − τ, 0) is the total, in blocks of d
// entries whose largest is 0. Each step drops at least one entry, and the first
// guess is exact if all are kept or only one.
func michelot(s Space, z *ir.Node, d int) *ir.Node {
	g, total := s.Graph, s.Set.Total
	tau := g.Apply(ir.OpUpper, g.Neg(total), g.Div(g.Sub(s.Block(ir.OpAdd, z), total), g.Const(float64(d))))
	for range d - 2 {
		kept := g.LessEq(tau, z)
		tau = g.Div(g.Sub(s.Block(ir.OpAdd, g.Where(kept, z)), total), s.Block(ir.OpAdd, kept))
	}
	return tau
}

func (simplex) Middle(s Space) *ir.Node { return s.Graph.Div(s.Set.Total, s.blockLen()) }

func (simplex) Bounds(s Space) (lo, hi *ir.Node) { return s.Graph.Const(0), s.Set.Total }

func (simplex) Contains(s Space, x *ir.Node) *ir.Node {
	g, total := s.Graph, s.Set.Total
	return g.And(budget{}.Contains(s, x), atMost(g, total, s.Block(ir.OpAdd, x), total))
}

func (simplex) Minimiser(s Space, c *ir.Node) *ir.Node {
	g := s.Graph
	if len(s.Along) == 0 {
		return s.Set.Total
	}
	position := g.Iota(s.Along[0])
	least := g.Select(g.LessEq(c, s.Block(ir.OpMin, c)), position, g.Const(math.Inf(1)))
	return g.Where(g.Equal(position, s.Block(ir.OpMin, least)), s.Set.Total)
}

func (simplex) Requirements(s Space) []Requirement { return budget{}.Requirements(s) }

func (simplex) Outside(s Space, x *ir.Node) Complaint {
	return complain("its entries must be at least 0 and add up to %s, but the least is %s and they add up to %s",
		s.Set.Total, s.Block(ir.OpMin, x), s.Block(ir.OpAdd, x))
}

func (simplex) Project(b Block, y []float64) {
	total := b.total()
	if total == 0 {
		clear(y)
		return
	}
	// The projection ignores a shift, and a large one would swallow the total.
	peak := floats.Max(y)
	for k := range y {
		y[k] = (y[k] - peak) / total
	}
	var small [16]float64
	level := ir.Level(y, slices.Grow(small[:0], len(y))[:len(y)])
	for k := range y {
		y[k] = total * max(y[k]-level, 0)
	}
}

func (simplex) Minimise(b Block, c, p []float64) float64 {
	least := floats.MinIdx(c)
	clear(p)
	p[least] = b.total()
	return c[least]
}

func (simplex) Scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	mixIn(p, b.total(), 0, share, rng)
}

// mixIn mixes p with a uniformly random way to split the total among its entries
// and, with weight spare, nobody.
func mixIn(p []float64, total, spare, share float64, rng *rand.Rand) {
	weights := make([]float64, len(p))
	for k := range weights {
		weights[k] = rng.ExpFloat64()
	}
	share = min(share, 1)
	floats.Scale(1-share, p)
	floats.AddScaled(p, share*total/(spare+floats.Sum(weights)), weights)
}

func (simplex) Gauge(v []float64) float64 { return floats.Sum(v) }

func (simplex) Balances(_ Block, x, delta, lo, hi []float64) bool {
	used, least := levels(x, delta, lo, hi)
	return used <= least
}

// levels returns the least that the gradient of the dearest entry in use can be,
// and the most that the gradient of the cheapest entry can be.
func levels(x, delta, lo, hi []float64) (used, least float64) {
	used, least = math.Inf(-1), math.Inf(1)
	for k := range x {
		if x[k] > delta[k] {
			used = max(used, lo[k])
		}
		least = min(least, hi[k])
	}
	if floats.Max(x) == 0 && floats.Max(delta) == 0 {
		return math.Inf(-1), math.Inf(1) // a total of 0 leaves no choice
	}
	return used, least
}

func (simplex) Flatten(b Block, x, delta, step []float64) {
	box{}.Flatten(b, x, delta, step)
	excess := floats.Sum(step) / float64(floats.Count(func(move float64) bool { return move != 0 }, step))
	for k := range step {
		if step[k] != 0 {
			step[k] -= excess
		}
	}
}

func (simplex) Coordinates(n int) int { return n }

// Embed gives p = total·z²/|z|². A coordinate past the end of p is unspent.
func (simplex) Embed(b Block, z, p []float64) {
	unit := b.total() / floats.Dot(z, z)
	for k := range p {
		p[k] = unit * z[k] * z[k]
	}
}

func (simplex) Lift(b Block, p, z []float64) {
	for k := range p {
		z[k] = 1
		if b.total() > 0 {
			z[k] = root(p[k] / b.total())
		}
	}
}

func (simplex) Pull(b Block, z, g, out []float64) {
	size, mean := floats.Dot(z, z), 0.0
	for k := range g {
		mean += through(g[k], z[k]*z[k]/size)
	}
	for k := range z {
		above := -mean
		if k < len(g) {
			above += g[k]
		}
		out[k] = through(above, 2*b.total()*z[k]/size)
	}
}

func (simplex) Soften(p *Projection, entries []int) { p.share(entries, false) }

// share projects onto a simplex or, with spare, a budget: each entry is a ramp of Z
// less a common price. Their sum is convex and falling in the price, so Newton's
// method reaches the total from one side after its first step.
func (p *Projection) share(entries []int, spare bool) {
	const maxSteps = 100
	first := entries[0]
	total, least := p.Hi[first], math.Inf(-1) // at the least price one entry takes all
	for _, k := range entries {
		if alone := p.Z[k] - total; alone > least*p.Step[k] {
			least = alone / p.Step[k]
		}
	}
	var sum, rate, slack float64
	for step, price := 0, max(least, 0); step < maxSteps; step++ {
		sum, rate = p.ramps(entries, price)
		next := price + (sum-total)/rate
		if spare {
			next, slack = budgetPrice(sum+rate*price-total, rate, p.weight(first)/p.Step[first])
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
	for _, k := range entries {
		if slack == 0 && p.X[k] > 0 {
			p.X[k] = p.X[k] / sum * total // so that a pure strategy is exact
		}
		p.Left[k], p.Right[k] = p.Slope[k]*p.Step[k]*share, p.Slope[k]
	}
}

// ramps sets the block's entries at that price. It returns their sum, and how
// fast that falls as the price rises.
func (p *Projection) ramps(entries []int, price float64) (sum, rate float64) {
	z, step, xs, slopes := p.Z, p.Step, p.X, p.Slope
	for _, k := range entries {
		x, slope := z[k]-price*step[k], 1.0
		if p.Softness > 0 {
			x, slope = softClip(x, 0, math.Inf(1), p.weight(k))
		} else if x < 0 {
			x, slope = 0, 0
		}
		xs[k], slopes[k] = x, slope
		sum, rate = sum+x, rate+slope*step[k]
	}
	return sum, rate
}

func (simplex) Wall(_ []int, _, _, _, _ []float64) float64 { return math.Inf(1) }
