package result

import "time"

// Solve is the outcome of a search for an equilibrium.
type Solve struct {
	Point // at Action

	// Action has each variable and price at the equilibrium, or else at the best
	// point found.
	Action  []Action
	Elapsed time.Duration
	// Advice says why no equilibrium was found and what to try, a sentence each.
	Advice []string
	// Failure says what was undefined, if the status is Failed.
	Failure *Error
}

// Kind returns "solve".
func (*Solve) Kind() string { return "solve" }
