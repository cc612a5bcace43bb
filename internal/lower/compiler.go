package lower

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// compiler lowers definitions and expressions onto one graph, making a unit.
type compiler struct {
	*request
	*unit
	frame  frame
	faults []fault // of the expressions being lowered; see faults.go
	sites  *sites  // nil unless a game is being compiled

	inputOf  map[key]*input
	position map[*ir.Var]int        // in unit.inputs
	sources  map[*ir.Var]Need       // what the round, the actions and the statistics stand for
	sides    map[*ir.Var]game.Space // the variables of two-sided constraints
	readings map[*ir.Node]motion
	slots    map[[2]int]*ir.Axis
	formulas map[key]named // the lets and losses lowered so far
	players  map[*definition]*game.Player
	needs    map[Need]*ir.Var

	sizes    map[*definition]int // of functions, expanded
	expanded int                 // nodes that calls of functions have added
	lowered  int                 // expressions so far
	drawn    int                 // calls of random functions so far
}

// frame is the scope of the expression being lowered.
type frame struct {
	locals   *local
	guard    *ir.Node                      // the condition under which the expression counts
	doubtful bool                          // it is part of a let that was reached under a further guard
	tables   map[*syntax.Call]result.Value // of the definition that it is part of
	draws    string                        // the name that fixes random draws; empty where there may be none
	call     *syntax.Call                  // the outermost call being inlined
	block    *blockScope                   // inside a learner's body
}

// named is a value with the faults that each use of it incurs.
type named struct {
	value
	faults []fault
}

// hidden begins the name of an index that the compiler made up, which no script
// can write and no message shows.
const hidden = "#"

// local is a function's argument, a binder's index or a name in a learner block.
type local struct {
	name string
	named
	axis  *ir.Axis // of an index
	outer *local
}

func (f *frame) bind(name string, n named) { f.locals = &local{name: name, named: n, outer: f.locals} }

func (f *frame) bindIndex(name string, axis *ir.Axis, node *ir.Node) {
	f.bind(name, named{value: value{node: node}})
	f.locals.axis = axis
}

func (f *frame) find(name string) *local {
	l := f.locals
	for l != nil && l.name != name {
		l = l.outer
	}
	return l
}

// occursIn reports whether an expression names any local.
func (f *frame) occursIn(e syntax.Expr) bool {
	for part := range descendants(e) {
		if name, ok := part.(*syntax.Name); ok && f.find(name.Name) != nil {
			return true
		}
	}
	return false
}

// indices returns the binders' indices in scope, outermost first.
func (f *frame) indices() []*local {
	var list []*local
	for l := f.locals; l != nil; l = l.outer {
		if l.axis != nil {
			list = append(list, l)
		}
	}
	slices.Reverse(list)
	return list
}

// compiler returns a compiler on a new graph.
func (s *request) compiler() *compiler {
	g := ir.NewGraph()
	g.Limit(s.opt.Limits.Nodes, levelsPerDepth*s.opt.Limits.Depth)
	return s.compilerOn(g, g.NewVar("t"))
}

func (s *request) compilerOn(g *ir.Graph, round *ir.Var) *compiler {
	return &compiler{
		request:  s,
		unit:     &unit{graph: g, limits: s.opt.Limits, round: round, uses: map[key]*definition{}, literals: ir.Env{}},
		frame:    frame{guard: g.Const(1)},
		inputOf:  map[key]*input{},
		position: map[*ir.Var]int{},
		sources:  map[*ir.Var]Need{round: {Kind: NeedRound}},
		sides:    map[*ir.Var]game.Space{},
		readings: map[*ir.Node]motion{},
		slots:    map[[2]int]*ir.Axis{},
		formulas: map[key]named{},
		players:  map[*definition]*game.Player{},
		needs:    map[Need]*ir.Var{},
		sizes:    map[*definition]int{},
	}
}

// watch stops the graph if the context ends before stop is called.
func (c *compiler) watch() (stop func()) { return c.graph.Watch(c.ctx) }

// finish returns the unit, with a check for each fault that remains.
func (c *compiler) finish(at syntax.Node) *unit {
	c.settle(0)
	must(at, c.graph.Err())
	return c.unit
}

// lookup returns a definition or nil, and notes that the unit relies on it.
func (c *compiler) lookup(k key) *definition {
	def := c.defs[k]
	if !def.isData() {
		c.uses[k] = def
	}
	return def
}

// inside gives a definition's own formulas a scope in which no local is known,
// until leave is called.
func (c *compiler) inside(def *definition) (leave func()) {
	outer := c.frame
	c.frame = frame{guard: c.graph.Const(1), tables: def.tables}
	return func() { c.frame = outer }
}

// motion is a set of the ways in which a formula may change.
type motion uint8

const (
	withRound motion = 1 << iota
	withActions
	withPrevious
	withResults
	withLearning // a learner's gradient, start and states

	constant motion = 0
)

func (c *compiler) motionOf(v *ir.Var) motion {
	_, isParam := c.position[v]
	_, isLiteral := c.literals[v]
	need, isNeed := c.sources[v]
	switch {
	case isParam || isLiteral:
		return constant
	case !isNeed:
		return withLearning
	}
	switch need.Kind {
	case NeedRound:
		return withRound
	case NeedAction:
		return withActions
	case NeedPrevious:
		return withPrevious
	}
	return withResults
}

// reads returns the ways in which a formula changes.
func (c *compiler) reads(n *ir.Node) motion {
	if n == nil || n.Op <= ir.OpIota {
		return constant
	}
	m, known := c.readings[n]
	if known {
		return m
	}
	if n.Op == ir.OpInput {
		m = c.motionOf(n.Var)
	}
	for _, arg := range n.Args {
		m |= c.reads(arg)
	}
	if n.Op == ir.OpLoad {
		m |= c.reads(n.Tensor.Body) | c.reads(n.Tensor.Key)
	}
	c.readings[n] = m
	return m
}

// culprit names something through which a formula changes in a way that is not
// allowed, or returns "".
func (c *compiler) culprit(n *ir.Node, allowed motion) string {
	if c.reads(n)&^allowed == 0 {
		return ""
	}
	for _, v := range ir.Inputs(n) {
		switch c.motionOf(v) &^ allowed {
		case constant:
		case withRound:
			return "the round t"
		case withActions:
			return "the action " + v.Name
		default:
			return v.Name
		}
	}
	return ""
}
