package game

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/memo"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Fault is a loss or a gradient that is not a finite number at some point.
type Fault struct {
	*result.Error
	// Domain reports that an operation was given what it has no value or slope
	// for, as in log(0). Otherwise a number overflowed.
	Domain bool
}

// Diagnose explains in the user's terms why a loss or a gradient is not finite
// at the joint action x, or returns nil if all are. The message says when, such
// as "in round 3". It does not use compiled code, so it is for after the fact.
func (in *Instance) Diagnose(ctx context.Context, x []float64, when string) (*Fault, error) {
	d := diagnosis{in, x, &ir.Evaluator{Env: in.At(x)}}
	for _, p := range in.Game.Players {
		if p.Role == Scripted {
			continue
		}
		what, member, err := d.broken(ctx, p)
		if err != nil {
			return nil, err
		}
		if member < 0 {
			continue
		}
		fault, err := d.culprit(ctx, p, member, what == "gradient")
		if err != nil {
			return nil, err
		}
		fault.Message = fmt.Sprintf("the %s of %s is undefined %s, at %s: %s", what, p.MemberName(member), when, d.point(p, member), fault.Message)
		if fault.Domain && d.onBound() {
			fault.Hint = "play has reached a bound of the set: try a tighter set, a smaller eta, or solve"
		} else if fault.Domain {
			fault.Hint = "a loss must be defined throughout the sets: try a tighter set"
		}
		return fault, nil
	}
	return nil, nil
}

// Singular reports whether some sub-expression that can be undefined reads v.
func (g *Game) Singular(v *Variable) bool {
	type key struct{}
	read, _ := memo.Get(g, key{}, func() (map[*ir.Var]bool, error) {
		var operands []*ir.Node
		for _, s := range g.Sites {
			operands = append(operands, s.Args...)
		}
		return inputSet(operands...), nil
	})
	return read[v.Var]
}

// MemberName returns what a script calls one member, counted from 0.
func (p *Player) MemberName(member int) string {
	if p.Role == Multiplier {
		return wording.Entry(p.Name, p.Variables[0].Var.Shape, member)
	}
	return wording.Entry(p.Name, ir.Lens(p.Axes()), member)
}

type diagnosis struct {
	*Instance
	x []float64
	e *ir.Evaluator
}

// broken returns the first member whose "loss" or "gradient" is not finite, or −1.
func (d diagnosis) broken(ctx context.Context, p *Player) (what string, member int, err error) {
	g := d.Game.Graph
	first := func(sound *ir.Node) (int, error) {
		values, err := d.e.Eval(ctx, ir.Array{Axes: p.Axes(), Body: sound})
		return slices.Index(values, 0), err
	}
	if member, err = first(g.Finite(p.Loss)); member >= 0 || err != nil {
		return "loss", member, err
	}
	sound := g.Const(1)
	for _, s := range d.Game.Spaces(p) {
		sound = g.And(sound, g.Less(g.Const(0), s.PerMember(ir.OpMin, g.Finite(d.Game.Gradient(p, s.Variable)))))
	}
	if member, err = first(sound); member >= 0 || err != nil {
		return "gradient", member, err
	}
	// What is left is undefined inside, and finite in the end, like exp(log(0)).
	member, err = first(g.Not(d.Undefined(p)))
	return "loss", member, err
}

// culprit finds the sub-expression at fault, looking first at the player's own line.
func (d diagnosis) culprit(ctx context.Context, p *Player, member int, slope bool) (*Fault, error) {
	g := d.Game.Graph
	sites := slices.Clone(d.Game.Sites)
	slices.SortStableFunc(sites, func(a, b Site) int { return d.remoteness(p, a) - d.remoteness(p, b) })
	tests := []func(Site) *ir.Node{func(s Site) *ir.Node { return s.undefined(g) }}
	if slope {
		moves := ir.Reader(d.Game.Vars()...)
		tests = append(tests, func(s Site) *ir.Node { return s.steep(g, moves) })
	}
	for k, test := range tests {
		for _, s := range sites {
			args, err := d.witness(ctx, s, test(s), p, member)
			if err != nil {
				return nil, err
			}
			if args != nil {
				return s.explain(args, k > 0), nil
			}
		}
	}
	if d.overflows() {
		return &Fault{Error: result.Errorf(p.Pos, "a number in it overflows")}, nil
	}
	return &Fault{Error: result.Errorf(p.Pos, "it is not a finite number").Hintf("look for inf or nan among the params it uses")}, nil
}

func (d diagnosis) overflows() bool { return numeric.Peak(d.x) > math.MaxFloat32 }

// remoteness ranks a site: in the player's loss, in a shared formula, or in
// another player's loss.
func (d diagnosis) remoteness(p *Player, s Site) int {
	here := func(q *Player) bool { return q.Pos.File == s.Pos.File && q.Pos.Line == s.Pos.Line }
	switch {
	case here(p):
		return 0
	case slices.ContainsFunc(d.Game.Players, here):
		return 2
	}
	return 1
}

// witness returns the site's operands at the first place where it counts and the
// condition holds, or nil if there is none.
func (d diagnosis) witness(ctx context.Context, s Site, cond *ir.Node, p *Player, member int) ([]float64, error) {
	g := d.Game.Graph
	if cond = g.And(cmp.Or(s.Guard, g.Const(1)), cond); cond.Is(0) {
		return nil, nil
	}
	if cond.Uses(p.Member) {
		cond = g.And(cond, g.Equal(g.Iota(p.Member), g.Const(float64(member))))
	}
	position := Position(g, cond.Axes)
	first, err := d.e.Eval(ctx, ir.Scalar(g.Reduce(ir.OpMin, g.Select(cond, position, g.Const(math.Inf(1))), cond.Axes...)))
	if err != nil || math.IsInf(first[0], 1) {
		return nil, err
	}
	var index []*ir.Node
	for k, stride := range ir.Strides(ir.Lens(cond.Axes)) {
		index = append(index, g.Const(float64(int(first[0])/stride%cond.Axes[k].Len)))
	}
	var args []float64
	for _, arg := range s.Args {
		arg = g.Subst(arg, cond.Axes, index)
		value, err := d.e.Eval(ctx, ir.Array{Axes: arg.Axes, Body: arg})
		if err != nil {
			return nil, err
		}
		args = append(args, value[0])
	}
	return args, nil
}

// undefined returns the condition that the site is the first thing to go wrong.
func (s Site) undefined(g *ir.Graph) *ir.Node {
	if s.Op.Arity() != len(s.Args) {
		return g.Const(0)
	}
	cond := g.Not(g.Finite(g.Apply(s.Op, s.Args...)))
	for _, arg := range s.Args {
		cond = g.And(cond, g.Finite(arg))
	}
	return cond
}

// steep returns the condition that the site has no finite slope.
func (s Site) steep(g *ir.Graph, moves func(*ir.Node) bool) *ir.Node {
	zero := g.Const(0)
	switch {
	case s.Op == ir.OpPow && moves(s.Args[1]):
		return g.LessEq(s.Args[0], zero)
	case len(s.Args) == 0 || !moves(s.Args[0]):
	case s.Op == ir.OpPow:
		return g.And(g.Equal(s.Args[0], zero), g.Less(s.Args[1], g.Const(1)))
	case s.Op == ir.OpSqrt, s.Op == ir.OpXlogx:
		return g.Equal(s.Args[0], zero)
	}
	return zero
}

func (s Site) explain(args []float64, steep bool) *Fault {
	value := fmt.Sprintf("%s(%s)", s.Op, wording.Value(args[0]))
	if len(args) > 1 {
		left := wording.Value(args[0])
		if args[0] < 0 {
			left = "(" + left + ")"
		}
		value = fmt.Sprintf("%s %s %s", left, s.Op, wording.Value(args[1]))
	}
	outcome := s.Op.Apply(args[0], args[len(args)-1], 0)
	pole := slices.Contains(args, 0) || s.Op == ir.OpLog1p
	fault := &Fault{Error: result.Errorf(s.Pos, "%s is %s", s.Text, value), Domain: steep || pole || math.IsNaN(outcome)}
	if steep {
		fault.Message += ", where its slope is not finite"
	} else if !fault.Domain {
		fault.Message += ", which overflows"
		fault.Hint = "softplus, sigmoid and logsumexp do not overflow; or try a tighter set or a smaller eta"
	}
	return fault
}

// point describes the joint action, or in a large game one member's part of it.
func (d diagnosis) point(p *Player, member int) string {
	const most = 8
	var words []string
	for _, r := range d.Regions {
		for k, v := range r.Of(d.x) {
			if len(d.x) > most && (r.Player != p || r.Member(k) != member) {
				continue
			}
			if len(words) == most {
				return strings.Join(append(words, "..."), ", ")
			}
			words = append(words, wording.Entry(r.Var.Name, r.Var.Shape, k)+" = "+wording.Value(v))
		}
	}
	return strings.Join(words, ", ")
}

// onBound reports whether some entry of the joint action is at a bound. Another
// player's may well be the cause.
func (d diagnosis) onBound() bool {
	for _, r := range d.Regions {
		for k, v := range r.Of(d.x) {
			if r.Player.Role == Learning && (v <= r.Lo.At(k) || v >= r.Hi.At(k)) {
				return true
			}
		}
	}
	return false
}
