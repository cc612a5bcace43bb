package learners

import (
	"cmp"
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Builder is what a Rule writes with. Its operations work in the player's own
// sets, and in the geometry and norm of the learner's options.
type Builder struct {
	*Memory
	// Step is the step size to report for this round, as a formula of Member,
	// states and the round. A rule that has one sets it.
	Step *ir.Node

	choice Choice
	checks []Check
}

// Project returns the nearest point of the set to y, in Euclidean distance
// whatever the geometry.
func (b *Builder) Project(y Vector) Vector {
	return b.Each(func(k int, s game.Space) *ir.Node { return b.admit(s.Project(y[k])) })
}

// Prox returns the mirror step from the point z along y: the projection of z + y,
// or under entropy z·exp(y) rescaled.
//
// Entropic steps work on logarithms whenever z is the start, the result of Prox
// or a state that holds those, so that a weight which underflows can come back.
func (b *Builder) Prox(z, y Vector) Vector {
	return b.Each(func(k int, s game.Space) *ir.Node {
		if b.choice.Entropic(s.Set.Kind) {
			return b.admit(b.entropicStep(k, z[k], y[k]))
		}
		return b.admit(s.Project(b.Graph.Add(z[k], y[k])))
	})
}

// admit records that a point is in its set.
func (b *Builder) admit(x *ir.Node) *ir.Node {
	b.inside[x] = true
	return x
}

// mirror maps a point to where steps are added: under entropy its logarithm, but
// for a constant in each block.
func (b *Builder) mirror(x Vector) Vector {
	return b.Each(func(k int, s game.Space) *ir.Node {
		if b.choice.Entropic(s.Set.Kind) {
			return b.logOf(k, x[k])
		}
		return x[k]
	})
}

// DualNorm returns each member's size of y in the adaptive rule's norm. The
// squares of several variables' or blocks' norms add up.
func (b *Builder) DualNorm(y Vector) *ir.Node {
	sum := b.Graph.Const(0)
	for k, s := range b.Spaces {
		sum = b.Graph.Add(sum, b.squaredNorm(s, y[k]))
	}
	return b.Graph.Apply(ir.OpNorm, sum)
}

func (b *Builder) squaredNorm(s game.Space, y *ir.Node) *ir.Node {
	g := b.Graph
	switch norm := b.choice.Norm; {
	case norm == L2:
		return s.PerMember(ir.OpAdd, g.Square(y))
	case norm == LInf && sets.Of(s.Set.Kind).Separable:
		return s.PerMember(ir.OpUpper, g.Square(y))
	case norm == LInf:
		return s.SumBlocks(s.PerBlock(ir.OpUpper, g.Square(y)))
	case b.choice.Entropic(s.Set.Kind):
		spread := g.Sub(s.PerBlock(ir.OpUpper, y), s.PerBlock(ir.OpLower, y))
		return g.Mul(g.Const(0.25), s.SumBlocks(g.Square(spread)))
	}
	return s.PerMember(ir.OpAdd, g.Square(s.Centred(y)))
}

// stepSize returns the step of this round and of the next, as formulas of
// Member. The adaptive rule's sum gains that much in each round.
func (b *Builder) stepSize(gain *ir.Node) (now, next *ir.Node) {
	g := b.Graph
	if eta := b.choice.Eta; eta != nil {
		b.requirePositive("eta", eta)
		b.Step = eta
		return eta, b.atRound(eta, g.Add(b.Round, g.Const(1)))
	}
	tau := cmp.Or(b.choice.Tau, g.Const(1))
	b.requirePositive("tau", tau)
	sum := b.NewState("drift", ir.Array{Axes: b.Player.Axes(), Body: tau})
	sum.Next = g.Add(sum.Value, gain)
	b.Step = g.Apply(ir.OpRsqrt, sum.Value)
	return b.Step, g.Apply(ir.OpRsqrt, sum.Next)
}

// atRound returns a formula as it is in another round.
func (b *Builder) atRound(n, round *ir.Node) *ir.Node {
	return b.Graph.Inliner(map[*ir.Var]ir.Array{b.Round.Var: ir.Scalar(round)})(n)
}

// surprise returns the squared norm of the gradient's change since last.
func (b *Builder) surprise(last Vector) *ir.Node {
	return b.size(b.Each(func(k int, _ game.Space) *ir.Node { return b.Graph.Sub(b.Gradient[k], last[k]) }))
}

// size returns the squared norm of y.
func (b *Builder) size(y Vector) *ir.Node { return b.Graph.Square(b.DualNorm(y)) }

// descent returns −eta·y, for a positive step of each member's own.
func (b *Builder) descent(eta *ir.Node, y Vector) Vector {
	return b.Each(func(k int, s game.Space) *ir.Node {
		step := s.Spread(eta)
		b.steps[step] = true
		return b.Graph.Neg(b.Graph.Mul(step, y[k]))
	})
}

// require adds a check, by default at the place where the learner was chosen.
func (b *Builder) require(c Check) {
	c.Pos = cmp.Or(c.Pos, b.choice.Pos)
	if !c.Holds.Is(1) && !slices.Contains(b.checks, c) {
		b.checks = append(b.checks, c)
	}
}

func (b *Builder) requirePositive(option string, value *ir.Node) {
	g := b.Graph
	b.require(Check{
		Holds: g.And(g.Less(g.Const(0), value), g.Less(value, g.Const(math.Inf(1)))), Value: value,
		Message: option + " must be positive and finite, but for %s it is %s",
	})
}

// requireSimplices refuses a player who has any other set.
func (b *Builder) requireSimplices() error {
	for _, s := range b.Spaces {
		if s.Set.Kind != game.Simplex {
			return result.Errorf(b.choice.Pos, "%s needs a simplex, and the set of %s is a %s", b.choice.Label, s.Var.Name, s.Set.Kind).
				Hintf("optda works on any set")
		}
	}
	return nil
}
