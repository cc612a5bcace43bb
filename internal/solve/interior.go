package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/numeric"
)

// interior is a primal-dual interior-point method. In a monotone game it takes a
// few dozen steps however many bounds hold at the end, where Newton's method may
// have to find them one by one.
//
// Each wall of the domain has a slack and a force, both positive. The steps
// balance the forces against the field while slack·force falls to 0.
type interior struct {
	*worker
	system     *system
	frame      projection // only its Jacobian: how the walls resist a move
	walls      []wall
	contacts   []contact
	now, trial *balance
	change     *balance
	target     []float64 // for each wall's slack·force
	curved     []float64 // how much more slack a wall that turns has than the linear steps gave it
	give       []float64 // for each wall of a block; see couple
	normal     []float64 // of the wall last measured
	push, dz   []float64
}

// wall is one inequality of the domain.
type wall struct {
	block    *block // nil for a bound on one entry
	from, to int    // its contacts
}

// turns reports whether the wall's normal depends on the point.
func (w wall) turns() bool { return w.block != nil && (w.block.kind.Round || !w.block.kind.Floored()) }

// contact says how fast a wall's slack grows with an entry.
type contact struct {
	entry int
	slope float64
}

// balance is a joint action with its field, and each wall's slack and force.
type balance struct {
	x, v, slack, force []float64
}

func newInterior(w *worker) method {
	n := len(w.lo)
	t := &interior{worker: w, system: newSystem(w.surveyor, w.search.size), frame: newProjection(n)}
	allocate(n, &t.normal)
	for i := range w.blocks {
		b := &w.blocks[i]
		for _, k := range b.entries {
			if b.kind.Floored() && w.lo[k] < w.hi[k] && !math.IsInf(w.lo[k], 0) {
				t.addWall(nil, 1, k)
			}
			if b.kind.Separable && w.lo[k] < w.hi[k] && !math.IsInf(w.hi[k], 0) {
				t.addWall(nil, -1, k)
			}
		}
		if !math.IsInf(b.kind.Wall(b.entries, w.lo, w.hi, w.lo, t.normal), 1) {
			t.addWall(b, 0, b.entries...)
		}
	}
	for _, b := range []**balance{&t.now, &t.trial, &t.change} {
		*b = &balance{}
		allocate(n, &(*b).x, &(*b).v)
		allocate(len(t.walls), &(*b).slack, &(*b).force)
	}
	allocate(n, &t.push, &t.dz)
	allocate(len(t.walls), &t.target, &t.curved, &t.give)
	return t.run
}

func (t *interior) addWall(b *block, slope float64, entries ...int) {
	t.walls = append(t.walls, wall{b, len(t.contacts), len(t.contacts) + len(entries)})
	for _, k := range entries {
		t.contacts = append(t.contacts, contact{k, slope})
	}
}

func (t *interior) touching(w wall) []contact { return t.contacts[w.from:w.to] }

// run steps from near the start, and tries Newton's method whenever it has come
// much closer.
func (t *interior) run(start []float64) []float64 {
	const mostSteps, mostStalls = 150, 8
	if len(t.walls) == 0 || !t.begin(start) {
		return nil
	}
	first, polishAt, polished := t.mean(t.now), 1e-4, t.spent
	for steps, stalls := 0, 0; steps < mostSteps && stalls < mostStalls; steps++ {
		m := t.system.metric
		t.fit(m, t.now.x, t.now.v)
		settled := t.settled()
		left := m.norm(floats.SubTo(t.dz, settled, t.now.x))
		if t.approach(left); left < polishAt {
			if t.polish(settled, t.spent-polished) || left < numeric.Epsilon {
				return nil
			}
			polishAt, polished = left/30, t.spent
			t.field.linearise(t.now.x)
		}
		if !t.direct(min(left, 1)) {
			break
		}
		share := t.advance()
		if share < 0.01 {
			stalls++
		}
	}
	if t.mean(t.now) > 1e-6*first || t.polish(t.settled(), t.spent-polished) {
		return nil
	}
	return slices.Clone(t.now.x)
}

// begin starts well inside the domain, with forces that outweigh the field.
func (t *interior) begin(start []float64) bool {
	m, now := t.system.metric, t.now
	copy(now.x, start)
	for range 2 { // the lengths of prices are known only after a first fit
		t.project(t.frame, now.x, m, 0.25)
		if copy(now.x, t.frame.x); !t.field.at(now.v, now.x) {
			return false
		}
		t.fit(m, now.x, now.v)
	}
	product := 0.0
	for k, length := range m.length {
		product = max(product, 10*length*max(length, math.Abs(m.move(k, now.v)))/m.step[k])
	}
	for i, w := range t.walls {
		now.slack[i] = t.room(w, now.x)
		now.force[i] = product / now.slack[i]
	}
	return numeric.AllFinite(now.force...)
}

// room returns the true slack of a wall at x, and turns its contacts to face x.
func (t *interior) room(w wall, x []float64) float64 {
	contacts := t.touching(w)
	if w.block == nil {
		k := contacts[0].entry
		if contacts[0].slope > 0 {
			return x[k] - t.lo[k]
		}
		return t.hi[k] - x[k]
	}
	room := w.block.kind.Wall(w.block.entries, t.lo, t.hi, x, t.normal)
	for j, c := range contacts {
		contacts[j].slope = t.normal[c.entry]
	}
	return room
}

// mean returns the mean of slack·force.
func (t *interior) mean(b *balance) float64 {
	return floats.Dot(b.slack, b.force) / float64(len(t.walls))
}

// imbalance returns what the forces leave of the field, relative to the forces
// themselves. Steps are long only while it stays below about 1.
func (t *interior) imbalance(b *balance) float64 {
	for _, w := range t.walls {
		if w.turns() {
			t.room(w, b.x)
		}
	}
	sum := 0.0
	for k, move := range t.net(b.v, b.force) {
		sum += move * move * t.frame.slope[k] / t.system.metric.step[k]
	}
	return math.Sqrt(sum / float64(len(b.x)) / t.mean(b))
}

// net returns the move that the field and the walls' forces make together.
func (t *interior) net(v, force []float64) []float64 {
	m := t.system.metric
	copy(t.push, v)
	for i, w := range t.walls {
		for _, c := range t.touching(w) {
			t.push[c.entry] -= force[i] * c.slope
		}
	}
	t.centre(t.push, m.step)
	for k, step := range m.step {
		if t.push[k] *= -step; t.lo[k] == t.hi[k] {
			t.push[k] = 0
		}
	}
	return t.push
}

// direct sets the change by Mehrotra's rule: how far a step aimed at slack·force = 0
// gets says where to aim, and what a linear step would overlook.
func (t *interior) direct(left float64) bool {
	for i, w := range t.walls {
		if w.turns() {
			t.curved[i] = t.room(w, t.now.x) - t.now.slack[i]
		}
	}
	t.stiffen()
	t.system.set(t.frame, 1e-6*max(left, 1e-5))
	if clear(t.target); !t.aim(0.1 * left) {
		return false
	}
	share, mean := t.longest(1), t.mean(t.now)
	t.move(share)
	aim := mean * min(max(math.Pow(t.mean(t.trial)/mean, 3), 0.01, t.imbalance(t.now)), 1)
	for i := range t.target {
		t.target[i] = aim - share*t.change.slack[i]*t.change.force[i]
	}
	for corrections := 0; t.aim(0.01 * left); corrections++ {
		if share = t.longest(1); share > 0.7 || corrections == 2 {
			return true
		}
		t.retarget(min(1.5*share+0.2, 1), aim)
	}
	return false
}

// retarget is Gondzio's correction: it mends the products that would be furthest
// from the aim after a longer step.
func (t *interior) retarget(share, aim float64) {
	t.move(share)
	for i, slack := range t.trial.slack {
		product := slack * t.trial.force[i]
		t.target[i] += max(min(max(product, aim/10), 10*aim)-product, -10*aim)
	}
}

// aim sets the change to the Newton step towards slack·force = target, which may
// leave an imbalance of that size.
func (t *interior) aim(imbalance float64) bool {
	now, change := t.now, t.change
	for i, target := range t.target {
		change.force[i] = (target - now.force[i]*t.curved[i]) / now.slack[i]
	}
	copy(t.dz, t.net(now.v, change.force))
	tolerance := min(max(imbalance/t.system.metric.norm(t.dz), 1e-13), 1e-3)
	if !t.system.solve(t.dz, tolerance, math.Inf(1)) {
		return false
	}
	t.domain.push(change.x, t.frame, t.dz)
	for i, w := range t.walls {
		change.slack[i] = t.curved[i] + t.opening(i, w)
		change.force[i] = (t.target[i]-now.force[i]*change.slack[i])/now.slack[i] - now.force[i]
	}
	return true
}

// opening returns how much slack the change adds to wall i. For a wall that
// touches a whole block, the sum of the entries' changes would be lost in rounding.
func (t *interior) opening(i int, w wall) (slack float64) {
	contacts := t.touching(w)
	if w.block == nil {
		return contacts[0].slope * t.change.x[contacts[0].entry]
	}
	for _, c := range contacts {
		slack += t.frame.right[c.entry] * t.dz[c.entry]
	}
	return slack * t.give[i]
}

// stiffen sets the frame's Jacobian to the inverse of 1 + step·H, on the moves
// that keep each simplex's total, where H is the walls' stiffness.
func (t *interior) stiffen() {
	p, now, step := t.frame, t.now, t.system.metric.step
	clear(p.slope)
	for i, w := range t.walls {
		for _, c := range t.touching(w) {
			switch {
			case w.block == nil:
				p.slope[c.entry] += now.force[i] / now.slack[i]
			case w.block.kind.Round:
				p.slope[c.entry] += now.force[i]
			}
		}
	}
	for k, stiffness := range p.slope {
		if p.slope[k] = 1 / (1 + step[k]*stiffness); t.lo[k] == t.hi[k] {
			p.slope[k] = 0
		}
	}
	var contacts []contact
	for _, b := range t.blocks {
		if b.kind.FixedSum {
			contacts = contacts[:0]
			for _, k := range b.entries {
				contacts = append(contacts, contact{k, 1})
			}
			t.couple(contacts, 0)
		}
	}
	for i, w := range t.walls {
		if w.block != nil {
			t.give[i] = t.couple(t.touching(w), now.slack[i]/now.force[i])
		}
	}
}

// couple adds a wall that touches a whole block, by Sherman and Morrison's formula.
// It returns the share of a push that the wall gives way to.
func (t *interior) couple(contacts []contact, own float64) (give float64) {
	p, step, compliance := t.frame, t.system.metric.step, own
	for _, c := range contacts {
		p.right[c.entry] = p.slope[c.entry] * c.slope
		compliance += step[c.entry] * p.right[c.entry] * c.slope
	}
	for _, c := range contacts {
		p.left[c.entry] = step[c.entry] * p.right[c.entry] / compliance
	}
	return own / compliance
}

// longest returns the most of the change that uses up at most that part of any
// slack or force.
func (t *interior) longest(part float64) float64 {
	steepest := part
	for i := range t.walls {
		steepest = max(steepest, -t.change.slack[i]/t.now.slack[i], -t.change.force[i]/t.now.force[i])
	}
	return part / steepest
}

func (t *interior) move(share float64) {
	floats.AddScaledTo(t.trial.x, t.now.x, share, t.change.x)
	floats.AddScaledTo(t.trial.slack, t.now.slack, share, t.change.slack)
	floats.AddScaledTo(t.trial.force, t.now.force, share, t.change.force)
}

// advance takes as much of the change as the walls allow, or less if the field
// is far from linear along it, and returns the share taken.
func (t *interior) advance() float64 {
	bound := max(1.5*t.imbalance(t.now), 1)
	for share := t.longest(0.99); share > 1e-10; share /= 2 {
		if t.move(share); t.field.at(t.trial.v, t.trial.x) && t.imbalance(t.trial) <= bound {
			t.now, t.trial = t.trial, t.now
			return share
		}
	}
	return 0
}

// settled returns the action moved onto the walls that press harder than they are far.
func (t *interior) settled() []float64 {
	m := t.system.metric
	for k, x := range t.now.x {
		t.dz[k] = x - m.move(k, t.now.v)
	}
	t.project(t.frame, t.dz, m, 0)
	return t.frame.x
}
