package prove

import (
	"math"
	"testing"

	"github.com/gamesh/gamesh/ir"
)

// kelly returns a bidder's loss on six resources, against the others' bids.
func kelly(barrier float64) (*Loss, *Prover) {
	g := ir.NewGraph()
	r, bid, others, gain := g.NewAxis("r", 6), g.NewVar("bid", 6), g.NewVar("others", 6), g.NewVar("gain", 6)
	share := g.Div(g.At(bid, r), g.Add(g.Const(barrier), g.Add(g.At(bid, r), g.At(others, r))))
	loss := g.Sum(g.Sub(g.At(bid, r), g.Mul(g.At(gain, r), share)), r)
	bids := Set{Entries: Interval{0, 10}}
	return NewLoss(g, loss, nil, bid), New(g, ir.Env{gain: {1, 2, 3, 4, 5, 6}}, map[*ir.Var]Set{bid: bids, others: bids})
}

func TestKellyDependsOnItsBarrier(t *testing.T) {
	for _, c := range []struct {
		barrier         float64
		convex, defined bool
	}{{1, true, true}, {0, true, false}, {-1, false, false}} {
		loss, p := kelly(c.barrier)
		if convex, defined := p.Convex(t.Context(), loss), p.Undefined(loss.formula).Is(0); convex != c.convex || defined != c.defined {
			t.Errorf("with a barrier of %v, convex is %v and defined is %v", c.barrier, convex, defined)
		}
	}
}

func TestSemidefinite(t *testing.T) {
	for _, c := range []struct {
		a         []float64
		simplices [][]int
		want      bool
	}{
		{[]float64{1, 1, 1, 1}, nil, true},
		{[]float64{0, 5, -5, 0}, nil, true},
		{[]float64{1, 1.000001, 1.000001, 1}, nil, false},
		{[]float64{1e18, 0, 0, -1e-18}, nil, false},
		{[]float64{1e18, 1e-9, 1e-9, 0}, nil, false},
		{[]float64{1, math.NaN(), 0, 1}, nil, false},
		{[]float64{0, -1, -1, 0}, nil, false},
		{[]float64{0, -1, -1, 0}, [][]int{{0, 1}}, true},
		{[]float64{1, 2, 2, 1}, [][]int{{0, 1}}, false},
	} {
		if got := Semidefinite(c.a, 2, c.simplices); got != c.want {
			t.Errorf("%v along %v: got %v", c.a, c.simplices, got)
		}
	}
}

func BenchmarkKelly(b *testing.B) {
	loss, p := kelly(1)
	for b.Loop() {
		New(p.g, p.env, p.sets).Convex(b.Context(), loss)
	}
}
