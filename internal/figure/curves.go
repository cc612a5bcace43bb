package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/result"
)

var (
	grey      = rgb(0x555555)
	gridColor = rgb(0xe8e8e8)
	// Okabe and Ito's colours for colour-blind readers, the palest last.
	palette = []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x999999}
	// Points along viridis, short of its pale yellow end.
	ramp = []uint32{0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151}
	// Dashes tell apart the groups that the palette is too short for.
	dashes = [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {5, 2, 1.5, 2}}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// shade returns the colour that lies a share of the way along the ramp.
func shade(share float64) color.NRGBA {
	at := share * float64(len(ramp)-1)
	k := min(int(at), len(ramp)-2)
	from, to := rgb(ramp[k]), rgb(ramp[k+1])
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (at-float64(k))*(float64(b)-float64(a))) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// curves draws the grid and the series of a plot.
type curves struct {
	plot   *result.Plot
	x, y   report.Scale
	sizes  map[int]int // how many series each group has
	raster bool
}

func newCurves(p *result.Plot, x, y report.Scale, raster bool) curves {
	c := curves{p, x, y, map[int]int{}, raster}
	for _, s := range p.Series {
		c.sizes[s.Group]++
	}
	return c
}

// pen is how a series is drawn.
type pen struct {
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length
}

func (c curves) pen(s result.Series) pen {
	p := pen{rgb(palette[s.Group%len(palette)]), 1.3, dashes[s.Group/len(palette)%len(dashes)]}
	if c.plot.Graded && len(c.sizes) > 1 {
		p.color, p.dashes = shade(float64(s.Group)/float64(len(c.sizes)-1)), nil
	}
	if c.sizes[s.Group] > 1 || c.plot.Path {
		p.width = 0.8
	}
	return p
}

func (p pen) line() draw.LineStyle {
	return draw.LineStyle{Color: p.color, Width: p.width, Dashes: p.dashes}
}

func (p pen) band() color.Color {
	p.color.A = 56
	return p.color
}

// Plot draws the series, bands first so that none hides a line.
func (c curves) Plot(canvas draw.Canvas, frame *plot.Plot) {
	toX, toY := frame.Transforms(&canvas)
	grid := draw.LineStyle{Color: gridColor, Width: 0.5}
	for _, tick := range c.x.Ticks {
		canvas.StrokeLine2(grid, toX(tick.At), canvas.Min.Y, toX(tick.At), canvas.Max.Y)
	}
	for _, tick := range c.y.Ticks {
		canvas.StrokeLine2(grid, canvas.Min.X, toY(tick.At), canvas.Max.X, toY(tick.At))
	}
	place := func(xs, ys []float64) []vg.Point {
		points := make([]vg.Point, len(ys))
		for k := range ys {
			points[k] = vg.Point{X: toX(c.x.At(xs[k])), Y: toY(c.y.At(ys[k]))}
		}
		return points
	}
	for _, s := range c.plot.Series {
		drawBand(canvas, c.pen(s), place(s.X, s.Lo), place(s.X, s.Hi))
	}
	for _, s := range c.plot.Series {
		c.drawLine(canvas, c.pen(s), place(s.X, s.Y))
	}
	for _, s := range c.plot.Series {
		if points := place(s.X, s.Y); c.plot.Path {
			startMark.draw(canvas, c.pen(s).color, points[0])
			endMark.draw(canvas, c.pen(s).color, points[len(points)-1])
		}
	}
}

func undefined(p vg.Point) bool { return math.IsNaN(float64(p.X + p.Y)) }

// eachRun visits the stretches from..to-1 of points that are all defined.
func eachRun(points []vg.Point, visit func(from, to int)) {
	from := 0
	for k := 0; k <= len(points); k++ {
		if k < len(points) && !undefined(points[k]) {
			continue
		}
		if k > from {
			visit(from, k)
		}
		from = k + 1
	}
}

func (c curves) drawLine(canvas draw.Canvas, p pen, points []vg.Point) {
	const few = 30 // so few points are worth showing one by one
	eachRun(points, func(from, to int) {
		if c.raster && p.dashes == nil {
			strokeInPieces(canvas, p.line(), points[from:to])
		} else if to-from > 1 {
			canvas.StrokeLines(p.line(), points[from:to])
		}
		switch {
		case len(points) <= few:
			for _, point := range points[from:to] {
				dot.draw(canvas, p.color, point)
			}
		case to-from == 1:
			speck.draw(canvas, p.color, points[from])
		}
	})
}

// strokeInPieces draws a line a few points at a time, since the time to rasterise
// one grows with the square of its crossings. The pieces overlap by over a pixel:
// where two only met, the pixel that they share would stay pale.
func strokeInPieces(canvas draw.Canvas, style draw.LineStyle, points []vg.Point) {
	const piece, leastStep = 8, 0.5
	spaced := []vg.Point{points[0]}
	for k, point := range points[1:] {
		step := point.Sub(spaced[len(spaced)-1])
		if step.Dot(step) >= leastStep*leastStep || k == len(points)-2 {
			spaced = append(spaced, point)
		}
	}
	for k := 0; k < len(spaced)-1; k += piece {
		canvas.StrokeLines(style, spaced[k:min(k+piece+2, len(spaced))])
	}
}

func drawBand(canvas draw.Canvas, p pen, lo, hi []vg.Point) {
	eachRun(lo, func(from, to int) {
		outline := append([]vg.Point(nil), lo[from:to]...)
		for k := to - 1; k >= from; k-- {
			outline = append(outline, hi[k])
		}
		canvas.FillPolygon(p.band(), outline)
	})
}

// mark is a regular polygon drawn at a point.
type mark struct {
	corners int
	radius  vg.Length
	hollow  bool
}

var (
	speck     = mark{corners: 4, radius: 0.8}
	dot       = mark{corners: 16, radius: 1.8}
	startMark = mark{corners: 24, radius: 3.5, hollow: true}
	endMark   = mark{corners: 4, radius: 4.5}
)

func (m mark) draw(canvas draw.Canvas, ink color.Color, at vg.Point) {
	if undefined(at) {
		return
	}
	outline := make([]vg.Point, m.corners+1)
	for k := range outline {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(m.corners))
		outline[k] = at.Add(vg.Point{X: m.radius * vg.Length(cos), Y: m.radius * vg.Length(sin)})
	}
	fill, edge := ink, draw.LineStyle{Color: color.White, Width: 0.6}
	if m.hollow {
		fill, edge = color.White, draw.LineStyle{Color: ink, Width: 1.2}
	}
	canvas.FillPolygon(fill, outline)
	if m == startMark || m == endMark {
		canvas.StrokeLines(edge, outline)
	}
}

// Thumbnail draws the mark in the legend.
func (m mark) Thumbnail(canvas *draw.Canvas) { m.draw(*canvas, grey, canvas.Center()) }

// key stands for a group of series in the legend.
type key struct {
	pen    pen
	banded bool
}

// Thumbnail draws a piece of the group's line, on its band.
func (k key) Thumbnail(canvas *draw.Canvas) {
	if k.banded {
		canvas.SetColor(k.pen.band())
		canvas.Fill(canvas.Path())
	}
	k.pen.width = 1.5
	y := canvas.Center().Y
	canvas.StrokeLine2(k.pen.line(), canvas.Min.X, y, canvas.Max.X, y)
}
