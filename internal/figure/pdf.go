package figure

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdf is a vg.Canvas of straight lines and text. It stands in for gonum's vgpdf,
// which writes text in a Western code page and so garbles Greek.
type pdf struct {
	doc           *fpdf.Fpdf
	width, height vg.Length
}

func newPDF(width, height vg.Length) *pdf {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	// The same plot gives the same bytes, so that a redrawn figure is no change.
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	doc.TransformBegin()
	return &pdf{doc, width, height}
}

// point converts to fpdf's coordinates, which start at the top.
func (c *pdf) point(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdf) Size() (width, height vg.Length) { return c.width, c.height }
func (c *pdf) SetLineWidth(width vg.Length)    { c.doc.SetLineWidth(width.Points()) }
func (c *pdf) Push()                           { c.doc.TransformBegin() }
func (c *pdf) Pop()                            { c.doc.TransformEnd() }
func (c *pdf) Scale(x, y float64)              { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }
func (c *pdf) Stroke(path vg.Path)             { c.draw(path, "D") }
func (c *pdf) Fill(path vg.Path)               { c.draw(path, "F") }

func (c *pdf) Translate(p vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: p.X.Points(), F: p.Y.Points()})
}

func (c *pdf) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdf) SetLineDash(pattern []vg.Length, offset vg.Length) {
	lengths := make([]float64, len(pattern))
	for k, length := range pattern {
		lengths[k] = length.Points()
	}
	c.doc.SetDashPattern(lengths, offset.Points())
}

func (c *pdf) SetColor(ink color.Color) {
	n := color.NRGBAModel.Convert(ink).(color.NRGBA)
	c.doc.SetDrawColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetFillColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetTextColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetAlpha(float64(n.A)/255, "Normal")
}

func (c *pdf) draw(path vg.Path, style string) {
	for _, step := range path {
		switch step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.point(step.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.point(step.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetErrorf("figures have no curved paths")
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdf) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	x, y := c.point(at)
	c.doc.Text(x, y, text)
}

func (c *pdf) DrawImage(vg.Rectangle, image.Image) { c.doc.SetErrorf("figures have no images") }

func (c *pdf) WriteTo(w io.Writer) (int64, error) {
	c.doc.TransformEnd()
	var out bytes.Buffer
	if err := c.doc.Output(&out); err != nil {
		return 0, err
	}
	return out.WriteTo(w)
}
