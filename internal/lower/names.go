package lower

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// name lowers a name: a local, else a definition, else a built-in one.
func (c *compiler) name(e *syntax.Name) value {
	if l := c.frame.find(e.Name); l != nil {
		return c.use(l.named)
	}
	k := key{names, e.Name}
	def := c.lookup(k)
	switch let := statement[syntax.Let](def); {
	case def.isData():
		return c.param(k, e)
	case def.acts():
		return c.action(e)
	case let != nil && len(let.Params) == 0:
		return c.formula(k, e, func() value {
			return c.declared(let.Indices, func() value { return c.expr(let.Value) })
		})
	case let != nil:
		panic(errorAt(e, "%s is a function", e.Name).Hintf("call it: %s(%s)", e.Name, parameters(let)))
	}
	b := c.builtin(e.Name)
	if b == nil {
		panic(c.unknown(e, false))
	}
	if b.least > 0 {
		panic(errorAt(e, "%s is a function", e.Name).Hintf("call it: %s", b.Usage))
	}
	return b.lower(c, &syntax.Call{Span: e.Span, Func: e})
}

func parameters(let *syntax.Let) string {
	list := let.Params[0].Name
	for _, p := range let.Params[1:] {
		list += ", " + p.Name
	}
	return list
}

// formula returns a let or a loss, which is lowered once however often it is used.
func (c *compiler) formula(k key, at syntax.Node, lower func() value) value {
	n, done := c.formulas[k]
	if !done {
		doubtful := c.frame.doubtful || !c.frame.guard.Is(1)
		leave, back := c.enter(k, at), c.inside(c.defs[k])
		c.frame.doubtful = doubtful
		n = c.capture(lower)
		if k.space == names {
			n.value = c.compact(n.value)
		}
		c.formulas[k] = n
		back()
		leave()
	}
	return c.use(n)
}

// builtin returns the host's or the language's meaning of a name, or nil.
func (c *compiler) builtin(name string) *builtin {
	if def := c.lookup(key{hostFuncs, name}); def != nil {
		return def.host
	}
	return c.builtins[name]
}

// function returns the user's function of that name, or nil.
func (c *compiler) function(name string) *definition {
	def := c.defs[key{names, name}]
	c.uses[key{names, name}] = def
	if def.kind(name) != KindFunction {
		return nil
	}
	return def
}

// callee returns the built-in function that a call names. A user's name for a
// value does not hide it, since a call cannot mean the value: with param gap = 1,
// gap(x) is still the statistic.
func (c *compiler) callee(name *syntax.Name, arguments int) *builtin {
	b := c.builtin(name.Name)
	switch {
	case b != nil && (b.most > 0 || arguments == 0):
		return b
	case b != nil || c.Defines(name.Name) || c.frame.find(name.Name) != nil:
		panic(errorAt(name, "%s is not a function", name.Name).
			Hintf("an entry is written %[1]s[...], and a product %[1]s*(...)", name.Name))
	}
	panic(c.unknown(name, true))
}

func (c *compiler) call(e *syntax.Call) value {
	if def := c.function(e.Func.Name); def != nil {
		return c.inline(e, def)
	}
	if c.frame.block != nil {
		if v, ok := c.primitive(e); ok {
			return v
		}
	}
	b := c.callee(e.Func, len(e.Args))
	if n := len(e.Args); n < b.least || n > b.most {
		panic(errorAt(e, "%s cannot take %s", b.Name, wording.Count(n, "argument", "arguments")).Hintf("write %s", b.Usage))
	}
	if over := c.sliceAsBinder(e); over != nil && b.reduce != nil {
		return c.reduction(over, b.reduce)
	}
	return b.lower(c, e)
}

// inline lowers the body of a user's function for one call.
func (c *compiler) inline(e *syntax.Call, def *definition) value {
	let := statement[syntax.Let](def)
	if len(e.Args) != len(let.Params) {
		panic(errorAt(e, "%s takes %s, not %d", let.Name.Name, wording.Count(len(let.Params), "argument", "arguments"), len(e.Args)).
			Hintf("it is defined as %s(%s)", let.Name.Name, parameters(let)))
	}
	outer := c.frame
	inner := frame{guard: outer.guard, doubtful: outer.doubtful, tables: def.tables, block: outer.block, call: cmp.Or(outer.call, e)}
	for k, arg := range e.Args {
		inner.bind(let.Params[k].Name, c.capture(func() value { return c.expr(arg) }))
	}
	if outer.call == nil {
		// The size is counted first: functions that each call the last one twice
		// would take forever to reach the limit by being built.
		if c.expanded += c.expansion(e, def, 0); c.expanded > c.limits.Nodes {
			panic(limitAt(e, "expanded nodes", c.limits.Nodes, "with its functions inlined, this formula"))
		}
		defer blameCall(e, let)
	}
	leave := c.enter(key{names, let.Name.Name}, e)
	c.frame = inner
	n := c.capture(func() value { return c.expr(let.Value) })
	if outer.block == nil { // package learners knows the result of a prox by its node
		n.value = c.compact(n.value)
	}
	c.frame = outer
	leave()
	return c.use(n)
}

// blameCall adds to an error in a function's body which call it arose in.
func blameCall(e *syntax.Call, let *syntax.Let) {
	raised := recover()
	if err, ok := raised.(*result.Error); ok && err.Cause == nil && err.Pos.Line == let.Value.Pos().Line {
		err.Message += fmt.Sprintf(" (in %s, on line %d)", quote(e), e.Pos().Line)
	}
	if raised != nil {
		panic(raised)
	}
}

// expansion counts the nodes of a function's body with its calls inlined, up to
// just past the limit.
func (c *compiler) expansion(at syntax.Node, def *definition, depth int) int {
	if size, known := c.sizes[def]; known {
		return size
	}
	if depth >= c.limits.Depth {
		panic(c.tooDeep(at))
	}
	c.sizes[def] = 0 // a cycle is reported when it is lowered
	size := 0
	for e := range descendants(statement[syntax.Let](def).Value) {
		size++
		if call, ok := e.(*syntax.Call); ok && c.kindOf(call.Func.Name) == KindFunction {
			size += c.expansion(at, c.defs[key{names, call.Func.Name}], depth+1)
		}
		size = min(size, c.limits.Nodes+1)
	}
	c.sizes[def] = size
	return size
}

// descendants yields the expressions and all that they contain, in source order.
func descendants(roots ...syntax.Expr) iter.Seq[syntax.Expr] {
	return func(yield func(syntax.Expr) bool) {
		var visit func(syntax.Expr) bool
		visit = func(e syntax.Expr) (stop bool) {
			return e != nil && (!yield(e) || slices.ContainsFunc(syntax.Children(e), visit))
		}
		_ = slices.ContainsFunc(roots, visit)
	}
}
