package check_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// check runs a script whose lines may be separated by semicolons.
func check(t testing.TB, script string) *result.Check {
	t.Helper()
	results, err := lang.New(lang.Options{}).Exec(t.Context(), "test", strings.ReplaceAll(script, "; ", "\n")+"\ncheck")
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return results[len(results)-1].(*result.Check)
}

// initials spells evidence as p, s and r.
func initials(all ...result.Evidence) string {
	var text string
	for _, e := range all {
		text += e.String()[:1]
	}
	return text
}

const (
	square   = "player x in [-1, 1]; player y in [-1, 1]; "
	bilinear = square + "loss x = x*y; loss y = -x*y"
	firms    = "param n = 4; param c[i in 1..n] = 1 + i/n; player x[i in 1..n] in [0, 10]; "
)

func matrix(n int) string {
	return fmt.Sprintf("param n = %d; param A = uniform(-1, 1, n, n); player x in simplex(n); player y in simplex(n); loss x = x @ A @ y; ", n)
}

func TestUsualLossesAreProvedConvex(t *testing.T) {
	const vectors = "param n = 3; param B = normal(0, 1, 4, 4); param Q = transpose(B) @ B; param w = [1, 2, 3, 4]; "
	scripts := []string{
		"player x in [0, inf]; player y in [0, inf]; payoff x = 3*x/(x + y) - x; payoff y = y/(y + x) - y",
		"player x in [0, 9]; player y in [0, 9]; player z in [0, 9]; let p = 9 - (x + y + z); payoff x = x*p - x; payoff y = y*(p - 1); payoff z = p*z",
		"player firm[i in 1..3]: q in [0, 5], ad in [0, 5]; payoff firm[i] = (9 + ad[i] - sum(q))*q[i] - ad[i]^2",
		"player f: k in [0, 5], l in [0, 5]; payoff f = 3*k^0.3*l^0.6 - k - l",
		"player f: k in [0, 5], l in [0, 5]; payoff f = sqrt(k*l) - k - l",
		"param pair = [1, 1, 2, 2, 2]; player od[k in 1..2]: f by pair in simplex(total = 1); loss od[k] = sum(p in 1..5 and pair[p] == k, f[p]^2) + sum(f)",
		"param nb[i in 1..5, k in 1..2] = 1 + (i*k) % 5; player x[i in 1..5] in [0, 5]; loss x[i] = x[i]*log(1 + sum(k in 1..2, x[nb[i, k]]))",
	}
	for _, payoff := range []string{
		"(20 - sum(x) - c[i])*x[i]", "x[i]*(20 - sum(j in 1..n and j != i, x[j]) - x[i]) - c[i]*x[i]^2",
		"x[i]*(20 - mean(x)^2)", "x[i]*(500/sum(x))^(1/1.1) - x[i]^(1 + 1/c[i])", "x[i]*100*sum(x)^-0.5", "x[i]*100/sum(x) - x[i]",
		"x[i]*(9 - log(1 + sum(x)))", "c[i]*x[i]/(1e-6 + sum(x)) - x[i]", "c[i]*x[i]^0.7/sum(x^0.7) - x[i]", "sqrt(x[i])/sum(sqrt(x))",
		"c[i]*log(x[i]/sum(x)) - x[i]", "log(1 + 5*x[i]/(1 + sum(x))) - x[i]", "sqrt(x[i]/sum(x))", "c[i]*x[i]/sum(c*x)",
		"c[i]*sqrt(sum(x)) - x[i]", "log(softmax(x)[i])", "min(x[i], 3) - abs(x[i] - mean(x))", "-max(0, sum(x) - 5)^2",
		"x[i]/(x[i] + (sum(x) - x[i]))", "log(1 + 2*x[i]/(0.1 + sum(x) - x[i]))",
		"-x[i]^2 - sin(x[i])", "x[i]*(2 + sin(t)) - (2 + cos(t))*x[i]^2", "-(c[i] - 1/n)*exp(x[i] - x[1 + i % n])",
	} {
		scripts = append(scripts, firms+"payoff x[i] = "+payoff)
	}
	for _, loss := range []string{
		"x[i] @ Q @ x[i]", "x[i] @ Q @ x[i] + sum(xlogx(x[i]))", "sum((B @ x[i] - w)^2)", "norm(B @ x[i] - w)", "norm(x[i], 1) + norm(x[i], inf)",
		"logsumexp(B @ x[i])", "sum(log(1 + exp(-(B @ x[i]))))", "sum(softplus(B @ x[i]))", "sum(x[i]*log(x[i]))", "-log(w @ x[i])",
		"sum(x[i]^3)^(1/3)", "x[i] @ sum(j in 1..n, x[j])", "sum(k in 1..4, x[i, k]*sum(j in 1..n, x[j, k])^4)",
		"-sum(k in 1..4, w[k]*x[i, k]/(1 + sum(j in 1..n, x[j, k])))", "sum(x[i]^2) - 5*sum(x[i])^2", "sum(x[i]^2) + x[i, 1]*x[i, 2]",
	} {
		scripts = append(scripts, vectors+"player x[i in 1..n] in simplex(4); loss x[i] = "+loss)
	}
	for _, script := range scripts {
		if r := check(t, script); r.Convex != result.Proved {
			t.Errorf("%s: convexity is %v", script, r.Convex)
		}
	}
}

func TestFindings(t *testing.T) {
	// The letters are for convex, monotone, zero-sum, potential and Lipschitz.
	for _, c := range []struct{ want, script string }{
		{"ppprp", bilinear},
		{"ppprp", square + "loss x = 1e9 + 1e-9*x*y; loss y = -1e-9*x*y"},
		{"prrrp", square + "loss x = x*y; loss y = -1.000001*x*y"},
		{"prrpp", square + "loss x = x*y; loss y = x*y"},
		{"pprrp", square + "loss x = x*y + x^4; loss y = exp(y) - x*y"},
		{"pprrr", square + "loss x = x*y + abs(x); loss y = -x*y"},
		{"pprpp", square + "loss x = 0.1*3*x*y + x^2; loss y = 0.3*x*y + y^2"},
		{"rrrpp", square + "loss x = sin(3*x*y); loss y = sin(3*x*y) + y"},
		{"ppprp", square + "loss x = sin(t)*x*y; loss y = -loss(x)"},
		{"rrrpp", square + "loss x = (t < 50 ? 1 : -1)*x^2; loss y = y"},
		{"pprpp", "param G = [1, 2, 3]; player x in [0, 1]; loss x = G[t]*x^2"},
		{"pprpp", square + "loss x = (x - y)^2; play y = sin(t)"},
		{"prrpp", "player x in [0, 1]; loss x = x*given(1 - x)"},
		{"rrrpp", "player x in [0, 1]; player y in [0, 1]; loss x = -x^2; loss y = y"},
		{"pprpp", "player x in [0, 1]; player y in [2, 2]; loss x = x^2 + 9*x*y; loss y = y"},
		{"rrrpp", "param s[k in 1..60] = k == 17 ? -0.01 : k; player x in ball(60, 1); loss x = sum(s*x^2)"},
		{"pprpr", "player x in [-1, 2]; start x = 1; loss x = x - log(x)"},
		{"ppppp", "player x in [1, 1]; loss x = x^2"},
		{"pprpp", "param pair = [1, 1, 2]; player od[k in 1..2]: f by pair in budget(total = 1); " +
			"loss od[k] = sum(p in 1..3 and pair[p] == k, f[p]*(f[p] + sum(f)))"},
		{"pprpp", "player x in [0, 1]; loss x = x^2 + (t > 5 ? x : 0)"},
		{"rrrpp", "player x in [0, 1]; loss x = x^2 + floor(3*x)"},
		{"ssrpp", "player x in [-1, 1]; loss x = x^4 - x^3 + x^2"},
		{"ppprp", matrix(5) + "loss y = -loss(x)"},
		{"ppprp", matrix(5) + "param B = 7 - A; loss y = x @ B @ y"},
		{"ppprp", matrix(400) + "param B = -transpose(A); loss y = y @ B @ x"},
		{"prrrp", matrix(400) + "param B[i in 1..n, j in 1..n] = (i == 3 and j == 5 ? 0.01 : 0) - A[i, j]; loss y = x @ B @ y"},
		{"prrpp", matrix(5) + "loss y = loss(x)"},
		{"ppprp", "param n = 900; player x[i in 1..n] in [0, 1]; loss x[i] = x[i]*(x[1 + i % n] - x[1 + (i - 2) % n])"},
		{"pprpp", firms + "param n = 5000; payoff x[i] = (20 - sum(x) - c[i])*x[i]"},
		{"pprpp", firms + "param n = 5000; loss x[i] = x[i]*sum(j in 1..n and j != i, x[j]) + x[i]^2"},
		{"prrpp", firms + "param n = 5000; loss x[i] = x[i]*sum(j in 1..n and j != i, x[j]) + 0.4*x[i]^2"},
		{"pprpr", firms + "loss x[i] = x[i]*sum(x) + xlogx(x[i])"},
		{"prrrr", firms + "payoff x[i] = c[i]*x[i]/sum(x) - x[i]"},
		{"pprpp", firms + "loss x[i] = x[i]*sum(x); constraint cap: 1 <= sum(x) <= 5"},
		{"pprps", firms + "loss x[i] = x[i]*sum(x); constraint cap: sum(x^2) <= 5"},
		{"rrrps", firms + "loss x[i] = x[i]*sum(x); constraint least: sum(x^2) >= 5"},
		{"pprpp", "param D = floor(uniform(0, 2, 6, 4)); player f in simplex(4); loss f = (D @ f) @ given(1 + (D @ f)^4)"},
	} {
		r := check(t, c.script)
		if got := initials(r.Convex, r.Monotone.Evidence, r.ZeroSum.Evidence, r.Potential.Evidence, r.Lipschitz.Evidence); got != c.want {
			t.Errorf("%s: got %s, want %s", c.script, got, c.want)
		}
	}
}

func TestGuarantees(t *testing.T) {
	for _, c := range []struct{ want, script string }{
		{"pppp", bilinear},
		{"rrrr", bilinear + "; set noise = 0.1"},
		{"rrrr", bilinear + "; learn all with optda(eta = 0.1)"},
		{"pprr", bilinear + "; learn x with og"},
		{"rrrr", bilinear + "; learner optda() {; play x1; }; learn all with optda"},
		{"pprr", bilinear + "; play y = 1/t"},
		{"prss", bilinear + "; player x in reals; player y in reals"},
		{"prpp", "player x in reals; loss x = x^2"},
		{"prpr", "player x in ball(2, 1); loss x = x[1]"},
		{"pppp", "player x in ball(2, 1); loss x = x[1]; learn x with dsoptmd"},
		{"pppp", matrix(3) + "loss y = -loss(x)"},
		{"pppr", matrix(3) + "loss y = sum(y^2) - loss(x)"},
		{"pppp", matrix(3) + `loss y = sum(y^2) - loss(x); learn all with optda(geometry = "euclid")`},
		{"rrrr", firms + "loss x[i] = x[i]*sum(x); learn x[1..2] with ogd"},
	} {
		var got string
		for _, g := range check(t, c.script).Guarantees {
			got += initials(g.Premises)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.script, got, c.want)
		}
	}
}

func TestLipschitzConstants(t *testing.T) {
	for script, want := range map[string]float64{
		bilinear: 1,
		firms + "param n = 1000; loss x[i] = x[i]*sum(x)": 1001,
		"param A = 100 + [[1, -1], [-1, 1]]; player x in simplex(2); player y in simplex(2); loss x = x @ A @ y; loss y = -loss(x)": 2,
	} {
		if r := check(t, script); math.Abs(r.Steepness/want-1) > 1e-9 || math.Abs(2*r.Step*want-1) > 1e-9 {
			t.Errorf("%s: L = %v and the step is %v, want L = %v", script, r.Steepness, r.Step, want)
		}
	}
}

// In the game with losses a·x²/2 + b·x·y and c·x·y + d·y²/2, all is known in closed form.
func TestQuadraticGamesInAnyUnits(t *testing.T) {
	verdict := func(holds bool) result.Evidence {
		if holds {
			return result.Proved
		}
		return result.Refuted
	}
	for k := range 81 {
		a, b, c, d := float64(k%3-1), float64(k/3%3-1), float64(k/9%3*2-1), float64(k/27)
		scale, unit := []float64{1e-9, 1, 1e9, 3}[k%4], []float64{1, 1e-6, 1e6, 1, 7}[k%5]
		script := fmt.Sprintf("param u = %g; player z in [-u, u]; let x = z/u; player y in [-1, 1]; "+
			"loss z = %[2]g*(%[3]g*x^2/2 + %[4]g*x*y); loss y = %[2]g*(%[5]g*x*y + %[6]g*y^2/2)", unit, scale, a, b, c, d)
		r := check(t, script)
		got := initials(r.Convex, r.Monotone.Evidence, r.ZeroSum.Evidence, r.Potential.Evidence)
		want := initials(verdict(a >= 0), verdict(a >= 0 && 4*a*d >= (b+c)*(b+c)), verdict(a == 0 && d == 0 && b == -c), verdict(b == c))
		if got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestWitnessesShowWhatTheyClaim(t *testing.T) {
	r := check(t, square+"loss x = 5*x*y + x^2; loss y = y^2")
	from, to := r.Monotone.Witness[0].Values, r.Monotone.Witness[1].Values
	dx, dy := to[0].Data[0]-from[0].Data[0], to[1].Data[0]-from[1].Data[0]
	if product := (2*dx+5*dy)*dx + 2*dy*dy; product >= 0 {
		t.Errorf("the monotone witness gives %v", product)
	}
	r = check(t, "player x in [0, 9]; loss x = sin(x)")
	a, b := r.Losses[0].Witness[0].Values[0].Data[0], r.Losses[0].Witness[1].Values[0].Data[0]
	if math.Sin((a+b)/2) <= (math.Sin(a)+math.Sin(b))/2 {
		t.Errorf("sin is convex between %v and %v", a, b)
	}
}

func TestJSON(t *testing.T) {
	var text bytes.Buffer
	if err := report.JSON(&text, check(t, square+"loss x = -x^2; loss y = x*y")); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Kind, Convex, Potential string
		Losses                  map[string]struct {
			Evidence string
			Witness  []struct{ Point map[string]float64 }
		}
	}
	if err := json.Unmarshal(text.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	if got.Kind != "check" || got.Convex != "refuted" || got.Potential != "refuted" || got.Losses["y"].Evidence != "proved" ||
		len(got.Losses["x"].Witness) != 3 || len(got.Losses["x"].Witness[0].Point) != 1 {
		t.Errorf("got %s", &text)
	}
}

func TestErrors(t *testing.T) {
	for script, want := range map[string]string{
		"player x in [0, 1]\nplay x = 0.5\ncheck":                     "every player is scripted",
		"player x in [0, 1]\nloss x = sin(9*x) + sqrt(-1 - x)\ncheck": "undefined at every point",
	} {
		if _, err := lang.New(lang.Options{}).Exec(t.Context(), "test", script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
	in := lang.New(lang.Options{})
	if _, err := in.Exec(t.Context(), "test", strings.ReplaceAll(bilinear, "; ", "\n")); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := in.Exec(ctx, "test", "check"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled check gave %v", err)
	}
}

func BenchmarkMarket(b *testing.B) {
	for _, n := range []int{10, 1e4, 1e5} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				check(b, fmt.Sprintf("%sparam n = %d; loss x[i] = x[i]*(c[i] + sum(x))", firms, n))
			}
		})
	}
}
