package game

import "github.com/gamesh/gamesh/ir"

// Space builds formulas over one variable's action set. Unless a method says
// otherwise, its arguments and results are formulas of the variable's Axes.
type Space struct {
	*Variable
	Player *Player
	Graph  *ir.Graph
}

// Space returns the space of one of a player's variables.
func (g *Game) Space(p *Player, v *Variable) Space { return Space{v, p, g.Graph} }

// Spaces returns the space of each of a player's variables.
func (g *Game) Spaces(p *Player) []Space {
	spaces := make([]Space, len(p.Variables))
	for k, v := range p.Variables {
		spaces[k] = g.Space(p, v)
	}
	return spaces
}

// Members returns how many players p stands for.
func (p *Player) Members() int { return ir.Volume(p.Axes()) }

// Axes returns the axes of an array with one entry for each member: none for a
// single player.
func (p *Player) Axes() []*ir.Axis {
	if p.Member == nil {
		return nil
	}
	return []*ir.Axis{p.Member}
}

// Action returns the variable's entries.
func (s Space) Action() *ir.Node { return s.At(s.Var) }

// At returns the entries of any array of the variable's shape.
func (s Space) At(v *ir.Var) *ir.Node { return s.Graph.At(v, s.Axes...) }

// Array returns a formula as an array of the variable's shape.
func (s Space) Array(body *ir.Node) ir.Array { return ir.Array{Axes: s.Axes, Body: body} }

// firstAction returns the action of round 1.
func (s Space) firstAction() *ir.Node {
	if s.Start != nil {
		return s.Start
	}
	return s.Centre()
}

// byRow reports whether each member owns one position of the first axis.
func (s Space) byRow() bool { return len(s.Axes) > 0 && s.Axes[0] == s.Player.Member }

// PerMember reduces body over the entries that each member owns. The result is
// a formula of the player's Member.
func (s Space) PerMember(op ir.Op, body *ir.Node) *ir.Node {
	g := s.Graph
	switch {
	case s.Player.Member == nil:
		return g.Reduce(op, body, s.Axes...)
	case s.byRow():
		return g.Reduce(op, body, s.Axes[1:]...)
	}
	owned := g.Equal(s.Owner, g.Iota(s.Player.Member))
	return g.Reduce(op, g.Select(owned, body, g.Const(op.Identity())), s.Axes...)
}

// Spread gives each entry its owner's value of a formula of the player's Member.
func (s Space) Spread(perMember *ir.Node) *ir.Node {
	if s.Player.Member == nil || s.byRow() {
		return perMember
	}
	return s.Graph.Index(ir.Array{Axes: s.Player.Axes(), Body: perMember}, s.Owner)
}

// BlockIndex returns the axes of an array with one entry for each block. A block
// is a run along the last axis, or all that a ragged member owns.
func (s Space) BlockIndex() []*ir.Axis {
	if s.Ragged {
		return s.Player.Axes()
	}
	return s.Axes[:len(s.Axes)-len(s.blockAxes())]
}

// PerBlock reduces body over each block. The result is a formula of BlockIndex.
func (s Space) PerBlock(op ir.Op, body *ir.Node) *ir.Node {
	if s.Ragged {
		return s.PerMember(op, body)
	}
	return s.Graph.Reduce(op, body, s.blockAxes()...)
}

// FromBlocks gives each entry its block's value of a formula of BlockIndex.
func (s Space) FromBlocks(perBlock *ir.Node) *ir.Node {
	if s.Ragged {
		return s.Spread(perBlock)
	}
	return perBlock
}

// Block gives each entry the reduction of body over its block.
func (s Space) Block(op ir.Op, body *ir.Node) *ir.Node { return s.FromBlocks(s.PerBlock(op, body)) }

// SumBlocks adds up a formula of BlockIndex over the blocks of each member.
func (s Space) SumBlocks(perBlock *ir.Node) *ir.Node {
	return s.Graph.Sum(perBlock, s.BlockIndex()[len(s.Player.Axes()):]...)
}

// blockAxes returns the axis along which blocks run. A variable that is one
// number for each member has none.
func (s Space) blockAxes() []*ir.Axis {
	if last := len(s.Axes) - 1; last >= 0 && s.Axes[last] != s.Player.Member {
		return s.Axes[last:]
	}
	return nil
}

// Uniform reports whether a formula plainly has one value throughout each block.
func (s Space) Uniform(n *ir.Node) bool { return !n.UsesAny(s.blockAxes()) }
