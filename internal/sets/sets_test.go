package sets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

const dim = 3

// eachSet tries random points of a block of every kind, and of boxes with open sides.
func eachSet(t *testing.T, try func(t *testing.T, b Block, y []float64, rng *rand.Rand)) {
	block := func(kind Kind, lo, hi float64) Block { return Block{kind, 0, dim, Values{lo}, Values{hi}} }
	inf := math.Inf(1)
	blocks := []Block{block(Box, -1, 2), block(Box, 0, inf), block(Box, -inf, 1), block(Box, -inf, inf)}
	for _, kind := range Called() {
		if Of(kind).Shares {
			blocks = append(blocks, block(kind, 0, 2))
		} else {
			blocks = append(blocks, block(kind, -1, 3))
		}
	}
	for _, b := range blocks {
		t.Run(fmt.Sprint(b.Kind, b.Lo, b.Hi), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(5, 6))
			for range 100 {
				try(t, b, []float64{2 * rng.NormFloat64(), 2 * rng.NormFloat64(), rng.Float64()}, rng)
			}
		})
	}
}

func filled(x float64) []float64 { return slices.Repeat([]float64{x}, dim) }

func projected(b Block, y []float64) []float64 {
	x := slices.Clone(y)
	b.Row().Project(b, x)
	return x
}

func softened(b Block, z []float64, softness float64) *Projection {
	p := &Projection{
		Lo: filled(b.Lo[0]), Hi: filled(b.Hi[0]), Z: z, Step: filled(1), Softness: softness, Length: filled(1),
		X: filled(0), Slope: filled(0), Left: filled(0), Right: filled(0),
	}
	b.Row().Soften(p, []int{0, 1, 2})
	return p
}

// The nearest point x to y minimises ⟨x − y, ·⟩ over the set.
func TestNearestPointsMeetTheConditionsForAMinimum(t *testing.T) {
	eachSet(t, func(t *testing.T, b Block, y []float64, _ *rand.Rand) {
		const slack = 1e-9
		x := projected(b, y)
		g, best := floats.SubTo(filled(0), x, y), slices.Clone(x)
		if b.Row().Minimise(b, g, best); math.Abs(floats.Dot(g, x)-floats.Dot(g, best)) > slack {
			t.Fatalf("%v is projected on %v, but the minimiser is %v", y, x, best)
		}
		lo, hi := floats.AddTo(filled(0), g, filled(-slack)), floats.AddTo(filled(0), g, filled(slack))
		if !b.Row().Balances(b, x, filled(slack), lo, hi) {
			t.Fatalf("%v does not balance %v", x, g)
		}
		if soft := softened(b, y, 0).X; !floats.EqualApprox(soft, x, slack) {
			t.Fatalf("%v is projected on %v, and with no softness on %v", y, x, soft)
		}
	})
}

func TestNoGradientBalancesThatAMoveCouldFollow(t *testing.T) {
	eachSet(t, func(t *testing.T, b Block, y []float64, rng *rand.Rand) {
		x, g := projected(b, y), []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		moved := projected(b, floats.SubTo(filled(0), x, g))
		if floats.Distance(x, moved, 2) > 1e-6 && b.Row().Balances(b, x, filled(1e-9), g, g) {
			t.Fatalf("%v balances %v, which moves it to %v", x, g, moved)
		}
	})
}

func TestSoftProjectionsDifferentiate(t *testing.T) {
	eachSet(t, func(t *testing.T, b Block, z []float64, _ *rand.Rand) {
		const h, softness = 1e-7, 0.01
		p := softened(b, z, softness)
		for j := range z {
			moved := slices.Clone(z)
			moved[j] += h
			column := floats.ScaleTo(filled(0), -p.Right[j], p.Left)
			column[j] += p.Slope[j]
			want := floats.SubTo(filled(0), softened(b, moved, softness).X, p.X)
			if floats.Scale(1/h, want); !floats.EqualApprox(column, want, 1e-5) {
				t.Fatalf("at %v, column %d is %v, want %v", z, j, column, want)
			}
		}
	})
}

func TestChartsInvertAndDifferentiate(t *testing.T) {
	c := []float64{0.3, -1.1, 2}
	eachSet(t, func(t *testing.T, b Block, y []float64, rng *rand.Rand) {
		shape, p, image := b.Row(), projected(b, y), filled(0)
		shape.Scatter(b, p, 0.5, rng)
		z, pulled := make([]float64, shape.Coordinates(dim)), make([]float64, shape.Coordinates(dim))
		shape.Lift(b, p, z)
		if shape.Embed(b, z, image); !floats.EqualApprox(image, p, 1e-12) {
			t.Fatalf("%v comes back as %v", p, image)
		}
		shape.Pull(b, z, c, pulled)
		for k := range z {
			const h = 1e-7
			moved := slices.Clone(z)
			moved[k] += h
			shape.Embed(b, moved, image)
			if want := (floats.Dot(c, image) - floats.Dot(c, p)) / h; math.Abs(pulled[k]-want) > 1e-5 {
				t.Fatalf("at %v, slope %d is %g, want %g", p, k, pulled[k], want)
			}
		}
	})
}
