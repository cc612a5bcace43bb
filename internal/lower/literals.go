package lower

import (
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// checkLiterals refuses, as a definition is made, the indices that no later
// definition could make right. All else waits until a command needs it.
func checkLiterals(stmt syntax.Node) {
	for _, b := range declaredIndices(stmt) {
		if r, ok := b.Over.(*syntax.Range); ok {
			if first, ok := r.Lo.(*syntax.Number); ok && first.Value != 1 {
				panic(notFromOne(b))
			}
		}
	}
	for e := range descendants(expressions(stmt)...) {
		if entry, ok := e.(*syntax.Index); ok {
			for d, at := range entry.Indices {
				if index, ok := at.(*syntax.Number); ok && index.Value < 1 {
					panic(beforeFirst(errorAt(at, "index %s of %s is out of range", inFull(index.Value), quote(entry.X)), entry, d))
				}
			}
		}
	}
}

func notFromOne(b syntax.Binder) *result.Error {
	return errorAt(b.Over, "the indices of a declared array or family run from 1, and %s does not", quote(b.Over)).
		Hintf("write %s in 1..n and shift the index in the formula", b.Var.Name)
}

// beforeFirst adds the hint for a d-th index that is below 1.
func beforeFirst(err *result.Error, e *syntax.Index, d int) *result.Error {
	if index, literal := e.Indices[d].(*syntax.Number); literal && index.Value < 0 {
		return err.Hintf("indices start at 1 and do not count from the end; the last is %s", lastIndex(e, d))
	}
	return err.Hintf("indices start at 1")
}

// declaredIndices returns the indices that a definition gives its arrays.
func declaredIndices(stmt syntax.Node) []syntax.Binder {
	switch stmt := stmt.(type) {
	case *syntax.Param:
		return stmt.Indices
	case *syntax.Let:
		return stmt.Indices
	case *syntax.Constraint:
		return stmt.Indices
	case *syntax.Player:
		var all []syntax.Binder
		if stmt.Family != nil {
			all = append(all, *stmt.Family)
		}
		for _, v := range stmt.Variables {
			all = slices.Concat(all, v.Indices)
		}
		return all
	}
	return nil
}

// expressions returns the outermost expressions of a definition. Some may be nil.
func expressions(stmt syntax.Node) []syntax.Expr {
	var list []syntax.Expr
	for _, b := range declaredIndices(stmt) {
		list = append(list, b.Over)
	}
	switch stmt := stmt.(type) {
	case *syntax.Param:
		return append(list, stmt.Value)
	case *syntax.Let:
		return append(list, stmt.Value)
	case *syntax.Constraint:
		return append(list, stmt.Relation)
	case *syntax.Loss:
		return append(list, stmt.Value)
	case *syntax.Play:
		return append(list, stmt.Value)
	case *syntax.Assignment:
		return append(list, stmt.Value)
	case *syntax.Learner:
		for _, step := range stmt.Body {
			list = append(list, step.Value)
		}
	case *syntax.Player:
		for _, v := range stmt.Variables {
			list = append(append(list, v.By, v.Set.Dim), v.Set.Args...)
		}
	}
	return list
}
