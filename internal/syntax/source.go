package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gamesh/gamesh/result"
)

// blockSize is how many bytes share one entry of source.runes.
const blockSize = 128

// A source is decoded script text, indexed so that any offset becomes a line
// and column quickly, however long the line.
type source struct {
	name  string
	text  string // valid UTF-8; every line ends in \n alone
	lines []int  // the offset at which each line starts
	runes []int  // the number of characters before each block
}

func newSource(name, text string) *source {
	s := &source{name: name, text: text, lines: []int{0}}
	count := 0
	for i := 0; i <= len(text); i++ {
		if i%blockSize == 0 {
			s.runes = append(s.runes, count)
		}
		if i < len(text) && utf8.RuneStart(text[i]) {
			count++
			if text[i] == '\n' {
				s.lines = append(s.lines, i+1)
			}
		}
	}
	return s
}

func (s *source) runesBefore(offset int) int {
	count := s.runes[offset/blockSize]
	for i := offset - offset%blockSize; i < offset; i++ {
		if utf8.RuneStart(s.text[i]) {
			count++
		}
	}
	return count
}

func (s *source) position(offset int) result.Position {
	line, _ := slices.BinarySearch(s.lines, offset+1)
	start, end := s.lines[line-1], len(s.text)
	if line < len(s.lines) {
		end = s.lines[line] - 1
	}
	column := s.runesBefore(offset) - s.runesBefore(start) + 1
	return result.Position{File: s.name, Line: line, Column: column, Source: s.text[start:end]}
}

// A Span is the stretch of a script that a node came from. The zero Span is
// nowhere and has no text.
type Span struct {
	src            *source
	start, at, end int32 // byte offsets; at is where a caret belongs
}

// Pos returns where an error about the node should point: at the operator of
// an operation, otherwise at the node's start.
func (s Span) Pos() result.Position {
	if s.src == nil {
		return result.Position{}
	}
	return s.src.position(int(s.at))
}

// Source returns the node exactly as written, with any line breaks and
// comments inside it. It parses back to the same node.
func (s Span) Source() string {
	if s.src == nil {
		return ""
	}
	return s.src.text[s.start:s.end]
}

// Text returns the node as written, on one line and without comments, for
// labels and messages.
func (s Span) Text() string {
	text := s.Source()
	if !strings.Contains(text, "\n") {
		return text
	}
	return oneLine(text)
}

func (s Span) span() Span { return s }
