package lab

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/result"
)

// inParallel does n jobs on all cores, and stops at the first error. Meanwhile it
// tells the session how far done has come, from the calling goroutine.
func inParallel(ctx context.Context, s *session.Session, n int, done *meter, job func(ctx context.Context, k int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, workers(ctx, s)) {
		group.Go(func() (err error) {
			defer result.Recover(&err)
			for k := int(next.Add(1)) - 1; k < n && err == nil; k = int(next.Add(1)) - 1 {
				if err = ctx.Err(); err == nil {
					err = job(ctx, k)
				}
			}
			return err
		})
	}
	finished := make(chan error, 1)
	go func() { finished <- group.Wait() }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case err := <-finished:
			return err
		case <-tick.C:
			if s.Progress != nil {
				s.Progress(done.progress())
			}
		}
	}
}

// workers returns how many runs of the session's game may go on at once.
func workers(ctx context.Context, s *session.Session) int {
	n := runtime.GOMAXPROCS(0)
	if _, instance, err := s.Game(ctx); err == nil {
		n = min(n, s.Limits.TotalElements/lower.ArraysPerRun/max(len(instance.Start), 1))
	}
	return max(n, 1)
}

// meter counts work that several goroutines do.
type meter struct {
	unit  string
	total int
	done  atomic.Int64
}

func (m *meter) add(n int) { m.done.Add(int64(n)) }

func (m *meter) progress() result.Progress {
	return result.Progress{Unit: m.unit, Done: int(m.done.Load()), Total: m.total, Residual: undefined}
}
