package x86

// Op is a vector instruction.
type Op struct {
	Name   string
	space  uint8 // the opcode map: 1 for 0F, 2 for 0F38, 3 for 0F3A
	opcode uint8
	flags  flags
	digit  uint8 // the opcode extension of a shift
}

type flags uint8

const (
	wide        flags = 1 << iota // W is 1 under VEX too
	dword                         // W is 0 under EVEX too
	immediate                     // a byte follows
	scalar                        // its memory operand is one float64
	half                          // it works on a vector of half the width
	shift                         // the destination is in vvvv
	commutative                   // its two sources can be swapped
	narrow                        // it works on the low 128 bits, and has the prefix F2
)

// The vector instructions. Those with a comment exist in only one encoding.
var (
	LoadVector  = &Op{"vmovupd", 1, 0x10, 0, 0}
	StoreVector = &Op{"vmovupd", 1, 0x11, 0, 0}
	StoreScalar = &Op{"vmovsd", 1, 0x11, scalar | narrow, 0}
	Broadcast   = &Op{"vbroadcastsd", 2, 0x19, scalar, 0}
	Gather      = &Op{"vgatherdpd", 2, 0x92, wide | scalar, 0}

	Add   = &Op{"vaddpd", 1, 0x58, commutative, 0}
	Sub   = &Op{"vsubpd", 1, 0x5c, 0, 0}
	Mul   = &Op{"vmulpd", 1, 0x59, commutative, 0}
	Div   = &Op{"vdivpd", 1, 0x5e, 0, 0}
	Min   = &Op{"vminpd", 1, 0x5d, 0, 0}
	Max   = &Op{"vmaxpd", 1, 0x5f, 0, 0}
	Sqrt  = &Op{"vsqrtpd", 1, 0x51, 0, 0}
	Round = &Op{"vroundpd", 3, 0x09, immediate, 0} // vrndscalepd under EVEX
	Rsqrt = &Op{"vrsqrt14pd", 2, 0x4e, 0, 0}       // EVEX

	And = &Op{"vandpd", 1, 0x54, commutative, 0}
	Or  = &Op{"vorpd", 1, 0x56, commutative, 0}
	Xor = &Op{"vxorpd", 1, 0x57, commutative, 0}

	AddInt     = &Op{"vpaddq", 1, 0xd4, commutative, 0}
	MulInt     = &Op{"vpmuludq", 1, 0xf4, commutative, 0}
	ShiftLeft  = &Op{"vpsllq", 1, 0x73, immediate | shift, 6}
	ShiftRight = &Op{"vpsrlq", 1, 0x73, immediate | shift, 2}
	ToDwords   = &Op{"vcvttpd2dq", 1, 0xe6, 0, 0}
	MinDwords  = &Op{"vpminud", 2, 0x3b, dword | half, 0}

	Compare    = &Op{"vcmppd", 1, 0xc2, immediate, 0}
	BlendBy    = &Op{"vblendvpd", 3, 0x4b, immediate, 0} // VEX
	BlendMask  = &Op{"vblendmpd", 2, 0x65, 0, 0}         // EVEX
	SwapPairs  = &Op{"vpermilpd", 3, 0x05, immediate, 0}
	SwapHalves = &Op{"vpermpd", 3, 0x01, wide | immediate, 0}
	SwapBlocks = &Op{"vshuff64x2", 3, 0x23, immediate, 0} // EVEX
)

// Fused is a multiply-add in its three forms, which differ in the operand that
// the result replaces and the one that may be in memory.
type Fused struct {
	Form132 *Op // dst = dst·last ± middle
	Form213 *Op // dst = middle·dst ± last
	Form231 *Op // dst = middle·last ± dst
}

func fused(name string, opcode uint8) *Fused {
	form := func(order string, step uint8) *Op { return &Op{name + order + "pd", 2, opcode + step, wide, 0} }
	return &Fused{form("132", 0), form("213", 0x10), form("231", 0x20)}
}

// The multiply-adds: a·b + c, a·b − c and c − a·b.
var (
	MulAdd    = fused("vfmadd", 0x98)
	MulSub    = fused("vfmsub", 0x9a)
	NegMulAdd = fused("vfnmadd", 0x9c)
)

// Predicates of Compare. Only NotEqual and Unordered hold of a NaN.
const (
	Equal     = 0x00
	Unordered = 0x03
	NotEqual  = 0x04
	Less      = 0x11
	LessEq    = 0x12
	Always    = 0x0f
	// Negation is the bit that turns a predicate into its opposite.
	Negation = 0x04
)

// Directions of Round.
const (
	Nearest = 8 + iota
	Down
	Up
)

// Commutative reports whether the instruction's two sources can be swapped.
func (op *Op) Commutative() bool { return op.flags&commutative != 0 }

// ReadsMemory reports whether the last source may be in memory.
func (op *Op) ReadsMemory() bool { return op.flags&shift == 0 }

// Vector is one use of a vector instruction.
type Vector struct {
	Op     *Op
	Dst    int // or the register that is stored
	Middle int // the first of two sources; 0 if there is only one
	Last   Operand
	Imm    uint8
	Mask   uint8 // the EVEX mask register; 0 means none
}

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// Vector appends a vector instruction.
func (a *Assembler) Vector(v Vector) {
	op := v.Op
	reg, middle := uint8(v.Dst), uint8(v.Middle)
	if op.flags&shift != 0 {
		reg, middle = op.digit, reg
	}
	prefix, length := uint8(1), 1+flag(a.EVEX)-flag(op.flags&half != 0)
	if op.flags&narrow != 0 {
		prefix, length = 3, 0
	}
	x, b := v.Last.extensions()
	unit := int32(1)
	if a.EVEX {
		if !v.Last.memory {
			x = bit(v.Last.reg, 4)
		}
		if unit = 16 << length; op.flags&scalar != 0 || v.Last.broadcast {
			unit = 8
		}
		high := bit(middle, 4) | bit(v.Last.index, 4)
		a.Code = append(a.Code, 0x62,
			^(bit(reg, 3)<<7|x<<6|b<<5|bit(reg, 4)<<4)&0xf0|op.space,
			flag(op.flags&dword == 0)<<7|^middle&15<<3|4|prefix,
			length<<5|flag(v.Last.broadcast)<<4|(high^1)<<3|v.Mask)
	} else {
		a.Code = append(a.Code, 0xc4,
			^(bit(reg, 3)<<7|x<<6|b<<5)&0xe0|op.space,
			flag(op.flags&wide != 0)<<7|^middle&15<<3|length<<2|prefix)
	}
	a.Code = append(a.Code, op.opcode)
	a.modRM(reg, v.Last, unit)
	if op.flags&immediate != 0 {
		a.Code = append(a.Code, v.Imm)
	}
}

// FillMask appends kxnorw, which sets every bit of an AVX-512 mask register.
func (a *Assembler) FillMask(mask uint8) { a.Code = append(a.Code, 0xc5, 0xfc, 0x46, 0xc0|mask<<3) }
