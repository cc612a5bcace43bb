package lang_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

func compile(t testing.TB, script string) *lang.Program {
	t.Helper()
	in := lang.New(lang.Options{})
	exec(t, in, script)
	program, err := in.Compile(t.Context())
	must(t, err)
	return program
}

// duopoly returns the inputs of the cournot script for a demand, and its equilibrium.
func duopoly(a float64) (lang.Inputs, []float64) {
	return lang.Inputs{Params: lang.Values{"a": result.Scalar(a)}}, []float64{a / 3, (a - 30) / 3}
}

func TestAProgramIsSharedByGoroutines(t *testing.T) {
	program := compile(t, cournot)
	var workers sync.WaitGroup
	for k := range 16 {
		workers.Go(func() {
			inputs, want := duopoly(60 + float64(k))
			// Callers who give up must not spoil what the others are compiling.
			ctx, cancel := context.WithCancel(t.Context())
			go cancel()
			if _, err := program.Solve(ctx, inputs); err != nil && !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
			solution, errSolve := program.Solve(t.Context(), inputs)
			outcome, errRun := program.Run(t.Context(), inputs, lang.RunOptions{})
			if err := errors.Join(errSolve, errRun); err != nil {
				t.Error(err)
				return
			}
			dist, err := outcome.Eval(t.Context(), "dist")
			if err != nil || dist.Data[0] > 1e-5 || !floats.EqualApprox(solution.Actions()["q"].Data, want, 1e-10) {
				t.Errorf("got %v, at a distance %v (%v) from the run's; want %v", solution.Actions(), dist, err, want)
			}
		})
	}
	workers.Wait()
}

func TestAProgramOutlivesChangesToItsInterpreter(t *testing.T) {
	in := lang.New(lang.Options{})
	exec(t, in, cournot)
	program, err := in.Compile(t.Context())
	must(t, err)
	exec(t, in, "param a = 0\nrun 3\nreset")
	solution, err := program.Solve(t.Context(), lang.Inputs{})
	must(t, err)
	if _, want := duopoly(100); !floats.EqualApprox(solution.Actions()["q"].Data, want, 1e-10) {
		t.Errorf("got %v, want %v", solution.Actions(), want)
	}
}

func TestParamsMayChangeTheShape(t *testing.T) {
	program := compile(t, "param target = [1]\nplayer x[i in 1..len(target)] in reals\nloss x[i] = (x[i] - target[i])^2")
	for _, want := range [][]float64{{1, 2, 3}, {4}, {5, 6}} {
		solution, err := program.Solve(t.Context(), lang.Inputs{Params: lang.Values{"target": result.Vector(want)}})
		must(t, err)
		if got := solution.Actions()["x"].Data; !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestStructural(t *testing.T) {
	program := compile(t, "param n = 3\nparam a = 1\nplayer x in [0, a]^n\nloss x = sum(x)")
	if got := program.Structural(); !slices.Equal(got, []string{"n"}) {
		t.Errorf("got %v, want only n", got)
	}
}

func TestWarmStart(t *testing.T) {
	program := compile(t, "param most = 10\nplayer x in [0, most]\nloss x = (x + 5)^2\nconstraint c: 1 <= x <= 2")
	solution, err := program.Solve(t.Context(), lang.Inputs{})
	must(t, err)
	if price := solution.Actions()["c"].Data[0]; math.Abs(price+12) > 1e-9 {
		t.Fatalf("the price is %v, want -12", price)
	}
	outcome, err := program.Run(t.Context(), lang.Inputs{Start: solution.Actions()}, lang.RunOptions{Rounds: 1})
	must(t, err)
	if outcome.Status != result.Converged {
		t.Errorf("a run from the solution is %s at %v", outcome.Status, outcome.Actions())
	}

	outside := lang.Inputs{Params: lang.Values{"most": result.Scalar(3)}, Start: lang.Values{"x": result.Scalar(8)}}
	outcome, err = program.Run(t.Context(), outside, lang.RunOptions{Rounds: 1})
	must(t, err)
	if x := outcome.Actions()["x"].Data[0]; x != 3 {
		t.Errorf("a start outside the set became %v, want 3", x)
	}
}

func TestAWarmStartMayBeOnAFace(t *testing.T) {
	program := compile(t, "player x in simplex(2)\nloss x = x[1]")
	outcome, err := program.Run(t.Context(), lang.Inputs{Start: lang.Values{"x": result.Vector([]float64{1, 0})}}, lang.RunOptions{Rounds: 200})
	must(t, err)
	if got := outcome.Actions()["x"].Data; !floats.EqualApprox(got, []float64{0, 1}, 1e-9) {
		t.Errorf("got %v, want the other corner", got)
	}
}

func TestBadInputsAreErrors(t *testing.T) {
	program := compile(t, cournot)
	for _, inputs := range []lang.Inputs{
		{Params: lang.Values{"b": result.Scalar(1)}},
		{Params: lang.Values{"price": result.Scalar(1)}},
		{Params: lang.Values{"cost": result.Vector([]float64{1})}},
		{Params: lang.Values{"a": {Shape: []int{2}}}},
		{Start: lang.Values{"a": result.Scalar(1)}},
		{Start: lang.Values{"q": result.Vector([]float64{1})}},
		{Start: lang.Values{"q": result.Scalar(math.NaN())}},
		{Start: lang.Values{"q": {}}},
	} {
		_, err := program.Solve(t.Context(), inputs)
		_, panicked := errors.AsType[*result.PanicError](err)
		if _, ok := errors.AsType[*result.Error](err); !ok || panicked {
			t.Errorf("%v gave %v", inputs, err)
		}
	}
}

func TestObserveSeesEachRoundAndStops(t *testing.T) {
	program := compile(t, "player x in [0, 16]\nloss x = x^2\nlearn x with ogd(eta = 0.25)")
	for every, want := range map[int][]float64{0: {8, 4, 2, 1}, 3: {2, 0.5}} {
		var seen []float64
		outcome, err := program.Run(t.Context(), lang.Inputs{}, lang.RunOptions{Rounds: 5, Every: every, Observe: func(round int, s lang.State) bool {
			seen = append(seen, s.Actions()["x"].Data[0])
			return round < 4
		}})
		must(t, err)
		if !slices.Equal(seen, want) || outcome.Actions()["x"].Data[0] != want[len(want)-1] {
			t.Errorf("every %d: saw %v and ended at %v, want %v", every, seen, outcome.Actions(), want)
		}
	}
	_, err := program.Run(t.Context(), lang.Inputs{}, lang.RunOptions{Observe: func(int, lang.State) bool { panic("boom") }})
	if _, ok := errors.AsType[*result.PanicError](err); !ok {
		t.Errorf("a panic in Observe gave %v", err)
	}
}

func TestMatrix(t *testing.T) {
	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	in := lang.New(lang.Options{})
	for want, m := range map[string]mat.Matrix{
		"[[1, 4], [2, 5], [3, 6]]": m.T(), "[[2, 3], [5, 6]]": m.Slice(0, 2, 1, 3), "[2, 5]": m.ColView(1),
	} {
		must(t, in.Set("A", lang.Matrix(m)))
		exec(t, in, "assert A == "+want)
	}
}

func TestALearnerAloneMatchesARun(t *testing.T) {
	learner, err := lang.NewLearner(t.Context(), "optda(tau = 4)", "[0, 3]^2")
	must(t, err)
	for range 19 {
		x := learner.Play()
		if learner.Update([]float64{1}) == nil || learner.Update([]float64{1, math.NaN()}) == nil {
			t.Fatal("a bad gradient was accepted")
		}
		must(t, learner.Update([]float64{2 * (x[0] - 1), 2 * (x[1] - 5)}))
	}
	in := lang.New(lang.Options{})
	exec(t, in, "player x in [0, 3]^2\nloss x = sum((x - [1, 5])^2)\nlearn x with optda(tau = 4)\nrun 20")
	if got, want := learner.Play(), eval(t, in, "x"); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, bad := range [][2]string{{"optdb", "reals"}, {"optda", "[1, 0]"}, {"rmplus", "reals"}, {"optda\nrun 5", "reals"}} {
		if _, err := lang.NewLearner(t.Context(), bad[0], bad[1]); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestDifferentiate(t *testing.T) {
	at := lang.Values{
		"A": lang.Matrix(mat.NewDense(2, 2, []float64{1, 2, 3, 4})), "x": result.Vector([]float64{1, -1}),
		"p": result.Scalar(2), "unused": result.Scalar(1),
	}
	value, gradient, err := lang.Differentiate(t.Context(), "x @ A @ x + 3^p + x[1]^p", at)
	must(t, err)
	for name, want := range map[string][]float64{"A": {1, -1, -1, 1}, "x": {-1, -3}, "p": {9 * math.Log(3)}, "unused": {0}} {
		if got := gradient[name]; value != 10 || !floats.EqualApprox(got.Data, want, 1e-12) || !slices.Equal(got.Shape, at[name].Shape) {
			t.Errorf("got %v, with the slope %v in %s; want 10 and %v", value, got, name, want)
		}
	}
	if _, _, err := lang.Differentiate(t.Context(), "2*x", at); err == nil {
		t.Error("a vector was differentiated")
	}
}

// The auction is solved for new gains each time, from the start or from the last solution.
func BenchmarkResolveKelly(b *testing.B) {
	const oneResource = `
		param gain = 5*ones(20)
		player bid[i in 1..20] in [0, 10]
		payoff bid[i] = 5*gain[i]*bid[i]/(1 + sum(bid)) - bid[i]`
	const sixResources = `
		param gain = 5*ones(20)
		param supply[r in 1..6] = uniform(4, 6)
		player bid[i in 1..20] in budget(6, 5 + i/4)
		payoff bid[i] = gain[i]*sum(supply*bid[i]/(1 + sum(j in 1..20, bid[j]))) - sum(bid[i])`
	for _, c := range []struct {
		name, script string
		warm         bool
	}{{"one/cold", oneResource, false}, {"one/warm", oneResource, true}, {"six/cold", sixResources, false}, {"six/warm", sixResources, true}} {
		b.Run(c.name, func(b *testing.B) {
			program, random := compile(b, c.script), rand.New(rand.NewPCG(1, 2))
			gain := make([]float64, 20)
			inputs := lang.Inputs{Params: lang.Values{"gain": result.Vector(gain)}}
			for b.Loop() {
				for i := range gain {
					gain[i] = (4 + float64(i)/10) * (1 + random.Float64()/20)
				}
				solution, err := program.Solve(b.Context(), inputs)
				if must(b, err); solution.Status != result.Converged {
					b.Fatal(solution.Status)
				}
				if c.warm {
					inputs.Start = solution.Actions()
				}
			}
		})
	}
}
