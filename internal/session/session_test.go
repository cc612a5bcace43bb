package session_test

import (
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
	statements, err := syntax.Parse(t.Context(), "test", script, syntax.Limits{Bytes: 1000, Nesting: 10})
	must(t, err)
	base := session.New(lower.Options{})
	for _, stmt := range statements {
		must(t, base.Define(t.Context(), stmt, nil))
	}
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
