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
