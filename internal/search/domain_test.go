package search

import (
	"slices"
	"testing"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/ir"
)

func TestMembersWithSeveralVariablesAreProjectedBlockByBlock(t *testing.T) {
	draft := gametest.New()
	first := draft.Family("a", draft.Box(0, 1), 2)
	for _, v := range []*game.Variable{
		{Var: draft.NewVar("b", 2), Set: draft.Box(-3, 3)},
		{Var: draft.NewVar("c", 2, 2, 2), Set: draft.Sized(game.Simplex, 1)},
	} {
		v.Axes, v.Owner = append([]*ir.Axis{first.Player.Member}, draft.NewAxes(v.Var.Shape[1:])...), first.Owner
		first.Player.Variables = append(first.Player.Variables, v)
	}
	d := NewDomain(draft.Bind(t).Regions, &Pool{})
	if want := []int{0, 2, 4, 5, 6, 7, 1, 3, 8, 9, 10, 11}; !slices.Equal(d.Order, want) {
		t.Errorf("order = %v, want %v", d.Order, want)
	}
	y := []float64{5, 5, 1, 1, 9, 0, -5, -5, 0, 9, 2, 2}
	d.Project(y)
	gametest.Near(t, "projection", y, []float64{1, 3, 0.5, 0.5, 1, 0, 0, -3, 0, 1, 0.5, 0.5}, 1e-15)
}
