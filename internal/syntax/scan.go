package syntax

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gamesh/gamesh/result"
)

// A kind classifies tokens.
type kind uint8

const (
	tokEnd   kind = iota // closes every line's tokens
	tokStray             // a spelling that the language does not have
	tokName
	tokNumber
	tokString
	tokBool
	tokOpen
	tokClose
	tokOpenSquare
	tokCloseSquare
	tokOpenBlock
	tokCloseBlock

	// A line continues after any of the rest.
	tokComma
	tokColon
	tokAssign
	tokQuestion
	tokIn
	tokRange
	tokPlus
	tokMinus
	tokNot
	tokMul
	tokDiv
	tokMod
	tokMatMul
	tokPow
	tokAnd
	tokOr
	tokLess
	tokLessEq
	tokGreater
	tokGreaterEq
	tokEqual
	tokNotEqual
)

var reserved = map[string]kind{"in": tokIn, "not": tokNot, "and": tokAnd, "or": tokOr, "true": tokBool, "false": tokBool}

// symbols is searched in order, so a spelling comes before its prefixes.
var symbols = []struct {
	text string
	kind kind
}{
	{",", tokComma}, {"(", tokOpen}, {")", tokClose}, {"[", tokOpenSquare}, {"]", tokCloseSquare},
	{"+", tokPlus}, {"-", tokMinus}, {"−", tokMinus}, {"**", tokPow}, {"*", tokMul}, {"×", tokMul},
	{"//", tokStray}, {"/*", tokStray}, {"/", tokDiv}, {"%*%", tokStray}, {"%", tokMod}, {"@", tokMatMul}, {"^", tokPow},
	{"...", tokStray}, {"..", tokRange}, {":=", tokStray}, {":", tokColon}, {"?", tokQuestion},
	{"=<", tokStray}, {"=>", tokStray}, {"==", tokEqual}, {"=", tokAssign}, {"!=", tokNotEqual}, {"≠", tokNotEqual},
	{"<>", tokStray}, {"<=", tokLessEq}, {"≤", tokLessEq}, {"<", tokLess},
	{">=", tokGreaterEq}, {"≥", tokGreaterEq}, {">", tokGreater},
	{"{", tokOpenBlock}, {"}", tokCloseBlock}, {"&&", tokStray}, {"||", tokStray}, {"~=", tokStray},
}

// A token is kept small, since a script may hold millions.
type token struct {
	kind       kind
	start, end int32 // byte offsets
	mate       int32 // for a bracket, the index of its partner
}

// pollEvery is how many tokens or nodes pass between looks at the context.
const pollEvery = 1 << 14

// A scanner cuts a script into logical lines of tokens.
type scanner struct {
	ctx     context.Context
	src     *source
	nesting int
	offset  int
	tokens  []token // the present line
	work    int
}

// scanLine reads the next logical line, which is empty only at the end of the
// text. A brace outside brackets also ends a line. On an error, tokens holds
// those that came before it.
func (s *scanner) scanLine() *result.Error {
	s.tokens = s.tokens[:0]
	defer func() {
		end := int32(s.offset)
		if n := len(s.tokens); n > 0 {
			end = s.tokens[n-1].end
		}
		s.tokens = append(s.tokens, token{kind: tokEnd, start: end, end: end})
	}()
	var open []int // the brackets not yet closed
	for {
		if err := s.poll(); err != nil {
			return err
		}
		newline := s.skipBlanks()
		n, atEnd := len(s.tokens), s.offset == len(s.src.text)
		complete := len(open) == 0 && (n == 0 || s.tokens[n-1].kind < tokComma)
		switch {
		case complete && (atEnd || n > 0 && (newline || s.src.text[s.offset] == '}')):
			return nil
		case atEnd:
			return s.unfinished(open).Because(ErrIncomplete)
		}
		s.scanToken()
		switch s.tokens[n].kind {
		case tokStray:
			return s.stray(n)
		case tokOpenBlock, tokCloseBlock:
			if len(open) > 0 {
				return s.stray(n)
			}
			return nil
		case tokOpen, tokOpenSquare:
			if open = append(open, n); len(open) > s.nesting {
				return s.tooDeep(n)
			}
		case tokClose, tokCloseSquare:
			if len(open) == 0 {
				return s.errorAt(n, "this %s closes nothing", s.text(n)).Hintf("remove it, or add the opening bracket")
			}
			opener := open[len(open)-1]
			if s.tokens[opener].kind+1 != s.tokens[n].kind {
				return s.mismatched(opener, n)
			}
			s.tokens[opener].mate, s.tokens[n].mate = int32(n), int32(opener)
			open = open[:len(open)-1]
		}
	}
}

// skipBlanks skips spaces and comments, and reports whether it passed a newline.
func (s *scanner) skipBlanks() (newline bool) {
	text := s.src.text
	for s.offset < len(text) {
		r, size := utf8.DecodeRuneInString(text[s.offset:])
		switch {
		case r == '#':
			size = len(restOfLine(text[s.offset:]))
		case r == '\n':
			newline = true
		case !isBlank(r):
			return newline
		}
		s.offset += size
	}
	return newline
}

func (s *scanner) scanToken() {
	rest := s.src.text[s.offset:]
	k, size := classify(rest)
	if len(s.tokens) == 1 && s.text(0) == "help" { // its topic may be any symbol
		topic, _, _ := strings.Cut(restOfLine(rest), "#")
		k, size = tokName, len(strings.TrimRightFunc(topic, isBlank))
	}
	if len(s.tokens) == cap(s.tokens) { // append grows a long slice in steps too small
		s.tokens = slices.Grow(s.tokens, min(3*len(s.tokens), len(rest)+1))
	}
	s.tokens = append(s.tokens, token{kind: k, start: int32(s.offset), end: int32(s.offset + size)})
	s.offset += size
}

// classify returns the kind and length of the token that text starts with.
func classify(text string) (kind, int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isDigit(text, 0) || r == '.' && isDigit(text, 1):
		return tokNumber, numberLength(text)
	case r == '"':
		return scanString(text)
	case startsName(r):
		size = len(text) - len(strings.TrimLeftFunc(text, ContinuesName))
		if k, ok := reserved[text[:size]]; ok {
			return k, size
		}
		return tokName, size
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(text, symbol.text) {
			return symbol.kind, len(symbol.text)
		}
	}
	return tokStray, size
}

func numberLength(text string) int {
	digits := func(n int) int {
		for isDigit(text, n) || n > 0 && isDigit(text, n-1) && isDigit(text, n+1) && text[n] == '_' {
			n++
		}
		return n
	}
	n := digits(0)
	if strings.HasPrefix(text[n:], ".") && !strings.HasPrefix(text[n:], "..") {
		n = digits(n + 1)
	}
	if n+1 < len(text) && (text[n] == 'e' || text[n] == 'E') {
		exponent := n + 1
		for _, sign := range []string{"+", "-", "−"} {
			if strings.HasPrefix(text[n+1:], sign) {
				exponent += len(sign)
			}
		}
		if isDigit(text, exponent) {
			n = digits(exponent)
		}
	}
	return n
}

// scanString allows only \" and \\ as escapes, so that Windows paths need none.
func scanString(text string) (kind, int) {
	for n := 1; n < len(text) && text[n] != '\n'; n++ {
		switch {
		case text[n] == '"':
			return tokString, n + 1
		case strings.HasPrefix(text[n:], `\"`), strings.HasPrefix(text[n:], `\\`):
			n++
		}
	}
	return tokStray, 1
}

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

// isBlank includes the invisible characters that come with pasted text.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// startsName leaves out modifier letters, or xᵀ would be a name.
func startsName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) && (r < utf8.RuneSelf || !unicode.Is(unicode.Lm, r))
}

// ContinuesName reports whether r may stand in a name after its first character.
func ContinuesName(r rune) bool {
	return startsName(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func restOfLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// oneLine replaces each line break in text, and the blanks and comments around
// it, by one space.
func oneLine(text string) string {
	s := scanner{src: &source{text: text}}
	var b strings.Builder
	for s.offset < len(text) {
		start := s.offset
		if s.skipBlanks() {
			b.WriteByte(' ')
			start = s.offset
		}
		_, size := classify(text[s.offset:])
		s.offset += size
		b.WriteString(text[start:s.offset])
	}
	return b.String()
}

func (s *scanner) poll() *result.Error {
	if s.work++; s.work%pollEvery == 0 && s.ctx.Err() != nil {
		return s.interrupted()
	}
	return nil
}

func (s *scanner) interrupted() *result.Error {
	return result.Errorf(s.src.position(s.offset), "interrupted").Because(s.ctx.Err())
}

// kindAt returns the kind of token i, which may lie outside the line.
func (s *scanner) kindAt(i int) kind {
	if i < 0 || i >= len(s.tokens) {
		return tokEnd
	}
	return s.tokens[i].kind
}

// text returns token i as written, or nothing if it lies outside the line.
func (s *scanner) text(i int) string {
	if s.kindAt(i) == tokEnd {
		return ""
	}
	return s.src.text[s.tokens[i].start:s.tokens[i].end]
}

// spaced reports whether there are blanks before token i, which is not the first.
func (s *scanner) spaced(i int) bool { return s.tokens[i-1].end < s.tokens[i].start }

// beginsLine reports whether a line break lies between token i and the one before.
func (s *scanner) beginsLine(i int) bool {
	return i > 0 && strings.Contains(s.src.text[s.tokens[i-1].end:s.tokens[i].start], "\n")
}

// spanOf covers tokens first to last, with its caret on token at.
func (s *scanner) spanOf(first, at, last int) Span {
	return Span{s.src, s.tokens[first].start, s.tokens[at].start, s.tokens[last].end}
}

func (s *scanner) errorAt(i int, format string, args ...any) *result.Error {
	return result.Errorf(s.spanOf(i, i, i).Pos(), format, args...)
}

func (s *scanner) tooDeep(i int) *result.Error {
	return s.errorAt(i, "this expression passes the nesting limit of %d", s.nesting).
		Hintf("write a long product as prod(...), or name parts with let").Because(result.ErrLimit)
}
