package prove

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
)

// epsilon is the relative size below which a difference is taken for rounding.
const epsilon = 0x1p-50

// The bounds past which an attempt by algebra is given up.
const (
	mostAtoms    = 32
	mostProducts = 4096
	mostPower    = 40
)

// monomial is a coefficient times a whole power, perhaps negative, of each atom.
type monomial struct {
	weight float64
	powers [mostAtoms]int8
}

// poly is a sum of distinct monomials, in order. One that grew too large has a
// NaN weight, which spreads to all that is computed from it.
type poly []monomial

func constant(v float64) poly { return collect(poly{{weight: v}}) }

func atomPower(atom, power int) poly {
	m := monomial{weight: 1}
	m.powers[atom] = int8(power)
	return poly{m}
}

// collect merges like monomials, in place.
func collect(a poly) poly {
	slices.SortStableFunc(a, func(x, y monomial) int { return slices.Compare(x.powers[:], y.powers[:]) })
	out := a[:0]
	for k := 0; k < len(a); {
		m, size := monomial{powers: a[k].powers}, 0.0
		for ; k < len(a) && a[k].powers == m.powers; k++ {
			m.weight, size = m.weight+a[k].weight, size+math.Abs(a[k].weight)
		}
		if !numeric.Finite(size) {
			return poly{{weight: math.NaN()}}
		}
		if math.Abs(m.weight) > epsilon*size {
			out = append(out, m)
		}
	}
	return out
}

func (a poly) plus(b poly) poly { return collect(slices.Concat(a, b)) }

func (a poly) scale(c float64) poly { return a.times(constant(c)) }

func (a poly) times(b poly) poly {
	if len(a)*len(b) > mostProducts {
		return constant(math.NaN())
	}
	out := make(poly, 0, len(a)*len(b))
	for _, x := range a {
		for _, m := range b {
			if m.weight *= x.weight; m.weight == 0 {
				return constant(math.NaN()) // underflow would lose a sign
			}
			for atom, power := range x.powers {
				if m.powers[atom] += power; max(m.powers[atom], -m.powers[atom]) > mostPower {
					return constant(math.NaN())
				}
			}
			out = append(out, m)
		}
	}
	return collect(out)
}

func (a poly) pow(n int) poly {
	out := constant(1)
	for range n {
		out = out.times(a)
	}
	return out
}

// lowest returns the least power of an atom.
func (a poly) lowest(atom int) int {
	least := mostPower
	for _, m := range a {
		least = min(least, int(m.powers[atom]))
	}
	return least
}

// bound returns the range of a, given those of its atoms. It factors greedily,
// as in Horner's rule, which is tighter than bounding each monomial.
func (a poly) bound(atoms []Interval) Interval {
	if len(a) == 0 {
		return Interval{}
	}
	a = slices.Clone(a)
	common, commonest, most := point(1), 0, 0
	for atom, r := range atoms {
		least, count := a.lowest(atom), 0
		if least != 0 {
			common = common.mul(r.pow(point(float64(least))))
		}
		for k := range a {
			if a[k].powers[atom] -= int8(least); a[k].powers[atom] > 0 {
				count++
			}
		}
		if count > most {
			commonest, most = atom, count
		}
	}
	if len(a) == 1 {
		return common.scale(a[0].weight)
	}
	var with, without poly
	for _, m := range a {
		if m.powers[commonest] > 0 {
			with = append(with, m)
		} else {
			without = append(without, m)
		}
	}
	return common.mul(with.bound(atoms).add(without.bound(atoms)))
}
