// Package game describes a continuous game: its players, their action sets and
// their losses, as formulas of package ir.
package game

import (
	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Game is a game with its parameters left open: an ir.Env supplies them. It does
// not change once built, and is safe for concurrent use.
type Game struct {
	Graph   *ir.Graph
	Round   *ir.Var // t, from 1
	Players []*Player
	Sites   []Site
	// MaxElements is the most entries that a compiled program may keep in one
	// array. 0 means no limit.
	MaxElements int

	cache
}

// cache keeps the programs and proofs that do not depend on the parameters.
type cache struct{ memo.Table }

// Role says how a player chooses its actions.
type Role uint8

// The roles.
const (
	Learning   Role = iota // minimises its loss
	Scripted               // plays Variable.Script
	Multiplier             // the price of a constraint, learnt like an action
)

// Player is one player, or a family of them that share their formulas.
type Player struct {
	Name string
	Role Role
	// Member runs over a family. It is nil for a single player. Each entry of a
	// constraint's price is a member of its own, in row-major order.
	Member    *ir.Axis
	Variables []*Variable
	// Loss is a formula of Member alone, and includes the price terms of the
	// constraints that bind the player. A scripted player may have none.
	Loss *ir.Node
	// Constraint is what a Multiplier prices. A two-sided constraint has two
	// variables, one for each side, and Game.Price is their difference.
	Constraint *Constraint
	Pos        result.Position // of the loss, or else of the declaration
}

// Variable is an array of actions, of one player or of a whole family.
type Variable struct {
	Var *ir.Var
	// Axes has one axis for each dimension of Var. For a family of equal
	// members, the first is the player's Member.
	Axes []*ir.Axis
	// Owner is the member, from 0, that owns each entry, as a formula of Axes
	// and parameters. It is nil for a single player.
	Owner *ir.Node
	// Ragged marks members of different sizes: Var is one vector, and each
	// member's entries are one block of the set.
	Ragged bool
	Set    Set
	Start  *ir.Node // a formula of Axes and parameters; nil means the set's centre
	// Script is a scripted player's action: a formula of Axes, the round,
	// parameters and any variable's Previous.
	Script *ir.Node
	// Previous holds the action of the round before, or the start. It is nil if
	// nothing reads it.
	Previous *ir.Var
	// The places of the declaration, the start and the script, for errors.
	Pos, StartPos, ScriptPos result.Position
}

// Constraint is Lo <= Value <= Hi, as formulas of the price's Axes. A side that
// is absent is nil, and an equality has the same node on both.
type Constraint struct {
	Value, Lo, Hi *ir.Node
}

// Site is a sub-expression of a loss that can be undefined, kept so that a
// failure can be explained in the user's words.
type Site struct {
	Pos   result.Position
	Text  string
	Op    ir.Op
	Args  []*ir.Node // its operands, with whatever axes are free where it stands
	Guard *ir.Node   // the condition under which it counts
}
