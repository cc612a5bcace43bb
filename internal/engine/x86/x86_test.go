package x86

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

// disassemble decodes exactly one instruction.
func disassemble(t *testing.T, code []byte) string {
	t.Helper()
	inst, err := x86asm.Decode(code, 64)
	if err != nil || inst.Len != len(code) {
		t.Fatalf("% x decodes as %d bytes: %v", code, inst.Len, err)
	}
	return strings.ToLower(x86asm.IntelSyntax(inst, 0, nil))
}

func TestIntegerInstructionsRoundTrip(t *testing.T) {
	for want, write := range map[string]func(*Assembler){
		"mov r9, qword ptr [rdi+0x18]":     func(a *Assembler) { a.Load(R9, Mem(RDI, 24)) },
		"mov qword ptr [r12+0x1000], rax":  func(a *Assembler) { a.Store(Mem(R12, 4096), RAX) },
		"mov r13, rax":                     func(a *Assembler) { a.Store(Reg(R13), RAX) },
		"mov rdx, 0x40":                    func(a *Assembler) { a.Set(RDX, 64) },
		"mov r10, 0x100000000":             func(a *Assembler) { a.Set(R10, 1<<32) },
		"add rax, rsi":                     func(a *Assembler) { a.AddTo(RAX, Reg(RSI)) },
		"add r8, rax":                      func(a *Assembler) { a.Add(Reg(R8), RAX) },
		"add qword ptr [rdi+0x8], 0x12345": func(a *Assembler) { a.AddConst(Mem(RDI, 8), 0x12345) },
		"imul rax, qword ptr [rdi]":        func(a *Assembler) { a.Mul(RAX, Mem(RDI, 0)) },
		"cmp rdx, rax":                     func(a *Assembler) { a.Compare(RDX, Reg(RAX)) },
		"jnz .-0x6":                        func(a *Assembler) { a.JumpIfNotZero(0) },
		"kxnorw k1, k0, k0":                func(a *Assembler) { a.FillMask(1) },
		"ret":                              (*Assembler).Return,
	} {
		var a Assembler
		write(&a)
		if got := disassemble(t, a.Code); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestVectorInstructionsRoundTrip(t *testing.T) {
	binary := []*Op{Add, Sub, Mul, Div, Min, Max, And, Or, Xor, AddInt, MulInt}
	for _, f := range []*Fused{MulAdd, MulSub, NegMulAdd} {
		binary = append(binary, f.Form132, f.Form213, f.Form231)
	}
	for _, evex := range []bool{false, true} {
		kind, registers := "ymm", 16
		if evex {
			kind, registers = "zmm", 32
		}
		for _, op := range binary {
			for r := range registers {
				middle, last := (r*5+3)%registers, (r*7+1)%registers
				for text, operand := range map[string]Operand{
					fmt.Sprint(kind, last):             Reg(last),
					kind + "word ptr [r13+rdx+0x40]":   Mem(R13, 64).Plus(RDX),
					kind + "word ptr [r12-0x8]":        Mem(R12, -8),
					kind + "word ptr [rsi+rdx+0x2000]": Mem(RSI, 8192).Plus(RDX),
				} {
					a := Assembler{EVEX: evex}
					a.Vector(Vector{Op: op, Dst: r, Middle: middle, Last: operand})
					want := fmt.Sprintf("%s %s%d, %s%d, %s", op.Name, kind, r, kind, middle, text)
					if got := disassemble(t, a.Code); got != want {
						t.Fatalf("got %q, want %q", got, want)
					}
				}
			}
		}
	}
}

func TestIrregularVectorInstructionsRoundTrip(t *testing.T) {
	for _, c := range []struct {
		v         Vector
		vex, evex string
	}{
		{Vector{Op: LoadVector, Dst: 9, Last: Mem(R8, 128)}, "vmovupd ymm9, ymmword ptr [r8+0x80]", "vmovupd zmm9, zmmword ptr [r8+0x80]"},
		{Vector{Op: StoreVector, Dst: 9, Last: Mem(R8, 128)}, "vmovupd ymmword ptr [r8+0x80], ymm9", "vmovupd zmmword ptr [r8+0x80], zmm9"},
		{Vector{Op: StoreScalar, Dst: 9, Last: Mem(R8, 24)}, "vmovsd qword ptr [r8+0x18], xmm9", "vmovsd qword ptr [r8+0x18], xmm9"},
		{Vector{Op: Broadcast, Dst: 9, Last: Mem(R8, 24)}, "vbroadcastsd ymm9, qword ptr [r8+0x18]", "vbroadcastsd zmm9, qword ptr [r8+0x18]"},
		{Vector{Op: Sqrt, Dst: 9, Last: Reg(3)}, "vsqrtpd ymm9, ymm3", "vsqrtpd zmm9, zmm3"},
		{Vector{Op: Round, Dst: 9, Last: Reg(3), Imm: Down}, "vroundpd ymm9, ymm3, 0x9", "vrndscalepd zmm9, zmm3, 0x9"},
		{Vector{Op: ShiftLeft, Dst: 9, Last: Reg(3), Imm: 52}, "vpsllq ymm9, ymm3, 0x34", "vpsllq zmm9, zmm3, 0x34"},
		{Vector{Op: ShiftRight, Dst: 9, Last: Reg(3), Imm: 52}, "vpsrlq ymm9, ymm3, 0x34", "vpsrlq zmm9, zmm3, 0x34"},
		{Vector{Op: ToDwords, Dst: 9, Last: Reg(3)}, "vcvttpd2dq xmm9, ymm3", "vcvttpd2dq ymm9, zmm3"},
		{Vector{Op: MinDwords, Dst: 9, Middle: 2, Last: Mem(R15, 64)}, "vpminud xmm9, xmm2, xmmword ptr [r15+0x40]", "vpminud ymm9, ymm2, ymmword ptr [r15+0x40]"},
		{Vector{Op: Compare, Dst: 1, Middle: 2, Last: Reg(3), Imm: Less}, "vcmppd ymm1, ymm2, ymm3, 0x11", "vcmppd k1, zmm2, zmm3, 0x11"},
		{Vector{Op: SwapPairs, Dst: 9, Last: Reg(3), Imm: 5}, "vpermilpd ymm9, ymm3, 0x5", "vpermilpd zmm9, zmm3, 0x5"},
		{Vector{Op: SwapHalves, Dst: 9, Last: Reg(3), Imm: 5}, "vpermpd ymm9, ymm3, 0x5", "vpermpd zmm9, zmm3, 0x5"},
		{Vector{Op: BlendBy, Dst: 9, Middle: 2, Last: Reg(3), Imm: 12 << 4}, "vblendvpd ymm9, ymm2, ymm3, ymm12", ""},
		{Vector{Op: Gather, Dst: 9, Middle: 2, Last: Mem(R8, 16).Gathered(11)}, "vgatherdpd ymm9, qword ptr [r8+8*xmm11+0x10], ymm2", ""},
		{Vector{Op: Gather, Dst: 9, Last: Mem(R8, 16).Gathered(27), Mask: 1}, "", "vgatherdpd zmm9 {k1}, qword ptr [r8+8*ymm27+0x10]"},
		{Vector{Op: BlendMask, Dst: 9, Middle: 2, Last: Reg(3), Mask: 1}, "", "vblendmpd zmm9 {k1}, zmm2, zmm3"},
		{Vector{Op: SwapBlocks, Dst: 9, Middle: 2, Last: Reg(3), Imm: 5}, "", "vshuff64x2 zmm9, zmm2, zmm3, 0x5"},
		{Vector{Op: Rsqrt, Dst: 9, Last: Mem(R8, 24).Broadcast()}, "", "vrsqrt14pd zmm9, qword ptr [r8+0x18]{1to8}"},
	} {
		for evex, want := range map[bool]string{false: c.vex, true: c.evex} {
			if a := (Assembler{EVEX: evex}); want != "" {
				a.Vector(c.v)
				if got := disassemble(t, a.Code); got != want {
					t.Errorf("%s %v: got %q, want %q", c.v.Op.Name, evex, got, want)
				}
			}
		}
	}
}
