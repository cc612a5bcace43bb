package learners

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Policy is what a learner comes to, apart from its states.
type Policy struct {
	Action Vector
	Step   *ir.Node // the step size in this round, as a formula of Member; nil if there is none
	// Inside reports that the action is in its set by construction.
	Inside bool
	Checks []Check
}

// Check is a condition without which a learner cannot go on.
type Check struct {
	Holds, Value *ir.Node // formulas of Member
	// Message is a format that takes the member's name and then the value.
	Message, Hint string
	Pos           result.Position
}

// Learn writes a learner into the memory.
func (m *Memory) Learn(c Choice) (Policy, error) {
	isSimplex := func(s game.Space) bool { return s.Set.Kind == game.Simplex }
	if c.Geometry == Entropy && !slices.ContainsFunc(m.Spaces, isSimplex) {
		return Policy{}, result.Errorf(c.Pos, "%s is entropic, which needs a simplex, and the set of %s is not one", c.Label, m.Player.Name).
			Hintf("og, ogd and da work on any set")
	}
	b, others := &Builder{Memory: m, choice: c}, len(m.states)
	action, err := c.Rule(b)
	if err != nil {
		return Policy{}, err
	}
	b.finishLogs()
	inside := !slices.ContainsFunc(action, func(x *ir.Node) bool { return !m.isInside(x, map[*ir.Node]bool{}) })
	fold := m.offsetFolder()
	for _, s := range m.states[others:] {
		s.Next = fold(s.Next)
	}
	if b.Step != nil {
		b.Step = fold(b.Step)
	}
	action = m.Each(func(k int, _ game.Space) *ir.Node { return fold(action[k]) })
	return Policy{Action: action, Step: b.Step, Inside: inside, Checks: b.checks}, nil
}

// isInside reports whether a point is in its set in every round, by induction
// over the rounds for the states that are assumed to be.
func (m *Memory) isInside(x *ir.Node, assumed map[*ir.Node]bool) bool {
	if m.inside[x] || assumed[x] {
		return true
	}
	assumed[x] = true
	if s := m.byValue[x]; s != nil {
		return m.isInside(s.First, assumed) && m.isInside(s.Next, assumed)
	}
	return x.Op == ir.OpSelect && len(x.Args[0].Axes) == 0 && m.isInside(x.Args[1], assumed) && m.isInside(x.Args[2], assumed)
}

// offsetFolder returns a function that rewrites 1/sqrt(tau + sum) to read a sum
// which starts at tau. Scripts write the adaptive rule the first way, and the
// addition would lengthen the chain of operations that bounds a small game.
func (m *Memory) offsetFolder() func(*ir.Node) *ir.Node {
	g, sums, changing := m.Graph, map[*ir.Var]*State{}, []*ir.Var{m.Round.Var}
	for _, in := range m.Inputs {
		changing = append(changing, in.Gradient)
	}
	for _, s := range m.states {
		changing = append(changing, s.Var)
	}
	changes := ir.Reader(changing...)
	terms := map[*ir.Var]*ir.Node{}
	for _, s := range m.states {
		if k := slices.Index(s.Next.Args, s.Value); s.Next.Op == ir.OpAdd && k >= 0 {
			sums[s.Var], terms[s.Var] = s, s.Next.Args[1-k]
		}
	}
	type start struct {
		sum    *State
		offset *ir.Node
	}
	folded := map[start]*State{}
	return g.Rewriter(func(n *ir.Node, _ func(*ir.Node) *ir.Node) *ir.Node {
		if n.Op != ir.OpRsqrt && n.Op != ir.OpSqrt || n.Args[0].Op != ir.OpAdd {
			return nil
		}
		for k, read := range n.Args[0].Args {
			key := start{sums[read.Var], n.Args[0].Args[1-k]}
			if key.sum == nil || len(key.offset.Axes) > 0 || changes(key.offset) {
				continue
			}
			if folded[key] == nil {
				s := m.NewState(read.Var.Name, ir.Array{Axes: key.sum.Axes, Body: g.Add(key.offset, key.sum.First)})
				s.Next, folded[key] = g.Add(s.Value, terms[read.Var]), s
			}
			return g.Apply(n.Op, g.Input(folded[key].Var, read.Args...))
		}
		return nil
	})
}
