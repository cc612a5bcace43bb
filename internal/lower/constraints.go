package lower

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

// multiplier lowers a constraint and returns the player who prices it.
func (c *compiler) multiplier(stmt *syntax.Constraint) *game.Player {
	rel := stmt.Relation
	outer := c.bindAll(stmt.Indices, c.declaredIndex)
	sides := make([]value, len(rel.Operands))
	moves := constant
	for k, e := range rel.Operands {
		sides[k] = c.numbers(e)
		c.requireFixed(e, sides[k].node, withRound|withActions, "a constraint")
		moves |= c.reads(sides[k].node)
	}
	inner := c.graph.NewAxes(common(rel, string(rel.Ops[0]), sides...))
	axes := slices.Concat(outer, inner)
	switch {
	case ir.Size(c.sized(stmt.Name, ir.Lens(axes))) == 0:
		panic(errorAt(stmt.Name, "the constraint %s has no entries", stmt.Name.Name))
	case moves&withActions == 0:
		panic(errorAt(rel, "the constraint %s involves no player's action", stmt.Name.Name).Hintf("assert checks a condition on data"))
	}
	nodes := make([]*ir.Node, len(sides))
	for k, side := range sides {
		nodes[k] = c.graph.Rename(c.array(side), inner[:len(side.shape)])
	}
	m := game.NewMultiplier(c.graph, stmt.Name.Name, stmt.Name.Pos(), axes, relation(rel.Ops[0], nodes))
	if m.TwoSided() {
		for _, side := range c.game(nil).Spaces(m) {
			c.sides[side.Var] = side
		}
	}
	return m
}

// relation returns the constraint that has op between each of two or three sides.
func relation(op syntax.Op, sides []*ir.Node) game.Constraint {
	switch {
	case len(sides) == 3 && op == syntax.LessEq:
		return game.Constraint{Lo: sides[0], Value: sides[1], Hi: sides[2]}
	case len(sides) == 3:
		return game.Constraint{Hi: sides[0], Value: sides[1], Lo: sides[2]}
	case op == syntax.LessEq:
		return game.Constraint{Value: sides[0], Hi: sides[1]}
	case op == syntax.GreaterEq:
		return game.Constraint{Value: sides[0], Lo: sides[1]}
	}
	return game.Constraint{Value: sides[0], Lo: sides[1], Hi: sides[1]}
}
