package lower

import (
	"github.com/gamesh/gamesh/internal/data"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

func fileFunctions() []builtin {
	return group("files",
		row(`read("FILE"), read("FILE", "HEADER")`, "a file's table of numbers, or the column under a header", `read("firms.csv", "cost")`, 1, 2,
			func(c *compiler, e *syntax.Call) value {
				table, done := c.frame.tables[e]
				if !done {
					table = c.read(e)
				}
				return c.literal(e.Text(), table)
			}))
}

// withFile hands an open data file to read, and raises its error at a node.
func (s *request) withFile(at syntax.Node, path *syntax.String, read func(data.File) error) {
	if s.opt.Open == nil {
		panic(errorAt(at, "this interpreter may not read files"))
	}
	r, err := s.opt.Open(path.Pos().File, path.Value)
	must(at, err)
	defer func() { _ = r.Close() }() // nothing was written
	must(at, read(data.File{Name: path.Value, Reader: r, MaxElements: s.opt.Limits.ArrayElements}))
}

// read carries out a call of read with one or two arguments.
func (s *request) read(e *syntax.Call) result.Value {
	text := make([]*syntax.String, len(e.Args))
	for k, arg := range e.Args {
		if text[k], _ = arg.(*syntax.String); text[k] == nil {
			panic(errorAt(arg, "read takes a file's name and a header, in quotes").Hintf(`pick a column by number with read("A.csv")[:, 2]`))
		}
	}
	var table data.Array
	s.withFile(e, text[0], func(f data.File) (err error) {
		if len(text) == 1 {
			table, err = data.ReadTable(s.ctx, f)
		} else {
			table, err = data.ReadColumn(s.ctx, f, text[1].Value)
		}
		return err
	})
	return result.Value{Shape: table.Shape, Data: table.Data}
}

// readCalls returns the calls in a statement that name a file to read.
func readCalls(stmt syntax.Node) []*syntax.Call {
	var calls []*syntax.Call
	for e := range descendants(expressions(stmt)...) {
		if call, ok := e.(*syntax.Call); ok && call.Func.Name == "read" && len(call.Args) > 0 && len(call.Args) <= 2 {
			if _, ok := call.Args[0].(*syntax.String); ok {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

func (s *request) readAll(stmt syntax.Node) map[*syntax.Call]result.Value {
	tables := map[*syntax.Call]result.Value{}
	for _, call := range readCalls(stmt) {
		tables[call] = s.read(call)
	}
	return tables
}

// expressions returns the outermost expressions of a definition. Some may be nil.
func expressions(stmt syntax.Node) []syntax.Expr {
	var list []syntax.Expr
	binders := func(binders ...syntax.Binder) {
		for _, b := range binders {
			list = append(list, b.Over)
		}
	}
	switch stmt := stmt.(type) {
	case *syntax.Param:
		binders(stmt.Indices...)
		return append(list, stmt.Value)
	case *syntax.Let:
		binders(stmt.Indices...)
		return append(list, stmt.Value)
	case *syntax.Constraint:
		binders(stmt.Indices...)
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
		if stmt.Family != nil {
			binders(*stmt.Family)
		}
		for _, v := range stmt.Variables {
			binders(v.Indices...)
			list = append(list, v.By, v.Set.Lo, v.Set.Hi, v.Set.Dim, v.Set.Total, v.Set.Radius, v.Set.Centre)
		}
	}
	return list
}
