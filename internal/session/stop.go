package session

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// DefaultRounds is the most that a run with a condition plays, unless it says otherwise.
const DefaultRounds = 1_000_000

// Stop says when a run ends.
type Stop struct {
	Rounds    int  // how many to play, at most
	Converged bool // stop once the verdict is settled
	// Until, if not nil, is asked whether to stop after round Next(r), where r is
	// the round after which it was last asked. The session then has the run so far.
	Until func(ctx context.Context, s *Session) (bool, error)
	Next  func(round int) int
	unmet string // what to say if Until never holds
}

// Stop returns when a run statement wants its run to end.
func (s *Session) Stop(ctx context.Context, stmt *syntax.Run) (Stop, error) {
	stop := Stop{Rounds: DefaultRounds, Converged: stmt.Converged}
	if stmt.Rounds != nil {
		n, err := s.Number(ctx, stmt.Rounds, "the number of rounds")
		if err != nil {
			return stop, err
		}
		if n < 1 || !isWhole(n) {
			return stop, result.Errorf(stmt.Rounds.Pos(), "the number of rounds must be a whole number from 1 to 9e15, not %s", wording.Number(n, -1))
		}
		stop.Rounds = int(n)
	}
	if stmt.Until == nil {
		return stop, nil
	}
	condition, err := s.Defs.Formula(ctx, stmt.Until)
	if err != nil {
		return stop, err
	}
	if condition.Type != result.Condition {
		return stop, notCondition("until", stmt.Until)
	}
	_, instance, err := s.Game(ctx)
	if err != nil {
		return stop, err
	}
	stop.Next = testSchedule(len(instance.Start))
	stop.unmet = "The rounds ran out before " + brief(stmt.Until.Text()) + " held."
	stop.Until = func(ctx context.Context, s *Session) (bool, error) { return s.holds(ctx, condition) }
	return stop, nil
}

func (s *Session) holds(ctx context.Context, condition *lower.Formula) (bool, error) {
	v, err := s.Value(ctx, condition)
	return !slices.Contains(v.Data, 0), err
}

// testSchedule says when to test a user's condition, which can cost as much as
// hundreds of rounds: after each of the first rounds, the more the smaller the
// game, and then whenever the run has grown by a small fraction. It never looks
// at the clock, so that a run ends in the same round on every machine.
func testSchedule(dim int) func(round int) int {
	dense, fraction := 1000, 32
	if dim > 1000 {
		dense, fraction = 1_000_000/dim, 8
	}
	return func(round int) int {
		if round < dense {
			return round + 1
		}
		return round + 1 + round/fraction
	}
}

// test is a reason to stop early, which is looked into now and then.
type test struct {
	due    int // the round after which it is next made
	next   func(round int) int
	passes func(context.Context) (bool, error)
}

type tests []test

func (s *Session) tests(run *played, stop Stop) tests {
	var all tests
	if stop.Until != nil {
		all = append(all, test{next: stop.Next, passes: func(ctx context.Context) (bool, error) { return stop.Until(ctx, s) }})
	}
	if stop.Converged && !run.Instance.Game.Varies() {
		all = append(all, test{
			next:   func(int) int { return analysis.NextTest(run.Run) },
			passes: func(ctx context.Context) (bool, error) { return s.stats().Settled(ctx) },
		})
	}
	for k, t := range all {
		all[k].due = t.next(run.Rounds())
	}
	return all
}

// pass makes the tests that are due, or after the last round all of them, and
// reports whether one passed.
func (all tests) pass(ctx context.Context, round int, last bool) (bool, error) {
	for k, t := range all {
		if t.due > round && !last {
			continue
		}
		if passed, err := t.passes(ctx); passed || err != nil {
			return passed, err
		}
		all[k].due = t.next(round)
	}
	return false, nil
}
