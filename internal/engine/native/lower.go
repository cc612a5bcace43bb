package native

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/x86"
)

// lower returns the instructions of a routine, with its loop over the passes.
func lower(ctx context.Context, u *unit, routine loop.Routine) ([]*instr, error) {
	b := &block{unit: u, ctx: ctx, constants: map[bits]*value{}}
	var top int
	b.boundary(&instr{kind: flushes, raw: func() { top = len(u.Code) }})
	for _, k := range routine {
		newKernel(b, k).lower()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	nextPass := func() {
		pass := x86.Mem(frameRegister, 8*passWord)
		u.AddConst(pass, 1)
		u.Load(scratchRegister, pass)
		u.Compare(scratchRegister, x86.Mem(frameRegister, 8*endWord))
	}
	if slices.ContainsFunc(b.code[1:], func(in *instr) bool { return in.kind >= flushes }) {
		b.boundary(&instr{kind: flushes, raw: func() { nextPass(); u.JumpIfNotZero(top) }})
	} else {
		c := &cycle{carried: b.carryState()}
		b.code[0] = &instr{kind: opens, cycle: c}
		b.boundary(&instr{kind: closes, cycle: c, raw: nextPass})
	}
	b.steer(u.Return)
	u.interleave(ctx, b.code)
	return b.code, nil
}

// carryState keeps a tiny routine's state in registers from one pass to the
// next, since a store and a load would lengthen its critical path.
func (b *block) carryState() []carry {
	const longestCarrying = 2000
	if len(b.code) > longestCarrying {
		return nil
	}
	var carried []carry
	var written []place
	for _, in := range b.code {
		switch {
		case in.kind == stores:
			written = append(written, *in.place)
		case in.kind == loads && !slices.ContainsFunc(written, func(p place) bool { return b.overlap(p, *in.place) }):
			if next := b.memory[in.place.buffer][*in.place]; next != nil && next != in.dst {
				carried = append(carried, carry{initial: *in.place, current: in.dst, next: next, final: newValue()})
			}
		}
	}
	if len(carried) > b.set.registers()/2 {
		return nil
	}
	b.code = slices.DeleteFunc(b.code, func(in *instr) bool {
		return slices.ContainsFunc(carried, func(c carry) bool { return c.current == in.dst })
	})
	return carried
}
