package game

import (
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/ir"
)

// SetKind names a family of closed convex sets.
type SetKind = sets.Kind

// The kinds of set. A box constrains each entry alone. The others constrain
// blocks: the runs along a variable's last axis, or a ragged member's entries.
const (
	Box     = sets.Box     // Lo <= x <= Hi
	Simplex = sets.Simplex // x >= 0, Σx = Total
	Budget  = sets.Budget  // x >= 0, Σx <= Total
	Ball    = sets.Ball    // |x - Centre| <= Radius
)

// Set is a variable's action set: a Kind, with those of Lo, Hi, Total, Centre and
// Radius that it uses. They are formulas of the variable's Axes and of parameters;
// Total and Radius are the same throughout a block.
type Set = sets.Set

// Values holds a number for each entry of a variable, or one for all of them.
// Its method At returns the number for an entry.
type Values = sets.Values

func (s Space) kind() *sets.Row { return sets.Of(s.Set.Kind) }

// layout returns what the formulas of a set need to know of the variable.
func (s Space) layout() sets.Space {
	return sets.Space{
		Graph: s.Graph, Set: s.Set, Block: s.Block,
		Along: s.blockAxes(), Blocks: ir.Volume(s.BlockIndex()), Ragged: s.Ragged,
	}
}

// Project returns the point of the set nearest to y. A NaN in y stays NaN.
func (s Space) Project(y *ir.Node) *ir.Node { return s.kind().Nearest(s.layout(), y) }

// Centre returns the default start: the middle of the set, 1 inside a one-sided
// bound, or 0 on the reals.
func (s Space) Centre() *ir.Node { return s.kind().Middle(s.layout()) }

// Bounds returns the smallest box that holds the set.
func (s Space) Bounds() (lo, hi *ir.Node) { return s.kind().Bounds(s.layout()) }

// Contains returns the condition that x lies in the set, to within rounding. It
// is the same for all entries of a block, unless an entry alone is at fault.
func (s Space) Contains(x *ir.Node) *ir.Node { return s.kind().Contains(s.layout(), x) }

// Minimiser returns the point p of the set with the least ⟨c, p⟩, ties going to
// the lowest index or bound. It is infinite where the set is unbounded.
func (s Space) Minimiser(c *ir.Node) *ir.Node { return s.kind().Minimiser(s.layout(), c) }

// Centred returns c without the part that no move inside the set can feel: on a
// simplex, less its block's mean.
func (s Space) Centred(c *ir.Node) *ir.Node {
	if !s.kind().FixedSum {
		return c
	}
	g := s.Graph
	return g.Sub(c, g.Mul(s.Block(ir.OpAdd, c), g.Recip(s.Block(ir.OpAdd, g.Const(1)))))
}
