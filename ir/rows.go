package ir

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Sequential reports whether the tensor is computed by Rows, one row at a time,
// rather than entry by entry.
func (t *Tensor) Sequential() bool { return t.Kind > Fold || t.Op == OpLevel }

// Rows computes a sequential tensor from its body and any keys, which hold a
// value for each position of t.Domain(). All are row-major. An OpLevel overwrites
// scratch, which must have room for the positions of t.Over.
func (t *Tensor) Rows(out, body, keys, scratch []float64) {
	width := Volume(t.Over)
	rows := len(body) / width
	outWidth := len(out) / rows
	for r := range rows {
		t.row(out[r*outWidth:][:outWidth], body[r*width:][:width], keys[r*width:][:width], scratch)
	}
}

func (t *Tensor) row(out, body, keys, scratch []float64) {
	switch {
	case t.Kind == Fold:
		out[0] = Level(body, scratch)
	case t.Op == OpLevel:
		scatterLevel(out, body, keys, scratch)
	case t.Kind == Scatter:
		scatter(t.Op, out, body, keys)
	case t.Kind == Before:
		out[len(body)] = prefixes(t.Op, out, body)
	case t.Kind == After:
		total := t.Op.Identity()
		out[len(body)] = total
		for j := len(body) - 1; j >= 0; j-- {
			total = t.Op.combine(total, body[j])
			out[j] = total
		}
	default:
		prefixes(t.Op, out, body)
		total := t.Op.Identity()
		for j := len(body) - 1; j >= 0; j-- {
			out[j], total = t.Op.combine(out[j], total), t.Op.combine(total, body[j])
		}
	}
}

// combine is Apply for a reduction, with the commonest case inlined.
func (op Op) combine(a, b float64) float64 {
	if op == OpAdd {
		return a + b
	}
	return ops[op].apply(a, b, 0)
}

// prefixes sets each entry of out to the fold of those before it in body, and
// returns the fold of all.
func prefixes(op Op, out, body []float64) float64 {
	total := op.Identity()
	for j, v := range body {
		out[j], total = total, op.combine(total, v)
	}
	return total
}

func scatter(op Op, out, body, keys []float64) {
	identity := op.Identity()
	for p := range out {
		out[p] = identity
	}
	switch op {
	case OpAdd:
		scatterBy(out, body, keys, func(a, b float64) float64 { return a + b })
	case OpMax, OpUpper: // the built-in ones do not branch
		scatterBy(out, body, keys, func(a, b float64) float64 { return max(a, b) })
	case OpMin, OpLower:
		scatterBy(out, body, keys, func(a, b float64) float64 { return min(a, b) })
	default:
		scatterBy(out, body, keys, op.combine)
	}
}

// scatterBy is small enough to be inlined, and combine with it.
func scatterBy(out, body, keys []float64, combine func(a, b float64) float64) {
	for e, key := range keys {
		if p, ok := place(key, len(out)); ok {
			out[p] = combine(out[p], body[e])
		}
	}
}

// place converts a key to a position, if it is one.
func place(key float64, length int) (int, bool) {
	p := int(key)
	return p, uint(p) < uint(length) && float64(p) == key
}

// Level returns the τ for which Σ max(v − τ, 0) = 1, by Michelot's iteration:
// drop the entries below τ, recompute τ from the rest, and repeat. It overwrites
// scratch, which must be as long as v and may be v itself.
func Level(v, scratch []float64) float64 {
	// Neither the largest entry alone nor all together can give more than τ.
	peak, sum := math.Inf(-1), 0.0
	for _, a := range v {
		if sum += a; a > peak {
			peak = a
		}
	}
	tau := peak - 1
	if all := (sum - 1) / float64(len(v)); all > tau && all < peak {
		tau = all
	}
	for {
		kept := 0
		for _, a := range v {
			scratch[kept] = a
			if a > tau { // compiled without a branch, which would be unpredictable
				kept++
			}
		}
		next := (floats.Sum(scratch[:kept]) - 1) / float64(kept)
		if !(next > tau) {
			return tau
		}
		v, tau = scratch[:kept], next
	}
}

// scatterLevel sorts the body by key into scratch and levels each group.
func scatterLevel(out, body, keys, scratch []float64) {
	// out holds each group's count, then its next free place, then its level.
	clear(out)
	for _, key := range keys {
		if p, ok := place(key, len(out)); ok {
			out[p]++
		}
	}
	total := 0.0
	for p, count := range out {
		out[p], total = total, total+count
	}
	for e, key := range keys {
		if p, ok := place(key, len(out)); ok {
			scratch[int(out[p])] = body[e]
			out[p]++
		}
	}
	first := 0
	for p, end := range out {
		group := scratch[first:int(end)]
		out[p], first = Level(group, group), int(end)
	}
}
