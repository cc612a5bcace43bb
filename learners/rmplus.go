package learners

import (
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// rmplus is regret matching+ (Tammelin, 2014). It plays in proportion to the
// regrets R, or the start while they are all 0; then R becomes max(0, R + ⟨g, x⟩ − g).
func rmplus(b *Builder) (Vector, error) {
	if err := b.requireSimplices(); err != nil {
		return nil, err
	}
	return b.match(b.regrets()), nil
}

// instantRegrets returns what each pure strategy would have gained in this round.
func (b *Builder) instantRegrets() Vector {
	return b.Each(func(k int, s game.Space) *ir.Node {
		return b.Graph.Sub(s.Block(ir.OpAdd, b.Graph.Mul(b.Gradient[k], share(s))), b.Gradient[k])
	})
}

func (b *Builder) regrets() Vector {
	return b.keep("regrets", b.zero(), func(now Vector) Vector { return b.positiveSum(now, b.instantRegrets()) })
}

func (b *Builder) positiveSum(u, v Vector) Vector {
	g := b.Graph
	return b.Each(func(k int, _ game.Space) *ir.Node { return g.Apply(ir.OpUpper, g.Const(0), g.Add(u[k], v[k])) })
}

// match plays in proportion to the weights, or the start if they are all 0.
func (b *Builder) match(weights Vector) Vector {
	g := b.Graph
	return b.Each(func(k int, s game.Space) *ir.Node {
		sum := s.Block(ir.OpAdd, weights[k])
		// A true quotient makes a lone weight exactly 1, and cannot overflow.
		return b.admit(g.Select(g.Less(g.Const(0), sum), g.Mul(s.Set.Total, g.Div(weights[k], sum)), b.Start[k]))
	})
}
