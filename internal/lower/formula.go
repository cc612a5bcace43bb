package lower

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// NeedKind names something that only a run or a solve can tell.
type NeedKind uint8

// The kinds of need. Those of a variable have its shape, and those of a player
// have one entry for each member of a family. The rest are scalars.
const (
	NeedAction    NeedKind = iota // of a variable or a price, at the current point
	NeedPrevious                  // of a variable, in the round before
	NeedAverage                   // of a variable
	NeedNash                      // of a variable
	NeedGap                       // of a player, or the total if Name is empty
	NeedRegret                    // of a player
	NeedEta                       // of a player
	NeedRound                     // t
	NeedRounds                    // of the last run or solve
	NeedStatus                    // a result.Status
	NeedResidual                  // at the current point
	NeedViolation                 // at the current point
	NeedAvgGap                    // of the last run
	NeedDist                      // from the current point to the solution
)

// Need is an input of a formula that the caller supplies.
type Need struct {
	Kind NeedKind
	Name string // of the game.Variable's Var, or of the game.Player
	Var  *ir.Var
	At   syntax.Node // where the formula first asks for it
}

// Formula is an expression compiled on a graph of its own. It never changes, and
// is safe for concurrent use.
type Formula struct {
	Graph *ir.Graph // the same pointer for as long as only data changes
	Array ir.Array
	Type  result.Type
	Env   ir.Env // every input but the needs
	Needs []Need

	expr    syntax.Expr
	binding *binding
}

// Formula compiles an expression. It needs no complete game.
func (d *Defs) Formula(ctx context.Context, e syntax.Expr) (f *Formula, err error) {
	err = d.work(ctx, func(s *request) {
		c := s.compiler()
		defer c.watch()()
		v := c.expr(e)
		v.node = c.signPrices(v.node)
		a := c.affordable(e, c.array(v))
		b := s.bind(c.finish(e), nil)
		f = &Formula{Graph: c.graph, Array: a, Type: v.typ, Env: b.env, Needs: c.needsOf(e, v.node), expr: e, binding: b}
	})
	return f, err
}

// signPrices makes a formula read each two-sided constraint as one signed price.
func (c *compiler) signPrices(n *ir.Node) *ir.Node {
	if len(c.sides) == 0 {
		return n
	}
	return c.graph.Inliner(c.standIns(n, func(name string, shape []int) *ir.Var { return c.need("price", NeedAction, name, shape) }))(n)
}

// needsOf lists the needs of a formula and of its checks.
func (c *compiler) needsOf(e syntax.Node, n *ir.Node) []Need {
	roots := []*ir.Node{n}
	for _, ch := range c.checks {
		roots = append(roots, ch.where)
	}
	var needs []Need
	for _, v := range ir.Inputs(roots...) {
		if need, moves := c.sources[v]; moves {
			need.Var, need.At = v, cmp.Or(need.At, e)
			needs = append(needs, need)
		}
	}
	return needs
}

// Refresh returns f for the present definitions, compiling it again only if it must.
func (d *Defs) Refresh(ctx context.Context, f *Formula) (*Formula, error) {
	var b *binding
	err := d.work(ctx, func(s *request) {
		if s.fits(f.binding.unit) {
			b = s.bind(f.binding.unit, f.binding)
		}
	})
	switch {
	case err != nil:
		return nil, err
	case b == nil:
		return d.Formula(ctx, f.expr)
	case b == f.binding:
		return f, nil
	}
	fresh := *f
	fresh.Env, fresh.binding = b.env, b
	return &fresh, nil
}

// Eval computes the formula, asking supply for each need. The value is marked
// as a bound if any that was supplied, or kept in a param, is.
func (f *Formula) Eval(ctx context.Context, supply func(Need) (result.Value, error)) (result.Value, error) {
	out := result.Value{Shape: f.Array.Shape(), Type: f.Type, Bound: f.binding.bound()}
	whole := wholeVar(f.Graph, f.Array)
	if len(f.Needs) == 1 && f.Needs[0].Var == whole && len(f.binding.checks) == 0 {
		// A bare name, which save and plot may ask for in a million rounds.
		v, err := supply(f.Needs[0])
		if err != nil || len(v.Data) == whole.Size() {
			out.Data, out.Bound = slices.Clone(v.Data), out.Bound || v.Bound
			return out, err
		}
	}
	env := maps.Clone(f.Env)
	for _, need := range f.Needs {
		v, err := supply(need)
		if err != nil {
			return result.Value{}, err
		}
		env[need.Var], out.Bound = v.Data, out.Bound || v.Bound
	}
	err := catch(func() {
		for _, ch := range f.binding.checks {
			if ch.rounds != nil {
				f.binding.verify(ctx, env, ch)
			}
		}
		if whole != nil && len(env[whole]) == whole.Size() {
			out.Data = slices.Clone(env[whole])
		} else {
			out.Data = f.binding.eval(ctx, f.expr, env, f.Array)
		}
	})
	return out, err
}
