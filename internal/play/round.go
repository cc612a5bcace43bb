package play

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// variant is all that a round's formulas depend on besides the plan.
type variant struct {
	regret, noise bool
	online        bool   // the gradients are inputs
	starts        string // an evenness for each variable
	hazards       string // the numbers of the players' conditions for an undefined loss
}

// evenness says how much of a variable's start is one number.
type evenness byte

const (
	uneven evenness = iota
	evenBlocks
	evenThroughout
)

// round is one round of play as assignments to states.
type round struct {
	plan *Plan
	variant
	states []state
	seats  map[*game.Player]*records
	// A round has gone wrong once a sentinel is not finite, or an alarm is not 0.
	sentinels, alarms []*ir.Var
	perRound          []*ir.Var // the states that are read as they were when the last round began

	programs sync.Map // by lifting
}

// state is an array with its value in round 1 and in the next round.
type state struct {
	v           *ir.Var
	axes        []*ir.Axis
	first, next *ir.Node
}

// records says where a round keeps what is known of one player. Its lists have
// an entry for each of the player's variables.
type records struct {
	played []*ir.Var // Σx
	total  []*ir.Var // Σg, if regret is on
	seen   []*ir.Var // the latest gradient, for a host's learners
	// For each member, if regret is on: Σ⟨g, x⟩, or for the variables that are
	// summed by parts Σ⟨g, x − y⟩, where y is about to be played.
	paid, ahead *ir.Var
	step        *ir.Node
}

// round returns the plan's round for the rows, which share a game and Regret.
func (plan *Plan) round(ctx context.Context, rows []Row, online bool) (*round, error) {
	g := plan.game.Graph
	key := variant{regret: rows[0].Regret, online: online}
	key.noise = slices.ContainsFunc(rows, func(row Row) bool { return row.Noise != 0 })
	starts := slices.Repeat([]byte{byte(evenThroughout)}, len(rows[0].Instance.Regions))
	hazards := slices.Repeat([]*ir.Node{g.Const(0)}, len(plan.seats))
	for _, row := range rows {
		for k, r := range row.Instance.Regions {
			starts[k] = min(starts[k], byte(evennessOf(r, r.Of(row.Instance.Start))))
		}
	}
	ids := make([]int, len(hazards))
	for k, s := range plan.seats {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !online && s.player.Role != game.Scripted {
			hazards[k] = hazard(rows, s.player)
		}
		ids[k] = hazards[k].ID
	}
	key.starts, key.hazards = string(starts), fmt.Sprint(ids)

	plan.mu.Lock()
	defer plan.mu.Unlock()
	if plan.rounds[key] == nil {
		r := newDraft(plan, key).finish(ctx, hazards)
		if err := cmp.Or(ctx.Err(), g.Err()); err != nil {
			return nil, err
		}
		plan.rounds[key] = r
	}
	return plan.rounds[key], nil
}

// hazard returns a condition that holds where p's loss is undefined in any row.
func hazard(rows []Row, p *game.Player) *ir.Node {
	g := rows[0].Instance.Game.Graph
	either, seen := g.Const(0), map[*ir.Node]bool{}
	for _, row := range rows {
		if cond := row.Instance.Undefined(p); !seen[cond] {
			either, seen[cond] = g.Or(either, cond), true
		}
	}
	return either
}

func evennessOf(r game.Region, start []float64) evenness {
	if len(start) > 0 && !slices.ContainsFunc(start, func(v float64) bool { return v != start[0] }) {
		return evenThroughout
	}
	if r.Set.Kind != game.Simplex {
		return uneven
	}
	level := make([]float64, r.Blocks())
	for k, v := range start {
		level[r.BlockOf(k)] = v
	}
	for k, v := range start {
		if level[r.BlockOf(k)] != v {
			return uneven
		}
	}
	return evenBlocks
}
