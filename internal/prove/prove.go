// Package prove establishes facts about formulas from their structure: their
// range, where they are defined, and whether they are linear or convex.
//
// Every answer errs on the side of ignorance: "false" means "not proved".
package prove

import (
	"context"
	"math"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// Interval holds the numbers from Lo to Hi. An infinite end means no bound.
type Interval struct{ Lo, Hi float64 }

// Set is what is known of a variable whose value is left open.
type Set struct {
	Entries Interval // holds every entry
	// Total, if positive, says that each run along the last axis has a fixed
	// sum of at least that much, as on a simplex.
	Total float64
}

// Prover reasons about formulas for one choice of parameters. It remembers its
// work, and belongs to one goroutine.
type Prover struct {
	g    *ir.Graph
	env  ir.Env
	sets map[*ir.Var]Set
}

// New returns a prover. A variable ranges over its set if it has one, else has
// its value in env, else may be any finite number.
func New(g *ir.Graph, env ir.Env, sets map[*ir.Var]Set) *Prover {
	return &Prover{g: g, env: env, sets: sets}
}

// Range returns an interval that holds every entry of n, where n is defined.
func (p *Prover) Range(_ *ir.Node) Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Undefined returns a condition, with the free axes of n, that holds where n is
// undefined. It is the constant 0 if ranges prove that n never is.
func (p *Prover) Undefined(n *ir.Node) *ir.Node {
	return p.g.NotEqual(p.g.Sub(n, n), p.g.Const(0))
}

// Loss is a formula as a function of some variables. It caches what does not
// depend on parameters, so keep it with the game. It is safe for concurrent use.
type Loss struct {
	formula *ir.Node
	own     []*ir.Var
}

// NewLoss returns formula as a function of the variables own. For a family, the
// formula has the member's axis free and must read only that member's entries
// of own, as a game's Deviation does. What is under OpGiven is held fixed.
func NewLoss(_ *ir.Graph, formula *ir.Node, own ...*ir.Var) *Loss {
	return &Loss{formula: formula, own: slices.Clone(own)}
}

// Linear reports whether the loss is affine in its variables, whatever the parameters.
func (l *Loss) Linear() bool { return !ir.Reader(l.own...)(l.formula) }

// Convex reports whether the loss is convex in its variables throughout their
// sets, for all values of the other variables.
func (p *Prover) Convex(_ context.Context, l *Loss) bool { return l.Linear() }
