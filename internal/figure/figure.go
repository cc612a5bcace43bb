// Package figure draws plots as SVG, PNG and PDF. It is apart from package report
// so that programs which embed the interpreter need not link gonum/plot.
package figure

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/result"
)

// Sizes, in points. The frame leaves out the legend and the notes, which are
// added beside and below it so that they never cover a curve.
const (
	frameWidth  vg.Length = 380
	pathWidth   vg.Length = 300
	frameHeight vg.Length = 270
	border      vg.Length = 10
	textSize    vg.Length = 10
	pngDPI                = 200
)

// Write draws p in the format "svg", "png" or "pdf".
func Write(w io.Writer, format string, p *result.Plot) error {
	f := newFigure(p, format)
	width, height := f.size()
	var canvas vg.CanvasWriterTo
	switch format {
	case "svg":
		canvas = svgCanvas{vgsvg.New(width, height)}
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	case "pdf":
		canvas = newPDF(width, height)
	default:
		return fmt.Errorf("no picture format is called %q", format)
	}
	f.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// figure is a plot laid out on its page.
type figure struct {
	frame       *plot.Plot
	width       vg.Length // of the frame
	legend      plot.Legend
	notes       string
	ownFontOnly bool // the viewer cannot supply characters that the font lacks
}

func newFigure(p *result.Plot, format string) *figure {
	f := &figure{frame: plot.New(), legend: plot.NewLegend(), width: frameWidth, ownFontOnly: format != "svg"}
	if p.Path {
		f.width = pathWidth
	}
	x, y := report.Scales(p, 7, 8)
	f.frame.Title.Text = f.wrap(p.Title, 1.2*textSize, f.width)
	f.frame.Title.TextStyle.Font, f.frame.Title.Padding = sans(1.2*textSize), 6
	f.setAxis(&f.frame.X, p.X.Label, x, f.width)
	f.setAxis(&f.frame.Y, p.Y.Label, y, frameHeight-60)
	c := newCurves(p, x, y, format == "png")
	f.frame.Add(c)

	f.legend.TextStyle.Font, f.legend.TextStyle.Color = sans(0.9*textSize), f.frame.Title.TextStyle.Color
	f.legend.Top, f.legend.Left, f.legend.Padding, f.legend.ThumbnailWidth = true, true, 3, 22
	if entries := report.Legend(p); len(entries) > 1 {
		for _, s := range entries {
			f.legend.Add(f.plain(s.Label), key{c.pen(s), s.Lo != nil})
		}
	}
	if p.Path {
		f.legend.Add("start", startMark)
		f.legend.Add("end", endMark)
	}
	width, _ := f.size()
	f.notes = f.wrap(strings.Join(p.Notes, "; "), 0.8*textSize, width-2*border)
	return f
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (f *figure) setAxis(a *plot.Axis, label string, scale report.Scale, length vg.Length) {
	// The curves are drawn at their places on the scale, so the axis is linear.
	a.Min, a.Max, a.Padding = -0.025, 1.025, 0
	a.Label.Text, a.Label.TextStyle.Font, a.Label.Padding = f.wrap(label, textSize, length), sans(textSize), 4
	a.Tick.Label.Font, a.Tick.Label.Handler, a.Tick.Length = sans(0.9*textSize), powers{plot.DefaultTextHandler}, 3
	var ticks plot.ConstantTicks
	for _, tick := range scale.Ticks {
		ticks = append(ticks, plot.Tick{Value: tick.At, Label: typeset(tick.Label)})
	}
	a.Tick.Marker = ticks
}

// plain returns the user's text as one line that the format can show.
func (f *figure) plain(label string) string {
	const most = 200
	if runes := []rune(label); len(runes) > most {
		label = string(runes[:most]) + "…"
	}
	face := font.DefaultCache.Lookup(sans(textSize), textSize).Face
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		if glyph, _ := face.GlyphIndex(nil, r); !unicode.IsGraphic(r) || glyph == 0 && f.ownFontOnly {
			return '□'
		}
		return r
	}, label)
}

// wrap breaks the user's text into lines of at most that width.
func (f *figure) wrap(label string, size, width vg.Length) string {
	face := font.DefaultCache.Lookup(sans(size), size)
	var lines []string
	for word := range strings.FieldsSeq(f.plain(label)) {
		if last := len(lines) - 1; last >= 0 && face.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

func (f *figure) noteStyle() text.Style {
	return text.Style{Color: grey, Font: sans(0.8 * textSize), Handler: plot.DefaultTextHandler}
}

// extras returns the room that the legend and the notes take.
func (f *figure) extras() (right, below vg.Length) {
	if right = f.legend.Rectangle(draw.Canvas{}).Size().X; right > 0 {
		right += border
	}
	if f.notes != "" {
		below = f.noteStyle().Height(f.notes) + border/2
	}
	return right, below
}

func (f *figure) size() (width, height vg.Length) {
	right, below := f.extras()
	tallest := max(frameHeight, f.legend.Rectangle(draw.Canvas{}).Size().Y+3*border)
	return f.width + right + 2*border, tallest + below + 2*border
}

func (f *figure) draw(page draw.Canvas) {
	page.SetColor(f.frame.BackgroundColor)
	page.Fill(page.Path())
	page = draw.Crop(page, border, -border, border, -border)
	right, below := f.extras()
	frame := draw.Crop(page, 0, -right, below, 0)
	f.frame.Draw(frame)
	top := f.frame.DataCanvas(frame).Max.Y - page.Max.Y
	f.legend.Draw(draw.Crop(page, f.width+border, 0, 0, top))
	page.FillText(f.noteStyle(), page.Min, f.notes)
}
