package native

import (
	"math"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/x86"
	"github.com/gamesh/gamesh/ir"
)

// recipe builds an operation from its arguments.
type recipe func(b *block, x []*value) *value

func direct(op *x86.Op) recipe { return func(b *block, x []*value) *value { return b.do(op, x...) } }
func fusing(f *x86.Fused) recipe {
	return func(b *block, x []*value) *value { return b.fuse(f, x...) }
}
func unary(f func(*block, *value) *value) recipe {
	return func(b *block, x []*value) *value { return f(b, x[0]) }
}

// recipes has every operation but the leaves and those that take or give a test.
var recipes = [loop.NumOps]recipe{
	ir.OpAdd: direct(x86.Add), ir.OpSub: direct(x86.Sub), ir.OpMul: direct(x86.Mul), ir.OpDiv: direct(x86.Div),
	ir.OpLower: direct(x86.Min), ir.OpUpper: direct(x86.Max), ir.OpSqrt: direct(x86.Sqrt),
	loop.OpMulAdd: fusing(x86.MulAdd), loop.OpMulSub: fusing(x86.MulSub), loop.OpNegMulAdd: fusing(x86.NegMulAdd),

	ir.OpMin:   func(b *block, x []*value) *value { return b.extremum(x86.Min, x[0], x[1]) },
	ir.OpMax:   func(b *block, x []*value) *value { return b.extremum(x86.Max, x[0], x[1]) },
	ir.OpPow:   func(b *block, x []*value) *value { return b.pow(x[0], x[1]) },
	ir.OpMod:   func(b *block, x []*value) *value { return b.mod(x[0], x[1]) },
	ir.OpNoise: func(b *block, x []*value) *value { return b.noise(x[0], x[1]) },
	ir.OpRsqrt: func(b *block, x []*value) *value { return b.set.rsqrt(b, x[0]) },
	ir.OpCeil:  func(b *block, x []*value) *value { return b.withImm(x86.Round, x86.Up, x[0]) },

	ir.OpNeg: unary((*block).neg), ir.OpAbs: unary((*block).abs), ir.OpSign: unary((*block).sign),
	ir.OpFloor: unary((*block).floor), ir.OpExp: unary((*block).exp), ir.OpLog: unary((*block).log),
	ir.OpLog1p: unary((*block).log1p), ir.OpSin: unary((*block).sin), ir.OpCos: unary((*block).cos),
	ir.OpTan: unary((*block).tan), ir.OpTanh: unary((*block).tanh), ir.OpAtan: unary((*block).atan),
	ir.OpSigmoid: unary((*block).sigmoid), ir.OpSoftplus: unary((*block).softplus), ir.OpXlogx: unary((*block).xlogx),
}

const signBit = 1 << 63

func (b *block) neg(x *value) *value    { return b.do(x86.Xor, x, b.word(signBit)) }
func (b *block) abs(x *value) *value    { return b.do(x86.And, x, b.word(signBit-1)) }
func (b *block) signOf(x *value) *value { return b.do(x86.And, x, b.word(signBit)) }
func (b *block) floor(x *value) *value  { return b.withImm(x86.Round, x86.Down, x) }
func (b *block) infinity() *value       { return b.number(math.Inf(1)) }

// clip leaves a NaN as it is.
func (b *block) clip(x *value, lo, hi float64) *value {
	return b.do(x86.Min, b.number(hi), b.do(x86.Max, b.number(lo), x))
}

// extremum is NaN if either argument is. The instruction alone gives its second
// argument then, which is enough when the first is a constant.
func (b *block) extremum(op *x86.Op, x, y *value) *value {
	if x.home != nil && x != b.number(math.NaN()) {
		return b.do(op, x, y)
	}
	return b.choose(isNaN(x), x, b.do(op, x, y))
}

func (b *block) sign(x *value) *value {
	return b.choose(less(b.number(0), b.abs(x)), b.do(x86.Or, b.signOf(x), b.number(1)), x)
}

// mod is exact while the quotient is below 2^53.
func (b *block) mod(x, y *value) *value {
	zero, quotient := b.number(0), b.floor(b.div(x, y))
	r := b.choose(equal(quotient, zero), x, b.negMulAdd(quotient, y, x))
	// The quotient may have been rounded up to a whole number.
	return b.choose(less(b.do(x86.Xor, r, b.signOf(y)), zero), b.add(r, y), r)
}

// polynomial evaluates Σ coefficient(k)·x^k for k below n, by Estrin's scheme,
// whose chain of dependent steps is short.
func (b *block) polynomial(x *value, n int, coefficient func(k int) float64) *value {
	var part func(first, span int) *value
	powers := map[int]*value{1: x}
	for span := 2; span < n; span *= 2 {
		powers[span] = b.mul(powers[span/2], powers[span/2])
	}
	part = func(first, span int) *value {
		switch half := span / 2; {
		case span == 1:
			return b.number(coefficient(first))
		case first+half >= n:
			return part(first, half)
		default:
			return b.mulAdd(part(first+half, half), powers[half], part(first, half))
		}
	}
	return part(0, 1<<len(powers))
}

func factorial(n int) float64 { return math.Round(math.Gamma(float64(n + 1))) }

func alternating(k int) float64 { return float64(1 - 2*(k%2)) }

// ln2High has 21 zero bits at its end, so its product with an exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// expParts writes e^(x + low) as 2·scale·(1 + excess), with scale a power of two.
// Scale is 0 where the result would not be a normal number.
func (b *block) expParts(x, low *value) (scale, excess *value) {
	// Adding this rounds to a whole n, and leaves n−1's biased exponent in the low bits.
	const rounder = 0x1.8p52 + 1022
	x = b.clip(x, -708.4, 710)
	shifted := b.mulAdd(x, b.number(math.Log2E), b.number(rounder))
	n := b.sub(shifted, b.number(rounder))
	r := b.negMulAdd(n, b.number(ln2Low), b.negMulAdd(n, b.number(ln2High), x))
	if low != nil {
		r = b.add(r, low)
	}
	tail := b.polynomial(r, 12, func(k int) float64 { return 1 / factorial(k+2) })
	return b.withImm(x86.ShiftLeft, 52, shifted), b.mulAdd(b.mul(r, r), tail, r)
}

func (b *block) exp(x *value) *value { return b.expSum(x, nil) }

func (b *block) expSum(x, low *value) *value {
	scale, excess := b.expParts(x, low)
	return b.mul(scale, b.mulAdd(excess, b.number(2), b.number(2)))
}

// logParts writes a positive finite x as 2^k·(1 + f), with 1 + f within a factor
// √2 of 1. Then log(1 + f) = 2·atanh(s) = 2s + s·tail, for s = f/(2 + f).
func (b *block) logParts(x *value) (k, f, s, tail *value) {
	const lift, mantissa = 54, 1<<52 - 1
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	denormal := less(x, b.number(0x1p-1022))
	x = b.choose(denormal, b.mul(x, b.number(1<<lift)), x)
	moved := b.do(x86.AddInt, x, b.word(math.Float64bits(1)-rootHalf))
	exponent := b.do(x86.Or, b.withImm(x86.ShiftRight, 52, moved), b.number(0x1p52))
	k = b.sub(exponent, b.choose(denormal, b.number(0x1p52+1023+lift), b.number(0x1p52+1023)))
	f = b.sub(b.do(x86.AddInt, b.do(x86.And, moved, b.word(mantissa)), b.word(rootHalf)), b.number(1))
	s = b.div(f, b.add(f, b.number(2)))
	z := b.mul(s, s)
	return k, f, s, b.mul(z, b.polynomial(z, 10, func(k int) float64 { return 2 / float64(2*k+3) }))
}

// logEdges replaces a logarithm where x is not positive and finite.
func (b *block) logEdges(x, log *value) *value {
	zero := b.number(0)
	edge := b.choose(equal(x, zero), b.number(math.Inf(-1)), b.number(math.NaN()))
	return b.choose(less(zero, x), b.choose(less(x, b.infinity()), log, x), edge)
}

func (b *block) log(x *value) *value {
	k, f, s, tail := b.logParts(x)
	// 2s = f − s·f keeps the rounding of s out of the leading term.
	small := b.mulAdd(s, b.sub(tail, f), b.mul(k, b.number(ln2Low)))
	return b.logEdges(x, b.mulAdd(k, b.number(ln2High), b.add(f, small)))
}

func (b *block) log1p(x *value) *value {
	u := b.add(x, b.number(1))
	lost := b.div(b.sub(x, b.sub(u, b.number(1))), u)
	return b.add(b.log(u), b.choose(isNaN(lost), b.number(0), lost))
}

// pow carries the logarithm in two parts, since exp magnifies its error.
func (b *block) pow(x, y *value) *value {
	zero, one, two, size := b.number(0), b.number(1), b.number(2), b.abs(x)
	k, f, s, tail := b.logParts(size)
	// What s lacks is (f − s·(2 + f))/(2 + f), and 1/(2 + f) = (1 − s)/2.
	residue := b.negMulAdd(s, f, b.negMulAdd(s, two, f))
	small := b.mulAdd(s, tail, b.mulAdd(k, b.number(ln2Low), b.negMulAdd(residue, s, residue)))
	whole := b.mul(k, b.number(ln2High))
	lead := b.mulAdd(s, two, whole)
	small = b.add(small, b.mulAdd(s, two, b.sub(whole, lead)))
	high := b.add(lead, small)
	low := b.add(b.sub(lead, high), small)

	product := b.mul(y, b.logEdges(size, high))
	correction := b.mulAdd(y, low, b.mulSub(y, high, product))
	power := b.expSum(product, b.choose(less(b.abs(product), b.number(1000)), correction, zero))
	power = b.choose(equal(size, one), b.choose(isNaN(y), b.choose(equal(x, one), one, y), one), power)

	half := b.mul(y, b.number(0.5))
	odd := b.choose(equal(b.sub(half, b.floor(half)), b.number(0.5)), b.signOf(x), zero)
	fractional := b.choose(less(x, zero), b.choose(less(size, b.infinity()), b.number(math.NaN()), power), power)
	power = b.choose(equal(b.floor(y), y), b.do(x86.Xor, power, odd), fractional)
	return b.choose(equal(y, zero), one, power)
}

func (b *block) tanh(x *value) *value {
	const saturated = 20
	two := b.number(2)
	scale, excess := b.expParts(b.mul(two, b.do(x86.Min, b.number(saturated), b.abs(x))), nil)
	scale = b.mul(scale, two)
	expm1 := b.mulAdd(scale, excess, b.sub(scale, b.number(1)))
	return b.do(x86.Or, b.div(expm1, b.add(expm1, two)), b.signOf(x))
}

// decay returns e^−|x|, which cannot overflow.
func (b *block) decay(x *value) *value { return b.exp(b.do(x86.Or, x, b.word(signBit))) }

func (b *block) sigmoid(x *value) *value {
	one, e := b.number(1), b.decay(x)
	return b.div(b.choose(lessEq(b.number(0), x), one, e), b.add(one, e))
}

func (b *block) softplus(x *value) *value {
	return b.add(b.do(x86.Max, b.number(0), x), b.log1p(b.decay(x)))
}

func (b *block) xlogx(x *value) *value {
	return b.choose(equal(x, b.number(0)), b.number(0), b.mul(x, b.log(x)))
}

// quarterTurns returns the sine and cosine of r, and q, where x = q·π/2 + r. It
// is accurate for |x| up to 1e15, where neighbouring floats are an eighth apart.
func (b *block) quarterTurns(x *value) (q, sin, cos *value) {
	const (
		high   = 0x1.921fb54442d18p0
		middle = 0x1.1a62633145c07p-54
		low    = math.Pi/2 - high - middle
	)
	q = b.withImm(x86.Round, x86.Nearest, b.mul(x, b.number(2/math.Pi)))
	r := b.negMulAdd(q, b.number(low), b.negMulAdd(q, b.number(middle), b.negMulAdd(q, b.number(high), x)))
	r = b.clip(r, -1, 1)
	z := b.mul(r, r)
	sin = b.mulAdd(b.mul(r, z), b.polynomial(z, 8, func(k int) float64 { return -alternating(k) / factorial(2*k+3) }), r)
	cos = b.mulAdd(z, b.polynomial(z, 8, func(k int) float64 { return -alternating(k) / factorial(2*k+2) }), b.number(1))
	return q, sin, cos
}

// bitOf moves one bit of a whole number below 2^51 into the sign.
func (b *block) bitOf(whole *value, bit uint8) *value {
	return b.signOf(b.withImm(x86.ShiftLeft, 63-bit, b.add(whole, b.number(0x1.8p52))))
}

func (b *block) isOdd(whole *value) test {
	return less(b.do(x86.Or, b.bitOf(whole, 0), b.number(1)), b.number(0))
}

func (b *block) turned(q, sin, cos *value) *value {
	return b.do(x86.Xor, b.choose(b.isOdd(q), cos, sin), b.bitOf(q, 1))
}

func (b *block) sin(x *value) *value { return b.turned(b.quarterTurns(x)) }

func (b *block) cos(x *value) *value {
	q, sin, cos := b.quarterTurns(x)
	return b.turned(b.add(q, b.number(1)), sin, cos)
}

func (b *block) tan(x *value) *value {
	q, sin, cos := b.quarterTurns(x)
	odd := b.isOdd(q)
	return b.div(b.choose(odd, b.neg(cos), sin), b.choose(odd, sin, cos))
}

// atan turns its argument by an eighth or a quarter, to below tan(π/8).
func (b *block) atan(x *value) *value {
	one, size := b.number(1), b.abs(x)
	eighth, quarter := less(b.number(math.Sqrt2-1), size), less(b.number(math.Sqrt2+1), size)
	pick := func(none, some, most *value) *value { return b.choose(quarter, most, b.choose(eighth, some, none)) }
	r := b.div(pick(size, b.sub(size, one), b.number(-1)), pick(one, b.add(size, one), size))
	z := b.mul(r, r)
	angle := b.mulAdd(b.mul(r, z), b.polynomial(z, 20, func(k int) float64 { return -alternating(k) / float64(2*k+3) }), r)
	return b.do(x86.Or, b.add(pick(b.number(0), b.number(math.Pi/4), b.number(math.Pi/2)), angle), b.signOf(x))
}

// noise follows ir's definition. Each 32-bit word is the low half of a lane.
func (b *block) noise(stream, counter *value) *value {
	high := func(v *value) *value { return b.withImm(x86.ShiftRight, 32, v) }
	mix := func(product, word *value, key uint32) *value {
		return b.do(x86.Xor, high(product), b.do(x86.Xor, word, b.word(uint64(key))))
	}
	x0, x1, x2, x3 := counter, high(counter), stream, high(stream)
	for round := range uint32(ir.PhiloxRounds) {
		p0, p1 := b.do(x86.MulInt, x0, b.word(ir.PhiloxMultiplier0)), b.do(x86.MulInt, x2, b.word(ir.PhiloxMultiplier1))
		x0, x1, x2, x3 = mix(p1, x1, round*ir.PhiloxKeyStep0), p1, mix(p0, x3, round*ir.PhiloxKeyStep1), p0
	}
	uniform := func(upper, lower *value) *value {
		joined := b.do(x86.Or, b.withImm(x86.ShiftLeft, 32, upper), b.do(x86.And, lower, b.word(math.MaxUint32)))
		return b.sub(b.number(2), b.do(x86.Or, b.withImm(x86.ShiftRight, 12, joined), b.number(1)))
	}
	radius := b.do(x86.Sqrt, b.mul(b.number(-2), b.log(uniform(x0, x1))))
	return b.mul(radius, b.cos(b.mul(b.number(math.Pi), uniform(x2, x3))))
}

// across folds a vector's lanes together, and leaves the result in all of them.
func (b *block) across(op ir.Op, v *value) *value {
	const swapOuter, swapPairs = 0x4e, 0x55
	combine := func(other *value) { v = recipes[op](b, []*value{v, other}) }
	if b.set.lanes() == 8 {
		combine(b.withImm(x86.SwapBlocks, swapOuter, v, v))
	}
	combine(b.withImm(x86.SwapHalves, swapOuter, v))
	combine(b.withImm(x86.SwapPairs, swapPairs, v))
	return v
}

// keep replaces all but the first n lanes by op's identity.
func (b *block) keep(op ir.Op, n int, v *value) *value {
	identity := math.Float64bits(op.Identity())
	switch op {
	case ir.OpUpper:
		return b.do(x86.Min, v, b.split(n, identity^signBit, identity))
	case ir.OpLower:
		return b.do(x86.Max, v, b.split(n, identity^signBit, identity))
	}
	if v = b.do(x86.And, v, b.split(n, math.MaxUint64, 0)); identity != 0 {
		v = b.do(x86.Or, v, b.split(n, 0, identity))
	}
	return v
}
