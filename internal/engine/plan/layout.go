package plan

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

// largestTransposed is the largest constant worth a second, transposed copy.
const largestTransposed = 1 << 20

// chooseLane settles which axis of v is contiguous.
func (v *value) chooseLane() {
	pinned, awkward := v.argStrides()
	switch v.kind {
	case view:
		for k, stride := range v.viewStrides(stridesOf(v.source.shape, v.source.lane)) {
			if stride != 0 && stride != 1 {
				pinned |= 1 << k
			}
		}
	case variable, sequential:
		v.lane = naturalLane(v.shape)
		v.settle()
		return
	case fold:
		reduced := len(v.shape)
		domain := slices.Concat(v.shape, v.over)
		best, outer := bestLane(domain, pinned, awkward), bestLane(v.shape, pinned, awkward)
		// Across lanes a fold is slow, so it is worth a transposed copy to avoid.
		v.inline = v.over[0] <= mostUnrolled &&
			(best != reduced || outer >= 0 && pinned>>outer&1 == 0 && 2*v.shape[outer] >= v.over[0])
		if !v.inline {
			if v.lane = best; best == reduced {
				v.lane = naturalLane(v.shape)
			}
			v.settle()
			return
		}
	}
	own := uint64(1)<<len(v.shape) - 1
	v.pinned, v.awkward = pinned&own, awkward&own
	v.lane = bestLane(v.shape, pinned, awkward)
}

// settle records that v is read from memory, with v.lane contiguous.
func (v *value) settle() {
	v.largest = v.size()
	across := (uint64(1)<<len(v.shape) - 1) &^ (1 << max(v.lane, 0))
	if v.varying || v.size() > largestTransposed {
		v.pinned = across
	} else {
		v.awkward = across
	}
}

func (v *value) argStrides() (pinned, awkward uint64) {
	for _, arg := range v.args {
		for k, axis := range arg.at {
			pinned |= arg.pinned >> k & 1 << axis
			awkward |= arg.awkward >> k & 1 << axis
		}
	}
	return pinned, awkward
}

// viewStrides returns a view's strides, given its source's.
func (v *value) viewStrides(source []int) []int {
	strides := make([]int, len(v.shape))
	for d, s := range v.index {
		for k, step := range s.steps {
			strides[k] += step * source[d]
		}
	}
	return strides
}

func (v *value) viewOffset(source []int) int {
	offset := 0
	for d, s := range v.index {
		offset += s.offset * source[d]
	}
	return offset
}

// naturalLane keeps an array row-major unless its rows are short. It returns -1
// for a scalar.
func naturalLane(shape []int) int {
	const longRow = 32
	lane := len(shape) - 1
	for k := len(shape) - 2; k >= 0 && shape[len(shape)-1] < longRow; k-- {
		if shape[k] > shape[lane] {
			lane = k
		}
	}
	return lane
}

// bestLane returns the axis along which vectors cost least per entry, or -1.
func bestLane(shape []int, pinned, awkward uint64) int {
	best, least := -1, math.Inf(1)
	for k, n := range shape {
		cost := float64(padded(n)+loop.Width)/float64(n) + 8*float64(pinned>>k&1) + float64(awkward>>k&1)/4
		if cost <= least {
			best, least = k, cost
		}
	}
	return best
}

func padded(n int) int { return (n + loop.Width - 1) / loop.Width * loop.Width }

// stridesOf lays the lane axis innermost, padded, and the others row-major.
func stridesOf(shape []int, lane int) []int {
	strides := make([]int, len(shape))
	if lane < 0 {
		return strides
	}
	strides[lane] = 1
	next := padded(shape[lane])
	for k := len(shape) - 1; k >= 0; k-- {
		if k != lane {
			strides[k], next = next, ir.Size([]int{next, shape[k]})
		}
	}
	return strides
}

// extent returns how many entries that layout spans.
func extent(shape []int, lane int) int {
	if lane < 0 {
		return loop.Width
	}
	shape = slices.Clone(shape)
	shape[lane] = padded(shape[lane])
	return ir.Size(shape)
}

func (p *planner) newBuffer(length int) int {
	p.plan.Buffers = append(p.plan.Buffers, loop.Buffer{Len: length, Offset: loop.Apart})
	return len(p.plan.Buffers) - 1
}

func (p *planner) newArray(shape []int, lane, margin int) *array {
	margin = padded(margin)
	return &array{p.newBuffer(extent(shape, lane) + 2*margin), margin, stridesOf(shape, lane)}
}

// arrayOf returns the memory of a variable, a count or a stored value.
func (p *planner) arrayOf(v *value) *array {
	switch {
	case v.array != nil:
	case v.kind == count:
		v.array = &array{buffer: p.countBuffer(v.shape[0]), strides: []int{1}}
	default:
		v.array = p.newArray(v.shape, v.lane, v.margin)
	}
	return v.array
}

// countBuffer returns a buffer that holds 0, 1, 2, … up to at least n-1.
func (p *planner) countBuffer(n int) int {
	n = padded(n)
	if _, ok := p.counts[n]; !ok {
		p.counts[n] = p.newBuffer(n)
		p.plan.Counts = append(p.plan.Counts, p.counts[n])
	}
	return p.counts[n]
}
