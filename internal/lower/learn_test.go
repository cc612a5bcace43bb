package lower_test

import (
	"slices"
	"testing"

	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/play"
)

func playFor(t *testing.T, script string, rounds int) *play.Run {
	d := load(t, script)
	m := model(t, d)
	lineup := gametest.Must(d.Lineup(t.Context(), m))(t)
	r := gametest.Must(lineup.Plan.Start(t.Context(), gametest.Must(m.Game.Bind(t.Context(), lineup.Env))(t), play.Settings{}))(t)
	if err := r.Advance(t.Context(), rounds); err != nil {
		t.Fatal(err)
	}
	return r
}

const ownLearners = `param one = 1
param g = 5
learner mine(tau = one) {
  state total = 0*x1, last = total, drift = 0
  let eta = 1/sqrt(tau + drift)
  play prox(prox(x1, -eta*total), -eta*last)
  next drift = drift + dualnorm(g - last)^2
  next total = total + g
  next last = g
}
learner descent(eta) {
  state z = x1
  play z
  next z = prox(z, -eta*g)
}
learner plain {
  state z = x1, drift = 1
  play z
  next z = project(z - g/sqrt(drift))
  next drift = drift + (g @ g + norm(g)^2 + len(g)*mean(g^2))/3
}
`

func TestBlocksMatchBuiltIns(t *testing.T) {
	for name, game := range map[string]string{
		"vectors":   "player x in simplex(3) ; player y in ball(3, 1) ; loss x = x @ y + x[1] ; loss y = y[2] - x @ y",
		"scalars":   "player x in [-4, 8] ; player y in reals ; loss x = x*y ; loss y = 1 - x*y",
		"family":    "player b[i in 1..3] in budget(2, i) ; loss b[i] = sum((b[i] - mean(b) - [i, -1])^2)",
		"variables": "player f[i in 1..2]: q in [0, 9], s[p in 1..2] in simplex(3) ; loss f[i] = q[i]*(sum(q) - 5 + s[i, 1] @ (1..3)) + i*s[i, 2, 1]",
		"ragged":    "player od[k in 1..2]: f by [1, 2, 1, 2, 2] in simplex(total = k) ; loss od[k] = f @ (f + (1..5)/9)",
	} {
		for _, pair := range [][2]string{
			{"mine", "optda"},
			{`mine(tau = 9, geometry = "euclid")`, `optda(tau = 9, geometry = "euclid")`},
			{"descent(eta = 0.3/sqrt(t))", "md(eta = 0.3/sqrt(t))"},
			{"plain", "ogd(norm = 2)"},
		} {
			t.Run(name+" "+pair[0], func(t *testing.T) {
				own := playFor(t, ownLearners+game+" ; learn all with "+pair[0], 15)
				builtIn := playFor(t, game+" ; learn all with "+pair[1], 15)
				gametest.Near(t, "average", own.Average(), builtIn.Average(), 1e-10)
			})
		}
	}
}

func TestBlockWithMatrixState(t *testing.T) {
	// With g = [1, 2] throughout, M is t·g·gᵀ, so the steps add up to (1 + 2)·5·g.
	r := playFor(t, `player x[i in 1..2] in reals^2 ; loss x[i] = x[i] @ [1, 2]
learner m {
  state z = x1, M = zeros(len(x1), len(x1))
  play z
  next M = M + outer(g, g)
  next z = z - M @ g
}
learn x with m`, 3)
	gametest.Near(t, "action", r.Last(), []float64{-15, -30, -15, -30}, 1e-12)
}

func TestLatestChoiceWins(t *testing.T) {
	const game = "player q[i in 1..3] in reals ; loss q[i] = q[i] ; player y in reals ; loss y = y ; param t = 99 ; "
	for script, want := range map[string][]float64{
		"learn all with ogd(eta = 1) ; learn q[2..3] with ogd(eta = 2) ; learn q[3] with ogd(eta = 3)": {-1, -2, -3, -1},
		"learn q[2] with ogd(eta = 2) ; learn y with og ; learn all with ogd(eta = t)":                 {-1, -1, -1, -1},
		"learn q with ogd(eta = [1, 2, 3]) ; learn y with ogd(eta = 4) ; play y = 7":                   {-1, -2, -3, 7},
		"play y = 7 ; learn all with ogd(eta = 1)":                                                     {-1, -1, -1, 7},
		"play y = 7 ; learn q, y with ogd(eta = 1)":                                                    {-1, -1, -1, -1},
		"start y = 1 ; play q[i] = i*prev(y) ; play y = prev(sum(q) + y)":                              {1, 2, 3, 7},
	} {
		if got := playFor(t, game+script, 2).Last(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", script, got, want)
		}
	}
}

func TestScriptReadsSignedPrice(t *testing.T) {
	r := playFor(t, "player y in reals ; player x in reals ; loss x = x ; constraint band: 0 <= x <= 1 ; start band = -2 ; play y = prev(band)", 1)
	gametest.Near(t, "y", r.Last()[:1], []float64{-2}, 0)
}
