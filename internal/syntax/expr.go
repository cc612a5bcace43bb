package syntax

import (
	"errors"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	exprparser "github.com/expr-lang/expr/parser"
	"golang.org/x/text/unicode/norm"

	"github.com/gamesh/gamesh/result"
)

// expr is shown only an expression's skeleton: each token becomes a cell of
// fixed width, so that a node's location gives back its token, and every operand
// is spelt x, so that expr's own literals, keywords and built-ins play no part.
const cellWidth = 3

// spellings gives each kind of token its cell, and an operator its meaning. All
// comparisons are shown as ==, which expr leaves as a plain chain.
var spellings = [...]struct {
	cell string
	op   Op
}{
	tokName: {cell: "x"}, tokNumber: {cell: "1"}, tokString: {cell: "1"}, tokBool: {cell: "1"},
	tokOpen: {cell: "("}, tokClose: {cell: ")"}, tokOpenSquare: {cell: "["}, tokCloseSquare: {cell: "]"},
	tokComma: {cell: ","}, tokColon: {cell: ":"}, tokQuestion: {cell: "?"}, tokIn: {cell: "in"}, tokRange: {cell: ".."},
	tokAssign: {cell: "="}, tokPlus: {cell: "+"}, tokMinus: {"-", Neg}, tokNot: {"!", Not},
	tokMul: {"*", Mul}, tokDiv: {"/", Div}, tokMod: {"%", Mod}, tokMatMul: {"*", MatMul}, tokPow: {"^", Pow},
	tokAnd: {"&&", And}, tokOr: {"||", Or},
	tokLess: {"==", Less}, tokLessEq: {"==", LessEq}, tokGreater: {"==", Greater}, tokGreaterEq: {"==", GreaterEq},
	tokEqual: {"==", Equal}, tokNotEqual: {"==", NotEqual},
}

// A skeleton is the text that expr parses for the tokens from first up to end.
type skeleton struct {
	*parser
	first, end int
	cells      []byte
	origin     []int32 // the token behind each cell
	nodes      int     // that expr will make of the cells
	depth      int     // of the conversion in progress
}

// expression parses the longest expression that starts at the next token.
func (p *parser) expression() Expr {
	s := &skeleton{parser: p, first: p.at, end: p.expressionEnd()}
	if s.end == s.first {
		p.fail(p.unexpected(p.at, "a value"))
	}
	s.write()
	e := s.convert(s.parse()).Expr
	p.at = s.end
	return e
}

func (p *parser) expressions() []Expr { return list(p, p.expression) }

// expressionEnd finds the token after the expression: punctuation that belongs
// to the statement, or a word straight after an operand, such as until.
func (p *parser) expressionEnd() int {
	questions := 0
	for i := p.at; ; i++ {
		switch p.kindAt(i) {
		case tokEnd, tokComma, tokAssign, tokIn, tokClose, tokCloseSquare, tokOpenBlock, tokCloseBlock:
			return i
		case tokName:
			if i > p.at && p.endsOperand(i-1) {
				return i
			}
		case tokOpen, tokOpenSquare:
			i = int(p.tokens[i].mate)
		case tokQuestion:
			questions++
		case tokColon:
			if questions--; questions < 0 {
				return i
			}
		}
	}
}

func (s *scanner) endsOperand(i int) bool {
	k := s.kindAt(i)
	return tokName <= k && k <= tokBool || k == tokClose || k == tokCloseSquare
}

// attached reports whether bracket i calls or indexes what comes before it.
func (s *skeleton) attached(i int) bool { return i > s.first && s.endsOperand(i-1) }

func (s *skeleton) write() {
	type bracket struct{ index, array bool }
	open := []bracket{{}}
	for i := s.first; i < s.end; i++ {
		s.must(s.poll())
		k, inside := s.kindAt(i), open[len(open)-1]
		if inside.array {
			s.must(s.missingComma(i))
		}
		s.count(i)
		cell := spellings[k].cell
		switch {
		case k == tokComma && inside.index:
			cell = "]["
		case k == tokOpen || k == tokOpenSquare:
			open = append(open, bracket{k == tokOpenSquare && s.attached(i), k == tokOpenSquare && !s.attached(i)})
		case k == tokClose || k == tokCloseSquare:
			open = open[:len(open)-1]
		case k == tokColon && s.kindAt(i-1) == tokQuestion: // expr has an operator ?:
			s.fail(s.unexpected(i, "a value"))
		}
		s.cells = append(append(s.cells, cell...), "   "[len(cell):]...)
		s.origin = append(s.origin, int32(i))
		if k == tokOpenSquare && !s.attached(i) && s.onlyNumbers(i) {
			i = int(s.tokens[i].mate) - 1
		}
	}
}

// count refuses an expression before expr would spend gigabytes on it.
func (s *skeleton) count(i int) {
	switch s.kindAt(i) {
	case tokOpen, tokClose, tokCloseSquare, tokComma, tokColon:
		return
	}
	if s.nodes++; s.nodes > s.maxNodes {
		s.fail(s.errorAt(s.first, "this expression passes the limit of %d nodes", s.maxNodes).
			Hintf("write it with an index, sum(i in 1..n, c[i]*x[i]), and read the data from a file").Because(result.ErrLimit))
	}
}

// onlyNumbers reports whether the array at i is a row of plain numbers. Such
// rows are the bulk of any large script, and are read without expr.
func (s *skeleton) onlyNumbers(i int) bool {
	end := int(s.tokens[i].mate)
	for i++; i < end; i += 2 {
		if s.kindAt(i) == tokMinus {
			i++
		}
		if s.kindAt(i) != tokNumber || s.kindAt(i+1) != tokComma && i+1 != end {
			return false
		}
	}
	return true
}

// parse runs expr and rewords its errors.
func (s *skeleton) parse() ast.Node {
	var tree *exprparser.Tree
	var err error
	s.interruptibly(func() { tree, err = exprparser.ParseWithConfig(string(s.cells), &conf.Config{}) })
	var fault *file.Error
	if !errors.As(err, &fault) {
		return tree.Node
	}
	i := s.tokenAt(fault.Location)
	if strings.Contains(fault.Message, "nesting") {
		s.fail(s.tooDeep(i))
	}
	if strings.Contains(fault.Message, "EOF") {
		i = s.end
	}
	s.fail(s.unexpected(i, s.wanted(i)))
	return nil
}

// interruptibly calls work, which cannot be stopped. If it may take long, a
// cancellation leaves it to finish alone.
func (s *skeleton) interruptibly(work func()) {
	if len(s.origin) < pollEvery {
		work()
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-s.ctx.Done():
		s.fail(s.interrupted())
	}
}

// wanted says what could have stood at token i.
func (s *skeleton) wanted(i int) string {
	if !s.attached(i) {
		return "a value"
	}
	for j := i - 1; j >= s.first; j-- {
		switch s.kindAt(j) {
		case tokClose, tokCloseSquare:
			j = int(s.tokens[j].mate)
		case tokQuestion:
			return "`:` and the value for when the condition fails"
		case tokOpen, tokOpenSquare, tokColon, tokComma:
			return "an operator"
		}
	}
	return "an operator"
}

func (s *skeleton) tokenAt(l file.Location) int {
	return int(s.origin[min(l.From/cellWidth, len(s.origin)-1)])
}

func (s *scanner) nameAt(i int) *Name {
	return &Name{s.spanOf(i, i, i), norm.NFC.String(s.text(i))}
}

var (
	unescape    = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
	plainNumber = strings.NewReplacer("_", "", "−", "-")
)

func (s *scanner) stringAt(i int) *String {
	text := s.text(i)
	return &String{s.spanOf(i, i, i), unescape.Replace(text[1 : len(text)-1])}
}

func (p *parser) numberAt(i int) float64 {
	text := p.text(i)
	if strings.ContainsAny(text, "_−") {
		text = plainNumber.Replace(text)
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.fail(p.errorAt(i, "%s is too large a number", p.quote(i)).Hintf("numbers go up to about 1.8e308; infinity is inf"))
	}
	return v
}
