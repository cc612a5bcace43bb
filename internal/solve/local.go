package solve

import (
	"math/rand/v2"
	"slices"

	"github.com/gamesh/gamesh/game"
)

// local preconditions a large system with each member's own block of it. What is
// left has a low rank if members meet through a few means, and the blocks take
// O(n) to find where a sparse factorisation takes O(n²).
type local struct {
	regions  []game.Region
	cohort   *cohort
	fresh    bool // the factors are those of the present matrix
	failures int
}

// solveLocally replaces b by the solution, if the blocks lead to it in at most
// that many products. It tries only once GMRES has needed that many, and gives way
// to factors of the whole matrix.
func (l *linear) solveLocally(b []float64, tolerance float64, most int, deadline float64) (reached bool) {
	const mostFailures = 3
	own := &l.local
	if _, ours := l.factors.(*localFactors); len(l.basis) <= most || own.failures == mostFailures || l.factors != nil && !ours {
		return false
	}
	if own.cohort == nil {
		own.cohort = new(newCohort(own.regions))
	}
	if len(own.cohort.entries) <= mostDense {
		return false
	}
	if !own.fresh {
		l.factors, l.kept, own.fresh = l.factoriseLocal(*own.cohort), own.cohort.entries, true
	}
	x, reached := l.gmres(b, tolerance, most, deadline)
	if reached {
		copy(b, x)
	} else {
		l.factors, l.fresh, own.fresh, own.failures = nil, false, false, own.failures+1
	}
	return reached
}

// cohort lists the entries of the largest family member by member. Families of
// the same length join in, so a constraint for each member adds its price.
type cohort struct {
	entries []int
	each    int
}

// newCohort returns no entries unless each member has few.
func newCohort(regions []game.Region) (c cohort) {
	const mostEach = 32
	members := 0
	for _, r := range regions {
		members = max(members, r.Player.Members())
	}
	regions = slices.DeleteFunc(slices.Clone(regions), func(r game.Region) bool { return r.Ragged || r.Player.Members() != members })
	for _, r := range regions {
		c.each += r.Var.Size() / max(members, 1)
	}
	if c.each > mostEach {
		return cohort{}
	}
	for m := range members {
		for _, r := range regions {
			each := r.Var.Size() / members
			for j := range each {
				c.entries = append(c.entries, r.Offset+m*each+j)
			}
		}
	}
	return c
}

// localFactors are those of each member's own block of a matrix. Nil stands for
// the identity.
type localFactors struct {
	blocks []factors
	each   int
}

// factoriseLocal finds one column of every member's block with each product. The
// members' signs are random, so what they do to one another nearly cancels.
func (l *linear) factoriseLocal(c cohort) factors {
	random, signs := rand.NewPCG(1, 1), make([]float64, len(c.entries)/c.each)
	found := make([]float64, len(c.entries)*c.each)
	for column := range c.each {
		for m := range signs {
			signs[m] = float64(random.Uint64()&2) - 1
			l.unit[c.entries[m*c.each+column]] = signs[m]
		}
		l.times(l.whole, l.unit)
		clear(l.unit)
		for k, entry := range c.entries {
			found[column*len(c.entries)+k] = signs[k/c.each] * l.whole[entry]
		}
	}
	f := &localFactors{make([]factors, len(signs)), c.each}
	for m := range f.blocks {
		f.blocks[m] = factoriseDense(l.meter, c.each, func(out []float64, column int) {
			copy(out, found[column*len(c.entries)+m*c.each:])
		})
	}
	return f
}

func (f *localFactors) solve(b []float64) {
	for m, block := range f.blocks {
		if block != nil {
			block.solve(b[m*f.each:][:f.each])
		}
	}
}

func (f *localFactors) entries() int { return len(f.blocks) * f.each * f.each }
