package plan

import (
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

// survey is what a group's kernel costs and touches.
type survey struct {
	kernel *loop.Kernel
	cost   float64
	// reads and writes give, for each buffer, the stride with which the group
	// goes through it along its cut axis, or 0 if chunks may overlap there.
	reads, writes map[int]int
	gathered      []int // buffers
}

func (p *planner) survey(g *group) *survey {
	if g.surveyed != nil {
		return g.surveyed
	}
	s := &survey{reads: map[int]int{}, writes: map[int]int{}}
	g.surveyed = s
	if g.sequential {
		for _, arg := range g.jobs[0].target.args {
			s.reads[p.arrayOf(arg.value).buffer] = 0
		}
		s.cost = sequentialCost * float64(ir.Volume(g.jobs[0].target.tensor.Domain()))
		return s
	}
	cut, _ := g.cutAxis()
	e := p.emit(g, window{nest: g.nest, cut: cut, chunk: 1, jam: 1})
	s.kernel, s.cost = e.kernel, e.kernel.Cost()
	s.gathered = e.gathered
	note := func(strides map[int]int, a loop.Addr, regular bool) {
		if before, seen := strides[a.Buffer]; !regular || seen && before != a.Pass {
			a.Pass = 0
		}
		strides[a.Buffer] = a.Pass
	}
	for _, in := range e.kernel.Code {
		if in.ReadsMemory() {
			note(s.reads, in.Addr, !e.irregular[in.Addr.Buffer])
		}
	}
	for _, store := range e.kernel.Stores {
		note(s.writes, store.Addr, true)
	}
	for _, j := range g.jobs {
		if j.foldsAlong(cut) {
			s.writes[p.destination(j).buffer] = 0
		}
	}
	return s
}

// sequentialCost is how many vector lanes' worth of work one entry of a scan is.
const sequentialCost = 30

// chunkwise reports whether b can follow a chunk by chunk: whatever one writes,
// the other touches only within the same chunk.
func chunkwise(a, b *survey) bool {
	apart := func(writes, other map[int]int) bool {
		for buffer, stride := range writes {
			if theirs, shared := other[buffer]; shared && (stride == 0 || stride != theirs) {
				return false
			}
		}
		return true
	}
	return apart(a.writes, b.reads) && apart(b.writes, a.reads) && apart(a.writes, b.writes)
}

// protectState sends a variable's new entries to a spare array, and copies them
// back at the end of the step, wherever an update in place would be seen too soon.
func (p *planner) protectState(step []*group) []*group {
	lastRead := map[int]int{}
	for k, g := range step {
		for buffer := range p.survey(g).reads {
			lastRead[buffer] = k
		}
	}
	var copies []*group
	for k, g := range step {
		crossed := p.survey(g).crossed()
		for _, j := range g.jobs {
			if !j.output {
				continue
			}
			own := p.arrayOf(j.target)
			if lastRead[own.buffer] <= k && !crossed[own.buffer] {
				continue
			}
			spare := &value{id: -1 - j.target.id, kind: variable, shape: j.target.shape, lane: j.target.lane, varying: true}
			j.into, g.surveyed = p.arrayOf(spare), nil
			back := p.copyGroup(spare, spare.lane, own, false)
			if at := slices.IndexFunc(copies, func(c *group) bool { return c.accepts(back.jobs[0]) }); at >= 0 {
				copies[at].jobs = append(copies[at].jobs, back.jobs[0])
			} else {
				copies = append(copies, back)
			}
		}
	}
	return append(step, copies...)
}

// crossed returns the buffers in which one iteration or lane of the kernel may
// read what another writes.
func (s *survey) crossed() map[int]bool {
	crossed := map[int]bool{}
	if s.kernel == nil {
		return crossed
	}
	stores := map[[2]int]loop.Addr{}
	for _, store := range s.kernel.Stores {
		stores[[2]int{store.Addr.Buffer, store.Addr.Base}] = store.Addr
	}
	for _, in := range s.kernel.Code {
		if !in.ReadsMemory() {
			continue
		}
		a := in.Addr
		b, stored := stores[[2]int{a.Buffer, a.Base}]
		if in.Op == loop.OpGather || !stored || a.Lane != b.Lane || !slices.Equal(a.Loops, b.Loops) {
			crossed[a.Buffer] = true
		}
	}
	return crossed
}
