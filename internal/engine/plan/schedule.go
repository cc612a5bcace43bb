package plan

import (
	"cmp"
	"slices"
)

// group is the jobs that one kernel does together.
type group struct {
	order      int
	nest       nest
	jobs       []*job
	sequential bool
	foreign    bool
	setup      bool
	surveyed   *survey
}

// cutAxis returns the role and length of the axis along which the group can be
// cut into chunks.
func (g *group) cutAxis() (role, int) {
	const longLoop = 64
	if loops := g.nest.loops; len(loops) > 0 && loops[0] >= min(longLoop, g.nest.lanes) {
		return 0, loops[0]
	}
	return byLanes, g.nest.lanes
}

// accepts reports whether j can be fused into the group.
func (g *group) accepts(j *job) bool {
	return !g.sequential && j.target.kind != sequential && g.foreign == j.target.foreign() &&
		g.setup != j.varying() && g.nest.lanes == j.nest.lanes && slices.Equal(g.nest.loops, j.nest.loops)
}

// scheduler releases each job once all that it reads is in memory.
type scheduler struct {
	*planner
	waiting []int      // by value: how many of its inputs are not yet available
	readers [][]*value // by value
	ready   []*group   // of values
	outputs []*group
	left    map[*job]bool // the values still to be stored
}

// schedule orders the jobs into groups.
func (p *planner) schedule() (setup, step []*group) {
	s := &scheduler{planner: p, waiting: make([]int, len(p.values)), readers: make([][]*value, len(p.values)), left: map[*job]bool{}}
	for _, j := range p.jobs {
		if j.output {
			s.outputs = join(s.outputs, j)
		} else {
			s.left[j] = true
		}
	}
	for _, v := range p.values {
		for _, input := range v.inputs() {
			s.waiting[v.id]++
			s.readers[input.id] = append(s.readers[input.id], v)
		}
	}
	for _, v := range p.values {
		if len(v.inputs()) == 0 {
			s.computable(v)
		}
	}
	var streak *group
	for len(s.ready) > 0 && p.ctx.Err() == nil {
		var g *group
		if g, streak = s.next(streak); g.setup {
			setup = append(setup, g)
		} else {
			s.addOutputs(g)
			step = append(step, g)
		}
		s.run(g)
	}
	// Large arrays go first: they may still read a scalar's old value.
	slices.SortStableFunc(s.outputs, func(a, b *group) int { return cmp.Compare(b.nest.volume(), a.nest.volume()) })
	for _, g := range s.outputs {
		s.run(g)
	}
	return setup, append(step, s.outputs...)
}

func (v *value) inputs() []*value {
	var inputs []*value
	for _, arg := range v.args {
		inputs = append(inputs, arg.value)
	}
	if v.source != nil {
		inputs = append(inputs, v.source)
	}
	return inputs
}

// join adds j to the group that accepts it, or to a new one.
func join(groups []*group, j *job) []*group {
	k := slices.IndexFunc(groups, func(g *group) bool { return g.accepts(j) })
	if k < 0 {
		k = len(groups)
		groups = append(groups, &group{
			nest: j.nest, sequential: j.target.kind == sequential, foreign: j.target.foreign(), setup: !j.varying(),
		})
	}
	groups[k].jobs = append(groups[k].jobs, j)
	return groups
}

func (s *scheduler) computable(v *value) {
	if v.job != nil {
		s.ready = join(s.ready, v.job)
	} else {
		s.available(v)
	}
}

func (s *scheduler) available(v *value) {
	s.waiting[v.id] = -1
	for _, reader := range s.readers[v.id] {
		if s.waiting[reader.id]--; s.waiting[reader.id] == 0 {
			s.computable(reader)
		}
	}
}

// next takes the smallest ready group, so that large passes gather as many jobs
// as they can. But after a large pass it stays on that pass's axis, so that a
// chunk can go through several kernels while it is in cache.
func (s *scheduler) next(streak *group) (g, newStreak *group) {
	const largePass = 1 << 16
	continues := func(g *group) bool {
		if streak == nil || g.sequential {
			return false
		}
		_, a := g.cutAxis()
		_, b := streak.cutAxis()
		return a == b
	}
	g = slices.MinFunc(s.ready, func(a, b *group) int {
		return cmp.Or(
			boolInt(b.setup)-boolInt(a.setup),
			boolInt(continues(b))-boolInt(continues(a)),
			cmp.Compare(a.nest.volume(), b.nest.volume()))
	})
	s.ready = slices.DeleteFunc(s.ready, func(other *group) bool { return other == g })
	if !g.setup && (continues(g) || len(g.nest.loops) > 0 && g.nest.volume() >= largePass) {
		return g, g
	}
	return g, nil
}

// addOutputs lets the last large pass over some loops also update the variables
// of that shape. Otherwise variables are updated last, when nothing reads them.
func (s *scheduler) addOutputs(g *group) {
	k := slices.IndexFunc(s.outputs, func(out *group) bool { return g.accepts(out.jobs[0]) })
	if k < 0 || slices.ContainsFunc(s.outputs[k].jobs, func(j *job) bool { return s.waiting[j.body.id] >= 0 }) {
		return
	}
	for j := range s.left {
		if j.nest.volume() >= g.nest.volume() && !slices.Contains(g.jobs, j) {
			return
		}
	}
	for other, out := range s.outputs {
		if other != k && out.nest.volume() >= g.nest.volume() {
			return
		}
	}
	g.jobs = append(g.jobs, s.outputs[k].jobs...)
	s.outputs = slices.Delete(s.outputs, k, k+1)
}

func (s *scheduler) run(g *group) {
	s.groups++
	g.order = s.groups
	jobs := g.jobs
	for _, j := range jobs {
		j.group = g
	}
	seen := map[*value]bool{}
	for _, j := range jobs {
		if !g.sequential {
			reuse(g, j.body.value, pick(j.roles, j.body.at), seen)
		}
	}
	for _, j := range jobs {
		if !j.output {
			delete(s.left, j)
			s.available(j.target)
		}
	}
}

// reuse notes where each value is first computed. When a later group needs it
// too, that first group stores it, unless recomputing it is as cheap as a load.
func reuse(g *group, v *value, roles []role, seen map[*value]bool) {
	if v.leaf() || seen[v] || v.job != nil && v.job.group != g {
		return
	}
	seen[v] = true
	_, copies := spread(v, roles)
	switch {
	case v.job != nil, v.oversize(), copies > mostUnrolled, !g.nest.covers(v, roles):
	case v.home == nil:
		v.home = &job{target: v, body: whole(v), domain: v.shape, roles: roles, nest: g.nest, group: g}
	case v.home.group != g && (v.kind != pointwise || !cheap(v.op) || v.operations(1) > 1):
		v.job, v.lane = v.home, slices.Index(v.home.roles, byLanes)
		v.home.group.jobs = append(v.home.group.jobs, v.home)
		return
	}
	for _, arg := range v.args {
		reuse(g, arg.value, argRoles(v, roles, arg), seen)
	}
}
