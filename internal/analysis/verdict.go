package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/search"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Status returns Converged, Stationary, Unfinished or Failed. It does not depend
// on the units of any loss, and looks for best replies only if the first-order
// conditions hold.
func (p *Point) Status(ctx context.Context) (result.Status, error) {
	status, _, err := p.status(ctx)
	return status, err
}

// gainer is a member whose best reply gains more than the tolerance explains.
type gainer struct {
	*seat
	member int
}

// ruling is a status, with the member who makes it Stationary.
type ruling struct {
	status result.Status
	gainer *gainer
}

func (p *Point) status(ctx context.Context) (result.Status, *gainer, error) {
	if p.ruling == nil {
		status, gainer, err := p.rule(ctx)
		if err != nil {
			return status, nil, err
		}
		p.ruling = &ruling{status, gainer}
		if status == result.Converged && !p.constrained() {
			p.release(p.near) // nothing more will be asked of it
			p.near = nil
		}
	}
	return p.ruling.status, p.ruling.gainer, nil
}

func (p *Point) rule(ctx context.Context) (result.Status, *gainer, error) {
	holds, err := p.firstOrder(ctx)
	if err != nil {
		return result.Unfinished, nil, err
	}
	if p.near == nil {
		return result.Failed, nil, nil
	}
	if !holds {
		return result.Unfinished, nil, nil
	}
	if defined, err := p.defined(ctx); !defined || err != nil {
		return result.Failed, nil, err
	}
	status, test := result.Converged, replyTest{Point: p}
	defer func() { p.release(test.wide) }()
	for _, s := range p.seats {
		if s.Role != game.Learning {
			continue
		}
		member, err := test.firstGainer(ctx, s)
		if member < 0 && err == nil && !p.underflowed {
			p.underflowed, err = p.underflows(ctx, s)
		}
		switch {
		case err != nil:
			return result.Unfinished, nil, err
		case member < 0 && p.underflowed:
			status = result.Unfinished
		case member < 0:
		case p.in.Convex(ctx, s.Player):
			status = result.Unfinished
		default:
			return result.Stationary, &gainer{s, member}, nil
		}
	}
	return status, nil, nil
}

// defined reports whether the learners' losses are finite, which their gradients
// do not show: that of log(x) is finite at −1.
func (p *Point) defined(ctx context.Context) (bool, error) {
	doubtful := func(s *seat) bool { return s.Role == game.Learning && s.Loss.Partial }
	if !slices.ContainsFunc(p.seats, doubtful) {
		return true, nil
	}
	e, err := p.in.Losses(ctx)
	if err != nil {
		return false, err
	}
	losses, x := p.pool.Get(e.Len()), p.joint(p.x)
	defer p.pool.Put(losses)
	defer p.discard(x)
	e.Set(p.in.Game.Round, []float64{float64(p.round)})
	if err := e.Eval(ctx, x, losses); err != nil {
		return false, err
	}
	for _, s := range p.seats {
		if doubtful(s) && !numeric.AllFinite(losses[:s.Domain.Members]...) {
			return false, nil
		}
		losses = losses[s.Domain.Members:]
	}
	return true, nil
}

// replyTest asks whether best replies gain only what the tolerance explains.
//
// An error within the tolerance in a member's own action explains a gain of
// about gradient·error, and one in the others' actions tilts its loss along the
// whole move. Both are measured close to the point. A pole or a jump there would
// explain any gain at all, so neither may be much more than a wider look implies.
type replyTest struct {
	*Point
	wide *ranges // of the joint gradient, over moves of zoom times the tolerance
}

// leeway is by how much the close measure may exceed the wide one.
const leeway = 8

func (t *replyTest) zoom() float64 { return max(1/math.Sqrt(t.tol), 1) }

// firstGainer returns the first member whose gain is real, or −1. Most gains are
// explained before the costlier measures are needed.
func (t *replyTest) firstGainer(ctx context.Context, s *seat) (int, error) {
	reply, err := t.reply(ctx, s)
	if err != nil {
		return 0, err
	}
	if t.unexplained(ctx, s, reply, nil) < 0 {
		return -1, nil
	}
	if err := t.measure(ctx); err != nil {
		return 0, err
	}
	x := s.of(t.x)
	own := func(k int) float64 {
		at := s.offset + k
		slope := min(t.near.size(at), leeway*t.wide.size(at))
		// A steep entry that the reply leaves alone explains nothing.
		moved := leeway * t.near.size(at) * math.Abs(reply.Point[k]-x[k])
		return 2 * min(moved, slope*t.near.reach[at])
	}
	if t.unexplained(ctx, s, reply, own) < 0 {
		return -1, nil
	}
	tilt, err := t.tilt(ctx, s)
	if err != nil {
		return 0, err
	}
	return t.unexplained(ctx, s, reply, func(k int) float64 { return own(k) + tilt(k)*math.Abs(reply.Point[k]-x[k]) }), nil
}

func (t *replyTest) measure(ctx context.Context) error {
	if t.wide != nil {
		return nil
	}
	t.wide = t.newRanges(len(t.x), t.reach(t.zoom()*t.tol))
	t.wide.aloof = true
	scratch := t.pool.Get(len(t.x))
	defer t.pool.Put(scratch)
	if err := t.widen(ctx, t.near, directions, scratch); err != nil {
		return err
	}
	return t.widen(ctx, t.wide, directions, scratch)
}

// tilt returns by how much the others' errors may change each entry of the
// player's gradient.
func (t *replyTest) tilt(ctx context.Context, s *seat) (func(k int) float64, error) {
	near, wide, offset := t.near, t.wide, s.offset
	if !t.linear(s) {
		var err error
		if near, err = t.othersRanges(ctx, s, near); err != nil {
			return nil, err
		}
		if wide, err = t.othersRanges(ctx, s, wide); err != nil {
			return nil, err
		}
		offset = 0
	}
	v := s.of(t.v)
	return func(k int) float64 {
		rounding := 2 * roundings * numeric.Epsilon * math.Abs(v[k])
		return min(near.width(offset+k), leeway*wide.width(offset+k)/t.zoom()+rounding)
	}, nil
}

// unexplained returns the first member whose gain exceeds rounding and the sum of
// its entries' allowances, or −1.
//
// A loss whose terms cancel is less exact than its size suggests, and a search
// finds the luckiest rounding. So a convex loss is held to its tangent, and any
// other is forgiven a minute gain from a minute move.
func (t *replyTest) unexplained(ctx context.Context, s *seat, reply *search.Minimum, allowance func(k int) float64) int {
	const rounding, minuteGain, minuteMove = 64 * numeric.Epsilon, 1e-10, 1e-5
	x, v, convex := s.of(t.x), t.pool.Clone(s.of(t.v)), t.in.Convex(ctx, s.Player)
	defer t.pool.Put(v)
	s.Centre(v, x)
	for m, gain := range reply.Gain {
		if gain == 0 {
			continue
		}
		var size, allowed, tangent float64
		if reply.Loss != nil {
			size = math.Abs(reply.Loss[m])
		}
		minute := gain <= minuteGain*size
		from, to := s.Span(m)
		for k := from; k < to; k++ {
			move := reply.Point[k] - x[k]
			tangent -= v[k] * move
			minute = minute && math.Abs(move) <= minuteMove*s.Scale(k, x[k])
			if allowance != nil {
				allowed += allowance(k)
			}
		}
		if convex {
			gain, minute = min(gain, tangent), false
		}
		if !numeric.Finite(gain) || !minute && !(gain <= allowed+rounding*size) {
			return m
		}
	}
	return -1
}

// Verdict returns the status with the numbers behind it.
func (p *Point) Verdict(ctx context.Context) (result.Point, error) {
	verdict := result.Point{Tol: p.tol, Gap: math.NaN()}
	status, gainer, err := p.status(ctx)
	verdict.Status = status
	if err == nil {
		verdict.Residual, err = p.Residual(ctx)
	}
	if err == nil {
		verdict.Violation, err = p.Violation(ctx)
	}
	if err == nil && status != result.Failed {
		verdict.Gap, err = p.Gap(ctx)
	}
	if err != nil {
		return verdict, err
	}
	verdict.Constrained = p.constrained()
	verdict.Proved = !slices.ContainsFunc(p.seats, func(s *seat) bool {
		reply := p.replies[s]
		return s.Role == game.Learning && (!p.in.Convex(ctx, s.Player) || reply != nil && !reply.Settled)
	})
	if gainer != nil {
		verdict.Deviation = p.describe(*gainer)
	}
	return verdict, nil
}

// describe gives a member's best reply in the user's names.
func (p *Point) describe(g gainer) *result.Deviation {
	reply := p.replies[g.seat]
	d := &result.Deviation{Player: g.MemberName(g.member), Gain: reply.Gains()[g.member]}
	from, to := g.Span(g.member)
	point := slices.Clone(reply.Point[from:to])
	for _, r := range p.in.Regions {
		if r.Player != g.Player {
			continue
		}
		action := result.Action{Name: r.Var.Name, Value: result.Value{Shape: r.Var.Shape}}
		if r.Ragged {
			count := 0
			for k := range r.Var.Size() {
				if r.Member(k) == g.member {
					count++
				}
			}
			action.Value.Shape = []int{count}
		} else if g.Member != nil {
			action.Name, action.Value.Shape = wording.Entry(r.Var.Name, r.Var.Shape[:1], g.member), r.Var.Shape[1:]
		}
		size := ir.Size(action.Value.Shape)
		action.Value.Data, point = point[:size], point[size:]
		d.Reply = append(d.Reply, action)
	}
	return d
}
