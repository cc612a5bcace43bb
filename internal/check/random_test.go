package check_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// randomFamily returns a game of three members, whose loss is a few terms of the
// kinds that the proofs look for, with weights of either sign.
func randomFamily(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	linear := func() string {
		return pick("x[i]", "x[i]", "sum(x)", "(c @ x)", "sum(j in 1..3 and j != i, x[j])", "sum(j in 1..i, x[j])", "x[nb[i]]",
			"(A @ x)[i]", "(x @ A @ transpose(A))[i]", "sum(e in 1..3 and nb[e] == i, x[e])", "(x[i] + x[1])")
	}
	var loss string
	for range 1 + r.IntN(3) {
		f := pick("%s", "%s", "%s", "%s^2", "%s^3", "exp(%s)", "log(1 + %s)", "sqrt(0.1 + %s)", "1/(1 + %s)", "abs(%s - 1)")
		term := pick("%s", "x[i]*%s", "x[i]*%s", "x[i]*given(%s)", "x[i]^2*%s")
		loss += pick(" + ", " + ", " + ", " - ") + pick("", "", "c[i]*", "0.2*") + fmt.Sprintf(term, fmt.Sprintf(f, linear()))
	}
	return "param A = uniform(0, 1, 3, 3); param c = [1, 2, 3]; param nb = [2, 2, 1]; player x[i in 1..3] in [0, 2]; loss x[i] = 0" + loss
}

// The proofs are tested against gradients and losses that scripts print.
func TestProofsHoldAtRandomPoints(t *testing.T) {
	proofs := map[string]int{}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		script := randomFamily(r)
		found, in := check(t, script), lang.New(lang.Options{})
		if _, err := in.Exec(t.Context(), "test", strings.ReplaceAll(script, "; ", "\n")); err != nil {
			t.Fatal(err)
		}
		gradient := func(x []float64) []float64 {
			results, err := in.Exec(t.Context(), "test", fmt.Sprintf("start x = [%v, %v, %v]\nprint grad(x)", x[0], x[1], x[2]))
			if err != nil {
				t.Fatal(err)
			}
			return results[0].(*result.Print).Values[0].Data
		}
		holds := func(property string, e result.Evidence, test func(a, b []float64) bool) {
			if e != result.Proved {
				return
			}
			proofs[property]++
			for range 6 {
				a, b := make([]float64, 3), make([]float64, 3)
				for k := range a {
					a[k], b[k] = 0.01+1.9*math.Pow(r.Float64(), 2), 0.01+1.9*math.Pow(r.Float64(), 2)
				}
				if !test(a, b) {
					t.Fatalf("%s\nis proved %s, but not so from %v to %v", script, property, a, b)
				}
			}
		}
		rises := func(a, b []float64) bool {
			change := floats.SubTo(make([]float64, 3), gradient(a), gradient(b))
			return floats.Dot(change, a)-floats.Dot(change, b) > -1e-9
		}
		moved := func(a []float64, k int, to float64) []float64 { return slices.Replace(slices.Clone(a), k, k+1, to) }
		holds("monotone", found.Monotone.Evidence, rises)
		if !strings.Contains(script, "given") {
			holds("convex", found.Convex, func(a, b []float64) bool {
				k := r.IntN(3)
				return rises(a, moved(a, k, b[k]))
			})
		}
		holds("potential", found.Potential.Evidence, func(a, _ []float64) bool {
			const h = 1e-6
			k, here := r.IntN(3), gradient(a)
			l := (k + 1) % 3
			there, back := gradient(moved(a, k, a[k]+h))[l]-here[l], gradient(moved(a, l, a[l]+h))[k]-here[k]
			return math.Abs(there-back) <= 1e-3*h*(1+math.Abs(there/h))
		})
	}
	for _, property := range []string{"convex", "monotone", "potential"} {
		if proofs[property] < 10 {
			t.Errorf("only %d games were proved %s", proofs[property], property)
		}
	}
}
