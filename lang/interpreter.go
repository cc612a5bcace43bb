package lang

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gamesh/gamesh/internal/files"
	"github.com/gamesh/gamesh/internal/lab"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/work"
	"github.com/gamesh/gamesh/result"
)

// Interpreter holds definitions and the results of the last run. It belongs to
// one goroutine at a time; a [Program] can be shared.
type Interpreter struct {
	options   Options
	files     files.Access
	session   *session.Session
	lab       lab.Lab
	overrides overrides // for the next script
}

// New returns an interpreter with no definitions. There is nothing to close.
func New(options Options) *Interpreter {
	options.Limits = options.Limits.WithDefaults()
	access, limit := files.Access{Root: options.Root, All: options.AllFiles, FS: options.FS}, options.Limits.DataBytes
	s := session.New(lower.Options{
		Limits: options.Limits,
		Open: func(from, path string) (io.ReadCloser, error) {
			return access.Open(files.Resolve(from, path), "data file", limit)
		},
	})
	s.Progress = options.OnProgress
	experiments := lab.Lab{Files: access, Figure: options.Figure, Shard: lab.Shard(options.Shard)}
	return &Interpreter{options: options, files: access, session: s, lab: experiments, overrides: overrides{}}
}

// Exec runs a script and returns the results of its statements. Errors call the
// script file, and its paths are relative to that name's directory.
//
// The first statement that fails ends the script, and those before it keep their
// effect. The error is a [*result.Error]. It wraps [result.ErrLimit] if a limit
// was passed, and the context's error if that ended; a run stopped in that way
// can be continued. A run that does not converge is no error.
func (in *Interpreter) Exec(ctx context.Context, file, src string) ([]result.Result, error) {
	s := &script{in: in}
	return limited(ctx, in.session, func(ctx context.Context) ([]result.Result, error) {
		err := guard(func() error { return s.start(ctx, file, src) })
		return s.results, err
	})
}

// ExecFile is Exec for the script at path, which the options must grant.
func (in *Interpreter) ExecFile(ctx context.Context, path string) ([]result.Result, error) {
	src, err := guarded(func() (string, error) { return in.readScript(path) })
	if err != nil {
		return nil, err
	}
	return in.Exec(ctx, path, src)
}

// Eval returns the value of an expression at the current point.
func (in *Interpreter) Eval(ctx context.Context, expr string) (result.Value, error) {
	return evalText(ctx, in.session, expr)
}

func evalText(ctx context.Context, s *session.Session, expr string) (result.Value, error) {
	return limited(ctx, s, func(ctx context.Context) (result.Value, error) {
		e, err := syntax.ParseExpr(ctx, "expression", expr, s.Limits)
		if err != nil {
			return result.Value{}, err
		}
		return s.Eval(ctx, e)
	})
}

// Names returns the names now defined, sorted.
func (in *Interpreter) Names() []string {
	var names []string
	for _, e := range in.session.Defs.Entries() {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// guard is the edge of the API: whatever goes wrong in f, a panic included,
// comes out as a *result.Error.
func guard(f func() error) (err error) {
	defer func() { err = session.Locate(err, result.Position{}) }()
	defer result.Recover(&err)
	return f()
}

// guarded is guard for a function with a value.
func guarded[T any](f func() (T, error)) (value T, err error) {
	err = guard(func() (err error) {
		value, err = f()
		return err
	})
	return value, err
}

// limited is guarded, under the session's limit on work.
func limited[T any](ctx context.Context, s *session.Session, f func(context.Context) (T, error)) (value T, err error) {
	call := func(ctx context.Context) { value, err = guarded(func() (T, error) { return f(ctx) }) }
	if s.Limits.Work <= 0 {
		call(ctx)
		return value, err
	}
	excess := work.Within(ctx, s.Limits.Work, call)
	if fault, ok := errors.AsType[*result.Error](err); ok && excess != nil && errors.Is(err, context.Canceled) {
		return value, session.Locate(excess, fault.Pos)
	}
	return value, err
}
