package learners

import (
	"cmp"
	"slices"

	"github.com/gamesh/gamesh/result"
)

// Default returns the choice of a player for whom none was made.
func Default() Choice { return builtins[0].choice(result.Position{}, Options{}) }

// Builtin describes a built-in learner.
type Builtin struct {
	Name     string
	AliasOf  string // the learner that this is with Geometry fixed, or empty
	Geometry Geometry
	Summary  string
	Options  []string // the names of the options it takes
	rule     Rule
	traits   Traits
}

var mirrorOptions = []string{"eta", "tau", "norm", "geometry"}

// builtins has a row for each learner, the default first. An alias follows the
// learner whose rule, options and traits it shares.
var builtins = []Builtin{
	{
		Name: "optda", rule: optda, Options: mirrorOptions, traits: Traits{Guaranteed: true},
		Summary: "optimistic dual averaging, the default: needs no tuning, and converges in monotone games",
	},
	{
		Name: "dsoptmd", rule: dsoptmd, Options: mirrorOptions, traits: Traits{Guaranteed: true, OnBalls: true},
		Summary: "dual-stabilised optimistic mirror descent: optda's guarantees, on balls too",
	},
	{
		Name: "optmd", rule: optmd, Options: mirrorOptions,
		Summary: "optimistic mirror descent: fast with a good constant step",
	},
	{Name: "og", AliasOf: "optmd", Geometry: Euclid, Summary: "optimistic gradient"},
	{Name: "omwu", AliasOf: "optmd", Geometry: Entropy, Summary: "optimistic multiplicative weights"},
	{
		Name: "md", rule: md, Options: mirrorOptions, traits: Traits{Circles: true},
		Summary: "mirror descent: a step against the last gradient",
	},
	{Name: "ogd", AliasOf: "md", Geometry: Euclid, Summary: "online gradient descent"},
	{Name: "mwu", AliasOf: "md", Geometry: Entropy, Summary: "multiplicative weights"},
	{
		Name: "da", rule: da, Options: mirrorOptions, traits: Traits{Circles: true},
		Summary: "dual averaging: a step from the start against all gradients so far",
	},
	{Name: "hedge", AliasOf: "da", Geometry: Entropy, Summary: "exponential weights"},
	{
		Name: "eg", rule: eg, Options: mirrorOptions,
		Summary: "extragradient (mirror-prox): looks ahead in one round and moves in the next",
	},
	{
		Name: "rmplus", rule: rmplus, traits: Traits{Circles: true},
		Summary: "regret matching+, on simplices: no step size; its average converges in zero-sum games",
	},
	{
		Name: "prmplus", rule: prmplus,
		Summary: "predictive regret matching+, on simplices",
	},
	{
		Name: "ftl", rule: ftl, traits: Traits{Circles: true},
		Summary: "follow the leader, on bounded sets: fictitious play in a finite game",
	},
}

// All returns every built-in learner, each followed by its aliases.
func All() []Builtin {
	all := slices.Clone(builtins)
	for k := range all {
		b := &all[k]
		if b.AliasOf != "" {
			b.rule, b.Options, b.traits = all[k-1].rule, all[k-1].Options, all[k-1].traits
		}
		b.Options = slices.Clone(b.Options)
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
	return b.choice(pos, o), nil
}

func (b Builtin) choice(pos result.Position, o Options) Choice {
	o.Geometry = cmp.Or(b.Geometry, o.Geometry)
	return Choice{Label: b.Name, Pos: pos, Rule: b.rule, Options: o, Traits: b.traits}
}
