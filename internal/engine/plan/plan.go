// Package plan turns simultaneous assignments into fused loops.
//
// It works in passes. Scalars of one form are put side by side (pack.go). Formulas
// become values with positional axes (import.go, value.go), each with a layout in
// memory (layout.go). Those that must be stored become jobs (jobs.go), and jobs over
// the same loops are fused into groups (schedule.go). Updates that would be seen too
// soon are put off (hazard.go). Last, groups are cut into chunks and emitted as
// kernels (stage.go, emit.go).
package plan

import (
	"context"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

// Assign gives a variable a new value of its own shape.
type Assign struct {
	Var   *ir.Var
	Value ir.Array
}

// Plan is a program ready for an executor.
type Plan struct {
	Buffers  []loop.Buffer
	Arena    int // the arena's length
	Routines []loop.Routine
	Vars     map[*ir.Var]Variable
	Counts   []int   // the buffers that hold 0, 1, 2, …
	Setup    []Stage // computes what depends on constants alone
	Step     []Stage
	Cost     float64 // of one step, in scalar operations
	// SetupCost is likewise that of Setup.
	SetupCost float64
}

// Variable says where a variable's entries are.
type Variable struct {
	Place
	Constant bool // Setup must run again when it changes
	// Shareable marks a constant whose buffer is exactly its row-major data.
	Shareable bool
}

// Place is a strided array inside a buffer.
type Place struct {
	Buffer  int
	Base    int
	Shape   []int
	Strides []int
}

// Stage is one of three things: a routine; a loop cut into chunks that may run
// in any order on any core; or a sequential tensor.
type Stage struct {
	Routine int
	// Chunks is 0 for a plain routine. Otherwise Routine is run for each pass
	// but the last, and Last for the last, which may be shorter.
	Chunks int
	Last   int
	// Gathered lists the changing buffers that the chunks read all over.
	Gathered []int
	// Foreign marks routines that only Go can run, on the caller's goroutine.
	Foreign bool
	Rows    *Rows
}

// Rows is a tensor that ir computes row by row. Body and Key have the shape of
// the tensor's domain.
type Rows struct {
	Tensor         *ir.Tensor
	Out, Body, Key Place
}

// planner holds the state that the passes share.
type planner struct {
	ctx     context.Context
	g       *ir.Graph
	plan    *Plan
	varying map[*ir.Var]bool

	values  []*value // arguments first
	unique  map[string]*value
	terms   map[*ir.Node]term
	tensors map[*ir.Tensor]term
	vars    map[*ir.Var]*value
	funcs   map[*ir.Func]int

	jobs       []*job
	visited    map[string]bool
	groups     int // how many have been scheduled
	counts     map[int]int
	transposes map[transposeKey]*array
	transposed []*group
}

// New plans the assignments. Variables that are neither assigned nor among the
// inputs are constants.
func New(ctx context.Context, g *ir.Graph, assigns []Assign, inputs []*ir.Var) (*Plan, error) {
	p := &planner{
		ctx: ctx, g: g, plan: &Plan{Vars: map[*ir.Var]Variable{}},
		varying: map[*ir.Var]bool{}, unique: map[string]*value{}, terms: map[*ir.Node]term{},
		tensors: map[*ir.Tensor]term{}, vars: map[*ir.Var]*value{}, funcs: map[*ir.Func]int{},
		visited: map[string]bool{}, counts: map[int]int{}, transposes: map[transposeKey]*array{},
	}
	for _, v := range inputs {
		p.varying[v] = true
	}
	for _, a := range assigns {
		p.varying[a.Var] = true
	}
	assigns, seats := p.packScalars(assigns)
	outputs, err := p.importAll(assigns)
	if err != nil {
		return nil, err
	}
	p.findJobs(outputs)
	setup, step := p.schedule()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.plan.Step, p.plan.Cost = p.stages(p.protectState(step))
	p.plan.Setup, p.plan.SetupCost = p.stages(append(setup, p.transposed...))
	p.publishVars(seats)
	p.packArena()
	return p.plan, ctx.Err()
}

func (p *planner) publishVars(seats map[*ir.Var]seat) {
	for v, val := range p.vars {
		a := p.arrayOf(val)
		place := Place{Buffer: a.buffer, Base: a.base, Shape: val.shape, Strides: a.strides}
		exact := p.plan.Buffers[a.buffer].Len == v.Size() && val.lane == len(val.shape)-1
		p.plan.Vars[v] = Variable{place, !val.varying, !val.varying && exact && v.Size() > largestInArena}
	}
	for v, s := range seats {
		vector := p.plan.Vars[s.vector]
		p.plan.Vars[v] = Variable{Place: Place{Buffer: vector.Buffer, Base: vector.Base + s.lane}}
	}
}

// largestInArena keeps the arena within reach of 32-bit displacements for all
// but absurd programs, whose further buffers lie apart.
const (
	largestInArena = 1 << 12
	largestArena   = 1 << 26
)

func (p *planner) packArena() {
	for k, b := range p.plan.Buffers {
		if b.Len <= largestInArena && p.plan.Arena < largestArena {
			p.plan.Buffers[k].Offset = p.plan.Arena
			p.plan.Arena += b.Len
		}
	}
}
