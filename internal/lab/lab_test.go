package lab_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// In cournot each of n firms makes a/(n+1) at the equilibrium.
const cournot = `
param n = 3
param a = 12
player q[i in 1..n] in [0, 50]
payoff q[i] = (a - sum(q))*q[i]
`

// In rotation, ogd(eta = h) turns (x, y) by atan(h) and stretches it by √(1+h²).
const rotation = `
param h = 0.1
player x in reals
player y in reals
loss x = x*y
loss y = -x*y
start x = 1, y = 0
learn all with ogd(eta = h)
`

func last[R result.Result](t *testing.T, options lang.Options, script string) R {
	t.Helper()
	results, err := lang.New(options).Exec(context.Background(), "test.game", script)
	if err != nil {
		t.Fatal(err)
	}
	return results[len(results)-1].(R)
}

func table(t *testing.T, script string) *result.Table {
	t.Helper()
	return last[*result.Table](t, lang.Options{}, script)
}

func column(t *testing.T, table *result.Table, name string) result.Column {
	t.Helper()
	k := slices.IndexFunc(table.Columns, func(c result.Column) bool { return c.Name == name })
	if k < 0 {
		t.Fatalf("no column %s in %v", name, table.Columns)
	}
	return table.Columns[k]
}

func near(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-7, 1e-9), cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func TestSweepSolvesEachCombination(t *testing.T) {
	got := table(t, cournot+"sweep n in 1..2, a in 6*(1..n) solve report q, sum(q)")
	near(t, "a", column(t, got, "a").Data, 6, 6, 12)
	near(t, "q[1]", column(t, got, "q[1]").Data, 3, 2, 4)
	near(t, "q[2]", column(t, got, "q[2]").Data, math.NaN(), 2, 4)
	near(t, "last column", got.Columns[len(got.Columns)-1].Data, 3, 4, 8)
}

func TestBatchedRowsMatchTheClosedForm(t *testing.T) {
	got := table(t, rotation+"sweep h in linspace(0.001, 0.1, 333) run 51 report x^2 + y^2")
	var want []float64
	for _, h := range column(t, got, "h").Data {
		want = append(want, math.Pow(1+h*h, 50))
	}
	near(t, "radius", column(t, got, "x^2 + y^2").Data, want...)
}

func TestRowsOfDifferentLengths(t *testing.T) {
	got := table(t, rotation+"param T = 1\nsweep h in 1..4, T in [2, 3] run T report x^2 + y^2, rounds")
	near(t, "radius", column(t, got, "x^2 + y^2").Data, 2, 4, 5, 25, 10, 100, 17, 289)
}

func TestCompareChangesNothing(t *testing.T) {
	in := lang.New(lang.Options{})
	results, err := in.Exec(context.Background(), "", rotation+`run 2
		compare y with ogd(eta = 1), ogd(eta = 2) run 2 report [x, y]
		print y
		continue 1
		print y`)
	if err != nil {
		t.Fatal(err)
	}
	compared := results[1].(*result.Table)
	near(t, "y", column(t, compared, "y").Data, 1, 2)
	if got := column(t, compared, "learner").Text; !slices.Equal(got, []string{"ogd(eta = 1)", "ogd(eta = 2)"}) {
		t.Errorf("learners %q", got)
	}
	near(t, "y afterwards", results[2].(*result.Print).Values[0].Data, 0.1)
	near(t, "y continued", results[4].(*result.Print).Values[0].Data, 0.2)
}

func TestFailedRowsLeaveTheRest(t *testing.T) {
	const game = "param a = 1\nparam top = 9\nplayer x in [0, top]\nloss x = (x - sqrt(a))^2\nlearn x with ogd(eta = 0.25)\n"
	for _, body := range []string{"solve", "run 200", "run"} {
		got := table(t, game+"sweep top in [-1, 9], a in [4, -1, 9, 16] "+body+" report x")
		nan := math.NaN()
		near(t, body, column(t, got, "x").Data, nan, nan, nan, nan, 2, nan, 3, 4)
		if len(got.Failures) != 5 || result.Status(column(t, got, "status").Data[5]) != result.Failed {
			t.Errorf("%s: failures %v", body, got.Failures)
		}
	}
}

func TestShardsAndCoresAgreeToTheBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const game = cournot + "param c = uniform(0, 1, n)\npayoff q[i] = (a - c[i] - sum(q))*q[i]\nset noise = 0.1\n"
	for _, sweep := range []string{
		"sweep n in [2, 5], a in 10..29, seed in 1..9 compare optda, og(eta = 0.1) run 40 report q, gap",
		"sweep a in 10..14 solve",
	} {
		runtime.GOMAXPROCS(1)
		whole := table(t, game+sweep)
		runtime.GOMAXPROCS(4)
		joined := make([]result.Column, len(whole.Columns))
		for k := range 7 {
			for j, c := range last[*result.Table](t, lang.Options{Shard: lang.Shard{Index: k + 1, Count: 7}}, game+sweep).Columns {
				joined[j] = result.Column{Name: c.Name, Type: c.Type, Data: append(joined[j].Data, c.Data...), Text: append(joined[j].Text, c.Text...)}
			}
		}
		if diff := cmp.Diff(whole.Columns, joined, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%s: %s", sweep, diff)
		}
	}
}

func TestInterruptionKeepsFinishedRows(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	in := lang.New(lang.Options{OnProgress: func(p result.Progress) {
		if p.Done == 1 {
			cancel()
		}
	}})
	results, err := in.Exec(ctx, "", cournot+"param T = 1\nsweep T in [5, 1e15] run T")
	if !errors.Is(err, context.Canceled) || len(results) != 1 {
		t.Fatalf("got %v, %v", results, err)
	}
	if got := results[0].(*result.Table); got.Rows != 1 || got.Planned != 2 {
		t.Errorf("kept %d of %d rows", got.Rows, got.Planned)
	}
}

func TestMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for script, want := range map[string]string{
		"sweep b in 1..2 solve":                                "no param named b",
		"sweep a in 1..2, a in 1..2 solve":                     "twice",
		"sweep a in 2..1 solve":                                "nothing to sweep",
		"sweep a in 1..2000, n in 1..2000 solve":               "limit",
		"sweep a in 1..1000 solve report zeros(1e6)":           "limit",
		"run 1\nsave zeros(3e6) to \"t.csv\"":                  "limit",
		"sweep a in 1..2 solve report qq":                      "qq",
		"sweep a in 1..2 solve report avg(q)":                  "describes a run",
		"compare optda, optdaa run 5":                          "optdaa",
		"plot gap":                                             "no run to plot",
		"run 5\nparam a = 1\nplot gap":                         "discarded",
		"sweep a in 1..2 solve\nparam n = 2\nplot gap":         "has changed",
		"sweep a in 1..2 solve\nplot gap against t":            "no rounds",
		"run 5\nplot q against q[1..2]":                        "shape",
		"run 5\nplot gap to \"gap.jpg\"":                       ".svg, .png or .pdf",
		"save to \"t.csv\"":                                    "no table",
		"run 5\nsave q every 0 to \"t.csv\"":                   "whole number",
		"run 5\nsave q to \"missing/t.csv\"":                   "cannot write",
		"sweep a in 1..2 solve\nsave to \"t.xlsx\"":            "CSV",
		"run 5\nsweep a in 1..2 solve\nsave q[9] to \"t.csv\"": "9",
	} {
		_, err := lang.New(lang.Options{AllFiles: true}).Exec(context.Background(), "", cournot+script)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", script, err, want)
		}
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func saved(t *testing.T, path string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestSaveReplaysTheRun(t *testing.T) {
	t.Chdir(t.TempDir())
	final := last[*result.Print](t, lang.Options{AllFiles: true}, rotation+`param h = 1
		run 3
		save [x, y], -prev(y), x > 0 to "all.csv"
		param h = 0.001
		set noise = 0.5
		run 20000
		continue 1
		learn all with optda
		save t, x every 2 to "some.csv"
		print x`)
	want := [][]string{{"t", "x", "y", "'-prev(y)", "x > 0"}, {"1", "1", "0", "0", "TRUE"}, {"2", "1", "1", "0", "TRUE"}, {"3", "0", "2", "-1", "FALSE"}}
	if diff := cmp.Diff(want, saved(t, "all.csv")); diff != "" {
		t.Error(diff)
	}
	some := saved(t, "some.csv")
	end := []string{"20001", strconv.FormatFloat(final.Values[0].Data[0], 'g', -1, 64)}
	if len(some) != 10002 || some[1][0] != "2" || !slices.Equal(some[10001], end) {
		t.Errorf("%d lines from %v to %v, want the last to be %v", len(some), some[1], some[len(some)-1], end)
	}
}

func TestBoundsAreMarked(t *testing.T) {
	t.Chdir(t.TempDir())
	const script = cournot + "set regret = \"bound\"\nrun 9\nsave regret(q) to \"run.csv\"\ncompare optda run 9 report regret(q)\nsave to \"table.csv\"\nplot regret(q)"
	plot := last[*result.Plot](t, lang.Options{AllFiles: true}, script)
	for _, label := range []string{saved(t, "run.csv")[0][1], saved(t, "table.csv")[0][2], plot.Y.Label} {
		if !strings.HasSuffix(label, " (upper bound)") {
			t.Errorf("%q is not marked as a bound", label)
		}
	}
}

func TestShardsWriteTheirOwnFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	figure := func(w io.Writer, format string, _ *result.Plot) error { _, err := fmt.Fprint(w, format); return err }
	options := lang.Options{AllFiles: true, Figure: figure, Shard: lang.Shard{Index: 2, Count: 10}}
	last[*result.Saved](t, options, cournot+"sweep a in 1..20 solve report a\nplot q to \"q.SVG\"\nsave to \"t.csv\"")
	if got := saved(t, "t.02-of-10.csv"); len(got) != 3 || got[1][0] != "3" || saved(t, "q.02-of-10.SVG")[0][0] != "svg" {
		t.Errorf("got %v", got)
	}
}

func BenchmarkSweep(b *testing.B) {
	for b.Loop() {
		if _, err := lang.New(lang.Options{}).Exec(context.Background(), "", cournot+"sweep a in 1..1000 run 10000 report sum(q)"); err != nil {
			b.Fatal(err)
		}
	}
}
