package session_test

import (
	"slices"
	"testing"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// Compiled programs belong to the plan and its game, so sharing those is
// compiling nothing. The statements themselves are tested in package lang.
func TestOnlyStructuralParamsRecompile(t *testing.T) {
	const script = `
		param n = 3
		param a = 100
		param step = 0.1
		param cost[i in 1..n] = a/10 + i
		player q[i in 1..n] in [0, a]
		payoff q[i] = (a - sum(q) - cost[i])*q[i]
		learn q with og(eta = step)`
	base := define(t, script)
	compiled, _, err := base.Plan(t.Context())
	must(t, err)
	for name, shared := range map[string]bool{"a": true, "cost": true, "step": true, "n": false} {
		s := base.Clone()
		must(t, s.Defs.Override(name, result.Scalar(5)))
		plan, _, err := s.Plan(t.Context())
		if must(t, err); (plan == compiled) != shared {
			t.Errorf("with a new %s, sharing the plan is %v", name, !shared)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// All calls of a host's compiled game build on one graph, which never forgets a
// node. A service would run out of memory if each call added any.
func TestRepeatedCallsAddNoFormulas(t *testing.T) {
	for _, game := range []string{
		"player b[i in 1..5] in budget(3, a)\npayoff b[i] = (4 + i)*sum(b[i]/(1 + sum(j in 1..5, b[j]))) - sum(b[i])",
		"player x in simplex(3)\nplayer y in simplex(3)\nparam A = a*normal(0, 1, 3, 3)\nloss x = x@A@y\npayoff y = x@A@y",
		"player q[i in 1..3] in [0, inf]\nloss q[i] = i*q[i]^1.5 - q[i]*(50/sum(q))^0.9\nconstraint c: 1 <= sum(q) <= a",
		"player x in ball(2, a)\nloss x = sum(sin(a*x)) + x[1]*x[2]\nlearn x with og(eta = 1/(a + t))",
		"player x in [0, a]\nloss x = log(x)",
		"player x in reals\nplayer y in reals\nloss x = a*x*y\nloss y = -x*y + y\nlearn all with ogd(eta = 0.5)",
	} {
		base := define(t, "param a = 2\n"+game)
		plan, _, err := base.Plan(t.Context())
		must(t, err)
		// A method that is seldom needed is built, once, in whichever call first needs it.
		const calls, seldom = 20, 3
		var sizes []int
		for k := range calls {
			s := base.Clone()
			must(t, s.Defs.Override("a", result.Scalar(2+float64(k)/1000)))
			_, err := s.Solve(t.Context())
			must(t, err)
			start, err := s.Point(t.Context())
			must(t, err)
			start = slices.Clone(start)
			for j := range start {
				start[j] += 0.1
			}
			must(t, s.RunFrom(t.Context(), start, session.Stop{Rounds: 60 + k, Converged: true}))
			_, err = s.Summary(t.Context())
			must(t, err)
			sizes = append(sizes, plan.Game().Graph.Len())
		}
		if sizes = slices.Compact(sizes); len(sizes) > 1+seldom {
			t.Errorf("%s\nthe graph's size was %v", game, sizes)
		}
	}
}

func define(t *testing.T, script string) *session.Session {
	statements, err := syntax.Parse(t.Context(), "test", script, result.Limits{})
	must(t, err)
	s := session.New(lower.Options{})
	for _, stmt := range statements {
		must(t, s.Define(t.Context(), stmt, nil))
	}
	return s
}
