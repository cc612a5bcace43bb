package sets

import "github.com/gamesh/gamesh/ir"

// Formulas is a kind of set in formulas of a variable's axes.
type Formulas interface {
	// Nearest returns the point of the set nearest to y. A NaN in y stays NaN.
	Nearest(s Space, y *ir.Node) *ir.Node
	// Middle returns the default start.
	Middle(s Space) *ir.Node
	// Bounds returns the smallest box that holds the set.
	Bounds(s Space) (lo, hi *ir.Node)
	// Contains returns the condition that x lies in the set, to within rounding.
	Contains(s Space, x *ir.Node) *ir.Node
	// Minimiser returns the point p of the set with the least ⟨c, p⟩.
	Minimiser(s Space, c *ir.Node) *ir.Node
	// Requirements lists what makes the set well defined and not empty.
	Requirements(s Space) []Requirement
	// Outside says why a point that is not in the set is not.
	Outside(s Space, x *ir.Node) Complaint
}

// Space is one variable's set, and how its entries fall into blocks.
type Space struct {
	Graph *ir.Graph
	Set   Set
	// Block gives each entry the reduction of body over its block.
	Block  func(op ir.Op, body *ir.Node) *ir.Node
	Along  []*ir.Axis // the axis along which blocks run, if there is one
	Blocks int
	Ragged bool // the blocks differ in size, and share one axis
}

func (s Space) blockLen() *ir.Node { return s.Block(ir.OpAdd, s.Graph.Const(1)) }

// Complaint is a message about one entry: a format, and a formula for each of
// its verbs.
type Complaint struct {
	Format string
	Values []*ir.Node
}

func complain(format string, values ...*ir.Node) Complaint { return Complaint{format, values} }

// Requirement is a condition on every entry, and what to say where it fails.
type Requirement struct {
	Holds *ir.Node
	Complaint
}

// slack is the relative error that a point may have and still be in its set.
const slack = 1e-9

// atMost returns the condition a <= b, but for an error of slack·scale.
func atMost(g *ir.Graph, a, b, scale *ir.Node) *ir.Node {
	return g.LessEq(a, g.Add(b, g.Mul(g.Const(slack), g.Apply(ir.OpAbs, scale))))
}

// positivePart returns max(a, 0), and keeps a NaN.
func positivePart(g *ir.Graph, a *ir.Node) *ir.Node { return g.Apply(ir.OpUpper, g.Const(0), a) }

func sizeRequirement(g *ir.Graph, name string, size *ir.Node) Requirement {
	holds := g.And(g.Finite(size), g.LessEq(g.Const(0), size))
	return Requirement{holds, complain("needs a finite "+name+" of at least 0, not %s", size)}
}
