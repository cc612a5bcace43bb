package lab

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

const (
	// mostLines is the largest array whose entries are drawn one by one.
	mostLines = 30
	// mostSorted is how many entries of a larger one its median is taken from.
	mostSorted = 2001
)

// line is a sequence of values, perhaps with a band around it.
type line struct{ y, lo, hi []float64 }

// addSpread adds the median of the values that are defined, with their 10th and
// 90th percentiles. It reorders them.
func (l *line) addSpread(values []float64) {
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	l.y, l.lo, l.hi = append(l.y, quantile(values, 0.5)), append(l.lo, quantile(values, 0.1)), append(l.hi, quantile(values, 0.9))
}

// quantile interpolates as R and NumPy do by default. Unlike gonum's, it takes infinities.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return undefined
	}
	whole, part := math.Modf(p * float64(len(sorted)-1))
	below := sorted[int(whole)]
	if part == 0 || math.IsInf(below, 0) {
		return below
	}
	return (1-part)*below + part*sorted[int(whole)+1]
}

// track is one formula along a run or a sweep: a line for each of its entries, or
// one line with a band for them all.
type track struct {
	shape []int
	lines []line
	bound bool
}

func newTrack(shape []int) *track {
	t := &track{shape: shape}
	if t.lines = make([]line, 1); !t.isCrowd() {
		t.lines = make([]line, ir.Size(shape))
	}
	return t
}

func (t *track) isCrowd() bool { return ir.Size(t.shape) > mostLines }

// add extends the track by a value that its shape covers.
func (t *track) add(v result.Value) {
	t.bound = t.bound || v.Bound
	if t.isCrowd() {
		t.lines[0].addSpread(someOf(v.Data))
		return
	}
	for k := range t.lines {
		t.lines[k].y = append(t.lines[k].y, undefined)
	}
	for k, x := range v.Data {
		y := t.lines[place(k, v.Shape, t.shape)].y
		y[len(y)-1] = x
	}
}

// someOf returns a copy of at most mostSorted entries, spread by the golden ratio
// so that they favour no column of a matrix.
func someOf(entries []float64) []float64 {
	if len(entries) <= mostSorted {
		return slices.Clone(entries)
	}
	some := make([]float64, mostSorted)
	for k := range some {
		_, share := math.Modf(float64(k) * math.Phi)
		some[k] = entries[int(share*float64(len(entries)))]
	}
	return some
}

// overSeeds returns the median of repetitions of a track, with their band. One that
// ended early keeps its last value: to drop it would hide the runs that converged.
func overSeeds(tracks []*track) *track {
	if len(tracks) == 1 {
		return tracks[0]
	}
	merged := newTrack(tracks[0].shape)
	values := make([]float64, len(tracks))
	for k := range merged.lines {
		length := 0
		for _, t := range tracks {
			length, merged.bound = max(length, len(t.lines[k].y)), merged.bound || t.bound
		}
		for i := range length {
			for j, t := range tracks {
				y := t.lines[k].y
				values[j] = y[min(i, len(y)-1)]
			}
			merged.lines[k].addSpread(values)
		}
	}
	return merged
}
