package game

import (
	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/ir"
)

// Gradient returns the gradient of p's loss in one of its variables, as a
// formula of v.Axes. Each entry is differentiated in its own member's loss.
func (g *Game) Gradient(p *Player, v *Variable) *ir.Node {
	type key struct {
		loss *ir.Node // p may be a copy with another
		*Variable
	}
	gradient, _ := Cached(g, key{p.Loss, v}, func() (*ir.Node, error) {
		target := autodiff.Target{Var: v.Var, Axes: v.Axes, Owner: map[*ir.Axis]*ir.Node{p.Member: v.Owner}}
		return autodiff.Gradient(g.Graph, p.Loss, target), nil
	})
	return gradient
}
