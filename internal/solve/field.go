package solve

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// programs are a game's field V and its Jacobian J, compiled.
type programs struct {
	value     *game.Function // V, and then each loss that may be undefined where V is not
	product   *game.Function // J times the direction
	diagonal  *game.Function // J's diagonal, or 0 where that would be costly
	direction []*ir.Var      // one for each part of the joint action
	rounding  *rounding      // nil unless kinks are rounded
}

// programsKey says whether kinks are rounded.
type programsKey bool

// exactPrograms returns the programs of the game as it is.
func exactPrograms(ctx context.Context, g *game.Game) (*programs, error) {
	return memo.Get(g, programsKey(false), func() (*programs, error) {
		var gradients []*ir.Node
		for _, part := range g.Parts() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			gradients = append(gradients, g.Gradient(part.Player, part.Variable))
		}
		return compile(ctx, g, gradients, nil)
	})
}

// roundedPrograms returns the programs of the game with its kinks rounded.
func roundedPrograms(ctx context.Context, g *game.Game) (*programs, error) {
	return memo.Get(g, programsKey(true), func() (*programs, error) {
		gradients, rounding := roundedGradients(g)
		if !slices.ContainsFunc(gradients, ir.Reader(rounding.blur)) {
			return exactPrograms(ctx, g)
		}
		return compile(ctx, g, gradients, rounding)
	})
}

func compile(ctx context.Context, g *game.Game, gradients []*ir.Node, rounding *rounding) (*programs, error) {
	p, gr, parts := &programs{rounding: rounding}, g.Graph, g.Parts()
	var seeds map[*ir.Var]ir.Array
	p.direction, seeds = jointInput(g, "direction")
	var values, products, diagonals []ir.Array
	along, release := autodiff.Directional(gr, seeds), autodiff.Release(gr)
	for k, part := range parts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		values = append(values, part.Array(gradients[k]))
		products = append(products, part.Array(along(gradients[k])))
		diagonals = append(diagonals, part.Array(ownSlope(part.Space, release(gradients[k]))))
	}
	for _, player := range g.Players {
		if player.Loss.Partial && rounding == nil {
			values = append(values, ir.Scalar(gr.Sum(player.Loss, player.Axes()...)))
		}
	}
	var inputs []*ir.Var
	if rounding != nil {
		inputs = append(inputs, rounding.blur)
	}
	var err error
	if p.value, err = g.Compile(ctx, values, inputs...); err != nil {
		return nil, err
	}
	if p.diagonal, err = g.Compile(ctx, diagonals, inputs...); err != nil {
		return nil, err
	}
	p.product, err = g.Compile(ctx, products, append(inputs, p.direction...)...)
	return p, err
}

// jointInput returns new variables in the shape of the joint action, in order
// and by the action that each stands for.
func jointInput(g *game.Game, name string) ([]*ir.Var, map[*ir.Var]ir.Array) {
	var vars []*ir.Var
	arrays := map[*ir.Var]ir.Array{}
	for _, action := range g.Vars() {
		v := g.Graph.NewVar(name, action.Shape...)
		vars, arrays[action] = append(vars, v), g.Graph.Whole(v)
	}
	return vars, arrays
}

// ownSlope returns each entry's derivative in its own action, or 0 if that would
// cost far more than the entries do.
func ownSlope(s game.Space, entry *ir.Node) *ir.Node {
	const affordable = 30
	owner := map[*ir.Axis]*ir.Node{}
	for _, axis := range s.Axes {
		owner[axis] = s.Graph.Iota(axis)
	}
	slope := autodiff.Gradient(s.Graph, entry, autodiff.Target{Var: s.Var, Axes: s.Axes, Owner: owner})
	if ir.Cost(slope) > affordable*(ir.Cost(entry)+float64(s.Var.Size())) {
		return s.Graph.Const(0)
	}
	return slope
}

// field evaluates programs for one instance, and charges the work to a meter.
type field struct {
	*meter
	programs                 *programs
	regions                  []game.Region
	value, product, diagonal *game.Evaluator
	values                   []float64
	origin                   []float64 // a point that product has not been given yet
}

func newField(m *meter, in *game.Instance, p *programs) *field {
	return &field{
		meter: m, programs: p, regions: in.Regions, values: make([]float64, p.value.Len()),
		value: in.Evaluator(p.value), product: in.Evaluator(p.product), diagonal: in.Evaluator(p.diagonal),
	}
}

// round sets how far kinks are rounded.
func (f *field) round(blur float64) {
	if r := f.programs.rounding; r != nil {
		f.value.Set(r.blur, []float64{blur})
		f.product.Set(r.blur, []float64{blur})
	}
}

// gauge sets the two joint actions that give kinks their units.
func (f *field) gauge(across ...[]float64) {
	if r := f.programs.rounding; r != nil {
		for side, x := range across {
			f.set(f.value, r.across[side], x)
			f.set(f.product, r.across[side], x)
		}
	}
}

func (f *field) set(e *game.Evaluator, vars []*ir.Var, joint []float64) {
	for k, r := range f.regions {
		e.Set(vars[k], r.Of(joint))
	}
}

// at sets v to the field at x, and reports whether the game is defined there.
func (f *field) at(v, x []float64) bool {
	const farthest = 1e100 // so that squares of lengths do not overflow
	f.run(f.value, x, f.values)
	copy(v, f.values)
	return numeric.AllFinite(f.values...) && floats.Dot(x, x) < farthest*farthest
}

// linearise makes times use the Jacobian at x, which must not change meanwhile.
func (f *field) linearise(x []float64) { f.origin = x }

// times sets dv to the change in the field for a change dx.
func (f *field) times(dv, dx []float64) {
	f.set(f.product, f.programs.direction, dx)
	f.run(f.product, f.origin, dv)
	f.origin = nil
}

func (f *field) run(e *game.Evaluator, x, out []float64) {
	f.check(e.Eval(f.ctx, x, out))
	f.charge(evaluationWork(len(f.regions), e.Function))
}
