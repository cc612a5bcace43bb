package session

import "github.com/gamesh/gamesh/result"

// Fork is Clone, but keeps the equilibrium that has been found, so that a replay
// measures its distance to that one without solving again.
func (s *Session) Fork() *Session {
	fork := s.Clone()
	fork.nash = s.nash
	return fork
}

// MoveTo makes a joint action of the present game the current point.
// Nothing is known of how it was reached.
func (s *Session) MoveTo(x []float64) {
	s.solved, s.moved = &solution{Solve: &result.Solve{}, x: x}, true
}

// NoRun returns the error of a statement that needs a last run and has none.
func (s *Session) NoRun(verb string) error {
	switch nowhere := (result.Position{}); {
	case s.stale != "":
		return result.Errorf(nowhere, "there is no run to %s: it was discarded when %s", verb, s.stale).Hintf("run again")
	case s.solved != nil:
		return result.Errorf(nowhere, "there is no run to %s: a solve has no rounds", verb).
			Hintf("use run, or tabulate solutions: sweep a in 1..10 solve")
	default:
		return result.Errorf(nowhere, "there is no run to %s", verb).Hintf("first write: run")
	}
}
