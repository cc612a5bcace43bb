package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/result"
)

const title = `η <b>&amp; "$\frac{1}{2}$" (λ)`

// awkward has every kind of value that a curve can hold.
func awkward() *result.Plot {
	x := []float64{1, 2, 3, 4, 5, 6}
	return &result.Plot{
		Title: title, X: result.Axis{Label: "t\x00\x1b"}, Y: result.Axis{Label: "gap 😀", Log: true}, Path: true,
		Series: []result.Series{
			{Label: "</text>", X: x, Y: []float64{math.Inf(1), 1e308, math.NaN(), 1e-9, 5e-324, 0}},
			{Label: "band", Group: 1, X: x, Y: x, Lo: make([]float64, 6), Hi: slices.Repeat([]float64{1e100}, 6)},
		},
		Notes: []string{"a note"},
	}
}

func drawn(t *testing.T, format string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, awkward()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSVGKeepsTextAsText(t *testing.T) {
	svg := drawn(t, "svg")
	var texts []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	for _, want := range []string{title, "</text>", "∞", "< 10", "−32", "start", "a note"} {
		if !slices.Contains(texts, want) {
			t.Errorf("no text %q", want)
		}
	}
	if bytes.Count(svg, []byte(",sans-serif;")) != bytes.Count(svg, []byte("<text")) {
		t.Error("some text has no font to fall back on")
	}
	if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Error("a coordinate is not finite")
	}
}

func TestPNGShowsEachColour(t *testing.T) {
	picture, err := png.Decode(bytes.NewReader(drawn(t, "png")))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[uint32]bool{}
	size := picture.Bounds().Size()
	for y := range size.Y {
		for x := range size.X * 2 / 3 { // left of the legend
			r, g, b, _ := picture.At(x, y).RGBA()
			seen[r>>8<<16|g>>8<<8|b>>8] = true
		}
	}
	if !seen[palette[0]] || !seen[palette[1]] {
		t.Error("a curve is missing")
	}
}

func TestPNGDrawsADenseLineSolid(t *testing.T) {
	level := result.Series{X: make([]float64, 3000), Y: slices.Repeat([]float64{1}, 3000)}
	for k := range level.X {
		level.X[k] = float64(k)
	}
	var out bytes.Buffer
	if err := Write(&out, "png", &result.Plot{Series: []result.Series{level}}); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&out)
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	for x := size.X / 4; x < size.X*3/4; x++ {
		solid := false
		for y := range size.Y {
			solid = solid || color.NRGBAModel.Convert(picture.At(x, y)) == rgb(palette[0])
		}
		if !solid {
			t.Fatalf("the line is pale in column %d", x)
		}
	}
}

func TestPDFKeepsGreek(t *testing.T) {
	document := drawn(t, "pdf")
	if !bytes.Equal(document, drawn(t, "pdf")) {
		t.Error("the same plot gave two different files")
	}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("reading a PDF takes pdftotext")
	}
	reader := exec.Command("pdftotext", "-", "-")
	reader.Stdin = bytes.NewReader(document)
	if text, err := reader.CombinedOutput(); err != nil || !strings.Contains(string(text), title) {
		t.Errorf("the PDF reads %q, %v", text, err)
	}
}
