package formula

import (
	"slices"
	"strings"

	"github.com/gamesh/gamesh/ir"
)

// showInput prints an entry of an array, or a slice that runs along the axes.
func (p *printer) showInput(n *ir.Node, axes []*ir.Axis) (phrase, bool) {
	if n.Var == p.counter {
		return phrase{text: p.indices[n.Args[0].Axis], binds: asAtom}, axes == nil
	}
	var index []string
	var along []*ir.Axis
	for k, i := range n.Args {
		switch {
		case !i.UsesAny(axes):
			index = append(index, p.subscript(i))
		case i.Op == ir.OpIota && i.Axis.Len == n.Var.Shape[k]:
			index, along = append(index, ":"), append(along, i.Axis)
		default:
			return phrase{}, false
		}
	}
	for len(index) > 0 && index[len(index)-1] == ":" {
		index = index[:len(index)-1]
	}
	text := n.Var.Name
	if len(index) > 0 {
		text += "[" + strings.Join(index, ", ") + "]"
	}
	if len(axes) == 2 && slices.Equal(along, []*ir.Axis{axes[1], axes[0]}) {
		return phrase{"transpose(" + text + ")", asAtom, true}, true
	}
	return phrase{text, asAtom, axes != nil}, slices.Equal(along, axes)
}

// subscript prints a position as an index, from 1.
func (p *printer) subscript(position *ir.Node) string {
	e, _ := p.showTerms(collect(append(p.sum(position), term{weight: 1})), nil)
	return e.text
}

// reduction is a load of a tensor, written out on axes of its own.
type reduction struct {
	op          ir.Op
	over        []*ir.Axis
	guard, body *ir.Node
}

func (p *printer) open(load *ir.Node) reduction {
	g, t := p.g, load.Tensor
	r := reduction{op: t.Op, over: g.NewAxes(ir.Lens(t.Over))}
	axes, index := slices.Concat(t.Axes, t.Over), slices.Concat(load.Args, g.Iotas(r.over))
	r.guard, r.body = g.Subst(g.Guard(t), axes, index), g.Subst(t.Body, axes, index)
	if r.body.Op == ir.OpSelect && r.body.Args[2].Is(t.Op.Identity()) {
		r.guard, r.body = g.And(r.guard, r.body.Args[0]), r.body.Args[1]
	}
	return r
}

// vector prints the body as one vector, if the reduction takes all of one.
func (p *printer) vector(r reduction) (phrase, bool) {
	if !r.guard.Is(1) || len(r.over) != 1 {
		return phrase{}, false
	}
	e, ok := p.show(r.body, r.over)
	return e, ok && e.array
}

// bound prints a reduction as a binder of that name.
func (p *printer) bound(name string, r reduction) phrase {
	ranges, release := p.bind(r.over)
	defer release()
	if !r.guard.Is(1) {
		guard := p.condition(r.guard)
		if r.guard.Op == ir.OpAnd {
			guard.binds = asComparison
		}
		ranges[len(ranges)-1] += " and " + guard.within(asComparison)
	}
	return phrasef(asAtom, "%s(%s, %s)", name, strings.Join(ranges, ", "), p.entry(r.body).text)
}

// array prints the body of a reduction as an array, by a binder if need be.
func (p *printer) array(r reduction) phrase {
	if whole, ok := p.vector(r); ok {
		return whole
	}
	return p.bound("vec", r)
}

var reductionNames = map[ir.Op]string{ir.OpAdd: "sum", ir.OpMul: "prod"}

func (p *printer) showReduction(load *ir.Node, axes []*ir.Axis) (phrase, bool) {
	r := p.open(load)
	if e, ok := p.showMatrixProduct(r, axes); ok || axes != nil {
		return e, ok
	}
	name, ok := reductionNames[r.op]
	if !ok {
		name = r.op.String()
	}
	if whole, ok := p.vector(r); ok {
		return phrasef(asAtom, "%s(%s)", name, whole.text), true
	}
	return p.bound(name, r), true
}

// showMatrixProduct prints a sum of products with @: of two vectors, of a matrix
// and a vector, or of two matrices.
func (p *printer) showMatrixProduct(r reduction, axes []*ir.Axis) (phrase, bool) {
	if r.op != ir.OpAdd || !r.guard.Is(1) || len(r.over) != 1 || len(axes) > 2 {
		return phrase{}, false
	}
	j, t := r.over[0], p.product(r.body)
	slices.SortStableFunc(t.factors, func(a, b factor) int { return p.rank(a.node) - p.rank(b.node) })
	left, right := term{weight: t.weight}, term{weight: 1}
	for k, f := range t.factors {
		if axes == nil && k == 0 || axes != nil && f.node.Uses(axes[0]) {
			left.factors = append(left.factors, f)
		} else {
			right.factors = append(right.factors, f)
		}
	}
	if axes == nil && slices.ContainsFunc(t.factors, func(f factor) bool { return f.power < 0 }) {
		return phrase{}, false // sum(a/b) reads better than a @ (1/b)
	}
	outer := min(len(axes), 1)
	a, okA := p.showTerms([]term{left}, append(slices.Clone(axes[:outer]), j))
	b, okB := p.showTerms([]term{right}, append([]*ir.Axis{j}, axes[outer:]...))
	if !okA || !okB || !a.array || !b.array {
		return phrase{}, false
	}
	if len(axes) == 1 && strings.HasPrefix(a.text, "transpose(") {
		a, _ = p.showTerms([]term{left}, []*ir.Axis{j, axes[0]})
		a, b = b, a
	}
	return phrase{a.within(asPower) + " @ " + b.within(asPower), asMatrixProduct, axes != nil}, true
}

func (p *printer) showNorm(total *ir.Node) (phrase, bool) {
	if total.Op != ir.OpLoad || total.Tensor.Op != ir.OpAdd || total.Tensor.Kind != ir.Fold {
		return phrase{}, false
	}
	r := p.open(total)
	if !r.guard.Is(1) || r.body.Op != ir.OpPow || !r.body.Args[1].Is(2) {
		return phrase{}, false
	}
	r.body = r.body.Args[0]
	return phrasef(asAtom, "norm(%s)", p.array(r).text), true
}

// showSoftmax prints the weights of b along an axis, or one of them.
func (p *printer) showSoftmax(b *ir.Node, along *ir.Axis, axes []*ir.Axis) (phrase, bool) {
	if axes != nil && !slices.Equal(axes, []*ir.Axis{along}) {
		return phrase{}, false
	}
	r := reduction{over: p.g.NewAxes([]int{along.Len}), guard: p.g.Const(1)}
	r.body = p.g.Subst(b, []*ir.Axis{along}, p.g.Iotas(r.over))
	e := phrasef(asAtom, "softmax(%s)", p.array(r).text)
	if e.array = axes != nil; !e.array {
		e.text += "[" + p.indices[along] + "]"
	}
	return e, true
}

// showShift prints the shift of a softmax, which is a maximum, as the logsumexp.
func (p *printer) showShift(peak *ir.Node) phrase {
	if peak.Op != ir.OpLoad || peak.Tensor.Kind != ir.Fold || peak.Tensor.Op != ir.OpUpper {
		return p.entry(peak)
	}
	r := p.open(peak)
	r.guard, r.body = p.g.Const(1), p.g.Select(r.guard, r.body, p.g.Const(r.op.Identity()))
	return phrasef(asAtom, "logsumexp(%s)", p.array(r).text)
}
