package play

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/engine"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// program is a round compiled for some rows side by side. Every state, and every
// input that differs between the rows, has one more axis, which comes last.
type program struct {
	*engine.Program
	rows   int
	lifted map[*ir.Var]*ir.Var // nil for one row
}

// lifting identifies a program of a round.
type lifting struct {
	serial  bool
	rows    int
	varying string // the places, among what the round reads, of the inputs that differ
}

// of returns the variable that holds v for all the rows.
func (p *program) of(v *ir.Var) *ir.Var {
	if lifted := p.lifted[v]; lifted != nil {
		return lifted
	}
	return v
}

// program returns the round compiled for rows with those inputs.
func (r *round) program(ctx context.Context, envs []ir.Env, serial bool) (*program, error) {
	varying, places := r.varying(envs)
	key := lifting{serial, len(envs), fmt.Sprint(places)}
	if kept, ok := r.programs.Load(key); ok {
		return kept.(*program), nil
	}
	g := r.plan.game.Graph
	p := &program{rows: len(envs)}
	assigns := make([]engine.Assign, len(r.states))
	for k, s := range r.states {
		assigns[k] = engine.Assign{Var: s.v, Value: ir.Array{Axes: s.axes, Body: s.next}}
	}
	if p.rows > 1 {
		p.lift(g, assigns, varying)
	}
	options := engine.Options{MaxElements: r.plan.game.MaxElements, Serial: serial}
	if r.online {
		options.Inputs = r.plan.gradients()
	}
	var err error
	if p.Program, err = engine.Compile(ctx, g, assigns, options); err != nil {
		return nil, err
	}
	r.programs.Store(key, p)
	return p, nil
}

// varying returns the inputs that differ between rows, and their places among
// all that the round reads.
func (r *round) varying(envs []ir.Env) (vars []*ir.Var, places []int) {
	if len(envs) == 1 {
		return nil, nil
	}
	var formulas []*ir.Node
	for _, s := range r.states {
		formulas = append(formulas, s.next)
	}
	for k, v := range ir.Inputs(formulas...) {
		if slices.ContainsFunc(envs[1:], func(env ir.Env) bool { return !same(env[v], envs[0][v]) }) {
			vars, places = append(vars, v), append(places, k)
		}
	}
	return vars, places
}

func same(a, b []float64) bool { return len(a) > 0 && &a[0] == &b[0] || slices.Equal(a, b) }

// lift gives the row axis to the assignments and to the inputs that vary.
func (p *program) lift(g *ir.Graph, assigns []engine.Assign, varying []*ir.Var) {
	row := g.NewAxis("row", p.rows)
	for _, a := range assigns {
		varying = append(varying, a.Var)
	}
	p.lifted = map[*ir.Var]*ir.Var{}
	arrays := map[*ir.Var]ir.Array{}
	for _, v := range varying {
		p.lifted[v] = g.NewVar(v.Name, append(slices.Clone(v.Shape), p.rows)...)
		axes := g.NewAxes(v.Shape)
		arrays[v] = ir.Array{Axes: axes, Body: g.At(p.lifted[v], append(slices.Clone(axes), row)...)}
	}
	lift := g.Inliner(arrays)
	for k, a := range assigns {
		value := ir.Array{Axes: append(slices.Clone(a.Value.Axes), row), Body: lift(a.Value.Body)}
		assigns[k] = engine.Assign{Var: p.lifted[a.Var], Value: value}
	}
}

// machine returns a new machine with the rows' inputs.
func (p *program) machine(envs []ir.Env) *engine.Machine {
	m, env := p.New(), maps.Clone(envs[0])
	for v, lifted := range p.lifted {
		if envs[0][v] != nil {
			env[lifted] = interleave(nil, envs, v)
		}
	}
	m.Bind(env)
	return m
}

// interleave returns the rows' entries of v with the row as the last axis. A row
// may give one number for all entries. It may use the memory of into.
func interleave(into []float64, envs []ir.Env, v *ir.Var) []float64 {
	if len(envs) == 1 && len(envs[0][v]) == v.Size() {
		return envs[0][v]
	}
	all := slices.Grow(into[:0], v.Size()*len(envs))[:v.Size()*len(envs)]
	for row, env := range envs {
		values := game.Values(env[v])
		for k := range v.Size() {
			all[k*len(envs)+row] = values.At(k)
		}
	}
	return all
}

// appendColumn appends one row's entries of what interleave made.
func appendColumn(entries, all []float64, row, rows int) []float64 {
	entries = slices.Grow(entries, len(all)/rows)
	for k := row; k < len(all); k += rows {
		entries = append(entries, all[k])
	}
	return entries
}

// env returns all that a round reads of a row, apart from its states.
func (plan *Plan) env(row Row) ir.Env {
	env := maps.Clone(row.Instance.Env)
	env[plan.game.Round] = []float64{1}
	env[plan.noise], env[plan.seed] = []float64{row.Noise}, []float64{row.Seed}
	start := row.Instance.Start
	for _, s := range plan.seats {
		if s.pick != nil {
			env[s.pick] = s.picks
		}
		for k, in := range s.memory.Inputs {
			size := in.Start.Size()
			env[in.Start], env[s.level[k]], start = start[:size], start[:min(size, 1)], start[size:]
		}
	}
	return env
}

// verify returns an error for the first check of a learner that fails.
func (plan *Plan) verify(ctx context.Context, e *ir.Evaluator, when string) error {
	for _, s := range plan.seats {
		for _, c := range s.checks {
			holds, err := e.Eval(ctx, ir.Array{Axes: s.player.Axes(), Body: c.Holds})
			if err != nil {
				return err
			}
			member := slices.Index(holds, 0)
			if member < 0 {
				continue
			}
			values, err := e.Eval(ctx, ir.Array{Axes: s.player.Axes(), Body: c.Value})
			if err != nil {
				return err
			}
			message := fmt.Sprintf(c.Message, s.player.MemberName(member), wording.Value(values[member]))
			return &result.Error{Pos: c.Pos, Message: message + when, Hint: c.Hint}
		}
	}
	return nil
}

// firsts checks a row's learners and returns its states in round 1, leaving out
// those that are plainly 0. A state that is the same throughout has one number.
func (r *round) firsts(ctx context.Context, env ir.Env) (ir.Env, error) {
	e := &ir.Evaluator{Env: env, MaxElements: r.plan.game.MaxElements}
	if err := r.plan.verify(ctx, e, ""); err != nil {
		return nil, err
	}
	firsts := ir.Env{}
	for _, s := range r.states {
		if s.first.Is(0) {
			continue
		}
		first := ir.Scalar(s.first)
		if len(s.first.Axes) > 0 {
			first.Axes = s.axes
		}
		var err error
		if firsts[s.v], err = e.Eval(ctx, first); err != nil {
			return nil, err
		}
	}
	return firsts, nil
}
