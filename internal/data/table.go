package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/result"
)

// ReadTable returns the file's table of numbers: a matrix, or a vector if it
// has one row or one column.
func ReadTable(ctx context.Context, f File) (Array, error) {
	t, err := openTop(ctx, f)
	if err != nil {
		return Array{}, err
	}
	l, err := t.forTable()
	if err != nil {
		return Array{}, err
	}
	columns := make([]column, max(len(l.header.cells), len(t.rows[t.first].cells)))
	for i := range columns {
		switch {
		case i == 0 && l.header.line > 0 && l.header.cells[0] == "":
			columns[i].role = ignored
		case slices.ContainsFunc(l.rows, func(row record) bool { return t.kind(row.cell(i)) == number }):
			columns[i].role = wanted
		default:
			columns[i].role = label
		}
	}
	return (&body{records: t.records, layout: l, columns: columns}).read()
}

// ReadColumn returns the column of the table under the given header, as a vector.
func ReadColumn(ctx context.Context, f File, header string) (Array, error) {
	t, err := openTop(ctx, f)
	if err != nil {
		return Array{}, err
	}
	l, index, err := t.forColumn(header)
	if err != nil {
		return Array{}, err
	}
	columns := make([]column, len(l.header.cells))
	columns[index].role = wanted
	return (&body{records: t.records, layout: l, columns: columns}).read()
}

func openTop(ctx context.Context, f File) (top, error) {
	r, err := openRecords(ctx, f)
	if err != nil {
		return top{}, err
	}
	return r.top()
}

type role uint8

const (
	ignored role = iota
	wanted       // must be all numbers
	label        // must have no numbers
)

// column is what is known of one column so far.
type column struct {
	role   role
	kinds  [word + 1]int // how many of a label's first cells are of each kind
	sample location      // a label's first decorated cell, or else its first
}

// body reads the rows below the header.
type body struct {
	*records
	layout
	columns []column
	marks   marks
	blocks  [][]float64 // growing one slice would take several times the memory
	size    int
	height  int
	last    location // the first cell of the last row
}

func (b *body) read() (Array, error) {
	for _, row := range b.rows {
		if err := b.add(row); err != nil {
			return Array{}, err
		}
	}
	for {
		row, err := b.next()
		if errors.Is(err, io.EOF) {
			return b.finish()
		}
		if err == nil {
			err = b.add(row)
		}
		if err != nil {
			return Array{}, err
		}
	}
}

func (b *body) add(row record) error {
	if b.isComment(row) {
		return nil
	}
	// A cell too many or too few moves the others into the wrong columns.
	if row.width() > len(b.columns) || len(row.cells) < b.header.width() && row.width() > 0 {
		if b.header.line == 0 {
			return b.file.wrongWidth(row, b.rows[0])
		}
		return b.file.wrongWidth(row, b.header)
	}
	for i := range b.columns {
		if err := b.addCell(&b.columns[i], location{row.line, i + 1, row.cell(i)}); err != nil {
			return err
		}
	}
	b.height++
	b.last = location{row.line, 1, row.cells[0]}
	if b.size > b.file.MaxElements {
		return b.file.tooManyElements()
	}
	return nil
}

func (b *body) addCell(c *column, at location) error {
	if c.role == ignored && !b.decimalComma() {
		return nil
	}
	v, isNumber := parseNumber(at.cell, b.decimalComma())
	switch {
	case c.role == wanted && !isNumber:
		return b.file.badCell(at)
	case c.role == wanted:
		b.push(v)
	case c.role == label && isNumber:
		return b.file.badCell(c.sample)
	case c.role == label && (b.height < sampleRows || c.kinds[word] == 0):
		k := b.kind(at.cell)
		if c.kinds[k]++; b.height == 0 || k == decorated && c.kinds[k] == 1 {
			c.sample = at
		}
	default:
		at.line = 0
	}
	if isNumber && b.decimalComma() {
		b.marks.note(at)
	}
	return nil
}

func (b *body) push(v float64) {
	n := len(b.blocks) - 1
	if n < 0 || len(b.blocks[n]) == cap(b.blocks[n]) {
		b.blocks = append(b.blocks, make([]float64, 0, min(max(b.size, 64), 1<<18)))
		n++
	}
	b.blocks[n] = append(b.blocks[n], v)
	b.size++
}

func (b *body) finish() (Array, error) {
	if err := b.checkLabels(); err != nil {
		return Array{}, err
	}
	if at, ok := b.marks.ambiguous(b.separator); ok {
		return Array{}, b.file.badCell(at).Hintf("write %s for a whole number, or %s0 for a fraction",
			strings.NewReplacer(".", "", ",", "").Replace(at.cell), at.cell)
	}
	if b.size == 0 {
		return Array{}, b.file.errorf("has no numbers below its header")
	}
	data, width := slices.Concat(b.blocks...), b.size/b.height
	if b.endsWithTotals(data, width) {
		return Array{}, b.file.errorAt(b.last.line, "the row %s adds up the rows above it", quote(b.last.cell)).
			Hintf("delete it, or give it another label if it is data")
	}
	if b.height == 1 || width == 1 {
		return Array{[]int{b.size}, data}, nil
	}
	return Array{[]int{b.height, width}, data}, nil
}

// checkLabels refuses to skip a column that is not text, unless it is a margin.
func (b *body) checkLabels() error {
	isWanted := func(c column) bool { return c.role == wanted }
	first, last := slices.IndexFunc(b.columns, isWanted), len(b.columns)-1
	for last >= 0 && !isWanted(b.columns[last]) {
		last--
	}
	for i, c := range b.columns {
		if c.role != label || c.kinds[word] > 0 && c.kinds[word] >= c.kinds[decorated] {
			continue
		}
		unnamed := b.header.cell(i) == "" && (b.header.line > 0 || i < first || i > last)
		if !unnamed || c.kinds[empty] < b.height {
			return b.file.badCell(c.sample)
		}
	}
	return nil
}

// endsWithTotals reports whether the last row is labelled as a total, and is one.
func (b *body) endsWithTotals(data []float64, width int) bool {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimRight(b.last.cell, ":s")), "grand ")
	if name != "total" && name != "sum" || b.height < 2 {
		return false
	}
	above := len(data) - width
	for i, total := range data[above:] {
		sum := 0.0
		for k := i; k < above; k += width {
			sum += data[k]
		}
		if math.Abs(sum-total) <= 0.01*math.Abs(total) { // a spreadsheet rounds what it saves
			return true
		}
	}
	return false
}

func (f File) badCell(at location) *result.Error {
	message, hint := complaint(at.cell)
	return &result.Error{Message: fmt.Sprintf("%s, line %d, column %d: %s", f.Name, at.line, at.column, message), Hint: hint}
}

func (f File) wrongWidth(row, model record) *result.Error {
	if row.width() < model.width() {
		return f.errorAt(row.line, "the row ends before column %d, but line %d has %d columns", row.width()+1, model.line, model.width()).
			Hintf("fill it in, or delete it")
	}
	return f.errorAt(row.line, "the row has a cell in column %d, but line %d ends at column %d", row.width(), model.line, model.width()).
		Hintf("put quotes around text that holds the separator, and write numbers like 1234.5")
}
