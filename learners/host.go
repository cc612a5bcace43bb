package learners

// Learner is one player's learner as plain Go. Calls alternate, Play first. A
// player with several variables has them one after another in each vector.
type Learner interface {
	// Play returns the action for this round, which must be in the player's
	// set. The caller does not keep or change it.
	Play() []float64
	// Update takes the gradient at that action, which it must not keep.
	Update(gradient []float64)
}

// Host makes the learner of one player, or of one member of a family, for one run.
type Host func(Seat) (Learner, error)

// Seat tells a Host whom it is to play.
type Seat struct {
	Player string    // with its index, for a member of a family
	Start  []float64 // the learner's own copy
	// Project moves y to the nearest point of the player's set. Only the
	// learner's own methods may call it. It costs as much as projecting the
	// whole joint action.
	Project func(y []float64)
}
