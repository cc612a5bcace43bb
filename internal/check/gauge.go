package check

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// roundoff is the relative error allowed to each operation: some fifty times the
// true one, since a difference below the bound is never taken as a witness.
const roundoff = 1e-14

// rounding builds bounds on the rounding error of formulas. They make every
// comparison free of units, and safe where large terms cancel.
type rounding struct {
	g      *ir.Graph
	varies func(*ir.Node) bool
	known  map[*ir.Node]*ir.Node
}

func newRounding(g *ir.Graph, inputs []*ir.Var) *rounding {
	return &rounding{g, ir.Reader(inputs...), map[*ir.Node]*ir.Node{}}
}

func (r *rounding) abs(n *ir.Node) *ir.Node { return r.g.Apply(ir.OpAbs, n) }

// of returns the bound for n. Data is taken as exact.
func (r *rounding) of(n *ir.Node) *ir.Node {
	if !r.varies(n) || n.Op.IsCondition() {
		return r.g.Const(0)
	}
	if r.known[n] == nil {
		r.known[n] = r.g.Add(r.inherited(n), r.g.Mul(r.g.Const(roundoff), r.abs(n)))
	}
	return r.known[n]
}

// inherited bounds what the errors of n's operands do to it.
func (r *rounding) inherited(n *ir.Node) *ir.Node {
	g, total := r.g, r.g.Const(0)
	switch n.Op {
	case ir.OpLoad:
		return g.Subst(r.inTensor(n.Tensor), n.Tensor.Axes, n.Args)
	case ir.OpSelect:
		return g.Select(n.Args[0], r.of(n.Args[1]), r.of(n.Args[2]))
	}
	for k, arg := range n.Args {
		slack := r.of(arg)
		switch {
		case slack.Is(0), n.Op == ir.OpNeg, n.Op == ir.OpAdd, n.Op == ir.OpSub:
		case n.Op == ir.OpMul:
			slack = g.Mul(r.abs(n.Args[1-k]), slack)
		default:
			nudged := slices.Clone(n.Args)
			nudged[k] = g.Add(arg, slack)
			slack = r.abs(g.Sub(g.With(n, nudged), n))
		}
		total = g.Add(total, slack)
	}
	return total
}

func (r *rounding) inTensor(t *ir.Tensor) *ir.Node {
	g, slack := r.g, r.of(t.Body)
	reduce := func(op ir.Op, body *ir.Node) *ir.Node {
		return g.Like(t, op, g.Select(g.Guard(t), body, g.Const(op.Identity())))
	}
	if t.Op == ir.OpMul {
		return g.Sub(reduce(ir.OpMul, g.Add(r.abs(t.Body), slack)), reduce(ir.OpMul, r.abs(t.Body)))
	}
	// The errors of a long sum pile up roughly as a random walk does.
	const covered = 1000 // terms that roundoff already allows for
	growth := max(1, math.Sqrt(float64(ir.Volume(t.Over))/covered))
	return g.Mul(g.Const(growth), reduce(ir.OpAdd, slack))
}

// gauge evaluates some arrays, one after another in a flat vector.
type gauge struct {
	c         *checker
	evaluator *game.Evaluator
	size      int
}

// newGauge compiles arrays that may read alt and dir.
func (c *checker) newGauge(arrays ...ir.Array) *gauge {
	m := &gauge{c: c}
	for _, a := range arrays {
		m.size += ir.Volume(a.Axes)
	}
	if c.fail(nil) {
		return m
	}
	var inputs []*ir.Var
	for _, r := range c.moving {
		inputs = append(inputs, c.alt[r.Var], c.dir[r.Var])
	}
	if f, err := c.Game.Compile(c.ctx, arrays, inputs...); !c.fail(err) {
		m.evaluator = c.Evaluator(f)
	}
	return m
}

// cost returns the operations in one evaluation, with the passes around it.
func (m *gauge) cost() float64 {
	const perCall, perEntry = 2000, 30
	if m.evaluator == nil {
		return math.Inf(1)
	}
	return m.evaluator.Cost() + perCall + perEntry*float64(len(m.c.Start))
}

// with gives the stand-ins, alt or dir, the entries of a joint vector.
func (m *gauge) with(standIns map[*ir.Var]*ir.Var, joint []float64) *gauge {
	if m.evaluator != nil {
		for _, r := range m.c.moving {
			m.evaluator.Set(standIns[r.Var], r.Of(joint))
		}
	}
	return m
}

func (m *gauge) at(p point) []float64 {
	out := make([]float64, m.size)
	if m.c.err == nil {
		m.evaluator.Set(m.c.Game.Round, []float64{float64(p.round)})
		if !m.c.fail(m.evaluator.Eval(m.c.ctx, p.x, out)) {
			return out
		}
	}
	for k := range out {
		out[k] = math.NaN()
	}
	return out
}

// meter is a gauge whose values come with bounds on their rounding errors.
type meter struct{ *gauge }

func (c *checker) newMeter(arrays ...ir.Array) meter {
	return meter{c.newGauge(slices.Concat(arrays, c.mapped(arrays, c.rounding.of))...)}
}

// reading is what a meter shows.
type reading struct{ value, slack []float64 }

func (m meter) read(p point) reading {
	out := m.at(p)
	return reading{out[:len(out)/2], out[len(out)/2:]}
}
