package solve

import (
	"context"
	"iter"

	"github.com/gamesh/gamesh/game"
)

// Work is counted, not timed, so that a search is the same on every run. A unit
// is roughly a nanosecond.
const (
	callWork     = 60   // to hand one variable to a compiled program and back
	entryWork    = 12   // a method's own passes over one entry, for each evaluation
	compiledWork = 0.02 // one operation of a compiled program
	denseWork    = 0.25 // one operation of a dense factorisation
)

// evaluationWork returns the work of one evaluation in a game of that many variables.
func evaluationWork(variables int, f *game.Function) float64 {
	return callWork*float64(variables+1) + entryWork*float64(f.Len()) + compiledWork*f.Cost()
}

// meter runs one method as a coroutine, counts its work, and pauses it when its
// turn is over. So a method is written as one loop, and nothing runs in parallel.
type meter struct {
	ctx     context.Context
	spent   float64
	turnEnd float64
	err     error

	yield  func(struct{}) bool
	resume func() (struct{}, bool)
	stop   func() // must be called in the end
}

// halt is the panic that unwinds a method.
type halt struct{}

// newMeter returns the meter of a method that starts on its first turn.
func newMeter(ctx context.Context, method func(*meter)) *meter {
	m := &meter{ctx: ctx}
	m.resume, m.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (halt{}) {
				panic(r)
			}
		}()
		m.yield = yield
		method(m)
	})
	return m
}

// turn lets the method do about that much work, and reports whether it has more to do.
func (m *meter) turn(work float64) (more bool, err error) {
	m.turnEnd = m.spent + work
	_, more = m.resume()
	return more, m.err
}

// charge counts work that the method has done. It does not return if the search is over.
func (m *meter) charge(work float64) {
	m.check(m.ctx.Err())
	if m.spent += work; m.spent > m.turnEnd && !m.yield(struct{}{}) {
		panic(halt{})
	}
}

// check ends the method, and the search, if there is an error.
func (m *meter) check(err error) {
	if err != nil {
		m.err = err
		panic(halt{})
	}
}
