package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// page collects the text of one result, so that it is written all at once.
type page struct {
	Style
	buf bytes.Buffer
}

func newPage(style Style) *page {
	style.Width = cmp.Or(style.Width, 100)
	return &page{Style: style}
}

func (p *page) writeTo(w io.Writer) error {
	_, err := p.buf.WriteTo(w)
	return err
}

// linef adds a line. Text that comes from the user must have been through safe.
func (p *page) linef(format string, args ...any) {
	p.buf.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " "))
	p.buf.WriteByte('\n')
}

// paragraph adds the text, wrapped to the page after the lead.
func (p *page) paragraph(lead, text string) { p.linef("%s", Wrap(lead, text, p.Width)) }

// Wrap fills lines of that many columns with the text. The first starts with lead,
// and the others are indented as far.
func Wrap(lead, text string, width int) string {
	var lines []string
	line := lead
	for k, word := range strings.Fields(text) {
		if k > 0 && displayWidth(line+word) > width {
			lines, line = append(lines, strings.TrimRight(line, " ")), strings.Repeat(" ", displayWidth(lead))
		}
		line += word + " "
	}
	return strings.Join(append(lines, strings.TrimRight(line, " ")), "\n")
}

// columns adds the rows with their cells aligned. Each column is flush left,
// unless its letter in align is 'r'. Cells may be painted.
func (p *page) columns(indent, align string, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for k, cell := range row {
			if k == len(widths) {
				widths = append(widths, 0)
			}
			widths[k] = max(widths[k], displayWidth(cell))
		}
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for k, cell := range row {
			padding := strings.Repeat(" ", widths[k]-displayWidth(cell))
			if k < len(align) && align[k] == 'r' {
				cells[k] = padding + cell
			} else {
				cells[k] = cell + padding
			}
		}
		p.linef("%s%s", indent, strings.Join(cells, "  "))
	}
}

// ink is a terminal's code for a colour or weight.
type ink string

const (
	bold   ink = "1"
	faint  ink = "2"
	red    ink = "1;31"
	green  ink = "1;32"
	yellow ink = "1;33"
)

// paint returns the text in that ink, if the page has colour.
func (p *page) paint(with ink, text string) string {
	if !p.Color || text == "" {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

var inkCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// displayWidth returns the columns that the text takes on a terminal, the same
// in every locale.
func displayWidth(text string) int {
	narrow := runewidth.Condition{StrictEmojiNeutral: true}
	return narrow.StringWidth(inkCodes.ReplaceAllString(text, ""))
}

// safe returns one line of the user's text with nothing in it that a terminal
// would obey. Each character stays one character.
func safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
