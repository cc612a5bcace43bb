package syntax

import (
	"context"
	"errors"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gamesh/gamesh/result"
)

// ErrIncomplete is wrapped by the error for text that stops in the middle of a
// statement, so that more lines could complete it.
var ErrIncomplete = errors.New("incomplete input")

// Parse parses a whole script, naming it file in positions. The text is UTF-8,
// or UTF-16 with a byte-order mark.
func Parse(ctx context.Context, file, text string, limits result.Limits) ([]Stmt, error) {
	return parse(ctx, file, text, limits, func(p *parser) (all []Stmt) {
		for p.nextLine() {
			p.previous = p.statement()
			all = append(all, p.previous)
		}
		return all
	})
}

// ParseExpr parses text that is one expression.
func ParseExpr(ctx context.Context, file, text string, limits result.Limits) (Expr, error) {
	return parse(ctx, file, text, limits, func(p *parser) Expr {
		p.must(p.scanLine())
		e := p.expression()
		p.endLine()
		if p.nextLine() {
			p.fail(p.errorAt(0, "expected one expression, but here is a second line"))
		}
		return e
	})
}

// A parser reads one logical line at a time. It gives up at the first error, by
// a panic that parse recovers.
type parser struct {
	scanner
	at       int    // the next token
	form     string // how the present statement is written, for hints
	previous Stmt
	maxNodes int
}

type bailout struct{ err *result.Error }

func parse[T any](ctx context.Context, file, text string, limits result.Limits, rule func(*parser) T) (tree T, err error) {
	limits = limits.WithDefaults()
	// Offsets are int32, and decoding can triple the length.
	if limit := min(limits.ScriptBytes, math.MaxInt32/3); len(text) > limit {
		return tree, result.Errorf(result.Position{File: file, Line: 1, Column: 1}, "the script passes the size limit of %d bytes", limit).
			Hintf(`keep large data in a file: param A = read("A.csv")`).Because(result.ErrLimit)
	}
	text, _, err = transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return tree, result.Errorf(result.Position{}, "cannot decode %s: %v", file, err).Because(err)
	}
	for _, ending := range []string{"\r\n", "\r", "\u0085", "\u2028", "\u2029"} {
		text = strings.ReplaceAll(text, ending, "\n")
	}
	defer func() {
		if r := recover(); r != nil {
			b, ok := r.(bailout)
			if !ok {
				panic(r)
			}
			err = b.err
		}
	}()
	return rule(&parser{scanner: scanner{ctx: ctx, src: newSource(file, text), nesting: limits.Depth}, maxNodes: limits.Nodes}), nil
}

func (p *parser) fail(err *result.Error) { panic(bailout{err}) }

func (p *parser) must(err *result.Error) {
	if err != nil {
		p.fail(err)
	}
}

// nextLine moves to the next statement and reports whether there is one.
func (p *parser) nextLine() bool {
	err := p.scanLine()
	p.at, p.form = 0, ""
	p.must(p.foreignStatement()) // says more than any fault later in its line
	p.must(err)
	return !p.sees(tokEnd)
}

func (p *parser) sees(k kind) bool { return p.kindAt(p.at) == k }

func (p *parser) accept(k kind) bool {
	ok := p.sees(k)
	if ok {
		p.at++
	}
	return ok
}

// acceptWord accepts a keyword. Keywords are not reserved: they are names that
// mean something where they stand.
func (p *parser) acceptWord(word string) bool { return p.text(p.at) == word && p.accept(tokName) }

func (p *parser) expect(k kind, what string) {
	if !p.accept(k) {
		p.fail(p.missing(what))
	}
}

func (p *parser) expectWord(word string) {
	if !p.acceptWord(word) {
		p.fail(p.missing("`" + word + "`"))
	}
}

func (p *parser) endLine() {
	if !p.sees(tokEnd) {
		p.fail(p.unexpected(p.at, "the end of the line"))
	}
}

// since covers the tokens from first up to the next one.
func (p *parser) since(first int) Span { return p.spanOf(first, first, p.at-1) }

func (p *parser) name() *Name {
	p.expect(tokName, "a name")
	return p.nameAt(p.at - 1)
}

func (p *parser) quoted(what string) *String {
	p.expect(tokString, what+" in double quotes")
	return p.stringAt(p.at - 1)
}

// list parses one or more items separated by commas.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(tokComma) {
		items = append(items, item())
	}
	return items
}

// parenthesized parses "(item, ...)" if it comes next. There may be no items,
// and a comma may follow the last.
func parenthesized[T any](p *parser, item func() T) (items []T) {
	if !p.accept(tokOpen) {
		return nil
	}
	for !p.accept(tokClose) {
		items = append(items, item())
		if !p.sees(tokClose) {
			p.expect(tokComma, "`,` or `)`")
		}
	}
	return items
}

// distinct fails if two of the items have the same name.
func distinct[T any](p *parser, items []T, name func(T) *Name) []T {
	seen := map[string]bool{}
	for _, item := range items {
		n := name(item)
		if seen[n.Name] {
			p.fail(result.Errorf(n.Pos(), "%s appears twice here", n.Name).Hintf("remove or rename one of them"))
		}
		seen[n.Name] = true
	}
	return items
}
