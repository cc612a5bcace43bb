package lower

import (
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// datum is the value of a param or a start. Equal pointers mean equal data.
type datum struct {
	result.Value
	from *binding // nil for a value that was given rather than computed
}

// plan is a param compiled but not computed. Shapes are known from plans alone,
// so that data which would pass a limit is refused before any is allocated.
type plan struct {
	shape []int
	typ   result.Type
	unit  *unit // nil for a value that was given
	array ir.Array
	alias *ir.Var // the input whose data the param shares, if it is no more than that
}

// param is what is known of a param, with the epochs in which it was last found
// to be up to date.
type param struct {
	plan               *plan
	datum              *datum
	planned, evaluated int
}

// elements counts the numbers that the param needs beyond its definition's.
func (p param) elements() int {
	if p.plan == nil || p.plan.unit == nil || p.plan.alias != nil {
		return 0
	}
	return elementsOf(p.plan.shape)
}

func (d *Defs) forget(k key) {
	d.held -= d.params[k].elements()
	delete(d.params, k)
}

// plan compiles a param, unless the last plan still fits.
func (s *request) plan(k key, at syntax.Node) *plan {
	p := s.params[k]
	if p.planned == s.epoch {
		return p.plan
	}
	defer s.enter(k, at)()
	if p.plan == nil || p.plan.unit != nil && !s.fits(p.plan.unit) {
		p = param{plan: s.compileParam(k)}
	}
	s.forget(k)
	if err := s.makeRoom(s.defs[k].stmt, p.elements()); err != nil {
		panic(err)
	}
	p.planned = s.epoch
	s.params[k] = p
	s.held += p.elements()
	return p.plan
}

// value computes a param, unless nothing that it reads has changed.
func (s *request) value(k key, at syntax.Node) *datum {
	plan, def := s.plan(k, at), s.defs[k]
	if plan.unit == nil {
		return def.fixed
	}
	p := s.params[k]
	if p.evaluated == s.epoch {
		return p.datum
	}
	var last *binding
	if p.datum != nil {
		last = p.datum.from
	}
	if b := s.bind(plan.unit, last); b != last {
		v := result.Value{Shape: plan.shape, Type: plan.typ, Bound: b.bound(), Data: b.env[plan.alias]}
		if plan.alias == nil {
			v.Data = b.eval(s.ctx, def.stmt, b.env, plan.array)
		}
		p.datum = &datum{v, b}
	}
	p.evaluated = s.epoch
	s.params[k] = p
	return p.datum
}

func (s *request) compileParam(k key) *plan {
	def := s.defs[k]
	stmt := statement[syntax.Param](def)
	if def.fixed != nil && (stmt == nil || len(stmt.Indices) == 0) {
		return &plan{shape: def.fixed.Shape, typ: def.fixed.Type}
	}
	c := s.compiler()
	defer c.watch()()
	c.frame.tables, c.frame.draws = def.tables, k.label()
	var v value
	switch {
	case stmt == nil:
		v = c.startValue(statement[syntax.Assignment](def))
	case def.fixed != nil:
		v = c.overridden(stmt, def.fixed.Value)
	default:
		v = c.declared(stmt.Indices, func() value { return c.expr(stmt.Value) })
		if moving := c.culprit(v.node, constant); moving != "" {
			panic(errorAt(stmt.Value, "param %s depends on %s, but a param is fixed data", k.name, moving).
				Hintf("write let %[1]s = ... for a formula, or keep %[1]s = ... for its present value", k.name))
		}
	}
	a := c.affordable(def.stmt, c.array(v))
	return &plan{shape: v.shape, typ: v.typ, array: a, alias: wholeVar(c.graph, a), unit: c.finish(def.stmt)}
}

// overridden fits a given value to a param that was declared with indices.
func (c *compiler) overridden(stmt *syntax.Param, given result.Value) value {
	declared := c.declared(stmt.Indices, func() value { return value{node: c.graph.Const(0)} }).shape
	v := c.literal(stmt.Name.Name, given)
	switch {
	case len(v.shape) == 0:
		v.shape = declared
	case !slices.Equal(v.shape[:min(len(v.shape), len(declared))], declared):
		panic(errorAt(stmt.Name, "%s is declared as %s, but was given %s", stmt.Name.Name, describe(declared), describe(v.shape)))
	}
	return v
}

// startValue lowers a start. It keeps its own shape, which the game repeats to
// fill the variable, unless it is random: then every entry is drawn afresh.
func (c *compiler) startValue(a *syntax.Assignment) value {
	shape := c.variable(a.Name).Var.Shape
	v := c.number(a.Value)
	if moving := c.culprit(v.node, constant); moving != "" {
		panic(errorAt(a.Value, "the start of %s depends on %s, but a start is fixed data", a.Name.Name, moving).
			Hintf("store the value first: keep first = %s, then start %s = first", quote(a.Value), a.Name.Name))
	}
	missing := len(shape) - len(v.shape)
	if missing < 0 || !slices.Equal(shape[missing:], v.shape) {
		panic(errorAt(a.Value, "%s is %s, but its start is %s", a.Name.Name, describe(shape), describe(v.shape)))
	}
	if c.drawn == 0 || missing == 0 {
		return v
	}
	c.drawn = 0
	axes := c.graph.NewAxes(shape[:missing])
	for _, axis := range axes {
		c.frame.bindIndex(hidden, axis, c.graph.Iota(axis))
	}
	return c.gather(a.Value, axes, len(c.faults), c.number(a.Value))
}

// param returns a param as an input of the unit.
func (c *compiler) param(k key, at syntax.Node) value {
	in := c.inputOf[k]
	if in == nil {
		p := c.plan(k, at)
		in = &input{key: k, at: at, v: c.graph.NewVar(k.label(), p.shape...), typ: p.typ}
		c.inputOf[k], c.position[in.v] = in, len(c.inputs)
		c.inputs = append(c.inputs, in)
	}
	v := c.whole(in.v)
	v.typ = in.typ
	if in.fixed != nil && len(v.shape) == 0 {
		v.node = c.graph.Const(in.fixed.Data[0])
	}
	return v
}

// evaluate computes an array of params now, which makes them structural.
func (c *compiler) evaluate(at syntax.Node, a ir.Array) []float64 {
	if len(a.Axes) == 0 && a.Body.Op == ir.OpConst {
		return []float64{a.Body.Value}
	}
	env := ir.Env{}
	for _, v := range ir.Inputs(a.Body) {
		env[v] = c.literals[v]
		if k, isParam := c.position[v]; isParam {
			in := c.inputs[k]
			in.fixed = c.value(in.key, in.at)
			env[v] = in.fixed.Data
		}
	}
	return c.eval(c.ctx, at, env, c.affordable(at, a))
}

// fold replaces by its value each part of a formula that depends on params alone
// and on no axis. Package ir then sees which indices are affine.
func (c *compiler) fold(at syntax.Node, n *ir.Node) *ir.Node {
	if _, affine := n.Affine(); affine || n.Op == ir.OpConst {
		return n
	}
	return c.graph.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
		switch {
		case len(n.Axes) == 0 && c.reads(n) == constant:
			return c.graph.Const(c.evaluate(at, ir.Scalar(n))[0])
		case n.Op == ir.OpLoad:
			return n
		}
		return nil
	})(n)
}
