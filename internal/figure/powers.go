package figure

import (
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// typeset turns "2e-8" into "2×10^−8", for powers to draw.
func typeset(number string) string {
	if !strings.Contains(number, ".") {
		number = strings.Replace(number, "1e", "10^", 1)
	}
	return strings.NewReplacer("inf", "∞", "-", "−", "e", "×10^").Replace(number)
}

// powers draws what follows "^" as an exponent: the font has no raised digits.
type powers struct{ text.Handler }

const exponentScale = 0.75

// Box returns the size of a label.
func (p powers) Box(label string, f font.Font) (width, height, depth vg.Length) {
	base, exponent, _ := strings.Cut(label, "^")
	width, height, depth = p.Handler.Box(base, f)
	raised, _, _ := p.Handler.Box(exponent, f)
	return width + exponentScale*raised, height, depth
}

// Draw draws a label that is not rotated.
func (p powers) Draw(c vg.Canvas, label string, style text.Style, at vg.Point) {
	base, exponent, _ := strings.Cut(label, "^")
	width, _, _ := p.Box(label, style.Font)
	at.X += vg.Length(style.XAlign) * width
	if style.YAlign == text.YTop {
		at.Y -= 2 // so that an exponent clears its tick
	}
	style.XAlign, style.Handler = text.XLeft, p.Handler
	p.Handler.Draw(c, base, style, at)
	at.X += style.Width(base)
	at.Y += vg.Length(style.YAlign)*style.Height(base) + 0.4*style.Font.Size
	style.Font.Size *= exponentScale
	style.YAlign = text.YBottom
	p.Handler.Draw(c, exponent, style, at)
}
