package learners

// optmd is optimistic mirror descent (Rakhlin and Sridharan, 2013). It plays
// prox(X, −η·g′), where g′ is the last gradient and X follows mirror descent.
func optmd(b *Builder) (Vector, error) {
	last := b.last()
	eta, _ := b.stepSize(b.surprise(last))
	return b.Prox(b.descend(eta), b.descent(eta, last)), nil
}
