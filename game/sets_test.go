package game_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/ir"
)

// bySorting projects onto a simplex by the textbook method.
func bySorting(y []float64, total float64) []float64 {
	sorted := slices.Sorted(slices.Values(y))
	slices.Reverse(sorted)
	sum, level := -total, math.Inf(-1)
	for k, v := range sorted {
		sum += v
		level = max(level, sum/float64(k+1))
	}
	x := make([]float64, len(y))
	for k, v := range y {
		x[k] = max(v-level, 0)
	}
	return x
}

func nearest(kind game.SetKind, y []float64, size float64) []float64 {
	x := slices.Clone(y)
	switch kind {
	case game.Ball:
		floats.Scale(min(1, size/floats.Norm(y, 2)), x)
		return x
	case game.Budget:
		for k := range x {
			x[k] = max(x[k], 0)
		}
		if floats.Sum(x) <= size {
			return x
		}
	}
	return bySorting(y, size)
}

func TestProjectionsMatchTheTextbook(t *testing.T) {
	const members = 60
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []game.SetKind{game.Simplex, game.Budget, game.Ball} {
		for _, width := range []int{1, 2, 3, 5, 8, 9, 16, 20} {
			for _, ragged := range []bool{false, true} {
				d, size := gametest.New(), []float64{1, 2.5, 0}[random.IntN(3)]
				y, owners := make([]float64, members*width), make([]float64, members*width)
				for k := range y {
					// Geometric gaps make Michelot's iteration drop one entry at a time.
					y[k] = []float64{random.NormFloat64(), 1 + float64(random.IntN(3)), -1e-6 * math.Pow(9, float64(k%width%9))}[k/width%3]
					owners[k] = float64(k / width)
				}
				if ragged {
					d.Ragged("x", d.Sized(kind, size), members, owners...)
				} else {
					d.Family("x", d.Sized(kind, size), members, width)
				}
				x := make([]float64, len(y))
				if err := gametest.Must(d.Bind(t).Projection(t.Context()))(t).Eval(t.Context(), y, x); err != nil {
					t.Fatal(err)
				}
				for i := range members {
					name := fmt.Sprintf("%s(%d, %g), ragged %t: member %d", kind, width, size, ragged, i)
					gametest.Near(t, name, x[i*width:][:width], nearest(kind, y[i*width:][:width], size), 1e-12)
				}
			}
		}
	}
}

func evaluate(t *testing.T, d *gametest.Draft, axes []*ir.Axis, n *ir.Node) []float64 {
	t.Helper()
	return gametest.Must(ir.Eval(t.Context(), d.Env, ir.Array{Axes: axes, Body: n}))(t)
}

func TestSimplexProjectionSurvivesAHugeShift(t *testing.T) {
	for _, width := range []int{3, 30} {
		d := gametest.New()
		s := d.Player("x", d.Sized(game.Simplex, 1), width)
		y := make([]float64, width)
		y[1], y[2] = 1e20, 1e20
		gametest.Near(t, "projection", evaluate(t, d, s.Axes, s.Project(d.Param(y, s.Axes...)))[:3], []float64{0, 0.5, 0.5}, 0)
	}
}

func TestCentresAndMinimisers(t *testing.T) {
	d, inf := gametest.New(), math.Inf(1)
	for _, c := range []struct {
		set               game.Set
		centre, minimiser []float64
	}{
		{d.Box(-4, 8), []float64{2, 2, 2}, []float64{-4, 8, 8}},
		{d.Box(3, inf), []float64{4, 4, 4}, []float64{3, inf, inf}},
		{d.Box(-inf, 3), []float64{2, 2, 2}, []float64{-inf, 3, 3}},
		{d.Box(-inf, inf), []float64{0, 0, 0}, []float64{-inf, inf, inf}},
		{d.Sized(game.Simplex, 6), []float64{2, 2, 2}, []float64{0, 6, 0}},
		{d.Sized(game.Budget, 8), []float64{2, 2, 2}, []float64{0, 8, 0}},
		{d.Sized(game.Ball, 3), []float64{0, 0, 0}, []float64{-1, 2, 2}},
	} {
		s := d.Player("x", c.set, 3)
		cost := d.Param([]float64{1, -2, -2}, s.Axes...)
		gametest.Near(t, "centre", evaluate(t, d, s.Axes, s.Centre()), c.centre, 1e-15)
		gametest.Near(t, "minimiser", evaluate(t, d, s.Axes, s.Minimiser(cost)), c.minimiser, 1e-15)
	}
}

func TestBindRefusesBadSetsAndStarts(t *testing.T) {
	for want, declare := range map[string]func(*gametest.Draft){
		"the set of x is empty: no number lies in [2, 1]": func(d *gametest.Draft) { d.Player("x", d.Box(2, 1)) },
		"no number lies in [nan, 1]":                      func(d *gametest.Draft) { d.Player("x", d.Box(math.NaN(), 1)) },
		"needs a finite total of at least 0, not -1":      func(d *gametest.Draft) { d.Player("x", d.Sized(game.Simplex, -1), 2) },
		"needs a finite radius of at least 0, not inf":    func(d *gametest.Draft) { d.Player("x", d.Sized(game.Ball, math.Inf(1)), 2) },
		"the set of x[2] is empty":                        func(d *gametest.Draft) { d.Ragged("x", d.Sized(game.Simplex, 1), 3, 0, 0, 2) },
		"the start of x[2] is outside its set: 5 is not in [0, 1]": func(d *gametest.Draft) {
			s := d.Family("x", d.Box(0, 1), 2)
			s.Start = d.Param([]float64{1, 5}, s.Axes...)
		},
		"the start of x[1] is outside its set: its entries must be at least 0 and add up to 1, but the least is 0.33 and they add up to 0.99": func(d *gametest.Draft) {
			d.Family("x", d.Sized(game.Simplex, 1), 2, 3).Start = d.Const(0.33)
		},
	} {
		d := gametest.New()
		declare(d)
		if _, err := d.Game.Bind(t.Context(), d.Env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
