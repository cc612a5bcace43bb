package solve

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
)

// local holds the preconditioners of a large system that take O(n) to find, where
// a factorisation of all of it takes O(n²). What they leave has a low rank if
// members meet only their neighbours and a few totals. Which one serves is found by trial.
type local struct {
	options  []func() preconditioner // the first is in use
	apply    preconditioner
	fresh    bool // apply is that of the present matrix
	patience int  // the products after which the other options are tried
}

// preconditioner replaces v by a rough solution.
type preconditioner func(v []float64)

// offerLocal gives a large system its options: none, its diagonal, and bands that
// hold each member's own entries, and then its neighbours' too.
func (l *linear) offerLocal(diagonal func() preconditioner, regions []game.Region) {
	const firstPatience, widest, mostEntries = 16, 32, 1 << 25
	l.local = local{options: []func() preconditioner{func() preconditioner { return nil }, diagonal}, patience: firstPatience}
	family, each := largestFamily(regions)
	b := &band{linear: l, family: family}
	for _, width := range []int{each - 1, 2 * each, 5 * each} {
		if 0 < width && width <= widest && (2*width+1)*each*rows(family[0]) <= mostEntries {
			l.local.options = append(l.local.options, func() preconditioner { return b.factorise(width) })
		}
	}
}

// solveLocally replaces b by the solution, if some option leads to it in at most
// that many products, or by what it has at the deadline. Otherwise it leaves the
// best option in use.
func (l *linear) solveLocally(b []float64, tolerance float64, most int, deadline float64) (done bool) {
	const mostPatience = 64
	own := &l.local
	if len(own.options) == 0 || l.factors != nil {
		return false
	}
	for ; own.patience <= min(most, mostPatience); own.patience *= 2 {
		best, least := 0, math.Inf(1)
		for k := range own.options {
			own.choose(k)
			x, left := l.gmres(b, tolerance, own.patience, deadline)
			if left <= tolerance || l.spent >= deadline {
				copy(b, x)
				return true
			}
			if own.choose(k); left < least {
				best, least = k, left
			}
		}
		own.choose(best)
	}
	return false
}

// choose swaps option k with the one in use.
func (l *local) choose(k int) {
	l.options[0], l.options[k] = l.options[k], l.options[0]
	l.fresh = l.fresh && k == 0
}

// prepare fits the option in use to the present matrix.
func (l *local) prepare() {
	if !l.fresh && len(l.options) > 0 {
		l.apply, l.fresh = l.options[0](), true
	}
}

// rows returns the number of members in a region, or of one player's rows.
func rows(r game.Region) int {
	if members := r.Player.Members(); members > 1 || len(r.Var.Shape) == 0 {
		return members
	}
	return r.Var.Shape[0]
}

// largestFamily returns the regions that have about the most rows, so that a
// constraint on each member, or on each pair of neighbours, joins in with its
// prices. It also returns how many entries they hold for each row.
func largestFamily(regions []game.Region) (family []game.Region, each int) {
	const fewer = 4
	most := 0
	for _, r := range regions {
		most = max(most, rows(r))
	}
	for _, r := range regions {
		if !r.Ragged && rows(r) >= max(most-fewer, 1) {
			family, each = append(family, r), each+r.Var.Size()/rows(r)
		}
	}
	return family, each
}

// band is an LU factorisation of the entries near a matrix's diagonal, with a
// family's unknowns taken row by row. As in sparseFactors, the diagonal gives the pivots.
type band struct {
	linear *linear
	family []game.Region
	order  []int
	width  int // on each side of the diagonal
	lu     []float64
}

// row returns the entries of row i, from column i − width to column i + width.
func (b *band) row(i int) []float64 { return b.lu[i*(2*b.width+1):][:2*b.width+1] }

func (b *band) factorise(width int) preconditioner {
	if b.order == nil {
		b.order = interleave(b.family)
	}
	n := len(b.order)
	b.width, b.lu = width, slices.Grow(b.lu[:0], n*(2*width+1))[:n*(2*width+1)]
	b.probe()
	for i := range n {
		row := b.row(i)
		for j := max(width-i, 0); j < width; j++ {
			above := b.row(i - width + j)[width:]
			row[j] /= above[0]
			floats.AddScaled(row[j+1:][:width], -row[j], above[1:])
		}
		if i%1024 == 0 {
			b.linear.charge(1024 * float64(width*width))
		}
	}
	return b.solve
}

// probe finds with each product all the columns that are a band's breadth apart.
// Their signs are random, so what they add through totals nearly cancels.
func (b *band) probe() {
	l, random, breadth := b.linear, rand.NewPCG(1, 1), 2*b.width+1
	clear(b.lu)
	for first := range breadth {
		for j := first; j < len(b.order); j += breadth {
			l.unit[b.order[j]] = float64(random.Uint64()&2) - 1
		}
		l.times(l.whole, l.unit)
		for j := first; j < len(b.order); j += breadth {
			for i := max(j-b.width, 0); i < min(j+b.width+1, len(b.order)); i++ {
				b.row(i)[b.width+j-i] = l.unit[b.order[j]] * l.whole[b.order[i]]
			}
		}
		clear(l.unit)
	}
}

func (b *band) solve(v []float64) {
	for i, k := range b.order {
		row := b.row(i)
		for j := max(b.width-i, 0); j < b.width; j++ {
			v[k] -= row[j] * v[b.order[i-b.width+j]]
		}
	}
	for i, k := range slices.Backward(b.order) {
		row := b.row(i)[b.width:]
		for j := 1; j < min(len(row), len(b.order)-i); j++ {
			v[k] -= row[j] * v[b.order[i+j]]
		}
		v[k] /= row[0]
	}
	b.linear.charge(float64(len(b.lu)))
}

// interleave lists the entries of each region's first row, then of each one's second, and so on.
func interleave(family []game.Region) (order []int) {
	for i, more := 0, true; more; i++ {
		more = false
		for _, r := range family {
			each := r.Var.Size() / rows(r)
			for j := i * each; j < min((i+1)*each, r.Var.Size()); j++ {
				order, more = append(order, r.Offset+j), true
			}
		}
	}
	return order
}
