package plan

import (
	"cmp"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// role says how a kernel runs along one axis: by lanes, unrolled, or by the
// loop of that number.
type role int

const (
	byLanes  role = -1
	unrolled role = -2
)

// nest is the shape of a kernel's loops. Jobs with equal nests can be fused.
type nest struct {
	loops []int
	lanes int
}

func (n nest) volume() int { return ir.Size(append([]int{n.lanes}, n.loops...)) }

// job stores one array: a value, or the new entries of a variable.
type job struct {
	target *value
	output bool
	body   ref    // on the axes of domain
	domain []int  // the target's axes, and then any that is folded
	roles  []role // for each axis of domain
	nest   nest
	group  *group
	into   *array // where it writes, if not to the target's own array
}

func (j *job) folds() bool { return len(j.domain) > len(j.target.shape) }

func (j *job) varying() bool { return j.output || j.target.varying }

// assignRoles runs one axis by lanes, unrolls the shortest others, and loops
// over the rest, the longest outermost.
func (j *job) assignRoles(lane int) {
	j.roles, j.nest = make([]role, len(j.domain)), nest{lanes: 1}
	var others []int
	for k, n := range j.domain {
		if k == lane {
			j.roles[k], j.nest.lanes = byLanes, n
		} else {
			others = append(others, k)
		}
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(j.domain[b], j.domain[a]) })
	for copies := 1; len(others) > 0; others = others[:len(others)-1] {
		k := others[len(others)-1]
		if copies *= j.domain[k]; copies > mostUnrolled {
			break
		}
		j.roles[k] = unrolled
	}
	for _, k := range others {
		j.roles[k] = role(len(j.nest.loops))
		j.nest.loops = append(j.nest.loops, j.domain[k])
	}
}

func whole(v *value) ref {
	at := make([]int, len(v.shape))
	for k := range at {
		at[k] = k
	}
	return ref{v, at}
}

// pick returns the entries of list at the positions.
func pick[T any](list []T, at []int) []T {
	out := make([]T, len(at))
	for k, i := range at {
		out[k] = list[i]
	}
	return out
}

// argRoles returns the roles of the axes of each argument of v.
func argRoles(v *value, roles []role, arg ref) []role {
	if v.kind == fold {
		roles = append(slices.Clone(roles), unrolled)
	}
	return pick(roles, arg.at)
}

// spread counts the axes that are not unrolled, and the copies of those that are.
func spread(v *value, roles []role) (running, copies int) {
	copies = 1
	for k, r := range roles {
		if r == unrolled {
			copies *= v.shape[k]
		} else {
			running++
		}
	}
	return running, copies
}

// covers reports whether a value changes with every loop and lane of the nest,
// so that computing it there repeats nothing.
func (n nest) covers(v *value, roles []role) bool {
	running, _ := spread(v, roles)
	if n.lanes > 1 {
		running--
	}
	return running == len(n.loops)
}

// findJobs decides which values are stored. All others are computed where they
// are used.
func (p *planner) findJobs(outputs []*job) {
	for _, j := range outputs {
		j.domain = j.target.shape
		j.assignRoles(j.target.lane)
		p.jobs = append(p.jobs, j)
	}
	for k := 0; k < len(p.jobs) && p.ctx.Err() == nil; k++ {
		switch j := p.jobs[k]; {
		case j.target.kind == sequential:
			for _, arg := range j.target.args {
				p.store(arg.value)
			}
		case j.body.value == j.target && !j.output:
			p.visitArgs(j, j.target, j.roles)
		default:
			p.visit(j, j.body.value, pick(j.roles, j.body.at), false)
		}
	}
}

// store makes sure that v has memory.
func (p *planner) store(v *value) {
	if v.job != nil || v.kind == variable || v.kind == count {
		return
	}
	j := &job{target: v, body: whole(v), domain: v.shape}
	lane := v.lane
	if v.kind == fold && !v.inline {
		j.body, j.domain = v.args[0], slices.Concat(v.shape, v.over)
		pinned, awkward := v.argStrides()
		lane = bestLane(j.domain, pinned, awkward)
	}
	j.assignRoles(lane)
	v.job = j
	p.jobs = append(p.jobs, j)
}

func (p *planner) visit(j *job, v *value, roles []role, isOffset bool) {
	if v.job != nil {
		return
	}
	key := appendKey(nil, v.id, len(j.nest.loops), min(j.nest.lanes, 2), boolInt(j.varying()))
	for _, r := range roles {
		key = append(key, byte(r))
	}
	if p.visited[string(key)] {
		return
	}
	p.visited[string(key)] = true
	if mustStore(j, v, roles, isOffset) {
		p.store(v)
	} else {
		p.visitArgs(j, v, roles)
	}
}

func (p *planner) visitArgs(j *job, v *value, roles []role) {
	if v.source != nil {
		p.store(v.source)
	}
	for _, arg := range v.args {
		p.visit(j, arg.value, argRoles(v, roles, arg), v.kind == gather)
	}
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// mustStore reports whether job j should read v from memory.
func mustStore(j *job, v *value, roles []role, isOffset bool) bool {
	running, copies := spread(v, roles)
	switch {
	case v.leaf():
		return false
	case v.kind == sequential, v.kind == fold && (!v.inline || copies > mostUnrolled):
		return true
	case v.oversize():
		return false
	case v.foreign(), v.gathersState():
		return true
	case j.varying() && !v.varying:
		// A second large array costs more to read than one operation to redo.
		if isOffset || v.size() <= largestInArena || !v.oneCheapStep() {
			return true
		}
	}
	if j.nest.covers(v, roles) {
		return false
	}
	// A few operations on each of a few scalars are quicker kept in registers.
	const fewOperations = 4
	return running > 0 || len(v.shape) == 0 || len(j.nest.loops) > 0 || v.operations(fewOperations) > fewOperations
}

// gathersState reports whether v folds entries from all over a large variable.
// A pass of its own lets the next one update that variable in place.
func (v *value) gathersState() bool {
	if v.kind != fold || v.size() <= largestInArena {
		return false
	}
	body := v.args[0]
	return body.kind == gather && body.source.kind == variable && body.source.varying
}

func cheap(op ir.Op) bool {
	switch op {
	case ir.OpNeg, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAbs, ir.OpLower, ir.OpUpper:
		return true
	}
	return op.IsCondition()
}

// oneCheapStep reports whether v is one cheap operation on one array.
func (v *value) oneCheapStep() bool {
	arrays := 0
	for _, arg := range v.args {
		arrays += min(len(arg.shape), 1)
	}
	return v.kind == pointwise && cheap(v.op) && arrays == 1
}

// operations counts the operations between v and memory, until it passes most.
func (v *value) operations(most int) int {
	if v.leaf() || v.job != nil || v.kind == sequential || v.kind == fold && !v.inline {
		return 0
	}
	if v.kind != pointwise {
		return most + 1
	}
	total := 1
	for _, arg := range v.args {
		if total <= most && len(arg.shape) > 0 && arg.varying {
			total += arg.operations(most - total)
		}
	}
	return total
}
