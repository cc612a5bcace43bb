package solve

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

const (
	basisMemory = 1 << 24 // entries of a Krylov basis
	leastBasis  = 20      // vectors, however long
)

// linear solves linear systems that are known by their products. It uses GMRES,
// which needs few products when players meet through a few aggregates. When that
// gets as costly as forming the matrix and factorising it, it does so, and the
// factors then precondition GMRES for as long as they serve.
type linear struct {
	*meter
	times func(out, v []float64)
	inert func(k int) bool // column k is the identity's; may be nil

	basis   [][]float64
	columns [][]float64 // of the rotated Hessenberg matrix

	factors     factors // of the rows and columns that are kept
	kept        []int
	fresh       bool    // the factors are those of the present matrix, or it has none
	sparseWork  float64 // what the last sparse factorisation took
	productWork float64
	avoidable   float64 // the work of long runs of GMRES since the last factorisation
	unit, whole []float64
	part        []float64
	local       local
}

// changed says that the matrix is no longer the one last solved.
func (l *linear) changed() { l.fresh, l.local.fresh = false, false }

// solve replaces b by the solution, to within that share of b's norm if it can
// before the work reaches the deadline. It reports whether the result is finite.
func (l *linear) solve(b []float64, tolerance, deadline float64) bool {
	const fewProducts, mostRefinements = 40, 20
	n := len(b)
	if l.whole == nil {
		allocate(n, &l.unit, &l.whole, &l.part)
	}
	most := min(n, max(leastBasis, basisMemory/n))
	if l.solveLocally(b, tolerance, most, deadline) {
		return numeric.AllFinite(b...)
	}
	if !l.fresh {
		kept, work := l.plan(n)
		if l.spent+work > deadline {
			work = math.Inf(1)
		}
		// A few products are the price of any solve. Only the rest could be saved.
		before, routine := l.spent, min(fewProducts*l.productWork, work/2)
		x, left := l.gmres(b, tolerance, most, min(deadline, before+max(work-l.avoidable, routine)))
		l.avoidable += max(l.spent-before-routine, 0)
		if left <= tolerance || math.IsInf(work, 1) {
			copy(b, x)
			return numeric.AllFinite(b...)
		}
		l.factorise(kept)
	}
	if l.factors != nil {
		most = min(most, mostRefinements)
	}
	x, _ := l.gmres(b, tolerance, most, math.Inf(1))
	copy(b, x)
	return numeric.AllFinite(b...)
}

// plan returns the unknowns that a factorisation would keep, and its likely work.
func (l *linear) plan(n int) (kept []int, work float64) {
	for k := range n {
		if l.inert == nil || !l.inert(k) {
			if kept = append(kept, k); len(kept) > mostSparse {
				return nil, math.Inf(1)
			}
		}
	}
	if l.productWork == 0 {
		before := l.spent
		l.times(l.whole, l.unit)
		l.productWork = l.spent - before
	}
	work = float64(len(kept)) * l.productWork
	switch {
	case len(kept) == 0:
		return nil, math.Inf(1)
	case len(kept) <= mostDense:
		return kept, work + denseFactorWork(len(kept))
	}
	return kept, max(work, l.sparseWork)
}

func (l *linear) factorise(kept []int) {
	column := func(out []float64, k int) {
		l.unit[kept[k]] = 1
		l.times(l.whole, l.unit)
		l.unit[kept[k]] = 0
		for j, row := range kept {
			out[j] = l.whole[row]
		}
	}
	l.kept, l.fresh, l.avoidable = kept, true, 0
	if len(kept) <= mostDense {
		l.factors = factoriseDense(l.meter, len(kept), column)
		return
	}
	before := l.spent
	l.factors = factoriseSparse(l.meter, len(kept), column)
	if l.sparseWork = l.spent - before; l.factors == nil {
		l.sparseWork = math.Inf(1)
	}
}

// precondition returns v with the factors applied, in a buffer of its own.
func (l *linear) precondition(v []float64) []float64 {
	if l.factors == nil {
		if l.local.apply == nil {
			return v
		}
		copy(l.whole, v)
		l.local.apply(l.whole)
		return l.whole
	}
	part := l.part[:len(l.kept)]
	for j, k := range l.kept {
		part[j] = v[k]
	}
	l.factors.solve(part)
	l.charge(float64(l.factors.entries()) / 2)
	copy(l.whole, v)
	for j, k := range l.kept {
		l.whole[k] = part[j]
	}
	return l.whole
}

// gmres returns the combination of at most that many Krylov vectors with the
// least residual, and that residual as a share of b.
func (l *linear) gmres(b []float64, tolerance float64, most int, deadline float64) (x []float64, left float64) {
	if l.factors == nil {
		l.local.prepare()
	}
	size := math.Sqrt(floats.Dot(b, b))
	floats.ScaleTo(l.vector(0, len(b)), 1/size, b)
	rotated := []float64{size} // b in the rotated basis; the last entry is the residual
	var cosines, sines []float64
	j := 0
	for ; j < most && math.Abs(rotated[j]) > tolerance*size && l.spent < deadline; j++ {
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
	return l.precondition(x), math.Abs(rotated[j]) / positiveOr(size, 1)
}

// extend is one step of Arnoldi's method: it adds basis vector j+1, and returns
// the product of vector j in the basis.
func (l *linear) extend(j int) []float64 {
	next := l.vector(j+1, len(l.basis[j]))
	l.times(next, l.precondition(l.basis[j]))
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
