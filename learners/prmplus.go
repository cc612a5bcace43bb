package learners

// prmplus is predictive regret matching+ (Farina, Kroer and Sandholm, 2021). It
// keeps the regrets of rmplus, and plays as if the last round were to come again.
func prmplus(b *Builder) (Vector, error) {
	if err := b.requireSimplices(); err != nil {
		return nil, err
	}
	predicted := b.keep("predicted", b.zero(), func(Vector) Vector { return b.instantRegrets() })
	return b.match(b.positiveSum(b.regrets(), predicted)), nil
}
