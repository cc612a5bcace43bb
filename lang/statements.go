package lang

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/check"
	"github.com/gamesh/gamesh/internal/files"
	"github.com/gamesh/gamesh/internal/help"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// exec carries out one statement. It may give a result as well as an error, as a
// failed run does.
func (in *Interpreter) exec(ctx context.Context, stmt syntax.Stmt, following []syntax.Stmt) (result.Result, error) {
	switch stmt := stmt.(type) {
	case *syntax.Keep:
		return nil, in.session.Keep(ctx, stmt)
	case *syntax.Assert:
		return nil, in.session.Assert(ctx, stmt.Condition)
	case *syntax.Print:
		return optional(in.session.Print(ctx, stmt))
	case *syntax.Run:
		return in.execRun(ctx, stmt)
	case *syntax.Solve:
		return in.execSolve(ctx)
	case *syntax.Check:
		return in.execCheck(ctx)
	case *syntax.Show:
		return in.execShow(ctx, stmt)
	case *syntax.Compare:
		return optional(in.lab.Compare(ctx, in.session, stmt))
	case *syntax.Sweep:
		return optional(in.lab.Sweep(ctx, in.session, stmt))
	case *syntax.Plot:
		return in.lab.Plot(ctx, in.session, stmt)
	case *syntax.Save:
		return optional(in.lab.Save(ctx, in.session, stmt))
	case *syntax.SaveGame:
		return in.execSaveGame(stmt)
	case *syntax.Help:
		return execHelp(stmt)
	}
	return nil, in.session.Define(ctx, stmt, following)
}

func (in *Interpreter) execRun(ctx context.Context, stmt *syntax.Run) (result.Result, error) {
	if err := in.session.Run(ctx, stmt); err != nil {
		return optional(in.session.Glimpse(ctx, err), err)
	}
	r, err := in.session.Summary(ctx)
	if err != nil {
		return nil, err
	}
	return r, failure(r.Failure)
}

func (in *Interpreter) execSolve(ctx context.Context) (result.Result, error) {
	r, err := in.session.Solve(ctx)
	if err != nil {
		return nil, err
	}
	return r, failure(r.Failure)
}

func (in *Interpreter) execCheck(ctx context.Context) (result.Result, error) {
	model, instance, err := in.session.Game(ctx)
	if err != nil {
		return nil, err
	}
	plan, _, err := in.session.Plan(ctx)
	if err != nil {
		return nil, err
	}
	options := check.Options{
		Learners: map[*game.Player][]learners.Choice{},
		Noise:    in.session.Settings.Noise,
		Playable: func(t int) bool { return model.CheckRounds(ctx, t, t) == nil },
	}
	for _, p := range model.Game.Players {
		options.Learners[p] = plan.Choices(p)
	}
	r, err := check.Game(ctx, instance, options)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// optional keeps a nil pointer from becoming a result that is not nil.
func optional[R interface {
	comparable
	result.Result
}](r R, err error) (result.Result, error) {
	if none := *new(R); r == none {
		return nil, err
	}
	return r, err
}

// failure keeps a nil *result.Error from becoming an error that is not nil.
func failure(fault *result.Error) error {
	if fault == nil {
		return nil
	}
	return fault
}

func execHelp(stmt *syntax.Help) (result.Result, error) {
	topic := cmp.Or(stmt.Topic, &syntax.Name{})
	body, err := help.Lookup(topic.Name)
	if err != nil {
		return nil, session.Locate(err, topic.Pos())
	}
	return &result.Text{Statement: "help", Body: body}, nil
}

// execSaveGame writes the definitions and settings as a script.
func (in *Interpreter) execSaveGame(stmt *syntax.SaveGame) (result.Result, error) {
	path := in.lab.Shard.Path(stmt.Path.Value)
	text := in.session.Script(func(from, data string) string { return relocate(files.Resolve(from, data), path) })
	err := in.files.Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &result.Saved{Path: path}, nil
}

// relocate returns the way to a data file from a script.
func relocate(data, script string) string {
	if filepath.IsAbs(data) {
		return data
	}
	from, errFrom := filepath.Abs(filepath.Dir(script))
	to, errTo := filepath.Abs(data)
	path, err := filepath.Rel(from, to)
	if errors.Join(errFrom, errTo, err) != nil {
		return data
	}
	return filepath.ToSlash(path)
}
