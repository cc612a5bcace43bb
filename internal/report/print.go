package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// An array of up to printWhole entries is printed whole. Of a larger one, print
// shows this many entries, or rows and columns.
const (
	printWhole   = 150
	printEntries = 8
	printRows    = 12
	printColumns = 6
)

// printed returns how many positions along an axis of v to show, given how many
// of a large array.
func printed(v result.Value, abridged int) int {
	if len(v.Data) <= printWhole {
		return printWhole
	}
	return abridged
}

// BoundNote follows a value that is computed from a regret that is only a bound.
const BoundNote = "(uses an upper bound on regret)"

func (p *page) print(r *result.Print) {
	if slices.ContainsFunc(r.Values, isText) {
		p.sentence(r)
		return
	}
	for k, v := range r.Values {
		label := ""
		if len(r.Values) > 1 || v.Bound {
			label = safe(r.Labels[k])
		}
		p.value(label, v)
	}
}

func isText(v result.Value) bool { return v.Type == result.String }

// sentence adds values on one line, with the user's own words in place of labels.
func (p *page) sentence(r *result.Print) {
	words := make([]string, len(r.Values))
	for k, v := range r.Values {
		switch {
		case isText(v):
			words[k] = safe(r.Labels[k])
		case v.Bound && !isRegret(r.Labels[k]):
			v.Bound = false
			words[k] = Abridged(v, printDigits, printed(v, printEntries)) + " " + p.paint(faint, BoundNote)
		default:
			words[k] = Abridged(v, printDigits, printed(v, printEntries))
		}
	}
	p.linef("%s", strings.Join(words, " "))
}

// value adds v in full if it is small, and otherwise its corners and its size.
func (p *page) value(label string, v result.Value) {
	note := ""
	if v.Bound {
		note = "  " + p.paint(faint, BoundNote)
	}
	if v.Bound && isRegret(label) {
		label, note = label+" ≤ ", ""
	} else if label != "" {
		label += " = "
	}
	v.Bound = false
	if len(v.Shape) == 2 && len(v.Data) > 0 {
		p.matrix(label, note, v)
		return
	}
	text := Abridged(v, printDigits, printed(v, printEntries))
	if strings.Contains(text, ellipsis) {
		text = p.paint(faint, wording.Shape(v.Shape)+" entries:") + " " + text
	}
	p.paragraph(label, text+note)
}

// isRegret reports whether the label is a regret itself, which its bound is
// above. A formula of it, such as its negative, may lie on either side.
func isRegret(label string) bool {
	return plainRegret.MatchString(label)
}

var plainRegret = regexp.MustCompile(`^(regret\([^()]*\)(\[[^][]*\])?|(max|sum|mean)\(regret\([^()]*\)\))$`)

func (p *page) matrix(label, note string, v result.Value) {
	var rows [][]string
	rowsShown, columnsShown := shown(v.Shape[0], printed(v, printRows)), shown(v.Shape[1], printed(v, printColumns))
	for _, i := range rowsShown {
		var row []string
		for _, j := range columnsShown {
			if i == elided || j == elided {
				row = append(row, ellipsis)
			} else {
				row = append(row, entry(v, i*v.Shape[1]+j, printDigits))
			}
		}
		rows = append(rows, row)
	}
	if label != "" || note != "" || slices.Contains(rowsShown, elided) || slices.Contains(columnsShown, elided) {
		p.linef("%s%s%s", label, p.paint(faint, wording.Shape(v.Shape)+" matrix"), note)
	}
	p.columns("  ", strings.Repeat("r", len(columnsShown)), rows)
}

func (p *page) text(r *result.Text) {
	for line := range strings.SplitSeq(r.Body, "\n") {
		p.linef("%s", safe(line))
	}
}

func (e *encoder) print(r *result.Print) {
	e.key("labels").strings(r.Labels)
	e.key("values").array(len(r.Values), func(k int) {
		if isText(r.Values[k]) {
			e.string(r.Labels[k])
		} else {
			e.value(r.Values[k])
		}
	})
	if slices.ContainsFunc(r.Values, func(v result.Value) bool { return v.Bound }) {
		e.key("bound").array(len(r.Values), func(k int) { e.bool(r.Values[k].Bound) })
	}
}
