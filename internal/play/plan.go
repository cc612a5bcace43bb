// Package play runs games: it joins the players' gradients and learners into one
// compiled round, repeats it, and keeps the records that statistics need.
//
// The state holds the action about to be played. One step of the program takes
// the gradient there, lets every learner learn, and plays the next round.
package play

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// Plan is a game with a learner for each player. It keeps what it compiles, none
// of which depends on parameter values, and is safe for concurrent use.
type Plan struct {
	game        *game.Game
	seats       []*seat // one for each player
	seatOf      map[*game.Player]*seat
	noise, seed *ir.Var

	mu     sync.Mutex // guards rounds and the seats' memories
	rounds map[variant]*round
}

// seat is one player's or family's part in a plan. A scripted player has no choices.
type seat struct {
	player  *game.Player
	first   int // the place of its first variable among the game's
	memory  *learners.Memory
	choices []learners.Choice
	// pick holds each member's place in choices. It is nil if there is one choice.
	pick  *ir.Var
	picks []float64

	action learners.Vector
	step   *ir.Node // of Member; NaN for a member whose learner has none, and nil if none has
	inside bool     // the action is in its set by construction
	checks []learners.Check
	// level stands for each variable's start, when that is one number throughout.
	level []*ir.Var
}

// NewPlan writes out the learners. Among a player's choices the later wins, and
// members whom none covers get the default.
func NewPlan(ctx context.Context, g *game.Game, choices map[*game.Player][]learners.Choice) (*Plan, error) {
	plan := &Plan{
		game: g, seatOf: map[*game.Player]*seat{}, rounds: map[variant]*round{},
		noise: g.Graph.NewVar("noise"), seed: g.Graph.NewVar("noise_seed"),
	}
	variables := 0
	for _, p := range g.Players {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s := &seat{player: p, first: variables, memory: learners.NewMemory(g, p), inside: true}
		variables += len(p.Variables)
		for range p.Variables {
			s.level = append(s.level, g.Graph.NewVar("x1"))
		}
		if p.Role == game.Scripted {
			s.action = s.memory.Each(func(_ int, space game.Space) *ir.Node { return space.Script })
			s.inside = false
		} else if err := s.learn(choices[p]); err != nil {
			return nil, err
		}
		plan.seats, plan.seatOf[p] = append(plan.seats, s), s
	}
	return plan, g.Graph.Err()
}

// Game returns the plan's game.
func (plan *Plan) Game() *game.Game { return plan.game }

// Choices returns the learners that some member of p uses. A scripted player has none.
func (plan *Plan) Choices(p *game.Player) []learners.Choice { return plan.seatOf[p].choices }

// Label names the learners of p as the user did.
func (plan *Plan) Label(p *game.Player) string {
	if p.Role == game.Scripted {
		return "scripted"
	}
	var labels []string
	for _, c := range plan.Choices(p) {
		if !slices.Contains(labels, c.Label) {
			labels = append(labels, c.Label)
		}
	}
	return strings.Join(labels, ", ")
}

// learn writes each learner in use for the whole family, and lets each member
// play what its own says. That keeps the round free of index lists.
func (s *seat) learn(choices []learners.Choice) error {
	s.allot(choices)
	m, g := s.memory, s.memory.Graph
	none := g.Const(math.NaN())
	s.action, s.step = m.Each(actionOf), none
	for k, c := range s.choices {
		if c.Host != nil {
			continue
		}
		policy, err := m.Learn(c)
		if err != nil {
			return err
		}
		chosen := s.uses(k)
		s.action = m.Each(func(v int, space game.Space) *ir.Node {
			return g.Select(space.Spread(chosen), policy.Action[v], s.action[v])
		})
		if policy.Step != nil {
			s.step = g.Select(chosen, policy.Step, s.step)
		}
		for _, need := range policy.Checks {
			need.Holds = g.Or(g.Not(chosen), need.Holds)
			s.checks = append(s.checks, need)
		}
		s.inside = s.inside && policy.Inside
	}
	s.inside = s.inside && !s.hosted()
	if s.step == none {
		s.step = nil
	}
	return nil
}

func actionOf(_ int, s game.Space) *ir.Node { return s.Action() }

// allot settles which choice each member follows, and drops those that none does.
func (s *seat) allot(choices []learners.Choice) {
	choices = slices.Concat([]learners.Choice{learners.Default()}, choices)
	if last := choices[len(choices)-1]; last.Members == nil {
		s.choices = []learners.Choice{last}
		return
	}
	winner := make([]int, s.player.Members())
	for k, c := range choices {
		if c.Members == nil {
			for member := range winner {
				winner[member] = k
			}
		}
		for _, member := range c.Members {
			winner[member] = k
		}
	}
	place := map[int]float64{}
	s.picks = make([]float64, len(winner))
	for member, k := range winner {
		if _, used := place[k]; !used {
			place[k], s.choices = float64(len(s.choices)), append(s.choices, choices[k])
		}
		s.picks[member] = place[k]
	}
	if len(s.choices) > 1 {
		s.pick = s.memory.Graph.NewVar("learner", len(winner))
	}
}

// uses returns the condition that a member follows choice k.
func (s *seat) uses(k int) *ir.Node {
	g := s.memory.Graph
	if s.pick == nil {
		return g.Const(1)
	}
	return g.Equal(g.At(s.pick, s.player.Member), g.Const(float64(k)))
}

// choiceOf returns the choice that a member follows.
func (s *seat) choiceOf(member int) learners.Choice {
	if s.pick == nil {
		return s.choices[0]
	}
	return s.choices[int(s.picks[member])]
}

// hosted reports whether the host plays for any member.
func (s *seat) hosted() bool {
	return slices.ContainsFunc(s.choices, func(c learners.Choice) bool { return c.Host != nil })
}
