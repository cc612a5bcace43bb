package lower

import (
	"context"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// unit is what one compilation made and what it relied on. It never changes
// once it is finished.
type unit struct {
	graph    *ir.Graph
	limits   result.Limits
	round    *ir.Var
	uses     map[key]*definition // all that was looked up but params; nil for a name that had no definition
	inputs   []*input            // the params, in order of first use
	literals ir.Env              // the numbers written in the formulas, or read from files
	checks   []check
}

// input is a param as one unit sees it.
type input struct {
	key   key
	at    syntax.Node // its first use
	v     *ir.Var
	typ   result.Type
	fixed *datum // the value that was compiled in, if the param is structural
}

// binding is a unit with values for its inputs, under which its checks hold.
type binding struct {
	*unit
	data []*datum // one for each input
	env  ir.Env
}

// fits reports whether compiling again would give the same unit.
func (s *request) fits(u *unit) bool {
	if u.graph.Err() != nil || !s.holds(u.uses) {
		return false
	}
	for _, in := range u.inputs {
		if !s.defs[in.key].isData() {
			return false
		}
		if p := s.plan(in.key, in.at); p.typ != in.typ || !slices.Equal(p.shape, in.v.Shape) {
			return false
		}
		if in.fixed != nil {
			if now := s.value(in.key, in.at); now != in.fixed && !slices.Equal(now.Data, in.fixed.Data) {
				return false
			}
		}
	}
	return true
}

// holds reports whether each key still has the same definition.
func (d *Defs) holds(uses map[key]*definition) bool {
	for k, def := range uses {
		if d.defs[k] != def {
			return false
		}
	}
	return true
}

// bind gives a unit that fits the params' present values. It returns last, an
// earlier binding or nil, if nothing has changed since.
func (s *request) bind(u *unit, last *binding) *binding {
	b := &binding{unit: u, data: make([]*datum, len(u.inputs))}
	for k, in := range u.inputs {
		b.data[k] = s.value(in.key, in.at)
	}
	again := last != nil && last.unit == u
	if again && slices.Equal(b.data, last.data) {
		return last
	}
	b.env = make(ir.Env, len(u.literals)+len(u.inputs))
	maps.Copy(b.env, u.literals)
	for k, in := range u.inputs {
		b.env[in.v] = b.data[k].Data
	}
	changed := func(k int) bool { return b.data[k] != last.data[k] }
	for _, c := range u.checks {
		if c.rounds == nil && (!again || slices.ContainsFunc(c.inputs, changed)) {
			u.verify(s.ctx, b.env, c)
		}
	}
	return b
}

// bound reports whether any input is only an upper bound for a regret.
func (b *binding) bound() bool {
	return slices.ContainsFunc(b.data, func(d *datum) bool { return d.Bound })
}

// eval computes an array that affordable has let through.
func (u *unit) eval(ctx context.Context, at syntax.Node, env ir.Env, a ir.Array) []float64 {
	must(at, u.graph.Err())
	data, err := ir.Eval(ctx, env, a)
	must(at, err)
	return data
}

// affordable refuses an array whose evaluation would pass a limit, by the arrays
// that it reads and stores on the way, or by its work.
func (c *compiler) affordable(at syntax.Node, a ir.Array) ir.Array {
	must(at, c.graph.Err())
	elements := 0
	seen, read := map[*ir.Tensor]bool{}, map[*ir.Var]bool{}
	ir.Walk(func(n *ir.Node) {
		if _, supplied := c.sources[n.Var]; supplied && !read[n.Var] {
			read[n.Var] = true
			elements += elementsOf(n.Var.Shape)
		}
		if t := n.Tensor; t != nil && !seen[t] {
			seen[t] = true
			stored := t.Shape()
			if t.Sequential() {
				stored = ir.Lens(t.Domain())
			}
			elements += max(elementsOf(c.sized(at, stored)), elementsOf(t.Shape()))
		}
	}, a.Body)
	if err := c.makeRoom(at, elements); err != nil {
		panic(err)
	}
	if most := c.limits.Work; most > 0 {
		if cost := ir.Cost(a.Body); cost > most {
			panic(limitAt(at, "operations of work", int(most), "a formula of %.3g operations", cost))
		}
	}
	return a
}

// wholeVar returns the variable that an array is all of, entry for entry, or nil.
func wholeVar(g *ir.Graph, a ir.Array) *ir.Var {
	if v := a.Body.Var; v != nil && slices.Equal(v.Shape, a.Shape()) && slices.Equal(a.Body.Args, g.Iotas(a.Axes)) {
		return v
	}
	return nil
}
