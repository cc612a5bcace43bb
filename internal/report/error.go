package report

import (
	"errors"
	"io"
	"strings"

	"github.com/gamesh/gamesh/result"
)

// Error writes err as "file:line:column: message", with the source line, a
// caret and the hint if it is a *result.Error that has them.
func Error(w io.Writer, err error, style Style) error {
	p := newPage(style)
	var fault *result.Error
	if !errors.As(err, &fault) {
		fault = &result.Error{Message: err.Error()}
	}
	where := p.paint(red, "error:")
	if fault.Pos.Line > 0 {
		where = p.paint(bold, safe(fault.Pos.String())+":")
	}
	headline, details, _ := strings.Cut(fault.Message, "\n")
	p.linef("%s %s", where, safe(headline))
	if fault.Pos.Source != "" {
		p.caret(fault.Pos)
	}
	for line := range strings.Lines(details) {
		p.linef("  %s", safe(line))
	}
	lead := p.paint(yellow, "hint:")
	for line := range strings.Lines(fault.Hint) {
		p.linef("  %s %s", lead, safe(line))
		lead = "     "
	}
	return p.writeTo(w)
}

// caret adds the source line and a mark under the position. Of a long line it
// shows only the part around the mark.
func (p *page) caret(pos result.Position) {
	const reach = 70
	line := []rune(safe(pos.Source))
	column := min(max(pos.Column-1, 0), len(line))
	before, after := string(line[:column]), string(line[column:])
	if len(line) > 2*reach && column > reach {
		before = ellipsis + string(line[column-reach:column])
	}
	if len(line) > 2*reach && len(line)-column > reach {
		after = string(line[column:column+reach]) + ellipsis
	}
	p.linef("  %s%s", before, after)
	p.linef("  %s%s", strings.Repeat(" ", displayWidth(before)), p.paint(red, "^"))
}
