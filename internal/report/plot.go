package report

import (
	"math"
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

// canvas is a grid of characters to draw curves on.
type canvas struct {
	width   int
	x, y    Scale
	cells   []cell
	symbols bool // curves are told apart by symbols, since there is no colour
}

type cell struct {
	dots   rune // the bits of a Braille pattern
	symbol rune // shown in their place
	shaded bool // inside a band
	group  int
}

func (c cell) text() string {
	switch {
	case c.symbol != 0:
		return string(c.symbol)
	case c.dots != 0:
		return string('\u2800' + c.dots)
	case c.shaded:
		return "░"
	}
	return " "
}

func newCanvas(width int, x, y Scale, symbols bool) *canvas {
	return &canvas{width: width, x: x, y: y, cells: make([]cell, width*plotHeight), symbols: symbols}
}

func (c *canvas) dotX(at float64) int { return int(math.Round(at * float64(c.width*dotsAcross-1))) }

func (c *canvas) dotY(at float64) int { return int(math.Round((1 - at) * (plotHeight*dotsDown - 1))) }

// dot returns the dot of a point, unless the point is undefined.
func (c *canvas) dot(x, y float64) (i, j int, ok bool) {
	if math.IsNaN(x) || math.IsNaN(y) {
		return 0, 0, false
	}
	return c.dotX(c.x.At(x)), c.dotY(c.y.At(y)), true
}

func (c *canvas) at(i, j int) *cell { return &c.cells[j/dotsDown*c.width+i/dotsAcross] }

// key returns how a group's curves look, for the legend.
func (c *canvas) key(group int) string {
	if c.symbols {
		return strings.Repeat(string(curveSymbols[group%len(curveSymbols)]), 3)
	}
	return "⠤⠤⠤"
}

func (c *canvas) curve(s result.Series) {
	bits := [dotsAcross][dotsDown]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	c.trace(s.X, s.Y, func(i, j int) {
		cell := c.at(i, j)
		// Curves that overlap take turns, so that none is hidden.
		if cell.dots == 0 || i/dotsAcross%(s.Group+1) == 0 {
			cell.group = s.Group
		}
		cell.dots |= bits[i%dotsAcross][j%dotsDown]
		if c.symbols {
			cell.symbol = curveSymbols[cell.group%len(curveSymbols)]
		}
	})
}

func (c *canvas) band(s result.Series) {
	if s.Lo == nil {
		return
	}
	tops := map[int]int{}
	c.trace(s.X, s.Hi, func(i, j int) {
		if top, ok := tops[i]; !ok || j < top {
			tops[i] = j
		}
	})
	c.trace(s.X, s.Lo, func(i, bottom int) {
		for j, ok := tops[i]; ok && j <= bottom; j++ {
			c.at(i, j).shaded, c.at(i, j).group = true, s.Group
		}
	})
}

// trace visits the dots of the straight lines between the points.
func (c *canvas) trace(xs, ys []float64, visit func(i, j int)) {
	var i0, j0 int
	joined := false
	for k := range xs {
		i, j, ok := c.dot(xs[k], ys[k])
		if ok && !joined {
			i0, j0 = i, j
		}
		steps := max(i-i0, i0-i, j-j0, j0-j, 1)
		for n := 1; ok && n <= steps; n++ {
			share := float64(n) / float64(steps)
			visit(i0+int(math.Round(share*float64(i-i0))), j0+int(math.Round(share*float64(j-j0))))
		}
		i0, j0, joined = i, j, ok
	}
}

func (c *canvas) markEnds(series []result.Series) {
	for _, s := range series {
		for end, k := range []int{0, len(s.X) - 1} {
			if i, j, ok := c.dot(s.X[k], s.Y[k]); ok {
				c.at(i, j).symbol, c.at(i, j).group = rune("SE"[end]), s.Group
			}
		}
	}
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
