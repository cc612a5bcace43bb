package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamesh/gamesh/ir"
)

// The tolerances include the error of package math, which is the reference.
func TestFunctionsAreAccurateToAFewUlps(t *testing.T) {
	const n = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	even := func(lo, hi float64) func() float64 { return func() float64 { return lo + (hi-lo)*random.Float64() } }
	spread := func(lo, hi float64) func() float64 { return func() float64 { return math.Exp(even(lo, hi)()) } }
	cases := []struct {
		op   ir.Op
		a, b func() float64
		ulps float64
	}{
		{ir.OpExp, even(-700, 700), nil, 2}, {ir.OpExp, even(-1, 1), nil, 2},
		{ir.OpLog, spread(-700, 700), nil, 1}, {ir.OpLog, even(0.5, 2), nil, 1}, {ir.OpLog1p, even(-0.9, 3), nil, 2},
		{ir.OpRsqrt, spread(-700, 700), nil, 2}, {ir.OpTanh, even(-3, 3), nil, 3}, {ir.OpTanh, spread(-40, 4), nil, 3},
		{ir.OpSin, even(-3, 3), nil, 2}, {ir.OpCos, even(-1.5, 1.5), nil, 2}, {ir.OpTan, even(-1.5, 1.5), nil, 4},
		{ir.OpAtan, spread(-5, 5), nil, 2}, {ir.OpSigmoid, even(-40, 40), nil, 4}, {ir.OpSoftplus, even(-40, 40), nil, 4},
		{ir.OpPow, spread(-5, 5), even(-2, 2), 5}, {ir.OpMod, even(-1e9, 1e9), even(-50, 50), 0},
	}
	eachEngine(t, func(t *testing.T) {
		for _, c := range cases {
			g := ir.NewGraph()
			a, b, out, i := g.NewVar("a", n), g.NewVar("b", n), g.NewVar("out", n), g.NewAxis("i", n)
			env := ir.Env{a: make([]float64, n), b: make([]float64, n)}
			for k := range n {
				if env[a][k] = c.a(); c.b != nil {
					env[b][k] = c.b()
				}
			}
			body := g.Apply(c.op, []*ir.Node{g.At(a, i), g.At(b, i)}[:c.op.Arity()]...)
			m := start(t, g, []Assign{{Var: out, Value: ir.Array{Axes: []*ir.Axis{i}, Body: body}}}, env, Options{})
			step(t, m, 1)
			worst := 0.0
			for k, got := range get(m, out) {
				want := c.op.Apply(env[a][k], env[b][k], 0)
				worst = max(worst, math.Abs(got-want)/(math.Nextafter(math.Abs(want), math.Inf(1))-math.Abs(want)))
			}
			if !(worst <= c.ulps) {
				t.Errorf("%v is off by %v ulps, more than %v", c.op, worst, c.ulps)
			}
		}
	})
}
