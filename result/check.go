package result

// Evidence says how far a property of a game is established. A greater value is
// stronger support.
type Evidence uint8

// The kinds of evidence.
const (
	Refuted Evidence = iota // some points show that it fails
	Sampled                 // no counter-example was found
	Proved                  // from the formulas, or exactly from a constant Jacobian
)

// String returns "refuted", "sampled" or "proved".
func (e Evidence) String() string { return [...]string{"refuted", "sampled", "proved"}[e] }

// Check is what the check statement found out about a game.
type Check struct {
	// Convex is the weakest evidence among Losses.
	Convex Evidence
	// Losses says of each learning player whether its loss is convex in its own action.
	Losses []LossFinding
	// Monotone is about the gradients of all learning players and prices.
	Monotone Finding
	// ZeroSum holds if the losses add up to a constant, and Potential if one
	// function has all the players' gradients. Both leave price terms out.
	ZeroSum, Potential Finding
	// Lipschitz says whether the gradients change at a bounded rate.
	Lipschitz Finding
	// Steepness is the greatest such rate that was found, in the ℓ₂ norm. If the
	// Jacobian is constant, it is the Lipschitz constant.
	Steepness float64
	// Step is 1/(2·Steepness), the constant step below which optimistic gradient
	// converges in a monotone game. It is 0 if Lipschitz or Monotone is refuted.
	Step       float64
	Guarantees []Guarantee
	Notes      []string // how constraints, given(), scripts and the round were treated
}

// Kind returns "check".
func (*Check) Kind() string { return "check" }

// Finding is the evidence on one property.
type Finding struct {
	Evidence Evidence
	Reason   string
	Witness  []Observation // the points that refute it, unless Reason needs none
}

// LossFinding is a finding about the loss of a player, or of each member of a family.
type LossFinding struct {
	Player string
	Finding
}

// Observation is a point, and what was seen there.
type Observation struct {
	Caption string // words that lead up to the point, such as "loss 3 at"
	Names   []string
	Values  []Value
}

// Guarantee says whether one of the adaptive learners' guarantees applies.
type Guarantee struct {
	Claim string
	// Premises is the weakest evidence for what the guarantee needs. Refuted
	// means that it is not assured, and not that its conclusion fails.
	Premises Evidence
	Players  []string // those who have it, if that is only some of the learners
	Reason   string   // what is missing or assumed; may be empty
}
