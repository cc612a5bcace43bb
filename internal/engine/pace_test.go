package engine

import (
	"testing"
	"time"
)

// The times are made up, so nothing here depends on a clock.
func TestPaceFindsTheFasterWayAndFollowsAChange(t *testing.T) {
	const fast, slow, steps = 20 * time.Microsecond, 40 * time.Microsecond, 100_000
	var p pace
	for _, aloneIsFaster := range []bool{false, true, false} {
		var total time.Duration
		for range steps {
			took := slow
			if p.alone == aloneIsFaster {
				took = fast
			}
			total += took
			p.record(1, took)
		}
		if excess := float64(total)/float64(steps*fast) - 1; excess > 0.04 {
			t.Errorf("alone is faster: %v; %.1f%% over the best time", aloneIsFaster, 100*excess)
		}
	}
}
