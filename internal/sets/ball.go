package sets

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/ir"
)

// ball is |x − Centre| <= Radius.
type ball struct{}

func length(s Space, y *ir.Node) *ir.Node {
	return s.Graph.Apply(ir.OpNorm, s.Block(ir.OpAdd, s.Graph.Square(y)))
}

func (ball) Nearest(s Space, y *ir.Node) *ir.Node {
	g, radius := s.Graph, s.Set.Radius
	offset := g.Sub(y, s.Set.Centre)
	distance := length(s, offset)
	return g.Select(g.LessEq(distance, radius), y, g.Add(s.Set.Centre, g.Mul(offset, g.Div(radius, distance))))
}

func (ball) Middle(s Space) *ir.Node { return s.Set.Centre }

func (ball) Bounds(s Space) (lo, hi *ir.Node) {
	return s.Graph.Sub(s.Set.Centre, s.Set.Radius), s.Graph.Add(s.Set.Centre, s.Set.Radius)
}

func (ball) Contains(s Space, x *ir.Node) *ir.Node {
	return atMost(s.Graph, length(s, s.Graph.Sub(x, s.Set.Centre)), s.Set.Radius, s.Set.Radius)
}

func (ball) Minimiser(s Space, c *ir.Node) *ir.Node {
	g, size := s.Graph, length(s, c)
	return g.Sub(s.Set.Centre, g.Where(g.NotEqual(size, g.Const(0)), g.Mul(s.Set.Radius, g.Div(c, size))))
}

func (ball) Requirements(s Space) []Requirement {
	return []Requirement{
		sizeRequirement(s.Graph, "radius", s.Set.Radius),
		{s.Graph.Finite(s.Set.Centre), complain("needs a finite centre, not %s", s.Set.Centre)},
	}
}

func (ball) Outside(s Space, x *ir.Node) Complaint {
	return complain("it is %s from the centre, and the radius is %s", length(s, s.Graph.Sub(x, s.Set.Centre)), s.Set.Radius)
}

func (b Block) fromCentre(x []float64) float64 {
	sum := 0.0
	for k := range x {
		sum += (x[k] - b.centre(k)) * (x[k] - b.centre(k))
	}
	return math.Sqrt(sum)
}

func (ball) Project(b Block, y []float64) {
	if distance := b.fromCentre(y); distance > b.radius() {
		for k := range y {
			y[k] = b.centre(k) + (y[k]-b.centre(k))*(b.radius()/distance)
		}
	}
}

func (ball) Minimise(b Block, c, p []float64) float64 {
	if size := floats.Norm(c, 2); size != 0 {
		for k := range p {
			p[k] = b.centre(k) - b.radius()*(c[k]/size)
		}
	}
	return 0
}

func (ball) Scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	direction := make([]float64, len(p))
	for k := range direction {
		direction[k] = rng.NormFloat64()
	}
	length := b.radius() * math.Sqrt(rng.Float64()) / floats.Norm(direction, 2)
	for k := range p {
		p[k] += min(share, 1) * (b.centre(k) + length*direction[k] - p[k])
	}
}

func (ball) Gauge(v []float64) float64 { return math.Sqrt(floats.Dot(v, v)) }

func (b Block) onSphere(x, delta []float64) bool {
	return b.radius()-b.fromCentre(x) <= floats.Max(delta)
}

// Balances looks for a multiplier μ >= 0 with gradient + μ·(x − centre) = 0. It
// must be 0 inside the ball.
func (ball) Balances(b Block, x, delta, lo, hi []float64) bool {
	least, most := 0.0, math.Inf(1)
	if !b.onSphere(x, delta) {
		most = 0
	}
	// require narrows the range to where slope·μ <= limit.
	require := func(slope, limit float64) {
		switch {
		case slope > 0:
			most = min(most, limit/slope)
		case slope < 0:
			least = max(least, limit/slope)
		case limit < 0:
			most = -1
		}
	}
	for k := range x {
		normal := x[k] - b.centre(k)
		require(normal-delta[k], -lo[k])
		require(-normal-delta[k], hi[k])
	}
	return least <= most || b.radius() == 0
}

func (ball) Flatten(b Block, x, delta, step []float64) {
	if !b.onSphere(x, delta) || b.radius() == 0 {
		return
	}
	outward := 0.0
	for k := range x {
		outward += step[k] * (x[k] - b.centre(k)) / b.radius()
	}
	for k := range x {
		step[k] -= outward * (x[k] - b.centre(k)) / b.radius()
	}
}

func (ball) Coordinates(n int) int { return n + 1 }

// Embed gives the shadow of a sphere of one more dimension.
func (ball) Embed(b Block, z, p []float64) {
	unit := b.radius() / floats.Norm(z, 2)
	for k := range p {
		p[k] = b.centre(k) + unit*z[k]
	}
}

func (ball) Lift(b Block, p, z []float64) {
	for k := range p {
		z[k] = 0
		if b.radius() > 0 {
			z[k] = (p[k] - b.centre(k)) / b.radius()
		}
	}
	completeUnit(z)
}

func (ball) Pull(b Block, z, g, out []float64) {
	size := floats.Norm(z, 2)
	floats.ScaleTo(out, -floats.Dot(g, z[:len(g)])/(size*size), z)
	floats.Add(out[:len(g)], g)
	floats.Scale(b.radius()/size, out)
}

// Soften clips the distance from the centre.
func (ball) Soften(p *Projection, entries []int) {
	first := entries[0]
	radius, distance := (p.Hi[first]-p.Lo[first])/2, 0.0
	for _, k := range entries {
		p.Right[k] = p.Z[k] - (p.Lo[k]+p.Hi[k])/2
		distance += p.Right[k] * p.Right[k]
	}
	distance = math.Sqrt(distance)
	clipped, radial := softClip(distance, -radius, radius, p.weight(first))
	shrink, bend := radial, 0.0
	if distance > 0 {
		shrink = clipped / distance
		bend = (shrink - radial) / (distance * distance)
	}
	for _, k := range entries {
		p.X[k], p.Slope[k], p.Left[k] = p.Z[k], shrink, bend*p.Right[k]
		if shrink != 1 {
			p.X[k] = (p.Lo[k]+p.Hi[k])/2 + shrink*p.Right[k]
		}
	}
}

func (ball) Wall(entries []int, lo, hi, x, normal []float64) float64 {
	radius := (hi[entries[0]] - lo[entries[0]]) / 2
	slack := radius * radius / 2
	for _, k := range entries {
		normal[k] = (lo[k]+hi[k])/2 - x[k]
		slack -= normal[k] * normal[k] / 2
	}
	return slack
}
