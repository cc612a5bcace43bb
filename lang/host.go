package lang

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// Func is a function of scalars. It must not keep or change args, its value must
// depend on args alone, and it may be called from several goroutines at once.
type Func func(args []float64) float64

// DefineFunction lets scripts call f, which takes one argument for each of its
// partial derivatives and applies to arrays entry by entry. Where solve and
// check need second derivatives, they take central differences of the partials.
// The function survives reset.
func (in *Interpreter) DefineFunction(name string, f Func, partials ...Func) error {
	return guard(func() error {
		if err := checkName(name); err != nil {
			return err
		}
		if f == nil || len(partials) == 0 || slices.ContainsFunc(partials, func(p Func) bool { return p == nil }) {
			return result.Errorf(result.Position{}, "%s needs a function, and its derivative in each argument", name)
		}
		partials := slices.Clone(partials)
		in.session.Defs.Register(hostFunc(name, f, len(partials), func(k int) Func { return partials[k] }), len(partials))
		in.session.Revise(result.Position{})
		return nil
	})
}

// DefineLearner lets scripts choose a learner that is written in Go. The host is
// asked for a new one for each player, or member of a family, in each run, and
// may be asked from several goroutines at once. The learner survives reset.
func (in *Interpreter) DefineLearner(name string, host learners.Host) error {
	return guard(func() error {
		if err := checkName(name); err != nil {
			return err
		}
		if host == nil {
			return result.Errorf(result.Position{}, "the learner %s is nil", name)
		}
		in.session.Defs.RegisterLearner(name, host)
		return nil
	})
}

// hostFunc returns f with those partial derivatives, and numerical ones
// from there on.
func hostFunc(name string, f Func, arity int, partial func(k int) Func) *ir.Func {
	partials := sync.OnceValue(func() []*ir.Func {
		all := make([]*ir.Func, arity)
		for k := range all {
			slope := partial(k)
			all[k] = hostFunc(name+"′", slope, arity, func(j int) Func { return centralDifference(slope, j) })
		}
		return all
	})
	return &ir.Func{Name: name, Eval: f, Partial: func(k int) *ir.Func { return partials()[k] }}
}

func centralDifference(f Func, k int) Func {
	// The cube root of the rounding error balances it against truncation.
	const relativeStep, leastScale = 6e-6, 1e-3
	return func(args []float64) float64 {
		moved := slices.Clone(args)
		along := func(x float64) float64 {
			moved[k] = x
			return f(moved)
		}
		return fd.Derivative(along, args[k], &fd.Settings{Formula: fd.Central, Step: relativeStep * max(math.Abs(args[k]), leastScale)})
	}
}
