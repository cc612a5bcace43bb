package learners_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

func choose(t *testing.T, name string, o learners.Options) learners.Choice {
	t.Helper()
	builtin, ok := learners.Lookup(name)
	if !ok {
		t.Fatalf("no learner %s", name)
	}
	return gametest.Must(builtin.Choose(result.Position{}, o))(t)
}

// seat returns the learner of the draft's only player.
func seat(t *testing.T, d *gametest.Draft, choices ...learners.Choice) (*play.Online, error) {
	t.Helper()
	plan, err := play.NewPlan(t.Context(), d.Game, map[*game.Player][]learners.Choice{d.Game.Players[0]: choices})
	if err != nil {
		return nil, err
	}
	return plan.Online(t.Context(), d.Bind(t))
}

// feed gives the learner each gradient in turn, and returns its next action.
func feed(t *testing.T, learner *play.Online, gradients ...[]float64) []float64 {
	t.Helper()
	for _, g := range gradients {
		if err := learner.Update(g); err != nil {
			t.Fatal(err)
		}
	}
	return learner.Play()
}

func TestFirstRoundsByHand(t *testing.T) {
	// From 0 on the reals, with gradients 1 and then 3. The optimistic steps are
	// 1, 1/√2 and 1/√6, and the others' 1, 1/√2 and 1/√11.
	r2, r6 := math.Sqrt2, math.Sqrt(6)
	for name, want := range map[string]float64{
		"optda": -7 / r6, "dsoptmd": -7 / r6, "optmd": -1 - 3/r2 - 3/r6, "md": -1 - 3/r2, "da": -4 / math.Sqrt(11), "eg": -3,
	} {
		d := gametest.New()
		d.Player("x", d.Box(math.Inf(-1), math.Inf(1)))
		learner := gametest.Must(seat(t, d, choose(t, name, learners.Options{})))(t)
		gametest.Near(t, name, feed(t, learner, []float64{1}, []float64{3}), []float64{want}, 1e-15)
	}
	// From the centre of a simplex, with gradients (0, 3, 6) and then (4, 1, 1).
	for name, want := range map[string][]float64{"rmplus": {3.0 / 9, 3.0 / 9, 3.0 / 9}, "prmplus": {0.2, 0.4, 0.4}, "ftl": {1, 0, 0}} {
		d := gametest.New()
		d.Player("x", d.Sized(game.Simplex, 1), 3)
		learner := gametest.Must(seat(t, d, choose(t, name, learners.Options{})))(t)
		gametest.Near(t, name, feed(t, learner, []float64{0, 3, 6}, []float64{4, 1, 1}), want, 1e-15)
	}
}

func TestAdaptiveNorms(t *testing.T) {
	for want, o := range map[float64]learners.Options{
		9: {}, 18 + 2.0/3: {Geometry: learners.Euclid}, 59: {Norm: learners.L2}, 49: {Norm: learners.LInf},
	} {
		d := gametest.New()
		s := d.Player("x", d.Sized(game.Simplex, 1), 3)
		learner := gametest.Must(seat(t, d, choose(t, "optda", o)))(t)
		feed(t, learner, []float64{1, 3, 7}, []float64{0, 0, 0})
		gametest.Near(t, "eta", gametest.Must(learner.Eta(t.Context(), s.Player))(t), []float64{1 / math.Sqrt(1+want)}, 1e-15)
	}
}

// Members of a family, of equal sizes or not, must learn as they would alone.
func TestMembersLearnAsTheyWouldAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	gradients := make([][]float64, 9)
	for k := range gradients {
		gradients[k] = normals(random, 6)
	}
	for _, builtin := range learners.All() {
		choice := choose(t, builtin.Name, learners.Options{})
		var want []float64
		for member, c := range []learners.Choice{learners.Default(), choice} {
			d := gametest.New()
			d.Player("x", d.Sized(game.Simplex, 2), 3)
			alone := gametest.Must(seat(t, d, c))(t)
			for _, g := range gradients {
				feed(t, alone, g[3*member:][:3])
			}
			want = append(want, alone.Play()...)
		}
		choice.Members = []int{1}
		family, ragged := gametest.New(), gametest.New()
		family.Family("x", family.Sized(game.Simplex, 2), 2, 3)
		ragged.Ragged("x", ragged.Sized(game.Simplex, 2), 2, 0, 0, 0, 1, 1, 1)
		for _, d := range []*gametest.Draft{family, ragged} {
			gametest.Near(t, builtin.Name, feed(t, gametest.Must(seat(t, d, choice))(t), gradients...), want, 1e-13)
		}
	}
}

func TestSeveralVariablesShareOneStep(t *testing.T) {
	d := gametest.New()
	q, mix := d.Player("q", d.Box(-9, 9)), d.Player("mix", d.Sized(game.Simplex, 1), 2)
	q.Player.Variables, d.Game.Players = append(q.Player.Variables, mix.Variable), d.Game.Players[:1]
	learner := gametest.Must(seat(t, d, choose(t, "da", learners.Options{})))(t)
	// The squared norms are 2² and ((9 − 5)/2)², so the second step is 1/3.
	first := 1 / (1 + math.Exp(-4.0/3))
	gametest.Near(t, "action", feed(t, learner, []float64{2, 5, 9}), []float64{-2.0 / 3, first, 1 - first}, 1e-15)
}

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for k := range v {
		v[k] = random.NormFloat64()
	}
	return v
}

func TestAnUnderflowedWeightComesBack(t *testing.T) {
	for _, name := range []string{"optda", "dsoptmd", "omwu", "mwu", "hedge", "eg"} {
		d := gametest.New()
		d.Player("x", d.Sized(game.Simplex, 1), 2)
		learner := gametest.Must(seat(t, d, choose(t, name, learners.Options{Eta: d.Const(1)})))(t)
		gametest.Near(t, name, feed(t, learner, slices.Repeat([][]float64{{1000, 0}}, 4)...), []float64{0, 1}, 0)
		gametest.Near(t, name, feed(t, learner, slices.Repeat([][]float64{{0, 1000}}, 8)...), []float64{1, 0}, 0)
	}
}

func TestAWeightUnderALogarithmStaysPositive(t *testing.T) {
	d := gametest.New()
	s := d.Player("x", d.Sized(game.Simplex, 1), 2)
	d.Game.Sites = []game.Site{{Op: ir.OpXlogx, Args: []*ir.Node{s.Action()}}}
	learner := gametest.Must(seat(t, d, choose(t, "mwu", learners.Options{Eta: d.Const(1)})))(t)
	if x := feed(t, learner, []float64{5000, 0}); !(0 < x[0] && x[0] < 1e-250) {
		t.Errorf("played %v", x)
	}
	gametest.Near(t, "after the same loss for both", feed(t, learner, []float64{0, 5000}), []float64{0.5, 0.5}, 1e-15)
}

func TestAConstantInThePayoffsChangesNothing(t *testing.T) {
	for _, name := range []string{"optda", "dsoptmd", "omwu", "hedge"} {
		var last [2][]float64
		for k, shift := range []float64{0, 1e6} {
			d, random := gametest.New(), rand.New(rand.NewPCG(5, 6))
			d.Player("x", d.Sized(game.Simplex, 1), 3)
			learner := gametest.Must(seat(t, d, choose(t, name, learners.Options{})))(t)
			for range 10000 {
				g := normals(random, 3)
				floats.Scale(0.01, g)
				floats.AddConst(shift, g)
				last[k] = feed(t, learner, g)
			}
		}
		gametest.Near(t, name, last[1], last[0], 2e-8)
	}
}

func TestRefusals(t *testing.T) {
	box := func(d *gametest.Draft) { d.Player("x", d.Box(0, math.Inf(1))) }
	corner := func(d *gametest.Draft) {
		s := d.Player("x", d.Sized(game.Simplex, 1), 2)
		s.Start = d.Param([]float64{1, 0}, s.Axes...)
	}
	for _, c := range []struct {
		learner string
		declare func(*gametest.Draft)
		eta     float64
		want    string
	}{
		{"mwu", box, 0, "needs a simplex"},
		{"rmplus", box, 0, "needs a simplex"},
		{"ftl", box, 0, "needs a bounded set"},
		{"og", box, -1, "eta must be positive"},
		{"optda", corner, 0, "an entropic learner could never move"},
		{"mwu", corner, 0, "an entropic learner could never move"},
	} {
		d, o := gametest.New(), learners.Options{}
		if c.declare(d); c.eta != 0 {
			o.Eta = d.Const(c.eta)
		}
		if _, err := seat(t, d, choose(t, c.learner, o)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.learner, err, c.want)
		}
	}
}

// arena is a set with the geometry of a learner on it, written out independently.
type arena struct {
	name       string
	set        func(*gametest.Draft) game.Set
	divergence func(p, x []float64) float64
	mirror     func(y []float64) []float64 // the point at which ∇h is y
	gradient   func(x float64) float64     // ∇h, entry by entry
	dual       func(g []float64) float64
}

func mapped(v []float64, f func(k int, v float64) float64) []float64 {
	out := make([]float64, len(v))
	for k := range v {
		out[k] = f(k, v[k])
	}
	return out
}

func arenas() []arena {
	euclid := func(name string, set func(*gametest.Draft) game.Set, project func([]float64) []float64) arena {
		return arena{name, set,
			func(p, x []float64) float64 { return math.Pow(floats.Distance(p, x, 2), 2) / 2 },
			project, func(x float64) float64 { return x }, func(g []float64) float64 { return floats.Norm(g, 2) }}
	}
	return []arena{
		euclid("box", func(d *gametest.Draft) game.Set { return d.Box(-1, 2) }, func(y []float64) []float64 {
			return mapped(y, func(_ int, v float64) float64 { return min(max(v, -1), 2) })
		}),
		euclid("ball", func(d *gametest.Draft) game.Set { return d.Sized(game.Ball, 1.5) }, func(y []float64) []float64 {
			return mapped(y, func(_ int, v float64) float64 { return v * min(1, 1.5/floats.Norm(y, 2)) })
		}),
		{"simplex", func(d *gametest.Draft) game.Set { return d.Sized(game.Simplex, 1) },
			func(p, x []float64) float64 {
				return floats.Sum(mapped(p, func(k int, v float64) float64 { return v * math.Log(v/x[k]) }))
			},
			func(y []float64) []float64 {
				return mapped(y, func(_ int, v float64) float64 { return math.Exp(v - floats.LogSumExp(y)) })
			},
			math.Log, func(g []float64) float64 { return (floats.Max(g) - floats.Min(g)) / 2 }},
	}
}

// adversaries choose a gradient once they have seen the action.
func adversaries(random *rand.Rand) map[string]func(t int, x []float64) []float64 {
	return map[string]func(int, []float64) []float64{
		"random": func(_ int, x []float64) []float64 { return normals(random, len(x)) },
		"spiteful": func(_ int, x []float64) []float64 {
			return mapped(x, func(_ int, v float64) float64 { return math.Copysign(3, v-floats.Sum(x)/float64(len(x))) })
		},
		"switching": func(t int, x []float64) []float64 {
			return mapped(x, func(k int, _ float64) float64 { return -float64(min(1, (k+t/40)%len(x))) })
		},
	}
}

// TestGuaranteesAgainstAdversaries checks the paper's energy inequality in every
// round, and the regret bound that follows from it.
func TestGuaranteesAgainstAdversaries(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, name := range []string{"optda", "dsoptmd"} {
		for _, a := range arenas() {
			for kind, adversary := range adversaries(random) {
				t.Run(fmt.Sprint(name, "/", a.name, "/", kind), func(t *testing.T) {
					for range 3 {
						comparator := a.mirror(mapped(normals(random, 4), func(_ int, v float64) float64 { return 3 * v }))
						checkGuarantees(t, name, a, adversary, comparator)
					}
				})
			}
		}
	}
}

func checkGuarantees(t *testing.T, name string, a arena, adversary func(int, []float64) []float64, p []float64) {
	d := gametest.New()
	d.Player("x", a.set(d), len(p))
	learner := gametest.Must(seat(t, d, choose(t, name, learners.Options{})))(t)
	minus := func(u, v []float64) []float64 { return floats.SubTo(make([]float64, len(u)), u, v) }
	start, last := learner.Play(), make([]float64, len(p))
	origin := mapped(start, func(_ int, v float64) float64 { return a.gradient(v) })
	// The learner's base point is mirror(dual). ψ is the Fenchel coupling for
	// optda, and for dsoptmd, whose dual point is the base's own, the divergence.
	psi := func(dual []float64) float64 {
		base := a.mirror(dual)
		normal := mapped(dual, func(k int, y float64) float64 { return y - a.gradient(base[k]) })
		return a.divergence(p, base) - floats.Dot(normal, minus(p, base))
	}
	dual, lambda, phi, regret, largest := origin, 1.0, a.divergence(p, start), 0.0, 0.0
	for round := 1; round <= 150; round++ {
		x := learner.Play()
		g := adversary(round, x)
		feed(t, learner, g)
		nextLambda := math.Hypot(lambda, a.dual(minus(g, last)))
		nextDual := mapped(dual, func(k int, y float64) float64 { return (lambda*y + (nextLambda-lambda)*origin[k] - g[k]) / nextLambda })
		base, next := a.mirror(dual), a.mirror(nextDual)
		if name == "dsoptmd" {
			nextDual = mapped(next, func(_ int, v float64) float64 { return a.gradient(v) })
		}
		paid := floats.Dot(g, minus(x, p))
		allowed := lambda*psi(dual) - paid + (nextLambda-lambda)*phi + floats.Dot(minus(g, last), minus(x, next)) -
			lambda*(a.divergence(next, x)+a.divergence(x, base))
		if energy := nextLambda * psi(nextDual); !(energy <= allowed+1e-9) {
			t.Fatalf("round %d: the energy is %g, above %g", round, energy, allowed)
		}
		regret, largest = regret+paid, max(largest, a.dual(g))
		if bound := (1+phi)*math.Sqrt(1+4*largest*largest*float64(round)) + 2*largest*largest; !(regret <= bound) {
			t.Fatalf("round %d: the regret is %g, above %g", round, regret, bound)
		}
		dual, lambda, last = nextDual, nextLambda, g
	}
}

func TestAWrittenAdaptiveRuleKeepsItsNumbers(t *testing.T) {
	d := gametest.New()
	d.Family("x", d.Box(-9, 9), 2)
	written := func(b *learners.Builder) (learners.Vector, error) {
		g, s := b.Graph, b.Spaces[0]
		z, sum := b.NewState("z", s.Array(b.Start[0])), b.NewState("sum", s.Array(g.Const(0)))
		sum.Next = g.Add(sum.Value, g.Square(b.DualNorm(b.Gradient)))
		eta := g.Recip(g.Apply(ir.OpSqrt, g.Add(g.Const(16), sum.Value)))
		z.Next = b.Project(learners.Vector{g.Sub(z.Value, g.Mul(eta, b.Gradient[0]))})[0]
		return learners.Vector{z.Value}, nil
	}
	learner := gametest.Must(seat(t, d, learners.Choice{Rule: written}))(t)
	gametest.Near(t, "x", feed(t, learner, []float64{3, 0}, []float64{1, 2}), []float64{-3.0/4 - 1.0/5, -2.0 / 4}, 1e-15)
}

func TestARuleThatLeavesItsSetIsCaught(t *testing.T) {
	d := gametest.New()
	d.Player("x", d.Box(0, 1))
	careless := func(b *learners.Builder) (learners.Vector, error) {
		z := b.NewState("z", ir.Scalar(b.Start[0]))
		z.Next = b.Graph.Sub(z.Value, b.Gradient[0])
		return learners.Vector{z.Value}, nil
	}
	learner := gametest.Must(seat(t, d, learners.Choice{Rule: careless}))(t)
	feed(t, learner, []float64{2})
	const want = "in round 2, the action of x is outside its set: -1.5 is not in [0, 1]"
	if err := learner.Update([]float64{0}); err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}
