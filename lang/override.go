package lang

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// overrides holds, by name, the statements that stand in for a script's own.
type overrides map[string]*syntax.Param

// Override makes the next script's param of that name equal expr, whatever the
// script says. If it has no such param, the name may be that of a setting that is
// a number, such as seed; otherwise the script fails before it starts.
func (in *Interpreter) Override(name, expr string) error {
	return guard(func() error {
		if err := checkName(name); err != nil {
			return err
		}
		stmt, err := in.parseOne(context.Background(), "override", "param "+name+" = "+expr)
		if err == nil {
			in.overrides[name] = stmt.(*syntax.Param)
		}
		return err
	})
}

// defineParam carries out a param statement, or what overrides it.
func (s *script) defineParam(ctx context.Context, stmt *syntax.Param) error {
	override, ok := s.params[stmt.Name.Name]
	switch {
	case !ok:
		return s.in.session.Define(ctx, stmt, nil)
	case len(stmt.Indices) == 0:
		return s.in.session.Define(ctx, override, nil)
	}
	return s.in.session.DefineAs(ctx, stmt, override.Value) // the indices still give the shape
}

// withoutOverridden returns a set statement less the settings that are overridden.
func (s *script) withoutOverridden(stmt *syntax.Set) *syntax.Set {
	rest := *stmt
	rest.Values = slices.DeleteFunc(slices.Clone(stmt.Values), func(a syntax.Assignment) bool { return s.settings[a.Name.Name] != nil })
	return &rest
}

// applyOverrides sorts the overrides into those of params and of settings, and
// changes the settings.
func (s *script) applyOverrides(ctx context.Context, all overrides, statements []syntax.Stmt) error {
	if len(all) == 0 {
		return nil
	}
	s.params, s.settings = overrides{}, overrides{}
	set := &syntax.Set{}
	declared, unread := s.declaredParams(ctx, statements, map[string]bool{})
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch o := all[name]; {
		case slices.Contains(declared, name):
			s.params[name] = o
		case unread != nil:
			return unread // the param may be in that file
		case session.IsSetting(name):
			s.settings[name] = o
			set.Values = append(set.Values, syntax.Assignment{Span: o.Span, Name: o.Name, Value: o.Value})
		default:
			fault := result.Errorf(result.Position{}, "cannot set %s: the script has no param of that name", name)
			fault.Hint = spell.Hint(name, declared, "only what a param statement declares can be set")
			return fault
		}
	}
	return s.in.session.Set(ctx, set)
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
