package lang_test

import (
	"fmt"
	"testing"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// setSamples has a set of each kind, with its nearest point to [3, -1, 1].
var setSamples = map[string]struct{ set, nearest string }{
	"box":     {"[0, 2]^3", "[2, 0, 1]"},
	"reals":   {"reals^3", "[3, -1, 1]"},
	"simplex": {"simplex(3, 5)", "[3.5, 0, 1.5]"},
	"budget":  {"budget(3, 3)", "[2.5, 0, 0.5]"},
	"ball":    {"ball(3, 2)", "[6, -2, 2]/sqrt(11)"},
}

// Learners, best replies, solve and check use different methods of a set. A new
// kind fails here until it has a sample and all four get that right.
func TestEveryPartKnowsEverySet(t *testing.T) {
	parts := map[string]string{
		"learners":     "run 3000\nassert norm(x - nearest) < 1e-6",
		"best replies": "assert abs(gap - (loss(x) - sum((nearest - target)^2))) < 1e-6",
		"solve":        "solve\nassert norm(x - nearest) < 1e-6\nassert status == \"converged\"",
	}
	for _, kind := range syntax.SetNames() {
		sample, ok := setSamples[kind]
		if !ok {
			t.Fatalf("setSamples has no %s", kind)
		}
		game := fmt.Sprintf("param target = [3, -1, 1]\nparam nearest = %s\nplayer x in %s\n", sample.nearest, sample.set)
		for part, script := range parts {
			if _, err := lang.New(lang.Options{}).Exec(t.Context(), part, game+"loss x = sum((x - target)^2)\n"+script); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
		}
		if err := startAtWitnesses(t, game+"loss x = -sum(x^2)"); err != nil {
			t.Errorf("%s: check: %v", kind, err)
		}
	}
}

// startAtWitnesses fails unless the points by which check refutes the convexity of
// x's loss are in the set, which a start must be.
func startAtWitnesses(t *testing.T, game string) error {
	in := lang.New(lang.Options{})
	results, err := in.Exec(t.Context(), "game", game+"\ncheck")
	if err != nil {
		return err
	}
	witnesses := results[0].(*result.Check).Losses[0].Witness
	if len(witnesses) == 0 {
		return fmt.Errorf("no witness for %q", game)
	}
	for _, w := range witnesses {
		if err := in.Set("witness", w.Values[0]); err != nil {
			return err
		}
		if _, err := in.Exec(t.Context(), "start", "start x = witness"); err != nil {
			return err
		}
	}
	return nil
}
