package analysis_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

func TestGapAgainstClosedForms(t *testing.T) {
	inf := math.Inf(1)
	for game, want := range map[string]float64{
		bilinear:                   4*8 + 4*4,
		spiral:                     inf,
		cournot + "start q = 10; ": 19*19 + 18*18 + 17*17 + 16*16 + 15*15,
		"player x in [1, inf]; payoff x = log(x); ":                                               inf,
		"player x in ball(2, 2, [1, 1]); loss x = x@[3, 4]; ":                                     10,
		"player x in budget(2, 3); loss x = x@[1, -2]; ":                                          5,
		"player x in simplex(3, 3); loss x = x@[1e9, 1e9 + 1, 1e9 + 2]; ":                         3,
		"player x in simplex(2); loss x = max([[3, -1], [-2, 1]]@x); ":                            1 - 1.0/7,
		"player x in reals^2; loss x = norm(x - [3, 4]); ":                                        5,
		"player x in [-1, 1]; loss x = 1e15 + (x - 0.5)^2; ":                                      0.25,
		"player x in [0, 4]; loss x = x*given(x - 3); ":                                           2,
		"player x in [0, 4]; loss x = x; constraint c: x <= 1; ":                                  inf,
		"player x[i in 1..3] in simplex(2); loss x[i] = i*x[i, 1] + sum(xlogx(x[i])); ":           3 - 3*math.Ln2 + math.Log((1+math.Exp(-1))*(1+math.Exp(-2))*(1+math.Exp(-3))),
		"player f[i in 1..2]: u in [0, 4], v in ball(2, 1); loss f[i] = (u[i] - i)^2 + v[i, i]; ": 3,
	} {
		if got := lastRun(t, fresh(), game+"run 1").Gap; !near(got, want, 1e-9) {
			t.Errorf("%s: gap %.12g, want %.12g", game, got, want)
		}
	}
}

// Against y = sin t, the best fixed action for (x − y)² is the mean of y.
func TestRegretOfAQuadraticLoss(t *testing.T) {
	const game = "player x in [-2, 2]; player y in [-1, 1]; loss x = 1e12 + (x - y)^2; play y = sin(t); learn x with ogd(eta = 0.1); "
	closedForm := func(rounds int) (regret, bound float64) {
		var x, sum, squares, slopes float64
		for t := 1; t <= rounds; t++ {
			y := math.Sin(float64(t))
			regret, bound, slopes = regret+(x-y)*(x-y), bound+2*(x-y)*x, slopes+2*(x-y)
			sum, squares = sum+y, squares+y*y
			x -= 0.2 * (x - y)
		}
		return regret - squares + sum*sum/float64(rounds), bound + 2*math.Abs(slopes)
	}
	for _, c := range []struct {
		mode            string
		rounds, history int
		kind            result.RegretKind
	}{
		{"auto", 1, 0, result.RegretExact},
		{"auto", 2000, 0, result.RegretExact},
		{"auto", 2000, 1000, result.RegretExact},
		{"auto", 600_000, 0, result.RegretBound},
		{"exact", 600_000, 0, result.RegretExact},
		{"bound", 100, 0, result.RegretBound},
	} {
		in := lang.New(lang.Options{Limits: result.Limits{HistoryBytes: c.history}})
		got := lastRun(t, in, fmt.Sprintf("%sset regret = %q; run %d", game, c.mode, c.rounds)).Players[0]
		want, bound := closedForm(c.rounds)
		if c.kind == result.RegretBound {
			want = bound
		}
		if got.RegretKind != c.kind || got.Regret.Bound != (c.kind == result.RegretBound) || !near(got.Regret.Data[0], want, 1e-9) {
			t.Errorf("%+v: got %v %v, want %v", c, got.RegretKind, got.Regret, want)
		}
	}
}

// A crowd of separate players is compiled in another way than the same family.
func TestCrowdAgreesWithFamily(t *testing.T) {
	const n, loss = 20, "loss %[1]s = sum(%[2]v*%[1]s^2 - %[1]s*log(9 + sin(t) + total)) + given(total[1])*%[1]s[2]/99; "
	crowd, total := "", "let total = 0"
	for i := 1; i <= n; i++ {
		name := fmt.Sprint("x", i)
		crowd, total = crowd+"player "+name+" in [0, 2]^2; "+fmt.Sprintf(loss, name, i), total+" + "+name
	}
	got := lastRun(t, fresh(), crowd+total+"; run 30")
	want := lastRun(t, fresh(), "player x[i in 1..20] in [0, 2]^2; let total = sum(j in 1..20, x[j]); "+fmt.Sprintf(loss, "x[i]", "i")+"run 30")
	if !near(got.Gap, want.Gap, 1e-7) {
		t.Errorf("gap %v, want %v", got.Gap, want.Gap)
	}
	for i, p := range got.Players {
		if regret := want.Players[0].Regret.Data[i]; !near(p.Regret.Data[0], regret, 1e-7) {
			t.Errorf("regret of %s is %v, want %v", p.Name, p.Regret, regret)
		}
	}
}

func TestRegretIsNeverAFalseBound(t *testing.T) {
	const game = "player x in [-2, 2]; loss x = (x^2 - 1)^2; "
	if p := lastRun(t, fresh(), game+"run 50").Players[0]; p.RegretKind != result.RegretExact || !near(p.Regret.Data[0], 50, 1e-9) {
		t.Errorf("at a maximum the regret is %v, want 1 a round", p.Regret)
	}
	// The linearised bound is 0 here.
	if run := lastRun(t, fresh(), game+"set regret = \"bound\"; run 50"); run.Players[0].RegretKind != result.RegretUnknown || run.RegretExact() {
		t.Errorf("got a regret of kind %v", run.Players[0].RegretKind)
	}
}

func TestStatusAndAdviceOfRuns(t *testing.T) {
	for _, c := range []struct {
		script string
		status result.Status
		advice string
	}{
		{bilinear + "start x = 0, y = 0; run", converged, "already an equilibrium"},
		{kelly + "run", converged, ""},
		{kelly + "run 1e4", converged, ""},
		{spiral + "run", converged, "unbounded set"},
		{bilinear + "learn all with og(eta = 0.7); run 4000", result.Cycling, "eta = 0.35"},
		{bilinear + "learn all with ogd(eta = 0.3); run 4000", result.Cycling, "not optimistic"},
		{bilinear + "learn all with og(eta = 0.7); set noise = 1e-9; run 4000", unfinished, "Noise"},
		{"param A = normal(0, 1, 100, 100); player x in simplex(100); player y in simplex(100); loss x = x@A@y; loss y = -loss(x); run 1e5", unfinished, ""},
		{jordan + "run 5000", result.Cycling, "monotone"},
		{"player x in [-1, 1]; loss x = x^2; start x = 1; learn x with ogd(eta = 1); run 1e5", result.Cycling, "too long"},
		{spiral + "learn all with ogd(eta = 0.1); run 10000", result.Diverged, "spiral"},
		{spiral + "learn all with og(eta = 5); run 1e5", result.Diverged, "too long"},
		{spiral + "learn all with ogd(eta = 0.1); run", result.Diverged, "spiral"},
		{bilinear + "learn all with ogd(eta = 0.01); run 2000", unfinished, "not optimistic"},
		{"player x in [-5, 5]; loss x = abs(x - 1); run 1e4", unfinished, "kinks"},
		{"player x in [0, inf]; loss x = (x - 5)^2; set regret = \"bound\"; run", converged, "set is unbounded"},
		{"player x in reals; loss x = -x^2; start x = 1; run 1000", unfinished, "tighter set"},
		{"player x in reals; loss x = x; run 1000", unfinished, "tighter set"},
		{"player x in [-2, 2]; loss x = (x^2 - 1)^2; run", stationary, "never left"},
		{"player x in [-9, 9]; loss x = (x - sin(t))^2; run 10", unfinished, "changes every round"},
	} {
		run := lastRun(t, fresh(), c.script)
		if run.Status != c.status || !strings.Contains(strings.Join(run.Advice, " "), c.advice) || run.Rounds == 1e6 {
			t.Errorf("%s: %v after %d rounds, %q; want %v, %q", c.script, run.Status, run.Rounds, run.Advice, c.status, c.advice)
		}
	}
}

func TestFollowingTheAdviceConverges(t *testing.T) {
	statement := regexp.MustCompile("`((continue|learn) [^`]*)`")
	for _, script := range []string{
		bilinear + "run 500",
		cournot + "run 500",
		"player x in [-9, 9]; loss x = 1e-12*(x - 3)^2; run 100",
		"player x in [-4, 8]; player y in [-4, 8]; loss x = 1e-4*x*y; loss y = -loss(x); run 1000",
		"player x in [0, 1e-3]; loss x = 1e9*(x - 3e-4)^2; run 1000",
		"player x in [0, 1e6]; loss x = (x - 3e5)^2; run 1000",
		"player x in simplex(3); loss x = 1e-7*(x@[1, 2, 3]); run 1000",
	} {
		in := fresh()
		advice := strings.Join(lastRun(t, in, script).Advice, " ")
		found := statement.FindStringSubmatch(advice)
		if found == nil {
			t.Errorf("%s: no statement in %q", script, advice)
			continue
		}
		next := found[1]
		if found[2] == "learn" {
			next += "; run 5000"
		}
		if got := lastRun(t, in, next).Status; got != converged {
			t.Errorf("%s; %s: %v", script, next, got)
		}
	}
}

func TestObservedRate(t *testing.T) {
	const game = "player x in reals; loss x = x^2/2; start x = 1; "
	for script, want := range map[string]result.Rate{
		game + "learn x with ogd(eta = 0.1); run 100":                                                      {Law: result.Geometric, Value: 0.9},
		game + "learn x with ogd(eta = 0.5/t); run 5000":                                                   {Law: result.Power, Value: -0.5},
		game + "loss x = (x - 2)^2/2; learn x with ogd(eta = 0.1); run 999":                                {Law: result.Geometric, Value: 0.9},
		game + "learn x with ogd(eta = 2); run 100":                                                        {Law: result.Flat},
		"player x[i in 1..999] in reals; loss x[i] = (x[i] - i)^2/2; learn x with ogd(eta = 0.1); run 100": {Law: result.Geometric, Value: 0.9},
	} {
		if got := lastRun(t, fresh(), script).Rate; got.Law != want.Law || !near(got.Value, want.Value, 1e-2) {
			t.Errorf("%s: rate %+v, want %+v", script, got, want)
		}
	}
}
