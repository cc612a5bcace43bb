package lower_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

const stage = `param n = 3
param v = [1, 2, 3]
param A = [[1, 2, 3], [3, 2, 1]]
param none = []
let f(z) = z[1] + n
let d[i in 1..n] = v[i-1]
player x in [0, 1]
player q[i in 1..n] in simplex(2)
player od[k in 1..2]: flow by [1, 2, 2] in [0, 1]
constraint cap: 0 <= x <= 1
loss x = x^2
loss q[i] = q[i, 1]*x
loss od[k] = sum(flow)
`

// anything returns an expression that parses, with no regard for shapes or meaning.
func anything(g *generator, functions []lower.Function, depth int) string {
	next := func() string { return anything(g, functions, depth-1-g.IntN(2)) }
	if depth <= 0 {
		return pick(g, "0", "1", "1", "2", "3", "0.5", "(-1)", "inf", "(0/0)", "n", "n", "v", "v", "A", "none", "d", "x", "q", "flow", "cap", "t", "i", "j", "true")
	}
	forms := []string{
		"(@ + @)", "(@ - @)", "(@ * @)", "(@ / @)", "(@ % @)", "(@ ^ @)", "(@ < @)", "(@ == @)", "(@ and @)", "(@ ? @ : @)", "(@ ` @)", "(@..@)",
		"[@]", "[@, @]", "(@)[@]", "v[@]", "A[@, @]", "A[:, @]", "f(@)", "$(@)", "$(@)", "$(@)", "$(@, @)", "$(@, @, @)",
		"sum(j in @..@, @)", "max(i in 1..3, j in @ and @, @)", "vec(i in @..@, @)", "vec(j in 1..3 and @, @)", "vec(i in 1..3, sum(j in @..@, @))",
	}
	var text strings.Builder
	for _, r := range pick(g, forms...) {
		switch r {
		case '@':
			text.WriteString(next())
		case '$':
			text.WriteString(pick(g, functions...).Name)
		case '`':
			text.WriteByte('@')
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

// FuzzMistakes puts random expressions wherever one may stand. Most are wrong,
// and each of those must get an error that points into the script.
func FuzzMistakes(f *testing.F) {
	for seed := range uint64(10) {
		f.Add(seed)
	}
	functions, defs := lower.Functions(), newDefs(result.Limits{ArrayElements: 1000})
	run(f, defs, stage)
	f.Fuzz(func(t *testing.T, seed uint64) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 3))}
		for range 100 {
			script := fmt.Sprintf(pick(g,
				"print %s", "print %s", "param p[i in 1..2] = %s\np", "loss q[i] = sum(%s)\nrun 2", "play x = %s\nrun 2", "start flow = %s",
				"constraint c[i in 1..2]: %s <= x\nrun 2", "player y[i in 1..2] in [0, %s]\ny", "player y in simplex(%s)\ny",
				"player y[i in 1..2]: u by %s in budget(total = i)\nu", "learn q[%s] with og\nrun 1", "learn q with og(eta = %s)\nrun 2",
				"learner m {\nstate v = x1, q = 1\nplay v\nnext v = %s\n}\nlearn all with m\nrun 2",
			), anything(g, functions, g.IntN(4)))
			if _, err := syntax.Parse(t.Context(), "", script, result.Limits{}); err != nil {
				continue
			}
			t.Log(script)
			_, err := execute(t, defs.Clone(), script)
			if e, ok := errors.AsType[*result.Error](err); err != nil && !errors.Is(err, errNoRun) && (!ok || e.Pos.Line == 0) {
				t.Fatalf("%v", err)
			}
		}
	})
}
