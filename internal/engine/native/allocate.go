package native

import (
	"cmp"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/x86"
)

// allocator hands out vector registers as the code is encoded. When none is
// free it evicts the value that is next needed last (Belady's rule). Values that
// have a home in memory are simply dropped, and read from there again.
type allocator struct {
	*unit
	holder   []*value         // by register
	busy     uint64           // registers that the current instruction needs
	reserved uint64           // registers that a loop's carried values will want
	homed    map[int][]*value // by buffer
	inRAX    *stream
}

// operand returns the address of a place.
func (a *allocator) operand(p place) x86.Operand {
	base := p.stream.register
	if p.stream.inFrame {
		if base = scratchRegister; a.inRAX != p.stream {
			a.Load(scratchRegister, p.stream.operand())
			a.inRAX = p.stream
		}
	}
	if p.indexed {
		return x86.Mem(base, p.disp).Plus(laneRegister)
	}
	return x86.Mem(base, p.disp)
}

func (a *allocator) read(reg int, from place) {
	op := x86.LoadVector
	if from.scalar {
		op = x86.Broadcast
	}
	a.Vector(x86.Vector{Op: op, Dst: reg, Last: a.operand(from)})
}

func (a *allocator) write(to place, reg int) {
	op := x86.StoreVector
	if to.scalar {
		op = x86.StoreScalar
	}
	a.Vector(x86.Vector{Op: op, Dst: reg, Last: a.operand(to)})
}

// copyTo puts a value in a register, without making that its own.
func (a *allocator) copyTo(reg int, v *value) {
	switch v.reg {
	case reg:
	case nowhere:
		a.read(reg, *v.home)
	default:
		a.Vector(x86.Vector{Op: x86.LoadVector, Dst: reg, Last: x86.Reg(v.reg)})
	}
}

func (a *allocator) setHome(v *value, p *place) {
	if v.home = p; p.buffer != noBuffer {
		a.homed[p.buffer] = append(a.homed[p.buffer], v)
	}
}

func (a *allocator) newSlot() *place {
	return &place{stream: frameStream, disp: a.reserve(loop.Width), buffer: noBuffer}
}

// evict takes a value out of its register, and saves it if it is still needed.
func (a *allocator) evict(v *value) {
	if v.home == nil && len(v.uses) > 0 {
		v.home = a.newSlot()
		a.write(*v.home, v.reg)
	}
	a.holder[v.reg], v.reg = nil, nowhere
}

// take returns a free register, the hinted one if it can.
func (a *allocator) take(hint int) int {
	best, latest := nowhere, -1
	for reg, v := range a.holder {
		next := math.MaxInt - 1
		switch {
		case a.busy>>reg&1 == 1 || v != nil && v.held:
			continue
		case v != nil:
			next = v.uses[0]
		case reg == hint:
			next = math.MaxInt
		case a.reserved>>reg&1 == 1:
			next--
		}
		if next > latest {
			best, latest = reg, next
		}
	}
	if v := a.holder[best]; v != nil {
		a.evict(v)
	}
	a.busy |= 1 << best
	return best
}

func (a *allocator) assign(v *value, reg int) { v.reg, a.holder[reg] = reg, v }

// fetch returns a register that holds the value until the instruction ends.
func (a *allocator) fetch(v *value) int {
	if v.reg == nowhere {
		reg := a.take(v.hint)
		a.copyTo(reg, v)
		a.assign(v, reg)
	}
	a.busy |= 1 << v.reg
	return v.reg
}

// spare reports whether a register is free.
func (a *allocator) spare() bool { return slices.Contains(a.holder, nil) }

// staysInMemory reports whether an instruction had better read v where it is.
func (a *allocator) staysInMemory(v *value) bool {
	const soon = 64
	return v.reg == nowhere && (a.EVEX || !v.home.scalar) &&
		(len(v.uses) < 2 || v.uses[1] > v.uses[0]+soon || !a.spare())
}

// source returns the operand for an instruction's last source. Ask for it after
// every register of the instruction is taken: an address may use a scratch one.
func (a *allocator) source(at location) x86.Operand {
	switch {
	case at.reg != nowhere:
		return x86.Reg(at.reg)
	case at.home.scalar:
		return a.operand(*at.home).Broadcast()
	}
	return a.operand(*at.home)
}

// location is where a value was when an instruction claimed it.
type location struct {
	reg  int
	home *place
}

// release records one use of each value, and frees what is dead.
func (a *allocator) release(values ...*value) {
	for _, v := range values {
		v.uses = v.uses[1:]
		a.bury(v)
	}
}

func (a *allocator) bury(v *value) {
	if len(v.uses) > 0 || v.held {
		return
	}
	if v.reg != nowhere {
		a.busy &^= 1 << v.reg
		a.evict(v)
	}
}

// vacate moves the values that live at a place into registers, before a store.
func (a *allocator) vacate(p place) {
	busy := a.busy
	a.homed[p.buffer] = slices.DeleteFunc(a.homed[p.buffer], func(v *value) bool {
		switch {
		case len(v.uses) == 0 || v.home == nil || v.home.buffer != p.buffer:
		case !a.overlap(*v.home, p):
			return false
		default:
			a.fetch(v)
			v.home, a.busy = nil, busy
		}
		return true
	})
}

// flush empties the registers, but for the values to keep.
func (a *allocator) flush(keep func(*value) bool) {
	for _, v := range a.holder {
		if v != nil && !keep(v) {
			a.evict(v)
		}
	}
}

// open prepares the registers for an innermost loop. Carried values get their
// own, and then the values from outside that the body reads most, as far as the
// body's temporaries leave room.
func (a *allocator) open(c *cycle, body []*instr) []*value {
	reads := map[*value]int{}
	var outside []*value
	for _, in := range body {
		for _, v := range in.args {
			if reads[v]++; reads[v] == 1 && v.born < c.start {
				outside = append(outside, v)
			}
		}
	}
	worth := func(v *value) int {
		if v.home == nil || v.home.scalar {
			return 2 * reads[v]
		}
		return reads[v]
	}
	slices.SortStableFunc(outside, func(v, w *value) int { return cmp.Compare(worth(w), worth(v)) })
	const leastTemporaries = 6
	room := len(a.holder) - min(len(a.holder)/2, max(leastTemporaries, pressure(c, body)))
	inRegisters := min(len(c.carried), room)
	outside = outside[:min(len(outside), room-inRegisters)]

	a.flush(func(v *value) bool { return slices.Contains(outside, v) })
	for _, v := range outside {
		a.fetch(v)
		v.held = true
	}
	for n, carried := range c.carried {
		reg := a.take(nowhere)
		a.read(reg, carried.initial)
		if n < inRegisters {
			a.assign(carried.current, reg)
			carried.final.hint, carried.next.hint = reg, reg
			a.reserved |= 1 << reg
		} else {
			carried.current.home = a.newSlot()
			carried.final.home = carried.current.home
			a.write(*carried.current.home, reg)
			a.busy &^= 1 << reg
		}
	}
	for _, carried := range c.carried {
		a.bury(carried.current)
	}
	return outside
}

// pressure returns the most registers that the body's own values need at once.
func pressure(c *cycle, body []*instr) int {
	live, most := 0, 0
	deaths := map[int]int{}
	for n, in := range body {
		live -= deaths[c.start+1+n]
		if v := in.dst; v != nil && len(v.uses) > 0 && v.uses[len(v.uses)-1] < c.end && (in.kind == computes || len(v.uses) > 1) {
			live++
			deaths[v.uses[len(v.uses)-1]]++
		}
		most = max(most, live+1)
	}
	return most
}

// close moves each carried value to where the next iteration expects it.
func (a *allocator) close(c *cycle, held []*value) {
	for _, carried := range c.carried {
		if home := carried.final.home; home != nil {
			a.write(*home, a.fetch(carried.next))
			a.busy = 0
		}
	}
	for _, carried := range c.carried {
		reg := carried.final.hint
		if reg == nowhere || carried.next.reg == reg {
			continue
		}
		if v := a.holder[reg]; v != nil {
			a.evict(v)
		}
		a.copyTo(reg, carried.next)
	}
	for _, v := range a.holder {
		if v != nil && !v.held {
			a.holder[v.reg], v.reg = nil, nowhere
		}
	}
	for _, carried := range c.carried {
		carried.next.uses = carried.next.uses[1:]
		if reg := carried.final.hint; reg != nowhere && len(carried.final.uses) > 0 {
			a.assign(carried.final, reg)
		}
	}
	for _, v := range held {
		v.held = false
		a.bury(v)
	}
	a.reserved = 0
}
