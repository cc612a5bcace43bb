package native

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/x86"
)

// unit is what the routines of one program share: code, constants and a frame.
type unit struct {
	x86.Assembler
	set        InstructionSet
	buffers    []loop.Buffer
	pool       []byte
	pooled     map[bits]int
	frameWords int
}

// bits is the contents of a vector.
type bits [loop.Width]uint64

func newUnit(set InstructionSet, buffers []loop.Buffer) *unit {
	return &unit{Assembler: x86.Assembler{EVEX: set.evex()}, set: set, buffers: buffers, pooled: map[bits]int{}}
}

// reserve returns the byte offset of some fresh words of the frame, aligned to
// their number.
func (u *unit) reserve(words int) int {
	u.frameWords = (u.frameWords+words-1)/words*words + words
	return 8 * (u.frameWords - words)
}

// stream is an address that moves with a kernel's passes and loops. It lives in
// a register or, when there are too many, in the frame.
type stream struct {
	register x86.GPR
	inFrame  bool
	slot     int
}

var (
	arenaStream = &stream{register: arenaRegister}
	poolStream  = &stream{register: poolRegister}
	frameStream = &stream{register: frameRegister}
)

// place is a vector in memory, or a scalar that stands for all lanes.
type place struct {
	stream  *stream
	disp    int
	buffer  int // or noBuffer
	scalar  bool
	indexed bool // by the lane register
}

const noBuffer = -1

// fixed reports whether the place means the same entries throughout a routine.
func (p place) fixed() bool { return p.stream == arenaStream && !p.indexed }

// overlap reports whether two places may share an entry.
func (u *unit) overlap(p, q place) bool {
	end := func(p place) int {
		if p.scalar {
			return p.disp + 8
		}
		return p.disp + 8*u.set.lanes()
	}
	return p.buffer == q.buffer && (p.stream != q.stream || p.indexed != q.indexed || p.disp < end(q) && q.disp < end(p))
}

// value is a vector that is defined once.
type value struct {
	home  *place // where it can be read from, if anywhere
	reg   int    // or nowhere
	hint  int    // the register it should end up in, or nowhere
	uses  []int  // the positions of the instructions that have yet to read it
	born  int    // the position of its definition; 0 for a constant
	ready int    // while reordering: when it can first be read
	held  bool   // a loop keeps it in its register
}

const nowhere = -1

func newValue() *value { return &value{reg: nowhere, hint: nowhere} }

type instrKind uint8

const (
	computes instrKind = iota // dst from args, by op, fused or macro
	loads                     // dst is at place
	stores                    // args[0] goes to place
	steers                    // integer code, by raw
	flushes                   // a jump comes or goes here, so registers hold nothing
	opens                     // an innermost loop
	closes
)

type instr struct {
	kind  instrKind
	dst   *value
	args  []*value
	place *place
	op    *x86.Op
	imm   uint8
	fused *x86.Fused
	// macro writes several instructions, with every argument in a register. If
	// apart is set, dst shares a register with none of them.
	macro func(a *x86.Assembler, dst int, args []int, at x86.Operand)
	apart bool
	raw   func()
	cycle *cycle
}

// cycle is an innermost loop. Its closing instruction's raw sets the flags on
// which it repeats.
type cycle struct {
	carried    []carry
	start, end int // positions
}

// carry is a value that each iteration hands to the next.
type carry struct {
	initial              place
	current, next, final *value
}

// block collects a routine's instructions, and reuses any value it has already.
type block struct {
	*unit
	ctx       context.Context // when it ends, the rest of a kernel is left out
	code      []*instr
	scalar    bool // the kernel at hand has one lane
	constants map[bits]*value
	known     map[computation]*value
	memory    map[int]map[place]*value // by buffer: what its fixed places hold
}

type computation struct {
	op    *x86.Op
	fused *x86.Fused
	imm   uint8
	args  [3]*value
}

// boundary appends an instruction across which no value may be reused.
func (b *block) boundary(in *instr) {
	b.code = append(b.code, in)
	b.known, b.memory = map[computation]*value{}, map[int]map[place]*value{}
}

func (b *block) steer(raw func()) { b.code = append(b.code, &instr{kind: steers, raw: raw}) }

func (b *block) pattern(contents bits) *value {
	if _, ok := b.pooled[contents]; !ok {
		b.pooled[contents] = len(b.pool)
		for _, word := range contents[:b.set.lanes()] {
			b.pool = binary.LittleEndian.AppendUint64(b.pool, word)
		}
	}
	if b.constants[contents] == nil {
		v := newValue()
		v.home = &place{stream: poolStream, disp: b.pooled[contents], buffer: noBuffer}
		b.constants[contents] = v
	}
	return b.constants[contents]
}

// split returns a constant with one word in its first n lanes, and another after.
func (b *block) split(n int, first, rest uint64) *value {
	var contents bits
	for k := range contents {
		if contents[k] = rest; k < n {
			contents[k] = first
		}
	}
	return b.pattern(contents)
}

func (b *block) word(w uint64) *value    { return b.split(0, w, w) }
func (b *block) number(v float64) *value { return b.word(math.Float64bits(v)) }

func (b *block) macro(in *instr) *value {
	in.dst = newValue()
	b.code = append(b.code, in)
	return in.dst
}

func (b *block) compute(in instr) *value {
	key := computation{op: in.op, fused: in.fused, imm: in.imm}
	copy(key.args[:], in.args)
	if b.known[key] == nil {
		b.known[key] = b.macro(&in)
	}
	return b.known[key]
}

func (b *block) do(op *x86.Op, args ...*value) *value { return b.withImm(op, 0, args...) }

func (b *block) withImm(op *x86.Op, imm uint8, args ...*value) *value {
	return b.compute(instr{op: op, imm: imm, args: args})
}

func (b *block) fuse(f *x86.Fused, args ...*value) *value {
	return b.compute(instr{fused: f, args: args})
}

func (b *block) load(from place) *value {
	if v := b.memory[from.buffer][from]; v != nil {
		return v
	}
	v := b.macro(&instr{kind: loads, place: &from})
	b.remember(from, v)
	return v
}

func (b *block) store(to place, v *value) {
	b.code = append(b.code, &instr{kind: stores, place: &to, args: []*value{v}})
	for p := range b.memory[to.buffer] {
		if b.overlap(p, to) {
			delete(b.memory[to.buffer], p)
		}
	}
	b.remember(to, v)
}

func (b *block) remember(p place, v *value) {
	if !p.fixed() {
		return
	}
	if b.memory[p.buffer] == nil {
		b.memory[p.buffer] = map[place]*value{}
	}
	b.memory[p.buffer][p] = v
}

// test is a comparison that has not been made yet.
type test struct {
	predicate   uint8
	left, right *value
}

func less(a, b *value) test   { return test{x86.Less, a, b} }
func lessEq(a, b *value) test { return test{x86.LessEq, a, b} }
func equal(a, b *value) test  { return test{x86.Equal, a, b} }
func isNaN(a *value) test     { return test{x86.Unordered, a, a} }

func (b *block) choose(t test, yes, no *value) *value { return b.set.choose(b, t, yes, no) }

func (b *block) add(x, y *value) *value          { return b.do(x86.Add, x, y) }
func (b *block) sub(x, y *value) *value          { return b.do(x86.Sub, x, y) }
func (b *block) mul(x, y *value) *value          { return b.do(x86.Mul, x, y) }
func (b *block) div(x, y *value) *value          { return b.do(x86.Div, x, y) }
func (b *block) mulAdd(x, y, z *value) *value    { return b.fuse(x86.MulAdd, x, y, z) }
func (b *block) mulSub(x, y, z *value) *value    { return b.fuse(x86.MulSub, x, y, z) }
func (b *block) negMulAdd(x, y, z *value) *value { return b.fuse(x86.NegMulAdd, x, y, z) }
