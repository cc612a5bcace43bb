// Package learners holds the update rules by which players learn from their own
// gradients.
//
// A rule does not compute numbers. It writes formulas with a Builder, which are
// then compiled together with the game, so a learner from a script or from Go is
// as fast as a built-in one. A Host lets plain Go code take a seat in a game.
package learners

import (
	"cmp"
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

// Choice is a learner, with its options, for a player or some of a family.
type Choice struct {
	Name  string // the learner that it is, with any alias resolved
	Label string // as the user spelt it, options and all
	Pos   result.Position
	Rule  Rule
	Host  Host // stands in for Rule
	Options
	Members []int // from 0; nil means all
}

// Default returns the choice of a player for whom none was made.
func Default() Choice { return Choice{Name: "optda", Label: "optda", Rule: optda} }

// Builtin describes a built-in learner.
type Builtin struct {
	Name     string
	AliasOf  string // the learner that this is with Geometry fixed, or empty
	Geometry Geometry
	Summary  string
	Options  []string // the names of the options it takes
	rule     Rule
}

// All returns every built-in learner, each followed by its aliases.
func All() []Builtin {
	mirror := []string{"eta", "tau", "norm", "geometry"}
	learner := func(name string, rule Rule, options []string, summary string) Builtin {
		return Builtin{Name: name, Summary: summary, Options: options, rule: rule}
	}
	all := []Builtin{
		learner("optda", optda, mirror, "optimistic dual averaging, the default: needs no tuning, and converges in monotone games"),
		learner("dsoptmd", dsoptmd, mirror, "dual-stabilised optimistic mirror descent: optda's guarantees, on balls too"),
		learner("optmd", optmd, mirror, "optimistic mirror descent: fast with a good constant step"),
		{Name: "og", AliasOf: "optmd", Geometry: Euclid, Summary: "optimistic gradient"},
		{Name: "omwu", AliasOf: "optmd", Geometry: Entropy, Summary: "optimistic multiplicative weights"},
		learner("md", md, mirror, "mirror descent: a step against the last gradient"),
		{Name: "ogd", AliasOf: "md", Geometry: Euclid, Summary: "online gradient descent"},
		{Name: "mwu", AliasOf: "md", Geometry: Entropy, Summary: "multiplicative weights"},
		learner("da", da, mirror, "dual averaging: a step from the start against all gradients so far"),
		{Name: "hedge", AliasOf: "da", Geometry: Entropy, Summary: "exponential weights"},
		learner("eg", eg, mirror, "extragradient (mirror-prox): looks ahead in one round and moves in the next"),
		learner("rmplus", rmplus, nil, "regret matching+, on simplices: no step size; its average converges in zero-sum games"),
		learner("prmplus", prmplus, nil, "predictive regret matching+, on simplices"),
		learner("ftl", ftl, nil, "follow the leader, on bounded sets: fictitious play in a finite game"),
	}
	for k, alias := range all {
		if alias.AliasOf != "" {
			all[k].rule, all[k].Options = all[k-1].rule, mirror
		}
	}
	return all
}

// Lookup returns the built-in learner of that name.
func Lookup(name string) (Builtin, bool) {
	for _, b := range All() {
		if b.Name == name {
			return b, true
		}
	}
	return Builtin{}, false
}

// Choose returns the learner with those options, for a whole player. Its label
// is its bare name.
func (b Builtin) Choose(pos result.Position, o Options) (Choice, error) {
	if b.Options == nil && o != (Options{}) {
		return Choice{}, result.Errorf(pos, "%s takes no options", b.Name)
	}
	if o.Eta != nil && o.Tau != nil {
		return Choice{}, result.Errorf(pos, "tau belongs to the adaptive rule, which eta replaces").Hintf("give one or the other")
	}
	if b.Geometry != Natural && o.Geometry != Natural && o.Geometry != b.Geometry {
		return Choice{}, result.Errorf(pos, "%s is %s with its geometry fixed", b.Name, b.AliasOf).
			Hintf("write %s(geometry = %q)", b.AliasOf, o.Geometry)
	}
	o.Geometry = cmp.Or(b.Geometry, o.Geometry)
	return Choice{Name: cmp.Or(b.AliasOf, b.Name), Label: b.Name, Pos: pos, Rule: b.rule, Options: o}, nil
}

// String returns the geometry as scripts spell it.
func (g Geometry) String() string { return [...]string{"natural", "euclid", "entropy"}[g] }

// ParseGeometry returns the geometry that a script calls "euclid" or "entropy".
func ParseGeometry(name string) (g Geometry, ok bool) {
	k := slices.Index([]string{Euclid.String(), Entropy.String()}, strings.ToLower(name))
	return Geometry(k + 1), k >= 0
}
