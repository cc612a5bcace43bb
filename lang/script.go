package lang

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/files"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// maxIncludes caps the includes of one script in all, since a few files that each
// include the next twice would otherwise never finish.
const maxIncludes = 10_000

// script is one call of Exec: a script, and all that it includes.
type script struct {
	in               *Interpreter
	params, settings overrides
	open             []string // the files being run, outermost first
	includes         int
	results          []result.Result
	held             int // the array elements in results
}

func (s *script) start(ctx context.Context, file, src string) error {
	pending := s.in.overrides
	s.in.overrides = overrides{}
	statements, err := s.in.parse(ctx, file, src)
	if err != nil {
		return err
	}
	if err := s.applyOverrides(ctx, pending, statements); err != nil {
		return err
	}
	return s.run(ctx, file, statements, nil)
}

// run carries out a file's statements. The includer's remaining ones come after.
func (s *script) run(ctx context.Context, file string, statements, after []syntax.Stmt) error {
	s.open = append(s.open, filepath.Clean(file))
	defer func() { s.open = s.open[:len(s.open)-1] }()
	all := slices.Concat(statements, after)
	for k, stmt := range statements {
		if err := guard(func() error { return s.step(ctx, stmt, all[k+1:]) }); err != nil {
			return session.Locate(err, stmt.Pos())
		}
	}
	return nil
}

func (s *script) step(ctx context.Context, stmt syntax.Stmt, following []syntax.Stmt) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch stmt := stmt.(type) {
	case *syntax.Include:
		return session.Locate(s.include(ctx, stmt, following), stmt.Path.Pos())
	case *syntax.Param:
		return s.defineParam(ctx, stmt)
	case *syntax.Set:
		return s.in.session.Set(ctx, s.withoutOverridden(stmt))
	}
	r, err := s.in.exec(ctx, stmt, following)
	if r == nil {
		return err
	}
	return cmp.Or(err, s.deliver(r))
}

// deliver hands a result to the hook, or else keeps it for Exec to return.
func (s *script) deliver(r result.Result) error {
	if hook := s.in.options.OnResult; hook != nil {
		return hook(r)
	}
	s.held += elements(r)
	if limit := s.in.options.Limits.TotalElements; s.held > limit {
		return result.Errorf(result.Position{}, "the script's results pass the limit of %d array elements in all", limit).Because(result.ErrLimit)
	}
	s.results = append(s.results, r)
	return nil
}

// elements counts the numbers in those parts of a result that can be large.
func elements(r result.Result) (count int) {
	add := func(actions []result.Action) {
		for _, a := range actions {
			count += len(a.Value.Data)
		}
	}
	switch r := r.(type) {
	case *result.Print:
		for _, v := range r.Values {
			count += len(v.Data)
		}
	case *result.Run:
		for _, p := range r.Players {
			add(p.Last)
			add(p.Average)
		}
	case *result.Solve:
		add(r.Action)
	case *result.Table:
		count = r.Rows * len(r.Columns)
	case *result.Plot:
		for _, series := range r.Series {
			count += len(series.X) + len(series.Y)
		}
	case *result.Text:
		count = len(r.Body) / 8
	}
	return count
}

func (s *script) include(ctx context.Context, stmt *syntax.Include, following []syntax.Stmt) error {
	path, nowhere := includedPath(stmt), result.Position{}
	s.includes++
	switch limit := s.in.options.Limits.IncludeDepth; {
	case slices.Contains(s.open, path):
		cycle := append(slices.Clone(s.open[slices.Index(s.open, path):]), path)
		return result.Errorf(nowhere, "include limit: a script cannot include itself, and here is the cycle %s", strings.Join(cycle, " → ")).
			Because(result.ErrLimit)
	case len(s.open) > limit:
		return result.Errorf(nowhere, "includes pass the depth limit of %d", limit).Because(result.ErrLimit)
	case s.includes > maxIncludes:
		return result.Errorf(nowhere, "the script passes the limit of %d includes in all", maxIncludes).Because(result.ErrLimit)
	}
	statements, err := s.in.parseFile(ctx, path)
	if err != nil {
		return err
	}
	return s.run(ctx, path, statements, following)
}

func includedPath(stmt *syntax.Include) string {
	return filepath.Clean(files.Resolve(stmt.Pos().File, stmt.Path.Value))
}

func (in *Interpreter) parse(ctx context.Context, file, src string) ([]syntax.Stmt, error) {
	return syntax.Parse(ctx, file, src, in.options.Limits)
}

// parseOne parses one statement that has been put together from a host's text.
func (in *Interpreter) parseOne(ctx context.Context, file, src string) (syntax.Stmt, error) {
	statements, err := in.parse(ctx, file, src)
	if err != nil {
		return nil, err
	}
	if len(statements) > 1 {
		return nil, result.Errorf(statements[1].Pos(), "expected nothing more, but here is a statement")
	}
	return statements[0], nil
}

func (in *Interpreter) parseFile(ctx context.Context, path string) ([]syntax.Stmt, error) {
	src, err := in.readScript(path)
	if err != nil {
		return nil, err
	}
	return in.parse(ctx, path, src)
}

func (in *Interpreter) readScript(path string) (string, error) {
	limit := in.options.Limits.ScriptBytes
	file, err := in.files.Open(path, "script", limit)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	// One byte more lets the parser refuse a file that is longer than it claimed.
	src, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	return string(src), err
}
