package report

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gamesh/gamesh/result"
)

func playerOf(name string, entries ...float64) result.Player {
	actions := []result.Action{{Name: name, Value: result.Vector(entries)}}
	return result.Player{
		Name: name, Learner: "optda", Last: actions, Average: actions,
		Regret: result.Scalar(2), RegretKind: result.RegretExact, Eta: result.Scalar(0.5),
	}
}

func exampleRun() *result.Run {
	bounded := playerOf("y", 1, 2, 3, 4, 5, 6, 7)
	bounded.Regret.Bound, bounded.RegretKind = true, result.RegretBound
	return &result.Run{
		Point:  result.Point{Proved: true, Tol: 1e-8, Gap: math.Inf(1), Residual: 0.012345},
		Rounds: 100, Elapsed: 1500 * time.Microsecond, AverageGap: 0.25,
		Rate:    result.Rate{Law: result.Geometric, Value: 0.99876},
		Players: []result.Player{playerOf("x", 0.5, 1.0/3), bounded},
		Advice:  []string{"Try more rounds."},
	}
}

func summaryText(t *testing.T, r *result.Run) string {
	var text strings.Builder
	if err := Text(&text, r, Style{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestRunSummary(t *testing.T) {
	const want = `unfinished after 100 rounds (1.5 ms): not within tol = 1e-8 of an equilibrium
  gap inf   residual 0.0123   avggap 0.25   rate 0.99876^t

         learner  last           average        regret  eta
  x      optda    [0.5, 0.3333]  [0.5, 0.3333]  2       0.5
  y (7)  optda    1 to 7         1 to 7         ≤ 2     0.5

  Try more rounds.
`
	if diff := cmp.Diff(want, summaryText(t, exampleRun())); diff != "" {
		t.Error(diff)
	}
}

func TestRunSummaryStaysShort(t *testing.T) {
	r := exampleRun()
	for k := range 100 {
		r.Players = append(r.Players, playerOf(fmt.Sprint("p", k), -1.0/3e7, -1.0/7e7, -1.0/9e7, -1.0/6e7, 5))
	}
	text := summaryText(t, r)
	if strings.Count(text, "\n") > 14 || !strings.Contains(text, "and 95 more") {
		t.Errorf("got\n%s", text)
	}
	for line := range strings.Lines(text) {
		if displayWidth(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestRunJSON(t *testing.T) {
	var text strings.Builder
	if err := JSON(&text, exampleRun()); err != nil {
		t.Fatal(err)
	}
	var got map[string]any
	if err := json.Unmarshal([]byte(text.String()), &got); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"kind": "run", "status": "unfinished", "rounds": "100", "gap": "inf", "residual": "0.012345",
		"action": "map[x:[0.5 0.3333333333333333] y:[1 2 3 4 5 6 7]]", "regret": "map[x:2 y:2]", "regret_exact": "false",
	} {
		if fmt.Sprint(got[key]) != want {
			t.Errorf("%s is %v, want %s", key, got[key], want)
		}
	}
}
