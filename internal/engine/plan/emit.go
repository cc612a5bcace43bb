package plan

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

// window is the part of a group's loops that one kernel runs.
type window struct {
	nest
	cut      role // the axis that advances with each pass
	chunk    int  // how far; 0 if the group is not cut
	jam      int  // how many iterations of the innermost loop are written out as one
	jamFirst int  // where that loop starts
}

// coord is a position along one axis of a value: that of a loop or lane, if it
// has such a role, plus an offset.
type coord struct {
	role   role
	offset int
}

// emitter writes one kernel.
type emitter struct {
	*planner
	group  *group
	window window
	kernel *loop.Kernel
	done   map[string]int
	// irregular holds the buffers read at other places than the reader's own.
	irregular map[int]bool
	gathered  []int // those of them that change, and are read through an index list
}

func (p *planner) emit(g *group, w window) *emitter {
	e := &emitter{
		planner: p, group: g, window: w, done: map[string]int{}, irregular: map[int]bool{},
		kernel: &loop.Kernel{Loops: w.loops, Lanes: w.lanes},
	}
	for _, j := range g.jobs {
		if p.ctx.Err() == nil {
			e.job(j)
		}
	}
	return e
}

// copies lists the coordinates of every unrolled position of the job's domain.
func (e *emitter) copies(j *job) [][]coord {
	all := [][]coord{nil}
	for k, r := range j.roles {
		first, n := 0, 1
		if r == unrolled {
			n = j.domain[k]
		} else if int(r) == len(e.window.loops)-1 && r != byLanes {
			first, n = e.window.jamFirst, e.window.jam
		}
		var longer [][]coord
		for _, at := range all {
			for offset := range n {
				longer = append(longer, append(slices.Clone(at), coord{r, first + offset}))
			}
		}
		all = longer
	}
	return all
}

func (e *emitter) job(j *job) {
	rank := len(j.target.shape)
	var stores []loop.Store
	operands := map[int][][]coord{} // by the base address they are folded into
	for _, at := range e.copies(j) {
		addr := e.address(e.destination(j), at[:rank])
		if e.partial(j) {
			addr.Pass = extent(j.target.shape, j.target.lane)
		}
		if operands[addr.Base] == nil {
			stores = append(stores, loop.Store{Addr: addr})
		}
		operands[addr.Base] = append(operands[addr.Base], pick(at, j.body.at))
	}
	for _, s := range stores {
		if j.folds() {
			s.Op, s.Accumulate = j.target.op, j.accumulates()
		}
		s.Value = e.fold(s.Op, j.body.value, operands[s.Addr.Base])
		e.kernel.Stores = append(e.kernel.Stores, s)
	}
}

// accumulates reports whether the job folds along a loop, into memory.
func (j *job) accumulates() bool { return j.folds() && j.roles[len(j.roles)-1] >= 0 }

// partial reports whether each chunk folds into a result of its own.
func (e *emitter) partial(j *job) bool { return e.window.chunk > 0 && j.foldsAlong(e.window.cut) }

func (j *job) foldsAlong(r role) bool { return j.folds() && j.roles[len(j.roles)-1] == r }

func (p *planner) destination(j *job) *array {
	if j.into != nil {
		return j.into
	}
	return p.arrayOf(j.target)
}

// address returns where an array's entry at the coordinates is. Its Lane may be
// any stride.
func (e *emitter) address(a *array, at []coord) loop.Addr {
	w := e.window
	addr := loop.Addr{Buffer: a.buffer, Base: a.base, Loops: make([]int, len(w.loops))}
	for k, c := range at {
		stride := a.strides[k]
		addr.Base += c.offset * stride
		if c.role == w.cut {
			addr.Pass += w.chunk * stride
		}
		switch {
		case c.role == unrolled:
		case c.role == byLanes:
			addr.Lane += stride
		case int(c.role) == len(w.loops)-1:
			addr.Loops[c.role] += w.jam * stride
		default:
			addr.Loops[c.role] += stride
		}
	}
	return addr
}

// instr appends an instruction, unless the kernel has it already.
func (e *emitter) instr(in loop.Instr) int {
	key := appendKey([]byte{'i'}, int(in.Op), int(math.Float64bits(in.Value)), in.Limit, e.funcs[in.Func],
		in.Addr.Buffer, in.Addr.Base, in.Addr.Pass, in.Addr.Lane)
	key = appendKey(appendKey(key, in.Args...), in.Addr.Loops...)
	at, known := e.done[string(key)]
	if !known {
		at = len(e.kernel.Code)
		e.kernel.Code = append(e.kernel.Code, in)
		e.done[string(key)] = at
	}
	return at
}

func (e *emitter) op(op ir.Op, args ...int) int { return e.instr(loop.Instr{Op: op, Args: args}) }

func (e *emitter) number(v float64) int { return e.instr(loop.Instr{Op: ir.OpConst, Value: v}) }

// inMemory reports whether an earlier group has stored v.
func (e *emitter) inMemory(v *value) bool {
	return v.kind == variable || v.kind == count || v.job != nil && v.job.group.order < e.group.order
}

// value returns the instruction that holds v at the coordinates.
func (e *emitter) value(v *value, at []coord) int {
	key := appendKey([]byte{'v'}, v.id)
	for _, c := range at {
		key = appendKey(key, int(c.role), c.offset)
	}
	instr, known := e.done[string(key)]
	if !known {
		instr = e.compute(v, at)
		e.done[string(key)] = instr
	}
	return instr
}

func (e *emitter) args(v *value, at []coord) []int {
	args := make([]int, len(v.args))
	for k, arg := range v.args {
		args[k] = e.value(arg.value, pick(at, arg.at))
	}
	return args
}

func (e *emitter) compute(v *value, at []coord) int {
	switch {
	case v.kind == constant:
		return e.number(v.number)
	case v.kind == count && at[0].role == unrolled:
		return e.number(float64(at[0].offset))
	case e.inMemory(v):
		return e.load(e.address(e.layoutFor(v, at), at))
	case v.kind == view:
		source := e.arrayOf(v.source)
		e.irregular[source.buffer] = true
		return e.load(e.address(&array{source.buffer, source.base + v.viewOffset(source.strides), v.viewStrides(source.strides)}, at))
	case v.kind == gather:
		source := e.arrayOf(v.source)
		e.irregular[source.buffer] = true
		if v.source.varying && v.size() >= v.source.size() && !slices.Contains(e.gathered, source.buffer) {
			e.gathered = append(e.gathered, source.buffer)
		}
		limit := extent(v.source.shape, v.source.lane) - 1
		return e.instr(loop.Instr{Op: loop.OpGather, Args: e.args(v, at), Addr: e.address(source, nil), Limit: limit})
	case v.kind == fold:
		operands := make([][]coord, v.over[0])
		for k := range operands {
			operands[k] = pick(append(slices.Clone(at), coord{unrolled, k}), v.args[0].at)
		}
		return e.fold(v.op, v.args[0].value, operands)
	}
	if instr, ok := e.fuseProduct(v, at); ok {
		return instr
	}
	return e.instr(loop.Instr{Op: v.op, Args: e.args(v, at), Func: v.fn})
}

// fusable reports whether v is a product that only its one reader rounds.
func (v *value) fusable() bool {
	return v.kind == pointwise && v.op == ir.OpMul && v.uses == 1 && v.job == nil
}

// fuseProduct emits a sum or difference with a product as one multiply-add.
func (e *emitter) fuseProduct(v *value, at []coord) (int, bool) {
	if v.op != ir.OpAdd && v.op != ir.OpSub {
		return 0, false
	}
	product, other, op := v.args[0], v.args[1], loop.OpMulSub
	if !product.fusable() {
		product, other, op = other, product, loop.OpNegMulAdd
	}
	if v.op == ir.OpAdd {
		op = loop.OpMulAdd
	}
	// Equal products must cancel exactly, as in x·y − p·y at p = x.
	if !product.fusable() || v.op == ir.OpSub && other.op == ir.OpMul {
		return 0, false
	}
	addend := e.value(other.value, pick(at, other.at))
	return e.op(op, append(e.args(product.value, pick(at, product.at)), addend)...), true
}

// fold combines v at each of the coordinates, in a few independent chains.
func (e *emitter) fold(op ir.Op, v *value, operands [][]coord) int {
	const chainLength = 4
	var chains []int
	for part := range slices.Chunk(operands, chainLength) {
		total := e.value(v, part[0])
		for _, at := range part[1:] {
			if op == ir.OpAdd && v.fusable() {
				total = e.op(loop.OpMulAdd, append(e.args(v, at), total)...)
			} else {
				total = e.op(op, total, e.value(v, at))
			}
		}
		chains = append(chains, total)
	}
	for ; len(chains) > 1; chains = chains[2:] {
		chains = append(chains, e.op(op, chains[0], chains[1]))
	}
	return chains[0]
}

// load reads memory, by a gather if the lanes are not side by side.
func (e *emitter) load(addr loop.Addr) int {
	if addr.Lane == 0 || addr.Lane == 1 {
		return e.instr(loop.Instr{Op: ir.OpLoad, Addr: addr})
	}
	stride, last := addr.Lane, e.window.lanes-1
	lowest := min(0, stride*last)
	addr.Lane, addr.Base = 0, addr.Base+lowest
	lane := e.load(loop.Addr{Buffer: e.countBuffer(e.window.lanes), Loops: make([]int, len(addr.Loops)), Lane: 1})
	offset := e.op(loop.OpMulAdd, lane, e.number(float64(stride)), e.number(float64(-lowest)))
	e.irregular[addr.Buffer] = true
	return e.instr(loop.Instr{Op: loop.OpGather, Args: []int{offset}, Addr: addr, Limit: max(stride, -stride) * last})
}

type transposeKey struct {
	v    *value
	lane int
}

// layoutFor returns v's memory, or a transposed copy made during setup if that
// puts the lanes side by side.
func (e *emitter) layoutFor(v *value, at []coord) *array {
	lane := slices.IndexFunc(at, func(c coord) bool { return c.role == byLanes })
	if lane < 0 || lane == v.lane || v.varying || e.group.setup || v.size() > largestTransposed ||
		v.job != nil && !v.job.group.setup {
		return e.arrayOf(v)
	}
	key := transposeKey{v, lane}
	if e.transposes[key] == nil {
		e.transposes[key] = e.newArray(v.shape, lane, 0)
		e.transposed = append(e.transposed, e.copyGroup(v, lane, e.transposes[key], true))
	}
	return e.transposes[key]
}

// copyGroup returns a group, later than all so far, that copies v into an array.
func (p *planner) copyGroup(v *value, lane int, into *array, setup bool) *group {
	j := &job{target: v, body: whole(v), domain: v.shape, into: into}
	j.assignRoles(lane)
	p.groups++
	j.group = &group{order: p.groups, nest: j.nest, jobs: []*job{j}, setup: setup}
	return j.group
}
