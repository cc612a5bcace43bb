package prove

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gamesh/gamesh/autodiff"
	"github.com/gamesh/gamesh/ir"
)

// DenseLimit is the most rows of a matrix that is factorised, which cannot be
// interrupted and takes some tens of milliseconds at that size.
const DenseLimit = 600

// byHessian judges a quadratic whose Hessian depends on parameters alone.
func (c *curvature) byHessian(n *ir.Node, bend float64) bool {
	const mostOperations = 3e7
	l, size, members := c.loss, c.loss.dimension(), 1
	if l.member != nil {
		members = l.member.Len
	}
	loose := slices.ContainsFunc(n.Axes, func(a *ir.Axis) bool { return a != l.member })
	if c.degree(n) != 2 || loose || size > DenseLimit || c.attempts == 0 {
		return false
	}
	c.attempts--
	var blocks [][]float64
	for _, block := range l.hessian(n) {
		if c.open(block.Body) || ir.Cost(block.Body)+float64(members*size*size) > mostOperations {
			return false
		}
		values, err := ir.Eval(c.ctx, c.env, block)
		if err != nil {
			return false
		}
		blocks = append(blocks, values)
	}
	simplices, h, last := c.simplices(), make([]float64, size*size), []float64(nil)
	for member := range members {
		l.assemble(h, blocks, member, bend)
		if !slices.Equal(h, last) && (c.ctx.Err() != nil || !Semidefinite(h, size, simplices)) {
			return false
		}
		last = append(last[:0], h...)
	}
	return true
}

// hessian returns the blocks of n's Hessian, for each pair of variables in turn.
// A block's axes are those of the first variable and of one row of the second.
func (l *Loss) hessian(n *ir.Node) []ir.Array {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hessians[n] != nil {
		return l.hessians[n]
	}
	g := l.g
	for _, v := range l.own {
		target := autodiff.Target{Var: v, Axes: g.NewAxes(v.Shape)}
		if l.member != nil {
			target.Axes[0] = l.member
			target.Owner = map[*ir.Axis]*ir.Node{l.member: g.Iota(l.member)}
		}
		gradient := autodiff.Gradient(g, n, target)
		for _, w := range l.own {
			entry, column := g.NewAxes(w.Shape), g.NewAxes(l.rowShape(w))
			unit := g.Const(1)
			for k, axis := range entry[len(entry)-len(column):] {
				unit = g.And(unit, g.Equal(g.Iota(axis), g.Iota(column[k])))
			}
			along := autodiff.Directional(g, map[*ir.Var]ir.Array{w: {Axes: entry, Body: unit}})
			l.hessians[n] = append(l.hessians[n], ir.Array{Axes: slices.Concat(target.Axes, column), Body: along(gradient)})
		}
	}
	return l.hessians[n]
}

// assemble fills h with a multiple of one member's Hessian.
func (l *Loss) assemble(h []float64, blocks [][]float64, member int, scale float64) {
	at := 0
	for k, v := range l.own {
		rows := ir.Size(l.rowShape(v))
		for row := range rows {
			for j, w := range l.own {
				width := ir.Size(l.rowShape(w))
				for _, value := range blocks[k*len(l.own)+j][(member*rows+row)*width:][:width] {
					h[at] = scale * value
					at++
				}
			}
		}
	}
}

// simplices lists the entries of each simplex among one member's.
func (c *curvature) simplices() [][]int {
	var all [][]int
	first := 0
	for _, v := range c.loss.own {
		entries := make([]int, ir.Size(c.loss.rowShape(v)))
		for k := range entries {
			entries[k] = first + k
		}
		if first += len(entries); c.sets[v].simplex() {
			all = slices.AppendSeq(all, slices.Chunk(entries, v.Shape[len(v.Shape)-1]))
		}
	}
	return all
}

// Semidefinite reports whether dᵀAd ≥ 0, up to rounding, for each d whose entries
// add up to 0 within every one of the simplices. A has n rows, in row-major order.
// Rescaling a coordinate outside the simplices does not change the answer.
func Semidefinite(a []float64, n int, simplices [][]int) bool {
	// The directions are e[k] − e[pivot[k]] in a simplex, and e[k] elsewhere.
	pivot := slices.Repeat([]int{-1}, n)
	for _, entries := range simplices {
		for _, k := range entries {
			pivot[k] = entries[0]
		}
	}
	form := func(k, l int) (value, size float64) {
		for s, i := range [2]int{k, pivot[k]} {
			for t, j := range [2]int{l, pivot[l]} {
				if i >= 0 && j >= 0 {
					value += float64(1-2*(s^t)) * (a[i*n+j] + a[j*n+i])
					size += math.Abs(a[i*n+j]) + math.Abs(a[j*n+i])
				}
			}
		}
		if math.Abs(value) < 4*epsilon*size {
			value = 0
		}
		return value, size
	}
	// A direction with no curvature may not be coupled to any other.
	var curved []int
	for k := range n {
		if diagonal, _ := form(k, k); diagonal > 0 {
			curved = append(curved, k)
			continue
		}
		for l := range n {
			if value, _ := form(k, l); value != 0 {
				return false
			}
		}
	}
	if len(curved) == 0 {
		return true
	}
	s := mat.NewSymDense(len(curved), nil)
	for i, k := range curved {
		for j, l := range curved[i:] {
			value, size := form(k, l)
			if math.IsInf(size, 0) {
				return false
			}
			if j == 0 {
				value += 4 * epsilon * float64(n) * size
			}
			s.SetSym(i, i+j, value)
		}
	}
	return new(mat.Cholesky).Factorize(s)
}
