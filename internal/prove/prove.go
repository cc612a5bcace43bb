// Package prove establishes facts about formulas from their structure: their
// range, where they are defined, and whether they are linear or convex.
//
// Every answer errs on the side of ignorance: false means "not proved". Proofs
// hold up to rounding, and speak of the points where a formula is defined.
package prove

import (
	"sync"

	"github.com/gamesh/gamesh/ir"
)

// Set is what is known of a variable whose value is left open.
type Set struct {
	Entries Interval // holds every entry
	// Total, unless it is zero, says that each run along the last axis is a
	// simplex, and holds the sums of those runs.
	Total Interval
}

func (s Set) simplex() bool { return s.Total != Interval{} }

// Prover reasons about formulas for one choice of parameters. It remembers its
// work, and belongs to one goroutine.
type Prover struct {
	g      *ir.Graph
	env    ir.Env
	sets   map[*ir.Var]Set
	ranges map[*ir.Node]Interval
	data   map[*ir.Var]Interval
	opens  map[*ir.Node]bool
	faults map[*ir.Node]*ir.Node
	spare  float64 // operations left for evaluating formulas of data
}

// New returns a prover. A variable ranges over its set if it has one, else has
// its value in env, else may be any finite number.
func New(g *ir.Graph, env ir.Env, sets map[*ir.Var]Set) *Prover {
	const evaluationBudget = 1e6
	return &Prover{
		g: g, env: env, sets: sets, spare: evaluationBudget,
		ranges: map[*ir.Node]Interval{}, data: map[*ir.Var]Interval{}, opens: map[*ir.Node]bool{},
		faults: map[*ir.Node]*ir.Node{},
	}
}

// open reports whether n reads a variable whose value is not known.
func (p *Prover) open(n *ir.Node) bool {
	open, known := p.opens[n]
	if !known {
		if n.Op == ir.OpInput {
			_, ranges := p.sets[n.Var]
			open = ranges || p.env[n.Var] == nil
		}
		for _, operand := range n.Operands() {
			open = open || p.open(operand)
		}
		p.opens[n] = open
	}
	return open
}

// Loss is a formula as a function of some variables. It caches what does not
// depend on parameters, so keep it with the game. It is safe for concurrent use.
type Loss struct {
	g       *ir.Graph
	formula *ir.Node
	member  *ir.Axis
	own     []*ir.Var
	linear  bool

	mu       sync.Mutex
	hessians map[*ir.Node][]ir.Array
}

// NewLoss returns formula as a function of the variables own. OpGiven holds
// nothing fixed here: a game's Deviation keeps own out of it.
//
// Each entry along the formula's free axes is a function of its own. A member
// axis, if not nil, promises that entry i reads only row i of each variable.
func NewLoss(g *ir.Graph, formula *ir.Node, member *ir.Axis, own ...*ir.Var) *Loss {
	degree := Degrees(own...)
	formula = collected(g, Unshifted(g, formula), degree)
	return &Loss{
		g: g, formula: formula, member: member, own: own,
		linear: degree(formula) <= 1, hessians: map[*ir.Node][]ir.Array{},
	}
}

// Unshifted returns n without the shifts that keep softmax and logsumexp from
// overflowing. They cancel, so in exact arithmetic it is the same function.
func Unshifted(g *ir.Graph, n *ir.Node) *ir.Node {
	return g.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
		if n.Op == ir.OpDetach {
			return g.Const(0)
		}
		if !n.Contains(ir.OpDetach) {
			return n
		}
		return nil
	})(n)
}

// Linear reports whether the loss is affine in its variables, whatever the parameters.
func (l *Loss) Linear() bool { return l.linear }

// rowShape returns the shape of the part of v that one member reads.
func (l *Loss) rowShape(v *ir.Var) []int {
	if l.member != nil {
		return v.Shape[1:]
	}
	return v.Shape
}

// dimension returns the number of entries that one member reads.
func (l *Loss) dimension() int {
	size := 0
	for _, v := range l.own {
		size += ir.Size(l.rowShape(v))
	}
	return size
}
