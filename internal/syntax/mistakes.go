package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/result"
)

// This file words the parser's errors. Most mistakes are habits from Python,
// MATLAB, Julia, R or LaTeX, so the hints say what to write instead.

const (
	hintComment   = "a comment starts with #"
	hintQuotes    = `put text in straight double quotes: "A.csv"`
	hintTranspose = "write transpose(A); a vector needs none: x @ A @ y"
	hintRange     = "a range is written 1..n and includes both ends: x[2..n]"
	hintLoop      = "there are no loops: write param c[i in 1..n] = e, sum(i in 1..n, e), run 1000 or sweep"
	hintBranch    = "write condition ? a : b"
	hintFunction  = "define a function with let f(z) = z^2"
	hintLoss      = "give each player an objective: loss x = e, or payoff x = e to maximise"
)

// strayHints maps spellings that the language lacks, separated by spaces, to hints.
var strayHints = []struct{ spellings, hint string }{
	{"//", "write floor(a / b) to divide and round down; " + hintComment},
	{"/*", hintComment},
	{"%*%", "the matrix product is A @ y"},
	{"... …", "a range has two dots, 1..n; a line continues by itself after an operator or comma"},
	{":= ← ≔", "define with param a = 10 or let price = a - q"},
	{"=< => ⩽ ⩾ ≦ ≧", "the comparisons are <= and >=; " + hintFunction},
	{"<> ~=", "write != for `differs from`"},
	{"&& & ∧", "write `and`"},
	{"|| ∨ ‖", "write `or`, or norm(x) for a length"},
	{"|", "write abs(x), norm(x) or `or`"},
	{"! ~ ¬", "write not (a < b), or != for `differs from`; random data is normal(0, 1, n)"},
	{"' ’ ′ ᵀ ⊤", hintTranspose},
	{"` ‘ “ ” „", hintQuotes},
	{`"`, "close the text with \" on the same line"},
	{".", "* / ^ and functions are already elementwise, and there are no modules or methods: write exp(x), sum(x), transpose(A)"},
	{`\ $`, "write formulas as plain text: a/b, sqrt(x), sum(i in 1..n, x[i]); a line continues by itself after an operator or comma"},
	{"{ }", "group with ( ), index with x[i], and list with [1, 2]"},
	{"· ⋅ ∗ •", "write * for a product, or @ for an inner product"},
	{"÷ ∕ ⁄", "write /"},
	{"– — ‐ ‑", "write the minus sign as -"},
	{"∞", "write inf"},
	{"∈", "write `in`"},
	{"∑", "write sum(i in 1..n, x[i])"},
	{"∏", "write prod(i in 1..n, x[i])"},
	{"√", "write sqrt(x)"},
	{"∇ ∂", "write grad(x)"},
	{"⟨ ⟩", "the inner product is x @ y"},
	{"≈", "write abs(a - b) < 1e-9"},
	{"⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹ ⁻ ⁿ", "write a power as x^2"},
	{"₀ ₁ ₂ ₃ ₄ ₅ ₆ ₇ ₈ ₉ ᵢ ⱼ ⁱ ₙ ₜ", "write an index as x[i]"},
	{"\x00 \ufffd", "save the script as UTF-8 text"},
}

// foreignHints maps words that begin statements in other languages to hints.
var foreignHints = []struct{ spellings, hint string }{
	{"for while foreach", hintLoop},
	{"if elif elseif else", hintBranch},
	{"def function func fn lambda return", hintFunction},
	{"from using library require", `the functions are built in; include "other.game" runs another script`},
	{"var variable variables agent players", "declare a player with player x in [0, 1]"},
	{"const parameter data", "define data with param a = 10"},
	{"minimize minimise maximize maximise min max utility cost profit objective", hintLoss},
	{"subject st", "write constraint cap: sum(q) <= 75"},
	{"disp println printf echo display", "write print x"},
	{"del delete clear", "drop NAME removes one definition, and reset removes all"},
	{"until report against with to every", "this belongs at the end of the line above: only a bracket, operator or comma continues a line"},
	{"state next", "this belongs inside learner NAME(...) { ... }"},
}

func hintFor(table []struct{ spellings, hint string }, spelling string) string {
	for _, row := range table {
		if slices.Contains(strings.Fields(row.spellings), spelling) {
			return row.hint
		}
	}
	return ""
}

// quote names token i in a message.
func (s *scanner) quote(i int) string {
	const longest = 30
	text := []rune(s.text(i))
	switch {
	case len(text) == 0:
		return "the end of the line"
	case len(text) == 1 && (!unicode.IsPrint(text[0]) || text[0] == unicode.ReplacementChar):
		return fmt.Sprintf("the character %U", text[0])
	case len(text) > longest:
		text = append(text[:longest], '…')
	}
	return "`" + string(text) + "`"
}

// stray explains a token that has no place in the language. It is the last one scanned.
func (s *scanner) stray(i int) *result.Error {
	err := s.errorAt(i, "unexpected %s", s.quote(i))
	err.Hint = hintFor(strayHints, s.text(i))
	switch text := s.text(i); {
	case text == `"`:
		err.Message = "this quotation mark is never closed"
	case text == "'" && (!s.endsOperand(i-1) || s.spaced(i)), text == "." && (s.text(i-2) == "to" || s.text(0) == "include"):
		err.Hint = hintQuotes
	case text == ";" && s.enclosing(i) == tokOpenSquare:
		err.Hint = "a matrix is a list of rows: [[1, 2], [3, 4]]"
	case text == ";":
		err.Hint = "put each statement on its own line, with no semicolon"
	}
	return err
}

// enclosing returns the kind of the innermost bracket around token i, or tokEnd.
func (s *scanner) enclosing(i int) kind {
	for i--; i >= 0; i-- {
		switch k := s.kindAt(i); k {
		case tokOpen, tokOpenSquare:
			return k
		case tokClose, tokCloseSquare:
			i = int(s.tokens[i].mate)
		}
	}
	return tokEnd
}

func (s *scanner) mismatched(opener, closer int) *result.Error {
	at := s.spanOf(opener, opener, opener).Pos()
	err := s.errorAt(closer, "this %s does not match the %s at line %d, column %d", s.text(closer), s.text(opener), at.Line, at.Column)
	if s.kindAt(opener-1) == tokIn {
		return err.Hintf("an interval has square brackets at both ends, even when unbounded: [0, inf]")
	}
	return err.Hintf("close ( with ) and [ with ]")
}

// unfinished explains text that ends inside the open brackets or after an operator.
func (s *scanner) unfinished(open []int) *result.Error {
	if len(open) > 0 {
		i := open[len(open)-1]
		return s.errorAt(i, "this %s is never closed", s.text(i)).Hintf("add the missing %s", spellings[s.kindAt(i)+1].cell)
	}
	last := len(s.tokens) - 1
	return s.errorAt(last, "nothing follows this %s", s.quote(last)).Hintf("a statement continues after an operator or comma: finish it, or remove this")
}

// missingComma refuses [1 -2] and [[1] [2]], where token i, directly inside an
// array, could begin an element or continue one.
func (s *skeleton) missingComma(i int) *result.Error {
	if !s.endsOperand(i-1) || !s.spaced(i) {
		return nil
	}
	switch k := s.kindAt(i); {
	case (k == tokPlus || k == tokMinus) && !s.spaced(i+1):
		return s.errorAt(i, "it is unclear whether this %s begins a new element", s.text(i)).
			Hintf("write [a, %[1]sb] for two elements, or [a %[1]s b] for one", s.text(i))
	case s.text(i) == "for" || s.text(i) == "if":
		return s.unexpected(i, "`,` or `]`")
	case tokName <= k && k <= tokOpen, k == tokOpenSquare:
		return s.errorAt(i, "expected `,` before %s", s.quote(i)).Hintf("separate elements, and rows, with commas: [[1, 2], [3, 4]]")
	}
	return nil
}

// foreignStatement recognises a line that begins as in another language.
func (p *parser) foreignStatement() *result.Error {
	word := p.text(0)
	switch k := p.kindAt(0); {
	case k == tokMod || word == "-" && p.text(1) == "-" && p.spaced(2):
		return p.errorAt(0, "a line cannot begin with %s", p.quote(0)).Hintf(hintComment)
	case k == tokQuestion:
		return p.errorAt(0, "a line cannot begin with `?`").Hintf("write help, or help optda; to continue a formula, end the line above with the ?")
	case k == tokMatMul:
		return p.errorAt(0, "a line cannot begin with `@`").Hintf("there are no macros: write player x in [0, 1], loss x = e, assert gap < 1e-6")
	case k == tokName && p.kindAt(1) == tokName && rules[word].parse == nil && !isStep(word):
		return p.notAStatement()
	case slices.Contains([]string{"if", "for", "while"}, word) && p.kindAt(1) == tokOpen:
		return p.notAStatement()
	}
	return nil
}

func isStep(word string) bool { return word == string(StepState) || word == string(StepNext) }

func (p *parser) notAStatement() *result.Error {
	word := p.text(0)
	err := p.errorAt(0, "%s is not a statement", p.quote(0))
	if err.Hint = hintFor(foreignHints, word); err.Hint != "" {
		return err
	}
	if hint := p.habit(1); p.text(1) == "if" || p.text(1) == "for" {
		return p.errorAt(1, "unexpected %s", p.quote(1)).Hintf("%s", hint)
	}
	err.Hint = spell.Hint(word, Keywords(), "type help for the list of statements; a product needs its *")
	return err
}

// assigns reports whether the line has an = outside brackets.
func (p *parser) assigns() bool { return p.kindAt(p.expressionEnd()) == tokAssign }

// notAnExpression refuses a line without a keyword that was not meant to be printed.
func (p *parser) notAnExpression() *result.Error {
	name := p.text(0)
	switch k := p.kindAt(0); {
	case k == tokName && (p.kindAt(1) == tokName || p.kindAt(1) == tokNumber):
		return p.notAStatement()
	case k == tokName && p.text(1) == "<" && p.text(2) == "-" && !p.spaced(2), k == tokName && p.kindAt(1) == tokAssign:
		return p.errorAt(0, "a definition begins with param or let").
			Hintf("write param %[1]s = ... for data, let %[1]s = ... for a formula, or == to compare", name)
	case k == tokName && p.kindAt(1) == tokOpen && p.assigns():
		return p.errorAt(0, "a function's definition begins with let").Hintf("write let %s(z) = ...", name)
	case k == tokName && p.kindAt(1) == tokOpenSquare && p.assigns():
		return p.errorAt(0, "an array is defined as a whole, by param or let").Hintf("write param %s[i in 1..n] = ...", name)
	case k == tokName && p.kindAt(1) > tokMinus && p.kindAt(2) == tokAssign, k == tokName && p.assigns() && p.expressionEnd() == 2:
		return p.errorAt(1, "a name cannot be updated in place").Hintf("define it anew with param %[1]s = ..., or keep %[1]s = %[1]s + 1", name)
	case k == tokPlus || k > tokNot || k == tokMinus && (p.spaced(1) || p.indented()):
		// Printed by itself, the rest of a formula would be lost without a word.
		return p.errorAt(0, "a line cannot begin with %s", p.quote(0)).
			Hintf("to continue a formula, put the operator at the end of the line above; to show a value, use print")
	}
	return nil
}

// indented reports whether the line starts to the right of the statement before.
func (p *parser) indented() bool {
	return p.previous != nil && p.spanOf(0, 0, 0).Pos().Column > p.previous.Pos().Column
}

// unexpected explains that token i stands where wanted should.
func (p *parser) unexpected(i int, wanted string) *result.Error {
	if j := i - 1; rules[p.text(j)].parse != nil && p.beginsLine(j) && p.kindAt(j-1) >= tokComma {
		return p.errorAt(j-1, "this %s joins the next line to this one", p.quote(j-1)).Hintf("finish the statement, or remove it")
	}
	err := p.errorAt(i, "expected %s, found %s", wanted, p.quote(i))
	if err.Hint = p.habit(i); err.Hint == "" && p.form != "" {
		err.Hint = "write " + p.form
	}
	return err
}

// missing explains that the statement lacks its next part.
func (p *parser) missing(part string) *result.Error {
	err := p.errorAt(p.at, "expected %s, found %s", part, p.quote(p.at)).Hintf("write %s", p.form)
	if _, ok := reserved[p.text(p.at)]; ok && part == "a name" {
		err.Hint = fmt.Sprintf("%s is a reserved word; write %s", p.quote(p.at), p.form)
	}
	if p.sees(tokColon) && p.kindAt(p.at-1) != tokClose && (p.enclosing(p.at) != tokEnd || p.text(0) == "sweep") {
		err.Hint = hintRange
	}
	return err
}

// habit guesses what was meant by the misplaced token i.
func (p *parser) habit(i int) string {
	k, text, before, statement := p.kindAt(i), p.text(i), p.text(i-1), p.text(0)
	inside := p.enclosing(i)
	operand := tokName <= k && k <= tokOpen
	switch {
	case text == "for":
		return "the index comes first: sum(i in 1..n, x[i]), vec(i in 1..n, i^2), or param c[i in 1..n] = e"
	case text == "if" || before == "if" || text == "else":
		return hintBranch
	case before == "lambda" || text == ">" && before == "-" || k == tokMatMul && before == "=":
		return hintFunction
	case text == "mod" || text == "div":
		return "the remainder is a % b, and floor(a / b) divides and rounds down"
	case k == tokColon && (inside != tokEnd || p.kindAt(i+1) == tokNumber || p.kindAt(i-1) == tokNumber) && before != "?":
		return hintRange
	case k == tokOpenBlock:
		return hintFor(strayHints, "{")
	case k == tokAssign && inside == tokOpen:
		return "arguments go by position, an index is bound by `in`, and == compares: sum(i in 1..n, x[i]), norm(x, 1)"
	case k == tokAssign && i > 1 && p.endsOperand(i-1) && statement != "player":
		return "write == to compare"
	case k == tokComma && inside == tokOpen && p.kindAt(1) == tokOpen && p.form != "":
		return "a statement takes no parentheses: " + p.form
	case k == tokComma && inside == tokOpen:
		return "there are no tuples: an array is [1, 2], and sizes are separate arguments, zeros(2, 3)"
	case k == tokComma && (statement == "param" || statement == "let") && p.kindAt(i+1) == tokNumber:
		return "write an array as [1, 5], a fraction as 1.5, and a thousand as 1000"
	case k == tokComma && (statement == "param" || statement == "let" || statement == "player"):
		return "give each " + statement + " a line of its own"
	case operand && p.text(i-2) == "%" && p.spaced(i-2):
		return hintComment
	case !operand || i < 2 || !p.endsOperand(i-1):
		return ""
	case p.spaced(i) && inside == tokEnd && !slices.Contains([]string{"param", "let", "loss", "payoff"}, statement):
		return "" // more likely a wrong keyword
	case p.kindAt(i-1) == tokName && k == tokName:
		return fmt.Sprintf("write %[1]s*%[2]s for a product, or %[1]s(%[2]s) for a function", before, text)
	}
	return "a product needs its *: 2*x, 2*(x - 1), (a + b)*(a - b)"
}
