package game

import (
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// Part is one variable's place in the joint action: the flat vector that holds
// every player's variables in turn, each in row-major order.
type Part struct {
	Space
	Offset int
}

// Of returns the variable's entries of a joint vector, without copying.
func (p Part) Of(joint []float64) []float64 { return joint[p.Offset:][:p.Var.Size()] }

// Parts returns every variable, in the order of the joint action.
func (g *Game) Parts() []Part {
	var parts []Part
	offset := 0
	for _, p := range g.Players {
		for _, s := range g.Spaces(p) {
			parts = append(parts, Part{s, offset})
			offset += s.Var.Size()
		}
	}
	return parts
}

// Dim returns the length of the joint action.
func (g *Game) Dim() int {
	dim := 0
	for _, v := range g.Vars() {
		dim += v.Size()
	}
	return dim
}

// Vars returns the arrays that hold the actions, in the order of the joint action.
func (g *Game) Vars() []*ir.Var {
	var vars []*ir.Var
	for _, p := range g.Players {
		vars = append(vars, p.vars()...)
	}
	return vars
}

func (p *Player) vars() []*ir.Var {
	vars := make([]*ir.Var, len(p.Variables))
	for k, v := range p.Variables {
		vars[k] = v.Var
	}
	return vars
}

// Varies reports whether the game changes from round to round: a loss reads the
// round, or a player is scripted.
func (g *Game) Varies() bool {
	readsRound := ir.Reader(g.Round)
	return slices.ContainsFunc(g.Players, func(p *Player) bool { return p.Role == Scripted || readsRound(p.Loss) })
}
