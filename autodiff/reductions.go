package autodiff

import "github.com/gamesh/gamesh/ir"

// tensorRule returns the slope of a tensor's entry in each entry of its body, as
// a sum of slopes that are formulas of t.Axes and t.Over. Where it can, each is a
// factor of the one times a factor of the other, so that a scan stays a scan.
func tensorRule(g *ir.Graph, t *ir.Tensor) []slope {
	const shortProduct = 64
	guard := g.Guard(t)
	switch {
	case t.Op == ir.OpAdd:
		return []slope{{guard, g.Const(1)}}
	case t.Op == ir.OpMul && (t.Kind == ir.Fold || ir.Volume(t.Over) <= shortProduct):
		return []slope{{guard, otherFactors(g, t)}}
	case t.Op == ir.OpMul:
		return longProductRule(g, t)
	}
	value := g.Load(t, g.Iotas(t.Axes)...)
	switch {
	case t.Op == ir.OpLevel:
		return []slope{shared(g, t, g.And(guard, g.Less(value, t.Body)))}
	case t.Kind != ir.Others:
		return []slope{shared(g, t, g.And(guard, ties(g, t, value)))}
	}
	// The extreme of the others is that of all, except for its sole holder.
	last := t.Axes[len(t.Axes)-1]
	first := g.Reduce(t.Op, t.Body, t.Over...)
	holder := g.NotEqual(value, first)
	second := g.Reduce(t.Op, g.Select(holder, value, g.Const(t.Op.Identity())), last)
	return []slope{
		shared(g, t, g.And(guard, ties(g, t, first))).where(g, g.Not(holder)),
		shared(g, t, g.And(guard, ties(g, t, second))).where(g, holder),
	}
}

// ties returns the condition that an entry of t's body attains an extreme. It is
// decided once, beside the extreme: a copy of the body under other indices may be
// rounded differently, and then no entry would match.
func ties(g *ir.Graph, t *ir.Tensor, extreme *ir.Node) *ir.Node {
	cond := attains(g, t.Op, t.Body, extreme)
	if t.Body.Op == ir.OpInput {
		return cond
	}
	return g.Decide(cond)
}

// shared divides a slope of 1 among the entries that count.
func shared(g *ir.Graph, t *ir.Tensor, counts *ir.Node) slope {
	return slope{counts, g.Recip(g.Sum(counts, t.Over...))}
}

func (s slope) where(g *ir.Graph, cond *ir.Node) slope { return slope{g.And(s.guard, cond), s.factor} }

// otherFactors returns the product of all entries but one, without dividing.
func otherFactors(g *ir.Graph, t *ir.Tensor) *ir.Node {
	others, one := g.NewAxes(ir.Lens(t.Over)), g.Const(1)
	differs := g.Const(0)
	for k, axis := range t.Over {
		differs = g.Or(differs, g.NotEqual(g.Iota(axis), g.Iota(others[k])))
	}
	entry := g.Subst(g.Select(g.Guard(t), t.Body, one), t.Over, g.Iotas(others))
	return g.Reduce(ir.OpMul, g.Select(differs, entry, one), others...)
}

// longProductRule is for a scan or scatter, where leaving out each entry in turn
// would take cubic time. It divides by the entry instead, and counts zeros apart.
func longProductRule(g *ir.Graph, t *ir.Tensor) []slope {
	guard, one := g.Guard(t), g.Const(1)
	isZero := g.Equal(t.Body, g.Const(0))
	zeros := g.Sum(g.And(guard, isZero), t.Over...)
	rest := g.Reduce(ir.OpMul, g.Select(g.And(guard, g.Not(isZero)), t.Body, one), t.Over...)
	return []slope{
		slope{g.And(guard, g.Not(isZero)), g.Mul(rest, g.Recip(t.Body))}.where(g, g.Equal(zeros, g.Const(0))),
		slope{g.And(guard, isZero), rest}.where(g, g.Equal(zeros, one)),
	}
}
