package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/plan"
	"github.com/gamesh/gamesh/internal/work"
)

// Machine is a program's memory. It belongs to one goroutine at a time, and
// holds nothing that needs closing.
type Machine struct {
	program *Program
	plan    *plan.Plan
	memory  *loop.Memory
	shared  []bool // by buffer: it is the caller's data
	stale   bool   // a constant has changed since the setup ran

	// These are bound to the buffers. A nil team means that they are out of date.
	team    *team
	foreign loop.Runner
	rows    map[*plan.Rows]*rowsStage
}

// New returns a machine whose variables are all 0.
func (p *Program) New() *Machine {
	buffers := p.plan.Buffers
	memory := &loop.Memory{Arena: allocate(p.plan.Arena, 0), Buffers: make([][]float64, len(buffers))}
	for k, b := range buffers {
		if b.Offset != loop.Apart {
			memory.Buffers[k] = memory.Arena[b.Offset:][:b.Len:b.Len]
		}
	}
	m := &Machine{program: p, plan: p.plan, memory: memory, shared: make([]bool, len(buffers)), stale: true}
	for _, k := range p.plan.Counts {
		for i := range m.buffer(k) {
			memory.Buffers[k][i] = float64(i)
		}
	}
	return m
}

// Work in scalar operations.
const (
	// callWork bounds one call of generated code, which the Go scheduler cannot
	// interrupt, to about a millisecond.
	callWork = 4e6
	// tearWork is the cost above which a step is too long to wait for.
	tearWork = 1e8
)

// Step makes the program's assignments n times, and returns how many it made.
// When ctx ends it stops between steps, unless they are so long that it must
// stop within one: then the error wraps ErrTorn.
func (m *Machine) Step(ctx context.Context, n int) (done int, err error) {
	if err := m.prepare(ctx); err != nil {
		return 0, err
	}
	stages := m.plan.Step
	batch := max(1, int(callWork/(m.plan.Cost+100)))
	for done < n {
		steps := min(batch, n-done)
		work.Spend(ctx, float64(steps)*m.plan.Cost)
		if err := ctx.Err(); err != nil {
			return done, err
		}
		if len(stages) == 1 && stages[0].Chunks == 0 && stages[0].Rows == nil && !stages[0].Foreign {
			m.team.runners[0].Run(stages[0].Routine, 0, steps)
			done += steps
			continue
		}
		var began time.Time
		if len(m.team.members) > 1 {
			began = time.Now()
		}
		for range steps {
			if err := m.run(ctx, stages, m.plan.Cost > tearWork); err != nil {
				return done, fmt.Errorf("%w: %w", err, ErrTorn)
			}
			done++
		}
		if !began.IsZero() {
			m.team.pace.record(steps, time.Since(began))
		}
	}
	return done, nil
}

func (m *Machine) prepare(ctx context.Context) error {
	if m.team == nil {
		for k := range m.memory.Buffers {
			m.buffer(k)
		}
		m.team, m.foreign, m.rows = newTeam(m.program, m.memory), m.program.portable.Bind(m.memory), nil
	}
	if m.stale {
		work.Spend(ctx, m.plan.SetupCost)
		if err := m.run(ctx, m.plan.Setup, true); err != nil {
			return err
		}
		m.stale = false
	}
	return nil
}

// run goes through the stages once. If it may tear, it stops soon after ctx ends.
func (m *Machine) run(ctx context.Context, stages []plan.Stage, mayTear bool) error {
	if !mayTear {
		ctx = context.Background()
	}
	for k := range stages {
		switch s := &stages[k]; {
		case s.Rows != nil:
			m.rowsStage(s.Rows).run()
		case s.Foreign:
			runAlone(ctx, m.foreign, s, false)
		default:
			m.team.run(ctx, s)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func runAlone(ctx context.Context, r loop.Runner, s *plan.Stage, backwards bool) {
	if s.Chunks == 0 {
		r.Run(s.Routine, 0, 1)
	}
	for chunk := range s.Chunks {
		if backwards {
			chunk = s.Chunks - 1 - chunk
		}
		runChunk(ctx, r, s, chunk)
	}
}

func runChunk(ctx context.Context, r loop.Runner, s *plan.Stage, chunk int) {
	switch {
	case ctx.Err() != nil:
	case chunk == s.Chunks-1:
		r.Run(s.Last, chunk, chunk+1)
	default:
		r.Run(s.Routine, chunk, chunk+1)
	}
}
