package game_test

import (
	"math"
	"testing"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

func TestPricesEnterTheGradients(t *testing.T) {
	// The constraints are on 2x, at x = 3, and y appears in none.
	const none = -1
	for name, c := range map[string]struct {
		lo, hi           float64
		prices, field    []float64
		price, violation float64
	}{
		"at most":   {none, 4, []float64{5}, []float64{10, 0, -2}, 5, 2},
		"at least":  {4, none, []float64{5}, []float64{-10, 0, 2}, 5, 0},
		"equal":     {7, 7, []float64{-5}, []float64{-10, 0, 1}, -5, 1},
		"two-sided": {9, 10, []float64{1, 5}, []float64{-8, 0, 4, -3}, -4, 3},
		"unbounded": {none, math.Inf(1), []float64{0}, []float64{0, 0, -6}, 0, 0},
	} {
		d := gametest.New()
		x, y := d.Player("x", d.Box(0, 9)), d.Player("y", d.Box(0, 9))
		bound := func(v float64) *ir.Node {
			if v == none {
				return nil
			}
			return d.Const(v)
		}
		limit := game.Constraint{Value: d.Mul(d.Const(2), x.Action()), Lo: bound(c.lo), Hi: bound(c.hi)}
		d.Game.Constrain(game.NewMultiplier(d.Graph, "cap", result.Position{}, nil, limit))
		if !y.Player.Loss.Is(0) {
			t.Errorf("%s: y pays for a constraint that it is not in", name)
		}
		in, at := d.Bind(t), append([]float64{3, 1}, c.prices...)
		field := make([]float64, len(at))
		if err := gametest.Must(in.Field(t.Context()))(t).Eval(t.Context(), at, field); err != nil {
			t.Fatal(err)
		}
		gametest.Near(t, name+": field", field, c.field, 0)
		gametest.Near(t, name+": price", d.Game.Named(at)[2].Data, []float64{c.price}, 0)
		violation := gametest.Must(analysis.NewJudge(in, 1e-8).At(at, 1).Violation(t.Context()))(t)
		gametest.Near(t, name+": violation", []float64{violation}, []float64{c.violation}, 0)
	}
}

func TestEachEntryOfAMatrixConstraintHasItsOwnPrice(t *testing.T) {
	d := gametest.New()
	x := d.Player("x", d.Box(0, 9), 2, 2)
	axes := d.NewAxes([]int{2, 2})
	limit := game.Constraint{Value: d.At(x.Var, axes...), Hi: d.Const(1)}
	d.Game.Constrain(game.NewMultiplier(d.Graph, "cap", result.Position{}, axes, limit))
	field := make([]float64, 8)
	if err := gametest.Must(d.Bind(t).Field(t.Context()))(t).Eval(t.Context(), []float64{1, 2, 3, 4, 5, 6, 7, 8}, field); err != nil {
		t.Fatal(err)
	}
	gametest.Near(t, "field", field, []float64{5, 6, 7, 8, 0, -1, -2, -3}, 0)
}
