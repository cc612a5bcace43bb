// Package data reads the files that scripts take numbers from: tables as
// spreadsheets and statistics packages write them, and Gambit's strategic form.
//
// A fault in a file is a *result.Error whose message names the file and the
// line. It has no position: the caller adds the place in the script.
package data

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gamesh/gamesh/result"
)

// maxLine bounds a line, because parsing one takes many times its size.
const maxLine = 64 << 20

// File is an open file of UTF-8, or UTF-16 with a byte-order mark.
type File struct {
	Name        string // as the script wrote it, for messages
	Reader      io.Reader
	MaxElements int // how many numbers it may hold
}

// Array is a block of numbers in row-major order.
type Array struct {
	Shape []int
	Data  []float64
}

// errorf returns an error about the file as a whole.
func (f File) errorf(format string, args ...any) *result.Error {
	return &result.Error{Message: f.Name + " " + fmt.Sprintf(format, args...)}
}

// errorAt returns an error about one line.
func (f File) errorAt(line int, format string, args ...any) *result.Error {
	return &result.Error{Message: fmt.Sprintf("%s, line %d: ", f.Name, line) + fmt.Sprintf(format, args...)}
}

func (f File) tooManyElements() error {
	return f.errorf("is past the limit of %d array elements", f.MaxElements).Because(result.ErrLimit)
}

// text returns the file as UTF-8 with "\n" for every line ending. Reading stops
// when ctx is done.
func (f File) text(ctx context.Context) io.Reader {
	decoded := transform.NewReader(f.Reader, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	return &lineReader{ctx: ctx, file: f, source: decoded}
}

// lineReader rewrites line endings and bounds the length of lines.
type lineReader struct {
	ctx     context.Context
	file    File
	source  io.Reader
	afterCR bool
	length  int // of the line so far
}

func (r *lineReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	p = r.unifyEndings(p[:n])
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		r.length = -end - 1
	}
	if r.length += len(p); r.length > maxLine {
		return 0, r.file.errorf("has a line past the limit of %d MiB a line", maxLine>>20).
			Hintf("write a long vector as one number a line").Because(result.ErrLimit)
	}
	return len(p), err
}

func (r *lineReader) unifyEndings(p []byte) []byte {
	if !r.afterCR && bytes.IndexByte(p, '\r') < 0 {
		return p
	}
	out := p[:0]
	for _, c := range p {
		if c == '\r' {
			out = append(out, '\n')
		} else if c != '\n' || !r.afterCR {
			out = append(out, c)
		}
		r.afterCR = c == '\r'
	}
	return out
}

// quote shows a piece of a file in a message: short, and harmless to a terminal.
func quote(text string) string {
	const most = 40
	if runes := []rune(text[:min(len(text), 4*most+4)]); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
