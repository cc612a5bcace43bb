package autodiff

import "github.com/gamesh/gamesh/ir"

// Directional returns a function that gives a formula's derivative when each
// variable moves along its seed. Values inside given() move too. Axes of a seed
// that are not among its Axes stay free, so one pass serves many directions.
func Directional(g *ir.Graph, seeds map[*ir.Var]ir.Array) func(*ir.Node) *ir.Node {
	f := &forward{g: g, seeds: seeds, nodes: map[*ir.Node]*ir.Node{}, tensors: map[*ir.Tensor]*ir.Node{}}
	return func(n *ir.Node) *ir.Node {
		if tangent := f.tangent(n); tangent != nil {
			return tangent
		}
		return g.Const(0)
	}
}

// Release returns a function that strips given() from formulas, for derivatives
// in which everything moves.
func Release(g *ir.Graph) func(*ir.Node) *ir.Node {
	return g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		if n.Op == ir.OpGiven {
			return rewrite(n.Args[0])
		}
		return nil
	})
}

// forward pushes tangents through formulas. A nil tangent is a symbolic zero.
type forward struct {
	g       *ir.Graph
	seeds   map[*ir.Var]ir.Array
	nodes   map[*ir.Node]*ir.Node
	tensors map[*ir.Tensor]*ir.Node
}

func (f *forward) tangent(n *ir.Node) *ir.Node {
	tangent, known := f.nodes[n]
	if !known {
		tangent = f.push(n)
		f.nodes[n] = tangent
	}
	return tangent
}

func (f *forward) push(n *ir.Node) *ir.Node {
	if seed, ok := f.seeds[n.Var]; ok {
		return f.g.Index(seed, n.Args...)
	}
	if n.Op == ir.OpLoad {
		if tangent := f.tensor(n.Tensor); tangent != nil {
			return f.g.Index(ir.Array{Axes: n.Tensor.Axes, Body: tangent}, n.Args...)
		}
	}
	var total *ir.Node
	for k, end := movable(n); k < end; k++ {
		tangent := f.tangent(n.Args[k])
		if tangent == nil {
			continue
		}
		tangent = rules[n.Op](f.g, n, k).apply(f.g, tangent)
		if total != nil {
			tangent = f.g.Add(total, tangent)
		}
		total = tangent
	}
	return total
}

// tensor returns the tangent of t's entries, as a formula of t.Axes.
func (f *forward) tensor(t *ir.Tensor) *ir.Node {
	tangent, known := f.tensors[t]
	if !known {
		if tangent = f.tangent(t.Body); tangent != nil {
			inner := tangent
			tangent = f.g.Const(0)
			for _, through := range tensorRule(f.g, t) {
				tangent = f.g.Add(tangent, f.g.Like(t, ir.OpAdd, through.apply(f.g, inner)))
			}
		}
		f.tensors[t] = tangent
	}
	return tangent
}
