package play

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/engine"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// stepper is a machine that plays rounds, for one row or several. In all its
// arrays the row is the last axis.
type stepper struct {
	round   *round
	program *program
	machine *engine.Machine
	regions []game.Region // of any row, for their places alone

	rounds  int
	last    []float64 // the joint action of round settled
	before  ir.Env    // the round's perRound as they were in round settled
	settled int
	torn    bool // a round was cut short, so the state is that of no round
	series  []*series
	scratch []float64
}

// newStepper returns a stepper whose state is all 0.
func newStepper(ctx context.Context, r *round, row Row, envs []ir.Env) (*stepper, error) {
	in := row.Instance
	p, err := r.program(ctx, envs, row.Serial)
	if err != nil {
		return nil, err
	}
	s := &stepper{round: r, program: p, machine: p.machine(envs), regions: in.Regions, before: ir.Env{}}
	s.last = make([]float64, len(in.Start)*p.rows)
	for _, v := range r.perRound {
		s.before[v] = make([]float64, v.Size()*p.rows)
	}
	return s, nil
}

// begin puts the stepper in round 1, given each row's states there.
func (s *stepper) begin(firsts []ir.Env) {
	for v := range firsts[0] {
		s.machine.Set(s.program.of(v), interleave(s.room(v), firsts, v))
	}
	s.settle(0)
}

// read returns a state, in memory that the next read overwrites.
func (s *stepper) read(v *ir.Var) []float64 {
	entries := s.room(v)
	s.machine.Get(s.program.of(v), entries)
	return entries
}

// room returns scratch memory for a state.
func (s *stepper) room(v *ir.Var) []float64 {
	size := s.program.of(v).Size()
	if cap(s.scratch) < size {
		s.scratch = make([]float64, size)
	}
	return s.scratch[:size]
}

// pending writes the joint action that the next round will play.
func (s *stepper) pending(x []float64) []float64 {
	rows := s.program.rows
	for _, r := range s.regions {
		s.machine.Get(s.program.of(r.Var), x[r.Offset*rows:][:r.Var.Size()*rows])
	}
	return x
}

// settle keeps, as those of a round, the action and step sizes that the state
// holds. The step that plays a round overwrites them.
func (s *stepper) settle(round int) {
	s.pending(s.last)
	for _, v := range s.round.perRound {
		s.machine.Get(s.program.of(v), s.before[v])
	}
	s.settled = round
}

// playTo plays up to and including a round, and settles it if it is the last.
func (s *stepper) playTo(ctx context.Context, end int, last bool) error {
	for s.rounds < end {
		next, stop := s.rounds+1, end
		if last && next == end {
			s.settle(end)
		} else if last {
			stop = end - 1
		}
		for _, series := range s.series {
			stop = min(stop, series.visit(s, next)-1)
		}
		done, err := s.step(ctx, stop-s.rounds)
		s.rounds += done
		if err != nil {
			s.torn = errors.Is(err, engine.ErrTorn)
			return err
		}
	}
	return nil
}

// step plays n rounds. A long round that is under way when ctx ends gets a little
// more time, since cutting it short spoils the whole run.
func (s *stepper) step(ctx context.Context, n int) (done int, err error) {
	const longRound, grace = 1e7, 35 * time.Millisecond
	if s.program.Cost() < longRound || ctx.Err() != nil {
		return s.machine.Step(ctx, n)
	}
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })()
	if done, err = s.machine.Step(patient, n); err != nil && ctx.Err() != nil {
		err = errors.Join(ctx.Err(), err) // the cause is ctx's, which may be a deadline
	}
	return done, err
}

// windDown makes an interrupted stepper readable. The action of its last round
// is gone, so it plays one more if that is quick.
func (s *stepper) windDown(ctx context.Context) {
	const grace = 25 * time.Millisecond
	if s.torn || s.settled == s.rounds {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	s.torn = s.playTo(ctx, s.rounds+1, true) != nil
}

// stride returns how many rounds to play before looking up: a few milliseconds'
// worth, and fewer early on, when most faults come.
func (s *stepper) stride() int {
	const work, fewest = 3e7, 64
	return max(1, min(int(work/max(1, s.program.Cost())), max(fewest, s.rounds/4)))
}

// afford refuses a run of that many rounds if it is past the limit on work.
func (s *stepper) afford(rounds int, limit float64) error {
	if work := float64(rounds) * s.program.Cost() / float64(s.program.rows); limit > 0 && work > limit {
		return fmt.Errorf("%w: %d rounds take %.3g operations, and the limit on work is %.3g", result.ErrLimit, rounds, work, limit)
	}
	return nil
}

// faults marks the rows in which a round has gone wrong.
func (s *stepper) faults(faulty []bool) {
	for _, v := range s.round.sentinels {
		entries := s.read(v)
		if numeric.AllFinite(entries...) {
			continue
		}
		for k, entry := range entries {
			faulty[k%len(faulty)] = faulty[k%len(faulty)] || !numeric.Finite(entry)
		}
	}
	for _, v := range s.round.alarms {
		for row, count := range s.read(v) {
			faulty[row] = faulty[row] || count != 0
		}
	}
}
