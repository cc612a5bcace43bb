package engine

import (
	"unsafe"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/ir"
)

const vectorBytes = loop.Width * 8

func misalignment(data []float64) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(data))) % vectorBytes / 8)
}

// allocate returns n zeros that start skip vectors past a vector boundary.
func allocate(n, skip int) []float64 {
	data := make([]float64, n+(skip+1)*loop.Width)
	return data[(loop.Width-misalignment(data))%loop.Width+skip*loop.Width:][:n:n]
}

// buffer returns a buffer, which it allocates when first needed.
func (m *Machine) buffer(number int) []float64 {
	if m.memory.Buffers[number] == nil {
		// Large allocations start on a page. Staggering them keeps arrays that
		// are read together out of each other's cache sets.
		m.memory.Buffers[number] = allocate(m.plan.Buffers[number].Len, number*5%64)
	}
	return m.memory.Buffers[number]
}

// Set copies a variable's entries, in row-major order, into the machine. It
// ignores a variable that the program does not use.
func (m *Machine) Set(v *ir.Var, data []float64) {
	at, used := m.plan.Vars[v]
	if !used {
		return
	}
	if m.shared[at.Buffer] {
		m.replace(at.Buffer, nil)
	}
	transfer(m.buffer(at.Buffer)[at.Base:], at.Strides, data[:v.Size()], nil, at.Shape)
	m.stale = m.stale || at.Constant
}

// Bind sets each variable of env. Large constants are shared rather than copied,
// so their entries must not change afterwards.
func (m *Machine) Bind(env ir.Env) {
	for v, data := range env {
		at := m.plan.Vars[v]
		if !at.Shareable || misalignment(data) != 0 {
			m.Set(v, data)
		} else if held := m.memory.Buffers[at.Buffer]; held == nil || &held[0] != &data[0] {
			m.replace(at.Buffer, data[:v.Size()])
		}
	}
}

func (m *Machine) replace(buffer int, shared []float64) {
	m.memory.Buffers[buffer], m.shared[buffer] = shared, shared != nil
	m.stale, m.team = true, nil
}

// Get copies a variable's entries into dst, in row-major order. A variable that
// the program does not use is all zeros.
func (m *Machine) Get(v *ir.Var, dst []float64) {
	if at, used := m.plan.Vars[v]; used {
		transfer(dst[:v.Size()], nil, m.buffer(at.Buffer)[at.Base:], at.Strides, at.Shape)
	} else {
		clear(dst[:v.Size()])
	}
}

// Entry returns the k-th entry of a variable, in row-major order.
func (m *Machine) Entry(v *ir.Var, k int) float64 {
	at, used := m.plan.Vars[v]
	if !used {
		return 0
	}
	offset := at.Base
	for d := len(at.Shape) - 1; d > 0; d-- {
		offset, k = offset+k%at.Shape[d]*at.Strides[d], k/at.Shape[d]
	}
	if len(at.Shape) > 0 {
		offset += k * at.Strides[0]
	}
	return m.buffer(at.Buffer)[offset]
}

// transfer copies an array between two layouts. Nil strides mean row-major.
func transfer(dst []float64, dstStrides []int, src []float64, srcStrides, shape []int) {
	if len(shape) == 0 {
		dst[0] = src[0]
		return
	}
	rest := ir.Size(shape[1:])
	to, from := rest, rest
	if dstStrides != nil {
		to, dstStrides = dstStrides[0], dstStrides[1:]
	}
	if srcStrides != nil {
		from, srcStrides = srcStrides[0], srcStrides[1:]
	}
	switch n := shape[0]; {
	case len(shape) == 2 && shape[1] <= loop.Width: // rows too short for a call each
		along, across := stride(dstStrides), stride(srcStrides)
		for k := range n {
			for j := range shape[1] {
				dst[k*to+j*along] = src[k*from+j*across]
			}
		}
	case len(shape) > 1:
		for k := range n {
			transfer(dst[k*to:], dstStrides, src[k*from:], srcStrides, shape[1:])
		}
	case to == 1 && from == 1:
		copy(dst[:n], src)
	default:
		for k := range n {
			dst[k*to] = src[k*from]
		}
	}
}

// stride returns the stride of a vector's layout.
func stride(strides []int) int {
	if strides == nil {
		return 1
	}
	return strides[0]
}
