package autodiff_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/internal/irtest"
	"github.com/gamesh/gamesh/ir"
	"gonum.org/v1/gonum/diff/fd"
)

// Each entry's owner is the member on its first axis, or else one from a table.
func TestFamilyGradientsAgreeWithDualNumbers(t *testing.T) {
	for seed := range uint64(1500) {
		s := irtest.New(seed, 3, 4, 4)
		g, member := s.Graph, s.Axis()
		loss := s.Formula(1+int(seed%4), member)
		for _, v := range s.Vars {
			axes := g.NewAxes(v.Shape)
			owners := g.NewVar("owner", v.Shape...)
			for entry := range v.Size() {
				s.Env[owners] = append(s.Env[owners], float64(entry*7%member.Len))
			}
			owner := g.At(owners, axes...)
			if len(axes) > 0 && axes[0].Len == member.Len && seed%3 > 0 {
				axes[0], owner = member, g.Iota(member)
			}
			gradient := autodiff.Gradient(g, loss.Node, autodiff.Target{Var: v, Axes: axes, Owner: map[*ir.Axis]*ir.Node{member: owner}})
			members := irtest.Eval(t, s.Env, owner, axes...)
			for entry, got := range irtest.Eval(t, s.Env, gradient, axes...) {
				want := loss.Dual(irtest.Point{At: map[*ir.Axis]int{member: int(members[entry])}, Var: v, Entry: entry}).Emag
				if !irtest.Close(got, want, 1e-10) {
					t.Fatalf("seed %d, %s entry %d: got %v, want %v", seed, v.Name, entry, got, want)
				}
			}
		}
	}
}

func TestGradientsInOnePassAgreeWithDualNumbers(t *testing.T) {
	for seed := range uint64(400) {
		s := irtest.New(seed, 3, 4, 4)
		loss := s.Formula(1 + int(seed%4))
		var targets []autodiff.Target
		for _, v := range s.Vars {
			targets = append(targets, autodiff.Target{Var: v, Axes: s.Graph.NewAxes(v.Shape)})
		}
		for k, gradient := range autodiff.Gradients(s.Graph, loss.Node, targets) {
			v := targets[k].Var
			for entry, got := range irtest.Eval(t, s.Env, gradient, targets[k].Axes...) {
				want := loss.Dual(irtest.Point{At: map[*ir.Axis]int{}, Var: v, Entry: entry}).Emag
				if !irtest.Close(got, want, 1e-10) {
					t.Fatalf("seed %d, %s entry %d: got %v, want %v", seed, v.Name, entry, got, want)
				}
			}
		}
	}
}

// Differentiating the gradient also checks that derivatives nest.
func TestDerivativesAgreeWithFiniteDifferences(t *testing.T) {
	for seed := range uint64(600) {
		s := irtest.New(seed, 2, 3, 3)
		g, loss := s.Graph, s.Formula(2+int(seed%3)).Node
		if len(s.Vars) == 0 {
			continue
		}
		v := s.Vars[0]
		axes, direction := g.NewAxes(v.Shape), g.NewVar("direction", v.Shape...)
		for k := range v.Size() {
			s.Env[direction] = append(s.Env[direction], 1/float64(k+1)-0.4)
		}
		gradient := autodiff.Gradient(g, loss, autodiff.Target{Var: v, Axes: axes})
		along := autodiff.Directional(g, map[*ir.Var]ir.Array{v: g.Whole(direction)})
		slope := g.Sum(g.Mul(gradient, g.At(direction, axes...)), axes...)
		for k, pair := range [][2]*ir.Node{{loss, slope}, {loss, along(loss)}, {slope, along(slope)}} {
			want := fd.Derivative(func(h float64) float64 {
				moved := maps.Clone(s.Env)
				moved[v] = slices.Clone(moved[v])
				for entry, d := range s.Env[direction] {
					moved[v][entry] += h * d
				}
				return irtest.Eval(t, moved, pair[0])[0]
			}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			if got := irtest.Eval(t, s.Env, pair[1])[0]; !irtest.Close(got, want, 1e-6) {
				t.Fatalf("seed %d, derivative %d: got %v, want %v", seed, k, got, want)
			}
		}
	}
}

func TestKinks(t *testing.T) {
	g := ir.NewGraph()
	x, j := g.NewVar("x", 3), g.NewAxis("j", 3)
	entry, zero := g.At(x, j), g.Const(0)
	root := g.Apply(ir.OpSqrt, g.Sum(entry, j))
	for _, c := range []struct {
		name     string
		loss     *ir.Node
		at, want []float64
	}{
		{"abs", g.Sum(g.Apply(ir.OpAbs, entry), j), []float64{0, -2, 2}, []float64{0, -1, 1}},
		{"norm", g.Norm(entry, j), []float64{0, 0, 0}, []float64{0, 0, 0}},
		{"tied maximum", g.Reduce(ir.OpMax, entry, j), []float64{4, 1, 4}, []float64{0.5, 0, 0.5}},
		{"tied pair", g.Sum(g.Apply(ir.OpMin, entry, zero), j), []float64{0, 1, -1}, []float64{0.5, 0, 1}},
		{"product with a zero", g.Reduce(ir.OpMul, entry, j), []float64{2, 0, 3}, []float64{0, 6, 0}},
		{"untaken everywhere", g.Sum(g.Where(g.Less(zero, entry), g.Mul(entry, root)), j), []float64{-1, -2, -3}, []float64{0, 0, 0}},
		{"given", g.Sum(g.Mul(entry, g.Apply(ir.OpGiven, entry)), j), []float64{1, 2, 3}, []float64{1, 2, 3}},
		{"released", autodiff.Release(g)(g.Sum(g.Mul(entry, g.Apply(ir.OpGiven, entry)), j)), []float64{1, 2, 3}, []float64{2, 4, 6}},
	} {
		gradient := autodiff.Gradient(g, c.loss, autodiff.Target{Var: x, Axes: []*ir.Axis{j}})
		if got := irtest.Eval(t, ir.Env{x: c.at}, gradient, j); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRunningProductsWithZeros(t *testing.T) {
	for _, n := range []int{9, 90} {
		g := ir.NewGraph()
		x, i, j := g.NewVar("x", n), g.NewAxis("i", n), g.NewAxis("j", n)
		at := slices.Repeat([]float64{1}, n)
		at[0], at[3], at[6] = 2, 0, 0
		loss := g.Sum(g.Reduce(ir.OpMul, g.Select(g.LessEq(g.Iota(j), g.Iota(i)), g.At(x, j), g.Const(1)), j), i)
		want := make([]float64, n)
		copy(want, []float64{3, 4, 2, 6})
		if got := irtest.Eval(t, ir.Env{x: at}, autodiff.Gradient(g, loss, autodiff.Target{Var: x, Axes: []*ir.Axis{j}}), j); !slices.Equal(got, want) {
			t.Errorf("n = %d: got %v", n, got)
		}
	}
}
