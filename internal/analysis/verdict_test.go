package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamesh/gamesh/result"
)

const (
	converged  = result.Converged
	stationary = result.Stationary
	unfinished = result.Unfinished
)

// A run of one round judges the start. Each loss is written with a scale s and
// a constant c, neither of which may matter.
func TestVerdictAtAwkwardPoints(t *testing.T) {
	const (
		ball    = "player x in ball(2, 1); loss x = c + s*sum((x - [3, 4])^2); "
		budget  = "player x in budget(3, 1); loss x = c + s*sum((x - [1, 1, -1])^2); "
		ragged  = "player o[k in 1..2]: f by [1, 2, 1, 2] in simplex(total = k); loss o[k] = c + s*sum(j in 1..4 and 2 - j%2 == k, j*f[j]^2); "
		tullock = "player x[i in 1..2] in [0, inf]; payoff x[i] = c + s*(4*x[i]/sum(x) - x[i]); "
		pennies = "player x in simplex(2); player y in simplex(2); loss x = c + s*(x@y); payoff y = x@y; "
	)
	points := []struct {
		game string
		want result.Status
	}{
		{"player x in [-9, 9]; loss x = c + s*(x - 3)^2; start x = 3 + 1e-9", converged},
		{"player x in [-9, 9]; loss x = c + s*(x - 3)^2; start x = 3 + 1e-6", unfinished},
		{"player x in [0, 1e-6]; loss x = c + s*(x - 3e-7)^2; start x = 3.01e-7", unfinished},
		{"player x in [1e9, 1e9 + 1]; loss x = c + s*x", unfinished},
		{"player x in [0, 1]; loss x = c + s*x; start x = 1e-9", converged},
		{"player x in [0, 1]; loss x = c + s*sqrt(x); start x = 1e-40", converged},
		{"player q[i in 1..3] in [0, 1000]; payoff q[i] = c + s*q[i]*exp(-sum(q))", unfinished},
		{"player x in [0, 100]; payoff x = c + s*tanh(x)", unfinished},
		{"player x in [0, 100]; payoff x = c + s*tanh(x); start x = 100", converged},
		{"player x in [0, 200]; payoff x = c + s*(exp(-(x - 5)^2) + exp(-(x - 100)^2)/2); start x = 5", converged},
		{"player x in [2, 2]; loss x = c + s*x", converged},
		{"player x in [-2, 2]; loss x = c + s*(x^2 - 1)^2", stationary},
		{"player x in [-2, 2]; loss x = c + s*(x^2 - 1)^2; start x = 1", converged},
		{"player x in [-1, 1]; loss x = c + s*x^3", stationary},
		{"player x in reals; loss x = c - s*x^2", stationary},
		{"player x in [-1, 1]; loss x = c + s*abs(x); start x = 1e-9", converged},
		{"player x in [-1, 1]; loss x = c - s*abs(x)", stationary},
		{"player x in [-1, 1]; loss x = c + s/x^2; start x = 1e-9", stationary},
		{"player x in [-1, 1]^2; loss x = c + s*(10*abs(x[1] - x[2]) + x[1])", unfinished},
		{"player x in [-1, 1]^2; loss x = c + s*(1e12*(x[1] - x[2])^2 + x[1] + x[2])", unfinished},
		{"player x in [-1, 1]^2; loss x = c + s*(1e9*x[1] - x[2]^2); start x = [-1, 0]", stationary},
		{"player x in [-1, 1]; player y in [-1, 1]; loss x = c - s*abs(x - y); loss y = y^2", stationary},
		{"player x in [-1, 1]; player y in [-1, 1]; loss x = c + s*abs(x - y); loss y = y^2; start y = 1e-9", converged},
		{"player x in [0, 9]; player y in [0, 9]; payoff x = c + s*(x < y ? x : 0); loss y = (y - 2)^2; start x = 5, y = 2", stationary},
		{"player x in reals; player y in reals; loss x = c + s*x*y; loss y = -x*y; start x = 1e-10, y = 1e-10", converged},
		{"player x in simplex(2); loss x = c + s*x[1]; start x = [1, 1e-200]", unfinished},
		{"player x in simplex(3); loss x = s*(x@[1e6, 1e6 + 1, 1e15]); start x = [0.5, 0.5, 1e-200]", unfinished},
		{"player x in simplex(3); loss x = c + s*(x@[0, 1, 99] + sum(xlogx(x))); start x = softmax([0, -1, -99])", converged},
		{"player x in simplex(3); loss x = c + s*(x@[0, 1, 99] + sum(xlogx(x))); start x = softmax([0, -1.00001, -99])", unfinished},
		{"player x in simplex(3); loss x = c - s*sum(x^2)", stationary},
		{"player q[i in 1..999] in [0, 1]; loss q[i] = c + s*((q[i] - (i > 1 ? 2 : 0.5))^2/9 + (i > 1 ? 0 : q[i]*given(sum(q) - q[i] - 998))); " +
			"start q = vec(i in 1..999, i > 1 ? 1 : 0.5 - 1e-13)", converged},
		{pennies + "start x = [0.5 + 1e-10, 0.5 - 1e-10]", converged},
		{pennies + "start x = [0.5 + 1e-6, 0.5 - 1e-6]", unfinished},
		{ball + "start x = [0.6, 0.8]", converged},
		{ball + "start x = [0.6, 0.8]*(1 - 1e-6)", unfinished},
		{ball + "start x = [0.600001, sqrt(1 - 0.600001^2)]", unfinished},
		{ball + "start x = [-0.6, -0.8]", unfinished},
		{"player x in ball(2, 1); loss x = c - s*(x[1]^2 + 2*x[2]^2); start x = [1, 0]", stationary},
		{budget + "start x = [0.5, 0.5, 0]", converged},
		{budget + "start x = [0.499999, 0.499999, 0]", unfinished},
		{"player x in budget(2, 1); loss x = c + s*sum(x); start x = 0.5", unfinished},
		{ragged + "start f = [3/4, 4/3, 1/4, 2/3]; learn all with ogd", converged},
		{ragged + "start f = [3/4, 1, 1/4, 1]; learn all with ogd", unfinished},
		{tullock + "start x = 1", converged},
		{tullock + "start x = 1e-12", unfinished},
		{tullock + "start x = 4e-9", unfinished},
		{tullock + "player x[i in 1..2] in [1e-20, 9]; start x = 1e-20", unfinished},
		{"player x in [0, 9]; loss x = c + s*(x - 5)^2; constraint p: x <= 1; start x = 5", unfinished},
		{"player x in [0, 9]; loss x = c + s*(x - 5)^2; constraint p: 1 <= x <= 7; start x = 5", converged},
	}
	for _, p := range points {
		in := fresh()
		exec(t, in, "param s = 1; param c = 0; "+p.game)
		for _, units := range []string{"", "param s = 1e-9; param c = 1e9; ", "param s = 1e9; param c = -7; "} {
			got := lastRun(t, in, units+"run 1").Status
			// Whether a loss is proved convex decides between these two.
			if got != p.want && (p.want != unfinished || got != stationary) {
				t.Errorf("%s; %s: %v, want %v", p.game, units, got, p.want)
			}
		}
	}
}

// Learning finds local minima of random games. Those called converged must stand
// up to a search of a fine grid, and units must not change any verdict.
func TestConvergedIsNeverContradictedByBruteForce(t *testing.T) {
	loss := func(a [6]float64, own, other float64) float64 {
		return a[0]*own*other + a[1]*own*own + a[2]*math.Sin(4*own+other) + a[3]*own + a[4]*math.Abs(own-a[5])
	}
	in := fresh()
	exec(t, in, "player x in [-2, 2]; player y in [-1, 3]; learn all with og(eta = 0.05); "+
		"let f(a, u, v) = a[1]*u*v + a[2]*u^2 + a[3]*sin(4*u + v) + a[4]*u + a[5]*abs(u - a[6]); "+
		"loss x = s[1]*f(a, x, y) + s[3]; loss y = s[2]*f(b, y, x) + s[3]*x; set regret = \"off\"")
	rng, seen := rand.New(rand.NewPCG(7, 8)), map[result.Status]int{}
	for range 150 {
		var a [2][6]float64
		for k := range 12 {
			a[k/6][k%6] = rng.NormFloat64()
		}
		script := fmt.Sprintf("param a = %s; param b = %s; param s = [1, 1, 0]; start x = %v, y = %v; run 1500",
			literal(a[0][:]), literal(a[1][:]), 4*rng.Float64()-2, 4*rng.Float64()-1)
		players := lastRun(t, in, script).Players
		at := [2]float64{players[0].Last[0].Value.Data[0], players[1].Last[0].Value.Data[0]}
		run := lastRun(t, in, fmt.Sprintf("start x = %v, y = %v; run 1", at[0], at[1]))
		seen[run.Status]++

		gap := 0.0
		for k, lo := range []float64{-2, -1} {
			least := loss(a[k], at[k], at[1-k])
			for step := range 4001 {
				least = min(least, loss(a[k], lo+float64(step)/1000, at[1-k]))
			}
			gap += loss(a[k], at[k], at[1-k]) - least
		}
		if run.Gap < gap-1e-9 || run.Gap > gap+5e-3 || run.Status == converged && gap > 1e-6 {
			t.Errorf("%s: %v with gap %g, and a grid finds %g", script, run.Status, run.Gap, gap)
		}
		power := func() float64 { return math.Pow(10, 18*rng.Float64()-9) }
		units := "param s = " + literal([]float64{power(), power(), power()})
		if got := lastRun(t, in, units+"; run 1").Status; got != run.Status {
			t.Errorf("%s: %v, but %v with %s", script, run.Status, got, units)
		}
	}
	if seen[converged] < 10 || seen[stationary] < 10 || seen[unfinished] < 5 {
		t.Errorf("the games are too alike: %v", seen)
	}
}

func literal(v []float64) string {
	text := ""
	for _, x := range v {
		text += fmt.Sprintf(", %v", x)
	}
	return "[" + text[2:] + "]"
}

func TestStationaryNamesTheBetterReply(t *testing.T) {
	run := lastRun(t, fresh(), "player f[i in 1..3]: u in [0, 1], v in [0, 2]^2; "+
		"loss f[i] = (u[i] - 0.5)^2 + (i == 2 ? -1 : 1)*sum((v[i] - 1)^3 + (v[i] - 1)^2); run 1")
	d := run.Deviation
	if d == nil || d.Player != "f[2]" || !near(d.Gain, 4, 1e-9) || d.Reply[1].Name != "v[2]" || d.Reply[1].Value.Data[1] != 2 {
		t.Errorf("got %+v", d)
	}
}
