package figure

import (
	"io"
	"strings"

	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas names other fonts with the same widths as the one that the text was
// laid out in, which most viewers lack.
type svgCanvas struct{ *vgsvg.Canvas }

// WriteTo writes the document.
func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	const font = `style="font-family:Liberation Sans` // in a user's text the quote is escaped
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	n, err := io.WriteString(w, strings.ReplaceAll(svg.String(), font, font+",Arial,Helvetica,sans-serif"))
	return int64(n), err
}
