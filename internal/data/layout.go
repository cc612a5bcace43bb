package data

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// layout says where a table starts among the first rows of its file. Whatever is
// not surely a title or a header counts as data, where a bad cell is an error.
type layout struct {
	header record   // aligned with the rows; it has no cells if there is none
	rows   []record // the data among the first rows; never empty
}

// top is the first rows of a file.
type top struct {
	*records
	rows  []record
	first int // the first row with numbers that is no title
}

func (r *records) top() (top, error) {
	rows, err := r.head()
	if err != nil {
		return top{}, err
	}
	t := top{records: r, rows: rows}
	for ; t.first < len(rows); t.first++ {
		row := rows[t.first]
		if t.hasNumbers(t.first) && !t.isTitle(t.first) {
			return t, nil
		}
		// Numbers under another separator than the rest must not pass for a title.
		if !t.hasNumbers(t.first) && holdsRow(row.cells[0]) && !t.isComment(row) {
			return t, r.file.badCell(location{row.line, 1, row.cells[0]})
		}
	}
	for _, row := range rows {
		if i := slices.IndexFunc(row.cells, func(cell string) bool { return r.kind(cell) == decorated }); i >= 0 {
			return t, r.file.badCell(location{row.line, i + 1, row.cells[i]})
		}
	}
	return t, r.file.errorf("has no numbers near its top").
		Hintf("a table is text, with commas, semicolons, tabs or spaces between its cells: save a spreadsheet as CSV")
}

func (t top) hasNumbers(i int) bool {
	isNumber := func(cell string) bool { return t.kind(cell) == number }
	return !t.isComment(t.rows[i]) && slices.ContainsFunc(t.rows[i].cells, isNumber)
}

// adjacent reports whether row i has no empty line after it.
func (t top) adjacent(i int) bool { return t.rows[i+1].line == t.rows[i].line+1 }

// isTitle reports whether a row with a number is a line such as "Year,2026"
// rather than data: it starts with text, and the table below has another shape.
func (t top) isTitle(i int) bool {
	row := t.rows[i]
	if t.kind(row.cells[0]) != word || t.count(row, number) > 1 && t.separator != ' ' {
		return false
	}
	apart := t.separator == ' ' && t.count(row, word) > 1
	for j := i + 1; j < len(t.rows); j++ {
		below := t.rows[j]
		apart = apart || !t.adjacent(j-1)
		if t.kind(below.cells[0]) == number {
			return below.width() != row.width() && t.count(row, number) == 1
		}
		if t.count(below, number) > 1 {
			return false
		}
		if j+1 < len(t.rows) && !t.hasNumbers(j) && t.hasNumbers(j+1) && t.names(below, t.rows[j+1]) {
			headed := slices.ContainsFunc(t.rows[:i], func(upper record) bool { return t.names(upper, row) })
			return below.width() > row.width() || apart && !headed
		}
	}
	return false
}

// above returns the kinds of a row's cells that stand over the numbers of data.
func (t top) above(row, data record) (kinds [word + 1]int) {
	for i, cell := range data.cells {
		if t.kind(cell) == number {
			kinds[t.kind(row.cell(i))]++
		}
	}
	return kinds
}

// names reports whether a row could be the header of data: it has a name for each
// number, except perhaps a first that is a label.
func (t top) names(row, data record) bool {
	over, unnamed := t.above(row, data), 0
	if row.cells[0] == "" && t.kind(data.cells[0]) == number {
		unnamed = 1
	}
	return over[word] > 0 && over[empty] == unnamed && (t.separator != ' ' || row.width() == data.width())
}

// asHeader returns row i lined up with the data: without NumPy's "#", and with an
// empty cell over R's row names.
func (t top) asHeader(i int, data []record) record {
	row := record{t.rows[i].line, slices.Clone(t.rows[i].cells)}
	if t.separator == ' ' && row.cells[0] == "#" && row.width() > 1 {
		row.cells = row.cells[1:]
		return row
	}
	if name, ok := strings.CutPrefix(row.cells[0], "# "); ok {
		row.cells[0] = strings.TrimSpace(name)
		return row
	}
	if row.cells[0] == "Unnamed: 0" { // pandas' index, after a round trip
		row.cells[0] = ""
	}
	if row.width() == data[0].width()-1 && row.cells[0] != "" && t.hasRowNames(row, data) {
		row.cells = slices.Insert(row.cells, 0, "")
	}
	return row
}

// hasRowNames reports whether a header that is one cell short is R's or pandas'.
func (t top) hasRowNames(header record, data []record) bool {
	if t.quotesFirstCell(data[0]) && strings.HasPrefix(t.sample[header.line-1], `"`) {
		return true
	}
	if t.separator == ',' {
		return false // more likely a comma inside a number
	}
	prose := t.separator == ' ' && (len(data) < 3 || sentence.MatchString(strings.Join(header.cells, " ")))
	return t.kind(data[0].cells[0]) == word || t.separator != ';' && header.width() > 1 && numbersRows(data) && !prose
}

// sentence matches the start of a title such as "Payoff matrix".
var sentence = regexp.MustCompile(`^\p{Lu}\p{Ll}+ \p{Ll}`)

// numbersRows reports whether the first cells count the rows, from 0 or from 1.
func numbersRows(rows []record) bool {
	return counts(firstCells(rows), 0) || counts(firstCells(rows), 1)
}

// forTable lays out a file that is read whole.
func (t top) forTable() (layout, error) {
	data := t.rows[t.first:]
	for i := t.first - 1; i >= 0; i-- {
		if header := t.asHeader(i, data); t.names(header, data[0]) {
			return layout{header, t.rows[i+1:]}, t.checkSingleHeader(i, header)
		}
	}
	if len(data) > 1 && t.isNumberedHeader(data) {
		return layout{data[0], data[1:]}, nil
	}
	if err := t.checkNoHeader(data); err != nil {
		return layout{}, err
	}
	start := t.first
	for start > 0 && t.isSpoiltData(t.rows[start-1], data[0]) {
		start--
	}
	return layout{rows: t.rows[start:]}, nil
}

// checkSingleHeader refuses a header that may be a labelled row of bad cells
// under the real header, as "A,closed" is under "firm,cost".
func (t top) checkSingleHeader(i int, header record) error {
	data := t.rows[t.first]
	if i == 0 || !t.adjacent(i-1) || t.kind(data.cells[0]) != word || t.kind(header.cells[0]) != word {
		return nil
	}
	if upper := t.rows[i-1]; t.separator == ' ' || t.hasNumbers(i-1) || upper.width() != header.width() || !t.names(upper, data) {
		return nil
	}
	column := slices.IndexFunc(data.cells, func(cell string) bool { return t.kind(cell) == number })
	return t.file.badCell(location{header.line, column + 1, header.cell(column)}).
		Hintf("if this line is the header, leave an empty line above it")
}

// isNumberedHeader recognises a header of numbers by its empty corner, over
// labels or over pandas' index.
func (t top) isNumberedHeader(rows []record) bool {
	header, labels := rows[0].cells[:rows[0].width()], firstCells(rows[1:])
	if header[0] != "" || labels[0] == "" || slices.Contains(header[1:], "") {
		return false
	}
	countsRows := len(labels) > 1 && (counts(labels, 0) || counts(labels, 1) && counts(header[1:], 1))
	return t.kind(labels[0]) == word || countsRows || counts(header[1:], 0) && (len(header) > 2 || labels[0] == "0")
}

// commaNumber matches a number with a decimal comma or one thousands separator.
var commaNumber = regexp.MustCompile(`^[-+]?\d+,\d+$`)

func notOneNumber(row record) bool { return !commaNumber.MatchString(strings.Join(row.cells, ",")) }

// checkNoHeader refuses a file that seems to have no header but may have one.
func (t top) checkNoHeader(data []record) error {
	row := data[0]
	if t.first > 0 && t.adjacent(t.first-1) && !t.hasNumbers(t.first-1) {
		upper := t.rows[t.first-1]
		short := upper.width() > 1 && upper.width() < row.width() && !t.isComment(upper)
		if short && (t.separator != ' ' || upper.width() == row.width()-1 && len(data) > 2 && numbersRows(data)) {
			return t.file.wrongWidth(row, upper).Hintf("name every column, or if line %d is a title, leave an empty line after it", upper.line)
		}
		if t.separator == ',' && len(upper.cells) == 1 && !t.isComment(upper) && !slices.ContainsFunc(data, notOneNumber) {
			return t.file.errorAt(row.line, "%q is ambiguous: under a single heading it may be two numbers, or one with a comma in it", strings.Join(row.cells, ",")).
				Hintf("write one number without a comma, like 1234.5, or if line %d is a title, leave an empty line after it", upper.line)
		}
	}
	if len(data) < 2 || row.width() < 2 || len(data)+row.width() < 5 {
		return nil
	}
	cells, below := row.cells[:row.width()], data[1].cells[:data[1].width()]
	isWhole := func(cell string) bool { return !strings.ContainsAny(cell, ".,eE") }
	pandas := counts(cells, 0) && !slices.ContainsFunc(data[1:], func(r record) bool { return slices.ContainsFunc(r.cells[:r.width()], isWhole) })
	years := len(cells) > 2 && t.kind(cells[0]) == word && areYears(cells[1:]) && !areYears(below[1:])
	switch {
	case pandas:
		return t.file.errorAt(row.line, "the row 0, 1, 2, … is ambiguous: it may be data, or the header that pandas writes").
			Hintf("save with header=False, or if it is data, write 0.0 for the 0")
	case years:
		return t.file.errorAt(row.line, "the row is ambiguous: it may be data, or a header of years").
			Hintf("empty its first cell to make it the header, or put a header above it")
	}
	return nil
}

// isSpoiltData reports whether a row without numbers is data whose cells are all bad.
func (t top) isSpoiltData(row, data record) bool {
	over := t.above(row, data)
	return row.width() == 0 || row.width() == data.width() && over[word] == 0 && over[missing]+over[decorated] > 0
}

// forColumn lays out a file by the row that holds a name, and returns its column.
func (t top) forColumn(name string) (layout, int, error) {
	whole, _ := t.forTable() // its doubts are about which row is the header, and the name settles that
	last := t.first - 1
	if whole.header.line == 0 || whole.header.line == t.rows[t.first].line {
		last = min(t.first, len(t.rows)-2) // a header may hold numbers
	}
	for i := last; i >= 0; i-- {
		header := t.asHeader(i, t.rows[max(i+1, t.first):])
		switch found := matches(header.cells, name); len(found) {
		case 0:
		case 1:
			return layout{header, t.rows[i+1:]}, found[0], nil
		default:
			return layout{}, 0, t.file.errorAt(header.line, "columns %d and %d are both headed %s", found[0]+1, found[1]+1, quote(name)).
				Hintf("rename one of them")
		}
	}
	return layout{}, 0, t.file.errorf("has no column headed %s", quote(name)).Hintf("%s", listHeaders(whole.header))
}

// matches returns the cells that spell name exactly, or else whatever their case.
func matches(cells []string, name string) []int {
	fold := cases.Fold()
	for _, key := range []func(string) string{norm.NFC.String, func(s string) string { return norm.NFKC.String(fold.String(s)) }} {
		var found []int
		wanted := key(strings.TrimSpace(name))
		for i, cell := range cells {
			if key(cell) == wanted {
				found = append(found, i)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func listHeaders(header record) string {
	const most = 12
	var names []string
	for _, cell := range header.cells {
		if len(names) == most {
			names = append(names, "…")
			break
		}
		if cell != "" {
			names = append(names, quote(cell))
		}
	}
	if names == nil {
		return "no row of headers stands above its numbers"
	}
	return "its headers are " + strings.Join(names, ", ")
}

func firstCells(rows []record) []string {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = row.cells[0]
	}
	return cells
}

// counts reports whether the cells are from, from+1, and so on.
func counts(cells []string, from int) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(from+i) {
			return false
		}
	}
	return true
}

func areYears(cells []string) bool {
	previous := 1900
	for _, cell := range cells {
		year, err := strconv.Atoi(cell)
		if err != nil || year <= previous || year > 2100 {
			return false
		}
		previous = year
	}
	return true
}
