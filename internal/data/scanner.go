package data

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"
)

type tokenKind uint8

const (
	end    tokenKind = iota
	bare             // a number, a word, a brace or a comma
	quoted           // a string, without its quotes
)

type token struct {
	kind tokenKind
	text string
	line int
}

// String describes the token for a message.
func (t token) String() string {
	switch t.kind {
	case end:
		return "the end of the file"
	case quoted:
		return "the text " + quote(t.text)
	}
	return quote(t.text)
}

// scanner splits a .nfg file into tokens. It keeps the first error, and from then
// on is at the end of the file.
type scanner struct {
	file  File
	text  *bufio.Reader
	line  int
	token token // the next one
	err   error
}

func newScanner(ctx context.Context, f File) *scanner {
	s := &scanner{file: f, text: bufio.NewReader(f.text(ctx)), line: 1, token: token{line: 1}}
	s.advance()
	return s
}

func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.token.kind = end
}

func (s *scanner) fail(format string, args ...any) {
	s.stop(s.file.errorAt(s.token.line, format, args...))
}

// char returns the next character, or false at the end.
func (s *scanner) char() (rune, bool) {
	if s.err != nil {
		return 0, false
	}
	c, _, err := s.text.ReadRune()
	if err != nil && !errors.Is(err, io.EOF) {
		s.stop(err)
	}
	if c == '\n' {
		s.line++
	}
	return c, err == nil
}

func (s *scanner) advance() {
	c, ok := s.char()
	for ok && unicode.IsSpace(c) {
		c, ok = s.char()
	}
	switch {
	case !ok:
		s.token = token{end, "", s.token.line}
	case c == '"':
		s.scanString()
	default:
		s.scanBare(c)
	}
}

func (s *scanner) scanBare(c rune) {
	const punctuation = `{},"`
	s.token = token{kind: bare, line: s.line}
	var text strings.Builder
	text.WriteRune(c)
	for !strings.ContainsRune(punctuation, c) {
		var ok bool
		if c, ok = s.char(); !ok || unicode.IsSpace(c) {
			break
		}
		if strings.ContainsRune(punctuation, c) {
			_ = s.text.UnreadRune() // cannot fail after a ReadRune
			break
		}
		text.WriteRune(c)
	}
	s.token.text = text.String()
}

func (s *scanner) scanString() {
	s.token = token{kind: quoted, line: s.line}
	var text strings.Builder
	for {
		c, ok := s.char()
		if c == '"' {
			break
		}
		if c == '\\' {
			if c, ok = s.char(); c != '"' && c != '\\' {
				text.WriteByte('\\')
			}
		}
		if !ok || text.Len() > maxLine {
			s.fail("the quote that opens here is never closed")
			return
		}
		text.WriteRune(c)
	}
	s.token.text = text.String()
}

func (s *scanner) is(text string) bool { return s.token.kind == bare && s.token.text == text }

func (s *scanner) accept(text string) bool {
	found := s.is(text)
	if found {
		s.advance()
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.fail("expected %q, but found %s", text, s.token)
	}
}

func (s *scanner) label(what string) string {
	text := s.token.text
	if s.token.kind != quoted {
		s.fail("expected %s, but found %s", what, s.token)
	}
	s.advance()
	return text
}
