package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// roundTrip returns what show grad x prints, having checked that pasting it back
// gives grad(x). The script's lines may be separated by semicolons.
func roundTrip(t *testing.T, script string) string {
	t.Helper()
	in := lang.New(lang.Options{})
	exec := func(text string) result.Result {
		t.Helper()
		results, err := in.Exec(t.Context(), "test", text)
		if err != nil {
			t.Fatalf("%s\n%s\n%v", script, text, err)
		}
		return results[len(results)-1]
	}
	text := exec(strings.ReplaceAll(script, "; ", "\n") + "\nshow grad x").(*result.Text).Body
	values := exec(text + "\nprint grad(x), grad_x").(*result.Print).Values
	want, got := values[0], values[1]
	size := 1.0
	for _, v := range want.Data {
		size = max(size, math.Abs(v))
	}
	if !slices.Equal(got.Shape, want.Shape) || !slices.EqualFunc(got.Data, want.Data, func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-9*size || math.IsNaN(size-size)
	}) {
		t.Errorf("%s\n%s\ngives %v, want %v", script, text, got, want)
	}
	return text
}

const (
	data   = "param A = normal(0, 1, 3, 3); param c = [1, 2, 3]; param nb = [2, 2, 1]; param a = 2; "
	single = data + "player x in reals^3; player y in reals^3; loss y = 0; start x = [0.3, 0.8, 1.7], y = [1.1, 0.4, 0.6]; "
	family = data + "player x[i in 1..3] in reals; player y in reals^3; loss y = 0; start x = [0.3, 0.8, 1.7], y = [1.1, 0.4, 0.6]; "
)

func TestTidyForms(t *testing.T) {
	for script, want := range map[string]string{
		single + "loss x = x @ A @ y":                                                   "let grad_x = A @ y",
		single + "loss x = y @ A @ x":                                                   "let grad_x = y @ A",
		single + "loss x = sum((A @ x - c)^2)/2":                                        "let grad_x = (A @ x - c) @ A",
		single + "loss x = logsumexp(x)":                                                "let grad_x = softmax(x)",
		single + "loss x = sum(x*x*x)/9 + sum(x^3)":                                     "let grad_x = 10*x^2/3",
		single + "loss x = sum(c*log(x))":                                               "let grad_x = c/x",
		single + "loss x = sum(x^a)":                                                    "let grad_x = a*x^(a - 1)",
		single + "loss x = x[1]*x[2]":                                                   "let grad_x = [x[2], x[1], 0]",
		single + "loss x = sum(x)":                                                      "let grad_x[i in 1..3] = 1",
		single + "loss x = x @ y; constraint k: 0 <= c @ x <= 1":                        "let grad_x = c*k + y",
		family + "let price = a - sum(x); payoff x[i] = (price - c[i])*x[i]":            "let grad_x[i in 1..3] = c[i] - price + x[i]",
		family + "loss x[i] = x[i]*sum(j in 1..3 and j != i, x[j])":                     "let grad_x[i in 1..3] = sum(j in 1..3 and j != i, x[j])",
		family + "loss x[i] = i > 1 ? x[i]*x[i - 1] : 0":                                "let grad_x[i in 1..3] = i > 1 ? x[i - 1] : 0",
		family + "loss x[i] = x[i]*sum(e in 1..3 and nb[e] == i, y[e])":                 "let grad_x[i in 1..3] = sum(j in 1..3 and nb[j] == i, y[j])",
		family + "let share[i in 1..3] = x[i]/sum(x); loss x[i] = x[i]*given(share[i])": "let grad_x[i in 1..3] = share[i]",
	} {
		if got := roundTrip(t, script); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", script, got, want)
		}
	}
}

func TestAwkwardGames(t *testing.T) {
	for _, script := range []string{
		"player x in reals^1; start x = 2; loss x = sum(x^3)",
		"player x[i in 1..1] in reals^2; start x = 2; loss x[i] = sum(x^3)",
		"param i = 2; param u1 = 3; param j = 4; player x in reals^20; start x = 1; loss x = sum(k in 2..20, (i*x[k] - j*x[k - 1])^u1)",
		"player p[i in 1..2]: q in reals, x[k in 1..2] in simplex(3); start q = 2; loss p[i] = q[i]*x[i, 1, 2]*sum(x[i]^2)",
		"param pair = [1, 1, 2]; player od[k in 1..2]: x by pair in simplex(total = k); loss od[k] = k*sum(x^2)*x[k]",
		single + "loss x = sum(k in [1, 3], x[k]^2) + [4, 5, 6] @ x + t*(x[1] % 0.7)",
		single + "loss x = logsumexp(vec(k in 1..3, k == 2 ? -inf : x[k]))",
		single + "loss x = x @ y; constraint k: A @ x == c; constraint m[j in 1..3]: x[j]^2 <= 5; start k = 2, m = 3",
		single + "let f(h) = vec(k in 1..3, h[k] + (k > 1 ? tanh(h[k - 1]) : 0)); let g(h) = f(f(f(f(h)))); loss x = sum(g(g(g(x))))",
	} {
		roundTrip(t, script)
	}
}

func TestChainsGrowLinearly(t *testing.T) {
	const depth = 40
	loss := strings.Repeat("f(", depth) + "x" + strings.Repeat(")", depth)
	if text := roundTrip(t, single+"let f(h) = h + tanh(A @ h)/4; loss x = norm("+loss+")"); len(text) > 150*depth {
		t.Errorf("a chain of %d takes %d characters", depth, len(text))
	}
}

// grammar gives the expansions of a scalar S and a vector V, the leaves first. I
// is an index in scope, and J a new one that the rest of the expansion may use.
var grammar = map[byte][2][]string{
	'S': {{"x[I]", "x[I]", "y[I]", "c[I]", "a", "I", "0.3", "x[nb[I]]", "A[I, I]", "s", "v[I]"}, {
		"(S + S)", "(S - S)", "S*S", "(S/(2 + (S)^2))", "(-S)", "(S)^3", "(1 + (S)^2)^(a/3)", "sin(S)", "abs(S)", "max(S, S)",
		"sqrt(1 + (S)^2)", "(S < S + 0.0123 ? S : S)", "(I != I and not (I == 2) ? S : S)", "given(S)", "(V)[I]", "(V @ V)", "norm(V)",
		"sum(V)", "mean(V)", "prod(V)", "logsumexp(V)", "sum(J in 1..3, S)", "sum(J in 1..I, S)", "sum(J in 2..3, x[J - 1]*S)",
		"sum(J in 1..3 and J != I, S)", "prod(J in 1..3 and J > I, S)", "sum(J in 1..3 and nb[J] == I, S)", "min(J in 1..3, x[J] + J*y[I])",
	}},
	'V': {{"x", "x", "y", "c", "v", "A[I]", "A[:, I]"}, {
		"(V + V)", "(V - S)", "(V*V)", "(S*V)", "(A @ V)", "(V @ A)", "softmax(V)", "tanh(V)", "cumsum(V)", "(V)^2", "(1/exp(sin(V)))",
		"vec(J in 1..3, S)", "[S, S, S]", "((A*outer(V, V)) @ V)", "((A @ outer(V, V)) @ c)",
	}},
}

var symbols = regexp.MustCompile("[SVIJ]")

func expand(r *rand.Rand, symbol byte, depth int, scope []string) string {
	choices := grammar[symbol][min(depth, r.IntN(6), 1)]
	choice, outer, fresh := choices[r.IntN(len(choices))], scope, fmt.Sprint("k", depth)
	if strings.Contains(choice, "J") {
		scope = append(slices.Clone(scope), fresh, fresh)
	}
	return symbols.ReplaceAllStringFunc(choice, func(s string) string {
		switch s {
		case "J":
			return fresh
		case "I":
			return outer[r.IntN(len(outer))]
		}
		return expand(r, s[0], depth-1, scope)
	})
}

func TestRandomGames(t *testing.T) {
	const lets = "let s = 1 + x @ y; let v = sin(x + c); "
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		roundTrip(t, single+lets+"loss x = "+expand(r, 'S', 1+r.IntN(4), []string{"1", "3"}))
		roundTrip(t, family+lets+"loss x[i] = "+expand(r, 'S', 1+r.IntN(4), []string{"2", "i", "i"}))
	}
}
