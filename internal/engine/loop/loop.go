// Package loop defines the fused loops that the engine plans and that its
// executors run. Every extent and stride is fixed when a program is planned.
package loop

import "github.com/gamesh/gamesh/ir"

// Width is the widest vector, in float64s, that an executor may use. A run of
// lanes may be read and written up to the next multiple of Width: buffers are
// padded for it, and what the padding holds is unspecified.
const Width = 8

// Fused multiply-adds extend ir's operations. The planner alone decides where
// they go, so that a value computed by two kernels is the same in both.
const (
	OpMulAdd    = ir.NumOps + iota // a*b + c
	OpMulSub                       // a*b - c
	OpNegMulAdd                    // c - a*b
	// OpGather reads the entry at Addr plus a, where the whole number a is
	// first forced into 0..Limit. Addr.Lane is 0.
	OpGather
	// NumOps is one past the last operation of an instruction.
	NumOps
)

// Buffer is a run of float64s, aligned to Width of them.
type Buffer struct {
	Len int
	// Offset is the buffer's place in the arena, where small buffers lie side
	// by side so that one register reaches them all. It is Apart otherwise.
	Offset int
}

// Apart is the Offset of a buffer that has memory of its own.
const Apart = -1

// Memory holds the buffers of one running program.
type Memory struct {
	Arena   []float64
	Buffers [][]float64 // by buffer number; those in the arena are slices of it
}

// Addr names one entry of a buffer for each pass, loop iteration and lane:
//
//	Base + pass*Pass + Σ iteration[k]*Loops[k] + lane*Lane
type Addr struct {
	Buffer int
	Base   int
	Pass   int
	Loops  []int // one stride for each loop of the kernel
	Lane   int   // 0 or 1
}

// Instr computes one value in every lane. Op is ir.OpConst, ir.OpLoad (from
// Addr), one of this package's, or an entry-by-entry operation of ir other than
// OpNorm, OpGiven and OpDetach.
type Instr struct {
	Op    ir.Op
	Args  []int // earlier instructions
	Value float64
	Addr  Addr
	Limit int
	Func  *ir.Func
}

// Store writes an instruction's value.
//
// With Addr.Lane 1, each lane writes its own entry. With Addr.Lane 0, exactly
// one entry is written in each loop iteration: the value folded over the lanes
// by Op, in any fixed order. A kernel of one lane has nothing to fold.
type Store struct {
	Addr  Addr
	Value int
	// Op is one of ir's OpAdd, OpMul, OpMin, OpMax, OpLower and OpUpper. It is
	// unused if nothing is folded or accumulated.
	Op ir.Op
	// Accumulate combines the value, by Op, with what the entry holds.
	Accumulate bool
}

// Kernel is a nest of loops around straight-line code on a run of lanes.
//
// Every load sees memory as it was before its own iteration and lane stored
// anything, and never reads what another iteration or lane stores. Two stores
// of one iteration never write the same entry.
type Kernel struct {
	Loops  []int // extents, outermost first, each at least 1; often none
	Lanes  int   // at least 1
	Code   []Instr
	Stores []Store
}

// Routine is a list of kernels that run in order, once for each pass. The
// passes are the rounds of a small game, or the chunks of one large loop.
type Routine []*Kernel

// Executor runs routines. It is safe for concurrent use.
type Executor interface {
	// Bind returns a Runner on the memory, for one goroutine at a time. Several
	// may share a memory. The memory's buffers must not be replaced afterwards.
	Bind(*Memory) Runner
}

// Runner runs routines on one memory, with scratch space of its own.
type Runner interface {
	// Run runs the passes first..end-1 of the routine with that number.
	Run(routine, first, end int)
}
