package autodiff

import (
	"math"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/ir"
)

func TestEveryOperationHasARuleOrIsFlat(t *testing.T) {
	flat := []ir.Op{ir.OpSign, ir.OpFloor, ir.OpCeil, ir.OpDetach, ir.OpNoise}
	for op := range ir.NumOps {
		if op.Arity() > 0 && !op.IsCondition() && (rules[op] == nil) != slices.Contains(flat, op) {
			t.Errorf("%v has no tangent rule", op)
		}
	}
}

// family builds losses of n members i with actions x, over 3n edges e.
type family struct {
	*ir.Graph
	x       *ir.Var
	i, j, e *ir.Axis
}

func (f family) own() *ir.Node   { return f.At(f.x, f.i) }
func (f family) other() *ir.Node { return f.At(f.x, f.j) }

func (f family) table(name string, axes ...*ir.Axis) *ir.Node {
	return f.At(f.NewVar(name, ir.Lens(axes)...), axes...)
}

var losses = map[string]func(f family) *ir.Node{
	"aggregate": func(f family) *ir.Node { return f.Div(f.own(), f.Sum(f.other(), f.j)) },
	"others": func(f family) *ir.Node {
		return f.Sum(f.Where(f.NotEqual(f.Iota(f.i), f.Iota(f.j)), f.Add(f.Mul(f.own(), f.other()), f.other())), f.j)
	},
	"prefix": func(f family) *ir.Node {
		return f.Square(f.Sum(f.Where(f.LessEq(f.Iota(f.j), f.Iota(f.i)), f.other()), f.j))
	},
	"product": func(f family) *ir.Node { return f.Reduce(ir.OpMul, f.other(), f.j) },
	"softmax": func(f family) *ir.Node {
		return f.Subst(f.Softmax(f.other(), f.j), []*ir.Axis{f.j}, f.Iotas([]*ir.Axis{f.i}))
	},
	"neighbour list": func(f family) *ir.Node {
		k := f.NewAxis("k", 8)
		return f.Mul(f.own(), f.Apply(ir.OpLog, f.Sum(f.Input(f.x, f.table("nb", f.i, k)), k)))
	},
	"edge list": func(f family) *ir.Node {
		head, tail := f.table("head", f.e), f.table("tail", f.e)
		touches := f.Or(f.Equal(head, f.Iota(f.i)), f.Equal(tail, f.Iota(f.i)))
		return f.Sum(f.Where(touches, f.Square(f.Sub(f.Input(f.x, head), f.Input(f.x, tail)))), f.e)
	},
	"shared resources": func(f family) *ir.Node {
		r := f.NewAxis("r", 6)
		use := f.NewVar("use", f.i.Len, r.Len)
		load := f.Sum(f.Mul(f.At(use, f.j, r), f.other()), f.j)
		return f.Sum(f.Mul(f.Mul(f.At(use, f.i, r), f.own()), f.Apply(ir.OpExp, load)), r)
	},
	"one long vector": func(f family) *ir.Node {
		running := f.Sum(f.Where(f.LessEq(f.Iota(f.j), f.Iota(f.i)), f.other()), f.j)
		scattered := f.Sum(f.Apply(ir.OpExp, f.Input(f.x, f.table("head", f.e))), f.e)
		return f.Add(f.LogSumExp(running, f.i), scattered)
	},
	"running product": func(f family) *ir.Node {
		return f.Sum(f.Reduce(ir.OpMul, f.Select(f.LessEq(f.Iota(f.j), f.Iota(f.i)), f.other(), f.Const(1)), f.j), f.i)
	},
	"best of the others": func(f family) *ir.Node {
		best := f.Reduce(ir.OpMax, f.Select(f.NotEqual(f.Iota(f.j), f.Iota(f.i)), f.other(), f.Const(math.Inf(-1))), f.j)
		return f.Square(f.Sub(f.own(), best))
	},
	"deep chain": func(f family) *ir.Node {
		h := f.other()
		for range 40 {
			h = f.Add(h, f.Apply(ir.OpTanh, f.Mul(h, f.Sum(f.Square(h), f.j))))
		}
		return f.Sum(h, f.j)
	},
}

func TestGradientsCostAConstantTimesTheLosses(t *testing.T) {
	for name, build := range losses {
		var costs, products, nodes [2]float64
		for k, n := range []int{1000, 10_000} {
			g := ir.NewGraph()
			f := family{g, g.NewVar("x", n), g.NewAxis("i", n), g.NewAxis("j", n), g.NewAxis("e", 3*n)}
			loss := build(f)
			gradient := Gradient(g, loss, Target{f.x, []*ir.Axis{f.i}, map[*ir.Axis]*ir.Node{f.i: g.Iota(f.i)}})
			product := Directional(g, map[*ir.Var]ir.Array{f.x: g.Whole(g.NewVar("direction", n))})(gradient)
			costs[k], products[k], nodes[k] = ir.Cost(gradient), ir.Cost(product), float64(g.Len())
			if ratio := costs[k] / ir.Cost(loss); ratio > 8 {
				t.Errorf("%s, n = %d: the gradients cost %.1f evaluations", name, n, ratio)
			}
		}
		if costs[1] > 10.1*costs[0] || products[1] > 10.1*products[0] || nodes[1] != nodes[0] {
			t.Errorf("%s: at n and 10n, operations %v, Jacobian products %v and nodes %v", name, costs, products, nodes)
		}
	}
}
