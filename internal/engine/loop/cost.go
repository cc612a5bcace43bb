package loop

import "github.com/gamesh/gamesh/ir"

// ReadsMemory reports whether the instruction uses its Addr.
func (in Instr) ReadsMemory() bool { return in.Op == ir.OpLoad || in.Op == OpGather }

// Varying reports, for each instruction, whether it differs from lane to lane.
// The others need computing only once for each iteration of the loops.
func (k *Kernel) Varying() []bool {
	varying := make([]bool, len(k.Code))
	for i, in := range k.Code {
		varying[i] = in.Op == ir.OpLoad && in.Addr.Lane == 1
		for _, arg := range in.Args {
			varying[i] = varying[i] || varying[arg]
		}
	}
	return varying
}

// costs holds, in additions, the operations that cost much more than one.
var costs = [NumOps]float64{
	ir.OpLoad: 2, OpGather: 20, ir.OpDiv: 10, ir.OpSqrt: 16, ir.OpRsqrt: 10, ir.OpMod: 20, ir.OpPow: 80,
	ir.OpExp: 20, ir.OpLog: 30, ir.OpLog1p: 40, ir.OpXlogx: 30, ir.OpSigmoid: 30, ir.OpSoftplus: 60, ir.OpTanh: 35,
	ir.OpSin: 35, ir.OpCos: 35, ir.OpTan: 45, ir.OpAtan: 45, ir.OpNoise: 100, ir.OpCall: 500,
}

// Cost estimates the work of one pass, in scalar additions.
func (k *Kernel) Cost() float64 {
	lanes := float64(k.Lanes)
	cost := lanes * costs[ir.OpLoad] * float64(len(k.Stores))
	for i, varying := range k.Varying() {
		if own := max(1, costs[k.Code[i].Op]); varying {
			cost += own * lanes
		} else {
			cost += own * Width
		}
	}
	for _, n := range k.Loops {
		cost *= float64(n)
	}
	return cost
}

// Length estimates the machine instructions in one copy of the kernel's code.
func (k *Kernel) Length() float64 {
	length := 0.0
	for _, in := range k.Code {
		length += max(1, costs[in.Op])
	}
	return length
}
