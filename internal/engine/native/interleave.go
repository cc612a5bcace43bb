package native

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/x86"
)

// longestReordered bounds the time that reordering adds to a compilation.
const longestReordered = 20_000

var latencies = map[*x86.Op]int{
	x86.Mul: 3, x86.Div: 13, x86.Sqrt: 20, x86.Rsqrt: 6, x86.SwapBlocks: 5, x86.SwapHalves: 5, x86.ToDwords: 7,
}

// latency estimates the cycles until an instruction's result can be used.
func (in *instr) latency() int {
	switch {
	case in.kind != computes:
		return 0
	case in.place != nil:
		return 30
	case in.op == nil:
		return 4
	}
	return max(2, latencies[in.op])
}

// interleave reorders each straight stretch of code so that independent chains
// advance together. A processor does the same, but looks only so far ahead.
func (u *unit) interleave(ctx context.Context, code []*instr) {
	for len(code) > 0 && ctx.Err() == nil {
		n := slices.IndexFunc(code, func(in *instr) bool { return in.kind >= steers })
		if n <= longestReordered {
			u.reorder(code[:n])
		}
		code = code[n+1:]
	}
}

// reorder moves forward, among the next few instructions, the first that would
// not have to wait. Looking further would need more registers.
func (u *unit) reorder(code []*instr) {
	const perCycle, never = 4, 1 << 60
	window := u.set.registers() * u.set.registers() / 8
	results := func(ready int) {
		for _, in := range code {
			if in.dst != nil {
				in.dst.ready = ready
			}
		}
	}
	results(never)
	defer results(0)
	clock := 0
	for code := code; len(code) > 0; code = code[1:] {
		best, soonest := 0, never
		for n, in := range code[:min(window, len(code))] {
			start := clock
			for _, v := range in.args {
				start = max(start, v.ready)
			}
			if start < soonest && (in.place == nil || !slices.ContainsFunc(code[:n], func(before *instr) bool { return u.ordered(before, in) })) {
				if best, soonest = n, start; start == clock {
					break
				}
			}
		}
		in := code[best]
		copy(code[1:], code[:best])
		code[0], clock = in, soonest
		if in.dst != nil {
			in.dst.ready = clock + perCycle*in.latency()
		}
		if in.kind == computes {
			clock++
		}
	}
}

// ordered reports whether two instructions must keep their order in memory.
func (u *unit) ordered(a, b *instr) bool {
	if a.place == nil || b.place == nil || a.kind != stores && b.kind != stores {
		return false
	}
	gathers := a.kind == computes || b.kind == computes
	return a.place.buffer == b.place.buffer && (gathers || u.overlap(*a.place, *b.place))
}
