package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// Scale lays one axis of a plot over the interval from 0 to 1, for the terminal
// and for picture files alike. Values that have no place on it, such as 0 on a
// logarithmic axis or an infinity, get a labelled slot of their own at one end.
type Scale struct {
	Ticks []Tick

	log      bool
	floor    float64 // on a logarithmic axis, what is below it counts as 0
	lo, hi   float64 // the range of the other values, after the logarithm
	from, to float64 // where lo and hi fall
}

// Tick is a labelled place on an axis.
type Tick struct {
	At    float64
	Label string
}

// slot is the share of an axis that is set apart for values beyond it.
const slot = 0.08

// Scales returns the scales of a plot, with at most about that many ticks.
func Scales(p *result.Plot, xTicks, yTicks int) (x, y Scale) {
	var xs, ys [][]float64
	for _, s := range p.Series {
		xs, ys = append(xs, s.X), append(ys, s.Y, s.Lo, s.Hi)
	}
	return newScale(xs, p.X.Log, 0, xTicks), newScale(ys, p.Y.Log, floor(p), yTicks)
}

// floor returns where a logarithmic axis of several curves ends: so far below their
// starts that it is all rounding. One that fell to 1e-300 would flatten the others.
func floor(p *result.Plot) float64 {
	const decades = 32
	least := math.Inf(1)
	for _, s := range p.Series {
		if k := slices.IndexFunc(s.Y, func(y float64) bool { return y > 0 }); k >= 0 {
			least = min(least, s.Y[k])
		}
	}
	if len(p.Series) < 2 || math.IsInf(least, 1) {
		return 0
	}
	return math.Pow10(int(math.Floor(math.Log10(least))) - decades)
}

func newScale(values [][]float64, log bool, floor float64, ticks int) Scale {
	s := Scale{log: log, floor: floor, lo: math.Inf(1), hi: math.Inf(-1), to: 1}
	least, most, floored := math.Inf(1), math.Inf(-1), false
	for _, list := range values {
		for _, v := range list {
			if math.IsNaN(v) {
				continue
			}
			least, most, floored = min(least, v), max(most, v), floored || v > 0 && v < floor
			if u := s.transform(v); !math.IsInf(u, 0) {
				s.lo, s.hi = min(s.lo, u), max(s.hi, u)
			}
		}
	}
	if s.lo > s.hi && log && least <= 0 {
		return newScale(values, false, 0, ticks)
	}
	if least <= most && math.IsInf(s.transform(least), -1) {
		s.from = slot
		s.Ticks = append(s.Ticks, Tick{0, s.lowLabel(least, floored)})
	}
	if math.IsInf(most, 1) {
		s.to = 1 - slot
		s.Ticks = append(s.Ticks, Tick{1, "inf"})
	}
	s.widen()
	s.addTicks(ticks)
	s.spellAlike()
	return s
}

func (s Scale) lowLabel(least float64, floored bool) string {
	switch {
	case !s.log:
		return "-inf"
	case floored:
		return "< " + tickLabel(s.floor, 1)
	case least < 0:
		return "≤ 0"
	}
	return "0"
}

func (s Scale) transform(v float64) float64 {
	if !s.log {
		return v
	}
	if v < s.floor {
		return math.Inf(-1)
	}
	fraction, exponent := math.Frexp(v) // math.Log10 is wrong for subnormal numbers
	return math.Log10(fraction) + float64(exponent)*math.Log10(2)
}

// widen gives a range too narrow for ticks some room.
func (s *Scale) widen() {
	if s.lo > s.hi {
		s.lo, s.hi = 0, 1
	}
	if size := max(math.Abs(s.lo), math.Abs(s.hi)); s.hi-s.lo <= max(1e-12*size, 1e-300) {
		room := 1.0
		if size > 1e-290 && !s.log {
			room = size / 10
		}
		s.lo, s.hi = max(s.lo-room, -math.MaxFloat64), min(s.hi+room, math.MaxFloat64)
	}
}

// At returns the place of a value, or NaN for NaN.
func (s Scale) At(v float64) float64 {
	u := s.transform(v)
	switch {
	case math.IsInf(u, -1):
		return 0
	case math.IsInf(u, 1):
		return 1
	}
	// Halving first keeps the differences finite.
	return s.from + (s.to-s.from)*(u/2-s.lo/2)/(s.hi/2-s.lo/2)
}

func (s *Scale) addTicks(most int) {
	lo, hi := s.lo, s.hi
	add := func(v float64, digits int) {
		if at := s.At(v); at >= s.from-1e-9 && at <= s.to+1e-9 {
			s.Ticks = append(s.Ticks, Tick{at, tickLabel(v, digits)})
		}
	}
	switch {
	case s.log && hi-lo >= 2:
		step := int(max(1, roundStep((hi-lo)/float64(most))))
		for k := int(math.Floor(lo/float64(step))) * step; float64(k) <= hi+1; k += step {
			if v := math.Pow10(k); v > 0 && !math.IsInf(v, 0) {
				add(v, 1)
			}
		}
		return
	case s.log && hi-lo >= 0.8:
		for k := int(math.Floor(lo)); float64(k) <= hi+1; k++ {
			for _, m := range []float64{1, 2, 5} {
				add(m*math.Pow10(k), 1)
			}
		}
		return
	case s.log:
		lo, hi = math.Pow(10, lo), min(math.Pow(10, hi), math.MaxFloat64)
	}
	step := roundStep(hi/float64(most) - lo/float64(most))
	for k := range most + 2 {
		if v := (math.Floor(lo/step) + float64(k)) * step; !math.IsInf(v, 0) {
			add(v, 14)
		}
	}
}

// spellAlike writes all ticks but 0 and 1 with an exponent, if any needs one.
func (s *Scale) spellAlike() {
	if !slices.ContainsFunc(s.Ticks, func(t Tick) bool { return strings.Contains(t.Label, "e") }) {
		return
	}
	for k, tick := range s.Ticks {
		if v, _ := strconv.ParseFloat(tick.Label, 64); v != 0 && v != 1 && !math.IsInf(v, 0) {
			s.Ticks[k].Label = wording.Scientific(v)
		}
	}
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= x*(1-1e-9) {
			return m * power
		}
	}
	return 10 * power
}

// tickLabel spells a round number briefly: 0.001 and 20000, but 1e-4 and 2e6.
func tickLabel(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	if size := math.Abs(v); size == 0 || size >= 1e-3 && size < 1e6 {
		return strconv.FormatFloat(v+0, 'f', -1, 64)
	}
	return wording.Scientific(v)
}
