package game

import (
	"context"

	"github.com/gamesh/gamesh/internal/engine"
	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/ir"
)

// Function is a list of arrays compiled as a function of the joint action. It
// does not depend on parameter values, and is safe for concurrent use.
type Function struct {
	program *engine.Program
	outputs []*ir.Var
	size    int
}

// Compile compiles arrays that read the actions, the round, parameters and the
// further inputs.
func (g *Game) Compile(ctx context.Context, arrays []ir.Array, inputs ...*ir.Var) (*Function, error) {
	f := &Function{}
	assigns := make([]engine.Assign, len(arrays))
	for k, a := range arrays {
		out := g.Graph.NewVar("output", a.Shape()...)
		assigns[k] = engine.Assign{Var: out, Value: a}
		f.outputs, f.size = append(f.outputs, out), f.size+out.Size()
	}
	if err := g.Graph.Err(); err != nil {
		return nil, err
	}
	options := engine.Options{Inputs: append(append(g.Vars(), g.Round), inputs...), MaxElements: g.MaxElements}
	var err error
	f.program, err = engine.Compile(ctx, g.Graph, assigns, options)
	return f, err
}

// Len returns the number of entries that the arrays have in all.
func (f *Function) Len() int { return f.size }

// Cost returns the number of scalar operations in one evaluation.
func (f *Function) Cost() float64 { return f.program.Cost() }

// Evaluator evaluates a Function with one instance's parameters. It belongs to
// one goroutine at a time.
type Evaluator struct {
	*Function
	regions []Region
	machine *engine.Machine
}

// Evaluator returns a new evaluator of a function of the instance's game.
func (in *Instance) Evaluator(f *Function) *Evaluator {
	e := &Evaluator{f, in.Regions, f.program.New()}
	e.machine.Bind(in.Env)
	return e
}

// Set copies in the entries of the round or of a further input.
func (e *Evaluator) Set(v *ir.Var, data []float64) { e.machine.Set(v, data) }

// Eval writes the arrays at the joint action x into out, one after another. A
// nil x stands for the x of the call before, and out may be x itself.
func (e *Evaluator) Eval(ctx context.Context, x, out []float64) error {
	if x != nil {
		for _, r := range e.regions {
			e.machine.Set(r.Var, r.Of(x))
		}
	}
	if _, err := e.machine.Step(ctx, 1); err != nil {
		return err
	}
	for _, v := range e.outputs {
		e.machine.Get(v, out[:v.Size()])
		out = out[v.Size():]
	}
	return nil
}

type functionKey string

// standard returns an evaluator of the arrays that each player contributes,
// compiled once for the game.
func (in *Instance) standard(ctx context.Context, key functionKey, of func(*Player) []ir.Array) (*Evaluator, error) {
	f, err := memo.Get(in.Game, key, func() (*Function, error) {
		var arrays []ir.Array
		for _, p := range in.Game.Players {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			arrays = append(arrays, of(p)...)
		}
		return in.Game.Compile(ctx, arrays)
	})
	if err != nil {
		return nil, err
	}
	return in.Evaluator(f), nil
}

// joint is standard for a result in the shape of the joint action.
func (in *Instance) joint(ctx context.Context, key functionKey, of func(Space) *ir.Node) (*Evaluator, error) {
	return in.standard(ctx, key, func(p *Player) []ir.Array {
		var arrays []ir.Array
		for _, s := range in.Game.Spaces(p) {
			arrays = append(arrays, s.Array(of(s)))
		}
		return arrays
	})
}

// Field returns an evaluator of every player's gradient in its own action, in
// the shape of the joint action. A scripted player's is 0.
func (in *Instance) Field(ctx context.Context) (*Evaluator, error) {
	return in.joint(ctx, "field", func(s Space) *ir.Node {
		if s.Player.Role == Scripted {
			return s.Graph.Const(0)
		}
		return in.Game.Gradient(s.Player, s.Variable)
	})
}

// Projection returns an evaluator of the nearest joint action to any vector.
func (in *Instance) Projection(ctx context.Context) (*Evaluator, error) {
	return in.joint(ctx, "projection", func(s Space) *ir.Node { return s.Project(s.Action()) })
}

// Losses returns an evaluator of the loss of each member of each player in
// turn, price terms included. It is 0 for a player who has none.
func (in *Instance) Losses(ctx context.Context) (*Evaluator, error) {
	return in.standard(ctx, "losses", func(p *Player) []ir.Array {
		if p.Loss == nil {
			return []ir.Array{{Axes: p.Axes(), Body: in.Game.Graph.Const(0)}}
		}
		return []ir.Array{{Axes: p.Axes(), Body: p.Loss}}
	})
}
