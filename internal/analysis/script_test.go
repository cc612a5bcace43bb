package analysis_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// exec runs a script in which "; " ends a line.
func exec(t testing.TB, in *lang.Interpreter, script string) []result.Result {
	t.Helper()
	results, err := in.Exec(t.Context(), "test.game", strings.ReplaceAll(script, "; ", "\n"))
	if err != nil {
		t.Fatalf("%s\n%v", script, err)
	}
	return results
}

// lastRun returns the summary of a script's last run.
func lastRun(t testing.TB, in *lang.Interpreter, script string) (run *result.Run) {
	t.Helper()
	for _, r := range exec(t, in, script) {
		if summary, ok := r.(*result.Run); ok {
			run = summary
		}
	}
	return run
}

func fresh() *lang.Interpreter { return lang.New(lang.Options{}) }

func near(got, want, tol float64) bool {
	return got == want || math.Abs(got-want) <= tol*math.Abs(want) && !math.IsInf(want, 0)
}

const (
	bilinear = "player x in [-4, 8]; player y in [-4, 8]; loss x = x*y; loss y = -x*y; start x = 4, y = 4; "
	spiral   = "player x in reals; player y in reals; loss x = x*y; loss y = -x*y; start x = 1, y = 1; "
	cournot  = "player q[i in 1..5] in [0, 50]; payoff q[i] = (100 - sum(q) - 2*i)*q[i]; "
	kelly    = "player b[i in 1..20] in budget(6, 8); payoff b[i] = (5 + sin(i))*sum(5*b[i]/(1 + sum(j in 1..20, b[j]))) - sum(b[i]); "
	jordan   = "player a in [0, 1]; player b in [0, 1]; player c in [0, 1]; let m(p, q) = (2*p - 1)*(2*q - 1); " +
		"payoff a = m(a, b); payoff b = m(b, c); loss c = m(c, a); start a = 0.9, b = 0.3, c = 0.6; learn all with dsoptmd; "
)

func TestBetterRepliesThatRandomSamplesMiss(t *testing.T) {
	for name, script := range map[string]string{
		"staying out":       "player q in [0, inf]; payoff q = q*(6 - q) - (q > 0 ? 12 : 0); start q = 3",
		"closing one plant": "player q in [0, 10]^9; payoff q = sum(q*(6 - q)) - sum(q > 0) - 11*(q[4] > 0); start q = 3",
		"one vertex of many": "player x in simplex(200); loss x = -x@x - 0.1*x[177]^2; start x = vec(i in 1..200, i == 3); " +
			"learn x with og",
		"back near 0": "player x in reals; loss x = -exp(-(x - 5)^2); start x = 2000",
		"far away":    "player x in reals; loss x = x^2 - 1e-6*x^3",
	} {
		if run := lastRun(t, fresh(), script+"; run 1"); run.Status != result.Stationary {
			t.Errorf("%s: got %v, want stationary", name, run.Status)
		}
	}
}
