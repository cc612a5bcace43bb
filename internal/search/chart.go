package search

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// chart maps all of a space smoothly onto a set, folding it at the boundary as
// z² folds the line onto x >= 0. A method for problems without constraints can
// then serve, and losses such as √x and x·log x are tame near 0.
type chart interface {
	// extra returns how many more coordinates the chart has than the set.
	extra() int
	// embed sets p to the image of z.
	embed(b Block, z, p []float64)
	// lift sets z to a point whose image is p.
	lift(b Block, p, z []float64)
	// pull turns the gradient g, taken at the image of z, into the gradient in z.
	pull(b Block, z, g, out []float64)
}

// walls reports which bounds the chart folds at. Measuring from a very distant
// one would cost all the digits, so embed merely clips there.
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

func (box) extra() int { return 0 }

func (box) embed(b Block, z, p []float64) {
	for k := range p {
		p[k], _ = fold(z[k], b.Lo.At(k), b.Hi.At(k))
	}
	box{}.project(b, p)
}

func (box) lift(b Block, p, z []float64) {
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

func root(x float64) float64 { return math.Sqrt(max(x, 0)) }

func (box) pull(b Block, z, g, out []float64) {
	for k := range g {
		_, slope := fold(z[k], b.Lo.At(k), b.Hi.At(k))
		out[k] = through(g[k], slope)
	}
}

// through is the chain rule at a fold, where an infinite gradient counts for nothing.
func through(g, slope float64) float64 {
	if slope == 0 || math.IsInf(g, 0) {
		return 0
	}
	return g * slope
}

func (simplex) extra() int { return 0 }

// embed gives p = total·z²/|z|². A coordinate past the end of p is unspent.
func (simplex) embed(b Block, z, p []float64) {
	unit := b.total() / floats.Dot(z, z)
	for k := range p {
		p[k] = unit * z[k] * z[k]
	}
}

func (simplex) lift(b Block, p, z []float64) {
	for k := range p {
		z[k] = 1
		if b.total() > 0 {
			z[k] = root(p[k] / b.total())
		}
	}
}

func (simplex) pull(b Block, z, g, out []float64) {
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

func (budget) extra() int                        { return 1 }
func (budget) embed(b Block, z, p []float64)     { simplex{}.embed(b, z, p) }
func (budget) pull(b Block, z, g, out []float64) { simplex{}.pull(b, z, g, out) }

func (budget) lift(b Block, p, z []float64) {
	simplex{}.lift(b, p, z)
	completeUnit(z)
}

// completeUnit sets the last coordinate of z so that its length is 1.
func completeUnit(z []float64) {
	rest := z[:len(z)-1]
	z[len(rest)] = root(1 - floats.Dot(rest, rest))
}

func (ball) extra() int { return 1 }

// embed gives the shadow of a sphere of one more dimension.
func (ball) embed(b Block, z, p []float64) {
	unit := b.radius() / floats.Norm(z, 2)
	for k := range p {
		p[k] = b.centre(k) + unit*z[k]
	}
}

func (ball) lift(b Block, p, z []float64) {
	for k := range p {
		z[k] = 0
		if b.radius() > 0 {
			z[k] = (p[k] - b.centre(k)) / b.radius()
		}
	}
	completeUnit(z)
}

func (ball) pull(b Block, z, g, out []float64) {
	size := floats.Norm(z, 2)
	floats.ScaleTo(out, -floats.Dot(g, z[:len(g)])/(size*size), z)
	floats.Add(out[:len(g)], g)
	floats.Scale(b.radius()/size, out)
}
