package lab

import (
	"context"
	"errors"
	"slices"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// formulas is a list of expressions, compiled for some definitions.
type formulas struct {
	exprs    []syntax.Expr
	compiled []*lower.Formula // nil until they have been
}

// compile returns e for the definitions. It returns last, an earlier form of e or
// nil, if nothing that e uses has changed.
func compile(ctx context.Context, defs *lower.Defs, e syntax.Expr, last *lower.Formula) (*lower.Formula, error) {
	if last == nil {
		return defs.Formula(ctx, e)
	}
	return defs.Refresh(ctx, last)
}

// under returns the formulas for other definitions, compiling only what it must.
func (f formulas) under(ctx context.Context, defs *lower.Defs) (formulas, error) {
	next := formulas{f.exprs, make([]*lower.Formula, len(f.exprs))}
	copy(next.compiled, f.compiled)
	for k, e := range f.exprs {
		var err error
		if next.compiled[k], err = compile(ctx, defs, e, next.compiled[k]); err != nil {
			return f, err
		}
	}
	return next, nil
}

// eval returns the values at the session's current point.
func (f formulas) eval(ctx context.Context, s *session.Session) ([]result.Value, error) {
	values := make([]result.Value, len(f.exprs))
	for k, formula := range f.compiled {
		var err error
		if values[k], err = s.Value(ctx, formula); err != nil {
			return values, session.Locate(err, f.exprs[k].Pos())
		}
	}
	return values, nil
}

// entries returns how many numbers the values hold in all.
func (f formulas) entries() int {
	n := 0
	for _, formula := range f.compiled {
		n += ir.Size(formula.Array.Shape())
	}
	return n
}

// needs reports whether any of the formulas has a need of one of those kinds.
func (f formulas) needs(kinds ...lower.NeedKind) bool {
	return slices.ContainsFunc(f.compiled, func(formula *lower.Formula) bool {
		return slices.ContainsFunc(formula.Needs, func(need lower.Need) bool { return slices.Contains(kinds, need.Kind) })
	})
}

// needsOnly reports whether all of a formula's needs are of those kinds.
func needsOnly(formula *lower.Formula, kinds ...lower.NeedKind) bool {
	return !slices.ContainsFunc(formula.Needs, func(need lower.Need) bool { return !slices.Contains(kinds, need.Kind) })
}

// entryName names entry k of an expression of that shape, so that it can be typed
// again: q[2], regret(q)[2], (2*A)[1, 3], or x for an entry of [x, y].
func entryName(e syntax.Expr, shape []int, k int) string {
	if len(shape) == 0 {
		return e.Text()
	}
	text := e.Text()
	switch e := e.(type) {
	case *syntax.Array:
		if size := ir.Size(shape[1:]); len(e.Elements) == shape[0] {
			return entryName(e.Elements[k/size], shape[1:], k%size)
		}
	case *syntax.Name, *syntax.Call, *syntax.Comprehension, *syntax.Index:
	default:
		text = "(" + text + ")"
	}
	return wording.Entry(text, shape, k)
}

// located returns an error that is not nil as a *result.Error with a place.
func located(err error, pos result.Position) *result.Error {
	fault, _ := errors.AsType[*result.Error](session.Locate(err, pos))
	return fault
}
