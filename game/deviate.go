package game

import (
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// Deviation returns a formula of p.Member as it would be if each member alone
// played its entries of the variables that alt maps its own to. Values inside
// given() stay as they are. Sums over the family become leave-one-out scans, so
// all members together cost about one evaluation.
func (g *Game) Deviation(p *Player, formula *ir.Node, alt map[*ir.Var]*ir.Var) *ir.Node {
	return g.deviation(p, formula, alt, true)
}

// deviation subtracts only if it may. Without that, sums by group cost O(n²) to
// evaluate, but a prover can see their signs.
func (g *Game) deviation(p *Player, formula *ir.Node, alt map[*ir.Var]*ir.Var, maySubtract bool) *ir.Node {
	b, own := g.Graph, p.vars()
	return b.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		if n.Op == ir.OpGiven || !n.MayRead(own...) {
			return n
		}
		if t := n.Tensor; t != nil && maySubtract {
			// Indices and keys never depend on actions.
			if sums := b.Corrected(t, rewrite(t.Body)); sums != nil {
				return b.Subst(sums, t.Axes, n.Args)
			}
		}
		k := slices.Index(own, n.Var)
		if k < 0 || alt[n.Var] == nil {
			return nil
		}
		return b.Select(g.owns(p, p.Variables[k], n.Args), b.Input(alt[n.Var], n.Args...), n)
	})(formula)
}

// owns returns the condition that the entry of v at the index is p.Member's.
func (g *Game) owns(p *Player, v *Variable, index []*ir.Node) *ir.Node {
	b := g.Graph
	if p.Member == nil {
		return b.Const(1)
	}
	return b.Equal(b.Subst(v.Owner, v.Axes, index), b.Iota(p.Member))
}

// OwnLoss returns p's loss without the additive terms that its own action cannot
// move. A large one would otherwise swallow the differences behind gap and regret.
func (g *Game) OwnLoss(p *Player) *ir.Node {
	o := ownTerms{g: g, p: p, own: p.vars(), moved: map[*ir.Node]bool{}, kept: map[*ir.Node]*ir.Node{}}
	return o.keep(p.Loss)
}

type ownTerms struct {
	g     *Game
	p     *Player
	own   []*ir.Var
	moved map[*ir.Node]bool
	kept  map[*ir.Node]*ir.Node
}

// moves reports whether the member's own action may change n.
func (o ownTerms) moves(n *ir.Node) bool {
	moves, known := o.moved[n]
	if known || !n.MayRead(o.own...) {
		return moves
	}
	switch n.Op {
	case ir.OpGiven:
	case ir.OpInput:
		moves = slices.ContainsFunc(o.p.Variables, func(v *Variable) bool {
			return v.Var == n.Var && !o.g.owns(o.p, v, n.Args).Is(0)
		})
	case ir.OpLoad:
		moves = o.moves(n.Tensor.Body) && !o.onlyOthers(n)
	default:
		moves = slices.ContainsFunc(n.Args, o.moves)
	}
	o.moved[n] = moves
	return moves
}

// onlyOthers reports whether a load is a fold over the other members' entries.
func (o ownTerms) onlyOthers(load *ir.Node) bool {
	t, b := load.Tensor, o.g.Graph
	if t.Kind != ir.Others || o.p.Member == nil || load.Args[len(load.Args)-1] != b.Iota(o.p.Member) {
		return false
	}
	var plain func(n *ir.Node, budget int) bool
	plain = func(n *ir.Node, budget int) bool {
		if !o.moves(n) {
			return true
		}
		if n.Op == ir.OpInput {
			return slices.ContainsFunc(o.p.Variables, func(v *Variable) bool {
				return v.Var == n.Var && b.Subst(v.Owner, v.Axes, n.Args) == b.Iota(t.Over[0])
			})
		}
		return n.Op != ir.OpLoad && budget > 0 &&
			!slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !plain(arg, budget-1) })
	}
	const deepest = 8
	return plain(t.Body, deepest)
}

// keep drops the unmoved terms of n, also under common factors, choices and sums.
func (o ownTerms) keep(n *ir.Node) *ir.Node {
	b := o.g.Graph
	if !o.moves(n) {
		return b.Const(0)
	}
	if o.kept[n] != nil {
		return o.kept[n]
	}
	args := slices.Clone(n.Args)
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpNeg:
		for k := range args {
			args[k] = o.keep(args[k])
		}
	case ir.OpMul, ir.OpDiv:
		if !o.moves(args[1]) {
			args[0] = o.keep(args[0])
		} else if n.Op == ir.OpMul && !o.moves(args[0]) {
			args[1] = o.keep(args[1])
		}
	case ir.OpSelect:
		if !o.moves(args[0]) {
			args[1], args[2] = o.keep(args[1]), o.keep(args[2])
		}
	}
	o.kept[n] = b.With(n, args)
	if t := n.Tensor; t != nil && t.Op == ir.OpAdd {
		if body := o.keep(t.Body); body != t.Body {
			o.kept[n] = b.Subst(b.Like(t, ir.OpAdd, b.Where(b.Guard(t), body)), t.Axes, n.Args)
		}
	}
	return o.kept[n]
}
