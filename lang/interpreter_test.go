package lang_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

const bilinear = `
player x in [-4, 8]
player y in [-4, 8]
loss x = x*y
loss y = -x*y
`

func exec(t testing.TB, in *lang.Interpreter, script string) []result.Result {
	t.Helper()
	results, err := in.Exec(t.Context(), "test.game", script)
	must(t, err)
	return results
}

func eval(t *testing.T, in *lang.Interpreter, expr string) []float64 {
	t.Helper()
	v, err := in.Eval(t.Context(), expr)
	must(t, err)
	return v.Data
}

// fails returns the error that a script must end in.
func fails(t *testing.T, in *lang.Interpreter, script string) *result.Error {
	t.Helper()
	_, err := in.Exec(t.Context(), "test.game", script)
	fault, ok := errors.AsType[*result.Error](err)
	if !ok {
		t.Fatalf("%s\ngave %v, want a *result.Error", script, err)
	}
	return fault
}

func TestAScriptIsParsedBeforeAnyOfItRuns(t *testing.T) {
	in := lang.New(lang.Options{})
	if fault := fails(t, in, "param a = 1\nprint (a"); fault.Pos.Line != 2 || len(in.Names()) > 0 {
		t.Errorf("got %v, and the names %v", fault, in.Names())
	}
}

func TestResultsGoToTheHook(t *testing.T) {
	stop := errors.New("enough")
	var kinds []string
	in := lang.New(lang.Options{OnResult: func(r result.Result) error {
		if kinds = append(kinds, r.Kind()); len(kinds) == 3 {
			return stop
		}
		return nil
	}})
	results, err := in.Exec(t.Context(), "test.game", bilinear+"run 5\nsolve\nprint x\nshow")
	if !errors.Is(err, stop) || results != nil || !slices.Equal(kinds, []string{"run", "solve", "print"}) {
		t.Errorf("got %v, %v and the kinds %v", results, err, kinds)
	}
}

func TestOverride(t *testing.T) {
	in := lang.New(lang.Options{FS: fstest.MapFS{"more.game": {Data: []byte("param cost[i in 1..n] = i")}}})
	must(t, in.Override("n", "1 + 2"))
	must(t, in.Override("cost", "7"))
	exec(t, in, "param n = 100\ninclude \"more.game\"\nassert cost == [7, 7, 7]")
	exec(t, in, "param n = 2\nassert n == 2") // only the one script is overridden

	must(t, in.Override("seed", "5"))
	must(t, in.Override("a", "b*uniform(0, 1)"))
	exec(t, in, "set seed = 2\nparam a = read(\"missing.csv\")\nparam b = 2\nkeep overridden = a")
	exec(t, in, "set seed = 5\nparam a = 2*uniform(0, 1)\nassert a == overridden")

	must(t, in.Override("alpha", "1"))
	if fault := fails(t, in, "param alpka = 2"); !strings.Contains(fault.Hint, "alpka") || slices.Contains(in.Names(), "alpka") {
		t.Errorf("got %v (%s), and the names %v", fault, fault.Hint, in.Names())
	}
	if in.Override("n", "1 +") == nil || in.Override("n", "1\nreset") == nil || in.Override("n[i in 1..2]", "1") == nil {
		t.Error("a broken expression was accepted")
	}
}

func TestDataIsCopiedBothWays(t *testing.T) {
	in := lang.New(lang.Options{})
	data := []float64{1, 2}
	must(t, in.Set("v", result.Vector(data)))
	data[0] = 9
	eval(t, in, "v")[1] = 9
	exec(t, in, "print v")[0].(*result.Print).Values[0].Data[1] = 9
	exec(t, in, "assert v == [1, 2]")

	results := exec(t, in, "player x in [0, 1]\nloss x = (x - 0.5)^2\nrun 1")
	results[0].(*result.Run).Players[0].Last[0].Value.Data[0] = 9
	exec(t, in, "assert x == 0.5 and gap == 0")
	exec(t, in, "solve")[0].(*result.Solve).Action[0].Value.Data[0] = 9
	exec(t, in, "assert x == 0.5 and nash(x) == 0.5")
}

func TestSet(t *testing.T) {
	in := lang.New(lang.Options{})
	exec(t, in, "param a = 1\nplayer x in [0, 9]\nloss x = (x - a)^2\nsolve")
	must(t, in.Set("a", result.Scalar(4)))
	if fault := fails(t, in, "print x"); !strings.Contains(fault.Message, "discarded") {
		t.Error(fault)
	}
	exec(t, in, "solve\nassert abs(x - 4) < 1e-12")
	for name, v := range map[string]result.Value{
		"x": result.Scalar(1), "two words": result.Scalar(1), "": result.Scalar(1),
		"short": {Shape: []int{3}, Data: []float64{1}}, "empty": {},
	} {
		if in.Set(name, v) == nil {
			t.Errorf("Set(%q, %v) was accepted", name, v)
		}
	}
}

func TestFilesAreDeniedUnlessGranted(t *testing.T) {
	outside := t.TempDir()
	inside := filepath.Join(outside, "granted")
	must(t, os.Mkdir(inside, 0o777))
	must(t, os.WriteFile(filepath.Join(outside, "data"), []byte("1\n"), 0o666))
	root, err := os.OpenRoot(inside)
	must(t, err)
	defer func() { must(t, root.Close()) }()
	ways := []string{outside, ".."}
	if os.Symlink(outside, filepath.Join(inside, "link")) == nil {
		ways = append(ways, "link")
	}
	for _, statement := range []string{
		`print read("%s/data")`, `include "%s/data"`, `import "%s/data"`, `save to "%s/new.game"`, `save x to "%s/new.csv"`,
	} {
		script := func(way string) string { return bilinear + "run 2\n" + fmt.Sprintf(statement, filepath.ToSlash(way)) }
		if fault := fails(t, lang.New(lang.Options{}), script(outside)); !errors.Is(fault, fs.ErrPermission) {
			t.Errorf("%s with no grant: %v", statement, fault)
		}
		for _, way := range ways {
			if fault := fails(t, lang.New(lang.Options{Root: root}), script(way)); !strings.Contains(fault.Message, "escapes") {
				t.Errorf("%s by way of %s: %v", statement, way, fault)
			}
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) != 2 {
		t.Errorf("outside the granted folder there is now %v", entries)
	}
}

func TestLimits(t *testing.T) {
	files := fstest.MapFS{"data.csv": {Data: []byte("1\n2\n3\n")}, "20.game": {}}
	for k := range 20 {
		files[fmt.Sprintf("%d.game", k)] = &fstest.MapFile{Data: []byte(strings.Repeat(fmt.Sprintf("include \"%d.game\"\n", k+1), 2))}
	}
	for script, limits := range map[string]result.Limits{
		"print 1 + 2 + 3":             {ScriptBytes: 10},
		`print read("data.csv")`:      {DataBytes: 5},
		"print ones(1000)":            {ArrayElements: 999},
		"print ones(6), ones(6)":      {TotalElements: 10},
		"ones(6)\nones(6)":            {TotalElements: 10},
		`include "17.game"`:           {IncludeDepth: 3},
		`include "0.game"`:            {},
		bilinear + "run 1e9":          {Work: 1e6},
		bilinear + "run until x > 99": {Work: 1e4},

		"print sum(i in 1..1e5, j in 1..1e5, sin(i*j))": {Work: 1e6},
		"player x in reals^100\nloss x = norm(x)\nrun":  {TotalElements: 1000},
	} {
		fault := fails(t, lang.New(lang.Options{FS: files, Limits: limits}), script)
		if !errors.Is(fault, result.ErrLimit) || !strings.Contains(fault.Message, "limit") {
			t.Errorf("%s: %v", script, fault)
		}
	}
	exec(t, lang.New(lang.Options{FS: files, Limits: result.Limits{IncludeDepth: 4}}), `include "17.game"`)
}

func TestWorkBoundsAWholeScript(t *testing.T) {
	const market = "param a = 100\nplayer q[i in 1..100] in [0, 50]\npayoff q[i] = (a - sum(q) - sqrt(1 + q[i]))*q[i]\n"
	in := lang.New(lang.Options{Limits: result.Limits{Work: 3e7}})
	for _, script := range []string{
		strings.Repeat("run 10\n", 2000),
		strings.Repeat("solve\n", 2000),
		strings.Repeat("check\n", 2000),
		strings.Repeat("print sum(i in 1..1e5, sin(i))\n", 2000),
		"sweep a in 1..1e4 run 10",
		"sweep a in 1..1e4 solve",
	} {
		fault := fails(t, in, market+script)
		if !errors.Is(fault, result.ErrLimit) || !strings.Contains(fault.Message, "limit on work") || fault.Pos.Line < 4 {
			t.Errorf("%.30q: %v", script, fault)
		}
		exec(t, in, market+"run 10") // each call has the whole allowance
	}
}

func TestAnInterruptedRunContinues(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var progress result.Progress
	in := lang.New(lang.Options{OnProgress: func(p result.Progress) {
		progress = p
		cancel()
	}})
	const game = bilinear + "learn all with og(eta = 1e-3)\n"
	if _, err := in.Exec(ctx, "test.game", game+"run 1e15"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if progress.Done <= 0 || progress.Total != 1e15 || progress.Unit != "rounds" {
		t.Errorf("the progress was %+v", progress)
	}
	exec(t, in, "continue 100")
	whole := lang.New(lang.Options{})
	exec(t, whole, game+fmt.Sprint("run ", eval(t, in, "rounds")[0]))
	const state = "[x, y, avg(x), regret(y)]"
	if got, want := eval(t, in, state), eval(t, whole, state); !slices.Equal(got, want) {
		t.Errorf("got %v, and from one run %v", got, want)
	}
}

// A function of the host's holds up the fourth round until it has to be cut short.
func TestARunCutShortInMidRoundContinues(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := lang.New(lang.Options{})
	must(t, in.DefineFunction("stall", func(x []float64) float64 {
		if x[0] == 4 && ctx.Err() == nil {
			cancel()
			time.Sleep(200 * time.Millisecond)
		}
		return 1
	}, func([]float64) float64 { return 0 }))
	exec(t, in, `
		player q[i in 1..3000] in [0, 1]
		loss q[i] = (q[i] - stall(t)*mean(j in 1..3000, given(sin(i*q[j]))))^2
		set regret = "off"`)
	if _, err := in.Exec(ctx, "test.game", "run 100"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	exec(t, in, "continue 2\nassert rounds >= 5\nkeep mended = q\nrun rounds\nassert q == mended")
}

type panicky struct{}

func (panicky) Play() []float64  { return []float64{0} }
func (panicky) Update([]float64) { panic("boom") }

func TestPanicsBecomeErrors(t *testing.T) {
	boom := func([]float64) float64 { panic("boom") }
	for _, script := range []string{
		"print boom(1)", "param a = boom(2)\nprint a", "show",
		"loss x = boom(x)\nrun 10", "loss x = boom(x)\nsolve", "loss x = boom(x)\ncheck", "loss x = boom(x)\nprint gap",
		"learn x with panicky\nrun 10", "run 10 until boom(x) > 0",
		"param a = 1\nloss x = a*boom(x)\nsweep a in 1..50 run 10 report x",
		"loss x = boom(x)\ncompare og, md run 10",
		"player z[i in 1..1e5] in [0, 1]\nloss z[i] = boom(z[i])\nrun 10",
	} {
		in := lang.New(lang.Options{OnResult: func(r result.Result) error {
			if r.Kind() == "show" {
				panic("boom")
			}
			return nil
		}})
		must(t, in.DefineFunction("boom", boom, boom))
		must(t, in.DefineLearner("panicky", func(learners.Seat) (learners.Learner, error) { return panicky{}, nil }))
		fault := fails(t, in, bilinear+script)
		if cause, ok := errors.AsType[*result.PanicError](fault); !ok || cause.Value != "boom" || fault.Pos.Line == 0 {
			t.Errorf("%s: %v", script, fault)
		}
		exec(t, in, "reset"+bilinear+"run 10")
	}
}

// A function of two arguments, whose second derivatives solve has to estimate.
func TestHostFunctionMatchesItsFormula(t *testing.T) {
	in := lang.New(lang.Options{})
	must(t, in.DefineFunction("share",
		func(x []float64) float64 { return x[0] / (x[0] + x[1]) },
		func(x []float64) float64 { return x[1] / ((x[0] + x[1]) * (x[0] + x[1])) },
		func(x []float64) float64 { return -x[0] / ((x[0] + x[1]) * (x[0] + x[1])) },
	))
	exec(t, in, `
		player e[i in 1..4] in [0.01, 50]
		payoff e[i] = 16*share(e[i], sum(e) - e[i]) - e[i]
		solve
		assert status == "converged" and abs(e - 3) < 1e-9
		run 50
		keep hosted = e
		payoff e[i] = 16*e[i]/sum(e) - e[i]
		run 50
		assert abs(e - hosted) < 1e-9`)
}

func BenchmarkSmallScript(b *testing.B) {
	for b.Loop() {
		exec(b, lang.New(lang.Options{}), cournot+"run until converged\nprint price")
	}
}
