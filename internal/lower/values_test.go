package lower_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

const arrays = "param v = [10, 20, 30, 40] ; param A = [[1, 2, 3], [4, 5, 6]] ; param n = 4 ; "

// decode reads an expected value from JSON, which owes nothing to this package.
func decode(t *testing.T, text string) (v result.Value) {
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	var walk func(node any, depth int)
	walk = func(node any, depth int) {
		switch node := node.(type) {
		case float64:
			v.Data = append(v.Data, node)
		case bool:
			v.Data, v.Type = append(v.Data, map[bool]float64{true: 1}[node]), result.Condition
		case []any:
			if len(v.Shape) == depth {
				v.Shape = append(v.Shape, len(node))
			}
			for _, child := range node {
				walk(child, depth+1)
			}
		}
	}
	walk(tree, 0)
	return v
}

func checkValues(t *testing.T, prefix string, cases [][2]string) {
	for _, c := range cases {
		t.Run(c[0], func(t *testing.T) {
			got, want := run(t, newDefs(result.Limits{}), prefix+c[0]), decode(t, c[1])
			if !slices.Equal(got.Shape, want.Shape) || got.Type != want.Type {
				t.Fatalf("got %+v, want %+v", got, want)
			}
			gametest.Near(t, "value", got.Data, want.Data, 1e-12)
		})
	}
}

func TestOperatorsAndFunctions(t *testing.T) {
	checkValues(t, arrays, [][2]string{
		{"-2^2 + 2^-1 + 2**3", "4.5"},
		{"[-7 % 3, 7 % -3]", "[2, -2]"},
		{"1 - v/10", "[0, -1, -2, -3]"},
		{"A @ [1, 0, 1]", "[4, 10]"},
		{"[1, 1] @ A", "[5, 7, 9]"},
		{"A @ transpose(A)", "[[14, 32], [32, 77]]"},
		{"[1, 2] @ A @ [1, 0, 0] + dot(v, v)", "3009"},
		{"let B = [[1, 2], [3, 4]] ; B @ B - transpose(B)", "[[6, 7], [13, 18]]"},
		{"outer([1, 2], [1, 10])", "[[1, 10], [2, 20]]"},
		{"15 < v <= 30", "[false, true, true, false]"},
		{"not (n > 3) or true and n != 4", "false"},
		{"v > 15 ? v : 0", "[0, 20, 30, 40]"},
		{"n > 1 ? n == 4 : false", "true"},
		{"sum(v > 15)", "3"},
		{"[all(v > 5), all(v > 15), any(v > 35), any(j in 1..3, v[j] > 35)]", "[true, false, true, false]"},
		{`"cycling" == "cycling"`, "true"},
		{"[sum(A), prod(A), mean(A), min(A), max(A)]", "[21, 720, 3.5, 1, 6]"},
		{"max(v, 25)", "[25, 25, 30, 40]"},
		{"min(v, 25, 60 - v)", "[10, 20, 25, 20]"},
		{"clip(v, 15, 35)", "[15, 20, 30, 35]"},
		{"[norm([3, -4]), norm([3, -4], 1), norm([3, -4], inf), norm([3, 4, 5], 3), norm(-2)]", "[5, 7, 4, 6, 2]"},
		{"logsumexp([1000, 1000]) - log(2)", "1000"},
		{"softmax([1000, 1000 + log(3)])", "[0.25, 0.75]"},
		{"cumsum(v)", "[10, 30, 60, 100]"},
		{"[len(v), len(A), len(A, 2), len([])]", "[4, 2, 3, 0]"},
		{"eye(2) + ones(2, 2) + zeros(2, 2)", "[[2, 1], [1, 2]]"},
		{"diag(diag([2, 3]) + 1)", "[3, 4]"},
		{"linspace(0, 1, 11)[4] == 0.3", "true"},
		{"linspace(2, 3, 1)", "[2]"},
		{"xlogx(0)", "0"},
		{`read("firms.csv", "COST") @ read("firms.csv")[:, 2]`, "170"},
	})
}

func TestArraysAndBinders(t *testing.T) {
	checkValues(t, arrays, [][2]string{
		{"A[2]", "[4, 5, 6]"},
		{"A[:, 2]", "[2, 5]"},
		{"A[2][3] + A[1, 1]", "7"},
		{"A[[2, 1], 2..3]", "[[5, 6], [2, 3]]"},
		{"v[2..n]", "[20, 30, 40]"},
		{"v[5..n]", "[]"},
		{"v[A[1]]", "[10, 20, 30]"},
		{"[v[1..2], 2*v[3..4]]", "[[10, 20], [60, 80]]"},
		{"[n, 1, 2, 3, 4, 5, 6, 7, 8, 2*n]", "[4, 1, 2, 3, 4, 5, 6, 7, 8, 8]"},
		{"[n, n+1, n+2, n+3, n+4, n+5, n+6, n+7, n+8, n+9]", "[4, 5, 6, 7, 8, 9, 10, 11, 12, 13]"},
		{"[[1/2, 1], [2, 3], 7*ones(2)]", "[[0.5, 1], [2, 3], [7, 7]]"},
		{"[[n], [1/2]]", "[[4], [0.5]]"},
		{"sum(i in 1..2, A[i])", "[5, 7, 9]"},
		{"sum(i in 1..2, j in 1..3 and j != i, A[i, j])", "15"},
		{"[sum(j in 3..2, v[9]), prod(j in [], j)]", "[0, 1]"},
		{"sum(j in [1, 4, 4], v[j])", "90"},
		{"sum(a in [0.5, 1.5], a^2)", "2.5"},
		{"mean(j in 1..n and j != 2, v[j]) * 3", "80"},
		{"vec(i in 1..n, sum(j in 1..i, v[j]))", "[10, 30, 60, 100]"},
		{"vec(i in 1..n, sum(j in i+1..n, v[j]))", "[90, 70, 40, 0]"},
		{"vec(i in 1..n, sum(j in 1..i, j*v[i-j+1]))", "[10, 40, 100, 200]"},
		{"vec(i in 1..n, max(j in i-1..i+1 and 1 <= j <= n, -v[j]))", "[-10, -10, -20, -30]"},
		{"vec(i in 1..9, sum(j in max(1, i-1)..min(9, i+1), j))", "[3, 6, 9, 12, 15, 18, 21, 24, 17]"},
		{"param ptr = [1, 3, 3, 5] ; vec(i in 1..3, sum(e in ptr[i]..ptr[i+1]-1, v[e]))", "[30, 0, 70]"},
		{"param head = [2, 1, 2, 2] ; vec(i in 1..3, sum(e in 1..n and head[e] == i, v[e]))", "[20, 80, 0]"},
		{"sum(i in 1..3, j in 1..i, k in j..i, 1)", "10"},
		{"vec(i in 2..3, sum(v[i-1..i+1]))", "[60, 90]"},
		{"vec(i in 1..n, sum(v[1..i]))", "[10, 30, 60, 100]"},
		{"vec(i in 1..2, mean(A[1..i]) + max(A[1..i, 1..i]))", "[3, 8.5]"},
		{"vec(i in 1..2, j in 1..2, 10*i + j)", "[[11, 12], [21, 22]]"},
		{"vec(i in 1..2, i*A[i])", "[[1, 2, 3], [8, 10, 12]]"},
		{"vec(j in 1..n and j != 2, v[j])", "[10, 30, 40]"},
		{"vec(i in 1..2, sum(i in 1..3, i) + i)", "[7, 8]"},
		{"sum(s in t..t+2, v[s])", "60"},
		{"param I = 1..3 ; param c[i in I] = i^2 ; c", "[1, 4, 9]"},
	})
}

func TestLongArrays(t *testing.T) {
	const n = 300
	d := load(t, "param a = 1 ; player x in [0, 6] ; let mixed = ["+strings.Repeat("a, x, 5, ", n)+"] ; let rows = ["+strings.Repeat("[a, 2], ", n)+"]")
	for _, a := range []float64{1, 2} {
		if err := d.Override("a", result.Scalar(a)); err != nil {
			t.Fatal(err)
		}
		got := run(t, d, "[sum(mixed), mixed[4], mixed[5], sum(rows), rows[7, 1]]")
		gametest.Near(t, "sums", got.Data, []float64{n * (a + 8), a, 3, n * (a + 2), a}, 0)
	}
}

func TestGuardedIndices(t *testing.T) {
	checkValues(t, arrays, [][2]string{
		{"vec(i in 1..n, i > 1 ? v[i-1] : 0)", "[0, 10, 20, 30]"},
		{"vec(i in 1..n, i == n ? 0 : v[i+1])", "[20, 30, 40, 0]"},
		{"vec(i in 1..n, i > 1 and v[i-1] > 15)", "[false, false, true, true]"},
		{"vec(i in 1..n, i == 1 or v[i-1] > 15)", "[true, false, true, true]"},
		{"n > 4 ? v[5] : 1", "1"},
		{"let late = v[t-1] ; t > 1 ? late : 7", "7"},
		{"let d[i in 1..n] = v[i] - v[i-1] ; sum(i in 2..n, d[i])", "30"},
		{"let before(k) = v[k-1] ; vec(i in 1..n, i > 1 ? before(i) : 0)", "[0, 10, 20, 30]"},
		{"let unless1(i, z) = i > 1 ? z : 0 ; vec(i in 1..n, unless1(i, v[i-1]))", "[0, 10, 20, 30]"},
		{"param next = [2, 0, 4, 0] ; vec(i in 1..n, next[i] > 0 ? v[next[i]] : 0)", "[20, 0, 40, 0]"},
		{"player x in [1, 3] ; vec(i in 1..n, i > 1 and x > 0 ? v[i-1] : 0)", "[0, 10, 20, 30]"},
	})
}

func TestDefinitions(t *testing.T) {
	const cournot = "player q[i in 1..3] in [0, 2*i] ; payoff q[i] = q[i]*(10 - sum(q)) ; "
	checkValues(t, "", [][2]string{
		{"let b = 2*a ; param a = 1 ; b ; param a = 5 ; b", "10"},
		{"param b = 2*a ; param a = 1 ; b ; let a = 5 ; b", "10"},
		{"param b = pi ; b ; param pi = 3 ; b", "3"},
		{"param pi = 3 ; param b = pi ; b ; drop pi ; b > 3.14", "true"},
		{"param b = abs(-1) ; b ; let abs(z) = 7 ; b", "7"},
		{"param z = 1 ; let f(a) = a + z ; let h(z) = f(z) ; h(10)", "11"},
		{"param S = [1, 2] ; param s = sum(j in S, j) ; s ; param S = [1, 5] ; s", "6"},
		{"param ok = [1, 2] > 1 ; ok", "[false, true]"},
		{"player a in [2, inf] ; player b in [-inf, 2] ; player c in reals ; [a, b, c]", "[3, 1, 0]"},
		{"player x in budget(3, 8) ; x", "[2, 2, 2]"},
		{"player x in [[0, 1], 3] ; x", "[1.5, 2]"},
		{"player x in ball(2, 1, [3, 4]) ; x", "[3, 4]"},
		{"player f[i in 1..2]: q in [0, i], s[p in 1..2] in simplex(2, p*i) ; s", "[[[0.5, 0.5], [1, 1]], [[1, 1], [2, 2]]]"},
		{"player od[k in 1..2]: flow by [2, 1, 2] in simplex(total = 4*k) ; flow", "[4, 4, 4]"},
		{"player od[k in 1..2]: flow by [2, 1, 2] in [k, [4, 5, 6]] ; flow", "[3, 3, 4]"},
		{"player b[i in 1..2] in [0, 9]^2 ; start b = [1, 2] ; b", "[[1, 2], [1, 2]]"},
		{"start x = 4 ; player x in [0, 1] ; player x in [0, 5] ; x", "4"},
		{cournot + "payoff(q)", "[4, 8, 12]"},
		{cournot + "[loss(q[2]), grad(q[2])]", "[-8, -2]"},
		{cournot + "constraint cap: sum(q) <= 3 ; start cap = 2 ; grad(q)", "[-1, 0, 1]"},
		{cournot + "constraint cap: sum(q) >= 3 ; start cap = 2 ; grad(q)", "[-5, -4, -3]"},
		{cournot + "constraint band[i in 1..3]: 0 <= q[i] <= 1 ; start band = [-1, 0, 2] ; [grad(q), band]", "[[-4, -2, 1], [-1, 0, 2]]"},
		{cournot + "constraint band: 9 >= sum(q) >= 3 ; start band = -2 ; grad(q)", "[-5, -4, -3]"},
		{cournot + "constraint link[k in 1..2]: q[k] == q[k+1] ; start link = [1, -1] ; grad(q)", "[-2, -4, 0]"},
		{cournot + "payoff q[i] = q[i]*given(10 - sum(q)) ; grad(q)", "[-4, -4, -4]"},
		{"player x in [0, 2] ; player y in [0, 4] ; loss x = x*y^2 ; loss y = grad(x) ; grad(y)", "4"},
		{"player x in [0, 2] ; player y in [0, 2] ; loss x = x*y ; loss y = y ; param y = 5 ; run 1 ; grad(x)", "5"},
		{`import "pd.nfg" ; start p1 = [0, 1], p2 = [0, 0.5, 0.5] ; [payoff(p1), payoff(p2)]`, "[5, 28]"},
		{`import "three.nfg" ; start p1 = [1, 0], p3 = [0, 1] ; [payoff(p1), payoff(p2), payoff(p3)]`, "[7, 8, 9]"},
		{`import "three.nfg" ; import "pd.nfg" ; run 1 ; payoff(p1)`, "3.5"},
	})
}

func TestRandomData(t *testing.T) {
	d := load(t, "param n = 20000 ; param u[i in 1..n] = uniform(2, 4) ; param z = normal(1, 3, n) ; param w = uniform(2, 4, n)")
	moments := run(t, d, "[mean(u), mean((u - 3)^2), mean(z), sqrt(mean((z - 1)^2)), mean((u - 3)*(w - 3)), mean((u[2..n] - 3)*(u[1..n-1] - 3))]")
	gametest.Near(t, "moments", moments.Data, []float64{3, 1.0 / 3, 1, 3, 0, 0}, 0.05)

	first := run(t, d, "u[1..3]").Data
	if again := run(t, d, "param n = 3 ; param other = uniform(0, 1) ; u").Data; !slices.Equal(first, again) {
		t.Errorf("the draws changed with the size: %v, then %v", first, again)
	}
	d.SetSeed(2)
	if other := run(t, d, "u").Data; slices.Equal(first, other) {
		t.Errorf("the draws ignore the seed: %v", other)
	}
	if q := run(t, d, "player q[i in 1..2] in [0, 1] ; start q = uniform(0, 1) ; q").Data; q[0] == q[1] {
		t.Errorf("the members share one draw: %v", q)
	}
}

func TestHostFunction(t *testing.T) {
	d := load(t, arrays)
	d.Register(&ir.Func{Name: "hypot", Eval: func(x []float64) float64 { return math.Hypot(x[0], x[1]) }}, 2)
	gametest.Near(t, "hypot", run(t, d, "reset ; hypot([0, 3], 4)").Data, []float64{4, 5}, 0)
	if _, err := execute(t, d, "hypot(1)"); err == nil {
		t.Error("a call with too few arguments was accepted")
	}
}

func TestNeeds(t *testing.T) {
	d := load(t, "player firm[i in 1..2]: q in [0, 1], ad in [0, 1]^3 ; constraint band: 0 <= sum(q) <= 1")
	type need struct {
		kind lower.NeedKind
		name string
		size int
	}
	for text, want := range map[string]need{
		"gap":                 {lower.NeedGap, "", 1},
		"gap(q)":              {lower.NeedGap, "firm", 2},
		"regret(firm[1])":     {lower.NeedRegret, "firm", 2},
		"avg(ad[2, 1])":       {lower.NeedAverage, "ad", 6},
		"nash(sum(q))":        {lower.NeedNash, "q", 2},
		"nash(band)":          {lower.NeedNash, "band", 1},
		"band":                {lower.NeedAction, "band", 1},
		"prev(q)":             {lower.NeedPrevious, "q", 2},
		`status == "cycling"`: {lower.NeedStatus, "", 1},
	} {
		f := gametest.Must(d.Formula(t.Context(), parse(t, text)[0].(*syntax.Print).Values[0]))(t)
		if len(f.Needs) != 1 || (need{f.Needs[0].Kind, f.Needs[0].Name, f.Needs[0].Var.Size()}) != want {
			t.Errorf("%s needs %+v, want %+v", text, f.Needs, want)
		}
	}
}

func TestBoundsAreTraced(t *testing.T) {
	d := load(t, "player x in [0, 1]")
	f := gametest.Must(d.Formula(t.Context(), parse(t, "2*regret(x)")[0].(*syntax.Print).Values[0]))(t)
	v := gametest.Must(f.Eval(t.Context(), func(lower.Need) (result.Value, error) {
		return result.Value{Data: []float64{3}, Bound: true}, nil
	}))(t)
	if err := d.Keep("r", v); err != nil {
		t.Fatal(err)
	}
	if got := run(t, d, "param half = r/2 ; half + 1"); !got.Bound || got.Data[0] != 4 {
		t.Errorf("got %+v, want a bound of 4", got)
	}
}

func TestEveryExampleLowers(t *testing.T) {
	d := load(t, "player x in [-1, 1] ; player y in [-1, 1] ; loss x = x*y")
	for _, f := range lower.Functions() {
		if !strings.Contains(f.Example, f.Name) || f.Help == "" {
			t.Errorf("%s is not documented: %+v", f.Name, f)
		}
		if param, ok := parse(t, f.Example)[0].(*syntax.Param); ok {
			if v := run(t, d, f.Example+" ; "+param.Name.Name); slices.ContainsFunc(v.Data, math.IsNaN) {
				t.Errorf("%s is %v", f.Example, v.Data)
			}
		} else if _, err := d.Formula(t.Context(), parse(t, "print "+f.Example)[0].(*syntax.Print).Values[0]); err != nil {
			t.Errorf("%s: %v", f.Example, err)
		}
	}
}
