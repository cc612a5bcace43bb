package learners

import (
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// eg is the extragradient method (Korpelevich, 1976), or under entropy
// mirror-prox. It plays X in odd rounds and prox(X, −η·g′) in even ones, after
// which X moves to prox(X, −η·g) with the same η. Either way the next action is
// a step from X against the latest gradient.
func eg(b *Builder) (Vector, error) {
	g := b.Graph
	even := b.NewState("even", ir.Scalar(g.Const(0)))
	even.Next = g.Not(even.Value)
	eta, next := b.stepSize(g.Where(even.Value, b.surprise(b.last())))
	if b.choice.Eta != nil {
		eta = g.Select(even.Value, eta, next)
	}
	var ahead Vector
	b.keep("base", b.Start, func(base Vector) Vector {
		ahead = b.Prox(base, b.descent(eta, b.Gradient))
		return b.Each(func(k int, _ game.Space) *ir.Node { return g.Select(even.Value, ahead[k], base[k]) })
	})
	return b.keep("ahead", b.Start, func(Vector) Vector { return ahead }), nil
}
