package prove

import (
	"context"

	"github.com/gamesh/gamesh/ir"
)

// Range returns an interval that holds every entry of n, where n is defined.
func (p *Prover) Range(n *ir.Node) Interval {
	r, known := p.ranges[n]
	if !known {
		r = p.bound(n)
		if r.sign() == 0 && n.Op > ir.OpInput && !p.open(n) {
			r = p.evaluate(n, r)
		}
		p.ranges[n] = r
	}
	return r
}

// evaluate tightens the range of a formula of data, such as b[i] − c[i], by
// computing it while that stays cheap.
func (p *Prover) evaluate(n *ir.Node, loose Interval) Interval {
	const overhead = 500 // of one call, in operations
	if p.spare < overhead+float64(ir.Volume(n.Axes)) {
		return loose
	}
	p.spare -= overhead
	cost := ir.Cost(n)
	if cost > p.spare {
		return loose
	}
	p.spare -= cost
	values, err := ir.Eval(context.Background(), p.env, ir.Array{Axes: n.Axes, Body: n})
	if err != nil {
		return loose
	}
	return Hull(values)
}

func (p *Prover) bound(n *ir.Node) Interval {
	switch {
	case n.Op == ir.OpConst:
		return point(n.Value)
	case n.Op == ir.OpIota:
		return between(0, float64(n.Axis.Len-1))
	case n.Op == ir.OpInput:
		return p.input(n)
	case n.Op == ir.OpLoad:
		return p.tensor(n.Tensor)
	case n.Op == ir.OpCall:
		return reals()
	case n.Op == ir.OpSelect:
		return p.Range(n.Args[1]).join(p.Range(n.Args[2]))
	case n.Op.IsCondition():
		return Interval{0, 1}
	case n.Op == ir.OpMul && n.Args[0] == n.Args[1]:
		return p.Range(n.Args[0]).pow(point(2))
	case shiftOf(n) != nil:
		return Interval{0, 1}
	}
	return apply(n.Op, p.Range(n.Args[0]), p.Range(n.Args[len(n.Args)-1]))
}

// shiftOf returns the maximum that a weight of softmax or logsumexp is shifted
// by, or nil if n is no such weight.
func shiftOf(n *ir.Node) *ir.Node {
	if n.Op != ir.OpExp || n.Args[0].Op != ir.OpSub || n.Args[0].Args[1].Op != ir.OpDetach {
		return nil
	}
	return n.Args[0].Args[1].Args[0]
}

func (p *Prover) input(n *ir.Node) Interval {
	if p.open(n) {
		return p.entries(n.Var)
	}
	data, offset := p.env[n.Var], 0
	for d, index := range n.Args {
		if index.Op != ir.OpConst || !index.Within(n.Var.Shape[d]) {
			return p.entries(n.Var)
		}
		offset = offset*n.Var.Shape[d] + int(index.Value)
	}
	return point(data[offset])
}

// entries bounds all the entries of a variable.
func (p *Prover) entries(v *ir.Var) Interval {
	if set, ok := p.sets[v]; ok {
		return set.Entries
	}
	if _, known := p.data[v]; !known {
		p.data[v] = Hull(p.env[v])
	}
	return p.data[v]
}

// counts returns how many entries of its body an entry of t may reduce.
func counts(t *ir.Tensor) Interval {
	n := float64(ir.Volume(t.Over))
	switch t.Kind {
	case ir.Map, ir.Fold:
		return point(n)
	case ir.Others:
		return point(n - 1)
	}
	return Interval{0, n}
}

func (p *Prover) tensor(t *ir.Tensor) Interval {
	if t.Kind == ir.Fold && t.Op == ir.OpAdd {
		if peak := shiftOf(t.Body); peak != nil && peak.Op == ir.OpLoad && !peak.UsesAny(t.Over) &&
			counts(peak.Tensor) == counts(t) {
			return Interval{1, counts(t).Hi}
		}
		if r, ok := p.average(t); ok {
			return r
		}
	}
	body, count := p.Range(t.Body), counts(t)
	switch {
	case t.Op == ir.OpAdd:
		return body.mul(count)
	case t.Op == ir.OpMul && body.Lo >= 0:
		return body.pow(count)
	case t.Op == ir.OpMul:
		size := body.abs().pow(count)
		return size.join(size.neg())
	case t.Op == ir.OpLevel:
		return reals()
	case count.Lo == 0:
		return body.join(point(t.Op.Identity()))
	}
	return body
}

// average bounds a sum whose weights are a point of a simplex.
func (p *Prover) average(t *ir.Tensor) (Interval, bool) {
	total := func(n *ir.Node) (Interval, bool) {
		set, last := p.sets[n.Var], len(n.Args)-1
		ok := set.simplex() && n.Args[last].Axis == t.Over[0] && n.Var.Shape[last] == t.Over[0].Len
		for _, index := range n.Args[:max(last, 0)] {
			ok = ok && !index.Uses(t.Over[0])
		}
		return set.Total, ok
	}
	if t.Body.Op != ir.OpMul {
		return total(t.Body)
	}
	for k, factor := range t.Body.Args {
		if r, ok := total(factor); ok {
			return r.mul(p.Range(t.Body.Args[1-k])), true
		}
	}
	return Interval{}, false
}
