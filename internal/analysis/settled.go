package analysis

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/result"
)

// large is the length of a joint action beyond which tests for a settled run take
// a noticeable time.
const large = 1000

// NextTest returns the next round at which to ask whether a run has Settled.
// There are up to eight in each doubling of its length.
func NextTest(run *play.Run) int {
	finest := 3
	if len(run.Instance.Start) > large {
		finest = 6
	}
	step := 1 << max(finest, bits.Len(uint(run.Rounds()))-4)
	return (run.Rounds()/step + 1) * step
}

// Settled reports whether playing on is pointless: the run has converged, is
// stationary, has diverged or has failed. It is for games that do not change from
// round to round. While the actions are still moving fast, the answer costs about
// one round, provided that the statistics last asked were renewed to give these.
func (s *Stats) Settled(ctx context.Context) (bool, error) {
	if s.run.Stopped() {
		return true, nil
	}
	p, j := s.Last(), s.judge
	if j.tested == nil {
		j.tested = j.adopt(slices.Clone(s.run.Instance.Start))
	}
	const fast = 30 // tolerances between tests
	slow := p.round >= j.retest && p.within(j.tested, fast*j.tol)
	if copy(j.tested, p.x); !slow {
		return diverging(s.run, p.x), nil
	}
	status, err := p.Status(ctx)
	if status == result.Unfinished && len(p.x) > large {
		// Play on for ten times what the probes took, or twice the last wait, but at
		// most as long again.
		const probes, workPerEntry, patience = 5, 200, 10
		rounds := probes * (1 + workPerEntry*float64(len(p.x))/s.run.Cost())
		j.wait = min(max(int(patience*rounds), 2*j.wait), p.round)
		j.retest = p.round + j.wait
	}
	return status != result.Unfinished, err
}

// within reports whether the learners' actions are that near to those in y,
// relative to their scales.
func (p *Point) within(y []float64, tol float64) bool {
	for _, s := range p.seats {
		if s.Role != game.Learning {
			continue
		}
		other := s.of(y)
		for k, x := range s.of(p.x) {
			if !(math.Abs(x-other[k]) <= tol*s.Scale(k, x)) {
				return false
			}
		}
	}
	return true
}
