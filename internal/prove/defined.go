package prove

import (
	"math"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// Undefined returns a condition, on the free axes of n, that holds where n is
// NaN or infinite because an operation has left its domain. It is the constant 0
// if ranges prove that none ever does. Arrays of data are taken to be finite, and
// overflow does not count: both show in the gradient.
func (p *Prover) Undefined(n *ir.Node) *ir.Node {
	if p.faults[n] == nil {
		p.faults[n] = p.findFault(n)
	}
	return p.faults[n]
}

// edge is the one argument at which a function starts or fails to be defined.
type edge struct {
	at   float64
	test ir.Op // the argument is outside the domain where it compares so with at
}

var edges = map[ir.Op]edge{
	ir.OpDiv:   {0, ir.OpEqual},
	ir.OpMod:   {0, ir.OpEqual},
	ir.OpLog:   {0, ir.OpLessEq},
	ir.OpLog1p: {-1, ir.OpLessEq},
	ir.OpRsqrt: {0, ir.OpLessEq},
	ir.OpSqrt:  {0, ir.OpLess},
	ir.OpXlogx: {0, ir.OpLess},
}

// reaches reports whether some argument in r is outside the domain.
func (e edge) reaches(r Interval) bool {
	return e.test.Apply(r.Lo, e.at, 0) != 0 || e.test == ir.OpEqual && r.holds(e.at)
}

// strict lists the operations that are not finite whenever an argument is not,
// with the number of leading arguments for which that holds. Others may recover,
// as 1/∞ does.
var strict = map[ir.Op]int{
	ir.OpNeg: 1, ir.OpAdd: 2, ir.OpSub: 2, ir.OpMul: 2, ir.OpDiv: 1, ir.OpAbs: 1, ir.OpGiven: 1,
	ir.OpSqrt: 1, ir.OpNorm: 1, ir.OpLog: 1, ir.OpLog1p: 1, ir.OpXlogx: 1,
}

func (p *Prover) findFault(n *ir.Node) *ir.Node {
	g := p.g
	switch {
	case n.Op == ir.OpConst, n.Op == ir.OpInput && len(n.Args) == 0 && !p.open(n):
		if r := p.Range(n); !r.isPoint() || math.IsInf(r.Lo, 0) {
			return p.notFinite(n)
		}
		return g.Const(0)
	case n.Op <= ir.OpInput, n.Op.IsCondition():
		return g.Const(0)
	case n.Op == ir.OpLoad:
		return p.faultInTensor(n)
	case n.Op == ir.OpSelect:
		return g.Select(n.Args[0], p.Undefined(n.Args[1]), p.Undefined(n.Args[2]))
	case n.Op == ir.OpCall, n.Op == ir.OpPow && !p.safePower(n):
		return p.notFinite(n)
	}
	fault := g.Const(0)
	for k, arg := range n.Args {
		below := p.Undefined(arg)
		if k >= strict[n.Op] && !below.Is(0) {
			return p.notFinite(n)
		}
		fault = g.Or(fault, below)
	}
	last := n.Args[len(n.Args)-1]
	// A range says nothing of a value that has recovered from a fault.
	if e, ok := edges[n.Op]; ok && (e.reaches(p.Range(last)) || !p.Undefined(last).Is(0)) {
		fault = g.Or(fault, g.Apply(e.test, last, g.Const(e.at)))
	}
	return fault
}

func (p *Prover) notFinite(n *ir.Node) *ir.Node { return p.g.Not(p.g.Finite(n)) }

func (p *Prover) safePower(n *ir.Node) bool {
	exponent := p.Range(n.Args[1])
	integer := exponent.isPoint() && numeric.Whole(exponent.Lo) && !p.open(n.Args[1])
	if integer && exponent.Lo >= 0 {
		return true
	}
	base := p.Range(n.Args[0])
	return base.Lo > 0 || base.Lo == 0 && exponent.Lo >= 0 || integer && base.Hi < 0
}

func (p *Prover) faultInTensor(n *ir.Node) *ir.Node {
	g, t := p.g, n.Tensor
	inBody := p.Undefined(t.Body)
	if t.Op != ir.OpAdd {
		// The extremum of no entries is infinite.
		if !inBody.Is(0) || counts(t).Lo == 0 && t.Op != ir.OpMul {
			return p.notFinite(n)
		}
		return inBody
	}
	count := g.Like(t, ir.OpAdd, g.Where(g.Guard(t), inBody))
	return g.NotEqual(g.Subst(count, t.Axes, n.Args), g.Const(0))
}
