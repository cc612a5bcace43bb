package solve

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/numeric"
	"gonum.org/v1/gonum/floats"
)

// path follows the equilibria of a game that is made easy by a weight σ: each
// player is also drawn to an anchor and kept off its bounds by a barrier, and
// kinks are rounded. For large σ the one equilibrium is by the anchor, and at 0
// the game is the true one.
//
// In a monotone game this is the central path of an interior-point method. In
// others σ may have to rise for a while, so the path is followed by its length.
// On bounded sets it leads to σ = 0 from almost every anchor (Chow, Mallet-Paret
// and Yorke).
//
// A point of the path is the normal map's z, and then σ. Moves are in units of
// each entry's own size, so that the path can cross many orders of magnitude.
type path struct {
	*worker
	field  *field // with kinks rounded
	metric *metric
	linear linear
	anchor []float64

	point, trial, unit  []float64
	tangent, next, move []float64
	at                  projection
	v, residual, drift  []float64 // drift is the residual's derivative in log σ
	dz, dx              []float64
}

func newPath(w *worker) method {
	n := len(w.lo)
	p := &path{worker: w, field: w.field, metric: newMetric(n), at: newProjection(n)}
	rounded, err := roundedPrograms(w.ctx, w.search.instance.Game)
	if w.check(err); rounded != w.field.programs {
		p.field = newField(w.meter, w.search.instance, rounded)
	}
	p.linear = linear{meter: w.meter, times: p.times}
	allocate(n+1, &p.point, &p.trial, &p.unit, &p.tangent, &p.next, &p.move)
	allocate(n, &p.v, &p.residual, &p.drift, &p.dz, &p.dx)
	return p.follow
}

// follow follows the path from an anchor, and tries Newton's method on the true
// game each time σ has fallen tenfold.
func (p *path) follow(anchor []float64) []float64 {
	const shortest, longest, leastWeight = 1e-7, 0.9, 1e-15
	n, began := len(anchor), p.spent
	if !p.begin(anchor) {
		return nil
	}
	first, polishAt, polished := p.point[n], 0.1, began
	for stride, steps := 0.5, 0; stride > shortest && steps < 1000+100*n; steps++ {
		corrections, ok := p.step(stride)
		if !ok {
			stride /= 2
			continue
		}
		stride = min(stride*min(4/float64(max(corrections, 1)), 2), longest)
		weight := p.point[n]
		if weight < leastWeight || weight > 10*first {
			break
		}
		if weight < polishAt {
			p.project(p.at, p.point[:n], p.metric, 0)
			if p.search.diverging = p.ranAway(candidate{x: p.at.x}) >= 0; !p.search.diverging {
				p.approach(weight)
			}
			if p.polish(p.at.x, p.spent-polished) {
				return nil
			}
			polishAt, polished = weight/10, p.spent
		}
	}
	return p.conclude()
}

// conclude offers the end of the path, and returns it as an anchor with better units.
// At a kink, or by a bound where the game is undefined, only the path gets close.
func (p *path) conclude() []float64 {
	n := len(p.v)
	p.project(p.at, p.point[:n], p.metric, 0)
	if p.point[n] > 1e-3 || p.polish(p.at.x, math.Inf(1)) || !p.evaluate(p.residual, p.point) {
		return nil
	}
	end := slices.Clone(p.at.x)
	if arrived := p.tangent[n] < -0.999 && p.point[n] < 1e-10; arrived {
		p.offer(candidate{x: end, norm: p.point[n], kinked: p.field != p.worker.field})
	}
	return end
}

// begin finds the path where the pull of the anchor outweighs the game.
func (p *path) begin(anchor []float64) bool {
	n := len(anchor)
	if !p.worker.field.at(p.v, anchor) {
		return false
	}
	p.fit(p.metric, anchor, p.v)
	p.anchor = anchor
	p.field.gauge(anchor, p.near(anchor, 1))
	clear(p.tangent)
	p.tangent[n] = -1
	copy(p.point, anchor)
	for p.point[n] = 10; p.point[n] < 1e12; p.point[n] *= 30 {
		if _, ok := p.step(0); ok {
			return true
		}
	}
	return false
}

// step moves that far along the tangent and back onto the path. It fails, and
// changes nothing, if the corrections do not shrink or the path turns sharply.
func (p *path) step(stride float64) (corrections int, ok bool) {
	const mostCorrections, leastCosine = 6, 0.5
	n := len(p.v)
	for k, length := range p.metric.length {
		p.unit[k] = (length + math.Abs(p.point[k])) * math.Sqrt(math.Sqrt(float64(n)))
	}
	p.unit[n] = p.point[n]
	copy(p.trial, p.point)
	p.shift(stride, p.tangent)
	tolerance := 1e-4*min(p.trial[n], 1) + 4*numeric.Epsilon
	for allowed := 0.5; ; corrections++ {
		if corrections > mostCorrections || !p.linearise() {
			return corrections, false
		}
		floats.DivTo(p.move[:n], p.residual, p.unit[:n])
		if p.move[n] = 0; floats.Norm(p.move, math.Inf(1)) < tolerance {
			break
		}
		if !p.linear.solve(p.move, 1e-3, math.Inf(1)) {
			return corrections, false
		}
		size := floats.Norm(p.move, 2)
		if p.shift(-1, p.move); size < 10*tolerance {
			break
		}
		if size > allowed && stride > 0 {
			return corrections, false
		}
		allowed = 0.7 * size
	}
	clear(p.next)
	if p.next[n] = 1; !p.linear.solve(p.next, 1e-3*min(p.trial[n], 1), math.Inf(1)) {
		return corrections, false
	}
	// The new tangent's product with the old is 1, so its length gives the angle.
	length := floats.Norm(p.next, 2)
	if length*leastCosine > 1 && stride > 1e-4 {
		return corrections, false
	}
	floats.ScaleTo(p.tangent, 1/length, p.next)
	p.point, p.trial = p.trial, p.point
	return corrections, true
}

func (p *path) shift(by float64, direction []float64) {
	for k, d := range direction {
		p.trial[k] += by * d * p.unit[k]
	}
}

// evaluate sets the residual of the weighted game's normal map at a point.
func (p *path) evaluate(residual, point []float64) bool {
	z, weight := point[:len(residual)], point[len(residual)]
	pull := weight / (1 + weight)
	p.project(p.at, z, p.metric, pull)
	p.field.round(pull / 20)
	if weight <= 0 || !p.field.at(p.v, p.at.x) {
		return false
	}
	for k, x := range p.at.x {
		residual[k] = p.metric.move(k, p.v)/(1+weight) + pull*(x-p.anchor[k]) + (z[k] - x)
	}
	return true
}

// linearise prepares the residual and its derivatives at the trial point.
func (p *path) linearise() bool {
	const nudge = 1e-4
	n := len(p.v)
	weight := p.trial[n]
	p.trial[n] *= 1 + nudge
	defined := p.evaluate(p.drift, p.trial)
	if p.trial[n] = weight; !defined || !p.evaluate(p.residual, p.trial) {
		return false
	}
	floats.Sub(p.drift, p.residual)
	floats.Scale(p.unit[n]/(weight*nudge), p.drift)
	p.field.linearise(p.at.x)
	p.linear.changed()
	return true
}

// times multiplies by the residual's Jacobian, with the tangent as a last row.
func (p *path) times(out, v []float64) {
	n := len(p.v)
	weight := p.trial[n]
	floats.MulTo(p.dz, v[:n], p.unit[:n])
	p.push(p.dx, p.at, p.dz)
	p.field.times(out[:n], p.dx)
	for k, dx := range p.dx {
		change := (p.metric.step[k]*out[k]+weight*dx)/(1+weight) + (p.dz[k] - dx)
		out[k] = (change + p.drift[k]*v[n]) / p.unit[k]
	}
	out[n] = floats.Dot(p.tangent, v)
}
