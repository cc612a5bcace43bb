package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

// term is a value with a name for each of its axes.
type term struct {
	*value
	axes []*ir.Axis
}

// in returns the term as read by something with those axes.
func (t term) in(axes []*ir.Axis) ref {
	at := make([]int, len(t.axes))
	for k, a := range t.axes {
		at[k] = slices.Index(axes, a)
	}
	return ref{t.value, at}
}

// long drops the axes of length 1, which no formula uses.
func long(axes []*ir.Axis) []*ir.Axis {
	return slices.DeleteFunc(slices.Clone(axes), func(a *ir.Axis) bool { return a.Len == 1 })
}

// importAll returns a job for each assignment that changes something.
func (p *planner) importAll(assigns []Assign) ([]*job, error) {
	var outputs []*job
	for _, a := range assigns {
		loose := slices.ContainsFunc(a.Value.Body.Axes, func(x *ir.Axis) bool { return !slices.Contains(a.Value.Axes, x) })
		if loose || !slices.Equal(a.Value.Shape(), a.Var.Shape) {
			return nil, fmt.Errorf("the value assigned to %s does not have its shape %v", a.Var.Name, a.Var.Shape)
		}
		if a.Var.Size() == 0 || p.ctx.Err() != nil {
			continue
		}
		target := p.variable(a.Var)
		body := p.node(a.Value.Body).in(long(a.Value.Axes))
		body.uses++
		if body.value != target || !slices.IsSorted(body.at) {
			outputs = append(outputs, &job{target: target, body: body, output: true})
		}
	}
	if err := p.g.Err(); err != nil {
		return nil, err
	}
	return outputs, p.ctx.Err()
}

func (p *planner) variable(v *ir.Var) *value {
	if p.vars[v] == nil {
		shape := slices.DeleteFunc(slices.Clone(v.Shape), func(n int) bool { return n == 1 })
		p.vars[v] = p.intern(&value{kind: variable, shape: shape, varying: p.varying[v]}, len(p.vars))
	}
	return p.vars[v]
}

func (p *planner) node(n *ir.Node) term {
	t, known := p.terms[n]
	if !known && p.ctx.Err() != nil {
		return p.constant(0)
	}
	if !known {
		t = p.importNode(n)
		p.terms[n] = t
	}
	return t
}

func (p *planner) importNode(n *ir.Node) term {
	switch n.Op {
	case ir.OpConst:
		return p.constant(n.Value)
	case ir.OpIota:
		return term{p.intern(&value{kind: count, shape: []int{n.Axis.Len}, largest: n.Axis.Len}, 0), n.Axes}
	case ir.OpInput:
		if n.Var.Size() == 0 {
			return p.constant(math.NaN())
		}
		var index []*ir.Node
		for d, length := range n.Var.Shape {
			if length > 1 {
				index = append(index, n.Args[d])
			}
		}
		return p.read(p.variable(n.Var), index)
	case ir.OpLoad:
		t := p.tensor(n.Tensor)
		index := make([]*ir.Node, len(t.axes))
		for k, a := range t.axes {
			index[k] = n.Args[slices.Index(n.Tensor.Axes, a)]
		}
		return p.read(t.value, index)
	case ir.OpGiven, ir.OpDetach:
		return p.node(n.Args[0])
	case ir.OpNorm:
		return p.apply(ir.OpSqrt, nil, p.node(n.Args[0]))
	case ir.OpPow:
		if t, ok := p.wholePower(n); ok {
			return t
		}
	}
	args := make([]term, len(n.Args))
	for k, arg := range n.Args {
		args[k] = p.node(arg)
	}
	return p.apply(n.Op, n.Func, args...)
}

func (p *planner) constant(v float64) term {
	return term{value: p.intern(&value{kind: constant, number: v}, 0)}
}

// wholePower computes a small whole power by repeated squaring.
func (p *planner) wholePower(n *ir.Node) (term, bool) {
	const largestExponent = 8
	exponent := n.Args[1].Value
	k := int(math.Abs(exponent))
	if n.Args[1].Op != ir.OpConst || float64(k) != math.Abs(exponent) || k < 1 || k > largestExponent {
		return term{}, false
	}
	base := p.node(n.Args[0])
	if exponent < 0 {
		base = p.apply(ir.OpDiv, nil, p.constant(1), base)
	}
	var power func(k int) term
	power = func(k int) term {
		switch {
		case k == 1:
			return base
		case k%2 == 1:
			return p.apply(ir.OpMul, nil, power(k-1), base)
		}
		half := power(k / 2)
		return p.apply(ir.OpMul, nil, half, half)
	}
	return power(k), true
}

// axesOf lists the axes of the terms as they first appear.
func axesOf(terms ...term) []*ir.Axis {
	var axes []*ir.Axis
	for _, t := range terms {
		axes = appendNew(axes, t.axes)
	}
	return axes
}

func appendNew(axes, more []*ir.Axis) []*ir.Axis {
	for _, a := range more {
		if !slices.Contains(axes, a) {
			axes = append(axes, a)
		}
	}
	return axes
}

func (p *planner) apply(op ir.Op, fn *ir.Func, args ...term) term {
	axes := axesOf(args...)
	v := &value{kind: pointwise, op: op, fn: fn, shape: ir.Lens(axes)}
	for _, arg := range args {
		v.args = append(v.args, arg.in(axes))
	}
	if _, known := p.funcs[fn]; !known {
		p.funcs[fn] = len(p.funcs)
	}
	return term{p.intern(v, p.funcs[fn]), axes}
}

// tensor returns t's entries, on some of t.Axes.
func (p *planner) tensor(t *ir.Tensor) term {
	if known, ok := p.tensors[t]; ok {
		return known
	}
	body := p.node(t.Body)
	out := body
	switch {
	case ir.Volume(t.Axes) == 0:
		out = p.constant(math.NaN())
	case t.Sequential():
		out.axes = long(t.Axes)
		v := &value{kind: sequential, tensor: t, shape: ir.Lens(out.axes), args: []ref{body.in(t.Domain())}}
		if t.Key != nil {
			v.args = append(v.args, p.node(t.Key).in(t.Domain()))
		}
		out.value = p.intern(v, len(p.values))
	case t.Kind == ir.Fold:
		out.axes = slices.DeleteFunc(slices.Clone(body.axes), func(a *ir.Axis) bool { return a == t.Over[0] })
		v := &value{kind: fold, op: t.Op, shape: ir.Lens(out.axes), over: ir.Lens(t.Over)}
		v.args = []ref{body.in(slices.Concat(out.axes, t.Over))}
		out.value = p.intern(v, 0)
	}
	p.tensors[t] = out
	return out
}

// read returns the entries of source at an index for each of its axes: source
// itself if the index only names them, else a view if it can, else a gather.
func (p *planner) read(source *value, index []*ir.Node) term {
	var axes []*ir.Axis
	plain := true
	for d, i := range index {
		plain = plain && i.Op == ir.OpIota && i.Axis.Len == source.shape[d] && !slices.Contains(axes, i.Axis)
		axes = appendNew(axes, i.Axes)
	}
	if plain {
		return term{source, axes}
	}
	if source.kind == count || source.kind == view {
		// Neither has memory of its own to index: x + 0 gets some.
		own := p.g.NewAxes(source.shape)
		source = p.apply(ir.OpAdd, nil, term{source, own}, p.constant(math.Copysign(0, -1))).value
	}
	if v := p.view(source, index, axes); v != nil {
		return term{v, axes}
	}
	offset := p.g.Const(0)
	for d, stride := range stridesOf(source.shape, source.lane) {
		offset = p.g.Add(offset, p.g.Mul(p.g.Const(float64(stride)), index[d]))
	}
	at := p.node(offset)
	v := &value{kind: gather, source: source, shape: at.shape, args: []ref{at.in(at.axes)}}
	return term{p.intern(v, source.id), at.axes}
}

// view returns source at an affine index, or nil. A guarded index such as i-1
// strays outside the array, so the buffer gets a margin to stray into.
func (p *planner) view(source *value, index []*ir.Node, axes []*ir.Axis) *value {
	v := &value{kind: view, source: source, shape: ir.Lens(axes)}
	strides := stridesOf(source.shape, source.lane)
	first, last := 0.0, 0.0
	for d, i := range index {
		a, ok := i.Affine()
		if !ok {
			return nil
		}
		s := slice{int(a.Offset), make([]int, len(axes))}
		for k, axis := range a.Axes {
			s.steps[slices.Index(axes, axis)] = int(a.Steps[k])
		}
		lo, hi := a.Range()
		first, last = first+float64(lo)*float64(strides[d]), last+float64(hi)*float64(strides[d])
		v.index = append(v.index, s)
	}
	span := float64(extent(source.shape, source.lane))
	stray := max(0, -first, last+1-span)
	if stray > span {
		return nil
	}
	if len(axes) > 0 || stray > 0 {
		source.margin = max(source.margin, int(stray)+loop.Width)
	}
	return p.intern(v, source.id)
}
