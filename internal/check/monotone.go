package check

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// monotone judges ⟨V(a) − V(b), a − b⟩ ≥ 0, and also reports whether the
// inequality is proved strict.
func (c *checker) monotone(r *result.Check) (f result.Finding, strict bool) {
	for k, loss := range r.Losses {
		if loss.Evidence == result.Refuted && !hasGiven(c.players[k].Loss) {
			return refuted(fmt.Sprintf("the loss of %s is not convex", loss.Player)), false
		}
	}
	if reason, strict := c.proveMonotone(r.Convex == result.Proved); reason != "" && c.pricesKeepMonotone() {
		if strict = strict && c.plain == c.full; strict {
			reason += ", so strictly monotone"
		}
		return proved(reason), strict
	}
	return c.searchPairs(), false
}

// proveMonotone returns why the game without its price terms is monotone, or "".
func (c *checker) proveMonotone(convex bool) (reason string, strict bool) {
	if semidefinite, definite := c.signJacobian(); definite {
		return "the Jacobian is constant and positive definite", true
	} else if semidefinite {
		return "the Jacobian is constant and positive semidefinite", false
	}
	if squares, ok := c.plain.squares(); ok {
		if semidefinite, definite := c.signSquares(squares); semidefinite {
			return "the Jacobian's form is a sum of squares", definite
		}
	}
	if !convex {
		return "", false
	}
	// What is left of J + Jᵀ beside the players' own Hessians must vanish.
	f := c.coupling(interaction.opposed)
	switch {
	case !f.constant || !c.vanishes(f.forward.plus(c.g, 1, f.backward()).plus(c.g, -2, c.ownHessian(f.losses))):
		return "", false
	case c.alone():
		return "the gradient of one convex loss", false
	}
	return "the losses are convex, and the players' effects on one another cancel", false
}

// signJacobian judges a constant Jacobian of modest size.
func (c *checker) signJacobian() (semidefinite, definite bool) {
	if !c.plain.constant || len(c.Start) > prove.DenseLimit {
		return false, false
	}
	free, simplices := c.coordinates()
	n, apply := len(free), c.newGauge(c.plain.forward...).operator(point{c.Start, 1})
	jacobian := make([]float64, n*n)
	for l := range c.times(n) {
		unit := make([]float64, len(c.Start))
		unit[free[l]] = 1
		column := apply(unit)
		for k, row := range free {
			jacobian[k*n+l] = column[row]
		}
	}
	if !numeric.AllFinite(jacobian...) || !prove.Semidefinite(jacobian, n, simplices) {
		return false, false
	}
	// It is definite if it stays semidefinite with a little less on the diagonal.
	const margin = 1e-9
	for k := range n {
		size := floats.Norm(jacobian[k*n:][:n], math.Inf(1))
		if size == 0 {
			return true, false
		}
		jacobian[k*n+k] -= margin * size
	}
	return true, prove.Semidefinite(jacobian, n, simplices)
}

// coordinates lists the learners' entries that can move, and the places in that
// list of the entries of each simplex.
func (c *checker) coordinates() (free []int, simplices [][]int) {
	for _, r := range c.moving {
		blocks := map[int][]int{}
		for k := range r.Var.Size() {
			if r.Player.Role == game.Multiplier || r.Lo.At(k) == r.Hi.At(k) {
				continue
			}
			if sets.Of(r.Set.Kind).FixedSum {
				blocks[r.BlockOf(k)] = append(blocks[r.BlockOf(k)], len(free))
			}
			free = append(free, r.Offset+k)
		}
		simplices = slices.AppendSeq(simplices, maps.Values(blocks))
	}
	return free, simplices
}

// pricesKeepMonotone reports whether the price terms are convex in all actions
// together. They are then a convex-concave game of their own.
func (c *checker) pricesKeepMonotone() bool {
	var actions []*ir.Var
	for _, r := range c.moving {
		if r.Player.Role == game.Learning {
			actions = append(actions, r.Var)
		}
	}
	p := prove.New(c.g, c.Env, c.Sets())
	return !slices.ContainsFunc(c.withRole(game.Multiplier), func(m *game.Player) bool {
		return hasGiven(m.Loss) || !p.Convex(c.ctx, prove.NewLoss(c.g, c.g.Neg(m.Loss), nil, actions...))
	})
}

// searchPairs looks for two points between which the gradients turn the wrong way.
func (c *checker) searchPairs() result.Finding {
	const fewest, most = 2, 400
	gradients, tried := c.newMeter(c.full.value...), 0
	var finding result.Finding
	refutes := func(a, b point) bool {
		va, vb := gradients.read(a), gradients.read(b)
		product, slack := 0.0, 0.0
		for k := range a.x {
			step, change := a.x[k]-b.x[k], va.value[k]-vb.value[k]
			product += change * step
			slack += (va.slack[k]+vb.slack[k])*math.Abs(step) + roundoff*math.Abs(change*a.x[k])
		}
		if !numeric.AllFinite(product, slack) {
			return false
		}
		if tried++; product >= -slack {
			return false
		}
		finding = refuted("the change in the gradients times the change in the actions is "+number(product),
			c.observe("from", a), c.observe("to", b))
		return true
	}
	for k := range c.times(effort(2*gradients.cost(), fewest, most)) {
		if refutes(c.chord(k)) {
			return finding
		}
	}
	symmetric := c.newGauge(c.full.forward.plus(c.g, 1, c.full.backward())...)
	points, steps := c.steps(symmetric.cost(), c.full.constant)
	for k := range c.times(points) {
		at := c.interior(k)
		if d := c.downhill(symmetric.operator(at), steps); d != nil && c.around(at, d, refutes) {
			return finding
		}
	}
	return sampled(tried, "among %d pairs of points")
}
