package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// premise is something that a guarantee needs.
type premise struct {
	evidence result.Evidence
	text     string // what is wrong if it is refuted, and what is assumed if it is sampled
}

func need(holds bool, format string, args ...any) premise {
	if holds {
		return premise{evidence: result.Proved}
	}
	return premise{result.Refuted, fmt.Sprintf(format, args...)}
}

func given(e result.Evidence, subject, property string) premise {
	if e == result.Refuted {
		return premise{e, subject + " not " + property}
	}
	return premise{e, subject + " " + property}
}

// weigh states a claim as strongly as its weakest premise allows.
func weigh(claim string, premises []premise) result.Guarantee {
	g := result.Guarantee{Claim: claim, Premises: result.Proved}
	var assumed []string
	for _, p := range premises {
		switch g.Premises = min(g.Premises, p.evidence); {
		case p.evidence == result.Refuted:
			g.Reason = p.text
			return g
		case p.evidence == result.Sampled && !slices.Contains(assumed, p.text):
			assumed = append(assumed, p.text)
		}
	}
	if assumed != nil {
		g.Reason = "if " + strings.Join(assumed, ", and ")
	}
	return g
}

// guarantees goes through the four theorems of Hsieh, Antonakopoulos and
// Mertikopoulos (COLT 2021) for the adaptive optda and dsoptmd.
func (c *checker) guarantees(r *result.Check) []result.Guarantee {
	common := []premise{need(c.Noise == 0, "the gradients are noisy"), given(r.Lipschitz.Evidence, "the gradients are", "Lipschitz")}
	alone := func(k int) []premise {
		convex := given(r.Losses[k].Evidence, "the loss of "+c.players[k].Name+" is", "convex")
		if convex.evidence == result.Sampled {
			convex.text = "the losses are convex"
		}
		return slices.Concat(c.adaptive(c.players[k]), []premise{convex}, common)
	}
	settling := func(k int) []premise {
		p := c.players[k]
		return append(alone(k), need(c.bounded(p), "the set of %s is unbounded", p.Name), c.roundSet(p))
	}
	together := []premise{need(!c.Game.Varies(), "the game changes from round to round")}
	for k := range c.players {
		together = append(together, alone(k)...)
	}
	for _, m := range c.withRole(game.Multiplier) {
		together = append(together, c.adaptive(m)...)
	}
	together = append(together, given(r.Monotone.Evidence, "the game is", "monotone"))
	if slices.ContainsFunc(c.moving, func(r game.Region) bool { return !r.Bounded() }) && (!c.strict || !c.full.constant) {
		together = append(together, premise{result.Sampled, "an equilibrium exists"})
	}
	return []result.Guarantee{
		c.forEach("regret of order √T against anyone", alone),
		c.forEach("a best response to those who settle", settling),
		weigh("bounded regret when all learn", together),
		weigh("convergence to a Nash equilibrium", slices.Concat(together, c.converging(r))),
	}
}

// forEach weighs a guarantee that each player has or lacks by itself.
func (c *checker) forEach(claim string, premises func(player int) []premise) result.Guarantee {
	var holders []string
	var met, unmet []premise
	for k, p := range c.players {
		if own := premises(k); weigh(claim, own).Premises == result.Refuted {
			unmet = append(unmet, own...)
		} else {
			holders, met = append(holders, p.Name), append(met, own...)
		}
	}
	if holders == nil {
		return weigh(claim, unmet)
	}
	g := weigh(claim, met)
	if unmet != nil {
		g.Players, g.Reason = holders, strings.TrimPrefix(g.Reason+"; "+weigh(claim, unmet).Reason, "; ")
	}
	return g
}

// choices returns the learners that a player's members use.
func (c *checker) choices(p *game.Player) []learners.Choice {
	covered := 0
	for _, choice := range c.Learners[p] {
		if covered += len(choice.Members); choice.Members == nil {
			covered = p.Members()
		}
	}
	if covered < p.Members() {
		return append(slices.Clone(c.Learners[p]), learners.Default())
	}
	return c.Learners[p]
}

func (c *checker) adaptive(p *game.Player) (premises []premise) {
	for _, l := range c.choices(p) {
		premises = append(premises,
			need(l.Guaranteed, "%s learns with %s, not the built-in optda or dsoptmd", p.Name, l.Label),
			need(l.Eta == nil, "%s has a given eta, not the adaptive step", p.Name))
	}
	return premises
}

func (c *checker) bounded(p *game.Player) bool {
	return !slices.ContainsFunc(c.moving, func(r game.Region) bool { return r.Player == p && !r.Bounded() })
}

// roundSet is the premise that a player whose set is not a polyhedron uses dsoptmd.
func (c *checker) roundSet(p *game.Player) premise {
	round := slices.ContainsFunc(p.Variables, func(v *game.Variable) bool { return sets.Of(v.Set.Kind).Round })
	other := slices.ContainsFunc(c.choices(p), func(l learners.Choice) bool { return !l.OnBalls })
	return need(!round || !other, "on a ball, %s needs dsoptmd", p.Name)
}

// converging returns what convergence needs beyond bounded regret.
func (c *checker) converging(r *result.Check) (premises []premise) {
	entropic, euclidean := false, false
	for _, region := range c.moving {
		premises = append(premises, c.roundSet(region.Player))
		for _, l := range c.choices(region.Player) {
			entropic, euclidean = entropic || l.Entropic(region.Set.Kind), euclidean || !l.Entropic(region.Set.Kind)
		}
	}
	if c.strict || !entropic {
		return premises
	}
	finite := len(c.moving) == 2 && len(c.players) == 2 && !slices.ContainsFunc(c.moving, func(r game.Region) bool {
		return r.Blocks() > 1 || !c.Game.Linear(r.Player) || hasGiven(r.Player.Loss)
	})
	if finite && !euclidean && r.ZeroSum.Evidence != result.Refuted {
		return append(premises, given(r.ZeroSum.Evidence, "the game is", "zero-sum"))
	}
	return append(premises, need(false,
		`under entropy it takes strict monotonicity or a two-player zero-sum matrix game; geometry = "euclid" needs neither`))
}
