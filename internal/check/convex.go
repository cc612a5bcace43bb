package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// convexity judges each learner's loss, and also returns the weakest evidence.
func (c *checker) convexity() (findings []result.LossFinding, weakest result.Evidence) {
	weakest = result.Proved
	unproved := slices.DeleteFunc(slices.Clone(c.players), func(p *game.Player) bool { return c.fail(nil) || c.Convex(c.ctx, p) })
	for _, p := range c.players {
		f := result.LossFinding{Player: p.Name, Finding: proved("convex in own action, by the form of the loss")}
		switch {
		case c.fail(nil):
		case c.Game.Linear(p):
			f.Reason = "linear in own action"
		case slices.Contains(unproved, p):
			f.Finding = c.searchChords(p, float64(len(unproved)))
		}
		findings, weakest = append(findings, f), min(weakest, f.Evidence)
	}
	return findings, weakest
}

// inferConvexity upgrades sampled convexity in a game that is proved monotone,
// since each player's gradient then rises along its own action.
func (c *checker) inferConvexity(r *result.Check) {
	if r.Monotone.Evidence != result.Proved || r.Convex != result.Sampled {
		return
	}
	r.Convex = result.Proved
	for k, p := range c.players {
		if r.Losses[k].Evidence == result.Sampled && !hasGiven(p.Loss) && !c.jumps(p.Loss) {
			r.Losses[k].Finding = proved("convex in own action, as the game is monotone")
		}
		r.Convex = min(r.Convex, r.Losses[k].Evidence)
	}
}

// chordSearch looks for a chord that passes under a player's loss. All members
// of a family are tried at once.
type chordSearch struct {
	*checker
	player  *game.Player
	own     meter
	tried   int
	finding result.Finding
}

// searchChords takes one of so many shares of the usual effort.
func (c *checker) searchChords(p *game.Player, shares float64) result.Finding {
	const fewest, most = 4, 400
	own := c.Game.OwnLoss(p)
	s := &chordSearch{checker: c, player: p, own: c.newMeter(ir.Array{Axes: p.Axes(), Body: c.Game.Deviation(p, own, c.alt)})}
	for k := range c.times(effort(3*shares*s.own.cost(), fewest, most)) {
		if a, b := c.chord(k); s.refutes(a, a, b) {
			return s.finding
		}
	}
	formulas := c.ownHessian(losses{p: own})
	hessian := c.newGauge(formulas...)
	varies := ir.Reader(append(c.Game.Vars(), c.Game.Round)...)
	constant := !formulas.any(varies) && !slices.ContainsFunc(p.Variables, func(v *game.Variable) bool {
		return formulas.any(ir.Reader(c.alt[v.Var]))
	})
	points, steps := c.steps(shares*hessian.cost(), constant)
	for k := range c.times(points) {
		at := c.interior(k)
		d := c.downhill(hessian.with(c.alt, at.x).operator(at), steps)
		if d != nil && c.around(at, d, func(a, b point) bool { return s.refutes(at, a, b) }) {
			return s.finding
		}
	}
	if s.tried == 0 && !c.fail(nil) {
		c.err = result.Errorf(p.Pos, "the loss of %s is undefined at every point that was tried", p.Name).
			Hintf("`run 1` names the part at fault")
	}
	return sampled(s.tried, "on %d segments")
}

// refutes tries the segment from a to b, against the others' actions at rest.
func (s *chordSearch) refutes(rest, a, b point) bool {
	points := [3]point{a, s.towards(a, b, 0.5), b}
	var at [3]reading
	for k, p := range points {
		s.own.with(s.alt, p.x)
		at[k] = s.own.read(rest)
	}
	member, most, defined := -1, 0.0, false
	for m, middle := range at[1].value {
		rise := middle - (at[0].value[m]+at[2].value[m])/2
		over := rise - at[0].slack[m] - at[1].slack[m] - at[2].slack[m]
		if defined = defined || numeric.Finite(over); over > most && !math.IsInf(over, 0) {
			member, most = m, over
		}
	}
	if defined {
		s.tried++
	}
	if member >= 0 {
		s.finding = s.witness(member, rest, points, at[1].value[member]-(at[0].value[member]+at[2].value[member])/2)
	}
	return member >= 0
}

func (s *chordSearch) witness(member int, rest point, points [3]point, rise float64) result.Finding {
	who := wording.Entry(s.player.Name, ir.Lens(s.player.Axes()), member)
	f := refuted(fmt.Sprintf("halfway along a segment, the loss of %s is %s above the mean of the ends", who, number(rise)))
	for k, caption := range []string{"from", "to"} {
		o := result.Observation{Caption: caption}
		for _, r := range s.moving {
			if r.Player == s.player {
				name, value := ownEntries(r, member, points[2*k].x)
				o.Names, o.Values = append(o.Names, name), append(o.Values, value)
			}
		}
		f.Witness = append(f.Witness, o)
	}
	// A single player's own entries are needed only for what it takes as given.
	others := s.observe("with the rest as in", rest)
	if s.player.Member == nil && !hasGiven(s.player.Loss) {
		others.Caption = "against"
		for _, v := range s.player.Variables {
			k := slices.Index(others.Names, v.Var.Name)
			others.Names, others.Values = slices.Delete(others.Names, k, k+1), slices.Delete(others.Values, k, k+1)
		}
	}
	if len(others.Names) > 0 {
		f.Witness = append(f.Witness, others)
	}
	return f
}

// ownEntries returns one member's part of a variable, with its name.
func ownEntries(r game.Region, member int, x []float64) (string, result.Value) {
	if r.Player.Member == nil {
		return r.Var.Name, result.Value{Shape: r.Var.Shape, Data: r.Of(x)}
	}
	var data []float64
	for k, v := range r.Of(x) {
		if r.Member(k) == member {
			data = append(data, v)
		}
	}
	if r.Ragged {
		return "its entries of " + r.Var.Name, result.Vector(data)
	}
	return wording.Entry(r.Var.Name, r.Var.Shape[:1], member), result.Value{Shape: r.Var.Shape[1:], Data: data}
}
