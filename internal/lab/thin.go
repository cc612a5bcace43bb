package lab

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/result"
)

// buckets is about how many columns of a picture can be told apart.
const buckets = 400

// thinCurve keeps the lowest and the highest point of each narrow stretch of a
// curve, so that an oscillation too fast to see shows as a solid band.
func thinCurve(s result.Series, along []float64, logarithmic bool) result.Series {
	n := len(s.Y)
	if n <= 4*buckets {
		return s
	}
	place := func(k int) float64 {
		if logarithmic && along[0] > 0 {
			return math.Log(along[k])
		}
		return along[k]
	}
	width := (place(n-1) - place(0)) / buckets
	thin := result.Series{Label: s.Label, Group: s.Group}
	for from, to := 0, 1; from < n; from, to = to, to+1 {
		for to < n && place(to)-place(from) < width {
			to++
		}
		kept := extremes(s.Y, from, to)
		if from == 0 || to == n {
			kept = append(kept, from, to-1)
		}
		slices.Sort(kept)
		for _, k := range slices.Compact(kept) {
			thin.X, thin.Y = append(thin.X, s.X[k]), append(thin.Y, s.Y[k])
			if s.Lo != nil {
				thin.Lo = append(thin.Lo, s.Lo[extremes(s.Lo, from, to)[0]])
				thin.Hi = append(thin.Hi, s.Hi[extremes(s.Hi, from, to)[1]])
			}
		}
	}
	return thin
}

// extremes returns the places of the least and the greatest value in from..to-1.
func extremes(values []float64, from, to int) []int {
	least, most := from, from
	for k := from; k < to; k++ {
		if values[k] < values[least] || math.IsNaN(values[least]) {
			least = k
		}
		if values[k] > values[most] || math.IsNaN(values[most]) {
			most = k
		}
	}
	return []int{least, most}
}

// thinPath drops the points of a trajectory that add nothing to see. Across rounds
// that were not sampled it breaks the line, unless the step is short: a chord would
// show a way that play never took.
func thinPath(s result.Series, rounds []float64, logX, logY bool) result.Series {
	const short = 12 // cells
	xs, ys := cells(s.X, logX), cells(s.Y, logY)
	thin := result.Series{Label: s.Label, Group: s.Group}
	drawn := map[[4]int]bool{}
	last := -1 // the point that thin ends with
	add := func(k int, joined bool) {
		if !joined && last >= 0 {
			thin.X, thin.Y = append(thin.X, undefined), append(thin.Y, undefined)
		}
		thin.X, thin.Y, last = append(thin.X, s.X[k]), append(thin.Y, s.Y[k]), k
	}
	add(0, false)
	from := 0 // the latest point in another cell than the one before it
	for k := 1; k < len(xs); k++ {
		distance := max(xs[k]-xs[from], xs[from]-xs[k], ys[k]-ys[from], ys[from]-ys[k])
		if distance == 0 && k < len(xs)-1 {
			continue
		}
		joined := rounds[k] == rounds[k-1]+1 || distance <= short
		if !joined {
			from = k
		}
		if stroke := [4]int{xs[from], ys[from], xs[k], ys[k]}; !drawn[stroke] || k == len(xs)-1 {
			drawn[stroke] = true
			if joined && last != from {
				add(from, false)
			}
			add(k, joined)
		}
		from = k
	}
	return thin
}

// cells returns the column of a picture that each value would fall in.
func cells(values []float64, logarithmic bool) []int {
	values = slices.Clone(values)
	lo, hi := math.Inf(1), math.Inf(-1)
	for k, v := range values {
		if logarithmic {
			v = math.Log(v)
		}
		if values[k] = v / 2; !math.IsNaN(v - v) {
			lo, hi = min(lo, v/2), max(hi, v/2)
		}
	}
	columns := make([]int, len(values))
	for k, v := range values {
		if share := (v - lo) / (hi - lo); !math.IsNaN(share) {
			columns[k] = 1 + int(2*buckets*min(max(share, -1), 2))
		}
	}
	return columns
}
