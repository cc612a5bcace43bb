package report

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/result"
)

// CSV writes a table in as many parts as the caller likes, in a form that pandas
// and R read without options.
//
// A column that rests on a bound for a regret has that in its header. Where only
// some of its rows do, a further column says which.
type CSV struct {
	w       *csv.Writer
	started bool
	flagged []bool // for each column: a column of flags follows it
	record  []string
	digits  []byte
}

// NewCSV returns a CSV that writes to w.
func NewCSV(w io.Writer) *CSV { return &CSV{w: csv.NewWriter(bufio.NewWriterSize(w, 64<<10))} }

// Write adds the rows of t, after its header if it is the first part. Every part
// must have the same columns, with bounds in the same ones.
func (c *CSV) Write(ctx context.Context, t *result.Table) error {
	if !c.started {
		c.started = true
		if err := c.w.Write(c.header(t)); err != nil {
			return err
		}
	}
	for i := range t.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.record = c.record[:0]
		for j := range t.Columns {
			column := &t.Columns[j]
			c.record = append(c.record, c.cell(column, i))
			if c.flagged[j] {
				c.record = append(c.record, truth(column.Bound[i]))
			}
		}
		if err := c.w.Write(c.record); err != nil {
			return err
		}
	}
	c.w.Flush()
	return c.w.Error()
}

func (c *CSV) header(t *result.Table) []string {
	var names []string
	for _, column := range t.Columns {
		name, mixed := inert(column.Name), slices.Contains(column.Bound, false)
		c.flagged = append(c.flagged, mixed)
		switch mark := BoundMark(column.Name); {
		case mixed:
			names = append(names, name, name+" ("+mark+"?)")
		case column.Bound != nil:
			names = append(names, name+" ("+mark+")")
		default:
			names = append(names, name)
		}
	}
	return names
}

// BoundMark returns the words that mark a formula which rests on a bound for a regret.
func BoundMark(formula string) string {
	if isRegret(formula) {
		return "upper bound"
	}
	return "uses an upper bound"
}

func (c *CSV) cell(column *result.Column, row int) string {
	if column.Text != nil {
		return inert(column.Text[row])
	}
	switch x := column.Data[row]; {
	case math.IsNaN(x) && column.Type != result.Number:
		return "NA"
	case column.Type == result.Condition:
		return truth(x != 0)
	case column.Type == result.StatusCode:
		return result.Status(x).String()
	case math.IsInf(x, 1):
		return "Inf"
	default:
		c.digits = appendNumber(c.digits[:0], x)
		return string(c.digits)
	}
}

// appendNumber adds the shortest spelling that reads back as x.
func appendNumber(text []byte, x float64) []byte {
	format := byte('g')
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		format, x = 'f', x+0 // adding 0 turns -0 into 0
	}
	return strconv.AppendFloat(text, x, format, -1, 64)
}

func truth(b bool) string {
	if b {
		return "TRUE"
	}
	return "FALSE"
}

// inert returns text that no spreadsheet takes for a formula.
func inert(text string) string {
	if text = strings.TrimSpace(safe(text)); text != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(text)[0]) {
		return "'" + text
	}
	return text
}
