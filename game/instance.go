package game

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Instance is a game with values for its parameters, whose sets and start have
// been checked. It does not change, and is safe for concurrent use.
type Instance struct {
	Game    *Game
	Env     ir.Env    // the parameters, and the round
	Regions []Region  // one for each of Game.Parts
	Start   []float64 // the joint action
	proofs  *proofs
}

// Region is a variable's set in numbers. Lo and Hi are the smallest box that
// holds it, so Hi is the total of a simplex or a budget, and a ball's centre is
// halfway between them.
type Region struct {
	Part
	Lo, Hi Values
	owners Values // of a ragged variable
}

// Member returns the member, from 0, that owns entry k.
func (r Region) Member(k int) int {
	if r.Ragged {
		return int(r.owners.At(k))
	}
	return k / (r.Var.Size() / r.Player.Members())
}

// Blocks returns the number of blocks, as Space.Block counts them.
func (r Region) Blocks() int { return ir.Volume(r.BlockIndex()) }

// BlockOf returns the block, from 0, that entry k lies in.
func (r Region) BlockOf(k int) int {
	if r.Ragged {
		return r.Member(k)
	}
	if last := r.blockAxes(); last != nil {
		return k / last[0].Len
	}
	return k
}

// Bounded reports whether the set is bounded.
func (r Region) Bounded() bool {
	return !slices.Contains(r.Lo, math.Inf(-1)) && !slices.Contains(r.Hi, math.Inf(1))
}

// Bind gives the game its parameters, whose data must not change afterwards.
// The round is 1. An empty set, or a start outside its set, is an error.
func (g *Game) Bind(ctx context.Context, params ir.Env) (*Instance, error) {
	in := &Instance{Game: g, Env: ir.Env{}, Start: make([]float64, g.Dim())}
	in.proofs = &proofs{convex: map[*Player]bool{}}
	maps.Copy(in.Env, params)
	in.Env[g.Round] = []float64{1}
	formulas, err := memo.Get(g, setFormulasKey{}, g.setFormulas)
	if err != nil {
		return nil, err
	}
	e := &ir.Evaluator{Env: in.Env, MaxElements: g.MaxElements}
	for _, f := range formulas {
		region, err := f.bind(ctx, e, in.Start)
		if err != nil {
			return nil, err
		}
		in.Regions = append(in.Regions, region)
	}
	return in, nil
}

// AtRound returns the instance as it is in round t.
func (in *Instance) AtRound(t int) *Instance {
	later := *in
	later.Env = maps.Clone(in.Env)
	later.Env[in.Game.Round] = []float64{float64(t)}
	return &later
}

// From returns the instance with another start, which is not copied.
func (in *Instance) From(ctx context.Context, start []float64) (*Instance, error) {
	if len(start) != len(in.Start) {
		return nil, fmt.Errorf("the start has %d entries, and the game has %d", len(start), len(in.Start))
	}
	e := &ir.Evaluator{Env: in.At(start)}
	for _, r := range in.Regions {
		if err := r.Admit(ctx, e, r.Pos, "the start of %s", r.Action()); err != nil {
			return nil, err
		}
	}
	moved := *in
	moved.Start = start
	return &moved, nil
}

// At returns the parameters and the round, with the actions set to a joint
// action, which is not copied.
func (in *Instance) At(x []float64) ir.Env {
	env := maps.Clone(in.Env)
	for _, r := range in.Regions {
		env[r.Var] = r.Of(x)
	}
	return env
}

// setFormulas is what Bind evaluates for one variable.
type setFormulas struct {
	Part
	lo, hi, first *ir.Node
	requirements  []sets.Requirement
}

type setFormulasKey struct{}

func (g *Game) setFormulas() ([]setFormulas, error) {
	var all []setFormulas
	for _, part := range g.Parts() {
		f := setFormulas{Part: part, first: part.firstAction(), requirements: part.kind().Requirements(part.layout())}
		f.lo, f.hi = part.Bounds()
		all = append(all, f)
	}
	return all, g.Graph.Err()
}

// bind checks one variable, and writes its part of the start.
func (f setFormulas) bind(ctx context.Context, e *ir.Evaluator, start []float64) (Region, error) {
	r := Region{Part: f.Part}
	if err := f.check(ctx, e); err != nil {
		return r, err
	}
	var first Values
	nodes, into := []*ir.Node{f.lo, f.hi, f.first}, []*Values{&r.Lo, &r.Hi, &first}
	if f.Ragged {
		nodes, into = append(nodes, f.Owner), append(into, &r.owners)
	}
	for k, n := range nodes {
		var err error
		if *into[k], err = f.values(ctx, e, n); err != nil {
			return r, err
		}
	}
	for k := range f.Of(start) {
		start[f.Offset+k] = first.At(k)
	}
	return r, nil
}

func (f setFormulas) check(ctx context.Context, e *ir.Evaluator) error {
	for _, r := range f.requirements {
		k, err := f.firstFailure(ctx, e, r.Holds)
		if err != nil {
			return err
		}
		if k >= 0 {
			return f.blame(ctx, e, f.Pos, "the set of "+f.blockName(k)+" ", r.Complaint, k)
		}
	}
	if err := f.checkMembers(ctx, e); err != nil || f.Start == nil {
		return err
	}
	return f.Admit(ctx, e, f.StartPos, "the start of %s", f.Start)
}

// checkMembers refuses a ragged member who must spread a total over no entries.
// A total is known only at entries, so any member without them is refused.
func (f setFormulas) checkMembers(ctx context.Context, e *ir.Evaluator) error {
	if !f.Ragged || !f.kind().FixedSum {
		return nil
	}
	counts, err := e.Eval(ctx, ir.Array{Axes: f.Player.Axes(), Body: f.PerMember(ir.OpAdd, f.Graph.Const(1))})
	if member := slices.Index(counts, 0); member >= 0 {
		return result.Errorf(f.Pos, "the set of %s is empty: it owns no entry of %s", f.Player.MemberName(member), f.Var.Name)
	}
	return err
}

// values evaluates a formula of the variable's axes.
func (s Space) values(ctx context.Context, e *ir.Evaluator, n *ir.Node) (Values, error) {
	if len(n.Axes) == 0 {
		return e.Eval(ctx, ir.Scalar(n))
	}
	return e.Eval(ctx, s.Array(n))
}

// firstFailure returns the first entry at which a condition does not hold, or −1.
func (s Space) firstFailure(ctx context.Context, e *ir.Evaluator, holds *ir.Node) (int, error) {
	values, err := s.values(ctx, e, holds)
	return slices.Index(values, 0), err
}

// Admit returns an error at pos if the point x is outside the set. The subject
// is a format that takes the name of the entries at fault.
func (s Space) Admit(ctx context.Context, e *ir.Evaluator, pos result.Position, subject string, x *ir.Node) error {
	k, err := s.firstFailure(ctx, e, s.Contains(x))
	if err != nil || k < 0 {
		return err
	}
	return s.blame(ctx, e, pos, fmt.Sprintf(subject, s.blockName(k))+" is outside its set: ", s.kind().Outside(s.layout(), x), k)
}

func (s Space) blame(ctx context.Context, e *ir.Evaluator, pos result.Position, opening string, c sets.Complaint, k int) error {
	numbers := make([]any, len(c.Values))
	for j, n := range c.Values {
		values, err := s.values(ctx, e, n)
		if err != nil {
			return err
		}
		numbers[j] = wording.Value(values.At(k))
	}
	return result.Errorf(pos, "%s%s", opening, fmt.Sprintf(c.Format, numbers...))
}

// blockName returns what a script calls entry k of a box, or that entry's block
// of any other set.
func (s Space) blockName(k int) string {
	shape := s.Var.Shape
	if !s.kind().Separable && !s.Ragged {
		shape = shape[:len(shape)-len(s.blockAxes())]
		k /= max(1, ir.Volume(s.blockAxes()))
	}
	return wording.Entry(s.Var.Name, shape, k)
}
