package check

import (
	"maps"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/ir"
)

// interaction is a term that occurs in the loss of every player whose action it
// reads, and is the same for all members of a family.
type interaction struct {
	players []*game.Player
	weights []float64 // its multiple in each of their losses
}

// opposed reports whether one player gains exactly what one other loses.
func (i interaction) opposed() bool {
	return len(i.players) == 2 && i.weights[0] == -i.weights[1] && i.players[0].Member == nil && i.players[1].Member == nil
}

// common reports whether all who can move the term care equally about it.
func (i interaction) common() bool { return slices.Min(i.weights) == slices.Max(i.weights) }

// coupling returns the field of the terms that tie players together, without the
// price terms and the interactions that are harmless. Terms of one member's own
// action are left out as well: they add only its own Hessian to the Jacobian.
func (c *checker) coupling(harmless func(interaction) bool) *field {
	readsAction := ir.Reader(slices.Collect(maps.Keys(c.alt))...)
	readsOwn := ir.Reader(slices.Collect(maps.Values(c.alt))...)
	terms, shared := map[*game.Player][]prove.Term{}, map[*ir.Node]interaction{}
	for _, p := range c.players {
		for _, t := range prove.Terms(c.plain.losses[p]) {
			if c.fail(nil) {
				break
			}
			if alone := c.Game.Deviation(p, t.Node, c.alt); readsOwn(alone) && readsAction(alone) {
				terms[p] = append(terms[p], t)
				shared[t.Node] = interaction{append(shared[t.Node].players, p), append(shared[t.Node].weights, t.Weight)}
			}
		}
	}
	kept := losses{}
	for _, p := range c.players {
		kept[p] = prove.Total(c.g, slices.DeleteFunc(terms[p], func(t prove.Term) bool {
			i := shared[t.Node]
			return len(t.Node.Axes) == 0 && harmless(i) && !hasGiven(t.Node) && c.readsOnly(t.Node, i.players)
		}))
	}
	return c.newField(kept)
}

// readsOnly reports whether n reads the action of no learner but those players.
func (c *checker) readsOnly(n *ir.Node, players []*game.Player) bool {
	inputs := ir.Inputs(n)
	return !slices.ContainsFunc(c.moving, func(r game.Region) bool {
		return !slices.Contains(players, r.Player) && slices.Contains(inputs, r.Var)
	})
}
