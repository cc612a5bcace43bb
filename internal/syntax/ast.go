// Package syntax parses gamesh scripts into a small typed tree.
//
// Statements are parsed here; expressions are parsed by expr-lang/expr and
// converted. Every error is a *result.Error in the user's terms.
package syntax

import "github.com/gamesh/gamesh/result"

// A Node is any part of a script. See Span for the methods.
type Node interface {
	Pos() result.Position
	Source() string
	Text() string
	span() Span
}

// An Expr is one of *Number, *String, *Name, *Bool, *Array, *Unary, *Sum,
// *Binary, *Comparison, *Conditional, *Range, *Index, *Call and *Comprehension.
type Expr interface {
	Node
	expr()
}

// An Op is an operator in its plain spelling: ** is Pow and × is Mul.
type Op string

// The operators.
const (
	Neg Op = "-"
	Not Op = "not"

	Mul    Op = "*"
	Div    Op = "/"
	Mod    Op = "%"
	MatMul Op = "@"
	Pow    Op = "^"
	And    Op = "and"
	Or     Op = "or"

	Less      Op = "<"
	LessEq    Op = "<="
	Greater   Op = ">"
	GreaterEq Op = ">="
	Equal     Op = "=="
	NotEqual  Op = "!="
)

// Number is a numeric literal. A sign written before it is part of it, except
// in -2^2.
type Number struct {
	Span
	Value float64
}

// String is a quoted string.
type String struct {
	Span
	Value string
}

// Name is an identifier.
type Name struct {
	Span
	Name string
}

// Bool is true or false.
type Bool struct {
	Span
	Value bool
}

// Array is [a, b, ...]. It may be empty.
type Array struct {
	Span
	Elements []Expr
}

// Unary is -X or not X.
type Unary struct {
	Span
	Op Op
	X  Expr
}

// Sum is a run of two or more terms joined by + and -. It is flat, so that a
// long one is not deep.
type Sum struct {
	Span
	Terms []Term
}

// Term is one operand of a Sum. Its span is the operator before it, or for the
// first term, which is never Minus, the term itself.
type Term struct {
	Span
	Minus bool
	X     Expr
}

// Binary is X Op Y for Mul, Div, Mod, MatMul, Pow, And and Or.
type Binary struct {
	Span
	Op   Op
	X, Y Expr
}

// Comparison is a < b, or a chain such as lo <= e <= hi: Ops[k] stands between
// Operands[k] and Operands[k+1].
type Comparison struct {
	Span
	Ops      []Op
	Operands []Expr
}

// Conditional is If ? Then : Else.
type Conditional struct {
	Span
	If, Then, Else Expr
}

// Range is Lo..Hi, with both ends.
type Range struct {
	Span
	Lo, Hi Expr
}

// Index is X[i, j, ...]. A nil index is a colon, the whole axis.
type Index struct {
	Span
	X       Expr
	Indices []Expr
}

// Call is Func(Args...), with no binder among the arguments.
type Call struct {
	Span
	Func *Name
	Args []Expr
}

// Comprehension is Func(binder, ..., Body), such as sum(j in 1..n, x[j]). Func
// may be any name.
type Comprehension struct {
	Span
	Func    *Name
	Binders []Binder
	Body    Expr
}

// Binder is "Var in Over" or "Var in Over and Filter".
type Binder struct {
	Span
	Var    *Name
	Over   Expr
	Filter Expr // nil if absent; always nil outside a Comprehension
}

func (*Number) expr()        {}
func (*String) expr()        {}
func (*Name) expr()          {}
func (*Bool) expr()          {}
func (*Array) expr()         {}
func (*Unary) expr()         {}
func (*Sum) expr()           {}
func (*Binary) expr()        {}
func (*Comparison) expr()    {}
func (*Conditional) expr()   {}
func (*Range) expr()         {}
func (*Index) expr()         {}
func (*Call) expr()          {}
func (*Comprehension) expr() {}

// Children returns the expressions directly inside e, in source order. The
// names of functions and of binders' variables are not among them.
func Children(e Expr) []Expr {
	var all []Expr
	add := func(list ...Expr) {
		for _, x := range list {
			if x != nil {
				all = append(all, x)
			}
		}
	}
	switch e := e.(type) {
	case *Array:
		return e.Elements
	case *Comparison:
		return e.Operands
	case *Call:
		return e.Args
	case *Unary:
		add(e.X)
	case *Sum:
		for _, t := range e.Terms {
			add(t.X)
		}
	case *Binary:
		add(e.X, e.Y)
	case *Conditional:
		add(e.If, e.Then, e.Else)
	case *Range:
		add(e.Lo, e.Hi)
	case *Index:
		add(e.X)
		add(e.Indices...)
	case *Comprehension:
		for _, b := range e.Binders {
			add(b.Over, b.Filter)
		}
		add(e.Body)
	}
	return all
}
