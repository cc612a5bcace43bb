// Package wording writes numbers, shapes and entries as a script would, so that
// messages and results spell them alike, and users can type them back in.
package wording

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Rounded returns x to that many significant digits, or with -1 to as many as it
// takes to read back as x. Exponents are short, as in 1e-9.
func Rounded(x float64, digits int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case x == 0:
		return "0" // never −0
	}
	return shortExponent(strconv.FormatFloat(x, 'g', digits, 64))
}

// Value is Rounded for a message about a value: to enough digits to show a near
// miss, and too few to show rounding.
func Value(x float64) string { return Rounded(x, 10) }

// Number is Rounded for a result, whose size should be plain at a glance: a whole
// number below 1e9 is given in full, and any other below 1e6 has all its units.
func Number(x float64, digits int) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e9 {
		return strconv.Itoa(int(x))
	}
	text := Rounded(x, digits)
	_, exponent, _ := strings.Cut(text, "e")
	if power, _ := strconv.Atoi(exponent); power > 0 && power < 6 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return text
}

// Scientific returns a finite x with an exponent even where it needs none, as in 1e2.
func Scientific(x float64) string { return shortExponent(strconv.FormatFloat(x, 'e', -1, 64)) }

func shortExponent(number string) string {
	mantissa, exponent, found := strings.Cut(number, "e")
	if !found {
		return number
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}

// Count returns "1 index" or "2 indices".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Shape returns the lengths of an array as "20×6".
func Shape(shape []int) string { return join(shape, "×") }

// Entry returns what a script calls entry k, from 0 in row-major order, of an array.
func Entry(name string, shape []int, k int) string {
	if len(shape) == 0 {
		return name
	}
	index := make([]int, len(shape))
	for d := len(shape) - 1; d >= 0; d-- {
		index[d], k = k%shape[d]+1, k/shape[d]
	}
	return name + "[" + join(index, ", ") + "]"
}

func join(numbers []int, separator string) string {
	parts := make([]string, len(numbers))
	for k, n := range numbers {
		parts[k] = strconv.Itoa(n)
	}
	return strings.Join(parts, separator)
}
