package engine

import (
	"slices"

	"github.com/gamesh/gamesh/internal/engine/plan"
	"github.com/gamesh/gamesh/ir"
)

// rowsStage computes a sequential tensor, packing what is not row-major already.
type rowsStage struct {
	*plan.Rows
	out, body, key packed
	scratch        []float64
}

// packed is a row-major form of a place: the place itself, or a copy.
type packed struct {
	plan.Place
	memory, data []float64
	copied       bool
}

func (m *Machine) pack(at plan.Place) packed {
	p := packed{Place: at, memory: m.buffer(at.Buffer)[at.Base:]}
	size := ir.Size(at.Shape)
	if p.copied = !slices.Equal(at.Strides, ir.Strides(at.Shape)); p.copied {
		p.data = make([]float64, size)
	} else {
		p.data = p.memory[:size]
	}
	return p
}

func (p packed) refresh() {
	if p.copied {
		transfer(p.data, nil, p.memory, p.Strides, p.Shape)
	}
}

func (m *Machine) rowsStage(r *plan.Rows) *rowsStage {
	if m.rows[r] == nil {
		if m.rows == nil {
			m.rows = map[*plan.Rows]*rowsStage{}
		}
		m.rows[r] = m.newRowsStage(r)
	}
	return m.rows[r]
}

func (m *Machine) newRowsStage(r *plan.Rows) *rowsStage {
	s := &rowsStage{Rows: r, out: m.pack(r.Out), body: m.pack(r.Body)}
	if s.key = s.body; r.Tensor.Key != nil {
		s.key = m.pack(r.Key)
	}
	if r.Tensor.Op == ir.OpLevel {
		s.scratch = make([]float64, ir.Volume(r.Tensor.Over))
	}
	return s
}

func (s *rowsStage) run() {
	s.body.refresh()
	if s.Tensor.Key != nil {
		s.key.refresh()
	}
	s.Tensor.Rows(s.out.data, s.body.data, s.key.data, s.scratch)
	if s.out.copied {
		transfer(s.out.memory, s.out.Strides, s.out.data, nil, s.out.Shape)
	}
}
