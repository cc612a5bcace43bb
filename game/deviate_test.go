package game

import (
	"maps"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/internal/irtest"
	"github.com/gamesh/gamesh/ir"
)

// alone checks a family's deviation against moving each member in turn.
func alone(t *testing.T, g *ir.Graph, env ir.Env, x *ir.Var, member *ir.Axis, loss *ir.Node) (cost float64) {
	t.Helper()
	p := &Player{Member: member, Loss: loss, Variables: []*Variable{{Var: x, Axes: []*ir.Axis{member}, Owner: g.Iota(member)}}}
	played, alt := &Game{Graph: g, Players: []*Player{p}}, g.NewVar("alt", member.Len)
	for k, v := range env[x] {
		env[alt] = append(env[alt], 0.3*float64(k%5)-v/2)
	}
	eval := func(env ir.Env, n *ir.Node) []float64 {
		values, err := ir.Eval(t.Context(), env, ir.Array{Axes: []*ir.Axis{member}, Body: n})
		if err != nil {
			t.Fatal(err)
		}
		return values
	}
	own := played.OwnLoss(p)
	deviation := played.Deviation(p, own, map[*ir.Var]*ir.Var{x: alt})
	change, before := eval(env, g.Sub(deviation, own)), eval(env, loss)
	for k := range min(member.Len, 8) {
		moved := maps.Clone(env)
		moved[x] = slices.Clone(env[x])
		moved[x][k] = env[alt][k]
		if want := eval(moved, loss)[k] - before[k]; !irtest.Close(change[k], want, 1e-10) {
			t.Fatalf("member %d: the loss changes by %v, want %v", k, change[k], want)
		}
	}
	return ir.Cost(deviation)
}

func TestDeviationsOfRandomLosses(t *testing.T) {
	for seed := range uint64(1500) {
		s := irtest.New(seed, 4, 4, 6)
		member := s.Graph.NewAxis("i", 4)
		x := s.Var(4)
		alone(t, s.Graph, s.Env, x, member, s.Formula(1+int(seed%4), member).Node)
	}
}

func TestDeviationThroughASoftmaxIsLinearInTheFamily(t *testing.T) {
	var costs []float64
	for _, n := range []int{500, 5000} {
		s := irtest.New(1, n)
		g, x, i, j := s.Graph, s.Var(n), s.Axis(), s.Axis()
		share := g.Rename(ir.Array{Axes: []*ir.Axis{j}, Body: g.Softmax(g.Neg(g.At(x, j)), j)}, []*ir.Axis{i})
		costs = append(costs, alone(t, g, s.Env, x, i, g.Mul(g.Const(float64(n)), g.Mul(g.At(x, i), share))))
	}
	if costs[1] > 10.1*costs[0] {
		t.Errorf("operations at n and 10n: %v", costs)
	}
}
