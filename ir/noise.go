package ir

import "math"

// OpNoise draws its bits from Philox4x32 with a zero key (Salmon, Moraes, Dror
// and Shaw, SC 2011). It has no state and needs only 32-bit products, so vector
// code can give the same draws in any order.
const (
	PhiloxRounds      = 7
	PhiloxMultiplier0 = 0xD2511F53
	PhiloxMultiplier1 = 0xCD9E8D57
	PhiloxKeyStep0    = 0x9E3779B9
	PhiloxKeyStep1    = 0xBB67AE85
)

func noise(stream, counter float64) float64 {
	c, s := math.Float64bits(counter), math.Float64bits(stream)
	x0, x1, x2, x3 := uint32(c), uint32(c>>32), uint32(s), uint32(s>>32)
	for round := range uint32(PhiloxRounds) {
		p0, p1 := uint64(x0)*PhiloxMultiplier0, uint64(x2)*PhiloxMultiplier1
		x0, x1, x2, x3 = uint32(p1>>32)^x1^round*PhiloxKeyStep0, uint32(p1), uint32(p0>>32)^x3^round*PhiloxKeyStep1, uint32(p0)
	}
	// Box and Muller's transform, of two uniform numbers in (0, 1].
	uniform := func(high, low uint32) float64 {
		return 2 - math.Float64frombits((uint64(high)<<32|uint64(low))>>12|math.Float64bits(1))
	}
	return math.Sqrt(-2*math.Log(uniform(x0, x1))) * math.Cos(math.Pi*uniform(x2, x3))
}
