package engine

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/ir"
)

func steps(b *testing.B, m *Machine, bytes int) {
	step(b, m, 10)
	b.SetBytes(int64(bytes))
	b.ResetTimer()
	step(b, m, b.N)
}

// BenchmarkMatrixPass times both products with a matrix, and two softmaxes.
func BenchmarkMatrixPass(b *testing.B) {
	for _, n := range []int{100, 1000, 3000} {
		g, assigns, env := powerIteration(n, n)
		b.Run(fmt.Sprint(n), func(b *testing.B) { steps(b, start(b, g, assigns, env, Options{}), 8*n*n) })
	}
}

// BenchmarkReadOnly is the limit on BenchmarkMatrixPass: it only adds a matrix up.
func BenchmarkReadOnly(b *testing.B) {
	for _, n := range []int{100, 1000, 3000} {
		g := ir.NewGraph()
		a, total, axes := g.NewVar("a", n, n), g.NewVar("total"), g.NewAxes([]int{n, n})
		assigns := []Assign{{Var: total, Value: ir.Scalar(g.Sum(g.At(a, axes...), axes...))}}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			steps(b, start(b, g, assigns, ir.Env{a: slices.Repeat([]float64{1}, n*n)}, Options{Inputs: []*ir.Var{a}}), 8*n*n)
		})
	}
}

// BenchmarkStreams is the limit on a large family's round: it only adds a constant
// array to five others.
func BenchmarkStreams(b *testing.B) {
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		g := ir.NewGraph()
		c, i := g.NewVar("c", n), g.NewAxis("i", n)
		var assigns []Assign
		for range 5 {
			v := g.NewVar("state", n)
			assigns = append(assigns, Assign{Var: v, Value: ir.Array{Axes: []*ir.Axis{i}, Body: g.Add(g.At(v, i), g.At(c, i))}})
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			steps(b, start(b, g, assigns, ir.Env{c: slices.Repeat([]float64{1}, n)}, Options{}), 8*11*n)
		})
	}
}
