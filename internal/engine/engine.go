// Package engine compiles simultaneous assignments of formulas into fused loops
// and runs them, as machine code where it can and in plain Go elsewhere.
package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/plan"
	"github.com/gamesh/gamesh/internal/engine/portable"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// ErrTorn is wrapped by the error of a Step that was cancelled in the middle of
// a long step. The machine's variables are then a mixture of old and new.
var ErrTorn = errors.New("stopped in the middle of a step")

// Assign gives a variable a new value of its own shape.
type Assign = plan.Assign

// Options adjusts a compilation. The zero value is ready to use.
type Options struct {
	// Inputs are the unassigned variables that are Set between steps. What
	// depends only on the remaining ones is computed once, and again after one
	// of them is Set.
	Inputs []*ir.Var
	// MaxElements is the most entries of any one array; 0 means as many as the
	// engine can address.
	MaxElements int
	// Serial keeps the program on one core. The results are the same.
	Serial bool
}

// addressable keeps every offset within 31 bits.
const addressable = 1 << 29

// Program is compiled code. It is immutable and safe for concurrent use.
type Program struct {
	plan     *plan.Plan
	executor loop.Executor // for all but foreign stages
	portable loop.Executor
	serial   bool
}

// Compile returns a program whose step makes all the assignments at once, from
// the variables' old values.
func Compile(ctx context.Context, g *ir.Graph, assigns []Assign, opt Options) (*Program, error) {
	p, err := plan.New(ctx, g, assigns, opt.Inputs)
	if err != nil {
		return nil, err
	}
	most := addressable
	if opt.MaxElements > 0 {
		most = min(most, opt.MaxElements)
	}
	for _, b := range p.Buffers {
		// Padding may double a buffer, and is not the user's doing.
		if b.Len/2-2*loop.Width > most {
			return nil, fmt.Errorf("%w: the game needs an array of %d elements, where the most is %d", result.ErrLimit, b.Len, most)
		}
	}
	program := &Program{plan: p, portable: portable.Executor(p.Routines), serial: opt.Serial}
	program.executor, err = newExecutor(ctx, p)
	return program, err
}

// Cost estimates the scalar operations of one step.
func (p *Program) Cost() float64 { return p.plan.Cost }
