package data

import "strings"

// marks gathers evidence on whether "1,234" and "1.234" are fractions or
// thousands. They are fractions if other numbers in the file show that mark, and
// only that mark, to be the decimal one.
type marks struct {
	decimal  [2]bool     // for the point and the comma: some number proves it
	doubtful [2]location // the first wanted cell that needs the proof
}

// location is a cell and its place in the file, from 1.
type location struct {
	line, column int
	cell         string
}

// note records a cell that holds a number. It takes at.line 0 for an unwanted one.
func (m *marks) note(at location) {
	i := strings.IndexAny(at.cell, ".,")
	if i < 0 {
		return
	}
	mark := strings.IndexByte(".,", at.cell[i])
	switch {
	case m.decimal[mark] && m.doubtful[mark].line > 0:
	case len(at.cell)-i != len(".000") || !groupedPattern.MatchString(at.cell):
		m.decimal[mark] = true
	case m.doubtful[mark].line == 0:
		m.doubtful[mark] = at
	}
}

// ambiguous returns a cell that the evidence does not settle. A point needs no
// proof unless semicolons suggest a country that writes decimal commas.
func (m marks) ambiguous(separator rune) (location, bool) {
	m.decimal[0] = m.decimal[0] || separator != ';' && !m.decimal[1]
	for mark, at := range m.doubtful {
		if at.line > 0 && (!m.decimal[mark] || m.decimal[1-mark]) {
			return at, true
		}
	}
	return location{}, false
}
