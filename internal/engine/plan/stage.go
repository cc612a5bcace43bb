package plan

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

// Sizes in scalar operations, of which a core does some 40 in a nanosecond.
// They depend on the program alone, so that results never depend on the machine's
// number of cores.
const (
	leastCut  = 400_000 // below this, another core costs more than it saves
	chunkCost = 400_000 // what a chunk should cost
	// longAxis is cut even in a cheap pass, if the step is costly: each core
	// then keeps to the entries that it has in its cache.
	longAxis = 4096
)

// stages emits the groups, and returns the stages and their cost.
func (p *planner) stages(groups []*group) (stages []Stage, cost float64) {
	add := func(kernels loop.Routine, foreign bool) {
		if len(kernels) == 0 {
			return
		}
		if n := len(stages); n > 0 && stages[n-1].Chunks == 0 && stages[n-1].Rows == nil && stages[n-1].Foreign == foreign {
			routine := &p.plan.Routines[stages[n-1].Routine]
			*routine = append(*routine, kernels...)
		} else {
			stages = append(stages, Stage{Routine: p.routine(kernels), Foreign: foreign})
		}
	}
	for _, g := range groups {
		cost += p.survey(g).cost
	}
	for len(groups) > 0 && p.ctx.Err() == nil {
		g := groups[0]
		run := p.chunkwiseRun(groups)
		size := p.chunkSize(run, cost)
		switch {
		case g.sequential:
			stages, run = append(stages, Stage{Rows: p.rows(g.jobs[0].target)}), run[:1]
		case size == 0:
			add(p.kernels(g, 0, 0), g.foreign)
			run = run[:1]
		default:
			stage, combine := p.cut(run, size)
			stages = append(stages, stage)
			add(combine, false)
		}
		groups = groups[len(run):]
	}
	return stages, cost
}

func (p *planner) routine(kernels loop.Routine) int {
	p.plan.Routines = append(p.plan.Routines, kernels)
	return len(p.plan.Routines) - 1
}

func (p *planner) rows(v *value) *Rows {
	domain := ir.Lens(v.tensor.Domain())
	place := func(r ref, shape []int) Place {
		a := p.arrayOf(r.value)
		strides := make([]int, len(shape))
		for k, axis := range r.at {
			strides[axis] = a.strides[k]
		}
		return Place{a.buffer, a.base, shape, strides}
	}
	return &Rows{v.tensor, place(whole(v), v.shape), place(v.args[0], domain), place(v.args[len(v.args)-1], domain)}
}

// chunkwiseRun returns the leading groups that each chunk can go through in turn.
func (p *planner) chunkwiseRun(groups []*group) []*group {
	const longestRun = 16
	first := groups[0]
	_, length := first.cutAxis()
	for n, g := range groups[1:] {
		_, own := g.cutAxis()
		if n == longestRun || first.sequential || g.sequential || g.foreign != first.foreign || own != length ||
			slices.ContainsFunc(groups[:n+1], func(before *group) bool { return !chunkwise(p.survey(before), p.survey(g)) }) {
			return groups[:n+1]
		}
	}
	return groups
}

// chunkSize returns how much of the cut axis a chunk takes, or 0 to leave it whole.
func (p *planner) chunkSize(run []*group, stepCost float64) int {
	_, length := run[0].cutAxis()
	cost, granule, most := 0.0, 1, float64(length)
	for _, g := range run {
		cost += p.survey(g).cost
		cut, _ := g.cutAxis()
		if cut == byLanes || len(g.nest.loops) == 1 {
			granule = loop.Width
		}
		for _, j := range g.jobs {
			if entries := j.target.size(); j.foldsAlong(cut) && entries > loop.Width {
				// Each chunk has its own copy of the result, to clear and to add up.
				const leastRows, rowsPerCopy, mostCopied = 96, 240, 1 << 22
				most = min(most, float64(length)/leastRows, max(2, float64(length)/rowsPerCopy), max(16, mostCopied/float64(entries)))
			}
		}
	}
	if cost < leastCut && (stepCost < leastCut || length < longAxis) || most < 2 {
		return 0
	}
	// An even number of nearly equal chunks keeps two cores equally busy.
	chunks := 2 * math.Floor(min(math.Ceil(cost/chunkCost/2), most/2))
	size := int(math.Ceil(float64(length)/chunks/float64(granule))) * granule
	if size >= length {
		return 0
	}
	return size
}

// cut emits a run of groups as chunks, and the kernels that then combine the
// chunks' partial folds in a fixed order.
func (p *planner) cut(run []*group, size int) (Stage, loop.Routine) {
	_, length := run[0].cutAxis()
	chunks := (length + size - 1) / size
	var main, last, combine loop.Routine
	var gathered []int
	for _, g := range run {
		cut, _ := g.cutAxis()
		for _, j := range g.jobs {
			if !j.foldsAlong(cut) {
				continue
			}
			total, span := p.arrayOf(j.target), extent(j.target.shape, j.target.lane)
			j.into = &array{buffer: p.newBuffer(ir.Size([]int{chunks, span})), strides: total.strides}
			combine = append(combine, combineChunks(j.target.op, total, j.into, span, chunks)...)
		}
		gathered = append(gathered, p.survey(g).gathered...)
		main = append(main, p.kernels(g, size, size)...)
		if length%size != 0 {
			last = append(last, p.kernels(g, size, length%size)...)
		}
	}
	stage := Stage{Routine: p.routine(main), Chunks: chunks, Gathered: gathered, Foreign: run[0].foreign}
	if stage.Last = stage.Routine; last != nil {
		stage.Last = p.routine(last)
	}
	return stage, combine
}

// combineChunks returns kernels that fold the chunks' results into the total,
// several at a time.
func combineChunks(op ir.Op, total, partial *array, span, chunks int) loop.Routine {
	const together = 32
	var kernels loop.Routine
	for first := 0; first < chunks; {
		// The first kernel takes the odd ones, so that the rest make an even loop.
		n, repeats := (chunks-1)%together+1, 1
		if first > 0 {
			n, repeats = together, (chunks-first)/together
		}
		k := &loop.Kernel{Loops: []int{repeats}, Lanes: span}
		for c := range n {
			from := loop.Addr{Buffer: partial.buffer, Base: (first + c) * span, Loops: []int{n * span}, Lane: 1}
			k.Code = append(k.Code, loop.Instr{Op: ir.OpLoad, Addr: from})
		}
		for c := range n - 1 {
			k.Code = append(k.Code, loop.Instr{Op: op, Args: []int{2 * c, 2*c + 1}})
		}
		to := loop.Addr{Buffer: total.buffer, Base: total.base, Loops: []int{0}, Lane: 1}
		k.Stores = []loop.Store{{Addr: to, Value: len(k.Code) - 1, Op: op, Accumulate: first > 0}}
		kernels, first = append(kernels, k), first+n*repeats
	}
	return kernels
}

// kernels emits a group: all of it if chunk is 0, or else that many positions of
// a chunk.
func (p *planner) kernels(g *group, chunk, positions int) loop.Routine {
	w := window{nest: nest{slices.Clone(g.nest.loops), g.nest.lanes}, chunk: chunk, jam: 1}
	w.cut, _ = g.cutAxis()
	switch {
	case chunk == 0:
	case w.cut == byLanes:
		w.lanes = positions
	default:
		w.loops[0] = positions
	}
	kernels := p.clear(g, w)
	if len(w.loops) == 0 {
		return append(kernels, p.emit(g, w).kernel)
	}
	inner := len(w.loops) - 1
	length := w.loops[inner]
	w.jam = min(length, p.jam(g))
	w.loops[inner] = length / w.jam
	kernels = append(kernels, p.emit(g, w).kernel)
	if rest := length % w.jam; rest > 0 {
		w.loops = slices.Clone(w.loops)
		w.loops[inner], w.jam, w.jamFirst = 1, rest, length-rest
		kernels = append(kernels, p.emit(g, w).kernel)
	}
	return kernels
}

// jam returns how many rows of a fold go through the lanes together. They share
// the loads of a vector and the update of a column sum.
func (p *planner) jam(g *group) int {
	const shortCode = 12
	length := len(p.survey(g).kernel.Code)
	switch {
	case !slices.ContainsFunc(g.jobs, (*job).folds) || length > 3*shortCode:
		return 1
	case length > shortCode:
		return 4
	}
	return 8
}

// clear returns a kernel that resets what the group accumulates in memory.
func (p *planner) clear(g *group, w window) loop.Routine {
	var kernels loop.Routine
	for _, j := range g.jobs {
		if !j.accumulates() {
			continue
		}
		// The same job, less its folded axis, with the identity for a body.
		rank := len(j.target.shape)
		blank := &value{id: -1, kind: constant, number: j.target.op.Identity()}
		reset := &job{target: j.target, body: ref{value: blank}, domain: j.domain[:rank], roles: j.roles[:rank], into: j.into}
		own := w
		own.loops = slices.Clone(w.loops)
		own.loops[j.roles[rank]] = 1
		kernel := p.emit(&group{order: g.order, jobs: []*job{reset}}, own).kernel
		for k := range kernel.Stores {
			if w.chunk > 0 && j.foldsAlong(w.cut) {
				kernel.Stores[k].Addr.Pass = extent(j.target.shape, j.target.lane)
			}
		}
		kernels = append(kernels, kernel)
	}
	return kernels
}
