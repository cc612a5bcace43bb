package sets

import (
	"math"
	"math/rand/v2"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// box is Lo <= x <= Hi.
type box struct{}

func (box) Nearest(s Space, y *ir.Node) *ir.Node { return s.Graph.Clip(y, s.Set.Lo, s.Set.Hi) }

func (box) Middle(s Space) *ir.Node {
	g, lo, hi := s.Graph, s.Set.Lo, s.Set.Hi
	one, half := g.Const(1), g.Const(0.5)
	middle := g.Add(g.Mul(half, lo), g.Mul(half, hi))
	return g.Select(g.Finite(lo),
		g.Select(g.Finite(hi), middle, g.Add(lo, one)),
		g.Where(g.Finite(hi), g.Sub(hi, one)))
}

func (box) Bounds(s Space) (lo, hi *ir.Node) { return s.Set.Lo, s.Set.Hi }

func (box) Contains(s Space, x *ir.Node) *ir.Node {
	g, lo, hi := s.Graph, s.Set.Lo, s.Set.Hi
	scale := g.Mul(g.Const(1e-6), x) // a bound involves no sum, so only a few last bits are forgiven
	return g.And(g.Finite(x), g.And(atMost(g, lo, x, scale), atMost(g, x, hi, scale)))
}

func (box) Minimiser(s Space, c *ir.Node) *ir.Node {
	g := s.Graph
	return g.Select(g.Less(c, g.Const(0)), s.Set.Hi, s.Set.Lo)
}

func (box) Requirements(s Space) []Requirement {
	g, lo, hi := s.Graph, s.Set.Lo, s.Set.Hi
	inf := g.Const(math.Inf(1))
	holds := g.And(g.LessEq(lo, hi), g.And(g.Less(lo, inf), g.Less(g.Neg(inf), hi)))
	return []Requirement{{holds, complain("is empty: no number lies in [%s, %s]", lo, hi)}}
}

func (box) Outside(s Space, x *ir.Node) Complaint {
	return complain("%s is not in [%s, %s]", x, s.Set.Lo, s.Set.Hi)
}

func (box) Project(b Block, y []float64) {
	for k := range y {
		y[k] = numeric.Clip(y[k], b.Lo.At(k), b.Hi.At(k))
	}
}

func (box) Minimise(b Block, c, p []float64) float64 {
	for k := range p {
		if c[k] != 0 {
			p[k] = numeric.Clip(math.Copysign(Horizon, -c[k]), b.Lo.At(k), b.Hi.At(k))
		}
	}
	return 0
}

func (box) Scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	for k, x := range p {
		lo, hi := b.Lo.At(k), b.Hi.At(k)
		step := share * Scale(x, lo, hi) * (0.5 + rng.Float64()/2)
		up := rng.IntN(2) == 0
		if x == lo || up && x != hi {
			p[k] = x + min(step, (hi-x)*rng.Float64())
		} else {
			p[k] = x - min(step, (x-lo)*rng.Float64())
		}
	}
}

func (box) Gauge(v []float64) float64 { return numeric.Peak(v) }

func (box) Balances(b Block, x, delta, lo, hi []float64) bool {
	for k := range x {
		if lo[k] > 0 && x[k]-b.Lo.At(k) > delta[k] || hi[k] < 0 && b.Hi.At(k)-x[k] > delta[k] {
			return false
		}
	}
	return true
}

func (box) Flatten(b Block, x, delta, step []float64) {
	for k := range x {
		if x[k]-b.Lo.At(k) <= delta[k] || b.Hi.At(k)-x[k] <= delta[k] {
			step[k] = 0
		}
	}
}

// walls reports which bounds the chart folds at. Measuring from a very distant
// one would cost all the digits, so Embed merely clips there.
func walls(lo, hi float64) (below, above bool) {
	const distant = 1e12
	return lo > -distant, hi < distant
}

// fold returns the image of z in lo..hi, and its derivative.
func fold(z, lo, hi float64) (p, slope float64) {
	switch below, above := walls(lo, hi); {
	case below && above:
		sin, cos := math.Sincos(z)
		return lo + (hi-lo)*sin*sin, 2 * (hi - lo) * sin * cos
	case below:
		return lo + z*z, 2 * z
	case above:
		return hi - z*z, -2 * z
	}
	return z, 1
}

func (box) Coordinates(n int) int { return n }

func (box) Embed(b Block, z, p []float64) {
	for k := range p {
		p[k], _ = fold(z[k], b.Lo.At(k), b.Hi.At(k))
	}
	box{}.Project(b, p)
}

func (box) Lift(b Block, p, z []float64) {
	for k, x := range p {
		lo, hi := b.Lo.At(k), b.Hi.At(k)
		switch below, above := walls(lo, hi); {
		case below && above:
			z[k] = math.Atan2(root(x-lo), root(hi-x))
		case below:
			z[k] = root(x - lo)
		case above:
			z[k] = root(hi - x)
		default:
			z[k] = x
		}
	}
}

func (box) Pull(b Block, z, g, out []float64) {
	for k := range g {
		_, slope := fold(z[k], b.Lo.At(k), b.Hi.At(k))
		out[k] = through(g[k], slope)
	}
}

func (box) Soften(p *Projection, entries []int) {
	for _, k := range entries {
		p.X[k], p.Slope[k] = softClip(p.Z[k], p.Lo[k], p.Hi[k], p.weight(k))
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

func (box) Wall(_ []int, _, _, _, _ []float64) float64 { return math.Inf(1) }
