package plan

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// seat is a scalar variable's place in a vector of its like.
type seat struct {
	vector *ir.Var
	lane   int
}

// packer puts scalar variables whose formulas have the same form side by side,
// so that players who were declared one by one run like a family.
type packer struct {
	ctx     context.Context // when it ends, packing fails
	g       *ir.Graph
	forms   map[string]int
	formOf  map[*ir.Node]int
	kindOf  map[*ir.Var]int // of the assigned scalars
	changes func(*ir.Node) bool
	seats   map[*ir.Var]seat
	rewrite func(*ir.Node) *ir.Node
	packed  map[string]*ir.Node
	failed  bool
}

// packScalars returns equivalent assignments, and where they keep the scalars
// that have moved. The vectors are marked as varying.
func (p *planner) packScalars(assigns []Assign) ([]Assign, map[*ir.Var]seat) {
	const fewest = 8
	scalars := slices.DeleteFunc(slices.Clone(assigns), func(a Assign) bool { return len(a.Var.Shape) > 0 })
	if len(scalars) < fewest {
		return assigns, nil
	}
	var varying []*ir.Var
	for v := range p.varying {
		varying = append(varying, v)
	}
	k := &packer{ctx: p.ctx, g: p.g, changes: ir.Reader(varying...), seats: map[*ir.Var]seat{}, packed: map[string]*ir.Node{}}
	alike := slices.DeleteFunc(k.classify(scalars), func(class []Assign) bool { return len(class) < fewest })
	if len(alike) == 0 {
		return assigns, nil
	}
	var vectors []*ir.Var
	for _, class := range alike {
		vectors = append(vectors, p.g.NewVar(class[0].Var.Name, len(class)))
		for lane, a := range class {
			k.seats[a.Var] = seat{vectors[len(vectors)-1], lane}
		}
	}
	k.rewrite = p.g.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
		if s, moved := k.seats[n.Var]; moved {
			return p.g.Input(s.vector, p.g.Const(float64(s.lane)))
		}
		return nil
	})
	var out []Assign
	axes := map[int]*ir.Axis{}
	for c, class := range alike {
		if axes[len(class)] == nil {
			axes[len(class)] = p.g.NewAxis("", len(class))
		}
		axis, bodies := axes[len(class)], make([]*ir.Node, len(class))
		for lane, a := range class {
			bodies[lane] = a.Value.Body
		}
		out = append(out, Assign{vectors[c], ir.Array{Axes: []*ir.Axis{axis}, Body: k.pack(bodies, axis)}})
	}
	if k.failed {
		return assigns, nil
	}
	for _, a := range assigns {
		if _, moved := k.seats[a.Var]; !moved {
			out = append(out, Assign{a.Var, ir.Array{Axes: a.Value.Axes, Body: k.rewrite(a.Value.Body)}})
		}
	}
	for _, v := range vectors {
		p.varying[v] = true
	}
	return out, k.seats
}

// classify groups assignments by the form of their formulas. Each round of
// refinement also tells apart the variables that the last one did.
func (k *packer) classify(scalars []Assign) [][]Assign {
	const refinements = 2
	k.kindOf = map[*ir.Var]int{}
	for _, a := range scalars {
		k.kindOf[a.Var] = 0
	}
	for range refinements {
		k.forms, k.formOf = map[string]int{}, map[*ir.Node]int{}
		kinds := map[*ir.Var]int{}
		for _, a := range scalars {
			kinds[a.Var] = k.form(a.Value.Body)
		}
		k.kindOf = kinds
	}
	var classes [][]Assign
	place := map[int]int{}
	for _, a := range scalars {
		if _, seen := place[k.kindOf[a.Var]]; !seen {
			place[k.kindOf[a.Var]], classes = len(classes), append(classes, nil)
		}
		classes[place[k.kindOf[a.Var]]] = append(classes[place[k.kindOf[a.Var]]], a)
	}
	return classes
}

// form numbers a scalar formula, with all that is constant counted as alike.
func (k *packer) form(n *ir.Node) int {
	if form, known := k.formOf[n]; known || k.ctx.Err() != nil || !k.changes(n) {
		return form
	}
	key := appendKey(nil, int(n.Op))
	if kind, assigned := k.kindOf[n.Var]; assigned {
		key = appendKey(key, kind)
	} else if n.Op.Arity() == 0 {
		key = appendKey(key, -n.ID)
	} else {
		for _, arg := range k.operands(n) {
			key = appendKey(key, k.form(arg))
		}
	}
	if k.forms[string(key)] == 0 {
		k.forms[string(key)] = len(k.forms) + 1
	}
	k.formOf[n] = k.forms[string(key)]
	return k.formOf[n]
}

// operands returns n's arguments in an order that does not depend on names.
func (k *packer) operands(n *ir.Node) []*ir.Node {
	if n.Op.Commutes() && k.form(n.Args[0]) > k.form(n.Args[1]) {
		return []*ir.Node{n.Args[1], n.Args[0]}
	}
	return n.Args
}

// pack returns one formula of the axis that is each of the scalars in turn.
func (k *packer) pack(scalars []*ir.Node, axis *ir.Axis) *ir.Node {
	var key []byte
	for _, n := range scalars {
		key = appendKey(key, n.ID)
	}
	if k.packed[string(key)] == nil {
		k.packed[string(key)] = k.merge(scalars, axis)
	}
	return k.packed[string(key)]
}

func (k *packer) merge(scalars []*ir.Node, axis *ir.Axis) *ir.Node {
	first := scalars[0]
	all := func(holds func(*ir.Node) bool) bool {
		return !slices.ContainsFunc(scalars, func(n *ir.Node) bool { return !holds(n) })
	}
	each := func(f func(*ir.Node) *ir.Node) []*ir.Node {
		parts := make([]*ir.Node, len(scalars))
		for lane, n := range scalars {
			parts[lane] = f(n)
		}
		return parts
	}
	switch vector := k.seats[first.Var].vector; {
	case k.failed || k.ctx.Err() != nil: // give up below
	case all(func(n *ir.Node) bool { return n == first }):
		return k.rewrite(first)
	case !slices.ContainsFunc(scalars, k.changes):
		return k.table(scalars, 0, axis)
	case vector != nil && all(func(n *ir.Node) bool { return k.seats[n.Var].vector == vector }):
		lanes := each(func(n *ir.Node) *ir.Node { return k.g.Const(float64(k.seats[n.Var].lane)) })
		for lane, n := range lanes {
			if n.Value != float64(lane) || vector.Size() != axis.Len {
				return k.g.Input(vector, k.table(lanes, 0, axis))
			}
		}
		return k.g.At(vector, axis)
	case first.Op.Arity() > 0 && all(func(n *ir.Node) bool { return n.Op == first.Op }):
		args := make([]*ir.Node, len(first.Args))
		for a := range args {
			args[a] = k.pack(each(func(n *ir.Node) *ir.Node { return k.operands(n)[a] }), axis)
		}
		return k.g.Apply(first.Op, args...)
	}
	k.failed = true
	return first
}

// table returns the constants from that position on, as a choice by position.
func (k *packer) table(constants []*ir.Node, first int, axis *ir.Axis) *ir.Node {
	if len(constants) == 1 {
		return constants[0]
	}
	half := len(constants) / 2
	before := k.g.Less(k.g.Iota(axis), k.g.Const(float64(first+half)))
	return k.g.Select(before, k.table(constants[:half], first, axis), k.table(constants[half:], first+half, axis))
}
