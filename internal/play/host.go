package play

import (
	"context"
	"fmt"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// hosts are the learners that the host supplies for one run. Their actions are
// written into the state before each round.
type hosts struct {
	guests []guest
	// history holds what they played in each round. They need not be repeatable,
	// so a replay reads this. It is dropped once it outgrows room.
	history  [][]float64
	room     int
	replays  bool
	joint    []float64
	gradient []float64
}

// guest is one member that a host's learner plays.
type guest struct {
	learners.Learner
	name   string
	pos    result.Position
	places []int // of its entries in the joint action
}

// seatHosts makes the host's learners for a run. It returns nil if there are none.
func seatHosts(ctx context.Context, r *Run) (*hosts, error) {
	if !slices.ContainsFunc(r.Plan.seats, (*seat).hosted) {
		return nil, nil
	}
	in := r.Instance
	projection, err := in.Projection(ctx)
	if err != nil {
		return nil, err
	}
	h := &hosts{room: r.Limits.WithDefaults().HistoryBytes, joint: make([]float64, len(in.Start))}
	scratch := slices.Clone(in.Start)
	for _, s := range slices.DeleteFunc(slices.Clone(r.Plan.seats), func(s *seat) bool { return !s.hosted() }) {
		for member, places := range r.placesOf(s.player) {
			c := s.choiceOf(member)
			if c.Host == nil {
				continue
			}
			g := guest{name: s.player.MemberName(member), pos: c.Pos, places: places}
			project := func(y []float64) {
				g.scatter(scratch, y)
				_ = projection.Eval(context.WithoutCancel(ctx), scratch, scratch) // only cancellation fails it
				g.gather(y[:0], scratch)
			}
			if g.Learner, err = c.Host(learners.Seat{Player: g.name, Start: g.gather(nil, in.Start), Project: project}); err != nil {
				return nil, result.Errorf(c.Pos, "%s cannot play %s: %v", c.Label, g.name, err).Because(err)
			}
			h.guests = append(h.guests, g)
		}
	}
	return h, nil
}

// placesOf returns the places, in the joint action, of each member's entries.
func (r *Run) placesOf(p *game.Player) [][]int {
	places := make([][]int, p.Members())
	for _, region := range r.regionsOf(p) {
		for k := range region.Var.Size() {
			member := region.Member(k)
			places[member] = append(places[member], region.Offset+k)
		}
	}
	return places
}

// gather appends the guest's entries of a joint vector to own.
func (g guest) gather(own, joint []float64) []float64 {
	for _, place := range g.places {
		own = append(own, joint[place])
	}
	return own
}

func (g guest) scatter(joint, own []float64) {
	for k, place := range g.places {
		joint[place] = own[k]
	}
}

// play writes the guests' actions into the round about to be played.
func (h *hosts) play(r *Run) error {
	played, err := h.actions(r.rounds)
	if err != nil {
		return err
	}
	r.pending(h.joint)
	for _, g := range h.guests {
		g.scatter(h.joint, played)
		played = played[len(g.places):]
	}
	for _, region := range r.regions {
		r.machine.Set(region.Var, region.Of(h.joint))
	}
	return nil
}

// actions returns what the guests play after that many rounds, one after another.
func (h *hosts) actions(rounds int) ([]float64, error) {
	const sliceBytes = 24
	if h.replays {
		return h.history[rounds], nil
	}
	var played []float64
	for _, g := range h.guests {
		action := g.Play()
		if len(action) != len(g.places) {
			return nil, result.Errorf(g.pos, "in round %d, the learner of %s played %d numbers, and its action has %d",
				rounds+1, g.name, len(action), len(g.places))
		}
		played = append(played, action...)
	}
	if h.room -= sliceBytes + 8*cap(played); h.room < 0 {
		h.history = nil
	} else {
		h.history = append(h.history, played)
	}
	return played, nil
}

// update tells the guests their gradients in the round just played.
func (h *hosts) update(r *Run) {
	if h == nil || h.replays {
		return
	}
	seen := r.joint(make([]float64, len(r.last)), func(rec *records) []*ir.Var { return rec.seen })
	for _, g := range h.guests {
		h.gradient = g.gather(h.gradient[:0], seen)
		g.Update(h.gradient)
	}
}

// replayed returns hosts who play again what these did.
func (h *hosts) replayed() (*hosts, error) {
	if h.room < 0 {
		return nil, fmt.Errorf("%w: the actions of the host's learners outgrew the limit on kept history, so the run cannot be replayed", result.ErrLimit)
	}
	return &hosts{guests: h.guests, history: h.history, replays: true, joint: make([]float64, len(h.joint))}, nil
}
