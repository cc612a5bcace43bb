package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// retuning is a better option for a player's learner.
type retuning struct {
	player, learner string
	byTau           bool
	step            float64
}

func (a adviser) shortSteps() string {
	const tooShort = 1e-2
	return a.retune("shorter", func(eta, good float64, _ bool) bool { return eta < tooShort*good })
}

// slowToShrink finds an adaptive step that is still coming down from a start
// that was far too long for the game's units.
func (a adviser) slowToShrink() string {
	const tooLong = 4
	return a.retune("longer", func(eta, good float64, adaptive bool) bool { return adaptive && eta > tooLong*good })
}

// misfit reports whether a step of eta is far from the good one.
type misfit func(eta, good float64, adaptive bool) bool

func (a adviser) retunings(wrong misfit) []retuning {
	var all []retuning
	for k, s := range a.judge.seats {
		choices, steps := a.run.Plan.Choices(s.Player), a.Players[k].Eta.Data
		if s.Role != game.Learning || len(choices) != 1 || len(steps) == 0 {
			continue
		}
		c, eta := choices[0], slices.Max(steps)
		if good := a.goodStep(s, c.Options); numeric.Finite(good) && wrong(eta, good, c.Eta == nil) {
			learner, _, _ := strings.Cut(c.Label, "(")
			all = append(all, retuning{s.Name, learner, c.Eta == nil && (eta > good || heldByTau(c.Tau, eta)), good})
		}
	}
	return all
}

// retune suggests the first retuning, for all the players whom it suits.
func (a adviser) retune(fault string, wrong misfit) string {
	const alike, mostNames = 10, 4
	all := a.retunings(wrong)
	if len(all) == 0 {
		return ""
	}
	first, step := all[0], all[0].step
	var names []string
	for _, r := range all {
		if r.learner == first.learner && r.byTau == first.byTau && r.step < alike*first.step && first.step < alike*r.step {
			names, step = append(names, r.player), min(step, r.step)
		}
	}
	who, option := strings.Join(names[:min(len(names), mostNames)], ", "), "eta = "+spell(step, 1)
	if len(names) > 1 && len(names) == len(a.Players) {
		who = "all"
	}
	if first.byTau {
		option = "tau = " + spell(1/(step*step), 1)
	}
	return fmt.Sprintf("The steps are far %s than suits the gradients. Try `learn %s with %s(%s)`, or `solve`.", fault, who, first.learner, option)
}

// heldByTau reports whether an adaptive step is still about 1/√τ.
func heldByTau(tau *ir.Node, eta float64) bool {
	if tau == nil {
		return eta > 0.5
	}
	return tau.Op == ir.OpConst && eta*math.Sqrt(tau.Value) > 0.5
}

// goodStep returns a step size that is safe for the curvature which the probes
// found, and moves no entry that is free to move by more than its scale.
func (a adviser) goodStep(s *seat, options learners.Options) float64 {
	const safety = 0.5
	p, good := a.Last(), math.Inf(1)
	for b := range s.All() {
		for k := b.From; k < b.To; k++ {
			at := s.offset + k
			x, unit, slope := p.x[at], s.Scale(k, p.x[at]), p.near.size(at)
			if x == b.Lo.At(k-b.From) && p.near.lo[at] > 0 || x == b.Hi.At(k-b.From) && p.near.hi[at] < 0 {
				slope = 0
			}
			// Over a move of its own scale, the gradient changes by width/tol.
			change := max(p.near.width(at)/p.tol, slope)
			if options.Entropic(b.Kind) {
				unit = 1
			}
			if step := safety * unit / change; step < good && unit > 0 {
				good = step
			}
		}
	}
	return good
}
