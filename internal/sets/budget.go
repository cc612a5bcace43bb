package sets

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/ir"
)

// budget is x >= 0, Σx <= Total: a simplex with one more entry, the unspent part,
// whose gradient is 0.
type budget struct{}

// Nearest uses the simplex's threshold where that is positive, and 0 otherwise.
func (budget) Nearest(s Space, y *ir.Node) *ir.Node {
	return s.Graph.Apply(ir.OpLower, simplex{}.Nearest(s, y), positivePart(s.Graph, y))
}

func (budget) Middle(s Space) *ir.Node {
	return s.Graph.Div(s.Set.Total, s.Graph.Add(s.blockLen(), s.Graph.Const(1)))
}

func (budget) Bounds(s Space) (lo, hi *ir.Node) { return simplex{}.Bounds(s) }

func (budget) Contains(s Space, x *ir.Node) *ir.Node {
	g, total := s.Graph, s.Set.Total
	return g.And(atMost(g, g.Const(0), x, g.Mul(g.Const(1e-6), total)), atMost(g, s.Block(ir.OpAdd, x), total, total))
}

func (budget) Minimiser(s Space, c *ir.Node) *ir.Node {
	return s.Graph.Where(s.Graph.Less(c, s.Graph.Const(0)), simplex{}.Minimiser(s, c))
}

func (budget) Requirements(s Space) []Requirement {
	return []Requirement{sizeRequirement(s.Graph, "total", s.Set.Total)}
}

func (budget) Outside(s Space, x *ir.Node) Complaint {
	return complain("its entries must be at least 0 and add up to at most %s, but the least is %s and they add up to %s",
		s.Set.Total, s.Block(ir.OpMin, x), s.Block(ir.OpAdd, x))
}

func (budget) Project(b Block, y []float64) {
	for k := range y {
		y[k] = max(y[k], 0)
	}
	if floats.Sum(y) > b.total() {
		simplex{}.Project(b, y)
	}
}

func (budget) Minimise(b Block, c, p []float64) float64 {
	if (simplex{}).Minimise(b, c, p) >= 0 {
		clear(p)
	}
	return 0
}

func (budget) Scatter(b Block, p []float64, share float64, rng *rand.Rand) {
	mixIn(p, b.total(), rng.ExpFloat64(), share, rng)
}

func (budget) Gauge(v []float64) float64 { return simplex{}.Gauge(v) }

func (b Block) spent(x, delta []float64) bool { return b.total()-floats.Sum(x) <= floats.Max(delta) }

func (budget) Balances(b Block, x, delta, lo, hi []float64) bool {
	used, least := levels(x, delta, lo, hi)
	if !b.spent(x, delta) {
		used = max(used, 0)
	}
	return used <= min(least, 0)
}

func (budget) Flatten(b Block, x, delta, step []float64) {
	if b.spent(x, delta) {
		simplex{}.Flatten(b, x, delta, step)
	} else {
		box{}.Flatten(b, x, delta, step)
	}
}

func (budget) Coordinates(n int) int { return n + 1 }

func (budget) Embed(b Block, z, p []float64) { simplex{}.Embed(b, z, p) }

func (budget) Lift(b Block, p, z []float64) {
	simplex{}.Lift(b, p, z)
	completeUnit(z)
}

func (budget) Pull(b Block, z, g, out []float64) { simplex{}.Pull(b, z, g, out) }

func (budget) Soften(p *Projection, entries []int) { p.share(entries, true) }

// budgetPrice returns the price and the slack, neither negative, whose product is
// the weight and for which slack = rate·price − excess.
func budgetPrice(excess, rate, weight float64) (price, slack float64) {
	root := math.Sqrt(excess*excess + 4*rate*weight)
	if excess > 0 {
		price = (root + excess) / (2 * rate)
		return price, weight / price
	}
	if slack = (root - excess) / 2; slack == 0 {
		return 0, 0
	}
	return weight / slack, slack
}

func (budget) Wall(entries []int, _, hi, x, normal []float64) float64 {
	slack := hi[entries[0]]
	for _, k := range entries {
		slack, normal[k] = slack-x[k], -1
	}
	return slack
}
