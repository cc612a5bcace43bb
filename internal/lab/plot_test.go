package lab_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

func plot(t *testing.T, script string) *result.Plot {
	t.Helper()
	return last[*result.Plot](t, lang.Options{}, script)
}

func TestPlotOfARun(t *testing.T) {
	const script = rotation + "param h = 1\nparam t = 7\nrun 3\n"
	p := plot(t, script+"plot x, y against t")
	near(t, "t", p.Series[1].X, 1, 2, 3)
	near(t, "y", p.Series[1].Y, 0, 1, 2)
	if p.Path || p.Y.Log || p.Series[1].Label != "y" || p.Series[1].Group != 1 {
		t.Errorf("got %+v", p)
	}
	if p = plot(t, script+"plot y against x"); !p.Path {
		t.Error("a trajectory has its ends marked")
	}
	near(t, "x", p.Series[0].X, 1, 1, 0)
	if !plot(t, script+"plot residual").Y.Log || plot(t, script+"plot residual linear").Y.Log {
		t.Error("a residual is on a log axis unless the plot is linear")
	}
}

func TestThinningKeepsAnOscillation(t *testing.T) {
	// x jumps between -1 and 1, which a stride of any even length would hide.
	p := plot(t, "player x in [-1, 1]\nloss x = x^2\nstart x = 1\nlearn x with ogd(eta = 1)\nrun 400000\nplot x")
	y := p.Series[0].Y
	if len(y) > 1000 || p.Series[0].X[len(y)-1] != 400000 {
		t.Fatalf("%d points, up to round %v", len(y), p.Series[0].X[len(y)-1])
	}
	for stretch := range slices.Chunk(y[:len(y)/4*4], 4) {
		near(t, "range", []float64{slices.Min(stretch), slices.Max(stretch)}, -1, 1)
	}
}

func TestLongTrajectoryHasNoChords(t *testing.T) {
	s := plot(t, "player x in reals\nplayer y in reals\nplay x = cos(t/9)\nplay y = sin(t/9)\nrun 300000\nplot y against x").Series[0]
	for k := 1; k < len(s.X); k++ {
		if step := math.Hypot(s.X[k]-s.X[k-1], s.Y[k]-s.Y[k-1]); step > 0.12 {
			t.Fatalf("a line of length %v crosses the circle", step)
		}
	}
	near(t, "end", s.X[len(s.X)-1:], math.Cos(300000.0/9))
}

func TestLargeFamilyBecomesABand(t *testing.T) {
	s := plot(t, "player q[i in 1..101] in reals\nloss q[i] = -i*q[i]\nlearn q with ogd(eta = 1)\nrun 2\nplot q").Series
	near(t, "band", []float64{s[0].Lo[1], s[0].Y[1], s[0].Hi[1], float64(len(s))}, 11, 51, 91, 1)
}

func TestPlotOfASweep(t *testing.T) {
	const sweep = cournot + "sweep a in [12, 6], n in 1..2 solve report sum(q)\n"
	p := plot(t, sweep+"plot sum(q)")
	near(t, "a", p.Series[1].X, 6, 12)
	near(t, "reported", p.Series[1].Y, 4, 8)
	if p.X.Label != "a" || p.Series[1].Label != "n = 2" {
		t.Errorf("got %+v", p)
	}
	near(t, "a later let", plot(t, sweep+"let price = a - sum(q)\nplot price against n").Series[0].Y, 6, 4)
	near(t, "a redefined let", plot(t, cournot+"let z = 1\nsweep a in 1..2 solve report z\nlet z = a\nplot z").Series[0].Y, 1, 2)
	near(t, "played again", plot(t, rotation+"sweep h in 1..4 run 2\nlearn all with optda\nplot avg(y)").Series[0].Y, 0.5, 1, 1.5, 2)
	near(t, "a later run", plot(t, rotation+"sweep h in 1..4 run 2\nrun 2\nplot y").Series[0].Y, 0, 0.1)
}

func TestSeedsBecomeAMedianAndABand(t *testing.T) {
	const script = rotation + "set noise = 1\nsweep noise_seed in 1..11 compare ogd(eta = 0.1), optda run 9 report x\n"
	var ends []float64
	for row, x := range column(t, table(t, script), "x").Data {
		if row%2 == 1 {
			ends = append(ends, x)
		}
	}
	slices.Sort(ends)
	series := plot(t, script+"plot x against t").Series
	if len(series) != 2 || series[1].Label != "optda" {
		t.Fatalf("got %+v", series)
	}
	near(t, "band", []float64{series[1].Lo[8], series[1].Y[8], series[1].Hi[8]}, ends[1], ends[5], ends[9])
}

func TestAFailedRunCanBePlotted(t *testing.T) {
	in, ctx := lang.New(lang.Options{}), context.Background()
	if _, err := in.Exec(ctx, "", "player x in reals\nloss x = x + log(x)\nstart x = 4\nlearn x with ogd(eta = 2)\nrun 100"); err == nil {
		t.Fatal("the run did not fail")
	}
	results, err := in.Exec(ctx, "", "plot x, gap, regret(x)")
	if err != nil {
		t.Fatal(err)
	}
	near(t, "x", results[0].(*result.Plot).Series[0].Y, 4, 1.5)
}
