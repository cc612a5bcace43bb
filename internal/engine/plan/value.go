package plan

import (
	"encoding/binary"
	"math"

	"github.com/gamesh/gamesh/ir"
)

// kind says how a value gets its entries.
type kind uint8

const (
	constant   kind = iota
	count           // 0, 1, 2, …
	variable        // an ir.Var
	view            // an affine slice of source
	gather          // the entries of source at the offsets args[0]
	pointwise       // op of the arguments
	fold            // args[0] reduced by op over one more axis
	sequential      // tensor, of the body args[0] and any key args[1]
)

// value is an array whose axes are positions rather than names, so formulas
// that differ only in their axes' names are one value. No axis has length 1.
type value struct {
	id     int
	kind   kind
	op     ir.Op
	shape  []int
	args   []ref
	number float64 // of a constant
	over   []int   // the lengths of the reduced axes, which follow those of shape
	source *value
	index  []slice // of a view, for each axis of source
	fn     *ir.Func
	tensor *ir.Tensor

	varying bool // may change from step to step
	uses    int
	largest int  // entries of the largest array that it reads
	inline  bool // a fold short enough to unroll where it is used
	lane    int  // the axis that is contiguous when it is stored
	// pinned and awkward are the sets of axes along which it reads memory with
	// a stride: memory that can, if merely awkward, be transposed beforehand.
	pinned, awkward uint64
	margin          int // entries that views read beyond either end

	job   *job // if it is stored
	array *array
	home  *job // where it was first computed in passing
}

// ref is a value in the axes of whatever reads it.
type ref struct {
	*value
	at []int // for each axis of the value, the reader's axis
}

// slice is offset + Σ steps[k]·(position along axis k).
type slice struct {
	offset int
	steps  []int
}

// array is a value's place in memory.
type array struct {
	buffer, base int
	strides      []int
}

func (v *value) size() int { return ir.Size(v.shape) }

// leaf reports whether reading v takes no arithmetic.
func (v *value) leaf() bool { return v.kind <= view }

// foreign reports whether only Go can compute v.
func (v *value) foreign() bool { return v.kind == pointwise && v.op == ir.OpCall }

// oversize reports whether storing v would take far more memory than its
// inputs, as the body of a sum over all pairs would.
func (v *value) oversize() bool { return v.size() > max(1<<16, 2*v.largest) }

// appendKey extends a map key with whole numbers.
func appendKey(key []byte, numbers ...int) []byte {
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return append(key, 0xff, 0xff)
}

// intern returns the planner's one value equal to v.
func (p *planner) intern(v *value, identity int) *value {
	key := appendKey(nil, int(v.kind), int(v.op), int(math.Float64bits(v.number)), identity)
	key = appendKey(appendKey(key, v.shape...), v.over...)
	for _, arg := range v.args {
		key = appendKey(appendKey(key, arg.id), arg.at...)
	}
	for _, s := range v.index {
		key = appendKey(appendKey(key, s.offset), s.steps...)
	}
	if known := p.unique[string(key)]; known != nil {
		return known
	}
	p.unique[string(key)] = v
	v.id = len(p.values)
	p.values = append(p.values, v)
	for _, arg := range v.args {
		arg.uses++
		v.varying = v.varying || arg.varying
		v.largest = max(v.largest, arg.largest)
	}
	if v.source != nil {
		v.source.uses++
		v.varying = v.varying || v.source.varying
		v.largest = max(v.largest, v.source.size())
	}
	v.chooseLane()
	return v
}

// Folds this short are unrolled, as are this many positions of a loop's short axes.
const mostUnrolled = 16
