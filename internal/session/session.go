// Package session joins a script's definitions to the results that depend on
// them: it runs and solves the game, keeps the current point, and evaluates
// formulas there.
package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// Session is a set of definitions and settings, with the results of the last
// run or solve. It belongs to one goroutine at a time, except that many may
// Clone it at once.
type Session struct {
	// Defs may be changed directly only in a session that has no results, such
	// as a fresh clone. Otherwise use Define, or call Revise afterwards.
	Defs     *lower.Defs
	Settings Settings
	Limits   result.Limits
	// Progress, if not nil, is called now and then during a run or a solve.
	Progress func(result.Progress)

	model    *lower.Model   // the game as it was last needed
	instance *game.Instance // model, with its sets and start checked
	lineup   *lower.Lineup  // the learners as they were last needed
	results
}

// results is all that is discarded when the game changes.
type results struct {
	run    *played   // the last run, even if a solve has come since
	solved *solution // the last solve, unless a run has come since
	moved  bool      // the current point is not the start, but where the later of those ended
	nash   *solution // kept from any solve
	// torn is a run that was interrupted in a round too long to wait for. Its
	// state is spoilt, but it can be played again.
	torn *played
	// stale says why there is no current point, until the next run, solve or start.
	stale string
}

// New returns a session with no definitions.
func New(options lower.Options) *Session {
	options.Limits = options.Limits.WithDefaults()
	return &Session{Defs: lower.New(options), Settings: defaultSettings(), Limits: options.Limits}
}

// Clone returns a session with the same definitions and settings, no results
// and no Progress. It shares all that has been compiled.
func (s *Session) Clone() *Session {
	return &Session{Defs: s.Defs.Clone(), Settings: s.Settings, Limits: s.Limits, model: s.model, instance: s.instance}
}

// Define carries out a statement that lower.Defs.Define accepts.
func (s *Session) Define(ctx context.Context, stmt syntax.Stmt, following []syntax.Stmt) error {
	if err := s.Defs.Define(ctx, stmt, following); err != nil {
		return err
	}
	s.Revise(stmt.Pos())
	switch stmt.(type) {
	case *syntax.Start:
		s.moved, s.stale = false, ""
	case *syntax.Reset:
		s.model, s.instance, s.lineup, s.results = nil, nil, nil, results{}
	}
	return nil
}

// DefineAs defines a param, but with the value of e.
func (s *Session) DefineAs(ctx context.Context, stmt *syntax.Param, e syntax.Expr) error {
	v, err := s.Eval(ctx, e)
	if err != nil {
		return err
	}
	return s.change(stmt.Pos(), func(defs *lower.Defs) error {
		if err := defs.Define(ctx, stmt, nil); err != nil {
			return err
		}
		return defs.Override(stmt.Name.Name, v)
	})
}

// Keep carries out a keep statement. All its values are taken before any is stored.
func (s *Session) Keep(ctx context.Context, stmt *syntax.Keep) error {
	values, eval := make([]result.Value, len(stmt.Values)), s.together(ctx)
	for k, a := range stmt.Values {
		var err error
		if values[k], err = eval(a.Value); err != nil {
			return err
		}
	}
	if len(values) == 1 { // the usual case needs no copy to fall back on
		defer s.Revise(stmt.Pos())
		return Locate(s.Defs.Keep(stmt.Values[0].Name.Name, values[0]), stmt.Values[0].Name.Pos())
	}
	return s.change(stmt.Pos(), func(defs *lower.Defs) error {
		for k, a := range stmt.Values {
			if err := defs.Keep(a.Name.Name, values[k]); err != nil {
				return Locate(err, a.Name.Pos())
			}
		}
		return nil
	})
}

// change makes all of an edit to the definitions, or none of it.
func (s *Session) change(pos result.Position, edit func(*lower.Defs) error) error {
	defs := s.Defs.Clone()
	if err := edit(defs); err != nil {
		return err
	}
	s.Defs = defs
	s.Revise(pos)
	return nil
}

// Revise discards the results if the game is no longer the one they came from,
// and blames the statement at pos.
func (s *Session) Revise(pos result.Position) {
	if s.model == nil || s.Defs.Current(s.model) {
		return
	}
	reason := "the game changed"
	if pos.Line > 0 {
		reason = fmt.Sprintf("%s at %s:%d", reason, pos.File, pos.Line)
	}
	s.discard(reason)
	s.model, s.instance, s.lineup = nil, nil, nil
}

func (s *Session) discard(reason string) {
	if !s.moved {
		reason = s.stale
	}
	s.results = results{stale: reason}
}

// Game returns the game as it is now defined, compiling what it must.
func (s *Session) Game(ctx context.Context) (*lower.Model, *game.Instance, error) {
	if s.Revise(result.Position{}); s.model != nil {
		return s.model, s.instance, nil
	}
	model, err := s.Defs.Model(ctx)
	if err != nil {
		return nil, nil, err
	}
	instance, err := model.Game.Bind(ctx, model.Env)
	if err != nil {
		return nil, nil, err
	}
	s.model, s.instance = model, instance
	return model, instance, nil
}

// Locate returns err as a *result.Error, placed at pos unless it has a place.
func Locate(err error, pos result.Position) error {
	if err == nil {
		return nil
	}
	located := result.Error{Message: err.Error(), Cause: err}
	if fault, ok := errors.AsType[*result.Error](err); ok {
		located = *fault
	}
	if located.Message == context.Canceled.Error() {
		located.Message = "interrupted"
	}
	if located.Pos.Line == 0 {
		located.Pos = pos
	}
	return &located
}
