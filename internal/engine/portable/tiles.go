package portable

import (
	"math"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
	"gonum.org/v1/gonum/floats"
)

// tileFunc computes one operation for every lane of out. The arguments that it
// uses are at least as long, and may be out itself.
type tileFunc func(out, a, b, c []float64)

// tiles has loops of their own for the operations that rounds are made of. The
// rest call ir's definition for each lane.
var tiles = withDefinitions([loop.NumOps]tileFunc{
	ir.OpAdd: func(out, a, b, _ []float64) { each2(out, a, b, func(a, b float64) float64 { return a + b }) },
	ir.OpSub: func(out, a, b, _ []float64) { each2(out, a, b, func(a, b float64) float64 { return a - b }) },
	ir.OpMul: func(out, a, b, _ []float64) { each2(out, a, b, func(a, b float64) float64 { return a * b }) },
	ir.OpDiv: func(out, a, b, _ []float64) { each2(out, a, b, func(a, b float64) float64 { return a / b }) },
	ir.OpLower: func(out, a, b, _ []float64) {
		each2(out, a, b, func(a, b float64) float64 { return choose(a < b, a, b) })
	},
	ir.OpUpper: func(out, a, b, _ []float64) {
		each2(out, a, b, func(a, b float64) float64 { return choose(a > b, a, b) })
	},
	ir.OpLess: func(out, a, b, _ []float64) {
		each2(out, a, b, func(a, b float64) float64 { return choose(a < b, 1, 0) })
	},
	ir.OpNeg:   func(out, a, _, _ []float64) { each1(out, a, func(a float64) float64 { return -a }) },
	ir.OpRsqrt: func(out, a, _, _ []float64) { each1(out, a, func(a float64) float64 { return 1 / math.Sqrt(a) }) },
	ir.OpLog:   func(out, a, _, _ []float64) { each1(out, a, math.Log) },
	ir.OpExp: func(out, a, _, _ []float64) {
		// Results too small to be normal are 0: products with them are very slow.
		each1(out, a, func(a float64) float64 {
			if a < leastExponent {
				return 0
			}
			return math.Exp(a)
		})
	},
	ir.OpSelect: func(out, a, b, c []float64) {
		each3(out, a, b, c, func(a, b, c float64) float64 { return choose(a != 0, b, c) })
	},
	loop.OpMulAdd: func(out, a, b, c []float64) {
		each3(out, a, b, c, func(a, b, c float64) float64 { return a*b + c })
	},
	loop.OpMulSub: func(out, a, b, c []float64) {
		each3(out, a, b, c, func(a, b, c float64) float64 { return a*b - c })
	},
	loop.OpNegMulAdd: func(out, a, b, c []float64) {
		each3(out, a, b, c, func(a, b, c float64) float64 { return c - a*b })
	},
})

const leastExponent = -708.39

func withDefinitions(table [loop.NumOps]tileFunc) [loop.NumOps]tileFunc {
	for op := range ir.NumOps {
		if table[op] == nil && op.Arity() > 0 {
			table[op] = func(out, a, b, c []float64) { each3(out, a, b, c, op.Apply) }
		}
	}
	return table
}

// each1, each2 and each3 are small enough to be inlined, and f with them.

func each1(out, a []float64, f func(a float64) float64) {
	a = a[:len(out)]
	for i := range out {
		out[i] = f(a[i])
	}
}

func each2(out, a, b []float64, f func(a, b float64) float64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = f(a[i], b[i])
	}
}

func each3(out, a, b, c []float64, f func(a, b, c float64) float64) {
	a, b, c = a[:len(out)], b[:len(out)], c[:len(out)]
	for i := range out {
		out[i] = f(a[i], b[i], c[i])
	}
}

func choose(cond bool, a, b float64) float64 {
	if cond {
		return a
	}
	return b
}

func fill(out []float64, v float64) {
	for i := range out {
		out[i] = v
	}
}

func gather(out, from, offsets []float64) {
	offsets = offsets[:len(out)]
	for i := range out {
		out[i] = from[min(uint(int(offsets[i])), uint(len(from)-1))]
	}
}

func reduce(op ir.Op, lanes []float64) float64 {
	total := lanes[0]
	switch op {
	case ir.OpAdd:
		return floats.Sum(lanes)
	case ir.OpLower:
		for _, v := range lanes {
			total = choose(v < total, v, total)
		}
	case ir.OpUpper:
		for _, v := range lanes {
			total = choose(v > total, v, total)
		}
	default:
		for _, v := range lanes[1:] {
			total = op.Apply(total, v, 0)
		}
	}
	return total
}
