package analysis

import (
	"context"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/ir"
)

// hindsight sums a player's deviation over all the blocks of a history. If they
// are few, each has an oracle of its own, which then computes only once whatever
// does not depend on the reply.
type hindsight struct {
	*history
	oracles        []*oracle
	loaded         bool      // each oracle holds its block
	loss, gradient []float64 // of one block
}

func (s *Stats) newHindsight(ctx context.Context, seat *seat) (*hindsight, error) {
	const mostOracles = 64
	if s.history == nil {
		scene, err := sceneOf(ctx, s.run.Instance.Game)
		if err != nil {
			return nil, err
		}
		s.history = newHistory(s.run, s.judge, scene)
	}
	h := &hindsight{history: s.history, loss: make([]float64, seat.Domain.Members), gradient: make([]float64, seat.Len)}
	count := h.blocks()
	if count > mostOracles || !h.fits() {
		count = 1
	}
	for range count {
		o, err := s.judge.newOracle(ctx, seat, h.rows)
		if err != nil {
			return nil, err
		}
		h.oracles = append(h.oracles, o)
	}
	return h, nil
}

func (h *hindsight) eval(ctx context.Context, reply, loss, gradient, magnitude []float64) error {
	clear(loss)
	clear(gradient)
	clear(magnitude)
	defer func() { h.loaded = len(h.oracles) == h.blocks() }()
	next := 0
	return h.each(ctx, func(b *block) error {
		o := h.oracles[next%len(h.oracles)]
		if next++; !h.loaded {
			o.machine.Set(o.filled, []float64{float64(b.filled)})
			for v, past := range o.past {
				o.machine.Set(past, b.values[v])
			}
		}
		err := o.eval(ctx, reply, h.loss, h.gradient)
		floats.Add(loss, h.loss)
		floats.Add(gradient, h.gradient)
		o.machine.Get(o.magnitude, h.loss)
		floats.Add(magnitude, h.loss)
		return err
	})
}

// history gives a run's scenes in blocks of rounds. It keeps them if the limit
// on history allows, and otherwise replays the run each time.
type history struct {
	run   *play.Run
	judge *Judge
	scene *scene
	rows  int
	kept  []*block
}

// block holds some rounds of each variable of the scene. Rows past those filled
// count for nothing.
type block struct {
	values ir.Env
	filled int
}

// newHistory picks a power of two for the rows, so that few programs serve all lengths of run.
func newHistory(run *play.Run, j *Judge, s *scene) *history {
	const fewestRows, mostEntries, mostWork = 64, 1 << 20, 1 << 26
	affordable := min(mostEntries/s.len, int(mostWork/max(run.Cost(), 1)))
	rows := min(max(2*run.Rounds()-1, fewestRows), max(affordable, 1))
	return &history{run: run, judge: j, scene: s, rows: 1 << (bits.Len(uint(rows)) - 1)}
}

func (h *history) blocks() int { return (h.run.Rounds() + h.rows - 1) / h.rows }

func (h *history) fits() bool {
	return 8*h.blocks()*h.rows*h.scene.len <= h.run.Limits.WithDefaults().HistoryBytes
}

func (h *history) each(ctx context.Context, visit func(*block) error) error {
	for _, b := range h.kept {
		if err := visit(b); err != nil {
			return err
		}
	}
	if h.kept != nil {
		return nil
	}
	keep := h.fits()
	var now situation
	var kept []*block
	var b *block
	err := h.run.Replay(ctx, func(t int, x []float64) error {
		row := (t - 1) % h.rows
		if b == nil || row == 0 && keep {
			b = h.newBlock()
			kept = append(kept, b)
		}
		if err := h.judge.situate(ctx, &now, x, t); err != nil {
			return err
		}
		for _, v := range h.scene.vars {
			copy(b.values[v][row*v.Size():], now.of(v))
		}
		b.filled = row + 1
		if b.filled < h.rows && t < h.run.Rounds() {
			return nil
		}
		return visit(b)
	})
	if keep && err == nil {
		h.kept = kept
	}
	return err
}

func (h *history) newBlock() *block {
	b := &block{values: ir.Env{}}
	for _, v := range h.scene.vars {
		b.values[v] = make([]float64, h.rows*v.Size())
	}
	return b
}
