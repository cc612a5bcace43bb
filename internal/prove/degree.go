package prove

import (
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// Beyond is the degree of all that is not a polynomial of degree 2 or less.
const Beyond = 3

// Degrees returns a function that bounds a formula's degree as a polynomial in
// the variables, and remembers its work between calls.
func Degrees(vars ...*ir.Var) func(*ir.Node) int {
	known := map[*ir.Node]int{}
	var degree func(*ir.Node) int
	degree = func(n *ir.Node) int {
		d, ok := known[n]
		if !ok && n.MayRead(vars...) {
			d = min(combineDegrees(n, degree), Beyond)
			if n.Op == ir.OpInput && slices.Contains(vars, n.Var) {
				d = max(d, 1)
			}
			known[n] = d
		}
		return d
	}
	return degree
}

func combineDegrees(n *ir.Node, degree func(*ir.Node) int) int {
	moves := func(n *ir.Node) bool { return degree(n) > 0 }
	all := n.Operands()
	if !slices.ContainsFunc(all, moves) {
		return 0
	}
	a, b := all[0], all[len(all)-1]
	switch {
	case n.Op == ir.OpNeg, n.Op == ir.OpGiven, n.Op == ir.OpAdd, n.Op == ir.OpSub:
		return max(degree(a), degree(b))
	case n.Op == ir.OpMul:
		return degree(a) + degree(b)
	case n.Op == ir.OpDiv && !moves(b):
		return degree(a)
	case n.Op == ir.OpPow && b.Is(2):
		return 2 * degree(a)
	case n.Op == ir.OpSelect && !moves(a):
		return max(degree(all[1]), degree(b))
	case n.Op == ir.OpLoad && n.Tensor.Op == ir.OpAdd && !slices.ContainsFunc(all[1:], moves):
		return degree(a)
	}
	return Beyond
}

// Term is a multiple of a formula.
type Term struct {
	Weight float64
	Node   *ir.Node
}

// Terms writes n as a sum of multiples of distinct formulas, none of which is
// itself a sum. Terms that cancel are left out.
func Terms(n *ir.Node) []Term {
	return termsUntil(n, func(*ir.Node) bool { return false })
}

// collected returns n with like terms added up. Intervals would not see that the
// own action cancels in sum(x) − x[i].
func collected(g *ir.Graph, n *ir.Node, degree func(*ir.Node) int) *ir.Node {
	still := func(n *ir.Node) bool { return degree(n) == 0 }
	return g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		if still(n) {
			return n
		}
		if n.Op != ir.OpAdd && n.Op != ir.OpSub {
			return nil
		}
		terms := termsUntil(n, still)
		for k, t := range terms {
			terms[k].Node = rewrite(t.Node)
		}
		return Total(g, terms)
	})(n)
}

// termsUntil is Terms, except that it keeps whole the formulas where stop holds.
func termsUntil(root *ir.Node, stop func(*ir.Node) bool) []Term {
	parts := func(n *ir.Node) []Term {
		switch {
		case stop(n):
		case n.Op == ir.OpNeg:
			return []Term{{-1, n.Args[0]}}
		case n.Op == ir.OpAdd:
			return []Term{{1, n.Args[0]}, {1, n.Args[1]}}
		case n.Op == ir.OpSub:
			return []Term{{1, n.Args[0]}, {-1, n.Args[1]}}
		case n.Op == ir.OpMul && n.Args[0].Op == ir.OpConst:
			return []Term{{n.Args[0].Value, n.Args[1]}}
		}
		return nil
	}
	// Weights flow down in topological order, so a shared sum is opened once.
	var order []*ir.Node
	weights := map[*ir.Node]float64{}
	var visit func(*ir.Node)
	visit = func(n *ir.Node) {
		if _, seen := weights[n]; !seen {
			weights[n] = 0
			for _, part := range parts(n) {
				visit(part.Node)
			}
			order = append(order, n)
		}
	}
	visit(root)
	weights[root] = 1
	var terms []Term
	for _, n := range slices.Backward(order) {
		below := parts(n)
		for _, part := range below {
			weights[part.Node] += part.Weight * weights[n]
		}
		if below == nil && weights[n] != 0 {
			terms = append(terms, Term{weights[n], n})
		}
	}
	slices.Reverse(terms)
	return terms
}

// Total adds terms up again.
func Total(g *ir.Graph, terms []Term) *ir.Node {
	sum := g.Const(0)
	for _, t := range terms {
		sum = g.Add(sum, g.Mul(g.Const(t.Weight), t.Node))
	}
	return sum
}
