package analysis

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/engine"
	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/internal/search"
	"github.com/gamesh/gamesh/ir"
)

// oneRound is the number of rows of a deviation that faces the game's own
// variables, and not a history.
const oneRound = 0

// deviation is a compiled program for a player's loss, and its gradient, if each
// member alone played its entries of a reply. It faces one joint action, or sums
// over some rows of a history the excess over what was really lost.
type deviation struct {
	program           *engine.Program
	replies, gradient []*ir.Var // one for each of the player's variables
	loss              *ir.Var
	faces             []*ir.Var // what it reads of the scene
	kinked, singular  bool

	// past maps each of faces to its history.
	past map[*ir.Var]*ir.Var
	// filled is how many rows count, and magnitude the sum of their real losses' sizes.
	filled, magnitude *ir.Var
}

type deviationKey struct {
	player *game.Player
	rows   int
}

func compileDeviation(ctx context.Context, g *game.Game, p *game.Player, rows int) (*deviation, error) {
	scene, err := sceneOf(ctx, g)
	if err != nil {
		return nil, err
	}
	b, view := g.Graph, scene.view(g, p)
	loss, own := view.deviated, view.own
	d := &deviation{replies: view.replies, loss: b.NewVar("loss", ir.Lens(p.Axes())...)}
	d.faces = slices.DeleteFunc(ir.Inputs(loss, own), func(v *ir.Var) bool {
		_, inScene := scene.offsets[v]
		return !inScene
	})
	var assigns []engine.Assign
	total := func(n *ir.Node) *ir.Node { return n }
	for k, v := range p.Variables {
		d.gradient = append(d.gradient, b.NewVar("gradient", v.Var.Shape...))
		assigns = append(assigns, assign(d.gradient[k], v.Axes, g.Space(p, v).Gradient(loss, d.replies[k])))
	}
	d.survey(loss)
	if rows != oneRound {
		total = d.overHistory(b, rows)
		loss, d.magnitude = b.Sub(loss, own), b.NewVar("magnitude", d.loss.Shape...)
		assigns = append(assigns, assign(d.magnitude, p.Axes(), b.Apply(ir.OpAbs, own)))
	}
	assigns = append(assigns, assign(d.loss, p.Axes(), loss))
	for k := range assigns {
		assigns[k].Value.Body = total(assigns[k].Value.Body)
	}
	if err = b.Err(); err == nil {
		d.program, err = engine.Compile(ctx, b, assigns, engine.Options{Inputs: d.replies, MaxElements: g.MaxElements})
	}
	return d, err
}

func assign(v *ir.Var, axes []*ir.Axis, body *ir.Node) engine.Assign {
	return engine.Assign{Var: v, Value: ir.Array{Axes: axes, Body: body}}
}

// survey notes whether the reply passes through a kink or near a singularity.
func (d *deviation) survey(loss *ir.Node) {
	moves := ir.Reader(d.replies...)
	ir.Walk(func(n *ir.Node) {
		if !moves(n) {
			return
		}
		op := n.Op
		if n.Op == ir.OpLoad {
			op = n.Tensor.Op
		}
		// As reductions, these two only shift the terms of a logsumexp.
		shifts := n.Op == ir.OpLoad && (op == ir.OpLower || op == ir.OpUpper)
		d.kinked = d.kinked || op.Kinked() && !shifts
		d.singular = d.singular || op.Steep() || op == ir.OpDiv && moves(n.Args[1]) || op == ir.OpPow && n.Partial
	}, loss)
}

// overHistory returns a function that sums a formula over the filled rows of a
// history of the scene.
func (d *deviation) overHistory(b *ir.Graph, rows int) func(*ir.Node) *ir.Node {
	row, arrays := b.NewAxis("", rows), map[*ir.Var]ir.Array{}
	d.past, d.filled = map[*ir.Var]*ir.Var{}, b.NewVar("filled")
	for _, v := range d.faces {
		axes := b.NewAxes(v.Shape)
		d.past[v] = b.NewVar(v.Name, append([]int{rows}, v.Shape...)...)
		arrays[v] = ir.Array{Axes: axes, Body: b.At(d.past[v], append([]*ir.Axis{row}, axes...)...)}
	}
	inline, counts := b.Inliner(arrays), b.Less(b.Iota(row), b.At(d.filled))
	return func(n *ir.Node) *ir.Node { return b.Sum(b.Where(counts, inline(n)), row) }
}

// oracle runs a deviation for one instance.
type oracle struct {
	*deviation
	in      *game.Instance
	seat    *seat
	machine *engine.Machine
	pool    *search.Pool
}

func (j *Judge) newOracle(ctx context.Context, s *seat, rows int) (*oracle, error) {
	g := j.in.Game
	d, err := memo.Get(g, deviationKey{s.Player, rows}, func() (*deviation, error) {
		return compileDeviation(ctx, g, s.Player, rows)
	})
	if err != nil {
		return nil, err
	}
	o := &oracle{deviation: d, in: j.in, seat: s, machine: d.program.New(), pool: &j.pool}
	o.machine.Bind(j.in.Env)
	return o, nil
}

// face sets the situation that the members deviate from.
func (o *oracle) face(s *situation) {
	for _, v := range o.faces {
		o.machine.Set(v, s.of(v))
	}
}

// eval writes the gradient at a packed reply, and the losses unless loss is nil.
func (o *oracle) eval(ctx context.Context, reply, loss, gradient []float64) error {
	entries, out := reply, gradient
	var unpacked []float64
	if o.seat.Order != nil {
		unpacked = o.pool.Get(len(reply))
		defer o.pool.Put(unpacked)
		entries, out = unpacked, unpacked
		o.seat.unpack(entries, reply)
	}
	for _, v := range o.replies {
		o.machine.Set(v, entries[:v.Size()])
		entries = entries[v.Size():]
	}
	if _, err := o.machine.Step(ctx, 1); err != nil {
		return err
	}
	for _, v := range o.gradient {
		o.machine.Get(v, out[:v.Size()])
		out = out[v.Size():]
	}
	if o.seat.Order != nil {
		o.seat.pack(gradient, unpacked)
	}
	if loss != nil {
		o.machine.Get(o.loss, loss)
	}
	return ctx.Err()
}

// problem returns the search for the members' best replies.
func (o *oracle) problem(ctx context.Context) search.Problem {
	return search.Problem{
		Domain: o.seat.Domain,
		Eval:   func(p, loss, gradient []float64) error { return o.eval(ctx, p, loss, gradient) },
		Cost:   o.program.Cost(),
		Convex: o.in.Convex(ctx, o.seat.Player), Kinked: o.kinked, Singular: o.singular,
	}
}
