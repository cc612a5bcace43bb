package check

import (
	"maps"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/ir"
)

// square is weight·factor², summed over the factor's axes. The factor is linear
// in a direction, and the weight is free of it.
type square struct{ weight, factor *ir.Node }

// findSquares writes eᵀJd as a sum of weight·factor(e)·factor(d), if it can. Then
// J is symmetric, and semidefinite if no weight is negative. Games that couple
// through totals, as markets and road networks do, have this form at any size.
func (f *field) findSquares() ([]square, bool) {
	c := f.c
	if !f.smoothInside() {
		return nil, false
	}
	const mostSteps = 20000
	s := &squarer{g: c.g, moves: ir.Reader(slices.Collect(maps.Values(c.dir))...), known: map[*ir.Node][]square{}, steps: mostSteps}
	for k, r := range c.Regions {
		if dir := c.dir[r.Var]; dir != nil && !s.meet(r.At(dir), f.forward[k].Body, r.Axes, 0) {
			return nil, false
		}
	}
	return s.found, s.steps > 0
}

// smoothInside reports whether V is continuous inside the sets, so that its
// Jacobian tells how it changes between any two points.
func (f *field) smoothInside() bool {
	const margin = 1e-50
	sets := f.c.Sets()
	for v, set := range sets {
		if set.Entries.Lo == 0 && set.Entries.Hi > margin && f.c.dir[v] != nil {
			set.Entries.Lo = margin
			sets[v] = set
		}
	}
	inside := prove.New(f.c.g, f.c.Env, sets)
	return f.continuous() && !f.value.any(func(n *ir.Node) bool { return !inside.Undefined(n).Is(0) })
}

type squarer struct {
	g     *ir.Graph
	moves func(*ir.Node) bool
	known map[*ir.Node][]square // linear forms, as weight·factor
	found []square
	steps int
}

// meet writes the sum of left·right over some axes as squares. It carries left
// inwards through the sums of right, until the two sides are the same factor.
func (s *squarer) meet(left, right *ir.Node, over []*ir.Axis, depth int) bool {
	const deepest = 4
	g := s.g
	for _, term := range s.linear(right) {
		kept := slices.DeleteFunc(slices.Clone(over), func(a *ir.Axis) bool { return !term.factor.Uses(a) })
		summed := slices.DeleteFunc(slices.Clone(over), term.factor.Uses)
		partner := g.Sum(g.Mul(term.weight, left), summed...)
		form := s.linear(partner)
		if !slices.ContainsFunc(form, func(t square) bool { return t.factor != term.factor }) {
			s.found = s.add(s.found, form)
			continue
		}
		t := term.factor.Tensor
		if t == nil || t.Op != ir.OpAdd || depth == deepest || s.steps <= 0 {
			return false
		}
		inner := g.NewAxes(ir.Lens(t.Over))
		body := g.Subst(g.Where(g.Guard(t), t.Body), slices.Concat(t.Axes, t.Over), slices.Concat(term.factor.Args, g.Iotas(inner)))
		if !s.meet(partner, body, slices.Concat(kept, inner), depth+1) {
			return false
		}
	}
	return true
}

func (s *squarer) add(a, b []square) []square {
	sum := slices.Clone(a)
	for _, term := range b {
		s.steps--
		if k := slices.IndexFunc(sum, func(t square) bool { return t.factor == term.factor }); k >= 0 {
			sum[k].weight = s.g.Add(sum[k].weight, term.weight)
		} else {
			sum = append(sum, term)
		}
	}
	return sum
}

// linear writes a formula that is linear in the direction as a sum of multiples
// of its entries and of its sums.
func (s *squarer) linear(n *ir.Node) []square {
	if !s.moves(n) || s.steps <= 0 {
		return nil
	}
	if s.known[n] == nil {
		s.known[n] = s.split(n)
	}
	return s.known[n]
}

func (s *squarer) split(n *ir.Node) []square {
	g := s.g
	if t := n.Tensor; t != nil && t.Kind == ir.Map {
		return s.linear(g.Subst(t.Body, t.Axes, n.Args))
	} else if t != nil && t.Kind == ir.Others && t.Op == ir.OpAdd {
		last := len(t.Axes) - 1
		all := g.Subst(g.Sum(t.Body, t.Over...), t.Axes[:last], n.Args[:last])
		return s.linear(g.Sub(all, g.Subst(t.Body, t.Domain(), n.Args)))
	}
	if n.Op == ir.OpInput || n.Op == ir.OpLoad {
		return []square{{g.Const(1), n}}
	}
	// The operation is linear, so it applies to the weights.
	var form []square
	for k, arg := range n.Args {
		args := slices.Clone(n.Args)
		for j := range args {
			if s.moves(args[j]) {
				args[j] = g.Const(0)
			}
		}
		terms := slices.Clone(s.linear(arg))
		for j := range terms {
			args[k] = terms[j].weight
			terms[j].weight = g.With(n, args)
		}
		form = s.add(form, terms)
	}
	return form
}

// signSquares reports whether no weight is negative, and whether moreover every
// entry of every learner's action has a square of its own with a positive weight.
func (c *checker) signSquares(squares []square) (semidefinite, definite bool) {
	p, firm := prove.New(c.g, c.Env, c.Sets()), map[*ir.Node]bool{}
	for _, s := range squares {
		least := p.Range(prove.Total(c.g, prove.Terms(s.weight))).Lo
		if least < 0 || math.IsNaN(least) {
			return false, false
		}
		firm[s.factor] = least > 0
	}
	definite = true
	for _, r := range c.moving {
		definite = definite && firm[r.At(c.dir[r.Var])]
	}
	return true, definite
}
