package report

import (
	"math"
	"strings"

	"github.com/gamesh/gamesh/result"
)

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
