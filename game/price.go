package game

import (
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// A two-sided constraint has a variable for each side, and users see one signed
// price: the upper side's less the lower side's. This file converts both ways.

// TwoSided reports whether p prices both sides of a constraint.
func (p *Player) TwoSided() bool { return p.Role == Multiplier && len(p.Variables) == 2 }

// Price returns the price that users see of a multiplier's constraint, given what
// to read of each side, such as Space.Action.
func (g *Game) Price(m *Player, read func(Space) *ir.Node) ir.Array {
	sides := g.Spaces(m)
	price := read(sides[0])
	if m.TwoSided() {
		price = g.Graph.Sub(price, read(sides[1]))
	}
	return sides[0].Array(price)
}

// FromNamed returns the variable's value when its name has that value. The two
// differ only for a side of a two-sided constraint, which takes its part.
func (s Space) FromNamed(value *ir.Node) *ir.Node {
	if !s.Player.TwoSided() {
		return value
	}
	g := s.Graph
	return g.Apply(ir.OpMax, g.Const(0), g.Mul(g.Const(s.sign()), value))
}

// SetNamed is FromNamed in numbers. It writes the variable's entries of a joint vector.
func (p Part) SetNamed(joint []float64, values Values) {
	entries, split := p.Of(joint), p.Player.TwoSided()
	for k := range entries {
		if entries[k] = values.At(k); split {
			entries[k] = max(0, p.sign()*entries[k])
		}
	}
}

// sign returns how the variable counts towards the value of its name.
func (s Space) sign() float64 {
	if s.Player.TwoSided() && s.Variable == s.Player.Variables[1] {
		return -1
	}
	return 1
}

// SignedPrices rewrites formulas so that the first side of each two-sided
// constraint carries its whole signed price, which is what its name means.
func (g *Game) SignedPrices() func(*ir.Node) *ir.Node {
	lower := map[*ir.Var]ir.Array{}
	for _, part := range g.Parts() {
		if part.sign() < 0 {
			lower[part.Var] = part.Array(g.Graph.Const(0))
		}
	}
	return g.Graph.Inliner(lower)
}

// Named is an array of actions as users know it.
type Named struct {
	Name   string
	Player *Player
	Shape  []int
	Data   []float64
}

// Named splits a joint action, or an average of them, by the names that users
// gave. The two sides of a constraint become one signed price; all other data
// is shared with joint.
func (g *Game) Named(joint []float64) []Named {
	var named []Named
	for _, part := range g.Parts() {
		data := part.Of(joint)
		if part.sign() > 0 {
			named = append(named, Named{part.Var.Name, part.Player, part.Var.Shape, data})
			continue
		}
		price := &named[len(named)-1]
		price.Data = slices.Clone(price.Data)
		for k, lower := range data {
			price.Data[k] -= lower
		}
	}
	return named
}
