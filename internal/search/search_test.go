package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
)

var inf = math.Inf(1)

// domainOf returns the domain of one member with one block.
func domainOf(kind game.SetKind, n int, lo, hi float64) *Domain {
	return &Domain{
		Members: 1, Len: n, pool: &Pool{}, lo: game.Values{lo}, hi: game.Values{hi},
		spans: []span{{kind, 0, n}}, each: n, boxes: kind == game.Box,
	}
}

// objective returns a loss at p, and writes its gradient into g, which is zeroed.
type objective func(p, g []float64) float64

func scalar(f func(x float64) (loss, slope float64)) objective {
	return func(p, g []float64) (loss float64) {
		loss, g[0] = f(p[0])
		return loss
	}
}

func sign(x float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Copysign(1, x)
}

// entropic is ⟨c, p⟩ + τ Σ p log p, whose minimum on a simplex is −τ log Σ exp(−c/τ).
func entropic(c []float64, tau float64) (objective, float64) {
	scaled := floats.ScaleTo(make([]float64, len(c)), -1/tau, c)
	return func(p, g []float64) (loss float64) {
		for k, x := range p {
			g[k] = c[k] + tau*(1+math.Log(x))
			if x > 0 {
				loss += x * (c[k] + tau*math.Log(x))
			}
		}
		return loss
	}, -tau * floats.LogSumExp(scaled)
}

// weighted is Σ w(p − centre)².
func weighted(w, centre []float64) objective {
	return func(p, g []float64) (loss float64) {
		for k, x := range p {
			loss += w[k] * (x - centre[k]) * (x - centre[k])
			g[k] = 2 * w[k] * (x - centre[k])
		}
		return loss
	}
}

// largest is max w·p, whose minimum on a simplex is 1/Σ(1/w).
func largest(w []float64) (objective, float64) {
	inverse := 0.0
	for _, v := range w {
		inverse += 1 / v
	}
	return func(p, g []float64) float64 {
		floats.MulTo(g, w, p)
		k := floats.MaxIdx(g)
		clear(g)
		g[k] = w[k]
		return w[k] * p[k]
	}, 1 / inverse
}

type example struct {
	name    string
	domain  *Domain
	start   []float64
	f       objective
	least   float64
	problem Problem
}

var (
	smooth    = Problem{Convex: true}
	kinked    = Problem{Convex: true, Kinked: true}
	singular  = Problem{Convex: true, Singular: true}
	nonconvex = Problem{Kinked: true}
)

func scalarExamples() []example {
	on := func(lo, hi float64) *Domain { return domainOf(game.Box, 1, lo, hi) }
	at := func(x float64) []float64 { return []float64{x} }
	return []example{
		{"parabola", on(-9, 9), at(0), scalar(func(x float64) (float64, float64) { return (x - 3) * (x - 3), 2 * (x - 3) }), 0, smooth},
		{"at a bound", on(-9, 1), at(0), scalar(func(x float64) (float64, float64) { return (x - 3) * (x - 3), 2 * (x - 3) }), 4, smooth},
		{"distant minimum", on(-inf, inf), at(0), scalar(func(x float64) (float64, float64) { return x*x/1e15 - 2*x, 2*x/1e15 - 2 }), -1e15, smooth},
		{"quartic", on(-inf, inf), at(5), scalar(func(x float64) (float64, float64) { return x * x * x * x, 4 * x * x * x }), 0, smooth},
		{"steep", on(-inf, inf), at(-30), scalar(func(x float64) (float64, float64) { return math.Exp(x) - x, math.Exp(x) - 1 }), 1, smooth},
		{"kink", on(-5, 5), at(4), scalar(func(x float64) (float64, float64) { return 100*math.Abs(x-1) + 99*x, 100*sign(x-1) + 99 }), 99, kinked},
		{"distant kink", on(0, inf), at(1), scalar(func(x float64) (float64, float64) { return math.Abs(x - 1e12), sign(x - 1e12) }), 0, kinked},
		{"barrier", on(0, 1e6), at(1000), scalar(func(x float64) (float64, float64) { return 1e6*x - math.Log(x), 1e6 - 1/x }), 1 + math.Log(1e6), singular},
		{"root", on(0, 4), at(0), scalar(func(x float64) (float64, float64) { return x - math.Sqrt(x), 1 - 0.5/math.Sqrt(x) }), -0.25, singular},
		{"infimum", on(1, inf), at(1), scalar(func(x float64) (float64, float64) { return 1 / x, -1 / (x * x) }), 0, smooth},
		{"slowly unbounded", on(1, inf), at(1), scalar(func(x float64) (float64, float64) { return -math.Log(x), -1 / x }), -inf, singular},
		{"unbounded at a bound", on(0, 1), at(1), scalar(func(x float64) (float64, float64) { return math.Log(x), 1 / x }), -inf, nonconvex},
		{"unbounded from a maximum", on(-inf, inf), at(0), scalar(func(x float64) (float64, float64) { return -x * x, -2 * x }), -inf, nonconvex},
		{"many minima", on(-10, 10), at(7), scalar(func(x float64) (float64, float64) { return x*x/10 - math.Cos(9*x), x/5 + 9*math.Sin(9*x) }), -1, nonconvex},
		{"undercutting", on(0, 100), at(3), scalar(func(x float64) (float64, float64) {
			if x < 0.5 {
				return -x, -1
			}
			return 0, 0
		}), -0.5, nonconvex},
	}
}

func vectorExamples() []example {
	rng := rand.New(rand.NewPCG(3, 4))
	draw := func(n int, lo, hi float64) []float64 {
		v := make([]float64, n)
		for k := range v {
			v[k] = lo + (hi-lo)*rng.Float64()
		}
		return v
	}
	same := func(n int, x float64) []float64 { return slices.Repeat([]float64{x}, n) }
	plane := domainOf(game.Box, 2, -inf, inf)
	all := []example{
		{"separate scales", plane, same(2, 0), weighted([]float64{1e9, 1e-9}, []float64{1e-9, 1e3}), 0, smooth},
		{"outside a ball", domainOf(game.Ball, 2, -1, 1), same(2, 0), weighted(same(2, 1), []float64{3, 4}), 16, smooth},
		{"over budget", domainOf(game.Budget, 3, 0, 1), same(3, 0), weighted(same(3, 1), []float64{1, 1, -1}), 1.5, smooth},
		{"long and stiff", domainOf(game.Box, 300, -5, 5), same(300, 0), weighted(floats.LogSpan(make([]float64, 300), 1e-2, 1e2), draw(300, -4, 4)), 0, smooth},
		{"narrow valley", plane, same(2, 0), func(p, g []float64) float64 {
			a, b := p[0]-p[1], p[0]+p[1]-2
			g[0], g[1] = 2e6*a+2e-6*b, -2e6*a+2e-6*b
			return 1e6*a*a + 1e-6*b*b
		}, 0, smooth},
		{"kinked valley", domainOf(game.Box, 2, -1, 1), same(2, 0), func(p, g []float64) float64 {
			g[0], g[1] = 10*sign(p[0]-p[1])+1, -10*sign(p[0]-p[1])
			return 10*math.Abs(p[0]-p[1]) + p[0]
		}, -1, kinked},
		{"kink on a ball", domainOf(game.Ball, 2, -1, 1), same(2, 0), func(p, g []float64) float64 {
			g[floats.MaxIdx(p)] = 1
			return floats.Max(p)
		}, -math.Sqrt(0.5), kinked},
		{"endless trough", plane, same(2, 1), func(p, g []float64) float64 {
			g[0], g[1] = 2*(p[0]-3), -1
			return (p[0]-3)*(p[0]-3) - p[1]
		}, -inf, smooth},
		{"Rosenbrock", plane, []float64{-1.2, 1}, func(p, g []float64) float64 {
			a, b := 1-p[0], p[1]-p[0]*p[0]
			g[0], g[1] = -2*a-400*b*p[0], 200*b
			return a*a + 100*b*b
		}, 0, nonconvex},
		{"concave on a simplex", domainOf(game.Simplex, 4, 0, 1), same(4, 0.25), weighted([]float64{-1, -1, -1.1, -1}, same(4, 0)), -1.1, nonconvex},
	}
	for _, n := range []int{3, 20, 200} {
		for _, tau := range []float64{1, 0.01} {
			f, least := entropic(draw(n, 0, 1), tau)
			all = append(all, example{"entropy", domainOf(game.Simplex, n, 0, 1), same(n, 1/float64(n)), f, least, singular})
		}
	}
	for _, n := range []int{2, 6, 30} {
		f, least := largest(draw(n, 1, 9))
		all = append(all, example{"largest", domainOf(game.Simplex, n, 0, 1), same(n, 1/float64(n)), f, least, kinked})
	}
	return all
}

func TestMinimiseFindsKnownMinimaInAnyUnits(t *testing.T) {
	for _, e := range append(scalarExamples(), vectorExamples()...) {
		for _, unit := range []float64{1, 1e-9, 1e9} {
			problem := e.problem
			problem.Domain = e.domain
			problem.Eval = func(p, loss, g []float64) error {
				clear(g)
				loss[0] = unit * e.f(p, g)
				floats.Scale(unit, g)
				return nil
			}
			best, err := Minimise(problem, e.start)
			if err != nil {
				t.Fatal(err)
			}
			got, want := best.Gains()[0]/unit, e.f(e.start, make([]float64, len(e.start)))-e.least
			if got != want && !(math.Abs(got/want-1) < 1e-8) || !best.Settled {
				t.Errorf("%s of %d, times %g: gain %.12g, want %.12g; settled %v", e.name, len(e.start), unit, got, want, best.Settled)
			}
		}
	}
}
