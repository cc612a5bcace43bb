package learners

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// Vector is a point or a gradient of one player or family: for each of its
// variables, a formula of that variable's Axes.
type Vector []*ir.Node

// State is an array that a learner keeps from round to round.
type State struct {
	Var  *ir.Var
	Axes []*ir.Axis
	// Value reads the state as it is when the round is played. First is what it
	// holds in round 1, and Next what it holds in the round after: a formula
	// of states, the gradient and the round. All are formulas of Axes.
	Value, First, Next *ir.Node
}

// Inputs names the arrays that learners read of one variable. Whoever compiles
// their formulas supplies these.
type Inputs struct {
	Gradient *ir.Var // at what was just played
	Start    *ir.Var
	// Even is a scalar condition: that Start is the same throughout each block.
	// It allows a cheaper formula, and is always safe to leave at 0.
	Even *ir.Var
}

// Memory holds the states of all that learns for one player or family, so that
// its learners and its statistics can share them.
type Memory struct {
	Graph           *ir.Graph
	Player          *game.Player
	Spaces          []game.Space
	Round           *ir.Node
	Inputs          []Inputs // for each of Spaces
	Start, Gradient Vector

	game     *game.Game
	states   []*State
	byValue  map[*ir.Node]*State
	logs     map[*State]logState
	logits   map[*ir.Node]logits // of the points that entropic steps have made
	inside   map[*ir.Node]bool   // points known to be in their set
	steps    map[*ir.Node]bool   // formulas known to be positive, and uniform in a block
	baseline map[int]*State
}

// NewMemory returns an empty memory for a player.
func NewMemory(g *game.Game, p *game.Player) *Memory {
	m := &Memory{
		game: g, Graph: g.Graph, Player: p, Spaces: g.Spaces(p), Round: g.Graph.Input(g.Round),
		byValue: map[*ir.Node]*State{}, logs: map[*State]logState{}, logits: map[*ir.Node]logits{},
		inside: map[*ir.Node]bool{}, steps: map[*ir.Node]bool{}, baseline: map[int]*State{},
	}
	for _, s := range m.Spaces {
		in := Inputs{g.Graph.NewVar("g", s.Var.Shape...), g.Graph.NewVar("x1", s.Var.Shape...), g.Graph.NewVar("even")}
		m.Inputs = append(m.Inputs, in)
		m.Gradient, m.Start = append(m.Gradient, s.At(in.Gradient)), append(m.Start, s.At(in.Start))
		m.inside[s.At(in.Start)] = true
	}
	return m
}

// NewState declares a state, which stays as it is until its Next is set. For a
// family, each member must have entries of its own: use the Axes of a Space, or
// axes that begin with the player's.
func (m *Memory) NewState(name string, first ir.Array) *State {
	v := m.Graph.NewVar(name, first.Shape()...)
	value := m.Graph.At(v, first.Axes...)
	s := &State{Var: v, Axes: first.Axes, Value: value, First: first.Body, Next: value}
	m.states, m.byValue[value] = append(m.states, s), s
	return s
}

// States returns every state declared so far, whether or not anything reads it.
func (m *Memory) States() []*State { return m.states }

// Each returns the vector of what f makes for each variable.
func (m *Memory) Each(f func(k int, s game.Space) *ir.Node) Vector {
	v := make(Vector, len(m.Spaces))
	for k, s := range m.Spaces {
		v[k] = f(k, s)
	}
	return v
}

// keep declares a state in the shape of the action. Its next value is what
// update makes of the present one.
func (m *Memory) keep(name string, first Vector, update func(now Vector) Vector) Vector {
	now := m.Each(func(k int, s game.Space) *ir.Node { return m.NewState(name, s.Array(first[k])).Value })
	for k, next := range update(now) {
		m.byValue[now[k]].Next = next
	}
	return now
}

func (m *Memory) zero() Vector {
	return m.Each(func(int, game.Space) *ir.Node { return m.Graph.Const(0) })
}

// last returns the gradient of the round before, which is 0 in round 1.
func (m *Memory) last() Vector {
	return m.keep("last", m.zero(), func(Vector) Vector { return m.Gradient })
}

// sum returns the state that adds up a term over the rounds. It is declared only
// if no learner keeps that sum already.
func (m *Memory) sum(name string, term ir.Array) *State {
	for _, s := range m.states {
		if s.First.Is(0) && slices.Equal(s.Axes, term.Axes) && s.Next == m.Graph.Add(s.Value, term.Body) {
			return s
		}
	}
	s := m.NewState(name, ir.Array{Axes: term.Axes, Body: m.Graph.Const(0)})
	s.Next = m.Graph.Add(s.Value, term.Body)
	return s
}

// Relative returns the gradient, on a simplex less the loss per unit of mass of
// the round before. Nothing on a simplex depends on that shift, but without it a
// large constant in the payoffs would fill a running sum and leave no digits.
func (m *Memory) Relative() Vector {
	g := m.Graph
	return m.Each(func(k int, s game.Space) *ir.Node {
		if s.Set.Kind != game.Simplex {
			return m.Gradient[k]
		}
		if m.baseline[k] == nil {
			m.baseline[k] = m.NewState("baseline", ir.Array{Axes: s.BlockIndex(), Body: g.Const(0)})
		}
		base := m.baseline[k]
		relative := g.Sub(m.Gradient[k], s.FromBlocks(base.Value))
		base.Next = g.Add(base.Value, s.PerBlock(ir.OpAdd, g.Mul(relative, share(s))))
		return relative
	})
}

// share returns the action on a simplex as probabilities, or 0 if its total is.
func share(s game.Space) *ir.Node {
	g, total := s.Graph, s.Set.Total
	return g.Mul(s.Action(), g.Where(g.Less(g.Const(0), total), g.Recip(total)))
}

// Total returns the sum of a vector over the rounds before this one.
func (m *Memory) Total(term Vector) Vector {
	return m.Each(func(k int, s game.Space) *ir.Node { return m.sum("total", s.Array(term[k])).Value })
}
