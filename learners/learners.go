// Package learners holds the update rules by which players learn from their own
// gradients.
//
// A rule does not compute numbers. It writes formulas with a Builder, which are
// then compiled together with the game, so a learner from a script or from Go is
// as fast as a built-in one. A Host lets plain Go code take a seat in a game.
package learners

import (
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Rule writes a learner for one player or family. It declares its states and
// how they change, and returns the action as a formula of the states and the round.
type Rule func(b *Builder) (Vector, error)

// Geometry says how a learner measures distance.
type Geometry uint8

// The geometries.
const (
	Natural Geometry = iota // Entropy on a simplex, Euclid elsewhere
	Euclid
	Entropy // like Natural, but for players who have a simplex only
)

// String returns the geometry as scripts spell it.
func (g Geometry) String() string { return [...]string{"natural", "euclid", "entropy"}[g] }

// ParseGeometry returns the geometry that a script calls "euclid" or "entropy".
func ParseGeometry(name string) (g Geometry, ok bool) {
	k := slices.Index([]string{Euclid.String(), Entropy.String()}, strings.ToLower(name))
	return Geometry(k + 1), k >= 0
}

// Norm says how the adaptive rule measures a gradient.
type Norm uint8

// The norms.
const (
	Dual Norm = iota // ℓ₂; on a simplex, a norm that ignores an added constant
	L2
	LInf
)

// Options tune a learner. The zero value is the adaptive rule with τ = 1.
type Options struct {
	// Eta is the step size, as a formula of parameters, the round and the
	// player's Member. Without it the step is 1/√(Tau + Σ‖g − g′‖²).
	Eta, Tau *ir.Node
	Norm     Norm
	Geometry Geometry
}

// Entropic reports whether a learner with these options is entropic on a set.
func (o Options) Entropic(kind game.SetKind) bool {
	return kind == game.Simplex && o.Geometry != Euclid
}

// Traits is what theory says of a rule, which check and a run's advice rely on.
// The zero value claims nothing, and is that of every rule from a script or a host.
type Traits struct {
	// Guaranteed marks a rule that has, with the adaptive step, the guarantees of
	// Hsieh, Antonakopoulos and Mertikopoulos (COLT 2021). Those about where play
	// ends need a polyhedral set, unless it is OnBalls too.
	Guaranteed, OnBalls bool
	// Circles marks a rule that is not optimistic, so that play may circle or spiral
	// out even in a monotone game.
	Circles bool
}

// Choice is a learner, with its options, for a player or some of a family.
type Choice struct {
	Label string // as the user spelt it, options and all
	Pos   result.Position
	Rule  Rule
	Host  Host // stands in for Rule
	Options
	Traits
	Members []int // from 0; nil means all
}
