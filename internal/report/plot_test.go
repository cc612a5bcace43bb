package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/result"
)

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		values []float64
		log    bool
		want   string
	}{
		{[]float64{0, 1}, false, "0 0.2 0.4 0.6 0.8 1"},
		{[]float64{-0.31, 0.1}, false, "-0.3 -0.2 -0.1 0 0.1"},
		{[]float64{1, 4e6}, false, "1e6 2e6 3e6 4e6"},
		{[]float64{0, 1e-9, 10, math.Inf(1)}, true, "0 inf 1e-8 1e-6 1e-4 1e-2 1"},
		{[]float64{-1, 1, 30}, true, "≤ 0 1 2 5 10 20"},
		{[]float64{0, 0}, true, "-1 -0.5 0 0.5 1"},
	} {
		var labels []string
		for _, tick := range newScale([][]float64{c.values}, c.log, 0, 5).Ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v: got %s, want %s", c.values, got, c.want)
		}
	}
}

func TestOneCurveCannotFlattenTheOthers(t *testing.T) {
	fast, slow := result.Series{Y: []float64{1, 1e-10, 1e-300}}, result.Series{Y: []float64{1, 0.1, 0.01}}
	_, y := Scales(&result.Plot{Y: result.Axis{Log: true}, Series: []result.Series{fast, slow}}, 5, 5)
	if y.Ticks[0] != (Tick{0, "< 1e-32"}) || y.At(1e-300) != 0 || y.At(0.01) > 0.9 {
		t.Errorf("ticks %v, with 0.01 at %v", y.Ticks, y.At(0.01))
	}
}

func TestEveryValueHasAPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := []float64{0, 1, 1 + 1e-15, -1, 5e-324, 1e-310, 1e-300, 3, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 1000 {
		values := make([]float64, 1+random.IntN(3))
		for k := range values {
			values[k] = pool[random.IntN(len(pool))]
		}
		log := random.IntN(2) == 0
		scale := newScale([][]float64{values}, log, 0, 5)
		for _, v := range values {
			if at := scale.At(v); !math.IsNaN(v) && !(at >= 0 && at <= 1+1e-12) {
				t.Fatalf("%v of %v (log %v) is at %v", v, values, log, at)
			}
		}
		plot := &result.Plot{Path: true, Y: result.Axis{Log: log}, Series: []result.Series{{X: values, Y: values, Lo: values, Hi: values}}}
		if err := Text(&strings.Builder{}, plot, Style{}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCurvesDifferWithoutColour(t *testing.T) {
	x := []float64{0, 1}
	plot := &result.Plot{Series: []result.Series{{Label: "up", X: x, Y: x}, {Label: "down", Group: 1, X: x, Y: []float64{1, 0}}}}
	var out strings.Builder
	if err := Text(&out, plot, Style{}); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	top, bottom := lines[1], lines[plotHeight]
	if !strings.Contains(top, "┤+") || !strings.HasSuffix(top, "*") || !strings.Contains(bottom, "┤*") || !slices.Contains(lines, "     +++ down") {
		t.Errorf("got\n%s", &out)
	}
}

func TestTicksAreSpeltAlike(t *testing.T) {
	x, _ := Scales(&result.Plot{Series: []result.Series{{X: []float64{0, 1e6}, Y: []float64{0, 1}}}}, 2, 2)
	var labels []string
	for _, tick := range x.Ticks {
		labels = append(labels, tick.Label)
	}
	if got := strings.Join(labels, " "); got != "0 5e5 1e6" {
		t.Errorf("the ticks are %s", got)
	}
}
