package lower

import (
	"hash/fnv"
	"math"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

func randomFunctions() []builtin {
	return group("random data",
		row("uniform(lo, hi), uniform(lo, hi, n, m)", "uniform draws, fixed by the seed and the name; in param and start only",
			"param cost = uniform(1, 2, 3)", 2, anyNumber, func(c *compiler, e *syntax.Call) value {
				lo, hi, u := c.draw(e)
				return value{shape: u.shape, node: c.graph.Add(lo, c.graph.Mul(c.graph.Sub(hi, lo), u.node))}
			}),
		row("normal(mean, sd), normal(mean, sd, n, m)", "Gaussian draws, fixed by the seed and the name; in param and start only",
			"param A = normal(0, 1, 2, 2)", 2, anyNumber, func(c *compiler, e *syntax.Call) value {
				mean, sd, u := c.draw(e)
				z := c.graph.Apply(ir.OpNoise, u.node, c.graph.Const(0))
				return value{shape: u.shape, node: c.graph.Add(mean, c.graph.Mul(sd, z))}
			}),
	)
}

// draw lowers a distribution's two parameters, and returns with them a uniform
// draw from [0, 1) for each entry. A draw is a hash of the seed, the name being
// defined, the call's place in the definition and the indices, so it does not
// change when the array grows or other definitions do.
func (c *compiler) draw(e *syntax.Call) (a, b *ir.Node, u value) {
	if c.frame.draws == "" {
		panic(errorAt(e, "%s makes random data, so it belongs directly in a param or a start", e.Func.Name).
			Hintf("name the data first: param z = %s; for noise in every round, set noise = 0.1", quote(e)))
	}
	g := c.graph
	first, second := c.number(e.Args[0]), c.number(e.Args[1])
	u.shape = common(e, e.Func.Name, value{shape: c.shape(e, e.Args[2:])}, first, second)

	name := fnv.New64a()
	_, _ = name.Write([]byte(c.frame.draws)) // a hash never fails
	c.drawn++
	args := []*ir.Node{c.param(seedKey(), e).node, g.Const(float64(name.Sum64() >> 11)), g.Const(float64(c.drawn))}
	for _, index := range c.frame.indices() {
		args = append(args, g.Iota(index.axis))
	}
	u.node = g.Call(&ir.Func{Name: e.Func.Name, Eval: hashToUnit}, append(args, g.Iotas(c.axes(u.shape))...)...)
	return first.node, second.node, u
}

// hashToUnit stirs each number in with the finaliser of SplitMix64.
func hashToUnit(numbers []float64) float64 {
	var h uint64
	for _, x := range numbers {
		h = (h ^ math.Float64bits(x)) + 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return float64(h>>11) / (1 << 53)
}
