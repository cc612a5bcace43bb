package prove

import (
	"context"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// Convex reports whether the loss is convex in its variables throughout their
// sets, for all values of the other variables.
//
// Each sub-formula is tried by the rules of composition, then by the sign of its
// second derivative, and last, if it is a quadratic, by its Hessian.
func (p *Prover) Convex(ctx context.Context, l *Loss) bool {
	if l.linear {
		return true
	}
	const attempts = 256
	c := &curvature{
		Prover: p, ctx: ctx, loss: l, degree: Degrees(l.own...),
		known: map[claim]bool{}, slopes: map[*ir.Node]Interval{}, attempts: attempts,
	}
	return c.curves(l.formula, up) && p.g.Err() == nil
}

// A bend is up for convex and down for concave, so that a factor's sign
// multiplies it. A bend of 0 asks for both.
const (
	up   = 1.0
	down = -1.0
)

// claim says that a formula has a bend or, if root is not 0, that it is not
// negative and its root of that order is convex. Order ∞ stands for the logarithm.
type claim struct {
	node       *ir.Node
	bend, root float64
}

// curvature is one attempt to prove a loss convex.
type curvature struct {
	*Prover
	ctx      context.Context
	loss     *Loss
	degree   func(*ir.Node) int
	known    map[claim]bool
	attempts int // how many more formulas may be differentiated
	atOrigin *Prover
	slopes   map[*ir.Node]Interval
}

func (c *curvature) moves(n *ir.Node) bool { return c.degree(n) > 0 }

func (c *curvature) remember(what claim, prove func() bool) bool {
	holds, known := c.known[what]
	if !known {
		holds = c.ctx.Err() == nil && prove()
		c.known[what] = holds
	}
	return holds
}

// curves reports whether n has the bend.
func (c *curvature) curves(n *ir.Node, bend float64) bool {
	if affine := c.degree(n) <= 1; affine || bend == 0 {
		return affine
	}
	return c.remember(claim{node: n, bend: bend}, func() bool {
		return c.composes(n, bend) || c.bySecondDerivative(n, bend) || c.byHessian(n, bend)
	})
}

// composes applies the rules that follow from n's own operation.
func (c *curvature) composes(n *ir.Node, bend float64) bool {
	if n.Op == ir.OpLoad {
		t := n.Tensor
		return !slices.ContainsFunc(n.Operands()[1:], c.moves) && keeps(t.Op, bend) && c.curves(t.Body, bend)
	}
	if other, factor := c.multiple(n); other != nil {
		return factor == Interval{} || c.curves(other, bend*factor.sign())
	}
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	switch n.Op {
	case ir.OpAdd, ir.OpSub:
		return c.sumCurves(n, bend)
	case ir.OpMin, ir.OpMax, ir.OpLower, ir.OpUpper:
		return keeps(n.Op, bend) && c.curves(a, bend) && c.curves(b, bend)
	case ir.OpSelect:
		return !c.moves(a) && c.curves(n.Args[1], bend) && c.curves(b, bend)
	}
	if bend == up && c.isRootOfSum(n) {
		return true
	}
	f, arg := c.outer(n)
	// Where the function's domain cuts the set, what is left must be convex.
	return f.bend == bend && c.curves(arg, bend*f.slope) && (!f.cuts || c.curves(arg, down))
}

// keeps reports whether a reduction of formulas with the bend has it too.
func keeps(op ir.Op, bend float64) bool {
	switch op {
	case ir.OpMax, ir.OpUpper:
		return bend == up
	case ir.OpMin, ir.OpLower:
		return bend == down
	}
	return op == ir.OpAdd
}

// multiple writes n as a formula times a factor that does not move, or returns nil.
func (c *curvature) multiple(n *ir.Node) (*ir.Node, Interval) {
	switch {
	case n.Op == ir.OpNeg:
		return n.Args[0], point(-1)
	case n.Op == ir.OpGiven:
		return n.Args[0], point(1)
	case n.Op == ir.OpMul && !c.moves(n.Args[0]):
		return n.Args[1], c.Range(n.Args[0])
	case n.Op == ir.OpMul && !c.moves(n.Args[1]):
		return n.Args[0], c.Range(n.Args[1])
	case n.Op == ir.OpDiv && !c.moves(n.Args[1]):
		return n.Args[0], point(1).div(c.Range(n.Args[1]))
	}
	return nil, Interval{}
}

// sumCurves judges a sum term by term, except that quadratic terms may make up
// for one another.
func (c *curvature) sumCurves(n *ir.Node, bend float64) bool {
	var quadratic []Term
	each := true
	for _, t := range termsUntil(n, func(n *ir.Node) bool { return c.degree(n) <= 1 }) {
		holds := c.curves(t.Node, bend*point(t.Weight).sign())
		if c.degree(t.Node) == 2 {
			quadratic, each = append(quadratic, t), each && holds
		} else if !holds {
			return false
		}
	}
	if each || c.degree(n) == 2 {
		return each
	}
	rest := Total(c.g, quadratic)
	return c.bySecondDerivative(rest, bend) || c.byHessian(rest, bend)
}

// shape describes a function of one argument over that argument's range.
type shape struct {
	bend  float64 // 0 if it has neither
	slope float64 // 1 if it never falls, −1 if it never rises, else 0
	cuts  bool    // part of the range lies below its domain
}

// outer returns n as a function of its one moving argument.
func (c *curvature) outer(n *ir.Node) (shape, *ir.Node) {
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	switch {
	case n.Op == ir.OpMul && a == b:
		return powerShape(c.Range(a), point(2)), a
	case n.Op == ir.OpDiv && !c.moves(a):
		f, sign := powerShape(c.Range(b), point(-1)), c.Range(a).sign()
		return shape{bend: f.bend * sign, slope: f.slope * sign}, b
	case n.Op == ir.OpPow && !c.moves(b):
		return powerShape(c.Range(a), c.Range(b)), a
	case n.Op == ir.OpPow && !c.moves(a) && c.Range(a).Lo > 0:
		return shape{bend: up, slope: c.Range(a).add(point(-1)).sign()}, b
	case n.Op == ir.OpExp, n.Op == ir.OpSoftplus:
		return shape{bend: up, slope: 1}, a
	case n.Op == ir.OpLog, n.Op == ir.OpLog1p, n.Op == ir.OpSqrt, n.Op == ir.OpNorm:
		return shape{bend: down, slope: 1}, a
	case n.Op == ir.OpRsqrt:
		return shape{bend: up, slope: -1}, a
	case n.Op == ir.OpAbs:
		return shape{bend: up, slope: c.Range(a).sign()}, a
	case n.Op == ir.OpXlogx:
		return shape{bend: up, slope: c.Range(a).add(point(-1 / math.E)).sign(), cuts: c.Range(a).Lo < 0}, a
	}
	return shape{}, a
}

func powerShape(base, e Interval) shape {
	if integer := e.isPoint() && numeric.Whole(e.Lo); base.Lo < 0 && (integer || !e.isPoint()) {
		even, side := math.Mod(e.Lo, 2) == 0, base.sign()
		switch {
		case !integer, side == 0 && (e.Lo < 0 || !even):
			return shape{}
		case even:
			return shape{bend: up, slope: side * e.sign()}
		}
		return shape{bend: down, slope: e.sign()}
	}
	f := shape{slope: e.sign(), cuts: base.Lo < 0}
	switch {
	case e.Lo >= 1, e.Hi <= 0:
		f.bend = up
	case e.Lo >= 0 && e.Hi <= 1:
		f.bend = down
	}
	return f
}

// isRootOfSum recognises norms and log-sum-exp: a concave function of a sum that
// is convex all the same.
func (c *curvature) isRootOfSum(n *ir.Node) bool {
	switch n.Op {
	case ir.OpLog, ir.OpLog1p:
		return c.rootConvex(n.Args[0], math.Inf(1))
	case ir.OpSqrt, ir.OpNorm:
		return c.rootConvex(n.Args[0], 2)
	case ir.OpPow:
		e := c.Range(n.Args[1])
		return e.isPoint() && 0 < e.Lo && e.Lo < 1 && c.rootConvex(n.Args[0], 1/e.Lo)
	}
	return false
}

// rootConvex reports whether n is not negative and its root of an order is
// convex. By Minkowski's inequality such formulas are closed under addition.
func (c *curvature) rootConvex(n *ir.Node, order float64) bool {
	if c.degree(n) <= 1 {
		return !c.moves(n) && c.Range(n).Lo >= 0
	}
	return c.remember(claim{node: n, root: order}, func() bool {
		if other, factor := c.multiple(n); other != nil {
			return factor.Lo >= 0 && c.rootConvex(other, order)
		}
		all := n.Operands()
		a, b := all[0], all[len(all)-1]
		switch n.Op {
		case ir.OpAdd:
			return c.rootConvex(a, order) && c.rootConvex(b, order)
		case ir.OpSelect:
			return !c.moves(a) && c.rootConvex(all[1], order) && c.rootConvex(b, order)
		case ir.OpLoad:
			return n.Tensor.Op == ir.OpAdd && !slices.ContainsFunc(all[1:], c.moves) && c.rootConvex(a, order)
		case ir.OpExp:
			return c.curves(a, up)
		case ir.OpMul:
			return a == b && order <= 2 && c.curves(a, c.Range(a).sign())
		case ir.OpPow:
			e, side := c.Range(b), c.Range(a).sign()
			return e.isPoint() && e.Lo >= order*(1-epsilon) && (side > 0 || math.Mod(e.Lo, 2) == 0) && c.curves(a, side)
		}
		return false
	})
}
