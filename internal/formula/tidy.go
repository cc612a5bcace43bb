package formula

import (
	"cmp"
	"math"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// term is a number times whole powers of formulas.
type term struct {
	weight  float64
	factors []factor // in the order of their nodes
}

// factor is a power of a formula.
type factor struct {
	node  *ir.Node
	power int
}

func (t term) times(u term) term {
	factors := slices.Concat(t.factors, u.factors)
	slices.SortStableFunc(factors, func(a, b factor) int { return cmp.Compare(a.node.ID, b.node.ID) })
	out := term{weight: t.weight * u.weight}
	for _, f := range factors {
		if last := len(out.factors) - 1; last >= 0 && out.factors[last].node == f.node {
			out.factors[last].power += f.power
		} else {
			out.factors = append(out.factors, f)
		}
	}
	out.factors = slices.DeleteFunc(out.factors, func(f factor) bool { return f.power == 0 })
	return out
}

func (t term) pow(n int) term {
	out := term{math.Pow(t.weight, float64(n)), slices.Clone(t.factors)}
	for k := range out.factors {
		out.factors[k].power *= n
	}
	return out.times(term{weight: 1})
}

func scaled(terms []term, weight float64) []term {
	out := slices.Clone(terms)
	for k := range out {
		out[k].weight *= weight
	}
	return out
}

// collect adds like terms.
func collect(terms []term) []term {
	var out []term
	for _, t := range terms {
		if k := slices.IndexFunc(out, func(u term) bool { return slices.Equal(u.factors, t.factors) }); k >= 0 {
			out[k].weight += t.weight
		} else {
			out = append(out, t)
		}
	}
	return slices.DeleteFunc(out, func(t term) bool { return t.weight == 0 })
}

// sum returns n as collected terms. A multiple of a sum is opened if that is no
// longer, or if it lets terms combine.
func (p *printer) sum(n *ir.Node) []term {
	kept := collect(p.addends(n))
	var opened []term
	for _, t := range kept {
		if len(t.factors) == 1 && t.factors[0].power == 1 && isSum(t.factors[0].node) {
			opened = append(opened, scaled(p.sum(t.factors[0].node), t.weight)...)
		} else {
			opened = append(opened, t)
		}
	}
	if combined := collect(opened); len(combined) < len(opened) {
		return combined
	}
	return kept
}

// isSum counts a position, which is printed as its index less 1.
func isSum(n *ir.Node) bool { return n.Op == ir.OpAdd || n.Op == ir.OpSub || n.Op == ir.OpIota }

// index returns a node that stands for an axis's index, from 1.
func (p *printer) index(axis *ir.Axis) *ir.Node { return p.g.At(p.counter, axis) }

func (p *printer) addends(n *ir.Node) []term {
	if !p.spend() {
		return nil
	}
	_, position := n.Affine()
	switch {
	case n.Op == ir.OpIota:
		return []term{{1, []factor{{p.index(n.Axis), 1}}}, {weight: -1}}
	case n.Op == ir.OpNeg:
		return scaled(p.addends(n.Args[0]), -1)
	case n.Op == ir.OpAdd:
		return slices.Concat(p.addends(n.Args[0]), p.addends(n.Args[1]))
	case n.Op == ir.OpSub:
		return slices.Concat(p.addends(n.Args[0]), scaled(p.addends(n.Args[1]), -1))
	case n.Op == ir.OpMul && position:
		return scaled(p.addends(n.Args[1]), n.Args[0].Value)
	case isStored(n):
		return p.addends(p.unstored(n))
	}
	t := p.product(n)
	if len(t.factors) == 1 && t.factors[0].power == 1 && math.Abs(t.weight) == 1 && isSum(t.factors[0].node) {
		return scaled(p.addends(t.factors[0].node), t.weight)
	}
	return []term{t}
}

func isStored(n *ir.Node) bool { return n.Op == ir.OpLoad && n.Tensor.Kind == ir.Map }

func (p *printer) unstored(n *ir.Node) *ir.Node {
	return p.g.Subst(n.Tensor.Body, n.Tensor.Axes, n.Args)
}

// product returns n as one term.
func (p *printer) product(n *ir.Node) term {
	const highest = 1000
	whole := term{1, []factor{{n, 1}}}
	switch {
	case !p.spend():
	case n.Op == ir.OpConst:
		return term{weight: n.Value}
	case n.Op == ir.OpNeg:
		return p.product(n.Args[0]).times(term{weight: -1})
	case n.Op == ir.OpMul:
		return p.product(n.Args[0]).times(p.product(n.Args[1]))
	case n.Op == ir.OpDiv:
		return p.product(n.Args[0]).times(p.product(n.Args[1]).pow(-1))
	case n.Op == ir.OpRsqrt:
		return p.product(p.g.Apply(ir.OpSqrt, n.Args[0])).pow(-1)
	case n.Op == ir.OpPow:
		if e := n.Args[1]; e.Op == ir.OpConst && e.Value == math.Trunc(e.Value) && math.Abs(e.Value) < highest {
			return p.product(n.Args[0]).pow(int(e.Value))
		}
	case isStored(n):
		return p.product(p.unstored(n))
	case isSum(n):
		if terms := collect(p.addends(n)); len(terms) <= 1 {
			return append(terms, term{})[0]
		}
	}
	return whole
}
