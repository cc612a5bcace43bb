// Package check finds out what kind of game a game is, and so which guarantees
// its learners have.
//
// A property is proved from the formulas, or exactly from a constant Jacobian.
// Failing that, a seeded search looks for points that refute it by more than
// rounding could explain. Only directions inside the action sets count.
package check

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// Options says how the game is to be played.
type Options struct {
	// Learners has the choices for each player. Members with none use the default.
	Learners map[*game.Player][]learners.Choice
	Noise    float64
	// Playable reports whether the losses have data for round t. Nil means that
	// they always do.
	Playable func(t int) bool
}

// Game checks a game.
func Game(ctx context.Context, in *game.Instance, opt Options) (*result.Check, error) {
	c := newChecker(ctx, in, opt)
	if c.fail(nil) {
		return nil, c.err
	}
	if len(c.players) == 0 {
		return nil, result.Errorf(result.Position{}, "there is nothing to check: every player is scripted")
	}
	r := &result.Check{Notes: c.notes()}
	for _, stage := range []func(){
		func() { r.Losses, r.Convex = c.convexity() },
		func() { r.ZeroSum = c.zeroSum() },
		func() { r.Potential = c.potential() },
		func() { r.Monotone, c.strict = c.monotone(r) },
		func() { c.inferConvexity(r) },
		func() { c.lipschitz(r) },
		func() { r.Guarantees = c.guarantees(r) },
	} {
		if stage(); c.fail(c.g.Err()) {
			return nil, c.err
		}
	}
	return r, nil
}

// checker holds what the findings share. After its first error all values are
// NaN, which refutes nothing.
type checker struct {
	Options
	*game.Instance
	ctx     context.Context
	g       *ir.Graph
	random  *rand.Rand
	players []*game.Player // those who learn, prices apart
	moving  []game.Region  // the variables of those players and of the prices
	// A formula reads a second joint action as alt, and a direction as dir.
	alt, dir map[*ir.Var]*ir.Var
	// full is the game as it is played, and plain the same without price terms.
	full, plain *field
	readsRound  bool
	strict      bool // the game is proved strictly monotone
	rounding    *rounding
	err         error
}

func newChecker(ctx context.Context, in *game.Instance, opt Options) *checker {
	c := &checker{
		Options: opt, Instance: in, ctx: ctx, g: in.Game.Graph, random: rand.New(rand.NewPCG(1, 2)),
		alt: map[*ir.Var]*ir.Var{}, dir: map[*ir.Var]*ir.Var{},
	}
	inputs, free := in.Game.Vars(), map[*ir.Var]ir.Array{}
	for _, r := range in.Regions {
		if r.Player.Role == game.Scripted {
			continue
		}
		c.moving = append(c.moving, r)
		c.alt[r.Var], c.dir[r.Var] = c.g.NewVar(r.Var.Name, r.Var.Shape...), c.g.NewVar(r.Var.Name, r.Var.Shape...)
		inputs = append(inputs, c.alt[r.Var], c.dir[r.Var])
		if r.Player.Role == game.Multiplier {
			free[r.Var] = r.Array(c.g.Const(0))
		}
	}
	c.rounding = newRounding(c.g, inputs)
	full, plain := losses{}, losses{}
	unpriced, readsRound := c.g.Inliner(free), ir.Reader(in.Game.Round)
	for _, p := range in.Game.Players {
		if p.Loss == nil || c.fail(nil) {
			continue
		}
		full[p], c.readsRound = p.Loss, c.readsRound || readsRound(p.Loss)
		if p.Role != game.Multiplier {
			plain[p] = unpriced(p.Loss)
		}
		if p.Role == game.Learning {
			c.players = append(c.players, p)
		}
	}
	c.full = c.newField(full)
	if c.plain = c.full; len(free) > 0 {
		c.plain = c.newField(plain)
	}
	return c
}

// fail keeps the first error, and reports whether there has been one.
func (c *checker) fail(err error) bool {
	c.err = cmp.Or(c.err, err, c.ctx.Err())
	return c.err != nil
}

// alone reports whether there is just one learner.
func (c *checker) alone() bool { return len(c.players) == 1 && c.players[0].Members() == 1 }

func (c *checker) withRole(role game.Role) []*game.Player {
	return slices.DeleteFunc(slices.Clone(c.Game.Players), func(p *game.Player) bool { return p.Role != role })
}

func (c *checker) notes() []string {
	var notes []string
	if prices := c.withRole(game.Multiplier); len(prices) > 0 {
		notes = append(notes, fmt.Sprintf("Prices (%s) count as actions, except for zero-sum and potential, which leave them out.", names(prices)))
	}
	if slices.ContainsFunc(c.players, func(p *game.Player) bool { return hasGiven(p.Loss) }) {
		notes = append(notes, "What is in given() stays fixed for convexity, and moves with the actions for the rest.")
	}
	if scripted := c.withRole(game.Scripted); len(scripted) > 0 {
		notes = append(notes, fmt.Sprintf("Scripted players (%s) may be anywhere in their sets.", names(scripted)))
	}
	if c.readsRound {
		notes = append(notes, "The losses change with t: each finding is about one round at a time, whichever it is.")
	}
	return notes
}

func hasGiven(n *ir.Node) bool { return n.Contains(ir.OpGiven) }

func proved(reason string) result.Finding {
	return result.Finding{Evidence: result.Proved, Reason: reason}
}

func refuted(reason string, witness ...result.Observation) result.Finding {
	return result.Finding{Evidence: result.Refuted, Reason: reason, Witness: witness}
}

// sampled reports a search that found nothing at the points where it could look.
func sampled(points int, what string) result.Finding {
	reason := "no counter-example " + fmt.Sprintf(what, points)
	if points == 0 {
		reason = "untested: what it needs is undefined at every point that was tried"
	}
	return result.Finding{Evidence: result.Sampled, Reason: reason}
}

// names lists the first few players.
func names(players []*game.Player) string {
	const most = 4
	var shown []string
	for _, p := range players[:min(len(players), most)] {
		shown = append(shown, p.Name)
	}
	if len(players) > most {
		shown[most-1] = fmt.Sprintf("and %d more", len(players)-most+1)
	}
	return strings.Join(shown, ", ")
}

// number spells v to four digits, or to as many as tell it from the others.
func number(v float64, others ...float64) string {
	for digits := 4; ; digits++ {
		text := wording.Rounded(v, digits)
		if digits == 17 || !slices.ContainsFunc(others, func(w float64) bool { return w != v && wording.Rounded(w, digits) == text }) {
			return text
		}
	}
}
