package lang

import (
	"context"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Program is a compiled game, with its learners and settings. It never changes,
// and is safe for concurrent use.
type Program struct {
	base  *session.Session // only ever cloned
	model *lower.Model
}

// Compile returns the game as it is now defined. Later statements do not affect it.
func (in *Interpreter) Compile(ctx context.Context) (*Program, error) {
	return limited(ctx, in.session, func(ctx context.Context) (*Program, error) {
		if _, _, err := in.session.Plan(ctx); err != nil {
			return nil, err
		}
		model, _, err := in.session.Game(ctx)
		return &Program{in.session.Clone(), model}, err
	})
}

// Structural returns the names of the params that give a size, an index or the end
// of a range, so that a call with a new value for one compiles the game again.
func (p *Program) Structural() []string { return p.model.Structural() }

// Inputs is what may differ from one call of a Program to the next.
type Inputs struct {
	// Params overrides params. That compiles nothing, unless one changes its
	// shape or is [Program.Structural].
	Params Values
	// Start replaces the start of some variables and prices, for instance by the
	// Actions of an earlier call. A scalar fills an array. Run and Solve move it
	// to the nearest point of the sets.
	Start Values
}

// RunOptions says how long to run. The zero value is "run until converged".
type RunOptions struct {
	// Rounds is exactly how many rounds to play, or with UntilConverged the most.
	// If it is 0, the run stops once converged or after a million rounds.
	Rounds         int
	UntilConverged bool
	// Observe, if not nil, is called after every Every-th round and the last one,
	// and stops the run by returning false. The state lasts until it returns.
	Observe func(round int, state State) bool
	Every   int // 0 means 1
}

// Solution is the verdict of a solve, with the point where it ended.
type Solution struct {
	*result.Solve
	State
}

// Outcome is the summary of a run, with the point where it ended.
type Outcome struct {
	*result.Run
	State
}

// State is a joint action of a Program's game, and the run that led to it if one
// did. It belongs to one goroutine at a time.
type State struct {
	session *session.Session
	actions func() []result.Action
}

func stateOf(ctx context.Context, s *session.Session) (State, error) {
	_, instance, err := s.Game(ctx)
	if err != nil {
		return State{}, err
	}
	x, err := s.Point(ctx)
	return State{s, func() []result.Action { return analysis.Actions(instance.Game, x) }}, err
}

// Actions returns the value of each variable, and of each constraint's price.
func (s State) Actions() Values {
	values := Values{}
	for _, a := range s.actions() {
		values[a.Name] = own(a.Value)
	}
	return values
}

// Eval returns the value of an expression, such as "price" or "regret(x)".
func (s State) Eval(ctx context.Context, expr string) (result.Value, error) {
	return evalText(ctx, s.session, expr)
}

// Solve searches for an equilibrium. Not finding one is no error: look at the
// status.
func (p *Program) Solve(ctx context.Context, inputs Inputs) (*Solution, error) {
	return limited(ctx, p.base, func(ctx context.Context) (*Solution, error) {
		s, _, start, err := p.bind(ctx, inputs)
		if err != nil {
			return nil, err
		}
		r, err := s.SolveFrom(ctx, start)
		if err != nil {
			return nil, err
		}
		state, err := stateOf(ctx, s)
		return &Solution{r, state}, err
	})
}

// Run lets the learners play. A run that does not converge, or even fails, is no
// error: look at the status.
func (p *Program) Run(ctx context.Context, inputs Inputs, options RunOptions) (*Outcome, error) {
	return limited(ctx, p.base, func(ctx context.Context) (*Outcome, error) {
		if options.Rounds < 0 || options.Every < 0 {
			return nil, result.Errorf(result.Position{}, "Rounds and Every must not be negative")
		}
		s, _, start, err := p.bind(ctx, inputs)
		if err != nil {
			return nil, err
		}
		if err := s.RunFrom(ctx, start, options.stop()); err != nil {
			return nil, err
		}
		r, err := s.Summary(ctx)
		if err != nil {
			return nil, err
		}
		state, err := stateOf(ctx, s)
		return &Outcome{r, state}, err
	})
}

func (o RunOptions) stop() session.Stop {
	stop := session.Stop{Rounds: o.Rounds, Converged: o.UntilConverged}
	if o.Rounds == 0 {
		stop = session.Stop{Rounds: session.DefaultRounds, Converged: true}
	}
	if o.Observe != nil {
		stop.Next = func(round int) int { return round + max(o.Every, 1) }
		stop.Until = func(ctx context.Context, s *session.Session) (bool, error) {
			state, err := stateOf(ctx, s)
			return err != nil || !o.Observe(s.LastRun().Rounds(), state), err
		}
	}
	return stop
}

// Losses returns each player's loss in round 1, with an entry for each member of a
// family, when the actions are inputs.Start. They need not be in their sets. A
// loss includes the price terms of the constraints that bind the player.
func (p *Program) Losses(ctx context.Context, inputs Inputs) (Values, error) {
	return p.evaluate(ctx, inputs, (*game.Instance).Losses, func(g *game.Game, losses []float64) Values {
		values := Values{}
		for _, player := range g.Players {
			n := player.Members()
			if player.Role != game.Multiplier && player.Loss != nil {
				values[player.Name] = result.Value{Shape: ir.Lens(player.Axes()), Data: losses[:n:n]}
			}
			losses = losses[n:]
		}
		return values
	})
}

// Gradients is like Losses, but returns for each variable of a learning player
// the gradient of its owner's loss.
func (p *Program) Gradients(ctx context.Context, inputs Inputs) (Values, error) {
	return p.evaluate(ctx, inputs, (*game.Instance).Field, func(g *game.Game, field []float64) Values {
		values := Values{}
		for _, n := range g.Named(field) {
			if n.Player.Role == game.Learning {
				values[n.Name] = own(result.Value{Shape: n.Shape, Data: n.Data})
			}
		}
		return values
	})
}

// evaluate computes one of a game's compiled functions at the start, and names its parts.
func (p *Program) evaluate(ctx context.Context, inputs Inputs,
	function func(*game.Instance, context.Context) (*game.Evaluator, error), name func(*game.Game, []float64) Values,
) (Values, error) {
	return limited(ctx, p.base, func(ctx context.Context) (Values, error) {
		_, instance, x, err := p.bind(ctx, inputs)
		if err != nil {
			return nil, err
		}
		f, err := function(instance, ctx)
		if err != nil {
			return nil, err
		}
		out := make([]float64, f.Len())
		if err := f.Eval(ctx, x, out); err != nil {
			return nil, err
		}
		return name(instance.Game, out), nil
	})
}

// bind returns a session of its own with the inputs' params, and their start as a
// joint action.
func (p *Program) bind(ctx context.Context, inputs Inputs) (*session.Session, *game.Instance, []float64, error) {
	s := p.base.Clone()
	for _, name := range slices.Sorted(maps.Keys(inputs.Params)) {
		if err := s.Defs.Override(name, own(inputs.Params[name])); err != nil {
			return nil, nil, nil, err
		}
	}
	_, instance, err := s.Game(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	start, err := session.Joint(instance, inputs.Start)
	return s, instance, start, err
}
