package report

import (
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// Significant digits in printed values, and in summaries and tables.
const (
	printDigits   = 8
	summaryDigits = 4
)

// entry returns the k-th entry of v.
func entry(v result.Value, k, digits int) string {
	switch v.Type {
	case result.Condition:
		return strconv.FormatBool(v.Data[k] != 0)
	case result.StatusCode:
		return result.Status(v.Data[k]).String()
	}
	return wording.Number(v.Data[k], digits)
}

// Abridged returns v on one line, with at most that many entries along each axis.
func Abridged(v result.Value, digits, most int) string {
	if v.Bound {
		v.Bound = false
		return "≤ " + Abridged(v, digits, most)
	}
	if len(v.Shape) == 0 {
		return entry(v, 0, digits)
	}
	var parts []string
	for _, k := range shown(v.Shape[0], most) {
		if k == elided {
			parts = append(parts, ellipsis)
		} else {
			parts = append(parts, Abridged(slice(v, k), digits, max(most/2, 2)))
		}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

const (
	elided   = -1
	ellipsis = "..."
)

// shown returns the positions to show out of n: all of them, or the first and
// last few with elided between.
func shown(n, most int) []int {
	var positions []int
	for k := 0; k < n; k++ {
		if n > most && k == (most+1)/2 {
			positions = append(positions, elided)
			k = n - most/2 - 1
			continue
		}
		positions = append(positions, k)
	}
	return positions
}

// slice returns v[k], along the first axis.
func slice(v result.Value, k int) result.Value {
	size := len(v.Data) / v.Shape[0]
	v.Shape, v.Data = v.Shape[1:], v.Data[k*size:(k+1)*size]
	return v
}
