package game

import (
	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/ir"
)

// Gradient returns the gradient of p's loss in one of its variables, as a
// formula of v.Axes. Each entry is differentiated in its own member's loss.
func (g *Game) Gradient(p *Player, v *Variable) *ir.Node {
	return g.Space(p, v).Gradient(p.Loss, v.Var)
}

// Gradient is Game.Gradient for any formula of the player's Member, in the space's
// variable or in a stand-in for it, such as the one that a Deviation plays.
func (s Space) Gradient(loss *ir.Node, in *ir.Var) *ir.Node {
	target := autodiff.Target{Var: in, Axes: s.Axes, Owner: map[*ir.Axis]*ir.Node{s.Player.Member: s.Owner}}
	return autodiff.Gradient(s.Graph, loss, target)
}
