package game

import (
	"context"
	"math"
	"sync"

	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/ir"
)

// proofs is what has been proved for one choice of parameters, in any round.
type proofs struct {
	mu     sync.Mutex
	prover *prove.Prover
	convex map[*Player]bool
}

// alternatives has a stand-in for each variable: what a member plays who deviates.
func (g *Game) alternatives() map[*ir.Var]*ir.Var {
	type key struct{}
	alt, _ := memo.Get(g, key{}, func() (map[*ir.Var]*ir.Var, error) {
		alt := map[*ir.Var]*ir.Var{}
		for _, v := range g.Vars() {
			alt[v] = g.Graph.NewVar(v.Name, v.Shape...)
		}
		return alt, nil
	})
	return alt
}

// ownView returns p's loss as a function of each member's own action.
func (g *Game) ownView(p *Player) *prove.Loss {
	type key struct{ *Player }
	view, _ := memo.Get(g, key{p}, func() (*prove.Loss, error) {
		alt, member := g.alternatives(), p.Member
		var own []*ir.Var
		for _, s := range g.Spaces(p) {
			own = append(own, alt[s.Var])
			if !s.byRow() {
				member = nil
			}
		}
		loss := g.deviation(p, prove.Unshifted(g.Graph, p.Loss), alt, false)
		return prove.NewLoss(g.Graph, loss, member, own...), nil
	})
	return view
}

// Linear reports whether p's loss is affine in each member's own action, whatever
// the parameters. The player must have a loss.
func (g *Game) Linear(p *Player) bool { return g.ownView(p).Linear() }

// alwaysConvex reports whether a proof needs no parameter and no set, and so
// serves every row of a sweep.
func (g *Game) alwaysConvex(ctx context.Context, p *Player) bool {
	type key struct{ *Player }
	convex, _ := memo.Get(g, key{p}, func() (bool, error) {
		// One prover serves all, since players may share a long formula.
		blind, _ := memo.Get(g, key{}, func() (*proofs, error) { return &proofs{prover: prove.New(g.Graph, nil, nil)}, nil })
		blind.mu.Lock()
		defer blind.mu.Unlock()
		return blind.prover.Convex(ctx, g.ownView(p)), ctx.Err()
	})
	return convex
}

// Convex reports whether p's loss is proved convex in each member's own action,
// whatever the others play and in every round. The player must have a loss.
func (in *Instance) Convex(ctx context.Context, p *Player) bool {
	if in.Game.alwaysConvex(ctx, p) {
		return true
	}
	in.proofs.mu.Lock()
	defer in.proofs.mu.Unlock()
	convex, known := in.proofs.convex[p]
	if !known {
		convex = in.prover().Convex(ctx, in.Game.ownView(p))
		if ctx.Err() == nil {
			in.proofs.convex[p] = convex
		}
	}
	return convex
}

// Undefined returns a condition, of p.Member, that holds where p's loss is
// undefined. It is the constant 0 if that cannot happen inside the action sets.
func (in *Instance) Undefined(p *Player) *ir.Node {
	in.proofs.mu.Lock()
	defer in.proofs.mu.Unlock()
	return in.prover().Undefined(p.Loss)
}

func (in *Instance) prover() *prove.Prover {
	if in.proofs.prover == nil {
		in.proofs.prover = prove.New(in.Game.Graph, in.Env, in.Sets())
	}
	return in.proofs.prover
}

// Sets returns what a prover may assume of the actions and the round.
func (in *Instance) Sets() map[*ir.Var]prove.Set {
	sets := map[*ir.Var]prove.Set{in.Game.Round: {Entries: prove.Interval{Lo: 1, Hi: math.Inf(1)}}}
	alt := in.Game.alternatives()
	for _, r := range in.Regions {
		hi := prove.Hull(r.Hi)
		set := prove.Set{Entries: prove.Interval{Lo: prove.Hull(r.Lo).Lo, Hi: hi.Hi}}
		if r.kind().FixedSum && !r.Ragged && r.blockAxes() != nil {
			set.Total = hi
		}
		sets[r.Var], sets[alt[r.Var]] = set, set
		if r.Previous != nil {
			sets[r.Previous] = set
		}
	}
	return sets
}
