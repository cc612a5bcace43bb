package lower_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// Each case is a script, the text at which the error points, and what it says.
func checkErrors(t *testing.T, prefix string, cases [][3]string) {
	for _, c := range cases {
		t.Run(c[0], func(t *testing.T) {
			_, err := execute(t, newDefs(result.Limits{}), prefix+c[0])
			e, ok := errors.AsType[*result.Error](err)
			if !ok || e.Pos.Line == 0 {
				t.Fatalf("got %v, want a positioned error", err)
			}
			at, said := string([]rune(e.Pos.Source)[e.Pos.Column-1:]), e.Message+" | "+e.Hint
			t.Log(said)
			if !strings.HasPrefix(at, c[1]) || !strings.Contains(said, c[2]) {
				t.Errorf("got %q at %q, want %q at %q", said, at, c[2], c[1])
			}
		})
	}
}

func TestExpressionErrors(t *testing.T) {
	checkErrors(t, arrays, [][3]string{
		{"param price = 1 ; prise", "prise", "did you mean price?"},
		{"param price = 1 ; param s = 1 ; prices", "prices", "did you mean price?"},
		{"pi(2)", "pi", "not a function"},
		{"sqr(2)", "sqr", "did you mean sqrt?"},
		{"ln(2)", "ln", "log(x)"},
		{"nv", "nv", "n*v"},
		{"sum(i in 1..n, v_i)", "v_i", "v[i]"},
		{"v[i]", "i", "where it is bound"},
		{"v(2)", "v", "v[...]"},
		{"exp", "exp", "exp(x)"},
		{"sum(A, 2)", "sum", "sum cannot take 2 arguments"},
		{"sum(j != 2, j)", "sum", "sum(j in 1..n, e)"},
		{"A * [1, 2, 3]", "*", "A @ [1, 2, 3]"},
		{"v + [1, 2]", "+", "a vector of 4 with a vector of 2"},
		{"A @ [1, 2]", "@", "transpose"},
		{"2 @ v", "@", "use *"},
		{"[v, 1]", "1]", "one shape"},
		{"v[0]", "0", "indices start at 1"},
		{"v[-1]", "-1", "len(v)"},
		{"v[1.5]", "1.5", "not a whole number"},
		{"A[1, 4]", "4", "A is a 2×3 matrix"},
		{"v[1, 1]", "v", "cannot take 2 indices"},
		{"v[v > 1]", ">", "not a condition"},
		{"v[2..5]", "..", "index 5 is out of range"},
		{"vec(i in 1..n, v[i+1])", "+", "index 5 is out of range when i = 4"},
		{"vec(i in 1..n, i > 1 ? v[i-2] : 0)", "-", "index 0 is out of range when i = 2"},
		{"let d[i in 1..n] = v[i-1] ; sum(d)", "-", "when i = 1"},
		{"let d[i in 1..n] = v[i-1] ; vec(k in 1..n, k > 1 ? sum(d) : 0)", "-", "when i = 1"},
		{"let d[i in 1..n] = v[i-1] ; (1..n) > 1 ? max(d) : 0", "-", "when i = 1"},
		{"param nb = [[1, 2], [3, 7]] ; sum(i in 1..2, k in 1..2, v[nb[i, k]])", "nb", "index 7 is out of range when i = 2, k = 2"},
		{"player x in [1, 2] ; x < 0 ? v[5] : 0", "5", "out of range"},
		{"player x in [1, 2] ; v[x]", "x", "cannot depend on the action x"},
		{"zeros(v[0])", "0", "indices start at 1"},
		{"zeros(2.5)", "2.5", "whole number"},
		{"1..n/3", "/", "floor"},
		{"vec(i in 1..n, sum(j in 1..i/2, j))", "/", "0.5 when i = 1"},
		{"sum(j in n, j)", "n,", "j in 1..n"},
		{"sum(s in 1..t, s)", "..", "the round t"},
		{"vec(i in 1..n, v[1..i])", "..", "varies"},
		{"param c[h in 2..n] = h ; c", "..", "run from 1"},
		{`status == "cyclng"`, `"cyclng"`, "did you mean cycling?"},
		{"status == converged", "converged", "in quotes"},
		{"status > 0", "status", "not a number"},
		{"uniform(0, 1)", "uniform", "param or a start"},
		{"let z = normal(0, 1) ; param y = z ; y", "normal", "param or a start"},
		{`param H = read("hole.csv")`, "read", "hole.csv"},
		{"let f(a, b) = a + b ; f(1)", "f(1)", "takes 2 arguments"},
		{"let f(a, b) = a + b ; f(v, A)", "+", "(in f(v, A), on line 5)"},
		{"param n = n + 1 ; n", "n + 1", "keep n"},
		{"let a = b ; param b = c ; let c = a ; a", "a", "a → b → c → a"},
		{"let f(k) = k > 0 ? f(k - 1) : 1 ; f(3)", "f(k - 1)", "cycle"},
		{"drop nn", "nn", "did you mean n?"},
	})
}

func TestGameErrors(t *testing.T) {
	checkErrors(t, "player x in [0, 1] ; loss x = x ; player q[i in 1..3] in [0, 1] ; loss q[i] = q[i] ; ", [][3]string{
		{"player y in reals ; run 1", "y", "y has no loss"},
		{"loss xx = 1 ; run 1", "xx", "did you mean x?"},
		{"loss q = 1 ; run 1", "q", "loss q[i] ="},
		{"loss x[i] = 1 ; run 1", "i", "not a family"},
		{"loss q[i] = q ; run 1", "q", "[i]"},
		{"loss x = gap ; run 1", "gap", "cannot depend on gap"},
		{"loss x = prev(x) ; run 1", "prev", "cannot depend on prev(x)"},
		{"loss x = -loss(x) ; run 1", "x)", "cycle"},
		{"player f: a in reals, b in reals ; loss f = a ; loss a = 1 ; run 1", "a = 1", "loss f ="},
		{"player f: a in reals, b in reals ; f", "f", "write a or b"},
		{"param p = 2*x ; p", "*", "let p ="},
		{"player y in [0, x] ; y", "x", "constraint"},
		{"player y in [2, 1] ; y", "[2", "empty"},
		{"player y in [0, 0/0] ; y", "[0", "nan"},
		{"player y in simplex(0) ; y", "0", "at least 1"},
		{"player y in [0, [1, 2]]^3 ; y", "[1, 2]", "a vector of 3"},
		{"player y[i in 1..0] in reals ; y", "..", "no members"},
		{"player y[i in 1..2] in simplex(i) ; y", "i)", "by"},
		{"player od[k in 1..2]: f by [1, 3] in simplex(total = 1) ; f", "[1, 3]", "entry 2 of [1, 3] is 3"},
		{"player od[k in 1..2]: f by [1, 1] in simplex(total = 1) ; f", "[1, 1]", "od[2] owns no entry"},
		{"start x = 2", "2", "outside"},
		{"start q = [1, 0]", "[1", "a vector of 3"},
		{"start q = x", "x", "keep"},
		{"constraint c: 1 <= 2 ; run 1", "<=", "no player's action"},
		{"play x = q[1] ; run 1", "q", "prev(x)"},
		{"play q = [1, 0] ; run 1", "[1", "a vector of 3"},
		{"param G = [1, 0, 1] ; play x = G[t] ; run 3 ; run 4", "t]", "index 4 is out of range when t = 4"},
		{"param G = ones(5000) ; learn x with og(eta = G[t]) ; run 5000 ; run 9000", "t]", "when t = 5001"},
		{"param G = [1, 0, 1] ; play x = G[t % 3] ; run 2 ; run 3", "%", "index 0 is out of range when t = 3"},
		{"param G = [1, 0, 1] ; play x = G[min(t, 4)] ; run 4", "min", "when t = 4"},
		{"player y[i in 1..2] in simplex(3, [1, 2]) ; y", "[1, 2]", "with its index"},
		{"play q = 1 ; learn q[1] with og ; run 1", "q[1]", "scripted"},
		{"learn x with optdaa", "optdaa", "did you mean optda?"},
		{"learn x with ogd(lr = 0.1)", "lr", "eta"},
		{"learn z with og", "z", "no player z"},
		{"learn q[4] with og ; run 1", "4", "no member 4"},
		{"learn x with og(geometry = euclid) ; run 1", "euclid", "in quotes"},
		{"learn x with og(eta = x) ; run 1", "x)", "the action x"},
		{"learner m { ; play g ; } ; learn x with m ; run 1", "g", "cannot depend on g"},
		{"learner m { ; play x ; } ; learn x with m ; run 1", "x", "only its own gradients"},
		{"learner m { ; state g = 0 ; play x1 ; } ; learn x with m ; run 1", "g", "built-in meaning"},
		{"learner m(a) { ; play a ; } ; learn x with m ; run 1", "m", "needs a value for a"},
		{"learner m { ; play x1 ; next z = 1 ; } ; learn x with m ; run 1", "z", "not a state"},
		{"player x in simplex(2) ; loss x = 1 ; learner m { ; state s = 0 ; play x1 ; next s = g ; } ; learn x with m ; run 1", "g", "0*x1"},
		{"player f: a in reals, b in reals ; loss f = a ; learner m { ; play x1[1] ; } ; learn f with m ; run 1", "x1", "not one array"},
	})
}

func TestFailedStatementChangesNothing(t *testing.T) {
	d := load(t, "param a = 1 ; player x in [0, 1] ; loss x = a*x ; start x = 0.25 ; learn x with og")
	m, before := model(t, d), d.Script(nil)
	for _, bad := range []string{
		"start x = 2", "drop a, b", `param a = read("hole.csv")`, `import "firms.csv"`, "learn x, y with da", "start x = 0.5, a = 1",
	} {
		if _, err := execute(t, d, bad); err == nil || d.Script(nil) != before || !d.Current(m) {
			t.Errorf("%s: error %v, and the definitions are now\n%s", bad, err, d.Script(nil))
		}
	}
}

// chain returns first, and then the link for each k from 1 to n, given k and k − 1.
func chain(first, link string, n int) string {
	var script strings.Builder
	script.WriteString(first + "\n")
	for k := 1; k <= n; k++ {
		fmt.Fprintf(&script, link+"\n", k, k-1)
	}
	return script.String()
}

func TestLimits(t *testing.T) {
	limits := result.Limits{Depth: 50, Nodes: 5000, ArrayElements: 1000, TotalElements: 2500, Work: 1e5}
	lets := chain("let a0 = 1", "let a%d = a%d + 1", 50)
	params := chain("param a0 = 1", "param a%d = a%d + 1", 50)
	doubling := chain("let f0(z) = sin(z)", "let f%d(z) = f%[2]d(f%[2]d(z))", 45)
	three := "param a = ones(1000) ; param b = 2*a ; param c = ones(n) ; "
	for _, c := range []struct{ limit, below, above string }{
		{"inlining depth", lets + "a49", lets + "a50"},
		{"inlining depth", params + "a49", params + "a50"},
		{"expanded nodes", doubling + "f9(1)", doubling + "f45(1)"},
		{"array elements", "zeros(10, 100)", "zeros(10, 101)"},
		{"array elements", "sum(i in 1..1000, i)", "sum(i in 1..1e30, i)"},
		{"array elements", "outer(1..10, 1..100)", "outer(1..11, 1..100)"},
		{"array elements", "player x[i in 1..10] in reals^100 ; x", "player x[i in 1..11] in reals^100 ; x"},
		{"elements in all", three + "param n = 500 ; b[1] + c[1]", three + "param n = 501 ; b[1] + c[1]"},
		{"elements in all", "cumsum(cumsum(1..1000))", "cumsum(cumsum(cumsum(1..1000)))"},
		{"elements in all", "player f: a in reals^1000, b in reals^1000, c in reals^1000 ; a + b", "player f: a in reals^1000, b in reals^1000, c in reals^1000 ; a + b + c"},
		{"work", "sum(i in 1..50, j in 1..50, sin(i*j))", "sum(i in 1..500, j in 1..500, sin(i*j))"},
	} {
		run(t, newDefs(limits), c.below)
		_, err := execute(t, newDefs(limits), c.above)
		if !errors.Is(err, result.ErrLimit) || !strings.Contains(err.Error(), "limit") || !strings.Contains(err.Error(), c.limit) {
			t.Errorf("past the limit on %s: %v", c.limit, err)
		}
	}
}

func TestFlatSumIsNotNesting(t *testing.T) {
	const terms = 20000
	script := "player x in [0, 2] ; loss x = x" + strings.Repeat(" + x - 2*x", terms) + " ; grad(x)"
	if got := run(t, newDefs(result.Limits{Depth: 10}), script).Data[0]; got != 1-terms {
		t.Errorf("got %v, want %v", got, 1-terms)
	}
}

func TestCancellation(t *testing.T) {
	d := load(t, "param A[i in 1..100, j in 1..100] = i + j")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := d.Formula(ctx, parse(t, "sum(A)")[0].(*syntax.Print).Values[0]); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	if got := run(t, d, "A[2, 3]").Data[0]; got != 5 {
		t.Errorf("after cancellation A[2, 3] is %v", got)
	}
}

func TestImpossibleIndicesAreRefusedBeforeAnythingNeedsThem(t *testing.T) {
	checkErrors(t, "", [][3]string{
		{"param d[h in 2..H] = 1", "..H", "run from 1"},
		{"player firm[i in 1..2]: q[p in 0..3] in reals", "..3", "run from 1"},
		{"let first = later[0]", "0]", "indices start at 1"},
		{"loss x = A[1, -1]", "-1]", "the last is len(A, 2)"},
	})
}
