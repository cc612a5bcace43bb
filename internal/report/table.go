package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// The most that the text of a table shows.
const (
	tableRows     = 60
	tableColumns  = 16
	tableFailures = 3
	tableDigits   = 6
)

func (p *page) table(t *result.Table) {
	rowsShown, columnsShown := shown(t.Rows, tableRows), shown(len(t.Columns), tableColumns)
	rows := make([][]string, 1+len(rowsShown))
	var align strings.Builder
	for _, j := range columnsShown {
		column := result.Column{Name: ellipsis}
		if j != elided {
			column = t.Columns[j]
		}
		if column.Text != nil || column.Type != result.Number {
			align.WriteByte('l')
		} else {
			align.WriteByte('r')
		}
		rows[0] = append(rows[0], p.paint(bold, safe(column.Name)))
		for k, i := range rowsShown {
			text := ellipsis
			if i != elided && j != elided {
				text = p.cell(column, i)
			}
			rows[k+1] = append(rows[k+1], text)
		}
	}
	p.columns("", align.String(), rows)
	p.tableNotes(t)
}

func (p *page) cell(c result.Column, row int) string {
	if c.Text != nil {
		return safe(c.Text[row])
	}
	if math.IsNaN(c.Data[row]) {
		return "nan"
	}
	text := entry(result.Value{Data: c.Data, Type: c.Type}, row, tableDigits)
	switch {
	case c.Type == result.StatusCode && result.Status(c.Data[row]) == result.Failed:
		return p.paint(red, text)
	case c.Bound == nil || !c.Bound[row]:
		return text
	case isRegret(c.Name):
		return "≤ " + text
	}
	return text + " *"
}

func (p *page) tableNotes(t *result.Table) {
	if slices.ContainsFunc(t.Columns, func(c result.Column) bool { return c.Bound != nil && !isRegret(c.Name) }) {
		p.linef("* uses an upper bound on regret")
	}
	if t.Rows > tableRows || len(t.Columns) > tableColumns {
		p.linef("%s", p.paint(faint, fmt.Sprintf(`%d rows and %d columns; save to "table.csv" writes them all`, t.Rows, len(t.Columns))))
	}
	for _, f := range t.Failures[:min(len(t.Failures), tableFailures)] {
		headline, _, _ := strings.Cut(f.Err.Error(), "\n")
		p.paragraph(p.paint(red, fmt.Sprintf("row %d failed: ", f.Row+1)), safe(headline))
	}
	if more := len(t.Failures) - tableFailures; more > 0 {
		p.linef("%d of the %d rows failed", len(t.Failures), t.Rows)
	}
	if t.Rows < t.Planned {
		p.linef("%s %d of %d rows were finished", p.paint(yellow, "interrupted:"), t.Rows, t.Planned)
	}
}

func (p *page) saved(s *result.Saved) {
	if s.Rows == 0 {
		p.linef("wrote %s", safe(s.Path))
		return
	}
	p.linef("wrote %s to %s", wording.Count(s.Rows, "row", "rows"), safe(s.Path))
}

func (e *encoder) table(t *result.Table) {
	e.key("columns").array(len(t.Columns), func(j int) { e.string(t.Columns[j].Name) })
	e.key("rows").array(t.Rows, func(i int) {
		e.array(len(t.Columns), func(j int) {
			switch c := &t.Columns[j]; {
			case c.Text != nil:
				e.string(c.Text[i])
			case math.IsNaN(c.Data[i]):
				e.number(c.Data[i])
			default:
				e.entry(c.Type, c.Data[i])
			}
		})
	})
	if slices.ContainsFunc(t.Columns, func(c result.Column) bool { return c.Bound != nil }) {
		e.key("bound").array(t.Rows, func(i int) {
			e.array(len(t.Columns), func(j int) { e.bool(t.Columns[j].Bound != nil && t.Columns[j].Bound[i]) })
		})
	}
	if t.Failures != nil {
		e.key("failures").array(len(t.Failures), func(k int) {
			e.object(func() {
				e.key("row").int(t.Failures[k].Row + 1)
				e.key("message").string(t.Failures[k].Err.Error())
			})
		})
	}
	if t.Rows < t.Planned {
		e.key("interrupted").bool(true)
	}
	e.key("seconds").number(t.Elapsed.Seconds())
}

func (e *encoder) saved(s *result.Saved) {
	e.key("path").string(s.Path)
	e.key("rows").int(s.Rows)
}
