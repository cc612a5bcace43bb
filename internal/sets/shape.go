package sets

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Shape is a kind of set in numbers. A set's size is read from its bounding box.
type Shape interface {
	// Project moves y to the nearest point of the set.
	Project(b Block, y []float64)
	// Minimise moves p to a minimiser of ⟨c, p⟩, and returns a constant that can
	// be taken from c without changing any difference.
	Minimise(b Block, c, p []float64) (level float64)
	// Scatter moves p at random, off the boundary, by about that share of the set.
	Scatter(b Block, p []float64, share float64, rng *rand.Rand)
	// Gauge returns the size of the least set of this kind, placed at 0, that holds v.
	Gauge(v []float64) float64
	faces
	chart
	barrier
}

// faces is what a set knows of its boundary near a point x, each entry of which
// is known only to within delta.
type faces interface {
	// Balances reports whether some gradient between lo and hi is normal to the set.
	Balances(b Block, x, delta, lo, hi []float64) bool
	// Flatten removes from a step what would cross or leave the boundary.
	Flatten(b Block, x, delta, step []float64)
}

// chart maps all of a space smoothly onto a set, folding it at the boundary as
// z² folds the line onto x >= 0. A method for problems without constraints can
// then serve, and losses such as √x and x·log x are tame near 0.
type chart interface {
	// Coordinates returns how many coordinates the chart has for n entries.
	Coordinates(n int) int
	// Embed sets p to the image of z.
	Embed(b Block, z, p []float64)
	// Lift sets z to a point whose image is p.
	Lift(b Block, p, z []float64)
	// Pull turns the gradient g, taken at the image of z, into the gradient in z.
	Pull(b Block, z, g, out []float64)
}

// barrier is what Newton's method and its relatives need. They work on the joint
// action, in which a block's entries need not lie together.
type barrier interface {
	// Soften fills in those entries of a projection.
	Soften(p *Projection, entries []int)
	// Wall returns the slack at x of the inequality that ties the entries together,
	// or +Inf if there is none, and writes its gradient into normal. The Hessian is
	// taken to be −1 on a Round set, and 0 on any other.
	Wall(entries []int, lo, hi, x, normal []float64) (slack float64)
}

// Projection is the point X of the joint set nearest to Z, where a move d of an
// entry costs d²/Step. Step varies within a block only if the set is Floored.
// Within each block the Jacobian of X is diag(Slope) − Left·Rightᵀ.
type Projection struct {
	Lo, Hi, Z, Step []float64
	// A positive Softness, times the square of an entry's Length, is the weight of
	// a logarithmic barrier, which keeps X strictly inside and smooth in Z.
	Softness              float64
	Length                []float64
	X, Slope, Left, Right []float64
}

func (p *Projection) weight(k int) float64 { return p.Softness * p.Length[k] * p.Length[k] }

// Values holds a number for each entry, or one for all of them.
type Values []float64

// At returns the number for entry k.
func (v Values) At(k int) float64 {
	if len(v) == 1 {
		return v[0]
	}
	return v[k]
}

// Block is a run of entries that one set constrains. Lo and Hi are the smallest box
// that holds the set. They, and the vectors given with a Block, start at its first entry.
type Block struct {
	Kind     Kind
	From, To int
	Lo, Hi   Values
}

// Row returns the row of the block's kind.
func (b Block) Row() *Row { return Of(b.Kind) }

// Of returns the block's entries of a longer vector.
func (b Block) Of(v []float64) []float64 { return v[b.From:b.To] }

func (b Block) total() float64       { return b.Hi[0] }
func (b Block) radius() float64      { return (b.Hi[0] - b.Lo[0]) / 2 }
func (b Block) centre(k int) float64 { return (b.Lo.At(k) + b.Hi.At(k)) / 2 }

// Horizon stands in for an infinite bound wherever a point is needed.
const Horizon = 1e100

// Scale returns the natural size of a move from x in lo..hi: the magnitude of x,
// or else the smaller of 1 and the width. In a narrow set far from 0 the width
// counts for more than the magnitude.
func Scale(x, lo, hi float64) float64 {
	const widths = 100
	size, width := math.Abs(x), hi-lo
	switch {
	case size > widths*width:
		return widths * width
	case size < 1 && size < width:
		return min(1, width)
	}
	return size
}

func root(x float64) float64 { return math.Sqrt(max(x, 0)) }

// through is the chain rule at a fold, where an infinite gradient counts for nothing.
func through(g, slope float64) float64 {
	if slope == 0 || math.IsInf(g, 0) {
		return 0
	}
	return g * slope
}

// completeUnit sets the last coordinate of z so that its length is 1.
func completeUnit(z []float64) {
	rest := z[:len(z)-1]
	z[len(rest)] = root(1 - floats.Dot(rest, rest))
}
