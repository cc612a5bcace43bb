package solve

import (
	"cmp"
	"math"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// rounding holds the inputs of a game whose kinks are rounded off. At a kink the
// true field jumps, and may have no zero. The rounded field has one, which tends
// to the equilibrium as the blur falls.
//
// A kink's width is the blur times how much its argument differs between two
// joint actions, so that it does not depend on units.
type rounding struct {
	blur   *ir.Var
	across [2][]*ir.Var // one for each part of the joint action
}

// roundedGradients returns the rounded field, part by part.
func roundedGradients(g *game.Game) ([]*ir.Node, *rounding) {
	inputs := &rounding{blur: g.Graph.NewVar("blur")}
	r := rounder{Graph: g.Graph, blur: g.Graph.Input(inputs.blur), moves: ir.Reader(g.Vars()...)}
	for side := range inputs.across {
		var arrays map[*ir.Var]ir.Array
		inputs.across[side], arrays = jointInput(g, "across")
		r.across[side] = g.Graph.Inliner(arrays)
	}
	roundKinks, roundChoices := r.Rewriter(r.kink), r.Rewriter(r.choice)
	var gradients []*ir.Node
	for _, part := range g.Parts() {
		player := *part.Player
		player.Loss = roundKinks(player.Loss)
		gradients = append(gradients, roundChoices(g.Gradient(&player, part.Variable)))
	}
	return gradients, inputs
}

type rounder struct {
	*ir.Graph
	blur   *ir.Node
	across [2]func(*ir.Node) *ir.Node
	moves  func(*ir.Node) bool
}

// kink replaces abs, norm, min and max of the actions by smooth functions.
func (r rounder) kink(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
	if !r.moves(n) || n.Op == ir.OpDetach {
		return n
	}
	switch n.Op {
	case ir.OpAbs:
		return r.root(r.Square(rewrite(n.Args[0])), r.swing(n.Args[0]))
	case ir.OpNorm:
		return r.root(rewrite(n.Args[0]), r.swing(n))
	case ir.OpMin, ir.OpMax:
		a, b := rewrite(n.Args[0]), rewrite(n.Args[1])
		width := r.signed(n.Op, r.width(r.swing(r.Sub(n.Args[0], n.Args[1]))))
		// A hyperbola, written so that a distant or infinite bound costs no digits.
		lead := r.Div(r.Sub(a, b), width)
		ahead := r.Apply(ir.OpDetach, r.Less(r.Const(0), lead))
		apart := r.Select(ahead, lead, r.Neg(lead))
		bounded := r.Apply(ir.OpDetach, r.Less(apart, r.Const(1e100)))
		rise := r.Where(bounded, r.Div(r.Const(0.5), r.Add(apart, r.Apply(ir.OpSqrt, r.Add(r.Square(lead), r.Const(1))))))
		return r.Add(r.Select(ahead, a, b), r.Mul(width, rise))
	case ir.OpLoad:
		if t := n.Tensor; t.Op == ir.OpMin || t.Op == ir.OpMax {
			width := r.signed(t.Op, r.width(r.Reduce(ir.OpMax, r.Where(r.Guard(t), r.swing(t.Body)), t.Over...)))
			body := r.Select(r.Guard(t), r.Div(rewrite(t.Body), width), r.Const(math.Inf(-1)))
			return r.Subst(r.Mul(width, r.LogSumExp(body, t.Over...)), t.Axes, n.Args)
		}
	}
	return nil
}

// choice blends the branches of a gradient's ?: close to where they meet.
func (r rounder) choice(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
	if !r.moves(n) || n.Op == ir.OpDetach {
		return n
	}
	if n.Op != ir.OpSelect {
		return nil
	}
	yes := r.truth(n.Args[0])
	if yes == nil {
		return nil
	}
	weigh := func(weight, branch *ir.Node) *ir.Node {
		return r.Where(r.Less(r.Const(0), weight), r.Mul(weight, rewrite(branch)))
	}
	return r.Add(weigh(yes, n.Args[1]), weigh(r.Sub(r.Const(1), yes), n.Args[2]))
}

// truth returns a condition as a weight that goes smoothly from 0 to 1, or nil
// if it does not compare the actions.
func (r rounder) truth(cond *ir.Node) *ir.Node {
	if !r.moves(cond) {
		return nil
	}
	one := r.Const(1)
	switch cond.Op {
	case ir.OpLess, ir.OpLessEq:
		lead := r.Sub(cond.Args[1], cond.Args[0])
		u := r.Clip(r.Div(lead, r.width(r.swing(lead))), r.Const(-1), one)
		return r.Add(r.Const(0.5), r.Mul(u, r.Sub(r.Const(0.75), r.Mul(r.Const(0.25), r.Square(u)))))
	case ir.OpNot:
		if a := r.truth(cond.Args[0]); a != nil {
			return r.Sub(one, a)
		}
	case ir.OpAnd, ir.OpOr:
		a, b := r.truth(cond.Args[0]), r.truth(cond.Args[1])
		if a == nil && b == nil {
			return nil
		}
		a, b = cmp.Or(a, r.Where(cond.Args[0], one)), cmp.Or(b, r.Where(cond.Args[1], one))
		if cond.Op == ir.OpOr {
			return r.Sub(r.Add(a, b), r.Mul(a, b))
		}
		return r.Mul(a, b)
	}
	return nil
}

// swing returns how much n differs between the two joint actions.
func (r rounder) swing(n *ir.Node) *ir.Node {
	return r.Apply(ir.OpAbs, r.Sub(r.across[0](n), r.across[1](n)))
}

// width returns the width of a kink whose argument has that swing.
func (r rounder) width(swing *ir.Node) *ir.Node {
	usable := r.And(r.Less(r.Const(0), swing), r.Less(swing, r.Const(math.Inf(1))))
	return r.Mul(r.blur, r.Select(usable, swing, r.Const(1)))
}

// root returns the square root of a square, rounded off at 0.
func (r rounder) root(square, swing *ir.Node) *ir.Node {
	return r.Apply(ir.OpSqrt, r.Add(square, r.Square(r.width(swing))))
}

// signed negates the width for a minimum, which is a maximum upside down.
func (r rounder) signed(op ir.Op, width *ir.Node) *ir.Node {
	if op == ir.OpMin {
		return r.Neg(width)
	}
	return width
}
