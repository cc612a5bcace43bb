package check

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// point is a joint action in some round.
type point struct {
	x     []float64
	round int
}

// effort returns how often work of that cost is repeated. It depends on sizes
// and never on the clock, so a check always gives the same answer.
func effort(cost float64, least, most int) int {
	const operations = 3e8
	return max(least, int(min(operations/cost, float64(most))))
}

// times counts from 0 to n−1, but stops once the check has failed or been cancelled.
func (c *checker) times(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for k := 0; k < n && !c.fail(nil) && yield(k); k++ {
		}
	}
}

// style is how a sample is drawn.
type style struct {
	reach  float64 // how far to go where a set is unbounded, in units of the start
	skew   float64 // each uniform draw is raised to this power, so that totals vary
	edges  float64 // the share of entries that lie on a bound
	orders float64 // if not 0, entries are spread over this many powers of ten, near a bound
	tidy   bool    // entries of boxes are short numbers, which make a readable witness
}

// plainSamples is how many ordinary points a search starts with.
const plainSamples = 12

// style returns the style of the k-th point of a search. After the plain ones
// come points on the edges, near them, and at other scales.
func (c *checker) style(k int) style {
	const decades = 12
	if k < plainSamples {
		return style{reach: 1, skew: math.Pow(3, float64((k+1)%3-1)), tidy: true}
	}
	return style{
		reach: math.Pow(10, decades*(c.random.Float64()-c.random.Float64())),
		skew:  math.Exp(c.random.NormFloat64()), edges: float64(k%3) / 5, orders: [...]float64{0, 2, 0, 4, 8}[k%5],
	}
}

func (c *checker) sample(k int) point { return c.draw(k, c.style(k)) }

// interior is sample without the edges, so that there is room to move. Its
// points are costlier to examine, so it leaves the plain ones sooner.
func (c *checker) interior(k int) point {
	s := c.style(k + plainSamples*(k%2))
	s.edges = 0
	return c.draw(k, s)
}

func (c *checker) draw(k int, s style) point {
	p := point{x: make([]float64, len(c.Start)), round: c.round(k)}
	for _, r := range c.Regions {
		if c.fail(nil) {
			break
		}
		if sets.Of(r.Set.Kind).Separable {
			c.drawBox(r, r.Of(p.x), s)
		} else {
			c.drawBlocks(r, r.Of(p.x), s)
		}
	}
	return p
}

// round picks a round, early ones more often, for which the losses have data.
func (c *checker) round(k int) int {
	const last = 1e6
	if !c.readsRound || k == 0 {
		return 1
	}
	t := 1 + int(math.Pow(last, c.random.Float64()))
	for t > 1 && c.Playable != nil && !c.Playable(t) {
		t /= 2
	}
	return t
}

func (c *checker) uniform(s style) float64 {
	u := c.random.Float64()
	switch {
	case s.edges > 0 && c.random.Float64() < s.edges:
		return math.Round(u)
	case s.orders > 0 && s.skew < 0.5:
		return 1 - math.Pow(10, -s.orders*u)
	case s.orders > 0:
		return math.Pow(10, -s.orders*u)
	}
	// A cheap stand-in for a power, with the same ends.
	return u / (u + s.skew*s.skew*(1-u))
}

// window returns the stretch of entry k of a box that is sampled.
func (c *checker) window(r game.Region, k int, reach float64) (lo, hi float64) {
	lo, hi, start := r.Lo.At(k), r.Hi.At(k), r.Of(c.Start)[k]
	if !math.IsInf(hi-lo, 0) {
		return lo, hi
	}
	reach *= 2 * max(1, math.Abs(start))
	switch {
	case numeric.Finite(lo):
		return lo, lo + reach
	case numeric.Finite(hi):
		return hi - reach, hi
	}
	return -reach, reach
}

func (c *checker) drawBox(r game.Region, x []float64, s style) {
	const ticks = 40
	for k := range x {
		lo, hi := c.window(r, k, s.reach)
		u := c.uniform(s)
		if s.tidy {
			u = (1 + math.Floor(u*(ticks-1))) / ticks
		}
		x[k] = min(lo+u*(hi-lo), hi)
	}
}

// drawBlocks draws a direction for each block, and goes along it part of the way to
// the boundary: from 0 if the entries are shares, and otherwise from the middle.
func (c *checker) drawBlocks(r game.Region, x []float64, s style) {
	kind := sets.Of(r.Set.Kind)
	for k := range x {
		if kind.Shares {
			// The offset keeps a block from being all zeros.
			x[k] = math.Pow(c.uniform(s), max(1, s.skew)) + 1e-300
		} else {
			x[k] = c.random.NormFloat64()
		}
	}
	scales := make([]float64, r.Blocks())
	for block, direction := range byBlock(r, x) {
		if scales[block] = 1 / kind.Gauge(direction); !kind.FixedSum {
			scales[block] *= c.uniform(s)
		}
	}
	for k := range x {
		from, hi := r.Lo.At(k), r.Hi.At(k)
		if !kind.Shares {
			from = (from + hi) / 2
		}
		if x[k] *= scales[r.BlockOf(k)]; math.Abs(x[k]) < 1e-200 {
			x[k] = 0
		}
		x[k] = from + x[k]*(hi-from)
	}
}

// byBlock returns a variable's entries, block by block, for reading.
func byBlock(r game.Region, x []float64) [][]float64 {
	blocks := make([][]float64, r.Blocks())
	if !r.Ragged {
		return slices.AppendSeq(blocks[:0], slices.Chunk(x, len(x)/len(blocks)))
	}
	for k, entry := range x {
		blocks[r.BlockOf(k)] = append(blocks[r.BlockOf(k)], entry)
	}
	return blocks
}

// towards returns the point that share of the way from a to b. The round and
// the scripted players stay as they are at a.
func (c *checker) towards(a, b point, share float64) point {
	p := point{slices.Clone(a.x), a.round}
	for _, r := range c.moving {
		x := r.Of(p.x)
		for k, to := range r.Of(b.x) {
			x[k] += share * (to - x[k])
		}
	}
	return p
}

// chord returns the ends of the k-th segment of a search: long and short in turn.
func (c *checker) chord(k int) (a, b point) {
	a = c.sample(k)
	if k < plainSamples {
		return a, c.towards(a, c.sample(k), 1)
	}
	return a, c.towards(a, c.sample(k), [...]float64{1, 1, 0.1, 0.01}[k%4])
}

// around tries ever shorter segments through p along d, until one is accepted.
func (c *checker) around(p point, d []float64, accept func(a, b point) bool) bool {
	const tries = 12
	projection, err := c.Projection(c.ctx)
	if c.fail(err) {
		return false
	}
	widths, longest := c.widths(), 0.0
	for k, w := range widths {
		if w > 0 {
			longest = max(longest, math.Abs(d[k])/w)
		}
	}
	end := func(step float64) point {
		x := floats.AddScaledTo(make([]float64, len(d)), p.x, step, d)
		c.fail(projection.Eval(c.ctx, x, x))
		return c.towards(p, point{x: x}, 1)
	}
	for k := range c.times(tries) {
		if step := math.Pow(4, -float64(k+1)) / longest; numeric.Finite(step) && accept(end(-step), end(step)) {
			return true
		}
	}
	return false
}

// widths returns each entry's natural unit.
func (c *checker) widths() []float64 {
	widths := make([]float64, len(c.Start))
	for _, r := range c.moving {
		for k := range r.Of(widths) {
			lo, hi := c.window(r, k, 1)
			widths[r.Offset+k] = hi - lo
		}
	}
	return widths
}

// tangent projects d, in place, onto the directions along which the learners and
// prices can move.
func (c *checker) tangent(d []float64) []float64 {
	for _, r := range c.Regions {
		v := r.Of(d)
		for k := range v {
			if r.Player.Role == game.Scripted || r.Lo.At(k) == r.Hi.At(k) {
				v[k] = 0
			}
		}
		if !sets.Of(r.Set.Kind).FixedSum {
			continue
		}
		sums, counts := make([]float64, r.Blocks()), make([]float64, r.Blocks())
		for k := range v {
			block := r.BlockOf(k)
			sums[block], counts[block] = sums[block]+v[k], counts[block]+1
		}
		for k := range v {
			block := r.BlockOf(k)
			v[k] -= sums[block] / counts[block]
		}
	}
	return d
}

// direction returns a random tangent, in the natural units.
func (c *checker) direction() []float64 {
	d := c.widths()
	for k := range d {
		d[k] *= 2*c.random.Float64() - 1
	}
	return c.tangent(d)
}

// entryName returns what a script calls entry k of the joint action.
func (c *checker) entryName(k int) string {
	r := c.Regions[slices.IndexFunc(c.Regions, func(r game.Region) bool { return k < r.Offset+r.Var.Size() })]
	return wording.Entry(r.Var.Name, r.Var.Shape, k-r.Offset)
}

// observe describes a point.
func (c *checker) observe(caption string, p point) result.Observation {
	o := result.Observation{Caption: caption}
	for _, named := range c.Game.Named(p.x) {
		o.Names, o.Values = append(o.Names, named.Name), append(o.Values, result.Value{Shape: named.Shape, Data: named.Data})
	}
	if c.readsRound {
		o.Names, o.Values = append(o.Names, "t"), append(o.Values, result.Scalar(float64(p.round)))
	}
	return o
}
