package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/ir"
)

// saturating lists the functions whose slope rounds to 0, with the range of
// arguments in which it does not.
var saturating = map[ir.Op][2]float64{
	ir.OpExp: {-200, math.Inf(1)}, ir.OpSigmoid: {-200, 200}, ir.OpSoftplus: {-200, math.Inf(1)}, ir.OpTanh: {-15, 15},
}

// underflows reports whether some member's gradient is 0 all round the point only
// because it is too small for a float. Such a plateau passes every other test.
func (p *Point) underflows(ctx context.Context, s *seat) (bool, error) {
	const tiny = 1e-300
	flat := func(member int) bool {
		from, to := s.Span(member)
		for k := from; k < to; k++ {
			if !(p.near.size(s.offset+k) < tiny) {
				return false
			}
		}
		return true
	}
	first := 0
	for first < s.Domain.Members && !flat(first) {
		first++
	}
	if first == s.Domain.Members {
		return false, nil
	}
	pull, err := hiddenPull(p.in.Game, s.Player)
	if pull == nil || err != nil {
		return false, err
	}
	scratch, x := p.pool.Get(len(p.x)), p.joint(p.x)
	defer p.pool.Put(scratch)
	defer p.discard(x)
	if err := p.widen(ctx, p.near, directions, scratch); err != nil {
		return false, err
	}
	pulls, err := ir.Eval(ctx, p.in.AtRound(p.round).At(x), ir.Array{Axes: s.Axes(), Body: pull})
	for member, pull := range pulls {
		if pull > 0 && flat(member) {
			return true, nil
		}
	}
	return false, err
}

type pullKey struct{ player *game.Player }

// hiddenPull returns what each member would gain to first order if no function in
// its gradient saturated, or nil if there is none that can.
func hiddenPull(played *game.Game, player *game.Player) (*ir.Node, error) {
	return memo.Get(played, pullKey{player}, func() (*ir.Node, error) {
		g := played.Graph
		lift := g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
			if limits, ok := saturating[n.Op]; ok {
				return g.Apply(n.Op, g.Clip(rewrite(n.Args[0]), g.Const(limits[0]), g.Const(limits[1])))
			}
			return nil
		})
		spaces, pull := played.Spaces(player), g.Const(0)
		if !slices.ContainsFunc(spaces, func(s game.Space) bool {
			gradient := played.Gradient(player, s.Variable)
			return lift(gradient) != gradient
		}) {
			return nil, g.Err()
		}
		for _, s := range spaces {
			slope := lift(played.Gradient(player, s.Variable))
			gain := g.Where(g.NotEqual(slope, g.Const(0)), g.Mul(slope, g.Sub(s.Action(), s.Minimiser(slope))))
			pull = g.Add(pull, s.PerMember(ir.OpAdd, gain))
		}
		return pull, g.Err()
	})
}
