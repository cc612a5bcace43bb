package ir_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/internal/irtest"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

func TestSimplifiedFormulasAgreeWithNestedLoops(t *testing.T) {
	for seed := range uint64(3000) {
		s := irtest.New(seed, 1, 3, 4, 4)
		axes := []*ir.Axis{s.Axis(), s.Axis()}
		f := s.Formula(1+int(seed%4), axes...)
		got := irtest.Eval(t, s.Env, f.Node, axes...)
		irtest.Each(axes, func(entry int, at map[*ir.Axis]int) {
			if want := f.Dual(irtest.Point{At: at}).Real; !irtest.Close(got[entry], want, 1e-11) {
				t.Fatalf("seed %d, entry %d: got %v, want %v", seed, entry, got[entry], want)
			}
		})
	}
}

func TestSumsOverDifferentlyNamedAxesAreOneNode(t *testing.T) {
	g := ir.NewGraph()
	x, y, i, j := g.NewVar("x", 5), g.NewVar("y", 5), g.NewAxis("i", 5), g.NewAxis("j", 5)
	if g.Sum(g.Mul(g.At(x, i), g.At(y, i)), i) != g.Sum(g.Mul(g.At(y, j), g.At(x, j)), j) {
		t.Error("x·y and y·x are different nodes")
	}
}

func TestEmptySumIsZeroWhereItsFactorIsUndefined(t *testing.T) {
	g := ir.NewGraph()
	x, i, j := g.NewVar("x", 3), g.NewAxis("i", 3), g.NewAxis("j", 3)
	mean := g.Sum(g.Where(g.Less(g.Iota(j), g.Iota(i)), g.Div(g.At(x, j), g.Iota(i))), j)
	if got := irtest.Eval(t, ir.Env{x: {2, 4, 9}}, mean, i); !slices.Equal(got, []float64{0, 2, 3}) {
		t.Errorf("means of the entries before each: got %v", got)
	}
}

func TestLevelProjectsOntoTheSimplex(t *testing.T) {
	g := ir.NewGraph()
	y, group, e, k := g.NewVar("y", 6), g.NewVar("group", 6), g.NewAxis("e", 6), g.NewAxis("k", 2)
	env := ir.Env{y: {0.9, 0.5, -2, 3, 0.1, 1}, group: {0, 0, 0, 1, 0, 1}}
	if got := irtest.Eval(t, env, g.Reduce(ir.OpLevel, g.At(y, e), e)); got[0] != 2 {
		t.Errorf("level of all: got %v, want 2", got)
	}
	own := g.Select(g.Equal(g.At(group, e), g.Iota(k)), g.At(y, e), g.Const(math.Inf(-1)))
	if got := irtest.Eval(t, env, g.Reduce(ir.OpLevel, own, e), k); !irtest.Close(got[0], 0.2, 1e-15) || got[1] != 2 {
		t.Errorf("level of each group: got %v, want [0.2 2]", got)
	}
}

func TestEveryOperationIsDefined(t *testing.T) {
	special := []ir.Op{ir.OpConst, ir.OpIota, ir.OpInput, ir.OpLoad, ir.OpCall, ir.OpLevel}
	for op := range ir.NumOps {
		if op.String() == "" || (op.Arity() == 0) != slices.Contains(special, op) {
			t.Errorf("operation %d (%q) has no row", op, op)
		}
	}
}

func TestNoiseIsStandardNormal(t *testing.T) {
	const n = 200_000
	var mean, square, fourth, lagged, crossed float64
	for k := range n {
		z := ir.OpNoise.Apply(7, float64(k), 0)
		mean, square, fourth = mean+z/n, square+z*z/n, fourth+z*z*z*z/n
		lagged += z * ir.OpNoise.Apply(7, float64(k+1), 0) / n
		crossed += z * ir.OpNoise.Apply(8, float64(k), 0) / n
	}
	if max(math.Abs(mean), math.Abs(square-1), math.Abs(fourth-3)/8, math.Abs(lagged), math.Abs(crossed)) > 0.01 {
		t.Errorf("moments %v %v %v, correlations %v %v", mean, square, fourth, lagged, crossed)
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	chain := func(g *ir.Graph) error {
		n := g.At(g.NewVar("x"))
		for range 5000 {
			n = g.Apply(ir.OpSin, n)
		}
		return g.Err()
	}
	for _, limits := range [][2]int{{100, 1e6}, {1e6, 100}} {
		g := ir.NewGraph()
		g.Limit(limits[0], limits[1])
		if err := chain(g); !errors.Is(err, result.ErrLimit) {
			t.Errorf("limits %v: got %v", limits, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	g := ir.NewGraph()
	defer g.Watch(ctx)()
	if err := chain(g); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	g = ir.NewGraph()
	axes := g.NewAxes([]int{1e6, 1e6})
	if _, err := (&ir.Evaluator{MaxElements: 1e8}).Eval(t.Context(), ir.Array{Axes: axes, Body: g.Const(0)}); !errors.Is(err, result.ErrLimit) {
		t.Errorf("huge array: got %v", err)
	}
}
