package report

import (
	"slices"
	"strings"

	"github.com/gamesh/gamesh/result"
)

// The size of a plot in the terminal, in characters, without its labels.
const (
	plotHeight   = 16
	plotWidth    = 72
	plotMinWidth = 24
)

// A character of the canvas is a Braille pattern of this many dots.
const (
	dotsAcross = 2
	dotsDown   = 4
)

// Curves take these colours, and without colour these symbols, in turn.
var (
	curveInks    = []ink{"38;5;32", "38;5;166", "38;5;36", "38;5;175", "38;5;214", "38;5;117", "38;5;244", "38;5;142"}
	curveSymbols = []rune("*+ox#%@=")
)

func (p *page) plot(r *result.Plot) {
	width := max(min(p.Width-14, plotWidth), plotMinWidth)
	x, y := Scales(r, width/12, plotHeight/3)
	legend := Legend(r)
	c := newCanvas(width, x, y, len(legend) > 1 && !p.Color)
	for _, s := range r.Series {
		c.band(s)
	}
	for _, s := range r.Series {
		c.curve(s)
	}
	notes := r.Notes
	if r.Path {
		c.markEnds(r.Series)
		notes = append([]string{"S marks the start and E the end"}, notes...)
	}
	if r.Title != "" {
		p.linef("%s", p.paint(bold, safe(r.Title)))
	}
	p.linef("%s", safe(r.Y.Label))
	margin := p.plotRows(c)
	p.plotAxis(margin, c, r.X.Label)
	if len(legend) > 1 {
		for _, s := range legend {
			p.linef("%s  %s %s", margin, p.paint(curveInks[s.Group%len(curveInks)], c.key(s.Group)), safe(s.Label))
		}
	}
	for _, note := range notes {
		p.paragraph(margin+"  ", safe(note))
	}
}

// Legend returns the first series of each group.
func Legend(p *result.Plot) []result.Series {
	var firsts []result.Series
	for _, s := range p.Series {
		if !slices.ContainsFunc(firsts, func(first result.Series) bool { return first.Group == s.Group }) {
			firsts = append(firsts, s)
		}
	}
	return firsts
}

// plotRows adds the canvas beside its vertical axis, and returns the labels' margin.
func (p *page) plotRows(c *canvas) string {
	labels, widest := make([]string, plotHeight), 0
	for _, tick := range c.y.Ticks {
		if row := c.dotY(tick.At) / dotsDown; labels[row] == "" {
			labels[row] = tick.Label
			widest = max(widest, displayWidth(tick.Label))
		}
	}
	for row, label := range labels {
		var line strings.Builder
		for _, cell := range c.cells[row*c.width : (row+1)*c.width] {
			if text := cell.text(); text == " " {
				line.WriteString(text)
			} else {
				line.WriteString(p.paint(curveInks[cell.group%len(curveInks)], text))
			}
		}
		edge := "│"
		if label != "" {
			edge = "┤"
		}
		p.linef("%s%s %s%s", strings.Repeat(" ", widest-displayWidth(label)), label, edge, line.String())
	}
	return strings.Repeat(" ", widest)
}

func (p *page) plotAxis(margin string, c *canvas, name string) {
	rule, labels := []rune(strings.Repeat("─", c.width)), ""
	ticks := slices.SortedFunc(slices.Values(c.x.Ticks), func(a, b Tick) int { return c.dotX(a.At) - c.dotX(b.At) })
	for _, tick := range ticks {
		column := c.dotX(tick.At) / dotsAcross
		if gap := column + 2 - displayWidth(tick.Label)/2 - displayWidth(labels); gap > 0 || labels == "" {
			rule[column] = '┬'
			labels += strings.Repeat(" ", max(gap, 0)) + tick.Label
		}
	}
	p.linef("%s └%s", margin, string(rule))
	p.linef("%s%s", margin, labels)
	p.linef("%s  %s%s", margin, strings.Repeat(" ", max(c.width-displayWidth(safe(name)), 0)/2), safe(name))
}

func (e *encoder) plot(r *result.Plot) {
	e.key("title").string(r.Title)
	for k, axis := range []result.Axis{r.X, r.Y} {
		e.key("xy"[k : k+1]).object(func() {
			e.key("label").string(axis.Label)
			e.key("log").bool(axis.Log)
		})
	}
	e.key("series").array(len(r.Series), func(k int) {
		s := r.Series[k]
		e.object(func() {
			e.key("label").string(s.Label)
			e.key("x").value(result.Vector(s.X))
			e.key("y").value(result.Vector(s.Y))
			if s.Lo != nil {
				e.key("lo").value(result.Vector(s.Lo))
				e.key("hi").value(result.Vector(s.Hi))
			}
		})
	})
	e.key("notes").strings(r.Notes)
}
