package learners

import (
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// dsoptmd is dual-stabilised optimistic mirror descent (Hsieh, Antonakopoulos and
// Mertikopoulos, COLT 2021). It plays as optmd does, but as the step falls from η
// to η′ it pulls X back towards the start: X moves to the least of
// ⟨g, x⟩ + D(x, X)/η + (1/η′ − 1/η)·D(x, x₁).
func dsoptmd(b *Builder) (Vector, error) {
	g, last := b.Graph, b.last()
	eta, next := b.stepSize(b.surprise(last))
	base := b.keep("base", b.Start, func(base Vector) Vector {
		here, origin, step := b.mirror(base), b.mirror(b.Start), b.descent(next, b.Gradient)
		return b.Prox(b.Start, b.Each(func(k int, s game.Space) *ir.Node {
			kept := s.Spread(g.Mul(next, g.Recip(eta)))
			return g.Add(g.Mul(kept, g.Sub(here[k], origin[k])), step[k])
		}))
	})
	return b.Prox(base, b.descent(eta, last)), nil
}
