// Package work counts the scalar operations done under a context, and ends the
// context when they pass a limit. Whatever stops for cancellation thus stops for
// the limit too, on every goroutine.
package work

import (
	"context"
	"fmt"
	"sync"

	"github.com/gamesh/gamesh/result"
)

type key struct{}

type budget struct {
	limit float64
	end   context.CancelFunc

	mutex sync.Mutex
	spent float64
}

// Within calls f with a context that ends once more than limit is spent. If it was,
// the error wraps [result.ErrLimit].
func Within(ctx context.Context, limit float64, f func(context.Context)) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	b := &budget{limit: limit, end: end}
	f(context.WithValue(ctx, key{}, b))
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.spent > limit {
		return fmt.Errorf("%w: the limit on work is %.3g operations in all", result.ErrLimit, limit)
	}
	return nil
}

// Spend counts operations that are about to be done. Poll ctx afterwards.
func Spend(ctx context.Context, operations float64) {
	b, limited := ctx.Value(key{}).(*budget)
	if !limited {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.spent += operations; b.spent > b.limit {
		b.end()
	}
}
