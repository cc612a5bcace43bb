package analysis

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/result"
)

// quarters splits samples by the quarter of the run that they fall in.
func quarters(samples []play.Sample, rounds int) (q [4][]play.Sample) {
	for k := range q {
		n := sort.Search(len(samples), func(j int) bool { return 4*samples[j].Round > (k+1)*rounds })
		q[k], samples = samples[:n], samples[n:]
	}
	return q
}

// diverging reports whether the actions, now x, have grown tenfold in each of the
// last two quarters of the run, and a millionfold in all.
func diverging(run *play.Run, x []float64) bool {
	const growth, far = 10, 1e6
	bounded := !slices.ContainsFunc(run.Instance.Regions, func(r game.Region) bool { return !r.Bounded() })
	if numeric.Peak(x) <= far/growth || bounded {
		return false
	}
	peak := [4]float64{0: numeric.Peak(run.Instance.Start), 3: numeric.Peak(x)}
	for k, samples := range quarters(run.Peaks(), run.Rounds()) {
		if len(samples) == 0 {
			return false
		}
		for _, s := range samples {
			peak[k] = max(peak[k], s.X[0])
		}
	}
	return peak[2] > growth*peak[1] && peak[3] > growth*peak[2] && peak[3] > far*max(1, peak[0])
}

// cycling reports whether some entry keeps crossing its mean, and swings as widely
// in the last quarter of the run as in the second. Among many entries one may do
// that by chance while play closes in, so their swings together must not shrink,
// nor grow by much unless a fair share of them are steady.
func (s *Stats) cycling() bool {
	const fewestCrossings, narrowest, widest, visible = 20, 0.999, 1.1, 1e-6
	const shrunk, grown, fairShare = 0.95, 1.3, 0.25
	if s.run.Noise > 0 || s.run.Rounds() < 2*fewestCrossings {
		return false
	}
	samples := s.run.Samples()
	q := quarters(samples, s.run.Rounds())
	lastHalf, regions := samples[len(q[0])+len(q[1]):], s.run.Instance.Regions
	var swinging, steady, before, after float64
	for k, at := range s.run.Watched() {
		for at >= regions[0].Offset+regions[0].Var.Size() {
			regions = regions[1:]
		}
		r := &regions[0]
		lo, hi := extent(q[3], k)
		size := sets.Scale(max(-lo, hi), r.Lo.At(at-r.Offset), r.Hi.At(at-r.Offset))
		if r.Player.Role == game.Scripted || !(hi-lo > visible*size) || crossings(lastHalf, k) < fewestCrossings {
			continue
		}
		earlyLo, earlyHi := extent(q[1], k)
		if ratio := (hi - lo) / (earlyHi - earlyLo); narrowest <= ratio && ratio <= widest {
			steady++
		}
		swinging, before, after = swinging+1, before+earlyHi-earlyLo, after+hi-lo
	}
	return steady > 0 && after >= shrunk*before && (after <= grown*before || steady >= fairShare*swinging)
}

func extent(samples []play.Sample, k int) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, s := range samples {
		lo, hi = min(lo, s.X[k]), max(hi, s.X[k])
	}
	return lo, hi
}

// crossings counts how often entry k passes its mean.
func crossings(samples []play.Sample, k int) int {
	mean, count := 0.0, 0
	for _, s := range samples {
		mean += s.X[k] / float64(len(samples))
	}
	for j := 1; j < len(samples); j++ {
		if (samples[j-1].X[k] < mean) != (samples[j].X[k] < mean) {
			count++
		}
	}
	return count
}

// rate fits a law to the residual, which is now last.
func (s *Stats) rate(ctx context.Context, last float64) (result.Rate, error) {
	if s.run.Instance.Game.Varies() {
		return result.Rate{}, nil
	}
	var rounds, logs []float64
	add := func(round int, residual float64) {
		if residual > 0 && numeric.Finite(residual) {
			rounds, logs = append(rounds, float64(round)), append(logs, math.Log(residual))
		}
	}
	samples, moving := s.rateSamples()
	for _, sample := range samples {
		p := s.judge.At(sample.X, sample.Round)
		residual, err := p.Residual(ctx)
		p.forget()
		p.discard(p.x)
		if err != nil {
			return result.Rate{}, err
		}
		add(sample.Round, residual)
	}
	if moving {
		add(s.run.Rounds(), last)
	}
	return fitRate(rounds, logs), nil
}

// rateSamples returns some whole actions from the later three quarters of the
// time that play was moving by a fair share of the tolerance, and whether it still is.
func (s *Stats) rateSamples() (chosen []play.Sample, moving bool) {
	const fewestRounds, most, mostOfLarge, share = 16, 16, 3, 0.1
	last := s.run.Peek()
	samples, limit := s.run.Samples(), most
	if len(samples) == 0 || len(samples[0].X) < len(last) {
		samples, limit = s.run.Snapshots(), mostOfLarge
	}
	samples = slices.DeleteFunc(samples, func(sample play.Sample) bool { return sample.Round == s.run.Rounds() })
	still := share * s.judge.tol * numeric.Peak(last)
	end := len(samples)
	for end > 0 && floats.Distance(samples[end-1].X, last, math.Inf(1)) <= still {
		end--
	}
	if end == 0 || samples[end-1].Round < fewestRounds {
		return nil, false
	}
	first := min(end/4, max(end-limit, 0))
	count := min(limit, end-first)
	for k := range count {
		chosen = append(chosen, samples[end-1-(count-1-k)*(end-first)/count])
	}
	return chosen, end == len(samples)
}

// fitRate picks whichever of c·q^t and c·t^a fits the residuals better. There is
// no trend if the fit changes by less than the residuals scatter about it.
func fitRate(rounds, logs []float64) result.Rate {
	const fewestPoints, leastChange, steepest = 3, 1e-6, 20
	if len(rounds) < fewestPoints {
		return result.Rate{}
	}
	fit := func(x []float64) (slope, change, scatter float64) {
		intercept, slope := stat.LinearRegression(x, logs, nil, false)
		for k := range x {
			off := logs[k] - intercept - slope*x[k]
			scatter += off * off / float64(len(x)-2)
		}
		return slope, math.Abs(slope * (x[len(x)-1] - x[0])), math.Sqrt(scatter)
	}
	logRounds := make([]float64, len(rounds))
	for k, t := range rounds {
		logRounds[k] = math.Log(t)
	}
	slope, change, scatter := fit(rounds)
	rate := result.Rate{Law: result.Geometric, Value: math.Exp(slope)}
	if exponent, powerChange, powerScatter := fit(logRounds); powerScatter < scatter && math.Abs(exponent) < steepest {
		rate, change, scatter = result.Rate{Law: result.Power, Value: exponent}, powerChange, powerScatter
	}
	if !(change > 2*scatter+leastChange) {
		return result.Rate{Law: result.Flat}
	}
	return rate
}
