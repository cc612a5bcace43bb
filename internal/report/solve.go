package report

import (
	"fmt"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

func (p *page) solve(r *result.Solve) {
	const mostEntries = 10
	p.verdict(r.Point, "", r.Elapsed)
	if r.Status == result.Failed {
		return
	}
	p.statistics(r.Point)
	p.linef("")
	var rows [][]string
	for _, a := range r.Action[:min(len(r.Action), summaryRows)] {
		text := Abridged(a.Value, summaryDigits+2, mostEntries)
		if len(a.Value.Data) > mostEntries {
			text = brief(a.Value, 1) + "  " + p.paint(faint, "("+wording.Shape(a.Value.Shape)+" entries)")
		}
		rows = append(rows, []string{safe(a.Name), text})
	}
	p.columns("  ", "", rows)
	if rest := len(r.Action) - len(rows); rest > 0 {
		p.linef("  %s", p.paint(faint, fmt.Sprintf("and %d more", rest)))
	}
	if len(r.Advice) > 0 {
		p.linef("")
		p.advice(r.Advice)
	}
}

func (e *encoder) solve(r *result.Solve) {
	e.verdict(r.Point)
	e.key("action").actions(r.Action)
	e.key("seconds").number(r.Elapsed.Seconds())
	if len(r.Advice) > 0 {
		e.key("advice").strings(r.Advice)
	}
}
