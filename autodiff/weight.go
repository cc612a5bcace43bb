package autodiff

import "github.com/gamesh/gamesh/ir"

// weight is the coefficient, guard ? value : 0, with which a tangent enters the
// loss's tangent. Keeping the guard outside lets ir solve or scan it.
type weight struct {
	guard, value *ir.Node
	// holes marks a value with guards buried inside it. Where it is 0, a branch
	// may not have been taken, so that 0 must absorb an undefined slope.
	holes bool
}

func (w weight) node(g *ir.Graph) *ir.Node { return g.Where(w.guard, w.value) }

// times passes the weight through a slope.
func (w weight) times(g *ir.Graph, s slope) weight {
	if s.guard != nil {
		w.guard = g.And(w.guard, s.guard)
	}
	product := g.Mul(w.value, s.factor)
	if w.holes && s.factor.Partial {
		product = g.Where(g.NotEqual(w.value, g.Const(0)), product)
	}
	w.value = product
	return w
}

func (w weight) plus(g *ir.Graph, v weight) weight {
	holes := w.holes || v.holes
	switch {
	case w.guard == v.guard:
		return weight{w.guard, g.Add(w.value, v.value), holes}
	case w.guard == g.Not(v.guard) || v.guard == g.Not(w.guard):
		return weight{g.Const(1), g.Select(w.guard, w.value, v.value), holes}
	}
	// Unless one of the two always counts, the sum may have nothing in it.
	solid := w.guard.Is(1) && !w.holes || v.guard.Is(1) && !v.holes
	return weight{g.Const(1), g.Add(w.node(g), v.node(g)), !solid}
}

// sum adds the weight up over the axes.
func (w weight) sum(g *ir.Graph, over []*ir.Axis) weight {
	if len(over) == 0 {
		return w
	}
	total := weight{g.Const(1), g.Sum(w.node(g), over...), w.holes || w.guard.UsesAny(over)}
	if n := total.value; n.Op == ir.OpSelect && n.Args[2].Is(0) {
		total.guard, total.value = n.Args[0], n.Args[1]
	}
	return total
}

func (w weight) subst(g *ir.Graph, axes []*ir.Axis, index []*ir.Node) weight {
	return weight{g.Subst(w.guard, axes, index), g.Subst(w.value, axes, index), w.holes}
}
