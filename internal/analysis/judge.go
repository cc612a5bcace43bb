// Package analysis measures how good a joint action or a run is: gap, residual,
// regret and the verdict, with advice when a run has not converged.
//
// Everything is computed on demand, by programs that are compiled once for each
// game. Nothing here may be shared between goroutines.
package analysis

import (
	"context"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/search"
)

// Judge measures joint actions of one instance.
type Judge struct {
	in    *game.Instance
	tol   float64
	seats []*seat
	// repacked reports that packed vectors, which have each member's entries
	// together, are in another order than the joint action.
	repacked        bool
	field, backdrop *game.Evaluator
	pool            search.Pool
	tested          []float64 // the action that Settled last saw
	retest          int       // the round before which Settled probes no more
	wait            int       // the rounds by which the last failed test put off the next
}

// seat is a player with its sets and its place in joint vectors.
type seat struct {
	*game.Player
	*search.Domain
	offset int
	oracle *oracle // made on first use
}

// of returns the player's entries of a joint vector, packed or not.
func (s *seat) of(joint []float64) []float64 { return joint[s.offset:][:s.Len] }

// pack copies the player's entries from the order of the joint action.
func (s *seat) pack(packed, entries []float64) {
	if s.Order == nil {
		copy(packed, entries)
	}
	for k, at := range s.Order {
		packed[k] = entries[at]
	}
}

// unpack undoes pack.
func (s *seat) unpack(entries, packed []float64) {
	if s.Order == nil {
		copy(entries, packed)
	}
	for k, at := range s.Order {
		entries[at] = packed[k]
	}
}

// NewJudge returns a judge with that tolerance, which is relative to the size of
// the actions.
func NewJudge(in *game.Instance, tol float64) *Judge {
	j := &Judge{in: in, tol: tol}
	regions := in.Regions
	for _, p := range in.Game.Players {
		own := regions[:len(p.Variables)]
		s := &seat{Player: p, Domain: search.NewDomain(own, &j.pool), offset: own[0].Offset}
		j.seats, regions = append(j.seats, s), regions[len(own):]
		j.repacked = j.repacked || s.Order != nil
	}
	return j
}

func (j *Judge) seat(p *game.Player) *seat {
	for _, s := range j.seats {
		if s.Player == p {
			return s
		}
	}
	panic("analysis: " + p.Name + " is a player of another game")
}

// packed returns a joint vector in packed order, which may be x itself.
func (j *Judge) packed(x []float64) []float64 { return j.reorder(x, (*seat).pack) }

// joint undoes packed.
func (j *Judge) joint(x []float64) []float64 { return j.reorder(x, (*seat).unpack) }

// adopt is packed for a vector that nothing else will use.
func (j *Judge) adopt(x []float64) []float64 {
	defer j.discard(x)
	return j.packed(x)
}

// discard ends the use of a vector if it is a copy in another order.
func (j *Judge) discard(x []float64) {
	if j.repacked {
		j.pool.Put(x)
	}
}

func (j *Judge) reorder(x []float64, move func(s *seat, to, from []float64)) []float64 {
	if !j.repacked {
		return x
	}
	out := j.pool.Get(len(x))
	for _, s := range j.seats {
		move(s, s.of(out), s.of(x))
	}
	return out
}

// gradients writes all players' gradients at x into out, which may be x. Both
// are packed.
func (j *Judge) gradients(ctx context.Context, x []float64, round int, out []float64) (err error) {
	if j.field == nil {
		if j.field, err = j.in.Field(ctx); err != nil {
			return err
		}
	}
	j.field.Set(j.in.Game.Round, []float64{float64(round)})
	if !j.repacked {
		return j.field.Eval(ctx, x, out)
	}
	joint := j.joint(x)
	defer j.pool.Put(joint)
	err = j.field.Eval(ctx, joint, joint)
	for _, s := range j.seats {
		s.pack(s.of(out), s.of(joint))
	}
	return err
}
