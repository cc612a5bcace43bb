package native

import "github.com/gamesh/gamesh/internal/engine/x86"

// InstructionSet is what differs between the vector extensions.
type InstructionSet interface {
	// Name is the set's spelling in GAMESH_ENGINE.
	Name() string
	lanes() int
	registers() int
	evex() bool
	// choose returns yes where the test holds, and no elsewhere.
	choose(b *block, t test, yes, no *value) *value
	// gather reads memory at 32-bit offsets.
	gather(b *block, from place, offsets *value) *value
	rsqrt(b *block, a *value) *value
}

type avx2 struct{}

func (avx2) Name() string   { return "avx2" }
func (avx2) lanes() int     { return 4 }
func (avx2) registers() int { return 16 }
func (avx2) evex() bool     { return false }

func (avx2) choose(b *block, t test, yes, no *value) *value {
	mask := b.withImm(x86.Compare, t.predicate, t.left, t.right)
	if no == b.number(0) {
		return b.do(x86.And, mask, yes)
	}
	return b.macro(&instr{args: []*value{mask, yes, no}, macro: func(a *x86.Assembler, dst int, r []int, _ x86.Operand) {
		a.Vector(x86.Vector{Op: x86.BlendBy, Dst: dst, Middle: r[2], Last: x86.Reg(r[1]), Imm: uint8(r[0] << 4)})
	}})
}

func (avx2) gather(b *block, from place, offsets *value) *value {
	// The instruction clears its mask, so it gets one that nothing else uses.
	mask := b.macro(&instr{macro: func(a *x86.Assembler, dst int, _ []int, _ x86.Operand) {
		a.Vector(x86.Vector{Op: x86.Xor, Dst: dst, Middle: dst, Last: x86.Reg(dst)})
		a.Vector(x86.Vector{Op: x86.Compare, Dst: dst, Middle: dst, Last: x86.Reg(dst), Imm: x86.Always})
	}})
	return b.macro(&instr{args: []*value{offsets, mask}, place: &from, apart: true, macro: func(a *x86.Assembler, dst int, r []int, at x86.Operand) {
		a.Vector(x86.Vector{Op: x86.Xor, Dst: dst, Middle: dst, Last: x86.Reg(dst)})
		a.Vector(x86.Vector{Op: x86.Gather, Dst: dst, Middle: r[1], Last: at.Gathered(r[0])})
	}})
}

func (avx2) rsqrt(b *block, a *value) *value { return b.div(b.number(1), b.do(x86.Sqrt, a)) }

type avx512 struct{}

// maskRegister is the only one needed: each use follows its definition at once.
const maskRegister = 1

func (avx512) Name() string   { return "avx512" }
func (avx512) lanes() int     { return 8 }
func (avx512) registers() int { return 32 }
func (avx512) evex() bool     { return true }

func (avx512) choose(b *block, t test, yes, no *value) *value {
	return b.macro(&instr{args: []*value{t.left, t.right, yes, no}, macro: func(a *x86.Assembler, dst int, r []int, _ x86.Operand) {
		a.Vector(x86.Vector{Op: x86.Compare, Dst: maskRegister, Middle: r[0], Last: x86.Reg(r[1]), Imm: t.predicate})
		a.Vector(x86.Vector{Op: x86.BlendMask, Dst: dst, Middle: r[3], Last: x86.Reg(r[2]), Mask: maskRegister})
	}})
}

func (avx512) gather(b *block, from place, offsets *value) *value {
	return b.macro(&instr{args: []*value{offsets}, place: &from, apart: true, macro: func(a *x86.Assembler, dst int, r []int, at x86.Operand) {
		a.FillMask(maskRegister)
		a.Vector(x86.Vector{Op: x86.Xor, Dst: dst, Middle: dst, Last: x86.Reg(dst)})
		a.Vector(x86.Vector{Op: x86.Gather, Dst: dst, Last: at.Gathered(r[0]), Mask: maskRegister})
	}})
}

// rsqrt refines a 14-bit estimate y by the series of (1 − e)^(−1/2), where
// e = 1 − a·y². That is quicker than a root and a division, and leaves the
// divider free.
func (avx512) rsqrt(b *block, a *value) *value {
	y := b.do(x86.Rsqrt, a)
	e := b.negMulAdd(b.mul(a, y), y, b.number(1))
	if !b.scalar {
		// At 0 and infinity e is NaN, and any number in its place leaves y as it is.
		e = b.do(x86.Min, e, b.number(1))
		series := b.mulAdd(b.mulAdd(e, b.number(5.0/16), b.number(3.0/8)), e, b.number(0.5))
		return b.mulAdd(b.mul(y, e), series, y)
	}
	// Scalars wait on latency alone, so more instructions in fewer steps pay. Where
	// a·y is NaN, the mask leaves the estimate as it is.
	scaled := func(c float64) *value { return b.mul(y, b.number(c)) }
	args := []*value{b.mul(a, y), y, e, scaled(0.5), b.mul(e, e), b.mulAdd(e, scaled(5.0/16), scaled(3.0/8))}
	return b.macro(&instr{args: args, apart: true, macro: func(a *x86.Assembler, dst int, r []int, _ x86.Operand) {
		a.Vector(x86.Vector{Op: x86.Compare, Dst: maskRegister, Middle: r[0], Last: x86.Reg(r[0]), Imm: x86.Unordered ^ x86.Negation})
		a.Vector(x86.Vector{Op: x86.LoadVector, Dst: dst, Last: x86.Reg(r[1])})
		a.Vector(x86.Vector{Op: x86.MulAdd.Form231, Dst: dst, Middle: r[2], Last: x86.Reg(r[3]), Mask: maskRegister})
		a.Vector(x86.Vector{Op: x86.MulAdd.Form231, Dst: dst, Middle: r[4], Last: x86.Reg(r[5]), Mask: maskRegister})
	}})
}
