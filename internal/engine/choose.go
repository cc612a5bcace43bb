package engine

import (
	"context"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/plan"
	"github.com/gamesh/gamesh/internal/engine/portable"
)

func newExecutor(_ context.Context, p *plan.Plan) (loop.Executor, error) {
	return portable.Executor(p.Routines), nil
}
