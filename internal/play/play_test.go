package play_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// bilinear returns the game a·x·y on a box, from (4, 4), and its parameter a.
func bilinear(lo, hi float64) (*gametest.Draft, *ir.Var) {
	d := gametest.New()
	x, y, a := d.Player("x", d.Box(lo, hi)), d.Player("y", d.Box(lo, hi)), d.Param([]float64{1})
	x.Start, y.Start = d.Const(4), d.Const(4)
	x.Player.Loss = d.Mul(a, d.Mul(x.Action(), y.Action()))
	y.Player.Loss = d.Neg(x.Player.Loss)
	return d, a.Var
}

func builtin(tb testing.TB, name string, eta *ir.Node) learners.Choice {
	b, _ := learners.Lookup(name)
	return gametest.Must(b.Choose(result.Position{}, learners.Options{Eta: eta}))(tb)
}

// planAll gives every player the same choices.
func planAll(tb testing.TB, d *gametest.Draft, choices ...learners.Choice) *play.Plan {
	all := map[*game.Player][]learners.Choice{}
	for _, p := range d.Game.Players {
		all[p] = choices
	}
	return gametest.Must(play.NewPlan(tb.Context(), d.Game, all))(tb)
}

func run(tb testing.TB, plan *play.Plan, in *game.Instance, settings play.Settings, stretches ...int) *play.Run {
	tb.Helper()
	r := gametest.Must(plan.Start(tb.Context(), in, settings))(tb)
	for _, n := range stretches {
		if err := r.Advance(tb.Context(), n); err != nil {
			tb.Fatal(err)
		}
	}
	return r
}

// everything is all that can be read of a run.
func everything(t *testing.T, r *play.Run) []any {
	p := r.Instance.Game.Players[0]
	return []any{r.Rounds(), r.Last(), r.Average(), r.Total(r.Last()), r.Paid(p), gametest.Must(r.Eta(t.Context(), p))(t), r.Samples(), r.Snapshots()}
}

func TestRunMatchesAPlainLoop(t *testing.T) {
	clip := func(v float64) float64 { return min(max(v, -4), 8) }
	var x, sum, total, last, paid, eta [2]float64
	drift := [2]float64{1, 1}
	for range 100 {
		for i := range x {
			eta[i] = 1 / math.Sqrt(drift[i])
			x[i] = clip(clip(4-eta[i]*total[i]) - eta[i]*last[i])
		}
		for i, g := range []float64{x[1], -x[0]} {
			drift[i] += (g - last[i]) * (g - last[i])
			sum[i], total[i], paid[i], last[i] = sum[i]+x[i]/100, total[i]+g, paid[i]+g*x[i], g
		}
	}
	d, _ := bilinear(-4, 8)
	r, first := run(t, planAll(t, d), d.Bind(t), play.Settings{Regret: true}, 100), d.Game.Players[0]
	gametest.Near(t, "last", r.Last(), x[:], 1e-10)
	gametest.Near(t, "average", r.Average(), sum[:], 1e-10)
	gametest.Near(t, "total", r.Total(r.Last()), total[:], 1e-10)
	gametest.Near(t, "paid", r.Paid(first), paid[:1], 1e-10)
	gametest.Near(t, "eta", gametest.Must(r.Eta(t.Context(), first))(t), eta[:1], 1e-10)
}

func TestContinuingIsOneLongerRun(t *testing.T) {
	d, _ := bilinear(-4, 8)
	plan, in, noisy := planAll(t, d), d.Bind(t), play.Settings{Regret: true, Noise: 0.5, Seed: 3}
	whole, parts := run(t, plan, in, noisy, 9000), run(t, plan, in, noisy, 1, 1, 700, 2298, 6000)
	if diff := cmp.Diff(everything(t, whole), everything(t, parts)); diff != "" {
		t.Error(diff)
	}
	// Noise stays out of the sums: the total of x's gradients is the total of y's actions.
	gametest.Near(t, "total", whole.Total(whole.Last())[:1], []float64{9000 * whole.Average()[1]}, 1e-9)
	noisy.Seed++
	if slices.Equal(run(t, plan, in, noisy, 9000).Last(), whole.Last()) {
		t.Error("the seed has no effect")
	}
}

func TestSamplesAreTheActionsOfTheirRounds(t *testing.T) {
	d, _ := bilinear(-4, 8)
	r := run(t, planAll(t, d, builtin(t, "og", d.Const(0.7))), d.Bind(t), play.Settings{}, 20000)
	var actions [][]float64
	if err := r.Replay(t.Context(), func(_ int, x []float64) error { actions = append(actions, slices.Clone(x)); return nil }); err != nil {
		t.Fatal(err)
	}
	odd := 0
	for _, s := range slices.Concat(r.Samples(), r.Snapshots()) {
		gametest.Near(t, "sample", s.X, actions[s.Round-1], 0)
		odd += s.Round % 2
	}
	if n := len(r.Samples()); n < 1024 || n > 2048 || odd < n/3 || odd > 2*n/3 || len(actions) != 20000 {
		t.Errorf("%d samples of %d rounds, %d of them odd", n, len(actions), odd)
	}
}

func TestPeaksSeeAnEntryThatIsNotWatched(t *testing.T) {
	const rising = 77
	d, slope := gametest.New(), make([]float64, 1000)
	slope[rising] = -1
	x := d.Family("x", d.Box(math.Inf(-1), math.Inf(1)), len(slope))
	x.Player.Loss = d.Mul(d.Param(slope, x.Axes...), x.Action())
	r := run(t, planAll(t, d, builtin(t, "ogd", d.Const(1))), d.Bind(t), play.Settings{}, 3000)
	if slices.Contains(r.Watched(), rising) || len(r.Peaks()) < 32 {
		t.Fatalf("%d peaks, watching %v", len(r.Peaks()), r.Watched())
	}
	for _, peak := range r.Peaks() {
		gametest.Near(t, "peak", peak.X, []float64{float64(peak.Round - 1)}, 0)
	}
}

func TestRegretDoesNotDriftAtRest(t *testing.T) {
	d := gametest.New()
	x := d.Player("x", d.Box(0.7, 1))
	x.Start, x.Player.Loss = d.Const(0.7), d.Mul(d.Const(1e6/3), x.Action())
	r := run(t, planAll(t, d), d.Bind(t), play.Settings{Regret: true}, 200000)
	if regret := r.Paid(x.Player)[0] - 0.7*r.Total(r.Last())[0]; math.Abs(regret) > 1e-4 {
		t.Errorf("the regret of the best action is %g", regret)
	}
}

func TestAScriptedPlayerSeesTheRoundBefore(t *testing.T) {
	d := gametest.New()
	x := d.Player("x", d.Box(0, 20))
	x.Player.Role, x.Start, x.Previous = game.Scripted, d.Const(1), d.NewVar("prev")
	x.Script = d.Add(x.At(x.Previous), d.Input(d.Game.Round))
	r := run(t, planAll(t, d), d.Bind(t), play.Settings{}, 5)
	gametest.Near(t, "x", r.Last(), []float64{16}, 0)
	const want = "in round 6, the action of x is outside its set: 22 is not in [0, 20]"
	if err := r.Advance(t.Context(), 1000); err == nil || err.Error() != want || r.Intact() {
		t.Errorf("got %v, want %q", err, want)
	}
}

// walk returns a game in which x falls by 1 a round from 500, under a further
// loss op(x) that is too small to matter.
func walk(t *testing.T, op ir.Op, lo float64) (*play.Plan, *game.Instance) {
	d := gametest.New()
	x := d.Player("x", d.Box(lo, 500))
	x.Start, x.Player.Loss = d.Const(500), d.Add(x.Action(), d.Mul(d.Const(1e-30), d.Apply(op, d.Add(x.Action(), d.Const(0.5)))))
	d.Game.Sites = []game.Site{{Text: "f(x + 0.5)", Op: op, Args: []*ir.Node{d.Add(x.Action(), d.Const(0.5))}, Guard: d.Const(1)}}
	return planAll(t, d, builtin(t, "ogd", d.Const(1))), d.Bind(t)
}

func TestAFailureIsFoundInItsVeryRound(t *testing.T) {
	for _, c := range []struct {
		op   ir.Op
		lo   float64
		want string
	}{
		{ir.OpLog, -9, "the loss of x is undefined in round 502, at x = -1: f(x + 0.5) is log(-0.5)"},
		{ir.OpSqrt, -0.5, "the gradient of x is undefined in round 502, at x = -0.5: f(x + 0.5) is sqrt(0), where its slope is not finite"},
	} {
		plan, in := walk(t, c.op, c.lo)
		if r := run(t, plan, in, play.Settings{}, 501); r.Stopped() {
			t.Errorf("failed in a round that was not played: %v", r.Failure())
		}
		r := run(t, plan, in, play.Settings{}, 100000)
		if r.Failure() == nil || r.Failure().Message != c.want || r.Rounds() != 502 || r.Overflowed() {
			t.Errorf("after %d rounds got %v, want %q", r.Rounds(), r.Failure(), c.want)
		}
	}
}

func TestOverflowIsNoFailure(t *testing.T) {
	d, _ := bilinear(math.Inf(-1), math.Inf(1))
	r := run(t, planAll(t, d, builtin(t, "ogd", d.Const(2))), d.Bind(t), play.Settings{}, 10000)
	if peak := numeric.Peak(r.Last()); !r.Overflowed() || r.Failure() != nil || !(peak > 1e300) || math.IsInf(peak, 0) {
		t.Errorf("overflowed: %t, failure: %v, at %v", r.Overflowed(), r.Failure(), r.Last())
	}
}

func TestAScheduleMustStayPositive(t *testing.T) {
	d, _ := bilinear(-4, 8)
	r := run(t, planAll(t, d, builtin(t, "og", d.Sub(d.Const(10), d.Input(d.Game.Round)))), d.Bind(t), play.Settings{}, 9)
	if err := r.Advance(t.Context(), 5); err == nil || !strings.Contains(err.Error(), "it is 0 in round 10") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptedRunGoesOn(t *testing.T) {
	d, _ := bilinear(-4, 8)
	plan, in := planAll(t, d, builtin(t, "og", d.Const(0.7))), d.Bind(t)
	r := run(t, plan, in, play.Settings{})
	ctx, cancel := context.WithCancel(t.Context())
	r.Progress = func(int, []float64) { cancel() }
	if err := r.Advance(ctx, 1<<50); !errors.Is(err, context.Canceled) || !r.Intact() {
		t.Fatalf("got %v", err)
	}
	gametest.Near(t, "last", r.Last(), run(t, plan, in, play.Settings{}, r.Rounds()).Last(), 0)
}

func TestWorkIsLimited(t *testing.T) {
	d, _ := bilinear(-4, 8)
	r := run(t, planAll(t, d), d.Bind(t), play.Settings{Limits: result.Limits{Work: 1e6}}, 10)
	if err := r.Advance(t.Context(), 1e6); !errors.Is(err, result.ErrLimit) || !r.Intact() {
		t.Errorf("got %v", err)
	}
}

func TestNewParametersBuildNothing(t *testing.T) {
	d := gametest.New()
	x, a := d.Ragged("x", d.Sized(game.Simplex, 1), 2, 0, 0, 1, 1), d.Param([]float64{1})
	x.Start, x.Player.Loss = d.Const(0.5), x.PerMember(ir.OpAdd, d.Div(x.Action(), d.Add(a, x.Action())))
	plan := planAll(t, d)
	run(t, plan, d.Bind(t), play.Settings{Regret: true}, 10)
	nodes := d.Len()
	d.Env[a.Var] = []float64{2}
	if run(t, plan, d.Bind(t), play.Settings{Regret: true}, 10); d.Len() != nodes {
		t.Errorf("the graph grew from %d nodes to %d", nodes, d.Len())
	}
}

func TestABatchIsItsRowsAlone(t *testing.T) {
	d, a := bilinear(-4, 8)
	plan := planAll(t, d)
	var rows []play.Row
	for k, value := range []float64{1, 0.5, math.NaN(), 2} {
		in := gametest.Must(d.Game.Bind(t.Context(), ir.Env{a: {value}}))(t)
		in = gametest.Must(in.From(t.Context(), []float64{float64(k), 1}))(t)
		rows = append(rows, play.Row{Instance: in, Settings: play.Settings{Regret: true, Noise: 0.1, Seed: float64(k)}})
	}
	batch := gametest.Must(plan.Batch(t.Context(), rows))(t)
	if err := batch.Advance(t.Context(), 40); err != nil {
		t.Fatal(err)
	}
	for k, row := range rows {
		got, want := gametest.Must(batch.Run(t.Context(), k))(t), run(t, plan, row.Instance, row.Settings, 50)
		if err := got.Advance(t.Context(), 10); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(everything(t, want), everything(t, got), cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("row %d: %s", k, diff)
		}
		if failed := got.Failure() != nil; failed != (k == 2) {
			t.Errorf("row %d: failure %v", k, got.Failure())
		}
	}
}

// descent is gradient descent as a host would write it.
type descent struct{ learners.Seat }

func (l descent) Play() []float64 { return l.Start }

func (l descent) Update(g []float64) {
	floats.AddScaled(l.Start, -0.25, g)
	l.Project(l.Start)
}

func TestAHostsLearnerPlaysLikeABuiltInOne(t *testing.T) {
	d := gametest.New()
	x := d.Family("x", d.Sized(game.Budget, 1), 3, 2)
	crowd := d.Sum(x.Action(), x.Axes[0])
	x.Player.Loss = d.Sum(d.Mul(x.Action(), d.Sub(crowd, d.Param([]float64{2, 3}, x.Axes[1]))), x.Axes[1])
	seated := 0
	host := learners.Choice{Members: []int{0, 2}, Host: func(s learners.Seat) (learners.Learner, error) { seated++; return descent{s}, nil }}
	ogd := builtin(t, "ogd", d.Const(0.25))
	ogd.Members = host.Members
	got, want := run(t, planAll(t, d, host), d.Bind(t), play.Settings{}, 3, 4), run(t, planAll(t, d, ogd), d.Bind(t), play.Settings{}, 7)
	gametest.Near(t, "last", got.Last(), want.Last(), 1e-14)
	gametest.Near(t, "average", got.Average(), want.Average(), 1e-14)
	again := gametest.Must(got.Rewind(t.Context()))(t)
	if err := again.Advance(t.Context(), 7); err != nil || seated != 2 {
		t.Fatalf("error %v, with %d learners made", err, seated)
	}
	gametest.Near(t, "replayed", again.Last(), got.Last(), 0)
}

func BenchmarkRound(b *testing.B) {
	d, _ := bilinear(-4, 8)
	run(b, planAll(b, d, builtin(b, "og", d.Const(0.7))), d.Bind(b), play.Settings{}, b.N)
}

func BenchmarkReplay(b *testing.B) {
	d, _ := bilinear(-4, 8)
	r := run(b, planAll(b, d, builtin(b, "og", d.Const(0.7))), d.Bind(b), play.Settings{}, b.N)
	b.ResetTimer()
	if err := r.Replay(b.Context(), func(int, []float64) error { return nil }); err != nil {
		b.Fatal(err)
	}
}
