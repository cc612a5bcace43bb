package learners

// da is dual averaging (Nesterov, 2009). It plays prox(x₁, −η·Σg).
func da(b *Builder) (Vector, error) {
	eta, _ := b.stepSize(b.size(b.Gradient))
	return b.Prox(b.Start, b.descent(eta, b.Total(b.Relative()))), nil
}
