package game

import (
	"math"

	"github.com/gamesh/gamesh/ir"
)

// simplex is x >= 0, Σx = Total.
type simplex struct{}

// unrolls reports whether the projection is written out step by step. For blocks
// of d entries that takes d² operations, but many blocks run side by side in vectors.
func unrolls(s Space) bool {
	const longestAlone, longest, many = 8, 16, 8
	d := ir.Volume(s.blockAxes())
	return !s.Ragged && (d <= longestAlone || d <= longest && ir.Volume(s.BlockIndex()) >= many)
}

func (simplex) project(s Space, y *ir.Node) *ir.Node {
	g, total := s.Graph, s.Set.Total
	// The projection ignores a shift, and a large one would swallow the total.
	z := g.Sub(y, g.Apply(ir.OpDetach, s.Block(ir.OpUpper, y)))
	if unrolls(s) {
		return positivePart(g, g.Sub(z, michelot(s, z, ir.Volume(s.blockAxes()))))
	}
	z = g.Mul(z, g.Select(g.Less(g.Const(0), total), g.Recip(total), g.Const(1)))
	return g.Mul(total, positivePart(g, g.Sub(z, s.Block(ir.OpLevel, z))))
}

// michelot returns the τ for which Σ max(z − τ, 0) is the total, in blocks of d
// entries whose largest is 0. Each step drops at least one entry, and the first
// guess is exact if all are kept or only one.
func michelot(s Space, z *ir.Node, d int) *ir.Node {
	g, total := s.Graph, s.Set.Total
	tau := g.Apply(ir.OpUpper, g.Neg(total), g.Div(g.Sub(s.Block(ir.OpAdd, z), total), g.Const(float64(d))))
	for range d - 2 {
		kept := g.LessEq(tau, z)
		tau = g.Div(g.Sub(s.Block(ir.OpAdd, g.Where(kept, z)), total), s.Block(ir.OpAdd, kept))
	}
	return tau
}

func (simplex) centre(s Space) *ir.Node { return s.Graph.Div(s.Set.Total, s.blockLen()) }

func (simplex) bounds(s Space) (lo, hi *ir.Node) { return s.Graph.Const(0), s.Set.Total }

func (simplex) contains(s Space, x *ir.Node) *ir.Node {
	g, total := s.Graph, s.Set.Total
	return g.And(budget{}.contains(s, x), atMost(g, total, s.Block(ir.OpAdd, x), total))
}

func (simplex) minimiser(s Space, c *ir.Node) *ir.Node {
	g := s.Graph
	if len(s.blockAxes()) == 0 {
		return s.Set.Total
	}
	position := g.Iota(s.blockAxes()[0])
	least := g.Select(g.LessEq(c, s.Block(ir.OpMin, c)), position, g.Const(math.Inf(1)))
	return g.Where(g.Equal(position, s.Block(ir.OpMin, least)), s.Set.Total)
}

func (simplex) requirements(s Space) []requirement { return budget{}.requirements(s) }

func (simplex) outside(s Space, x *ir.Node) complaint {
	return complain("its entries must be at least 0 and add up to %s, but the least is %s and they add up to %s",
		s.Set.Total, s.Block(ir.OpMin, x), s.Block(ir.OpAdd, x))
}

// budget is x >= 0, Σx <= Total.
type budget struct{}

// project uses the simplex's threshold where that is positive, and 0 otherwise.
func (budget) project(s Space, y *ir.Node) *ir.Node {
	return s.Graph.Apply(ir.OpLower, simplex{}.project(s, y), positivePart(s.Graph, y))
}

func (budget) centre(s Space) *ir.Node {
	return s.Graph.Div(s.Set.Total, s.Graph.Add(s.blockLen(), s.Graph.Const(1)))
}

func (budget) bounds(s Space) (lo, hi *ir.Node) { return simplex{}.bounds(s) }

func (budget) contains(s Space, x *ir.Node) *ir.Node {
	g, total := s.Graph, s.Set.Total
	return g.And(atMost(g, g.Const(0), x, g.Mul(g.Const(1e-6), total)), atMost(g, s.Block(ir.OpAdd, x), total, total))
}

func (budget) minimiser(s Space, c *ir.Node) *ir.Node {
	return s.Graph.Where(s.Graph.Less(c, s.Graph.Const(0)), simplex{}.minimiser(s, c))
}

func (budget) requirements(s Space) []requirement {
	return []requirement{sizeRequirement(s.Graph, "total", s.Set.Total)}
}

func (budget) outside(s Space, x *ir.Node) complaint {
	return complain("its entries must be at least 0 and add up to at most %s, but the least is %s and they add up to %s",
		s.Set.Total, s.Block(ir.OpMin, x), s.Block(ir.OpAdd, x))
}
