package solve_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamesh/gamesh/result"
)

// planted is a monotone game of four players, one on each kind of set, whose only
// equilibrium is p: the field is M(u − p) + (u − p)³ there, less an outward force
// on each bound that holds. Some of those forces are 0. Each player measures its
// action and its loss in units of its own.
const planted = `
param spread = 0
param unit = 10^(spread * uniform(-1, 1, 4))
param worth = 10^(spread * uniform(-1, 1, 4))
param R = normal(0, 1, 16, 16)
param L = normal(0, 1, 16, 3)
param M = 3*(R - transpose(R)) + L @ transpose(L) + 0.01*eye(16)
param draw = uniform(-1, 1, 16)
param force = max(0, uniform(-1, 2, 16))

param pa = clip(2*draw[1..4], -1, 1)
param wb = max(0, draw[5..8]) + [0.1, 0, 0, 0]
param wc = max(0, draw[9..12]) + [0, 0, 0, 0.1]
param pb = wb/sum(wb)
param pc = wc/max(sum(wc), 1)
param pd = draw[13..16]/max(norm(draw[13..16]), 1)
param out = force * (draw < 0 ? 1 : 0)

player a in [-unit[1], unit[1]]^4
player b in simplex(4, unit[2])
player c in budget(4, unit[3])
player d in ball(4, unit[4])
let off = vec(k in 1..16, k <= 4 ? a[k]/unit[1] - pa[k] : k <= 8 ? b[k-4]/unit[2] - pb[k-4] :
                          k <= 12 ? c[k-8]/unit[3] - pc[k-8] : d[k-12]/unit[4] - pd[k-12])
let F = given(M @ off + off^3)
loss a = worth[1] * a @ (F[1..4] - (abs(pa) == 1 ? pa*force[1..4] : 0))
loss b = worth[2] * b @ (F[5..8] + 7 + (pb == 0 ? out[5..8] : 0))
loss c = worth[3] * c @ (F[9..12] + (pc == 0 ? out[9..12] : 0) - (sum(wc) > 1 ? force[12] : 0))
loss d = worth[4] * d @ (F[13..16] - (norm(draw[13..16]) > 1 ? force[16] : 0)*pd)
`

func TestFindsAPlantedEquilibrium(t *testing.T) {
	script := planted
	for seed := range 90 {
		script += fmt.Sprintf("set seed = %d\nparam spread = %d\nsolve\nassert abs(off) < 1e-11\n", seed, []int{0, 3, 9}[seed%3])
	}
	mustSolve(t, script)
}

func bimatrix(n int) string {
	return fmt.Sprintf(`
param A = uniform(-1, 1, %[1]d, %[1]d)
param B = uniform(-1, 1, %[1]d, %[1]d)
player x in simplex(%[1]d)
player y in simplex(%[1]d)
payoff x = x @ A @ y
payoff y = x @ B @ y
`, n)
}

// TestFiniteGames checks answers by the definition of an equilibrium. Payoffs of
// few values make games degenerate.
func TestFiniteGames(t *testing.T) {
	const script = `
param U[p in 1..3, i in 1..4, j in 1..4, k in 1..4] = 0
player x in simplex(4)
player y in simplex(4)
player z in simplex(4)
let u(p) = sum(i in 1..4, j in 1..4, k in 1..4, U[p, i, j, k]*x[i]*y[j]*z[k])
payoff x = u(1)
payoff y = u(2)
payoff z = u(3)`
	defs, random := define(t, script), rand.New(rand.NewPCG(1, 2))
	for trial := range 90 {
		payoffs := make([]float64, 3*64)
		for k := range payoffs {
			payoffs[k] = float64(random.IntN([]int{2, 5, 1e6}[trial%3]))
		}
		if err := defs.Override("U", result.Value{Shape: []int{3, 4, 4, 4}, Data: payoffs}); err != nil {
			t.Fatal(err)
		}
		x, r := solved(t, bind(t, defs), nil)
		if gain := relativeGain(payoffs, x); r.Status != result.Converged || gain > 1e-12 {
			t.Errorf("trial %d: %v, and a player gains %g", trial, r.Status, gain)
		}
	}
}

// relativeGain returns the largest share by which a pure reply raises a payoff.
func relativeGain(payoffs, x []float64) (most float64) {
	for p := range 3 {
		var pure [4]float64
		for profile, u := range payoffs[64*p:][:64] {
			s := [3]int{profile / 16, profile / 4 % 4, profile % 4}
			q, r := (p+1)%3, (p+2)%3
			pure[s[p]] += u * x[4*q+s[q]] * x[4*r+s[r]]
		}
		mixed := 0.0
		for s, u := range pure {
			mixed += u * x[4*p+s]
		}
		most = math.Max(most, (max(pure[0], pure[1], pure[2], pure[3])-mixed)/max(mixed, 1))
	}
	return most
}

func TestBimatrixGames(t *testing.T) {
	script := bimatrix(15)
	for seed := range 20 {
		script += fmt.Sprintf("set seed = %d\nsolve\nassert [max(A @ y) - x @ A @ y, max(x @ B) - x @ B @ y] < 1e-13\n", seed)
	}
	mustSolve(t, script)
}

// TestLargeGames reaches the methods that never form a matrix.
func TestLargeGames(t *testing.T) {
	mustSolve(t, cournot(5000)+"solve\nassert abs(q - max(0, 100 - sum(q) - cost)) < 1e-11")
	mustSolve(t, zeroSum(150)+"solve\nassert max(x @ A) - min(A @ y) < 1e-13")
}

// TestSparseGame is too badly conditioned for GMRES and too large for dense factors.
// Each player wants to be 1 above the mean of its neighbours, which gives a parabola.
func TestSparseGame(t *testing.T) {
	mustSolve(t, `
param n = 900
player x[i in 1..n] in [0, inf]
loss x[i] = (x[i] - 1 - ((i > 1 ? x[i-1] : 0) + (i < n ? x[i+1] : 0))/2)^2
solve
assert abs(x/vec(i in 1..n, i*(n + 1 - i)) - 1) < 1e-9`)
}

// There are too many entries for a sparse factorisation, and GMRES alone is too slow.
func TestAConstraintForEachOfManyMembers(t *testing.T) {
	mustSolve(t, `
		param n = 8000
		param c[i in 1..n] = uniform(0, 1)
		player f[i in 1..n]: q in [0, inf], a in [0, inf]
		loss f[i] = q[i]^2 + a[i]^2 - q[i]*(2 + c[i] - mean(q)) - a[i]*(1 + q[i]/2)
		constraint k[i in 1..n]: q[i] + a[i] <= 1.2
		solve
		let room = 1.2 - q - a
		assert room > -1e-8 and abs(room*k) < 1e-8
		assert abs(2*a - 1 - q/2 + k) < 1e-7`)
}

// TestUnitsOfConstraints solves one programme in plain units, and then with each
// action, each constraint and the payoffs in others. An action below 1 is found to
// within rounding of 1, as tol is defined, and its unit magnifies that.
func TestUnitsOfConstraints(t *testing.T) {
	script := `
param A = uniform(0, 1, 6, 10)
param gain = uniform(1, 2, 10)
param row = 10^(spread * uniform(-1, 1, 6))
param unit = 10^(spread * uniform(-1, 1, 10))
param worth = 10^(spread * uniform(-1, 1))
player x[i in 1..10] in [0, inf]
let y = unit * x
payoff x[i] = worth * (gain[i]*y[i] - (i > 5 ? y[i]^2 : 0))
constraint c: row * (A @ y) <= row
`
	for seed := range 30 {
		script += fmt.Sprintf("set seed = %d\nparam spread = 0\nsolve\nkeep plain = y\n", seed) +
			"param spread = 6\nsolve\nassert abs(y - plain) < 1e-11 + 1e-14*max(unit)\n"
	}
	mustSolve(t, script)
}
