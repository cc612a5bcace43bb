package numeric

import (
	"math"
	"testing"
)

func TestKindsOfNumber(t *testing.T) {
	for _, test := range []struct {
		x             float64
		finite, whole bool
	}{
		{0, true, true}, {-3, true, true}, {2.5, true, false}, {5e-324, true, false}, {-math.MaxFloat64, true, true},
		{math.Inf(1), false, false}, {math.Inf(-1), false, false}, {math.NaN(), false, false},
	} {
		if Finite(test.x) != test.finite || AllFinite(1, test.x, -2) != test.finite || Whole(test.x) != test.whole {
			t.Errorf("%v: want finite %t and whole %t", test.x, test.finite, test.whole)
		}
	}
}

func TestPeak(t *testing.T) {
	if got := Peak([]float64{2, -7, 5}); got != 7 {
		t.Errorf("the peak is %v, want 7", got)
	}
	if got := Peak([]float64{math.NaN(), math.Inf(-1)}); !math.IsNaN(got) {
		t.Errorf("the peak is %v, want NaN", got)
	}
}
