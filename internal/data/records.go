package data

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	sampleBytes = 64 << 10 // how much of a file decides its separator
	sampleRows  = 200      // and how many rows decide where its numbers start
)

// record is a row that is not wholly empty. Its cells have no space around them.
type record struct {
	line  int
	cells []string
}

// cell returns a cell by its index; those past the end are empty.
func (r record) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// width counts the cells up to the last that is not empty.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// records reads a table row by row.
type records struct {
	file      File
	separator rune
	csv       *csv.Reader
	sample    []string // the first lines, as written
}

func openRecords(ctx context.Context, f File) (*records, error) {
	text := bufio.NewReaderSize(f.text(ctx), sampleBytes)
	head, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	sample := string(head)
	r := newRecords(f, text, chooseSeparator(sample))
	r.sample = strings.Split(sample, "\n")
	return r, nil
}

func newRecords(f File, text io.Reader, separator rune) *records {
	c := csv.NewReader(text)
	c.Comma = separator
	c.FieldsPerRecord = -1
	c.LazyQuotes = true
	c.ReuseRecord = true
	// Trimming also joins a run of spaces into one separator. It would join tabs.
	c.TrimLeadingSpace = separator != '\t'
	return &records{file: f, separator: separator, csv: c}
}

// cutShort matches what a comma leaves of the cells "A;1.234,5".
var cutShort = regexp.MustCompile(`[;\t].*\d$`)

// chooseSeparator returns the separator under which most rows of the sample
// hold numbers and nothing that looks like a number cut in the wrong place.
// Spaces count for less, since labels and titles are full of them.
func chooseSeparator(sample string) rune {
	best, bestScore := ',', 0
	for _, separator := range ";\t, " {
		r := newRecords(File{}, strings.NewReader(sample), separator)
		rows, _ := r.head() // a fault shows again when the file is really read
		score := 0
		for _, row := range rows {
			numeric := r.count(row, number) > 0 || r.decimalComma() && r.count(row, decorated) > 0
			if len(row.cells) < 2 || !numeric {
				continue
			}
			score++
			if separator != ' ' {
				score++
			}
			if r.count(row, decorated) == 0 && !slices.ContainsFunc(row.cells, cutShort.MatchString) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// next returns the next row, whose cells are valid until the next call, or io.EOF.
func (r *records) next() (record, error) {
	for {
		cells, err := r.csv.Read()
		if err != nil {
			return record{}, err
		}
		line, start := r.csv.FieldPos(0)
		// A line of just "" is how pandas writes a missing value in a single column.
		quotedEmpty := len(cells) == 1 && cells[0] == "" && start == 1
		for i, cell := range cells {
			if strings.IndexByte(cell, '\n') >= 0 && r.swallowsRows(cell) {
				line, _ = r.csv.FieldPos(i)
				return record{}, r.file.errorAt(line, "the quote that opens column %d is not closed on that line", i+1).
					Hintf(`close it, and write a quote inside a cell as ""`)
			}
			cells[i] = strings.TrimSpace(cell)
		}
		if row := (record{line, cells}); quotedEmpty || row.width() > 0 {
			return row, nil
		}
	}
}

// swallowsRows reports whether a cell of several lines has taken in the numbers
// of later rows, as it does when a closing quote is missing.
func (r *records) swallowsRows(cell string) bool {
	_, rest, _ := strings.Cut(cell, "\n")
	for piece := range strings.FieldsFuncSeq(rest, func(c rune) bool { return c == r.separator || c == '\n' }) {
		if _, ok := parseNumber(strings.Trim(piece, ` "`), r.decimalComma()); ok {
			return true
		}
	}
	return false
}

// head returns the first rows: sampleRows of them, or fewer if they are long.
func (r *records) head() ([]record, error) {
	var rows []record
	for cells := 0; len(rows) < sampleRows && (cells < sampleBytes || len(rows) < 4); {
		row, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, err
		}
		rows = append(rows, record{row.line, slices.Clone(row.cells)})
		cells += len(row.cells)
	}
	return rows, nil
}

func (r *records) decimalComma() bool { return r.separator == ';' || r.separator == '\t' }

func (r *records) kind(cell string) kind { return classify(cell, r.decimalComma()) }

// count returns how many of a row's cells are of the given kind.
func (r *records) count(row record, k kind) int {
	n := 0
	for _, cell := range row.cells {
		if r.kind(cell) == k {
			n++
		}
	}
	return n
}

// isComment recognises the lines that numpy.savetxt puts around its numbers,
// and a code fence that was pasted with them.
func (r *records) isComment(row record) bool {
	if row.width() == 1 && strings.HasPrefix(row.cells[0], "```") {
		return true
	}
	if r.separator == ' ' {
		return row.cells[0] == "#"
	}
	return strings.HasPrefix(row.cells[0], "# ") && r.count(row, number) == 0
}

// quotesFirstCell reports whether a row near the top has its first cell in quotes,
// though not all of them: that is how R marks a row name.
func (r *records) quotesFirstCell(row record) bool {
	if row.line > len(r.sample) {
		return false
	}
	line := r.sample[row.line-1]
	return strings.HasPrefix(line, `"`) && strings.Count(line, `"`) < 2*len(row.cells)
}
