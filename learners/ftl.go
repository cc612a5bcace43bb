package learners

import (
	"math"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// ftl follows the leader, which in a finite game is fictitious play (Brown, 1951).
// After the start it plays the least of ⟨Σg, x⟩, ties going to the lowest index.
func ftl(b *Builder) (Vector, error) {
	g := b.Graph
	total := b.Total(b.Gradient) // not Relative, whose rounding would break exact ties
	return b.Each(func(k int, s game.Space) *ir.Node {
		lo, hi := s.Bounds()
		width := s.PerMember(ir.OpMax, g.Sub(hi, lo))
		b.require(Check{
			Holds: g.Less(width, g.Const(math.Inf(1))), Value: width,
			Message: "ftl needs a bounded set, but the width of the set of %s is %s",
		})
		return b.admit(g.Select(g.Equal(b.Round, g.Const(1)), b.Start[k], s.Minimiser(total[k])))
	}), nil
}
