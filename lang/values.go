package lang

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// Values gives values to names. Make each with [result.Scalar], [result.Vector]
// or [Matrix]. Data that goes in is copied, and data that comes out is the
// caller's own.
type Values map[string]result.Value

// Matrix returns the entries of a gonum matrix, or of a [mat.Vector] as a vector.
func Matrix(m mat.Matrix) result.Value {
	rows, columns := m.Dims()
	v := result.Value{Shape: []int{rows, columns}, Data: make([]float64, rows*columns)}
	if len(v.Data) > 0 {
		mat.NewDense(rows, columns, v.Data).Copy(m)
	}
	if _, ok := m.(mat.Vector); ok {
		v.Shape = []int{len(v.Data)}
	}
	return v
}

// Set gives a param a new value, or defines it if there is none of that name. A
// scalar fills a param that was declared with indices. A later param statement
// replaces the value.
func (in *Interpreter) Set(name string, v result.Value) error {
	return guard(func() error {
		if err := checkName(name); err != nil {
			return err
		}
		defs := in.session.Defs
		define := defs.Keep
		if defs.Defines(name) {
			define = defs.Override
		}
		defer in.session.Revise(result.Position{})
		return define(name, own(v))
	})
}

// own returns a copy of v that shares no memory with it.
func own(v result.Value) result.Value {
	v.Shape, v.Data = slices.Clone(v.Shape), slices.Clone(v.Data)
	return v
}

// checkName refuses a name that a script could not spell.
func checkName(name string) error {
	e, _ := syntax.ParseExpr(context.Background(), "", name, result.Limits{})
	if parsed, ok := e.(*syntax.Name); !ok || parsed.Name != name {
		return result.Errorf(result.Position{}, "%q is not a name that a script can use", name)
	}
	return nil
}
