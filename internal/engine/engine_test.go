package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/internal/irtest"
	"github.com/gamesh/gamesh/ir"
)

// eachEngine runs a test under every engine that this machine has.
func eachEngine(t *testing.T, test func(t *testing.T)) {
	for _, name := range Available() {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GAMESH_ENGINE", name)
			test(t)
		})
	}
}

func start(t testing.TB, g *ir.Graph, assigns []Assign, env ir.Env, opt Options) *Machine {
	t.Helper()
	program, err := Compile(t.Context(), g, assigns, opt)
	if err != nil {
		t.Fatal(err)
	}
	m := program.New()
	m.Bind(env)
	return m
}

func step(t testing.TB, m *Machine, n int) {
	t.Helper()
	if done, err := m.Step(t.Context(), n); done != n || err != nil {
		t.Fatalf("%d of %d steps: %v", done, n, err)
	}
}

func get(m *Machine, v *ir.Var) []float64 {
	data := make([]float64, v.Size())
	m.Get(v, data)
	return data
}

// randomProgram assigns to some of the variables that its formulas read.
func randomProgram(seed uint64, lens ...int) (*irtest.Source, []Assign) {
	s := irtest.New(seed, lens...)
	g := s.Graph
	var assigns []Assign
	for k := range 1 + seed%4 {
		axes := []*ir.Axis{s.Axis(), s.Axis()}[:(seed/4+k)%3]
		v, body := s.Var(ir.Lens(axes)...), s.Formula(1+int(seed/12%4), axes...).Node
		if seed%5 == 0 {
			body = autodiff.Gradient(g, g.Sum(body, axes...), autodiff.Target{Var: v, Axes: axes})
		}
		if !slices.ContainsFunc(assigns, func(a Assign) bool { return a.Var == v }) && ir.Cost(body) < 3e6 {
			assigns = append(assigns, Assign{Var: v, Value: ir.Array{Axes: axes, Body: body}})
		}
	}
	return s, assigns
}

// agree compares each of two steps with ir.Eval, and two steps in one call with
// two calls.
func agree(t *testing.T, seed uint64, s *irtest.Source, assigns []Assign) {
	t.Helper()
	m, twice := start(t, s.Graph, assigns, s.Env, Options{}), start(t, s.Graph, assigns, s.Env, Options{Serial: true})
	step(t, twice, 2)
	env := s.Env
	for round := range 2 {
		step(t, m, 1)
		next := maps.Clone(env)
		for _, a := range assigns {
			want, err := ir.Eval(t.Context(), env, a.Value)
			if err != nil {
				t.Fatal(err)
			}
			next[a.Var] = get(m, a.Var)
			for k, got := range next[a.Var] {
				if !irtest.Close(got, want[k], 1e-8) {
					t.Fatalf("seed %d, step %d, %s%v entry %d: got %v, want %v", seed, round+1, a.Var.Name, a.Var.Shape, k, got, want[k])
				}
				if other := twice.Entry(a.Var, k); round == 1 && !irtest.Close(got, other, 0) {
					t.Fatalf("seed %d, %s entry %d: %v step by step, %v at once", seed, a.Var.Name, k, got, other)
				}
			}
		}
		env = next
		if seed%5 == 0 {
			return // the next gradient may be taken at a kink that this one has put there
		}
	}
}

func TestRandomProgramsAgreeWithEval(t *testing.T) {
	sizes := []struct {
		programs uint64
		lens     []int
	}{
		{400, []int{1, 2, 3, 5}}, {300, []int{4, 7, 8, 9, 17}}, {150, []int{3, 16, 33, 65}}, {40, []int{2, 203, 301}},
	}
	eachEngine(t, func(t *testing.T) {
		for _, size := range sizes {
			for seed := range size.programs {
				s, assigns := randomProgram(seed, size.lens...)
				agree(t, seed, s, assigns)
			}
		}
	})
}

func TestEveryOperationOnSpecialValues(t *testing.T) {
	special := []float64{
		0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 2, -2, 3, -3, 2.5, 1e-9, -1e-9, 1e-300, 1e300, -1e300,
		37, -37, 700, -700, 710, -800, 1e6 + 0.5, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	eachEngine(t, func(t *testing.T) {
		for op := range ir.NumOps {
			if op.Arity() == 0 {
				continue
			}
			g := ir.NewGraph()
			x, axes := g.NewVar("x", len(special)), g.NewAxes([]int{len(special), len(special)})
			out := g.NewVar("out", len(special), len(special))
			args := []*ir.Node{g.At(x, axes[0]), g.At(x, axes[1]), g.Const(42)}[:op.Arity()]
			m := start(t, g, []Assign{{Var: out, Value: ir.Array{Axes: axes, Body: g.Apply(op, args...)}}}, ir.Env{x: special}, Options{})
			step(t, m, 1)
			for k, got := range get(m, out) {
				a, b := special[k/len(special)], special[k%len(special)]
				want := op.Apply(a, b, 42)
				if periodic := op == ir.OpSin || op == ir.OpCos || op == ir.OpTan; !math.IsInf(a, 0) &&
					(periodic && math.Abs(a) > 1e15 || op == ir.OpMod && b != 0 && math.Abs(a/b) > 1<<53) {
					continue // beyond the documented range: the argument has no digits left to reduce
				}
				if !irtest.Close(got, want, 0) && !(math.Abs(got-want) <= 1e-13*math.Abs(want)+3e-308) {
					t.Errorf("%v(%v, %v): got %v, want %v", op, a, b, got, want)
				}
			}
		}
	})
}

func TestFoldsSeeANonFiniteEntryWhereverItIs(t *testing.T) {
	eachEngine(t, func(t *testing.T) {
		for _, op := range []ir.Op{ir.OpAdd, ir.OpMul, ir.OpMin, ir.OpMax} {
			for _, n := range []int{2, 3, 4, 5, 7, 8, 9, 15, 31, 67, 300} {
				g := ir.NewGraph()
				x, out, j := g.NewVar("x", n), g.NewVar("out"), g.NewAxis("j", n)
				value := ir.Scalar(g.Reduce(op, g.Recip(g.At(x, j)), j)) // the padding holds 1/0
				m := start(t, g, []Assign{{Var: out, Value: value}}, nil, Options{Inputs: []*ir.Var{x}})
				for at := range n {
					data := slices.Repeat([]float64{-1}, n)
					data[at] = []float64{math.NaN(), 0, math.Copysign(0, -1), 0.25}[(at+n)%4]
					m.Set(x, data)
					step(t, m, 1)
					want, _ := ir.Eval(t.Context(), ir.Env{x: data}, value)
					if got := m.Entry(out, 0); !irtest.Close(got, want[0], 0) {
						t.Fatalf("%v of %d with 1/%v at %d: got %v, want %v", op, n, data[at], at, got, want[0])
					}
				}
			}
		}
	})
}

// powerIteration is x ← A·y and y ← Aᵀ·x, squashed.
func powerIteration(rows, columns int) (*ir.Graph, []Assign, ir.Env) {
	s := irtest.New(1, 1)
	g := s.Graph
	i, j := g.NewAxis("i", rows), g.NewAxis("j", columns)
	a, x, y := g.At(s.Var(rows, columns), i, j), s.Var(rows), s.Var(columns)
	return g, []Assign{
		{Var: x, Value: ir.Array{Axes: []*ir.Axis{i}, Body: g.Softmax(g.Sum(g.Mul(a, g.At(y, j)), j), i)}},
		{Var: y, Value: ir.Array{Axes: []*ir.Axis{j}, Body: g.Softmax(g.Sum(g.Mul(a, g.At(x, i)), i), j)}},
	}, s.Env
}

func TestResultsDoNotDependOnTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachEngine(t, func(t *testing.T) {
		g, assigns, env := powerIteration(611, 400)
		var want []float64
		for _, cores := range []int{1, 2, 5} {
			runtime.GOMAXPROCS(cores)
			m := start(t, g, assigns, env, Options{})
			step(t, m, 50)
			if got := get(m, assigns[1].Var); want == nil {
				want = got
			} else if !slices.Equal(got, want) {
				t.Errorf("%d cores give other numbers than one", cores)
			}
		}
	})
}

func TestBothProductsShareOnePassOverTheMatrix(t *testing.T) {
	g, assigns, env := powerIteration(96, 80)
	p := start(t, g, assigns, env, Options{}).plan
	var matrix int
	for v, at := range p.Vars {
		if len(v.Shape) == 2 {
			matrix = at.Buffer
		}
	}
	loads := 0
	for _, k := range slices.Concat(p.Routines...) {
		for _, in := range k.Code {
			if in.ReadsMemory() && in.Addr.Buffer == matrix {
				loads += ir.Size(k.Loops) * k.Lanes
			}
		}
	}
	if loads != 96*80 {
		t.Errorf("%d loads from a matrix of %d entries", loads, 96*80)
	}
}

func TestSettingAConstantRedoesWhatDependsOnIt(t *testing.T) {
	g := ir.NewGraph()
	c, total, j := g.NewVar("c", 8192), g.NewVar("total"), g.NewAxis("j", 8192)
	ones := slices.Repeat([]float64{1}, c.Size())
	m := start(t, g, []Assign{{Var: total, Value: ir.Scalar(g.Add(g.At(total), g.Sum(g.At(c, j), j)))}}, ir.Env{c: ones}, Options{})
	step(t, m, 2)
	m.Set(c, slices.Repeat([]float64{10}, c.Size()))
	step(t, m, 1)
	if got := m.Entry(total, 0); got != 12*8192 || ones[0] != 1 {
		t.Errorf("total %v, and the shared data begins with %v", got, ones[0])
	}
}

func TestCancellationKeepsWholeSteps(t *testing.T) {
	g := ir.NewGraph()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	count := g.NewVar("count")
	next := &ir.Func{Eval: func(args []float64) float64 {
		if args[0] == 10 {
			cancel()
		}
		return args[0] + 1
	}}
	m := start(t, g, []Assign{{Var: count, Value: ir.Scalar(g.Call(next, g.At(count)))}}, nil, Options{})
	done, err := m.Step(ctx, math.MaxInt)
	if !errors.Is(err, context.Canceled) || errors.Is(err, ErrTorn) || m.Entry(count, 0) != float64(done) {
		t.Errorf("%d steps counted as %v: %v", done, m.Entry(count, 0), err)
	}
}

// FuzzPrograms explores more seeds and axis lengths than the tests have time for.
func FuzzPrograms(f *testing.F) {
	f.Add(uint64(7), uint8(2), uint8(40), uint16(3000))
	f.Add(uint64(41), uint8(8), uint8(9), uint16(700))
	f.Fuzz(func(t *testing.T, seed uint64, short, middle uint8, long uint16) {
		eachEngine(t, func(t *testing.T) {
			s, assigns := randomProgram(seed, 1+int(short%18), 1+int(middle), 1+int(long%700))
			agree(t, seed, s, assigns)
		})
	})
}

// countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCompilationStopsCleanlyWhereverItIsCancelled(t *testing.T) {
	for seed := range uint64(6) {
		s, assigns := randomProgram(36+seed, 3, 20, 700)
		for polls := 0; ; polls += 1 + polls/8 {
			ctx := &countdown{t.Context(), polls}
			if _, err := Compile(ctx, s.Graph, assigns, Options{}); ctx.left >= 0 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("seed %d, cancelled at poll %d: %v", seed, polls, err)
			}
		}
	}
}

func TestScalarsOfOneFormRunSideBySide(t *testing.T) {
	const n = 37
	s := irtest.New(1, 1)
	g, total := s.Graph, s.Graph.Const(0)
	scalar := func(name string, k int) *ir.Var {
		v := g.NewVar(fmt.Sprint(name, k))
		s.Env[v] = []float64{math.Sin(float64(len(s.Env)))}
		return v
	}
	var x []*ir.Var
	for k := range n {
		x = append(x, scalar("x", k))
		total = g.Add(total, g.At(x[k]))
	}
	var assigns []Assign
	for k := range n {
		// Member 0's weight is 0, so its formula has another form.
		own, neighbour, sum := g.At(x[k]), g.At(x[1+(k+4)%(n-1)]), scalar("sum", k)
		next := g.Add(g.Mul(g.At(scalar("cost", k)), g.Sub(total, neighbour)), g.Mul(g.Const(float64(k)/n), g.Apply(ir.OpTanh, own)))
		assigns = append(assigns, Assign{Var: x[k], Value: ir.Scalar(next)}, Assign{Var: sum, Value: ir.Scalar(g.Add(g.At(sum), next))})
	}
	eachEngine(t, func(t *testing.T) { agree(t, 1, s, assigns) })
	if vars := start(t, g, assigns, s.Env, Options{}).plan.Vars; vars[x[1]].Buffer != vars[x[n-1]].Buffer {
		t.Error("the members are not in one vector")
	}
}
