// Package numeric holds the few tests on numbers that gonum's floats lacks.
package numeric

import "math"

// Epsilon is the distance from 1 to the next float64.
const Epsilon = 0x1p-52

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports whether every one of the values is finite.
func AllFinite(values ...float64) bool { return Finite(Peak(values)) }

// Whole reports whether x is a finite whole number.
func Whole(x float64) bool { return x == math.Trunc(x) && Finite(x) }

// Peak returns the largest size of any entry of x, or NaN if one is.
func Peak(x []float64) float64 {
	// Without their signs, floats are ordered as their bits are, NaN last.
	var peak uint64
	for _, v := range x {
		peak = max(peak, math.Float64bits(math.Abs(v)))
	}
	return math.Float64frombits(peak)
}

// Clip returns x limited to lo..hi. A NaN stays NaN.
func Clip(x, lo, hi float64) float64 {
	switch {
	case x < lo:
		return lo
	case x > hi:
		return hi
	}
	return x
}
