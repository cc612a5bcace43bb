package lang

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/files"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// maxIncludes caps the includes of one script in all, since a few files that each
// include the next twice would otherwise never finish.
const maxIncludes = 10_000

// script is one call of Exec: a script, and all that it includes.
type script struct {
	in        *Interpreter
	overrides map[string]syntax.Expr
	open      []string // the files being run, outermost first
	includes  int
	results   []result.Result
}

func (s *script) start(ctx context.Context, file, src string) error {
	statements, err := s.in.parse(ctx, file, src)
	if err != nil {
		return err
	}
	if err := s.checkOverrides(ctx, statements); err != nil {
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
		if e, ok := s.overrides[stmt.Name.Name]; ok {
			return s.in.session.DefineAs(ctx, stmt, e)
		}
	}
	r, err := s.in.exec(ctx, stmt, following)
	if r == nil {
		return err
	}
	if s.in.options.OnResult == nil {
		s.results = append(s.results, r)
	} else if hookErr := s.in.options.OnResult(r); err == nil {
		err = hookErr
	}
	return err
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

// checkOverrides refuses an override of a param that the script does not declare.
func (s *script) checkOverrides(ctx context.Context, statements []syntax.Stmt) error {
	if len(s.overrides) == 0 {
		return nil
	}
	params, err := s.declaredParams(ctx, statements, map[string]bool{})
	for _, name := range slices.Sorted(maps.Keys(s.overrides)) {
		switch {
		case slices.Contains(params, name):
			continue
		case err != nil:
			return err // the param may be in the file that could not be read
		}
		fault := result.Errorf(result.Position{}, "cannot set %s: the script has no param of that name", name)
		if near := spell.Nearest(name, params); near != "" {
			return fault.Hintf("did you mean %s?", near)
		}
		return fault.Hintf("declare it in the script: param %s = %s", name, s.overrides[name].Text())
	}
	return nil
}

// declaredParams lists the params of a script and of the files it includes, with
// the first error in reading those.
func (s *script) declaredParams(ctx context.Context, statements []syntax.Stmt, seen map[string]bool) (params []string, first error) {
	for _, stmt := range statements {
		switch stmt := stmt.(type) {
		case *syntax.Param:
			params = append(params, stmt.Name.Name)
		case *syntax.Include:
			path := includedPath(stmt)
			if seen[path] || len(seen) > maxIncludes {
				continue
			}
			seen[path] = true
			included, err := s.in.parseFile(ctx, path)
			more, deeper := s.declaredParams(ctx, included, seen)
			params, first = append(params, more...), cmp.Or(first, session.Locate(err, stmt.Path.Pos()), deeper)
		}
	}
	return params, first
}

func (in *Interpreter) parse(ctx context.Context, file, src string) ([]syntax.Stmt, error) {
	return syntax.Parse(ctx, file, src, syntaxLimits(in.options.Limits))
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
