package native

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/x86"
	"github.com/gamesh/gamesh/ir"
)

// kernel lowers one loop.Kernel.
type kernel struct {
	*block
	source  *loop.Kernel
	varying []bool
	uses    []int
	after   [][]int // by instruction: the vector stores that follow it
	folds   []int   // the stores that fold the lanes
	streams map[string]*moving
	order   []*moving
	values  []*value
}

// moving is a stream with the address that it follows.
type moving struct {
	stream
	from  loop.Addr // Base is in the arena, if the buffer is
	lanes bool      // the loop over the lanes uses it
}

func newKernel(b *block, source *loop.Kernel) *kernel {
	n := len(source.Code)
	k := &kernel{
		block: b, source: source, varying: source.Varying(), uses: make([]int, n), after: make([][]int, n),
		streams: map[string]*moving{}, values: make([]*value, n),
	}
	loadOf := map[[2]int]int{}
	for i, in := range source.Code {
		for _, arg := range in.Args {
			k.uses[arg]++
		}
		if in.ReadsMemory() {
			loadOf[[2]int{in.Addr.Buffer, in.Addr.Base}] = i
			k.placeOf(in.Addr, k.varying[i])
		}
	}
	for s, store := range source.Stores {
		k.uses[store.Value]++
		k.placeOf(store.Addr, store.Addr.Lane == 1)
		if store.Addr.Lane == 0 {
			k.folds = append(k.folds, s)
		} else {
			i := max(store.Value, loadOf[[2]int{store.Addr.Buffer, store.Addr.Base}])
			k.after[i] = append(k.after[i], s)
		}
	}
	return k
}

// placeOf returns where an address's first lane is, and notes its stream.
func (k *kernel) placeOf(a loop.Addr, inLaneLoop bool) place {
	const farthest = 1 << 27 // entries that a displacement may span
	p := place{stream: arenaStream, buffer: a.Buffer, scalar: a.Lane == 0}
	entry := a.Base
	if offset := k.buffers[a.Buffer].Offset; offset != loop.Apart {
		a.Buffer, entry = noBuffer, entry+offset
	}
	a.Base, a.Lane, p.disp = entry-entry%farthest, 0, 8*(entry%farthest)
	if a.Buffer == noBuffer && a.Base == 0 && a.Pass == 0 && !slices.ContainsFunc(a.Loops, func(s int) bool { return s != 0 }) {
		return p
	}
	key := fmt.Sprint(a)
	if k.streams[key] == nil {
		k.streams[key] = &moving{from: a}
		k.order = append(k.order, k.streams[key])
	}
	k.streams[key].lanes = k.streams[key].lanes || inLaneLoop
	p.stream = &k.streams[key].stream
	return p
}

func (s *stream) operand() x86.Operand {
	if s.inFrame {
		return x86.Mem(frameRegister, s.slot)
	}
	return x86.Reg(s.register)
}

// startStreams gives each stream a home, and its first address of the pass.
func (k *kernel) startStreams() {
	free := streamRegisters
	for _, hot := range []bool{true, false} {
		for _, s := range k.order {
			switch {
			case s.lanes != hot:
			case len(free) > 0:
				s.register, free = free[0], free[1:]
			default:
				s.inFrame, s.slot = true, k.reserve(1)
			}
		}
	}
	for _, s := range k.order {
		k.steer(func() {
			origin := x86.Reg(arenaRegister)
			if s.from.Buffer != noBuffer {
				origin = x86.Mem(frameRegister, 8*(firstBufferWord+s.from.Buffer))
			}
			if k.Set(scratchRegister, 8*s.from.Pass); s.from.Pass != 0 {
				k.Mul(scratchRegister, x86.Mem(frameRegister, 8*passWord))
			}
			k.AddTo(scratchRegister, origin)
			k.Store(s.operand(), scratchRegister)
			k.advance(s, s.from.Base)
		})
	}
}

func (k *kernel) advance(s *moving, entries int) {
	if entries != 0 {
		k.AddConst(s.operand(), 8*entries)
	}
}

func (k *kernel) lower() {
	k.scalar = k.source.Lanes == 1
	k.startStreams()
	k.nest(0)
}

// nest lowers the loops from the d-th inwards.
func (k *kernel) nest(d int) {
	if d == len(k.source.Loops) {
		k.iteration()
		return
	}
	extent := k.source.Loops[d]
	if extent == 1 {
		k.nest(d + 1)
		return
	}
	top, counter := 0, x86.Mem(frameRegister, k.reserve(1))
	k.boundary(&instr{kind: flushes, raw: func() {
		k.Set(scratchRegister, extent)
		k.Store(counter, scratchRegister)
		top = len(k.Code)
	}})
	k.nest(d + 1)
	k.boundary(&instr{kind: flushes, raw: func() {
		for _, s := range k.order {
			k.advance(s, s.from.Loops[d])
		}
		k.AddConst(counter, -1)
		k.JumpIfNotZero(top)
		if d > 0 {
			for _, s := range k.order {
				k.advance(s, -extent*s.from.Loops[d])
			}
		}
	}})
}

// iteration lowers one run of the lanes: what is uniform, then whole vectors in
// a loop if there are many, then the rest.
func (k *kernel) iteration() {
	for i := range k.source.Code {
		if k.ctx.Err() != nil {
			return
		}
		if !k.varying[i] {
			k.values[i] = k.instruction(i, span{})
		}
	}
	width, lanes := k.set.lanes(), k.source.Lanes
	totals, first := make([]*value, len(k.folds)), 0
	if copies := k.unrolling(); copies > 0 {
		first = lanes / (copies * width) * copies * width
		totals = k.laneLoop(copies, first)
	}
	for ; first < lanes; first += width {
		k.vector(span{first, min(width, lanes-first), false}, totals)
	}
	if k.ctx.Err() != nil {
		return
	}
	for f, s := range k.folds {
		store, total := k.source.Stores[s], totals[f]
		if k.foldsLanes(store) {
			total = k.across(store.Op, total)
		}
		k.write(store, k.placeOf(store.Addr, false), total)
	}
}

func (k *kernel) foldsLanes(s loop.Store) bool { return k.source.Lanes > 1 || k.varying[s.Value] }

// unrolling returns how many vectors go in one turn of the loop over the lanes,
// or 0 to write all of them out.
func (k *kernel) unrolling() int {
	const fewVectors, longestWrittenOut, shortBody = 6, 1500, 16
	vectors, length := (k.source.Lanes+k.set.lanes()-1)/k.set.lanes(), len(k.source.Code)
	switch {
	case vectors <= 2, vectors <= fewVectors && vectors*length <= longestWrittenOut:
		return 0
	case length > shortBody || vectors < 16:
		return 1
	}
	// Separate totals hide the latency of a fold.
	return max(1, 4/max(1, len(k.folds)))
}

// laneLoop lowers a loop over the first lanes, and returns the folds' totals.
func (k *kernel) laneLoop(copies, lanes int) []*value {
	width, c := k.set.lanes(), &cycle{}
	k.steer(func() { k.Set(laneRegister, 0) })
	k.boundary(&instr{kind: opens, cycle: c})
	for n := range copies {
		totals := make([]*value, len(k.folds))
		for f, s := range k.folds {
			totals[f] = newValue()
			identity := k.number(k.source.Stores[s].Op.Identity())
			c.carried = append(c.carried, carry{initial: *identity.home, current: totals[f], final: newValue()})
		}
		k.vector(span{n * width, width, true}, totals)
		for f, total := range totals {
			c.carried[n*len(totals)+f].next = total
		}
	}
	k.boundary(&instr{kind: closes, cycle: c, raw: func() {
		k.AddConst(x86.Reg(laneRegister), 8*width*copies)
		k.Set(scratchRegister, 8*lanes)
		k.Compare(laneRegister, x86.Reg(scratchRegister))
	}})
	totals := make([]*value, len(k.folds))
	for n, carried := range c.carried {
		f := n % len(totals)
		totals[f] = k.combine(k.source.Stores[k.folds[f]].Op, totals[f], carried.final)
	}
	return totals
}

// combine is a step of a fold whose total so far may be nil.
func (k *kernel) combine(op ir.Op, total, v *value) *value {
	if total == nil {
		return v
	}
	return recipes[op](k.block, []*value{total, v})
}

// span is the lanes that one vector holds.
type span struct {
	first, count int
	indexed      bool // first counts from the lane register
}

func (k *kernel) laneOf(a loop.Addr, s span) place {
	p := k.placeOf(a, false)
	if a.Lane == 1 {
		p.disp, p.indexed = p.disp+8*s.first, s.indexed
	}
	return p
}

// vector lowers the varying code for one vector, and folds it into the totals.
func (k *kernel) vector(s span, totals []*value) {
	whole := s.count == k.set.lanes()
	foldOf := map[int][]int{}
	for f, store := range k.folds {
		i := k.source.Stores[store].Value
		foldOf[i] = append(foldOf[i], f)
	}
	for i, in := range k.source.Code {
		if k.ctx.Err() != nil {
			return
		}
		if f := foldOf[i]; len(f) == 1 && k.varying[i] && k.uses[i] == 1 && whole && totals[f[0]] != nil &&
			in.Op == ir.OpMul && k.source.Stores[k.folds[f[0]]].Op == ir.OpAdd {
			totals[f[0]] = k.mulAdd(k.valueOf(in.Args[0]), k.valueOf(in.Args[1]), totals[f[0]])
			foldOf[i] = nil
		} else if k.varying[i] {
			k.values[i] = k.instruction(i, s)
		}
		for _, f := range foldOf[i] {
			store, v := k.source.Stores[k.folds[f]], k.valueOf(i)
			if !whole && k.foldsLanes(store) {
				v = k.keep(store.Op, s.count, v)
			}
			totals[f] = k.combine(store.Op, totals[f], v)
		}
		for _, n := range k.after[i] {
			store := k.source.Stores[n]
			k.write(store, k.laneOf(store.Addr, s), k.valueOf(store.Value))
		}
	}
}

func (k *kernel) write(s loop.Store, to place, v *value) {
	if s.Accumulate {
		v = k.combine(s.Op, k.load(to), v)
	}
	k.store(to, v)
}

var predicates = map[ir.Op]uint8{ir.OpLess: x86.Less, ir.OpLessEq: x86.LessEq, ir.OpEqual: x86.Equal, ir.OpNotEqual: x86.NotEqual}

// instruction lowers the i-th instruction. A comparison gives nil: it is made
// where it is used.
func (k *kernel) instruction(i int, s span) *value {
	in := k.source.Code[i]
	switch in.Op {
	case ir.OpConst:
		return k.number(in.Value)
	case ir.OpLoad:
		return k.load(k.laneOf(in.Addr, s))
	case loop.OpGather:
		limit := uint64(min(in.Limit, math.MaxInt32))
		offsets := k.do(x86.MinDwords, k.do(x86.ToDwords, k.valueOf(in.Args[0])), k.word(limit<<32|limit))
		return k.set.gather(k.block, k.placeOf(in.Addr, false), offsets)
	case ir.OpLess, ir.OpLessEq, ir.OpEqual, ir.OpNotEqual, ir.OpNot:
		return nil
	case ir.OpSelect:
		return k.choose(k.testOf(in.Args[0]), k.valueOf(in.Args[1]), k.valueOf(in.Args[2]))
	case ir.OpAnd:
		return k.choose(k.testOf(in.Args[0]), k.truthOf(in.Args[1]), k.number(0))
	case ir.OpOr:
		return k.choose(k.testOf(in.Args[0]), k.number(1), k.truthOf(in.Args[1]))
	}
	args := make([]*value, len(in.Args))
	for n, arg := range in.Args {
		args[n] = k.valueOf(arg)
	}
	return recipes[in.Op](k.block, args)
}

func (k *kernel) valueOf(i int) *value {
	if k.values[i] == nil {
		return k.truthOf(i)
	}
	return k.values[i]
}

// truthOf returns 1 where an instruction's value is true, and 0 elsewhere.
func (k *kernel) truthOf(i int) *value {
	if op := k.source.Code[i].Op; op == ir.OpAnd || op == ir.OpOr {
		return k.values[i]
	}
	return k.choose(k.testOf(i), k.number(1), k.number(0))
}

func (k *kernel) testOf(i int) test {
	in := k.source.Code[i]
	if predicate, ok := predicates[in.Op]; ok {
		return test{predicate, k.valueOf(in.Args[0]), k.valueOf(in.Args[1])}
	}
	if in.Op == ir.OpNot {
		t := k.testOf(in.Args[0])
		t.predicate ^= x86.Negation
		return t
	}
	return test{x86.NotEqual, k.values[i], k.number(0)}
}
