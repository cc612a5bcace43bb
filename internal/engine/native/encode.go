package native

import (
	"context"

	"github.com/gamesh/gamesh/internal/engine/x86"
)

// encode appends a routine's machine code to the unit.
func encode(ctx context.Context, u *unit, code []*instr) error {
	number(code)
	a := &allocator{unit: u, holder: make([]*value, u.set.registers()), homed: map[int][]*value{}}
	var top int
	var held []*value
	for n, in := range code {
		if n%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		switch a.busy = 0; in.kind {
		case computes:
			a.compute(in)
		case loads:
			a.setHome(in.dst, in.place)
		case stores:
			a.store(in)
		case flushes:
			a.flush(func(*value) bool { return false })
		case opens:
			held = a.open(in.cycle, code[in.cycle.start:in.cycle.end-1])
			u.Align(16)
			top = len(u.Code)
		case closes:
			a.close(in.cycle, held)
		}
		if in.kind >= steers {
			a.inRAX = nil
		}
		if in.raw != nil {
			in.raw()
		}
		if in.kind == closes {
			u.JumpIfNotZero(top)
		}
	}
	return nil
}

// number records where each value is defined and used. Positions count from 1.
func number(code []*instr) {
	for n, in := range code {
		position := n + 1
		for _, v := range in.args {
			v.uses = append(v.uses, position)
		}
		if in.dst != nil {
			in.dst.born = position
		}
		switch in.kind {
		case opens:
			in.cycle.start = position
			for _, c := range in.cycle.carried {
				c.current.born = position
			}
		case closes:
			in.cycle.end = position
			for _, c := range in.cycle.carried {
				c.next.uses, c.final.born = append(c.next.uses, position), position
			}
		}
	}
}

func (a *allocator) store(in *instr) {
	v := in.args[0]
	reg := a.fetch(v)
	v.uses = v.uses[1:]
	a.vacate(*in.place)
	a.write(*in.place, reg)
	// A stream's register is reused by the next kernel, which may still want v.
	if in.place.fixed() && !v.held && (v.home == nil || !v.home.lasting()) {
		a.setHome(v, in.place)
	}
	a.bury(v)
}

// lasting reports whether the place can be read from any kernel.
func (p place) lasting() bool { return p.fixed() || p.buffer == noBuffer }

func (a *allocator) compute(in *instr) {
	var dst int
	switch {
	case in.macro != nil:
		dst = a.macro(in)
	case in.fused != nil:
		dst = a.multiplyAdd(in)
	default:
		dst = a.plain(in)
	}
	a.assign(in.dst, dst)
	a.bury(in.dst)
}

// protect keeps the arguments that are in registers from being evicted.
func (a *allocator) protect(args []*value) {
	for _, v := range args {
		if v.reg != nowhere {
			a.busy |= 1 << v.reg
		}
	}
}

// claim returns where an instruction's last source is.
func (a *allocator) claim(v *value, mayBeMemory bool) location {
	if mayBeMemory && a.staysInMemory(v) {
		return location{nowhere, v.home}
	}
	return location{reg: a.fetch(v)}
}

func (a *allocator) plain(in *instr) int {
	a.protect(in.args)
	first, last := in.args[0], in.args[len(in.args)-1]
	if in.op.Commutative() && first.reg == nowhere && (last.reg != nowhere || a.staysInMemory(first)) {
		first, last = last, first
	}
	middle := 0
	if len(in.args) == 2 {
		middle = a.fetch(first)
	}
	at := a.claim(last, in.op.ReadsMemory())
	a.release(in.args...)
	dst := a.take(in.dst.hint)
	a.Vector(x86.Vector{Op: in.op, Dst: dst, Middle: middle, Last: a.source(at), Imm: in.imm})
	return dst
}

// dying reports whether the current instruction is the last to read v from its register.
func dying(v *value) bool {
	return v.reg != nowhere && !v.held && v.uses[0] == v.uses[len(v.uses)-1]
}

// multiplyAdd picks the form whose result replaces an argument that is dying.
func (a *allocator) multiplyAdd(in *instr) int {
	a.protect(in.args)
	x, y, z := in.args[0], in.args[1], in.args[2]
	if !dying(x) && (dying(y) || y.reg == nowhere && x.reg != nowhere) {
		x, y = y, x
	}
	op, replaced, middle, last := in.fused.Form132, x, z, y
	switch {
	case dying(z), !dying(x) && z.reg == nowhere:
		op, replaced, middle, last = in.fused.Form231, z, y, x
		if y.reg == nowhere {
			middle, last = x, y
		}
	case z.reg == nowhere:
		op, middle, last = in.fused.Form213, y, z
	}
	second, at := a.fetch(middle), a.claim(last, true)
	dst := replaced.reg
	if !dying(replaced) {
		dst = a.take(in.dst.hint)
		a.copyTo(dst, replaced)
	}
	a.Vector(x86.Vector{Op: op, Dst: dst, Middle: second, Last: a.source(at)})
	a.release(in.args...)
	return dst
}

func (a *allocator) macro(in *instr) int {
	a.protect(in.args)
	regs := make([]int, len(in.args))
	for n, v := range in.args {
		regs[n] = a.fetch(v)
	}
	if !in.apart {
		a.release(in.args...)
	}
	dst := a.take(in.dst.hint)
	var at x86.Operand
	if in.place != nil {
		at = a.operand(*in.place)
	}
	in.macro(&a.Assembler, dst, regs, at)
	if in.apart {
		a.release(in.args...)
	}
	return dst
}
