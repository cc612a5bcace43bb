package solve_test

import (
	"fmt"
	"testing"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/result"
)

const fiveFirms = `
param c = [10, 8, 6, 4, 2]
param b = [1.2, 1.1, 1, 0.9, 0.8]
player q[i in 1..5] in [0, inf]
loss q[i] = c[i]*q[i] + b[i]/(1 + b[i])*5^(-1/b[i])*q[i]^(1 + 1/b[i]) - q[i]*(5000/sum(q))^(1/1.1)
`

const kelly = `
param gain = uniform(4, 6, 20)
param supply = uniform(4, 6, 6)
param money = uniform(5, 10, 20)
player bid[i in 1..20] in budget(6, money[i])
payoff bid[i] = gain[i] * sum(supply * bid[i]/(1 + sum(j in 1..20, bid[j]))) - sum(bid[i])
`

func cournot(n int) string {
	return fmt.Sprintf(`
param cost = uniform(10, 20, %[1]d)
player q[i in 1..%[1]d] in [0, 50]
payoff q[i] = (100 - sum(q) - cost[i]) * q[i]
`, n)
}

func zeroSum(n int) string {
	return fmt.Sprintf(`
param A = uniform(-1, 1, %[1]d, %[1]d)
player x in simplex(%[1]d)
player y in simplex(%[1]d)
loss x = x @ A @ y
payoff y = x @ A @ y
`, n)
}

// budgets is nearly linear in each member's own action, the more so the more members.
func budgets(n int) string {
	return fmt.Sprintf(`
param gain = uniform(1, 9, %[1]d, 8)
player x[i in 1..%[1]d] in budget(8, 3)
let price = 1 + sum(j in 1..%[1]d, x[j])/%[1]d
loss x[i] = sum(x[i] - gain[i]*x[i]/price)
`, n)
}

// routes has members of different sizes, who meet on 50 links.
func routes(n int) string {
	return fmt.Sprintf(`
param n = %d
param origin[p in 1..4*n] = p <= n ? p : 1 + floor((p - n - 1)^2/(9*n))
param link[p in 1..4*n] = 1 + (7*p) %% 50
param toll = uniform(0, 2, 4*n)
player od[k in 1..n]: x by origin in simplex(total = 1)
let load[e in 1..50] = sum(p in 1..4*n and link[p] == e, x[p])/n
loss od[k] = sum(p in 1..4*n and origin[p] == k, x[p]*(toll[p] + 20*given(load[link[p]])))
`, n)
}

// chain has a constraint on each pair of neighbours.
func chain(n int) string {
	return fmt.Sprintf(`
param n = %d
param a = uniform(0.5, 2, n)
player x[i in 1..n] in [0, inf]
loss x[i] = (x[i] - a[i])^2 + x[i]*mean(x)/10
constraint c[i in 1..n-1]: x[i] + x[i+1] <= 1.5
`, n)
}

func converge(b *testing.B, in *game.Instance, start []float64) []float64 {
	x, r := solved(b, in, start)
	if r.Status != result.Converged || r.Gap > 1e-9 {
		b.Fatalf("%v with gap %g", r.Status, r.Gap)
	}
	return x
}

// BenchmarkSolve solves a compiled game from its default start, verdict included.
func BenchmarkSolve(b *testing.B) {
	for _, c := range []struct{ name, script string }{
		{"five firms", fiveFirms},
		{"kelly", kelly},
		{"cournot 1e4", cournot(1e4)},
		{"cournot 1e5", cournot(1e5)},
		{"cournot 1e6", cournot(1e6)},
		{"budgets 1e3", budgets(1e3)},
		{"budgets 1e4", budgets(1e4)},
		{"routes 2e3", routes(2e3)},
		{"routes 2e4", routes(2e4)},
		{"chain 2e3", chain(2e3)},
		{"chain 2e4", chain(2e4)},
		{"zero-sum 100", zeroSum(100)},
		{"zero-sum 500", zeroSum(500)},
		{"bimatrix 30", bimatrix(30)},
	} {
		b.Run(c.name, func(b *testing.B) {
			in := bind(b, define(b, c.script))
			converge(b, in, nil)
			for b.Loop() {
				converge(b, in, nil)
			}
		})
	}
}

// BenchmarkGiveUp searches a large game that has no equilibrium.
func BenchmarkGiveUp(b *testing.B) {
	in := bind(b, define(b, "player x[i in 1..5000] in reals\nloss x[i] = x[i]*(1 + i/5000)"))
	for b.Loop() {
		if _, r := solved(b, in, nil); r.Status != result.Unfinished {
			b.Fatalf("got %v, want unfinished", r.Status)
		}
	}
}

// BenchmarkKellyAgain binds new data each time, and starts from the last answer.
func BenchmarkKellyAgain(b *testing.B) {
	defs := define(b, kelly)
	x := converge(b, bind(b, defs), nil)
	for seed := 2.0; b.Loop(); seed++ {
		defs.SetSeed(seed)
		x = converge(b, bind(b, defs), x)
	}
}
