package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

const (
	alwaysDense = 16      // the size up to which factorising is always the cheaper way
	mostDense   = 600     // the size past which a factorisation would delay cancellation
	basisMemory = 1 << 23 // entries of a Krylov basis
	leastBasis  = 20      // vectors, however long
)

// linear solves linear systems that are known by their products. It uses GMRES,
// which needs few products when players meet through a few aggregates, until
// that proves slower than forming the matrix and factorising it.
type linear struct {
	*meter
	times func(out, v []float64)
	dense bool

	basis   [][]float64
	columns [][]float64 // of the rotated Hessenberg matrix

	factors  blas64.General // of the transpose
	pivots   []int
	factored bool
}

// changed says that the matrix is no longer the one last solved.
func (l *linear) changed() { l.factored = false }

// solve replaces b by the solution, to within that share of b's norm if it can
// before the work reaches the deadline. It reports whether the result is finite.
func (l *linear) solve(b []float64, tolerance, deadline float64) bool {
	n := len(b)
	most := min(n, max(leastBasis, basisMemory/n))
	if n <= mostDense {
		most = max(alwaysDense, n/3)
	}
	l.dense = l.dense || n <= alwaysDense
	if !l.dense {
		x, reached := l.gmres(b, tolerance, most, deadline)
		if l.dense = !reached && n <= mostDense && l.spent < deadline; !l.dense {
			copy(b, x)
		}
	}
	if l.dense {
		if !l.factored && !l.factorise(n) {
			return false
		}
		lapack64.Getrs(blas.Trans, l.factors, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: b}, l.pivots)
	}
	return !l.stopped() && finite(b)
}

func (l *linear) factorise(n int) bool {
	if l.pivots == nil {
		l.factors = blas64.General{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
		l.pivots = make([]int, n)
	}
	unit := make([]float64, n)
	for k := range n {
		unit[k] = 1
		l.times(l.factors.Data[k*n:][:n], unit)
		unit[k] = 0
	}
	l.charge(denseWork * float64(n*n) * float64(n+30) * 2 / 3)
	l.factored = !l.stopped() && finite(l.factors.Data) && lapack64.Getrf(l.factors, l.pivots)
	return l.factored
}

// gmres returns the combination of at most that many Krylov vectors with the
// least residual, and whether it is within the tolerance.
func (l *linear) gmres(b []float64, tolerance float64, most int, deadline float64) (x []float64, reached bool) {
	size := math.Sqrt(floats.Dot(b, b))
	floats.ScaleTo(l.vector(0, len(b)), 1/size, b)
	rotated := []float64{size} // b in the rotated basis; the last entry is the residual
	var cosines, sines []float64
	j := 0
	for ; j < most && math.Abs(rotated[j]) > tolerance*size && l.spent < deadline && !l.stopped(); j++ {
		column := l.extend(j)
		for i := range j {
			column[i], column[i+1] = cosines[i]*column[i]+sines[i]*column[i+1], cosines[i]*column[i+1]-sines[i]*column[i]
		}
		c, s, r, _ := blas64.Rotg(column[j], column[j+1])
		column[j], cosines, sines = r, append(cosines, c), append(sines, s)
		rotated = append(rotated[:j], c*rotated[j], -s*rotated[j])
	}
	x = l.basis[j]
	clear(x)
	for i, column := range slices.Backward(l.columns[:j]) {
		weight := rotated[i] / column[i]
		floats.AddScaled(rotated[:i], -weight, column[:i])
		floats.AddScaled(x, weight, l.basis[i])
	}
	return x, math.Abs(rotated[j]) <= tolerance*size
}

// extend is one step of Arnoldi's method: it adds basis vector j+1, and returns
// the product of vector j in the basis.
func (l *linear) extend(j int) []float64 {
	next := l.vector(j+1, len(l.basis[j]))
	l.times(next, l.basis[j])
	if j == len(l.columns) {
		l.columns = append(l.columns, make([]float64, j+2))
	}
	column := l.columns[j]
	for i, earlier := range l.basis[:j+1] {
		column[i] = floats.Dot(earlier, next)
		floats.AddScaled(next, -column[i], earlier)
	}
	column[j+1] = math.Sqrt(floats.Dot(next, next))
	floats.Scale(1/column[j+1], next)
	l.charge(denseWork / 2 * float64(4*(j+1)*len(next)))
	return column
}

func (l *linear) vector(j, n int) []float64 {
	if j == len(l.basis) {
		l.basis = append(l.basis, make([]float64, n))
	}
	return l.basis[j]
}
