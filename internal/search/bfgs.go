package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/sets"
)

// quasiNewton runs BFGS in each member's chart, from near b. With a weak Wolfe
// line search it also follows kinks (Lewis and Overton, 2013). It returns the
// members that may gain more: those that gained by it or, with again, all whose
// minimum is not certified.
func (s *searcher) quasiNewton(b best, members []int, again bool) (pending []int, err error) {
	const mostFloats = 1 << 23 // of state, for the members that search together
	before := slices.Clone(b.loss)
	copy(s.trial, b.point)
	for effort := s.effort; len(members) > 0 && effort > 0; {
		var batch []*descent
		for size := 0; len(members) > 0 && size < mostFloats; members = members[1:] {
			d := s.newDescent(members[0], b)
			batch, size = append(batch, d), size+d.floats()
		}
		for running := slices.Clone(batch); len(running) > 0; effort-- {
			if effort == 0 {
				s.settled = false
				return nil, nil
			}
			if err := s.Eval(s.trial, s.loss, s.gradient); err != nil {
				return nil, err
			}
			running = slices.DeleteFunc(running, func(d *descent) bool { return !d.advance(b) })
		}
		for _, d := range batch {
			if m := d.member; !d.proved && (again || before[m]-b.loss[m] > s.enough(m, b.loss[m])) {
				pending = append(pending, m)
			}
		}
	}
	s.settled = s.settled && len(members) == 0
	return pending, nil
}

// descent is one member's BFGS search, as a machine that takes one evaluation at
// a time. Its vectors are in the chart.
type descent struct {
	s      *searcher
	member int
	metric metric // nil until the first evaluation
	// The current point, and the one being tried.
	z, gradient, next, nextGradient []float64
	loss                            float64
	// The line search: t along direction, known to be too short up to short and
	// too long from long.
	direction             []float64
	slope, t, short, long float64
	tries                 int
	record                float64 // the loss at the last gain
	idle                  int     // steps since then
	proved                bool    // the minimum is certified
}

// newDescent starts a little away from b: off any kink, and off the boundary,
// where the chart is flat.
func (s *searcher) newDescent(m int, b best) *descent {
	n := 0
	for block := range s.blocks(m) {
		n += block.Row().Coordinates(block.To - block.From)
	}
	room := make([]float64, 5*n)
	d := &descent{
		s: s, member: m,
		z: room[:n], gradient: room[n : 2*n], next: room[2*n : 3*n], nextGradient: room[3*n : 4*n], direction: room[4*n:],
	}
	d.eachBlock(func(block sets.Block, from, to int) {
		shape, p := block.Row(), block.Of(s.trial)
		copy(p, block.Of(b.point))
		shape.Lift(block, p, d.z[from:to])
		shape.Scatter(block, p, firstStep, s.rng)
		shape.Lift(block, p, d.next[from:to])
	})
	return d
}

// eachBlock visits the member's blocks, with their ranges in the chart.
func (d *descent) eachBlock(visit func(b sets.Block, from, to int)) {
	from := 0
	for b := range d.s.blocks(d.member) {
		to := from + b.Row().Coordinates(b.To-b.From)
		visit(b, from, to)
		from = to
	}
}

// dense reports whether to keep the whole inverse Hessian, which kinks need.
func (d *descent) dense() bool {
	const smooth, kinked = 40, 250
	return len(d.z) <= smooth || d.s.Kinked && len(d.z) <= kinked
}

func (d *descent) floats() int {
	if d.dense() {
		return len(d.z) * (6 + len(d.z))
	}
	return len(d.z) * (6 + 2*pairsKept(len(d.z)))
}

// advance takes in the member's evaluation and sets its next trial. It reports
// whether the search goes on.
func (d *descent) advance(b best) bool {
	s, m := d.s, d.member
	loss := s.loss[m]
	s.centre(m)
	s.offer(b, m, s.trial, loss)
	d.eachBlock(func(b sets.Block, from, to int) {
		b.Row().Pull(b, d.next[from:to], b.Of(s.gradient), d.nextGradient[from:to])
	})
	from, to := s.Span(m)
	if math.IsInf(loss, -1) || loss == b.loss[m] && floats.Norm(s.trial[from:to], math.Inf(1)) >= sets.Horizon {
		return false
	}
	going := false
	if d.metric == nil {
		going = d.begin(loss)
	} else {
		going = d.judge(loss)
	}
	if going && d.tries == 0 && s.Convex {
		d.proved = loss == b.loss[m] && s.certified(m, b.point, s.gradient, loss)
	}
	if !going || d.proved {
		copy(s.trial[from:to], b.point[from:to])
		return false
	}
	floats.AddScaledTo(d.next, d.z, d.t, d.direction)
	d.eachBlock(func(b sets.Block, from, to int) { b.Row().Embed(b, d.next[from:to], b.Of(s.trial)) })
	return !slices.Equal(d.next, d.z)
}

// begin takes the first guess at each coordinate's curvature from the move away
// from the best point, where the gradient was about 0.
func (d *descent) begin(loss float64) bool {
	diagonal := make([]float64, len(d.z))
	for k := range diagonal {
		diagonal[k] = math.Abs((d.next[k] - d.z[k]) / d.nextGradient[k])
	}
	if !numeric.Finite(loss) || !temper(diagonal) {
		return false
	}
	if d.dense() {
		d.metric = newDense(diagonal)
	} else {
		d.metric = &limited{diagonal: diagonal, scale: 1}
	}
	d.record = loss
	return d.aim(loss)
}

// aim moves to the point just tried, and begins a line search from it.
func (d *descent) aim(loss float64) bool {
	d.z, d.next = d.next, d.z
	d.gradient, d.nextGradient = d.nextGradient, d.gradient
	d.metric.apply(d.gradient, d.direction)
	floats.Scale(-1, d.direction)
	d.loss, d.slope = loss, floats.Dot(d.gradient, d.direction)
	d.t, d.short, d.long, d.tries = 1, 0, math.Inf(1), 0
	return d.slope < 0
}

// judge accepts the trial if it meets the weak Wolfe conditions, and otherwise
// picks another length.
func (d *descent) judge(loss float64) bool {
	const decrease, flattening, mostTries, mostIdle = 1e-4, 0.7, 60, 8
	slope, noise := floats.Dot(d.nextGradient, d.direction), d.s.noise(d.member, d.loss)
	switch {
	case !numeric.Finite(slope) || !(loss <= d.loss+decrease*d.t*d.slope+noise):
		d.long = d.t
	case slope < flattening*d.slope:
		d.short = d.t
	default:
		// A step may go uphill by the noise, so coming down again is no gain.
		if d.idle++; d.record-loss > noise {
			d.idle, d.record = 0, loss
		}
		floats.SubTo(d.z, d.next, d.z)
		floats.SubTo(d.gradient, d.nextGradient, d.gradient)
		if floats.Dot(d.z, d.gradient) > 0 {
			d.metric.update(d.z, d.gradient)
		}
		return d.aim(loss) && d.idle < mostIdle
	}
	d.tries++
	switch {
	case math.IsInf(d.long, 1):
		d.t = math.Ldexp(d.t, 1+d.tries)
	case d.short == 0 && d.tries > 2:
		d.t /= 8
	default:
		d.t = (d.short + d.long) / 2
	}
	return d.tries < mostTries
}
