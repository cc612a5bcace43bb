package prove

import (
	"maps"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// bySecondDerivative reads n as a smooth function h of a few leaves: own
// entries, sums and kinks. It is convex if h is, and if h rises in each leaf that
// is convex and falls in each that is concave.
//
// Intervals alone cannot sign the second derivative of x/(x + y), whose terms
// nearly cancel. So h is written as a polynomial in atoms, which is
// differentiated and put over one denominator exactly.
func (c *curvature) bySecondDerivative(n *ir.Node, bend float64) bool {
	if n.Op == ir.OpLoad || c.attempts == 0 {
		return false
	}
	c.attempts--
	f := &field{curvature: c, root: n, polys: map[*ir.Node]poly{}, inverses: map[*ir.Node]poly{}}
	h := f.expand(n).scale(bend)
	if f.failed {
		return false
	}
	hessian := make([][]poly, len(f.leaves))
	for k, leaf := range f.leaves {
		slope := f.derive(h, k)
		if leaf != nil && !c.curves(leaf, f.sign(slope)) {
			return false
		}
		for l := range f.leaves {
			hessian[k] = append(hessian[k], f.derive(slope, l))
		}
	}
	return f.semidefinite(hessian)
}

// field holds atoms whose derivatives are polynomials in those same atoms.
type field struct {
	*curvature
	root     *ir.Node
	atoms    []atom
	ranges   []Interval // of each atom
	leaves   []*ir.Node // nil stands for a scalar action itself
	action   poly
	polys    map[*ir.Node]poly
	inverses map[*ir.Node]poly
	failed   bool
}

// atom is a leaf, a constant, or a function of a polynomial in earlier atoms.
type atom struct {
	leaf        int  // from 1, or 0
	inner, rate poly // the argument, and the derivative in it
	sum         bool // the atom is its argument, kept whole to divide by
}

func (f *field) fail() poly {
	f.failed = true
	return nil
}

// add returns a new atom. Its rate may mention the atom itself.
func (f *field) add(a atom, r Interval, rate func(self poly) poly) poly {
	if len(f.atoms) == mostAtoms {
		return f.fail()
	}
	at := len(f.atoms)
	f.atoms, f.ranges = append(f.atoms, a), append(f.ranges, r)
	self := atomPower(at, 1)
	if rate != nil {
		derivative := rate(self) // which may add atoms
		f.atoms[at].rate = derivative
	}
	return self
}

func (f *field) fixed(r Interval) poly {
	if r.isPoint() {
		return constant(r.Lo)
	}
	return f.add(atom{}, r, nil)
}

func (f *field) expand(n *ir.Node) poly {
	p, known := f.polys[n]
	if !known && !f.failed {
		p = f.convert(n)
		f.polys[n] = p
	}
	return p
}

func (f *field) convert(n *ir.Node) poly {
	if !f.moves(n) {
		return f.fixed(f.Range(n))
	}
	switch n.Op {
	case ir.OpGiven:
		return f.expand(n.Args[0])
	case ir.OpNeg, ir.OpAdd, ir.OpSub:
		return f.sum(n)
	case ir.OpMul:
		return f.expand(n.Args[0]).times(f.expand(n.Args[1]))
	case ir.OpDiv:
		return f.expand(n.Args[0]).times(f.inverse(n.Args[1]))
	case ir.OpPow:
		if !f.moves(n.Args[1]) {
			return f.power(n)
		}
	}
	if rate := f.rate(n); rate != nil {
		return f.add(atom{inner: f.expand(n.Args[0])}, f.Range(n), rate)
	}
	return f.leaf(n)
}

// sum gathers the terms that do not move into one atom if they are many, as
// when a hundred rivals are each named.
func (f *field) sum(n *ir.Node) poly {
	const few = 3
	terms := termsUntil(n, func(n *ir.Node) bool { return !f.moves(n) })
	still := slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return f.moves(t.Node) })
	var total poly
	if len(still) > few {
		total = f.expand(Total(f.g, still))
	}
	for _, t := range terms {
		if len(still) <= few || f.moves(t.Node) {
			total = total.plus(f.expand(t.Node).scale(t.Weight))
		}
	}
	return total
}

func (f *field) power(n *ir.Node) poly {
	const multipliedOut = 8
	base, e := n.Args[0], f.Range(n.Args[1])
	switch small := e.isPoint() && numeric.Whole(e.Lo) && math.Abs(e.Lo) <= multipliedOut; {
	case small && e.Lo >= 0:
		return f.expand(base).pow(int(e.Lo))
	case small:
		return f.inverse(base).pow(int(-e.Lo))
	}
	return f.add(atom{inner: f.expand(base)}, f.Range(n), func(self poly) poly {
		return f.expand(n.Args[1]).times(self).times(f.inverse(base))
	})
}

// rate returns the derivative of a smooth function of one argument, or nil.
func (f *field) rate(n *ir.Node) func(self poly) poly {
	if n.Op.Arity() != 1 {
		return nil
	}
	g, a, one := f.g, n.Args[0], constant(1)
	of := func(op ir.Op) poly { return f.expand(g.Apply(op, a)) }
	return map[ir.Op]func(poly) poly{
		ir.OpExp:      func(y poly) poly { return y },
		ir.OpLog:      func(poly) poly { return f.inverse(a) },
		ir.OpLog1p:    func(poly) poly { return f.inverse(g.Add(g.Const(1), a)) },
		ir.OpSqrt:     func(y poly) poly { return y.times(f.inverse(a)).scale(0.5) },
		ir.OpRsqrt:    func(y poly) poly { return y.times(f.inverse(a)).scale(-0.5) },
		ir.OpXlogx:    func(poly) poly { return of(ir.OpLog).plus(one) },
		ir.OpTanh:     func(y poly) poly { return one.plus(y.pow(2).scale(-1)) },
		ir.OpSigmoid:  func(y poly) poly { return y.plus(y.pow(2).scale(-1)) },
		ir.OpSoftplus: func(poly) poly { return of(ir.OpSigmoid) },
		ir.OpAtan:     func(poly) poly { return f.inverse(g.Add(g.Const(1), g.Square(a))) },
		ir.OpSin:      func(y poly) poly { f.polys[n] = y; return of(ir.OpCos) },
		ir.OpCos:      func(y poly) poly { f.polys[n] = y; return of(ir.OpSin).scale(-1) },
	}[n.Op]
}

// inverse returns 1/n. It fails unless n is 0 only on the edge of the set, since
// a second derivative says nothing of a kink or pole inside.
func (f *field) inverse(n *ir.Node) poly {
	if p, known := f.inverses[n]; known {
		return p
	}
	r, p := f.Range(n), f.expand(n)
	side := r.sign()
	if f.failed || side == 0 || len(p) == 0 || r.holds(0) && !f.offZeroInside(n, side) {
		return f.fail()
	}
	if len(p) > 1 {
		p = f.add(atom{inner: p.scale(side), rate: constant(1), sum: true}, r.abs(), nil).scale(side)
	}
	if f.failed {
		return nil
	}
	m := monomial{weight: 1 / p[0].weight}
	for atom, power := range p[0].powers {
		m.powers[atom] = -power
	}
	f.inverses[n] = poly{m}
	return f.inverses[n]
}

// offZeroInside reports whether n, which keeps to one side of 0, can vanish
// between two points only if it does so all the way.
func (f *field) offZeroInside(n *ir.Node, side float64) bool {
	if f.curves(n, -side) {
		return true
	}
	if n.Op != ir.OpMul && n.Op != ir.OpDiv {
		return false
	}
	return !slices.ContainsFunc(n.Args, func(a *ir.Node) bool {
		r := f.Range(a)
		return r.holds(0) && (r.sign() == 0 || !f.offZeroInside(a, r.sign()))
	})
}

func (f *field) leaf(n *ir.Node) poly {
	const mostLeaves = 12
	scalar := f.loss.dimension() == 1 && f.degree(n) == 1
	switch {
	case n == f.root, len(f.leaves) == mostLeaves:
		return f.fail()
	case !scalar:
		f.leaves = append(f.leaves, n)
		return f.add(atom{leaf: len(f.leaves)}, f.Range(n), nil)
	case f.action == nil:
		f.leaves = append(f.leaves, nil)
		f.action = f.add(atom{leaf: len(f.leaves)}, f.entries(f.loss.own[0]), nil)
	}
	// With one action, each affine leaf is that action scaled and shifted.
	return f.fixed(f.slope(n)).times(f.action).plus(f.fixed(f.intercept(n)))
}

// intercept bounds n where the one action is 0.
func (c *curvature) intercept(n *ir.Node) Interval {
	if c.atOrigin == nil {
		sets := map[*ir.Var]Set{}
		maps.Copy(sets, c.sets)
		sets[c.loss.own[0]] = Set{}
		c.atOrigin = New(c.g, c.env, sets)
		c.atOrigin.data = c.data
	}
	return c.atOrigin.Range(n)
}

// slope bounds the derivative of an affine formula in the one action.
func (c *curvature) slope(n *ir.Node) Interval {
	r, known := c.slopes[n]
	if known || !c.moves(n) {
		return r
	}
	switch other, factor := c.multiple(n); {
	case other != nil:
		r = factor.mul(c.slope(other))
	case n.Op == ir.OpInput:
		r = point(1)
	case n.Op == ir.OpLoad:
		r = c.slope(n.Tensor.Body).mul(counts(n.Tensor))
	case n.Op == ir.OpSelect:
		r = c.slope(n.Args[1]).join(c.slope(n.Args[2]))
	default:
		r = apply(n.Op, c.slope(n.Args[0]), c.slope(n.Args[1]))
	}
	c.slopes[n] = r
	return r
}

// derive returns the derivative of p in a leaf.
func (f *field) derive(p poly, leaf int) poly {
	if len(p) > 0 && math.IsNaN(p[0].weight) {
		return p
	}
	var total poly
	for at, a := range f.atoms {
		if a.leaf != leaf+1 && a.inner == nil {
			continue
		}
		var partial poly
		for _, m := range p {
			if m.powers[at] != 0 {
				m.weight *= float64(m.powers[at])
				m.powers[at]--
				partial = append(partial, m)
			}
		}
		if a.inner != nil && partial != nil {
			partial = partial.times(a.rate).times(f.derive(a.inner, leaf))
		}
		total = total.plus(partial)
	}
	return total
}

// sign returns the sign of p as Interval.sign does. Failing by intervals, it
// clears one denominator after another, all of them positive.
func (f *field) sign(p poly) float64 {
	for at, a := range slices.Backward(f.atoms) {
		if !a.sum {
			continue
		}
		if sign := p.bound(f.ranges).sign(); sign != 0 {
			return sign
		}
		var cleared poly
		least := p.lowest(at)
		for _, m := range p {
			power := int(m.powers[at]) - least
			m.powers[at] = 0
			cleared = cleared.plus(poly{m}.times(a.inner.pow(power)))
		}
		p = cleared
	}
	return p.bound(f.ranges).sign()
}

// semidefinite judges a symmetric matrix of polynomials. A pair of rows that are
// coupled to no others goes by its determinant, and larger groups by the matrix
// of their worst cases.
func (f *field) semidefinite(h [][]poly) bool {
	n := len(h)
	partners := make([][]int, n)
	for k := range h {
		for l := range h {
			if l != k && len(h[k][l]) > 0 {
				partners[k] = append(partners[k], l)
			}
		}
	}
	worst := make([]float64, n*n)
	for k, coupled := range partners {
		switch {
		case f.sign(h[k][k]) <= 0:
			return false
		case len(coupled) == 0:
		case len(coupled) == 1 && slices.Equal(partners[coupled[0]], []int{k}):
			l := coupled[0]
			if f.sign(h[k][k].times(h[l][l]).plus(h[k][l].pow(2).scale(-1))) <= 0 {
				return false
			}
		default:
			worst[k*n+k] = h[k][k].bound(f.ranges).Lo
			for _, l := range coupled {
				worst[k*n+l] = -h[k][l].bound(f.ranges).abs().Hi
			}
		}
	}
	return Semidefinite(worst, n, nil)
}
