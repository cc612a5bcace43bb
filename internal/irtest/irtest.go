// Package irtest makes random formulas for tests. Each comes with a second
// definition, in nested loops over gonum's dual numbers, that owes nothing to
// ir's simplifier or to autodiff.
package irtest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/ir"
	"gonum.org/v1/gonum/num/dual"
)

// Point says where to evaluate a formula, and which entry of which variable has
// the unit tangent.
type Point struct {
	At    map[*ir.Axis]int
	Var   *ir.Var
	Entry int
}

// Formula is one random formula, defined twice.
type Formula struct {
	Node *ir.Node
	Dual func(Point) dual.Number
}

// Source makes formulas over variables that it creates as it needs them.
type Source struct {
	Graph *ir.Graph
	Env   ir.Env
	Vars  []*ir.Var // the real-valued ones, as opposed to index tables
	rand  *rand.Rand
	lens  []int
}

// New returns a source whose axes have the given lengths.
func New(seed uint64, lens ...int) *Source {
	return &Source{Graph: ir.NewGraph(), Env: ir.Env{}, rand: rand.New(rand.NewPCG(seed, 1)), lens: lens}
}

// Axis returns a new axis of one of the lengths.
func (s *Source) Axis() *ir.Axis { return s.Graph.NewAxis("", s.lens[s.rand.IntN(len(s.lens))]) }

// Var returns a variable of that shape, usually one that is in use already.
func (s *Source) Var(shape ...int) *ir.Var {
	for _, v := range s.Vars {
		if slices.Equal(v.Shape, shape) && s.rand.IntN(4) > 0 {
			return v
		}
	}
	v := s.Graph.NewVar(string(rune('a'+len(s.Vars))), shape...)
	s.Env[v] = make([]float64, v.Size())
	for k := range s.Env[v] {
		s.Env[v][k] = 2*s.rand.Float64() - 1
	}
	s.Vars = append(s.Vars, v)
	return v
}

// Formula returns a formula of the axes in scope. It is finite and almost
// surely smooth at the source's data.
func (s *Source) Formula(depth int, scope ...*ir.Axis) Formula {
	if depth == 0 {
		return s.leaf(scope)
	}
	g := s.Graph
	switch choice := s.rand.IntN(12); {
	case choice < 2:
		f, a := unaries[s.rand.IntN(len(unaries))], s.Formula(depth-1, scope...)
		return Formula{f.node(g, a.Node), func(p Point) dual.Number { return f.dual(a.Dual(p)) }}
	case choice < 7:
		f, a, b := binaries[s.rand.IntN(len(binaries))], s.Formula(depth-1, scope...), s.Formula(s.rand.IntN(depth), scope...)
		return Formula{f.node(g, a.Node, b.Node), func(p Point) dual.Number { return f.dual(a.Dual(p), b.Dual(p)) }}
	case choice < 8:
		return s.choice(depth, scope)
	case choice < 9 && len(scope) > 0:
		axis, at := s.Axis(), scope[s.rand.IntN(len(scope)):]
		array, index := s.Formula(depth-1, axis, scope[0]), s.index(axis.Len, at)
		return Formula{g.Index(ir.Array{Axes: []*ir.Axis{axis}, Body: array.Node}, index.node), func(p Point) dual.Number {
			p.At[axis] = index.at(p)
			return array.Dual(p)
		}}
	}
	return s.reduction(depth, scope)
}

// index is a whole number that depends on positions alone.
type index struct {
	node *ir.Node
	at   func(Point) int
}

func (s *Source) position(a *ir.Axis) index {
	return index{s.Graph.Iota(a), func(p Point) int { return p.At[a] }}
}

// index returns an index in 0..length-1.
func (s *Source) index(length int, scope []*ir.Axis) index {
	g, fixed := s.Graph, s.rand.IntN(length)
	if len(scope) == 0 || s.rand.IntN(8) == 0 {
		return index{g.Const(float64(fixed)), func(Point) int { return fixed }}
	}
	a := scope[s.rand.IntN(len(scope))]
	if room := length - a.Len; room >= 0 && s.rand.IntN(4) > 0 {
		shift, step := s.rand.IntN(room+1), 1
		if s.rand.IntN(4) == 0 {
			shift, step = shift+a.Len-1, -1
		}
		node := g.Add(g.Const(float64(shift)), g.Mul(g.Const(float64(step)), g.Iota(a)))
		return index{node, func(p Point) int { return shift + step*p.At[a] }}
	}
	axes := []*ir.Axis{a}
	if b := scope[s.rand.IntN(len(scope))]; b != a && s.rand.IntN(2) == 0 {
		axes = append(axes, b)
	}
	table := g.NewVar("table", ir.Lens(axes)...)
	for range table.Size() {
		s.Env[table] = append(s.Env[table], float64(s.rand.IntN(length)))
	}
	return index{g.At(table, axes...), func(p Point) int {
		entry := 0
		for _, axis := range axes {
			entry = entry*axis.Len + p.At[axis]
		}
		return int(s.Env[table][entry])
	}}
}

func (s *Source) leaf(scope []*ir.Axis) Formula {
	if s.rand.IntN(12) == 0 {
		c := s.rand.NormFloat64()
		return Formula{s.Graph.Const(c), func(Point) dual.Number { return dual.Number{Real: c} }}
	}
	var shape []int
	var indices []index
	for _, k := range s.rand.Perm(len(scope) + 1)[:min(len(scope)+1, 1+s.rand.IntN(2))] {
		switch {
		case k < len(scope) && s.rand.IntN(4) > 0:
			shape, indices = append(shape, scope[k].Len), append(indices, s.position(scope[k]))
		case s.rand.IntN(3) > 0:
			shape = append(shape, s.Axis().Len)
			indices = append(indices, s.index(shape[len(shape)-1], scope))
		}
	}
	return s.entry(s.Var(shape...), indices)
}

func (s *Source) entry(v *ir.Var, indices []index) Formula {
	nodes := make([]*ir.Node, len(indices))
	for k, i := range indices {
		nodes[k] = i.node
	}
	return Formula{s.Graph.Input(v, nodes...), func(p Point) dual.Number {
		entry := 0
		for k, i := range indices {
			entry = entry*v.Shape[k] + i.at(p)
		}
		if p.Var == v && p.Entry == entry {
			return dual.Number{Real: s.Env[v][entry], Emag: 1}
		}
		return dual.Number{Real: s.Env[v][entry]}
	}}
}

// choice returns a guarded formula whose untaken branch is undefined.
func (s *Source) choice(depth int, scope []*ir.Axis) Formula {
	g, other := s.Graph, s.Formula(depth-1, scope...)
	if len(scope) > 0 && s.rand.IntN(2) == 0 {
		a := scope[s.rand.IntN(len(scope))]
		before := s.entry(s.Var(a.Len), []index{{g.Sub(g.Iota(a), g.Const(1)), func(p Point) int { return p.At[a] - 1 }}})
		return Formula{g.Select(g.Less(g.Const(0), g.Iota(a)), g.Mul(before.Node, other.Node), other.Node), func(p Point) dual.Number {
			if p.At[a] > 0 {
				return dual.Mul(before.Dual(p), other.Dual(p))
			}
			return other.Dual(p)
		}}
	}
	const threshold = 0.125
	test := s.Formula(depth-1, scope...)
	return Formula{g.Select(g.Less(g.Const(threshold), test.Node), g.Apply(ir.OpSqrt, test.Node), other.Node), func(p Point) dual.Number {
		if v := test.Dual(p); v.Real > threshold {
			return dual.Sqrt(v)
		}
		return other.Dual(p)
	}}
}

// filter returns a condition that ties j to the axes in scope.
func (s *Source) filter(j *ir.Axis, scope []*ir.Axis) (*ir.Node, func(Point) bool) {
	i := scope[s.rand.IntN(len(scope))]
	left, right := s.position(j), s.position(i)
	if s.rand.IntN(2) == 0 {
		left = s.index(i.Len, []*ir.Axis{j})
	}
	if s.rand.IntN(2) == 0 {
		left, right = right, left
	}
	op := []ir.Op{ir.OpEqual, ir.OpNotEqual, ir.OpLess, ir.OpLessEq}[s.rand.IntN(4)]
	return s.Graph.Apply(op, left.node, right.node), func(p Point) bool {
		return op.Apply(float64(left.at(p)), float64(right.at(p)), 0) != 0
	}
}

func (s *Source) reduction(depth int, scope []*ir.Axis) Formula {
	g, j := s.Graph, s.Axis()
	inner := []*ir.Axis{j}
	if len(scope) > 0 && s.rand.IntN(2) == 0 {
		inner = append(inner, scope[s.rand.IntN(len(scope))])
	}
	body := s.Formula(depth-1, inner...)
	fold := folds[s.rand.IntN(len(folds))]
	cond, tests := g.Const(1), []func(Point) bool(nil)
	for len(scope) > 0 && s.rand.IntN(5) < 2 {
		node, test := s.filter(j, scope)
		cond, tests = g.And(cond, node), append(tests, test)
	}
	node := fold.outer.node(g, g.Reduce(fold.op, g.Select(cond, fold.inner.node(g, body.Node), g.Const(fold.op.Identity())), j))
	return Formula{node, func(p Point) dual.Number {
		total := dual.Number{Real: fold.op.Identity()}
		for k := range j.Len {
			if p.At[j] = k; !slices.ContainsFunc(tests, func(test func(Point) bool) bool { return !test(p) }) {
				total = fold.dual(total, fold.inner.dual(body.Dual(p)))
			}
		}
		return fold.outer.dual(total)
	}}
}

// Eval returns a formula's entries along the axes, and fails the test on an error.
func Eval(t testing.TB, env ir.Env, body *ir.Node, axes ...*ir.Axis) []float64 {
	t.Helper()
	values, err := ir.Eval(t.Context(), env, ir.Array{Axes: axes, Body: body})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// Close reports whether two numbers agree to a tolerance that is relative for
// large ones. NaN agrees with NaN.
func Close(a, b, tolerance float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance*(1+math.Min(math.Abs(a), math.Abs(b)))
}

// Each calls visit with every position of the axes, in row-major order.
func Each(axes []*ir.Axis, visit func(entry int, at map[*ir.Axis]int)) {
	strides := ir.Strides(ir.Lens(axes))
	for entry := range ir.Volume(axes) {
		at := map[*ir.Axis]int{}
		for k, a := range axes {
			at[a] = entry / strides[k] % a.Len
		}
		visit(entry, at)
	}
}
