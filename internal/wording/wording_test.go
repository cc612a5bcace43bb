package wording

import (
	"math"
	"testing"
)

func TestWording(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Rounded(1234.5, 2), "1.2e3"},
		{Rounded(1e-9, -1), "1e-9"},
		{Rounded(-1e100, 4), "-1e100"},
		{Rounded(math.Copysign(0, -1), 4), "0"},
		{Rounded(math.Inf(-1), 4), "-inf"},
		{Number(math.NaN(), 4), "nan"},
		{Number(1234.4, 2), "1234"},
		{Number(123456789, 2), "123456789"},
		{Number(1234567.5, 2), "1.2e6"},
		{Number(123456.5, -1), "123456.5"},
		{Scientific(100), "1e2"},
		{Count(1, "index", "indices"), "1 index"},
		{Count(0, "index", "indices"), "0 indices"},
		{Shape([]int{20, 6}), "20×6"},
		{Entry("x", nil, 0), "x"},
		{Entry("A", []int{2, 3}, 3), "A[2, 1]"},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}
