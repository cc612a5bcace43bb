package learners

// optda is optimistic dual averaging (Hsieh, Antonakopoulos and Mertikopoulos,
// COLT 2021). It plays prox(X, −η·g′), where g′ is the last gradient and
// X = prox(x₁, −η·Σg).
func optda(b *Builder) (Vector, error) {
	last := b.last()
	eta, _ := b.stepSize(b.surprise(last))
	base := b.Prox(b.Start, b.descent(eta, b.Total(b.Relative())))
	return b.Prox(base, b.descent(eta, last)), nil
}
