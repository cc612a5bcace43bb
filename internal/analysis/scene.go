package analysis

import (
	"cmp"
	"context"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/ir"
)

// scene is all that a deviating player faces: the joint action, the round and,
// in a crowd of separately declared players, the backdrop.
//
// The backdrop is the parts of their losses that their own moves leave alone,
// such as stretches of a sum over everyone. One program computes them for all,
// or else each player's program would be as large as the game.
type scene struct {
	vars     []*ir.Var       // the actions, the backdrop, and last the round
	offsets  map[*ir.Var]int // of each, if they are laid end to end
	len      int
	backdrop *game.Function // nil if there is none
	views    map[*game.Player]view
}

// view is a player's loss as a formula of the scene.
type view struct {
	replies  []*ir.Var // a stand-in for each of its variables
	deviated *ir.Node  // if each member alone played its entries of the replies
	own      *ir.Node  // as it is
}

func newView(g *game.Game, p *game.Player) view {
	v, alt := view{own: g.OwnLoss(p)}, map[*ir.Var]*ir.Var{}
	for _, variable := range p.Variables {
		alt[variable.Var] = g.Graph.NewVar(variable.Var.Name, variable.Var.Shape...)
		v.replies = append(v.replies, alt[variable.Var])
	}
	v.deviated = g.Deviation(p, v.own, alt)
	return v
}

func sceneOf(ctx context.Context, g *game.Game) (*scene, error) {
	type key struct{}
	return memo.Get(g, key{}, func() (s *scene, err error) {
		s = &scene{vars: g.Vars(), offsets: map[*ir.Var]int{}, views: map[*game.Player]view{}}
		if arrays := s.extractBackdrop(ctx, g); len(arrays) > 0 {
			s.backdrop, err = g.Compile(ctx, arrays)
		}
		s.vars = append(s.vars, g.Round)
		for _, v := range s.vars {
			s.offsets[v], s.len = s.len, s.len+v.Size()
		}
		return s, cmp.Or(err, ctx.Err())
	})
}

// extractBackdrop gives the players of a crowd views that read the backdrop, and
// returns its arrays.
func (s *scene) extractBackdrop(ctx context.Context, g *game.Game) (arrays []ir.Array) {
	const crowd, mostEntries = 16, 1024
	if len(g.Players) < crowd {
		return nil
	}
	b, readsActions, standIns := g.Graph, ir.Reader(g.Vars()...), map[*ir.Node]*ir.Node{}
	for _, p := range g.Players {
		if p.Member != nil || p.Loss == nil || p.Role == game.Multiplier || ctx.Err() != nil {
			continue
		}
		v := newView(g, p)
		moves := ir.Reader(v.replies...)
		v.deviated = b.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
			if standIns[n] == nil && n.Op != ir.OpInput && !moves(n) && readsActions(n) && ir.Volume(n.Axes) <= mostEntries {
				part, axes := b.NewVar("backdrop", ir.Lens(n.Axes)...), b.NewAxes(ir.Lens(n.Axes))
				s.vars, standIns[n] = append(s.vars, part), b.At(part, n.Axes...)
				arrays = append(arrays, ir.Array{Axes: axes, Body: b.Rename(ir.Array{Axes: n.Axes, Body: n}, axes)})
			}
			return standIns[n]
		})(v.deviated)
		actions := map[*ir.Var]ir.Array{}
		for k, reply := range v.replies {
			actions[reply] = b.Whole(p.Variables[k].Var)
		}
		v.own = b.Inliner(actions)(v.deviated)
		s.views[p] = v
	}
	return arrays
}

func (s *scene) view(g *game.Game, p *game.Player) view {
	if v, known := s.views[p]; known {
		return v
	}
	return newView(g, p)
}

// situation gives a scene its values. Those of the joint action are kept apart,
// so that a large one need not be copied.
type situation struct {
	scene   *scene
	x, rest []float64
}

func (s *situation) of(v *ir.Var) []float64 {
	at := s.scene.offsets[v]
	if at < len(s.x) {
		return s.x[at:][:v.Size()]
	}
	return s.rest[at-len(s.x):][:v.Size()]
}

// situate sets s, which may be the zero value, to the joint action x in a round.
func (j *Judge) situate(ctx context.Context, s *situation, x []float64, round int) (err error) {
	if s.scene == nil {
		if s.scene, err = sceneOf(ctx, j.in.Game); err != nil {
			return err
		}
		s.rest = make([]float64, s.scene.len-len(x))
	}
	s.x, s.rest[len(s.rest)-1] = x, float64(round)
	if s.scene.backdrop == nil {
		return nil
	}
	if j.backdrop == nil {
		j.backdrop = j.in.Evaluator(s.scene.backdrop)
	}
	j.backdrop.Set(j.in.Game.Round, s.of(j.in.Game.Round))
	return j.backdrop.Eval(ctx, x, s.rest)
}
