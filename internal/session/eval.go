package session

import (
	"context"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Eval returns the value of an expression at the current point.
func (s *Session) Eval(ctx context.Context, e syntax.Expr) (result.Value, error) {
	return s.together(ctx)(e)
}

// Print carries out a print statement.
func (s *Session) Print(ctx context.Context, stmt *syntax.Print) (*result.Print, error) {
	r, eval := &result.Print{}, s.together(ctx)
	for _, e := range stmt.Values {
		if text, ok := e.(*syntax.String); ok {
			r.Labels, r.Values = append(r.Labels, text.Value), append(r.Values, result.Value{Type: result.String})
			continue
		}
		v, err := eval(e)
		if err != nil {
			return nil, err
		}
		r.Labels, r.Values = append(r.Labels, e.Text()), append(r.Values, v)
	}
	return r, nil
}

// together returns an Eval for values that are held at the same time, and so
// share the limit on elements in all.
func (s *Session) together(ctx context.Context) func(syntax.Expr) (result.Value, error) {
	room := s.Limits.TotalElements
	return func(e syntax.Expr) (result.Value, error) {
		f, err := s.Defs.Formula(ctx, e)
		if err != nil {
			return result.Value{}, Locate(err, e.Pos())
		}
		if room -= ir.Volume(f.Array.Axes); room < 0 {
			return result.Value{}, result.Errorf(e.Pos(), "these values pass the limit of %d array elements in all", s.Limits.TotalElements).
				Because(result.ErrLimit)
		}
		v, err := f.Eval(ctx, func(need lower.Need) (result.Value, error) {
			v, err := s.supply(ctx, need)
			return v, Locate(err, blame(need.At.Pos(), e.Pos()))
		})
		return v, Locate(err, e.Pos())
	}
}

// blame says where to report a need that cannot be met: where it is written,
// unless that is in a let. What is wrong is to ask for it now.
func blame(need, statement result.Position) result.Position {
	if need.File == statement.File && need.Line == statement.Line && need.Source == statement.Source {
		return need
	}
	return statement
}

// Number is Eval for one number, which errors call by the noun.
func (s *Session) Number(ctx context.Context, e syntax.Expr, noun string) (float64, error) {
	v, err := s.Eval(ctx, e)
	if err != nil {
		return 0, err
	}
	if len(v.Shape) > 0 || v.Type != result.Number {
		return 0, result.Errorf(e.Pos(), "%s must be one number, and %s is not", noun, brief(e.Text()))
	}
	return v.Data[0], nil
}

// Value is Eval for a formula that has been compiled from the present definitions.
func (s *Session) Value(ctx context.Context, f *lower.Formula) (result.Value, error) {
	return f.Eval(ctx, func(need lower.Need) (result.Value, error) { return s.supply(ctx, need) })
}
