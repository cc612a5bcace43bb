package prove

import (
	"math"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
)

// Interval holds the numbers from Lo to Hi. An infinite end means no bound.
type Interval struct{ Lo, Hi float64 }

// reals returns the interval that holds every number.
func reals() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Hull returns the least interval that holds the values, NaNs apart. If that
// leaves none, it is all the reals.
func Hull(values []float64) Interval {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < lo {
			lo = v
		}
		if v > hi {
			hi = v
		}
	}
	return between(lo, hi)
}

// between returns lo..hi, or all the reals if that is no interval.
func between(lo, hi float64) Interval {
	if !(lo <= hi) {
		return reals()
	}
	return Interval{lo, hi}
}

func point(v float64) Interval { return between(v, v) }

func span(a, b float64) Interval { return between(min(a, b), max(a, b)) }

func (a Interval) holds(v float64) bool { return a.Lo <= v && v <= a.Hi }

func (a Interval) isPoint() bool { return a.Lo == a.Hi }

// sign returns 1 if a has no negative number, else −1 if it has no positive one, else 0.
func (a Interval) sign() float64 {
	switch {
	case a.Lo >= 0:
		return 1
	case a.Hi <= 0:
		return -1
	}
	return 0
}

func (a Interval) join(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

// from returns the part of a that is at least lo.
func (a Interval) from(lo float64) Interval { return Interval{max(a.Lo, lo), max(a.Hi, lo)} }

func (a Interval) neg() Interval { return Interval{-a.Hi, -a.Lo} }

func (a Interval) add(b Interval) Interval { return between(a.Lo+b.Lo, a.Hi+b.Hi) }

func (a Interval) mul(b Interval) Interval {
	// An infinite end is never attained, so 0 times it is 0.
	times := func(x, y float64) float64 {
		if x == 0 || y == 0 {
			return 0
		}
		return x * y
	}
	return span(times(a.Lo, b.Lo), times(a.Lo, b.Hi)).join(span(times(a.Hi, b.Lo), times(a.Hi, b.Hi)))
}

func (a Interval) scale(c float64) Interval { return a.mul(point(c)) }

func (a Interval) div(b Interval) Interval {
	if a.isPoint() && b.isPoint() {
		return point(a.Lo / b.Lo)
	}
	return a.mul(b.pow(point(-1)))
}

func (a Interval) abs() Interval {
	return Interval{max(a.Lo, -a.Hi, 0), max(-a.Lo, a.Hi)}
}

func (a Interval) pow(e Interval) Interval {
	size := func(base Interval) Interval {
		lo, hi := math.Abs(base.Lo), math.Abs(base.Hi) // never −0
		return span(math.Pow(lo, e.Lo), math.Pow(lo, e.Hi)).join(span(math.Pow(hi, e.Lo), math.Pow(hi, e.Hi)))
	}
	switch {
	case a.Lo >= 0:
		return size(a)
	case !e.isPoint():
		return reals()
	case !numeric.Whole(e.Lo):
		return size(a.from(0))
	case math.Mod(e.Lo, 2) == 0:
		return size(a.abs())
	case a.Hi <= 0:
		return size(a.neg()).neg()
	}
	return size(a.from(0)).join(size(a.neg().from(0)).neg())
}

// rising lists the functions that never fall, each with the start of its domain.
var rising = map[ir.Op]float64{
	ir.OpSqrt: 0, ir.OpNorm: 0, ir.OpLog: 0, ir.OpLog1p: -1,
	ir.OpExp: math.Inf(-1), ir.OpTanh: math.Inf(-1), ir.OpAtan: math.Inf(-1),
	ir.OpFloor: math.Inf(-1), ir.OpCeil: math.Inf(-1), ir.OpSign: math.Inf(-1),
	ir.OpSigmoid: math.Inf(-1), ir.OpSoftplus: math.Inf(-1), ir.OpGiven: math.Inf(-1), ir.OpDetach: math.Inf(-1),
}

// apply bounds an entry-by-entry operation of one or two arguments.
func apply(op ir.Op, a, b Interval) Interval {
	ends := func(a, b Interval) Interval { return span(op.Apply(a.Lo, b.Lo, 0), op.Apply(a.Hi, b.Hi, 0)) }
	if start, ok := rising[op]; ok {
		return ends(a.from(start), b)
	}
	switch op {
	case ir.OpNeg:
		return a.neg()
	case ir.OpAdd, ir.OpMin, ir.OpMax, ir.OpLower, ir.OpUpper:
		return ends(a, b)
	case ir.OpSub:
		return a.add(b.neg())
	case ir.OpMul:
		return a.mul(b)
	case ir.OpDiv:
		return a.div(b)
	case ir.OpPow:
		return a.pow(b)
	case ir.OpRsqrt:
		return a.pow(point(-0.5))
	case ir.OpMod:
		return b.join(point(0))
	case ir.OpAbs:
		return a.abs()
	case ir.OpSin:
		return withTurns(ends(a, b), a, math.Pi/2)
	case ir.OpCos:
		return withTurns(ends(a, b), a, 0)
	case ir.OpXlogx:
		a = a.from(0)
		if a.holds(1 / math.E) {
			return ends(a, b).join(point(-1 / math.E))
		}
		return ends(a, b)
	}
	if op.IsCondition() {
		return Interval{0, 1}
	}
	return reals()
}

// withTurns extends a wave's values at the ends of a by the crests and troughs inside it.
func withTurns(ends, a Interval, crest float64) Interval {
	const exactBelow = 1e6
	if a.abs().Hi > exactBelow {
		return Interval{-1, 1}
	}
	reaches := func(phase float64) bool {
		return phase+2*math.Pi*math.Ceil((a.Lo-phase)/(2*math.Pi)) <= a.Hi
	}
	if reaches(crest) {
		ends.Hi = 1
	}
	if reaches(crest + math.Pi) {
		ends.Lo = -1
	}
	return ends
}
