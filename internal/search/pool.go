package search

import "slices"

// Pool recycles vectors. A large game needs dozens in turn, and left to the
// collector they would all be resident at once. The zero value is ready to use.
type Pool struct{ free [][]float64 }

// Get returns a vector of n entries, whose values are arbitrary.
func (p *Pool) Get(n int) []float64 {
	k := slices.IndexFunc(p.free, func(v []float64) bool { return n <= cap(v) && cap(v) <= 2*n })
	if k < 0 {
		return make([]float64, n)
	}
	v := p.free[k]
	p.free = slices.Delete(p.free, k, k+1)
	return v[:n]
}

// Clone returns a copy of v.
func (p *Pool) Clone(v []float64) []float64 { return append(p.Get(len(v))[:0], v...) }

// Put takes back vectors that nothing will use again.
func (p *Pool) Put(vectors ...[]float64) {
	const most = 32 // so that finding one stays quick
	for _, v := range vectors {
		if len(v) > 0 && len(p.free) < most {
			p.free = append(p.free, v)
		}
	}
}
