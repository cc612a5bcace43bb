package learners

import "github.com/gamesh/gamesh/ir"

// md is mirror descent (Nemirovski and Yudin, 1983). It plays X, and then moves
// it to prox(X, −η·g).
func md(b *Builder) (Vector, error) {
	eta, _ := b.stepSize(b.size(b.Gradient))
	return b.descend(eta), nil
}

// descend returns the state of mirror descent from the start.
func (b *Builder) descend(eta *ir.Node) Vector {
	return b.keep("base", b.Start, func(base Vector) Vector { return b.Prox(base, b.descent(eta, b.Gradient)) })
}
