// Package x86 encodes the few amd64 instructions that the engine generates:
// vector ones in their VEX (AVX2) and EVEX (AVX-512) forms, and the integer ones
// that drive loops.
package x86

import "encoding/binary"

// GPR is a 64-bit general register.
type GPR uint8

// The general registers that generated code may use.
const (
	RAX GPR = 0
	RCX GPR = 1
	RDX GPR = 2
	RBX GPR = 3
	RSI GPR = 6
	RDI GPR = 7
	R8  GPR = 8
	R9  GPR = 9
	R10 GPR = 10
	R11 GPR = 11
	R12 GPR = 12
	R13 GPR = 13
	R15 GPR = 15
)

// Operand is a register or a place in memory.
type Operand struct {
	memory    bool
	reg       uint8 // the register, or the base
	indexed   bool
	index     uint8
	scale     uint8 // as a power of two
	disp      int32
	broadcast bool
}

// Reg returns the operand for a vector or general register.
func Reg[R GPR | int](r R) Operand { return Operand{reg: uint8(r)} }

// Mem returns the operand at base + disp.
func Mem(base GPR, disp int) Operand {
	return Operand{memory: true, reg: uint8(base), disp: int32(disp)}
}

// Plus adds a general register to an address.
func (o Operand) Plus(index GPR) Operand {
	o.indexed, o.index = true, uint8(index)
	return o
}

// Gathered adds eight times each 32-bit lane of a vector register to an address.
func (o Operand) Gathered(index int) Operand {
	o.indexed, o.index, o.scale = true, uint8(index), 3
	return o
}

// Broadcast makes an EVEX instruction read one float64 into every lane.
func (o Operand) Broadcast() Operand {
	o.broadcast = true
	return o
}

// Assembler collects machine code.
type Assembler struct {
	Code []byte
	// EVEX selects AVX-512 encodings and 512-bit vectors, rather than 256-bit VEX.
	EVEX bool
}

func bit(v uint8, n int) uint8 { return v >> n & 1 }

// extensions returns the high bits of an operand's index and base.
func (o Operand) extensions() (x, b uint8) { return bit(o.index, 3), bit(o.reg, 3) }

// modRM appends the ModRM byte and what follows it. A one-byte displacement
// counts in that unit.
func (a *Assembler) modRM(reg uint8, o Operand, unit int32) {
	const needsSIB, noIndex = 4, 4
	reg = reg & 7 << 3
	if !o.memory {
		a.Code = append(a.Code, 0xc0|reg|o.reg&7)
		return
	}
	short := o.disp%unit == 0 && o.disp/unit == int32(int8(o.disp/unit))
	mod := uint8(0x80)
	if short {
		mod = 0x40
	}
	switch {
	case o.indexed:
		a.Code = append(a.Code, mod|reg|needsSIB, o.scale<<6|o.index&7<<3|o.reg&7)
	case o.reg&7 == needsSIB:
		a.Code = append(a.Code, mod|reg|needsSIB, noIndex<<3|o.reg&7)
	default:
		a.Code = append(a.Code, mod|reg|o.reg&7)
	}
	if short {
		a.Code = append(a.Code, byte(o.disp/unit))
	} else {
		a.imm32(int(o.disp))
	}
}

func (a *Assembler) imm32(v int) { a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(v)) }

// integer appends a 64-bit instruction with a ModRM byte.
func (a *Assembler) integer(opcode byte, reg uint8, o Operand) {
	x, b := o.extensions()
	a.Code = append(a.Code, 0x48|bit(reg, 3)<<2|x<<1|b, opcode)
	a.modRM(reg, o, 1)
}

// Load appends dst = src.
func (a *Assembler) Load(dst GPR, src Operand) { a.integer(0x8b, uint8(dst), src) }

// Store appends dst = src.
func (a *Assembler) Store(dst Operand, src GPR) { a.integer(0x89, uint8(src), dst) }

// Set appends dst = v.
func (a *Assembler) Set(dst GPR, v int) {
	if v == int(int32(v)) {
		a.integer(0xc7, 0, Reg(dst))
		a.imm32(v)
		return
	}
	a.Code = append(a.Code, 0x48|bit(uint8(dst), 3), 0xb8|uint8(dst)&7)
	a.Code = binary.LittleEndian.AppendUint64(a.Code, uint64(v))
}

// Add appends dst += src.
func (a *Assembler) Add(dst Operand, src GPR) { a.integer(0x01, uint8(src), dst) }

// AddTo appends dst += src.
func (a *Assembler) AddTo(dst GPR, src Operand) { a.integer(0x03, uint8(dst), src) }

// AddConst appends dst += v. It overwrites RAX if v needs more than 32 bits.
func (a *Assembler) AddConst(dst Operand, v int) {
	if v != int(int32(v)) {
		a.Set(RAX, v)
		a.Add(dst, RAX)
		return
	}
	a.integer(0x81, 0, dst)
	a.imm32(v)
}

// Mul appends dst *= src.
func (a *Assembler) Mul(dst GPR, src Operand) {
	x, b := src.extensions()
	a.Code = append(a.Code, 0x48|bit(uint8(dst), 3)<<2|x<<1|b, 0x0f, 0xaf)
	a.modRM(uint8(dst), src, 1)
}

// Compare appends a comparison of left with right.
func (a *Assembler) Compare(left GPR, right Operand) { a.integer(0x3b, uint8(left), right) }

// JumpIfNotZero appends a jump to an earlier place in the code, taken unless the
// last sum was zero or the last comparison found equals.
func (a *Assembler) JumpIfNotZero(target int) {
	a.Code = append(a.Code, 0x0f, 0x85)
	a.imm32(target - (len(a.Code) + 4))
}

// Return appends a return.
func (a *Assembler) Return() { a.Code = append(a.Code, 0xc3) }

// Align pads the code to a multiple of n with instructions that do nothing.
func (a *Assembler) Align(n int) {
	long := []byte{0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0}
	for pad := -len(a.Code) & (n - 1); pad > 0; pad = -len(a.Code) & (n - 1) {
		if pad >= len(long) {
			a.Code = append(a.Code, long...)
		} else {
			a.Code = append(a.Code, 0x90)
		}
	}
}
