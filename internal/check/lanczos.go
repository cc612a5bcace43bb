package check

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// operator is a symmetric linear map. It returns a new vector.
type operator func(d []float64) []float64

// lanczos runs at most that many steps of the Lanczos iteration, showing each
// basis vector to visit. It returns the diagonals of the tridiagonal matrix.
func lanczos(apply operator, start []float64, steps int, visit func(k int, q []float64)) (alpha, beta []float64) {
	q, before := slices.Clone(start), make([]float64, len(start))
	norm, size := floats.Norm(q, 2), 0.0
	for k := 0; k < steps && norm > roundoff*size; k++ {
		floats.Scale(1/norm, q)
		visit(k, q)
		next := apply(q)
		floats.AddScaled(next, -norm*float64(min(k, 1)), before)
		a := floats.Dot(next, q)
		if !numeric.Finite(a) {
			return nil, nil
		}
		floats.AddScaled(next, -a, q)
		before, q, norm = q, next, floats.Norm(next, 2)
		alpha, beta, size = append(alpha, a), append(beta, norm), max(size, math.Abs(a), norm)
	}
	return alpha, beta
}

// leastEigen estimates the least eigenvalue from above, or gives NaN. The
// eigenvector is computed on demand by a second pass, so no basis is stored.
func leastEigen(apply operator, start []float64, steps int) (value float64, vector func() []float64) {
	alpha, beta := lanczos(apply, start, steps, func(int, []float64) {})
	if len(alpha) == 0 {
		return math.NaN(), nil
	}
	t := mat.NewSymDense(len(alpha), nil)
	for k, a := range alpha {
		t.SetSym(k, k, a)
		if k > 0 {
			t.SetSym(k-1, k, beta[k-1])
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(t, true) {
		return math.NaN(), nil
	}
	return eigen.Values(nil)[0], func() []float64 {
		var weights mat.Dense
		eigen.VectorsTo(&weights)
		sum := make([]float64, len(start))
		lanczos(apply, start, len(alpha), func(k int, q []float64) { floats.AddScaled(sum, weights.At(k, 0), q) })
		return sum
	}
}

// steps returns how many points to search, and how many Lanczos steps to take at
// each, for an operator of that cost. A constant operator needs only one point.
func (c *checker) steps(cost float64, constant bool) (points, steps int) {
	const fewest, usual, longest, mostPoints = 8, 30, 250, 120
	enough := 2*len(c.Start) + 2 // more than the dimension, as the basis loses orthogonality
	if constant {
		return 1, min(enough, effort(cost, fewest, longest))
	}
	steps = min(enough, effort(cost, fewest, usual))
	return effort(cost*float64(steps), 1, mostPoints), steps
}

// downhill returns a tangent along which a quadratic form is negative, or nil.
// Random directions would miss one negative eigenvalue among many.
func (c *checker) downhill(form operator, steps int) []float64 {
	widths := c.widths()
	scaled := func(d []float64) []float64 { return c.tangent(floats.MulTo(make([]float64, len(d)), widths, d)) }
	start := make([]float64, len(widths))
	for k := range start {
		start[k] = c.random.NormFloat64()
	}
	value, vector := leastEigen(func(d []float64) []float64 { return scaled(form(scaled(d))) }, start, steps)
	if !(value < 0) {
		return nil
	}
	return scaled(vector())
}
