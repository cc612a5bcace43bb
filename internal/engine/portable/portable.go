// Package portable runs fused loops in plain Go, a tile of lanes at a time, so
// that intermediate values stay in the first-level cache.
package portable

import (
	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
	"gonum.org/v1/gonum/floats"
)

// Executor runs routines on any platform.
type Executor []loop.Routine

// Bind implements loop.Executor.
func (e Executor) Bind(memory *loop.Memory) loop.Runner {
	return &runner{routines: e, memory: memory, bound: make([][]*kernel, len(e))}
}

type runner struct {
	routines []loop.Routine
	memory   *loop.Memory
	bound    [][]*kernel // made when a routine first runs
}

// Run implements loop.Runner.
func (r *runner) Run(routine, first, end int) {
	if r.bound[routine] == nil {
		for _, k := range r.routines[routine] {
			r.bound[routine] = append(r.bound[routine], bind(k, r.memory))
		}
	}
	for pass := first; pass < end; pass++ {
		for _, k := range r.bound[routine] {
			k.run(pass)
		}
	}
}

// register holds a value for each lane of a tile. It may point into a buffer.
type register struct{ lanes []float64 }

// cursor follows an address through the loops.
type cursor struct {
	loop.Addr
	buffer []float64
	at     int
}

// step is one instruction, bound to its registers.
type step struct {
	op      ir.Op
	tile    tileFunc
	out     *register
	a, b, c *register
	args    []*register // of a call
	fn      *ir.Func
	from    *cursor
	limit   int
	spread  bool // a uniform value that vector code reads, so it fills its tile
}

type store struct {
	loop.Store
	to    *cursor
	value *register
	times *register // a second factor, for a sum of products
	total float64
}

type kernel struct {
	loops, position  []int
	lanes, tile      int
	cursors          []*cursor
	uniform, varying []step
	vectors, scalars []store
	scratch          []float64 // for a call's arguments
}

func (k *kernel) run(pass int) {
	for _, c := range k.cursors {
		c.at = c.Base + pass*c.Pass
	}
	for {
		k.iterate()
		d := len(k.loops) - 1
		for ; d >= 0 && k.position[d] == k.loops[d]-1; d-- {
			k.move(d, -k.position[d])
		}
		if d < 0 {
			return
		}
		k.move(d, 1)
	}
}

func (k *kernel) move(d, by int) {
	k.position[d] += by
	for _, c := range k.cursors {
		c.at += by * c.Loops[d]
	}
}

func (k *kernel) iterate() {
	for i := range k.uniform {
		s := &k.uniform[i]
		if s.op == ir.OpLoad {
			s.out.lanes[0] = s.from.buffer[s.from.at]
		} else {
			k.execute(s, 1)
		}
		if s.spread {
			fill(s.out.lanes, s.out.lanes[0])
		}
	}
	for first := 0; first < k.lanes; first += k.tile {
		k.runTile(first, min(k.tile, k.lanes-first))
	}
	for i := range k.scalars {
		s := &k.scalars[i]
		entry := &s.to.buffer[s.to.at]
		if s.Accumulate {
			s.total = s.Op.Apply(*entry, s.total, 0)
		}
		*entry = s.total
	}
}

func (k *kernel) runTile(first, n int) {
	for i := range k.varying {
		s := &k.varying[i]
		switch {
		case s.op != ir.OpLoad:
			k.execute(s, n)
		case s.spread: // the store of this value may come after another has overwritten it
			copy(s.out.lanes, s.from.buffer[s.from.at+first:][:n])
		default:
			s.out.lanes = s.from.buffer[s.from.at+first:][:n]
		}
	}
	for i := range k.scalars {
		s := &k.scalars[i]
		total := s.value.lanes[0]
		if s.times != nil {
			total = floats.Dot(s.value.lanes[:n], s.times.lanes[:n])
		} else if n > 1 {
			total = reduce(s.Op, s.value.lanes[:n])
		}
		if first > 0 {
			total = s.Op.Apply(s.total, total, 0)
		}
		s.total = total
	}
	for i := range k.vectors {
		s := &k.vectors[i]
		entries := s.to.buffer[s.to.at+first:][:n]
		if s.Accumulate {
			tiles[s.Op](entries, entries, s.value.lanes, entries)
		} else {
			copy(entries, s.value.lanes)
		}
	}
}

func (k *kernel) execute(s *step, n int) {
	out := s.out.lanes[:n]
	switch s.op {
	case loop.OpGather:
		gather(out, s.from.buffer[s.from.at:][:s.limit+1], s.a.lanes)
	case ir.OpCall:
		for i := range out {
			k.scratch = k.scratch[:0]
			for _, arg := range s.args {
				k.scratch = append(k.scratch, arg.lanes[i])
			}
			out[i] = s.fn.Eval(k.scratch)
		}
	default:
		s.tile(out, s.a.lanes, s.b.lanes, s.c.lanes)
	}
}
