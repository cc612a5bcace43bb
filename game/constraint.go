package game

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// NewMultiplier returns the player who prices a constraint with those axes. It
// starts at 0. Game.Constrain adds it to a game.
//
// An equality has one real price, and an inequality one that is not negative. A
// two-sided constraint has one of those for each side, which keeps every loss
// smooth; its signed price is the upper side's less the lower side's.
func NewMultiplier(g *ir.Graph, name string, pos result.Position, axes []*ir.Axis, c Constraint) *Player {
	p := &Player{Name: name, Role: Multiplier, Constraint: &c, Pos: pos}
	owner := (*ir.Node)(nil)
	if len(axes) == 1 {
		p.Member, owner = axes[0], g.Iota(axes[0])
	} else if len(axes) > 1 {
		p.Member, owner = g.NewAxis("", ir.Volume(axes)), Position(g, axes)
	}
	for _, side := range c.sides() {
		set := Set{Kind: Box, Lo: g.Const(0), Hi: g.Const(math.Inf(1))}
		if side.equal {
			set.Lo = g.Neg(set.Hi)
		}
		p.Variables = append(p.Variables, &Variable{
			Var: g.NewVar(name, ir.Lens(axes)...), Axes: axes, Owner: owner, Set: set, Start: g.Const(0), Pos: pos,
		})
	}
	return p
}

// Position returns each entry's place, from 0, in a row-major array on the axes.
func Position(g *ir.Graph, axes []*ir.Axis) *ir.Node {
	position := g.Const(0)
	for _, a := range axes {
		position = g.Add(g.Mul(g.Const(float64(a.Len)), position), g.Iota(a))
	}
	return position
}

// side is one priced part of a constraint: sign·(Value − bound) <= 0, or == 0.
type side struct {
	sign  float64
	bound *ir.Node
	equal bool
}

func (c *Constraint) sides() []side {
	if c.Lo == c.Hi {
		return []side{{1, c.Hi, true}}
	}
	return slices.DeleteFunc([]side{{1, c.Hi, false}, {-1, c.Lo, false}}, func(s side) bool { return s.bound == nil })
}

func (s side) excess(g *ir.Graph, value *ir.Node) *ir.Node {
	if s.sign < 0 {
		return g.Sub(s.bound, value)
	}
	return g.Sub(value, s.bound)
}

// Constrain adds a player made by NewMultiplier to a game that is being built
// and has all its other players. Each learning player who appears in the
// constraint pays the price from then on.
func (g *Game) Constrain(m *Player) {
	gr, c := g.Graph, m.Constraint
	moves := ir.Reader(append(g.Vars(), g.Round)...)
	charge := gr.Const(0)
	m.Loss = gr.Const(0)
	for k, side := range c.sides() {
		s := g.Space(m, m.Variables[k])
		if !side.equal && !moves(side.bound) {
			// A bound at infinity never binds. Its price is held at 0.
			binds := gr.NotEqual(side.bound, gr.Const(math.Inf(int(side.sign))))
			side.bound, s.Set.Hi = gr.Where(binds, side.bound), gr.Where(binds, s.Set.Hi)
		}
		term := gr.Mul(s.Action(), side.excess(gr, c.Value))
		charge = gr.Add(charge, gr.Sum(term, s.Axes...))
		m.Loss = gr.Sub(m.Loss, s.PerMember(ir.OpAdd, term))
	}
	appears := inputSet(c.Value, c.Lo, c.Hi)
	for _, p := range g.Players {
		if p.Role == Learning && p.Loss != nil && slices.ContainsFunc(p.Variables, func(v *Variable) bool { return appears[v.Var] }) {
			p.Loss = gr.Add(p.Loss, charge)
		}
	}
	g.Players = append(g.Players, m)
}

// inputSet returns the variables that the roots read.
func inputSet(roots ...*ir.Node) map[*ir.Var]bool {
	set := map[*ir.Var]bool{}
	for _, v := range ir.Inputs(roots...) {
		set[v] = true
	}
	return set
}
