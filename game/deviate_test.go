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
	eval := func(env ir.Env, n *ir.Node) []float64 { return irtest.Eval(t, env, n, member) }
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

func TestDeviationThroughSumsByGroupIsLinearInTheFamily(t *testing.T) {
	var costs []float64
	for _, n := range []int{200, 2000} {
		s := irtest.New(1, n)
		g, x, i, j := s.Graph, s.Var(n), s.Axis(), s.Axis()
		groups, k := g.NewVar("group", n), g.NewAxis("k", n/10)
		for member := range n {
			s.Env[groups] = append(s.Env[groups], float64(member*7%k.Len))
		}
		totals := g.Sum(g.Where(g.Equal(g.At(groups, j), g.Iota(k)), g.Mul(g.At(x, j), g.At(x, j))), j)
		own := g.Index(ir.Array{Axes: []*ir.Axis{k}, Body: totals}, g.At(groups, i))
		costs = append(costs, alone(t, g, s.Env, x, i, g.Add(g.Mul(g.At(x, i), own), g.Subst(totals, []*ir.Axis{k}, []*ir.Node{g.Const(7)}))))
	}
	if costs[1] > 10.1*costs[0] {
		t.Errorf("operations at n and 10n: %v", costs)
	}
}

func TestDeviationAlongEdgesIsLinearInTheFamily(t *testing.T) {
	var costs []float64
	for _, n := range []int{200, 2000} {
		s := irtest.New(1, n)
		g, x, i := s.Graph, s.Var(n), s.Axis()
		head, tail, e := g.NewVar("head", 3*n), g.NewVar("tail", 3*n), g.NewAxis("e", 3*n)
		for edge := range e.Len {
			s.Env[head], s.Env[tail] = append(s.Env[head], float64(edge%n)), append(s.Env[tail], float64(edge*edge%n))
		}
		inflow := g.Sum(g.Where(g.Equal(g.At(head, e), g.Iota(i)), g.Input(x, g.At(tail, e))), e)
		costs = append(costs, alone(t, g, s.Env, x, i, g.Mul(g.At(x, i), inflow)))
	}
	if costs[1] > 10.1*costs[0] {
		t.Errorf("operations at n and 10n: %v", costs)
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
