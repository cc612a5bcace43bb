package result

import "time"

// Point is the verdict on one joint action, with the numbers behind it.
type Point struct {
	Status Status
	// Proved reports that every loss is proved convex in its owner's action, so
	// that the best replies behind Status and Gap are global ones. Otherwise
	// they are the best that a search from several starts found.
	Proved   bool
	Tol      float64
	Gap      float64 // +Inf if a player gains without bound, or a constraint is broken
	Residual float64
	// Constrained reports that the game has constraints, of which Violation is
	// the largest breach.
	Constrained bool
	Violation   float64
	// Deviation is the reply that makes the point Stationary, and else nil.
	Deviation *Deviation
}

// Deviation is a move that one player would gain by.
type Deviation struct {
	Player string   // with its index, for a member of a family
	Gain   float64  // +Inf if it has no bound
	Reply  []Action // that player's entries alone
}

// Action is a value of one of a game's variables.
type Action struct {
	Name  string
	Value Value
}

// Run is the outcome of a run.
type Run struct {
	Point // at the last action

	Rounds      int
	Elapsed     time.Duration
	Interrupted bool // the run was stopped before its end
	// AverageGap is the gap of the average action.
	AverageGap float64
	Rate       Rate
	Players    []Player
	// Advice says why a run did not converge and what to try, a sentence each.
	Advice []string
	// Failure says what was undefined, if the status is Failed.
	Failure *Error
}

// Kind returns "run".
func (*Run) Kind() string { return "run" }

// RegretExact reports whether there are regrets, and all of them are exact.
func (r *Run) RegretExact() bool {
	exact := false
	for _, p := range r.Players {
		switch p.RegretKind {
		case RegretExact:
			exact = true
		case RegretBound, RegretUnknown:
			return false
		}
	}
	return exact
}

// Player is what one player, or one family, did in a run. Regret and Eta have
// an entry for each member of a family, and no data where they do not apply.
type Player struct {
	Name       string
	Learner    string // as a script spells it; "scripted" for a player with none
	Price      bool   // the player is a constraint's price
	Last       []Action
	Average    []Action
	Regret     Value
	RegretKind RegretKind
	Eta        Value
}

// RegretKind says what is known of a regret.
type RegretKind uint8

// The kinds of regret.
const (
	RegretNone    RegretKind = iota // regret is off, or the player has no loss
	RegretExact                     // the regret itself
	RegretBound                     // an upper bound, from the gradients of a convex loss
	RegretUnknown                   // too costly to compute, and with no bound: the loss is not proved convex
)

// String returns "none", "exact", "bound" or "unknown".
func (k RegretKind) String() string { return [...]string{"none", "exact", "bound", "unknown"}[k] }

// Rate says how the residual changed over the later part of a run.
type Rate struct {
	Law Law
	// Value is the factor per round for Geometric, and the exponent of the round
	// for Power.
	Value float64
}

// Law is a way for the residual to depend on the round.
type Law uint8

// The laws.
const (
	NoLaw     Law = iota // too little evidence
	Flat                 // no trend
	Geometric            // Value^t
	Power                // t^Value
)

// String returns "none", "flat", "geometric" or "power".
func (l Law) String() string { return [...]string{"none", "flat", "geometric", "power"}[l] }
