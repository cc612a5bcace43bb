package solve

import (
	"context"
	"errors"

	"github.com/gamesh/gamesh/game"
)

// Work is counted, not timed, so that a search is the same on every run. A unit
// is roughly a nanosecond.
const (
	callWork     = 60   // to hand one variable to a compiled program and back
	entryWork    = 12   // a method's own passes over one entry, for each evaluation
	compiledWork = 0.02 // one operation of a compiled program
	denseWork    = 0.25 // one operation of dense linear algebra
)

// evaluationWork returns the work of one evaluation in a game of that many variables.
func evaluationWork(variables int, f *game.Function) float64 {
	return callWork*float64(variables+1) + entryWork*float64(f.Len()) + compiledWork*f.Cost()
}

var errSearchOver = errors.New("the search is over")

// meter counts the work of one method, and pauses it when its turn is over. The
// first error stops it for good.
type meter struct {
	ctx     context.Context
	spent   float64
	turnEnd float64
	pause   func() (resumed bool)
	err     error
}

func (m *meter) charge(work float64) {
	m.spent += work
	if m.spent > m.turnEnd && !m.stopped() && !m.pause() {
		m.fail(errSearchOver)
	}
}

func (m *meter) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *meter) stopped() bool { return m.err != nil }
