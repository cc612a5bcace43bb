package portable

import (
	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

const widestTile = 256

// binder gives a kernel's instructions their registers.
type binder struct {
	*kernel
	source    *loop.Kernel
	memory    *loop.Memory
	isVarying []bool
	uses      []int
	spread    []bool
	registers []*register
	owned     []bool // the register's lanes can be handed on after its last use
	free      [][]float64
}

func bind(source *loop.Kernel, memory *loop.Memory) *kernel {
	n := len(source.Code)
	b := &binder{
		kernel: &kernel{
			loops: source.Loops, position: make([]int, len(source.Loops)),
			lanes: source.Lanes, tile: min(source.Lanes, widestTile),
		},
		source: source, memory: memory, isVarying: source.Varying(),
		uses: make([]int, n), spread: make([]bool, n), registers: make([]*register, n), owned: make([]bool, n),
	}
	b.countUses()
	dots := b.findDots()
	for i, in := range source.Code {
		if !dots[i] {
			b.instr(i, in)
		}
	}
	for _, s := range source.Stores {
		bound := store{Store: s, to: b.cursor(s.Addr), value: b.registers[s.Value]}
		if dots[s.Value] {
			args := source.Code[s.Value].Args
			bound.value, bound.times = b.registers[args[0]], b.registers[args[1]]
		}
		if s.Addr.Lane == 1 {
			b.vectors = append(b.vectors, bound)
		} else {
			b.scalars = append(b.scalars, bound)
		}
	}
	return b.kernel
}

func (b *binder) countUses() {
	for i, in := range b.source.Code {
		for _, arg := range in.Args {
			b.uses[arg]++
			b.spread[arg] = b.spread[arg] || b.isVarying[i] && !b.isVarying[arg]
		}
	}
	for _, s := range b.source.Stores {
		b.uses[s.Value]++
		b.spread[s.Value] = b.spread[s.Value] || s.Addr.Lane == 1 || b.lanes > 1 && !b.isVarying[s.Value]
	}
}

// findDots marks the products that are only summed, which gonum does in one pass.
func (b *binder) findDots() []bool {
	dots := make([]bool, len(b.uses))
	for _, s := range b.source.Stores {
		i := s.Value
		dots[i] = s.Addr.Lane == 0 && s.Op == ir.OpAdd && b.source.Code[i].Op == ir.OpMul && b.isVarying[i] && b.uses[i] == 1
	}
	return dots
}

func (b *binder) cursor(a loop.Addr) *cursor {
	c := &cursor{Addr: a, buffer: b.memory.Buffers[a.Buffer]}
	b.cursors = append(b.cursors, c)
	return c
}

func (b *binder) instr(i int, in loop.Instr) {
	s := step{op: in.Op, tile: tiles[in.Op], fn: in.Func, limit: in.Limit, spread: b.spread[i], out: &register{}}
	for _, arg := range in.Args {
		s.args = append(s.args, b.registers[arg])
		if b.uses[arg]--; b.uses[arg] == 0 && b.owned[arg] {
			b.free = append(b.free, b.registers[arg].lanes)
		}
	}
	if n := len(s.args); n > 0 {
		s.a, s.b, s.c = s.args[0], s.args[n/2], s.args[n-1]
	}
	if in.ReadsMemory() {
		s.from = b.cursor(in.Addr)
	}
	b.registers[i] = s.out
	switch {
	case !b.isVarying[i] && !s.spread:
		s.out.lanes = make([]float64, 1)
	case !b.isVarying[i]:
		s.out.lanes = make([]float64, b.tile)
	case in.Op == ir.OpLoad && !s.spread: // reads the buffer in place
	case len(b.free) > 0:
		s.out.lanes, b.free, b.owned[i] = b.free[len(b.free)-1], b.free[:len(b.free)-1], true
	default:
		s.out.lanes, b.owned[i] = make([]float64, b.tile), true
	}
	switch {
	case in.Op == ir.OpConst:
		fill(s.out.lanes, in.Value)
	case b.isVarying[i]:
		b.varying = append(b.varying, s)
	default:
		b.uniform = append(b.uniform, s)
	}
}
