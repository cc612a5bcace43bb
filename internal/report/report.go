// Package report renders results as text, JSON and CSV. It knows only package
// result.
package report

import (
	"fmt"
	"io"

	"github.com/gamesh/gamesh/result"
)

// Style describes the terminal, if any. The zero value is plain text.
type Style struct {
	Color bool
	Width int // in columns; 0 means 100
}

// Text writes a result for people to read.
func Text(w io.Writer, r result.Result, style Style) error {
	p := newPage(style)
	switch r := r.(type) {
	case *result.Print:
		p.print(r)
	case *result.Text:
		p.text(r)
	case *result.Run:
		p.run(r)
	case *result.Solve:
		p.solve(r)
	case *result.Check:
		p.check(r)
	case *result.Table:
		p.table(r)
	case *result.Plot:
		p.plot(r)
	case *result.Saved:
		p.saved(r)
	default:
		return fmt.Errorf("a %s result has no text form", r.Kind())
	}
	return p.writeTo(w)
}

// JSON writes a result as one JSON object on one line.
func JSON(w io.Writer, r result.Result) error {
	e := newEncoder(w)
	e.object(func() {
		e.key("kind").string(r.Kind())
		switch r := r.(type) {
		case *result.Print:
			e.print(r)
		case *result.Text:
			e.key("text").string(r.Body)
		case *result.Run:
			e.run(r)
		case *result.Solve:
			e.solve(r)
		case *result.Check:
			e.check(r)
		case *result.Table:
			e.table(r)
		case *result.Plot:
			e.plot(r)
		case *result.Saved:
			e.saved(r)
		}
	})
	return e.finish()
}
