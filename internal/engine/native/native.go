// Package native compiles fused loops to amd64 machine code at run time.
//
// A routine is lowered to straight-line blocks of vector instructions on
// unlimited values (lower.go, block.go, math.go), which then get registers as
// they are encoded (allocate.go, encode.go). Generated code never calls Go and
// keeps no pointer: it reads addresses from a frame that its runner keeps alive.
package native

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/x86"
	"github.com/gamesh/gamesh/ir"
)

// ErrUnavailable means that this process cannot run generated code.
var ErrUnavailable = errors.New("generated code cannot run here")

// The general registers with fixed jobs. The trampoline sets all but the first two.
const (
	scratchRegister = x86.RAX
	laneRegister    = x86.RDX // bytes from the first lane to the current vector
	frameRegister   = x86.RDI
	arenaRegister   = x86.RSI
	poolRegister    = x86.R15 // the constants
)

// streamRegisters hold the addresses that a kernel uses most.
var streamRegisters = []x86.GPR{x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13, x86.RBX, x86.RCX}

// The frame begins with these words, and then has the address of each buffer.
// Loop counters, further addresses and spilled vectors follow.
const (
	passWord = iota
	endWord
	firstBufferWord
)

// Executor runs routines as machine code.
type Executor struct {
	code      uintptr // mapped until the Executor is collected
	pool      uintptr
	entries   []int
	frameSize int // in words
}

// Compile returns an executor for all the routines that call no host function.
func Compile(ctx context.Context, set InstructionSet, buffers []loop.Buffer, routines []loop.Routine) (*Executor, error) {
	u := newUnit(set, buffers)
	e := &Executor{entries: make([]int, len(routines))}
	for k, routine := range routines {
		if slices.ContainsFunc(routine, callsGo) {
			continue
		}
		u.Align(64)
		e.entries[k] = len(u.Code)
		u.frameWords = firstBufferWord + len(buffers)
		code, err := lower(ctx, u, routine)
		if err == nil {
			err = encode(ctx, u, code)
		}
		if err != nil {
			return nil, err
		}
		e.frameSize = max(e.frameSize, u.frameWords)
	}
	u.Align(64)
	mapped, err := mapCode(append(u.Code, u.pool...))
	if err != nil {
		return nil, err
	}
	e.code = uintptr(unsafe.Pointer(unsafe.SliceData(mapped)))
	e.pool = e.code + uintptr(len(u.Code))
	runtime.AddCleanup(e, unmapCode, mapped)
	return e, nil
}

func callsGo(k *loop.Kernel) bool {
	return slices.ContainsFunc(k.Code, func(in loop.Instr) bool { return in.Op == ir.OpCall })
}

type runner struct {
	*Executor
	memory *loop.Memory
	frame  []uintptr
}

// Bind implements loop.Executor.
func (e *Executor) Bind(memory *loop.Memory) loop.Runner {
	// The slack aligns the frame, and keeps two cores' frames on separate lines.
	frame := make([]uintptr, max(e.frameSize, firstBufferWord+len(memory.Buffers))+3*loop.Width)
	frame = frame[loop.Width-int(uintptr(unsafe.Pointer(&frame[0]))/8%loop.Width):]
	for k, b := range memory.Buffers {
		frame[firstBufferWord+k] = uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	}
	return &runner{e, memory, frame}
}

// Run implements loop.Runner.
func (r *runner) Run(routine, first, end int) {
	if first < end {
		r.frame[passWord], r.frame[endWord] = uintptr(first), uintptr(end)
		enter(r.code+uintptr(r.entries[routine]), r.pool, &r.frame[0], unsafe.SliceData(r.memory.Arena))
		runtime.KeepAlive(r)
	}
}
