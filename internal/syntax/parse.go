package syntax

import (
	"context"
	"errors"
)

// ErrIncomplete is wrapped by the error for text that stops in the middle of a
// statement, so that more lines could complete it.
var ErrIncomplete = errors.New("incomplete input")

// Limits bounds what the parser accepts. Both must be positive.
type Limits struct {
	Bytes   int // size of the text
	Nesting int // depth of an expression
}

// Parse parses a whole script, naming it file in positions. The text is UTF-8,
// or UTF-16 with a byte-order mark.
func Parse(ctx context.Context, file, text string, limits Limits) ([]Stmt, error) {
	return nil, errors.ErrUnsupported
}

// ParseExpr parses text that is one expression.
func ParseExpr(ctx context.Context, file, text string, limits Limits) (Expr, error) {
	return nil, errors.ErrUnsupported
}

func oneLine(s string) string { return s }
