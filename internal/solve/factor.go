package solve

import (
	"math"
	"math/bits"

	"github.com/gamesh/gamesh/internal/numeric"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

const (
	mostDense    = 700     // the size past which gonum's LU would delay cancellation
	mostSparse   = 20_000  // the size past which finding the columns takes too long
	mostNonzeros = 1 << 22 // of a sparse matrix, and of its factors
)

// factors solve a linear system in place.
type factors interface {
	solve(b []float64)
	// entries returns how many numbers they hold.
	entries() int
}

// columns writes column k of a square matrix into out.
type columns func(out []float64, k int)

// denseFactors is an LU factorisation of the transpose.
type denseFactors struct {
	lu     blas64.General
	pivots []int
}

func denseFactorWork(n int) float64 { return denseWork * float64(n*n) * float64(n+30) * 2 / 3 }

// factoriseDense returns nil if the matrix is singular.
func factoriseDense(m *meter, n int, column columns) factors {
	f := &denseFactors{blas64.General{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}, make([]int, n)}
	for k := range n {
		column(f.lu.Data[k*n:][:n], k)
	}
	if m.charge(denseFactorWork(n)); !numeric.AllFinite(f.lu.Data...) || !lapack64.Getrf(f.lu, f.pivots) {
		return nil
	}
	return f
}

func (f *denseFactors) solve(b []float64) {
	// Dtrsv takes contiguous rows, where Getrs would stride through them.
	x, n := blas64.Vector{N: len(b), Inc: 1, Data: b}, len(b)
	blas64.Trsv(blas.Trans, blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: n, Stride: n, Data: f.lu.Data}, x)
	blas64.Trsv(blas.Trans, blas64.Triangular{Uplo: blas.Lower, Diag: blas.Unit, N: n, Stride: n, Data: f.lu.Data}, x)
	for k := n - 1; k >= 0; k-- {
		b[k], b[f.pivots[k]] = b[f.pivots[k]], b[k]
	}
}

func (f *denseFactors) entries() int { return len(f.lu.Data) }

// sparseFactors is an LU factorisation by columns, with the diagonal as pivots.
// Those of a damped monotone game are positive, and GMRES repairs what rounding does.
type sparseFactors struct {
	order        []int // of elimination
	lower, upper [][]nonzero
	pivots       []float64
	size         int
}

type nonzero struct {
	row   int
	value float64
}

// factoriseSparse returns nil if the factors would be too dense.
func factoriseSparse(m *meter, n int, column columns) factors {
	matrix, work, size := make([][]nonzero, n), make([]float64, n), 0
	for k := range n {
		column(work, k)
		sparsify(work, k)
		for row, value := range work {
			if value != 0 {
				matrix[k] = append(matrix[k], nonzero{row, value})
			}
		}
		if size += len(matrix[k]); size > mostNonzeros {
			return nil
		}
	}
	f := &sparseFactors{order: minimumDegree(m, matrix), pivots: make([]float64, n)}
	if f.order == nil {
		return nil
	}
	f.lower, f.upper = make([][]nonzero, n), make([][]nonzero, n)
	clear(work)
	for place, k := range f.order {
		for _, e := range matrix[k] {
			work[e.row] = e.value
		}
		m.charge(float64(n + f.eliminate(place, work)))
	}
	return f
}

// sparsify drops from column k what players who meet through a mean add to every
// row, if little else is there. That part has a low rank, so GMRES soon repairs it.
func sparsify(column []float64, k int) {
	const weak, few = 10, 16
	n := len(column)
	least := weak * floats.Norm(column, math.Inf(1)) / float64(n)
	strong := floats.Count(func(v float64) bool { return math.Abs(v) > least }, column)
	if strong > few || floats.Count(func(v float64) bool { return v != 0 }, column) < n/8 {
		return
	}
	for row, v := range column {
		if math.Abs(v) <= least && row != k {
			column[row] = 0
		}
	}
}

// eliminate turns the column at that place, which it clears, into a column of
// each factor. It returns the number of operations.
func (f *sparseFactors) eliminate(place int, column []float64) (operations int) {
	k := f.order[place]
	for at, row := range f.order {
		value := column[row]
		if value == 0 {
			continue
		}
		switch column[row], f.size = 0, f.size+1; {
		case at < place:
			f.upper[k] = append(f.upper[k], nonzero{row, value})
			subtract(column, value, f.lower[row])
			operations += len(f.lower[row])
		case at == place:
			f.pivots[k] = value
		default:
			f.lower[k] = append(f.lower[k], nonzero{row, value / f.pivots[k]})
		}
	}
	return operations
}

func (f *sparseFactors) solve(b []float64) {
	for _, k := range f.order {
		subtract(b, b[k], f.lower[k])
	}
	for place := len(f.order) - 1; place >= 0; place-- {
		k := f.order[place]
		b[k] /= f.pivots[k]
		subtract(b, b[k], f.upper[k])
	}
}

func (f *sparseFactors) entries() int { return f.size }

func subtract(from []float64, times float64, column []nonzero) {
	for _, e := range column {
		from[e.row] -= times * e.value
	}
}

// minimumDegree returns an order of elimination that keeps the factors sparse, or
// nil if it does not: next is always the unknown that is coupled to fewest others.
func minimumDegree(m *meter, matrix [][]nonzero) []int {
	n, words := len(matrix), (len(matrix)+63)/64
	coupled, degree := make([]uint64, n*words), make([]int, n)
	set := func(k int) []uint64 { return coupled[k*words:][:words] }
	for k, column := range matrix {
		for _, e := range column {
			set(k)[e.row/64] |= 1 << (e.row % 64)
			set(e.row)[k/64] |= 1 << (k % 64)
		}
	}
	// merge couples k to all that next was, and no longer to next.
	merge := func(k, next int) {
		own, count := set(k), 0
		for w, word := range set(next) {
			own[w] |= word
			count += bits.OnesCount64(own[w])
		}
		own[next/64] &^= 1 << (next % 64)
		degree[k] = count
	}
	for k := range n {
		merge(k, k)
	}
	order, size := make([]int, n), 0
	for place := range order {
		next := 0
		for k, d := range degree {
			if d < degree[next] {
				next = k
			}
		}
		set(next)[next/64] |= 1 << (next % 64)
		for w, word := range set(next) {
			for ; word != 0; word &= word - 1 {
				if k := 64*w + bits.TrailingZeros64(word); k != next {
					merge(k, next)
				}
			}
		}
		m.charge(float64(n + degree[next]*words))
		if size += 2 * degree[next]; size > mostNonzeros {
			return nil
		}
		order[place], degree[next] = next, n+1
	}
	return order
}
