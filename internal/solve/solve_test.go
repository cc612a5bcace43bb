package solve_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/solve"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

const tol = 1e-8

// mustSolve runs a script whose assertions must hold and whose solves must converge.
func mustSolve(t *testing.T, script string) {
	t.Helper()
	options := lang.Options{OnResult: func(r result.Result) error {
		if r, ok := r.(*result.Solve); ok && r.Status != result.Converged {
			t.Errorf("solve is %v, with residual %g", r.Status, r.Residual)
		}
		return nil
	}}
	if _, err := lang.New(options).Exec(t.Context(), "test.game", script); err != nil {
		t.Error(err)
	}
}

func define(tb testing.TB, script string) *lower.Defs {
	tb.Helper()
	statements, err := syntax.Parse(tb.Context(), "test.game", script, result.Limits{})
	if err != nil {
		tb.Fatal(err)
	}
	defs := lower.New(lower.Options{})
	for k, s := range statements {
		if err := defs.Define(tb.Context(), s, statements[k+1:]); err != nil {
			tb.Fatal(err)
		}
	}
	return defs
}

func bind(tb testing.TB, defs *lower.Defs) *game.Instance {
	tb.Helper()
	model, err := defs.Model(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	in, err := model.Game.Bind(tb.Context(), model.Env)
	if err != nil {
		tb.Fatal(err)
	}
	return in
}

func solved(tb testing.TB, in *game.Instance, start []float64) ([]float64, *result.Solve) {
	tb.Helper()
	x, r, err := solve.Solve(tb.Context(), in, solve.Options{Tol: tol, Start: start})
	if err != nil {
		tb.Fatal(err)
	}
	return x, r
}

func TestKnownAnswers(t *testing.T) {
	for _, file := range []string{"published.txtar", "awkward.txtar"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		for _, script := range archive.Files {
			t.Run(script.Name, func(t *testing.T) { mustSolve(t, string(script.Data)) })
		}
	}
}

// Each game needs a preconditioner. Its own optimality conditions check the answer.
func TestLargeFamilies(t *testing.T) {
	for name, script := range map[string]string{
		"budgets": budgets(500) + `solve
let margin[i in 1..500] = gain[i]*(price - x[i]/500)/price^2 - 1
assert abs(vec(i in 1..500, 3*max(max(margin[i]), 0) - margin[i] @ x[i])) < 1e-11`,
		"routes": routes(1000) + `solve
let cost[p in 1..4*n] = toll[p] + 20*load[link[p]]
assert abs(cost @ x - sum(k in 1..n, min(p in 1..4*n and origin[p] == k, cost[p]))) < 1e-9`,
		"chain": chain(2000) + `solve
let slope(i) = 2*(x[i] - a[i]) + (mean(x) + x[i]/n)/10 + c[i-1] + c[i]
assert max(i in 2..n-1, abs(min(x[i], slope(i)))) < 1e-12
assert max(i in 1..n-1, abs(min(c[i], 1.5 - x[i] - x[i+1]))) < 1e-12`,
	} {
		t.Run(name, func(t *testing.T) { mustSolve(t, script) })
	}
}

func TestNoEquilibrium(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		status result.Status
		advice string
	}{
		"a slope without end":     {"player x in reals; loss x = x", result.Unfinished, "x towards infinity"},
		"a gradient that fades":   {"player x in reals; loss x = exp(-x)", result.Unfinished, "x towards infinity"},
		"a payoff that saturates": {"player x in reals; payoff x = tanh(x)", result.Unfinished, "x towards infinity"},
		"a gradient that cancels": {"player x in [0, inf]; payoff x = 3*x/(0.7 + x)", result.Unfinished, "x towards infinity"},
		"saturation that another player starts": {
			"player x in reals; player y in reals; payoff x = tanh(x)*y; loss y = (y - 3)^2", result.Unfinished, "x towards infinity"},
		"a race, which a relative tolerance would end": {
			"player x in reals; player y in reals; loss x = (x - y - 1)^2; loss y = (y - x)^2", result.Unfinished, "towards infinity"},
		"a constraint out of reach": {"player x in [0, 1]; loss x = x^2; constraint c: x >= 2", result.Unfinished, "constraint"},
		"hide and seek": {
			"player x in [0, 1]; player y in [0, 1]; loss x = (x - y)^2; payoff y = (x - y)^2", result.Stationary, "mixed strategies"},
	} {
		t.Run(name, func(t *testing.T) {
			_, r := solved(t, bind(t, define(t, strings.ReplaceAll(c.script, "; ", "\n"))), nil)
			if advice := strings.Join(r.Advice, " "); r.Status != c.status || !strings.Contains(advice, c.advice) {
				t.Errorf("got %v and %q, want %v and advice on %q", r.Status, advice, c.status, c.advice)
			}
		})
	}
}

func TestEquilibriumWhereGradientsAreFaint(t *testing.T) {
	for script, want := range map[string]float64{
		"player x in [0, inf]\npayoff x = (x - 300)*exp(-x/10)":               310,
		"player q[i in 1..3] in [0, inf]\npayoff q[i] = q[i]*exp(-20*sum(q))": 0.05,
	} {
		if x, r := solved(t, bind(t, define(t, script)), nil); r.Status != result.Converged || math.Abs(x[0]-want) > 1e-6 {
			t.Errorf("%s: got %v at %v, want converged at %v", script, r.Status, x, want)
		}
	}
}

func TestUndefinedEverywhere(t *testing.T) {
	_, r := solved(t, bind(t, define(t, "player x in [0, 1]\nloss x = log(-1 - x)")), nil)
	if r.Status != result.Failed || r.Failure == nil || !strings.Contains(r.Failure.Message, "log") {
		t.Errorf("got %v and %v, want a failure that names the log", r.Status, r.Failure)
	}
}

func TestRefusesAGameThatVaries(t *testing.T) {
	in := bind(t, define(t, "player x in reals\nloss x = (x - t)^2"))
	var fault *result.Error
	if _, _, err := solve.Solve(t.Context(), in, solve.Options{Tol: tol}); !errors.As(err, &fault) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestWarmStartChoosesTheEquilibrium(t *testing.T) {
	in := bind(t, define(t, "player x in simplex(2)\nplayer y in simplex(2)\npayoff x = x @ y\npayoff y = x @ y"))
	for _, want := range [][]float64{{1, 0, 1, 0}, {0, 1, 0, 1}} {
		outside := []float64{2 * want[0], 2 * want[1], 3 * want[2], 3 * want[3]}
		if got, _ := solved(t, in, outside); !slices.Equal(got, want) {
			t.Errorf("from %v got %v, want %v", outside, got, want)
		}
	}
}

func TestSameAnswerEveryTime(t *testing.T) {
	in := bind(t, define(t, bimatrix(12)))
	first, _ := solved(t, in, nil)
	if second, _ := solved(t, in, nil); !slices.Equal(first, second) {
		t.Errorf("got %v, and then %v", first, second)
	}
}

// impatient is a context that is cancelled once it has been consulted a few times.
type impatient struct {
	context.Context
	cancel func()
	left   int
}

func (c *impatient) Err() error {
	if c.left--; c.left < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancellationInEachMethod(t *testing.T) {
	in := bind(t, define(t, "player x in reals\nloss x = x"))
	for _, polls := range []int{0, 10, 1000, 3000, 10000} {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := solve.Solve(&impatient{ctx, cancel, polls}, in, solve.Options{Tol: tol})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("after %d polls got %v, want cancellation", polls, err)
		}
	}
}
