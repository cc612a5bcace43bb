package lower_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

const market = `param half = 2
param n = 2*half
param a = 100
param p = 2
param cost[i in 1..n] = a/10 + i + uniform(0, 1)
param rival[i in 1..n] = 1 + i % n
param unrelated = 1
player q[i in 1..n] in [0, a]
let price = a - sum(q)
loss q[i] = cost[i]*q[i]^p - price*q[i] + q[i]*q[rival[i]]
start q = 1
`

// field returns the gradient of every variable at the start.
func field(tb testing.TB, m *lower.Model) (v []float64) {
	in := gametest.Must(m.Game.Bind(tb.Context(), m.Env))(tb)
	for _, part := range m.Game.Parts() {
		gradient := part.Array(m.Game.Gradient(part.Player, part.Variable))
		v = append(v, gametest.Must(ir.Eval(tb.Context(), in.At(in.Start), gradient))(tb)...)
	}
	return v
}

func TestChanges(t *testing.T) {
	const unchanged, rebound, recompiled = "unchanged", "rebound", "recompiled"
	for _, c := range [][2]string{
		{"param unrelated = 2", unchanged},
		{"let profit = price*q", unchanged},
		{"learn q with og", unchanged},
		{"param a = 50", rebound},
		{"param p = 3", rebound},
		{"param cost = [1, 2, 3, 4]", rebound},
		{"param rival = [3, 3, 1, 1]", rebound},
		{"param n = 4", rebound},
		{"start q = 2", rebound},
		{"param half = 3", recompiled},
		{"let a = 50", recompiled},
		{"let price = a - 2*sum(q)", recompiled},
		{"let sum(z) = 0", recompiled},
		{"constraint cap: sum(q) <= 1", recompiled},
		{"player y in reals ; loss y = y^2", recompiled},
		{"play q = 1", recompiled},
	} {
		d := load(t, market)
		before := model(t, d)
		run(t, d, c[0])
		current, after := d.Current(before), model(t, d)
		got := recompiled
		if after == before {
			got = unchanged
		} else if after.Game == before.Game {
			got = rebound
		}
		if got != c[1] || current != (got == unchanged) {
			t.Errorf("%s: the game is %s and Current is %v; want it %s", c[0], got, current, c[1])
		}
		gametest.Near(t, c[0], field(t, after), field(t, model(t, load(t, market+c[0]))), 1e-12)
	}
}

func TestDropAndReplace(t *testing.T) {
	const player = "player f: a in reals, b in reals\nloss f = a*b\nstart a = 1\nlearn f with og\n"
	for change, want := range map[string]string{
		"drop f":                             "",
		"drop b":                             "",
		"reset":                              "",
		"loss a = 1 ; drop a":                player,
		"loss z = 1 ; drop z":                player,
		"param a = 2":                        "param a = 2\n",
		"learner m { ; play x1 ; } ; drop m": player,
		"player f: b in [0, 1]":              "player f: b in [0, 1]\nloss f = a*b\nlearn f with og\n",
	} {
		if got := load(t, player+change).Script(nil); got != want {
			t.Errorf("after %s the definitions are\n%s", change, got)
		}
	}
}

func TestStructural(t *testing.T) {
	if got := model(t, load(t, market)).Structural(); !slices.Equal(got, []string{"half", "n"}) {
		t.Errorf("got %v", got)
	}
}

func TestOverride(t *testing.T) {
	d := load(t, market)
	m := model(t, d)
	set := func(name string, v result.Value) error {
		clone := d.Clone()
		if err := clone.Override(name, v); err != nil {
			return err
		}
		_, err := clone.Model(t.Context())
		return err
	}
	for want, err := range map[string]error{
		"did you mean cost?":      set("costs", result.Scalar(1)),
		"only a param":            set("price", result.Scalar(1)),
		"declared as a vector":    set("cost", result.Vector([]float64{1, 2})),
		"index 9 is out of range": set("rival", result.Scalar(9)),
		"do not fill":             set("a", result.Value{Shape: []int{2}}),
	} {
		if e, _ := err.(*result.Error); e == nil || !strings.Contains(e.Message+e.Hint, want) { //nolint:errorlint // it is never wrapped
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !d.Current(m) {
		t.Error("changing a clone changed the original")
	}
}

func TestClonesShareOneGame(t *testing.T) {
	d := load(t, market+"learn q with og(eta = 1/a)")
	m := model(t, d)
	lineup := gametest.Must(d.Lineup(t.Context(), m))(t)
	f := gametest.Must(d.Formula(t.Context(), parse(t, "floor(cost[1])")[0].(*syntax.Print).Values[0]))(t)
	var rows sync.WaitGroup
	for k := range 8 {
		rows.Go(func() {
			row := d.Clone()
			row.SetSeed(float64(k))
			if err := row.Override("a", result.Scalar(float64(10*k+10))); err != nil {
				t.Error(err)
			}
			own, fresh := model(t, row), gametest.Must(row.Refresh(t.Context(), f))(t)
			if own.Game != m.Game || fresh.Graph != f.Graph || gametest.Must(row.Lineup(t.Context(), own))(t).Plan != lineup.Plan {
				t.Error("new data was compiled again")
			}
			gametest.Near(t, "cost", gametest.Must(fresh.Eval(t.Context(), nil))(t).Data, []float64{float64(k + 2)}, 0)
		})
	}
	rows.Wait()
}

func TestDataIsHeldOnce(t *testing.T) {
	d := load(t, "param A[i in 1..9, j in 1..9] = i*j ; param B = A ; param c = 1 ; player x in simplex(9) ; loss x = c*x @ (A + B) @ x")
	seen := map[*float64]bool{}
	for _, change := range []string{"", "param c = 2", "loss x = x @ B @ x"} {
		run(t, d, change)
		for _, data := range model(t, d).Env {
			if len(data) == 81 {
				seen[&data[0]] = true
			}
		}
	}
	if len(seen) != 1 {
		t.Errorf("there are %d copies of the matrix", len(seen))
	}
}

func TestScriptReproduces(t *testing.T) {
	d := load(t, market+`import "pd.nfg"
param size = read("firms.csv", "capacity")
learner mine(eta = 0.1) {
  state z = x1 # a comment
  play z
  next z = project(z - eta*g)
}
constraint cap: sum(q) <= size[1]
learn all with og(eta = 0.5)
learn q[1..2], cap, p1 with mine
play p1 = [1, 0]`)
	kept := gametest.Must(execute(t, d, "[0.1 + 0.2, 1e300, -inf, 2^53 + 2]"))(t)
	for _, err := range []error{d.Keep("x0", kept), d.Keep("ok", run(t, d, "size > 10")), d.Override("cost", result.Scalar(3))} {
		if err != nil {
			t.Fatal(err)
		}
	}
	script := d.Script(nil)
	again := load(t, script+"run 1")
	if again.Script(nil) != script || !slices.Equal(run(t, again, "x0").Data, kept.Data) || run(t, again, "ok").Type != result.Condition {
		t.Errorf("the script\n%s\ncame back as\n%s", script, again.Script(nil))
	}
	if !model(t, again).Game.Varies() {
		t.Error("the scripted player came back as a learner")
	}
	gametest.Near(t, "field", field(t, model(t, again)), field(t, model(t, d)), 0)
	if moved := d.Script(func(_, path string) string { return "../" + path }); !strings.Contains(moved, `read("../firms.csv", "capacity")`) {
		t.Errorf("the path did not move:\n%s", moved)
	}
}

func TestSites(t *testing.T) {
	var got []string
	for _, site := range model(t, load(t, "player x in reals ; let r = sqrt(x) ; loss x = (x > 0 ? r : 0) + x^2/2 + (x > 0 ? log(x) : 0) + 1/x + 1/x")).Game.Sites {
		got = append(got, fmt.Sprint(site.Text, " ", site.Guard.Is(1)))
	}
	if want := []string{"log(x) false", "1/x true", "sqrt(x) true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCostIsLinear(t *testing.T) {
	const network = `param m = 3*n
param head[e in 1..m] = 1 + (7*e) % n
param tail[e in 1..m] = 1 + (11*e + 1) % n
param ptr[i in 1..n+1] = 3*i - 2
param lag = 2
param firms = 1..n
player x[i in 1..n] in reals
`
	for _, loss := range []string{
		"x[i]*sum(x) + x[i]*mean(x)^2",
		"x[i]*sum(j in 1..n and j != i, x[j]^2)",
		"sum(j in 1..n and j != i, x[i]*x[j])",
		"x[i]*prod(j in 1..n and j != i, x[j]) + max(j in 1..n and j != i, x[j])",
		"sum(j in 1..i, x[j])^2 + sum(j in i..n, x[j])^2 + cumsum(x)[i]^2",
		"sum(x[1..i-1])*x[i] + sum(j in 1..n and j <= i + lag, x[j])^2",
		"sum(j in i-lag..i+lag and 1 <= j <= n, tanh(x[i] - x[j]))",
		"sum(j in max(1, i-2)..min(n, i+2), tanh(x[i] - x[j]))",
		"sum(e in 1..m and head[e] == i, tanh(x[i] - x[tail[e]]))",
		"sum(e in 1..m and (head[e] == i or tail[e] == i), (x[head[e]] - x[tail[e]])^2)",
		"sum(e in ptr[i]..ptr[i+1]-1, tanh(x[i] - x[tail[e]]))",
		"x[i]*sum(j in firms and j < i, x[j])",
		"softmax(x)[i] + logsumexp(x) + norm(x)",
		"sum((x[2..n] - x[1..n-1])^2)",
	} {
		measure := func(n int) (nodes int, cost float64) {
			g := model(t, load(t, fmt.Sprintf("param n = %d\n%sloss x[i] = %s", n, network, loss))).Game
			p := g.Players[0]
			cost = ir.Cost(p.Loss, g.Gradient(p, p.Variables[0]))
			return g.Graph.Len(), cost
		}
		nodes, cost := measure(100)
		if moreNodes, moreCost := measure(1000); moreNodes > nodes+10 || moreCost > 11*cost {
			t.Errorf("%s: ten times the size takes %d nodes, from %d, and %.1f times the work", loss, moreNodes, nodes, moreCost/cost)
		}
	}
}

func TestLongChainsStayLinear(t *testing.T) {
	for _, link := range []string{"let h%d[i in 1..3] = tanh(h%d[i]) + i", "let h%d = h%[2]d + tanh(W @ h%[2]d)", "let h%d = [h%[2]d[2], h%[2]d[3], sum(h%[2]d)]"} {
		measure := func(n int) (nodes int, cost float64) {
			script := chain("param W = eye(3) ; player x in reals^3 ; let h0 = x", link, n) + fmt.Sprintf("loss x = sum(h%d)", n)
			g := model(t, load(t, script)).Game
			return g.Graph.Len(), storedWork(g.Players[0].Loss)
		}
		nodes, cost := measure(100)
		if moreNodes, moreCost := measure(400); moreNodes > 6*nodes || moreCost > 6*cost {
			t.Errorf("%s: four times the links take %d nodes, from %d, and %.1f times the work", link, moreNodes, nodes, moreCost/cost)
		}
	}
}

// storedWork counts the nodes in each tensor's body. Unlike ir.Cost, it counts
// again those that several bodies share, since each has to compute them.
func storedWork(root *ir.Node) (work float64) {
	ir.Walk(func(n *ir.Node) {
		seen := map[*ir.Node]bool{}
		var visit func(*ir.Node)
		visit = func(n *ir.Node) {
			if !seen[n] {
				seen[n] = true
				for _, arg := range n.Args {
					visit(arg)
				}
			}
		}
		if n.Tensor != nil {
			visit(n.Tensor.Body)
		}
		work += float64(len(seen))
	}, root)
	return work
}

func BenchmarkNewData(b *testing.B) {
	d := load(b, market)
	model(b, d)
	for b.Loop() {
		row := d.Clone()
		if err := row.Override("a", result.Scalar(50)); err != nil {
			b.Fatal(err)
		}
		model(b, row)
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		model(b, load(b, market))
	}
}
