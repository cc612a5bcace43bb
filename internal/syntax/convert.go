package syntax

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/gamesh/gamesh/result"
)

// A piece is a converted expression and the tokens it covers. expr records only
// one token for each node and none for parentheses, so the rest are worked out.
type piece struct {
	Expr
	first, last int
}

// cover returns the span of tokens first to last and of any parentheses around
// them, and a piece, still empty, that covers the same.
func (s *skeleton) cover(first, at, last int) (Span, piece) {
	for first > s.first && s.kindAt(first-1) == tokOpen && int(s.tokens[first-1].mate) == last+1 && !s.attached(first-1) {
		first, last = first-1, last+1
	}
	return s.spanOf(first, at, last), piece{first: first, last: last}
}

func (p piece) holding(e Expr) piece {
	p.Expr = e
	return p
}

func (s *skeleton) token(n ast.Node) int { return s.tokenAt(n.Location()) }

func (s *skeleton) convert(n ast.Node) piece {
	s.must(s.poll())
	i := s.token(n)
	switch n := n.(type) {
	case *ast.IdentifierNode, *ast.IntegerNode:
		return s.operand(i)
	case *ast.BinaryNode:
		if n.Operator == "+" || n.Operator == "-" {
			return s.sum(n)
		}
	}
	if s.depth++; s.depth > s.nesting {
		s.fail(s.tooDeep(i))
	}
	defer func() { s.depth-- }()
	switch n := n.(type) {
	case *ast.UnaryNode:
		return s.unary(n, i)
	case *ast.BinaryNode:
		return s.binary(n, i)
	case *ast.ConditionalNode:
		cond, then, otherwise := s.convert(n.Cond), s.convert(n.Exp1), s.convert(n.Exp2)
		span, p := s.cover(cond.first, cond.last+1, otherwise.last)
		return p.holding(&Conditional{span, cond.Expr, then.Expr, otherwise.Expr})
	case *ast.ArrayNode:
		return s.array(n, i)
	case *ast.CallNode:
		return s.call(n, i)
	default:
		return s.index(n)
	}
}

func (s *skeleton) operand(i int) piece {
	span, p := s.cover(i, i, i)
	switch s.kindAt(i) {
	case tokNumber:
		return p.holding(&Number{span, s.numberAt(i)})
	case tokString:
		return p.holding(&String{span, s.stringAt(i).Value})
	case tokBool:
		return p.holding(&Bool{span, s.text(i) == "true"})
	default:
		name := s.nameAt(i)
		name.Span = span
		return p.holding(name)
	}
}

func (s *skeleton) unary(n *ast.UnaryNode, i int) piece {
	x := s.convert(n.Node)
	span, p := s.cover(i, i, x.last)
	number, isNumber := x.Expr.(*Number)
	switch k := s.kindAt(i); {
	case k == tokPlus:
		return p.holding(x.Expr)
	case k == tokMinus && isNumber:
		return p.holding(&Number{span, -number.Value})
	default:
		return p.holding(&Unary{span, spellings[k].op, x.Expr})
	}
}

// chain flattens a run of left-associative operators, without recursion.
func (s *skeleton) chain(n *ast.BinaryNode, operators ...string) (operands []piece) {
	var rights []ast.Node
	var left ast.Node = n
	for {
		link, ok := left.(*ast.BinaryNode)
		if !ok || !slices.Contains(operators, link.Operator) || len(rights) > 0 && s.closesAfter(link, s.token(n)) {
			break
		}
		rights, left, n = append(rights, link.Right), link.Left, link
	}
	operands = append(make([]piece, 0, len(rights)+1), s.leftOperand(left))
	for _, right := range slices.Backward(rights) {
		operands = append(operands, s.convert(right))
	}
	return operands
}

// closesAfter reports whether n, the left operand of the operator at token i,
// is in parentheses.
func (s *skeleton) closesAfter(n ast.Node, i int) bool {
	return s.kindAt(i-1) == tokClose && int(s.tokens[i-1].mate) < s.token(n)
}

// leftOperand refuses "not a < b", which expr takes for "(not a) < b".
func (s *skeleton) leftOperand(n ast.Node) piece {
	p := s.convert(n)
	if s.kindAt(p.first) == tokNot {
		s.fail(s.errorAt(p.first, "it is unclear how much `not` applies to").Hintf("use parentheses: not (a < b)"))
	}
	return p
}

func (s *skeleton) sum(n *ast.BinaryNode) piece {
	operands := s.chain(n, "+", "-")
	terms := make([]Term, len(operands))
	terms[0] = Term{Span: operands[0].span(), X: operands[0].Expr}
	for k, x := range operands[1:] {
		sign := x.first - 1
		terms[k+1] = Term{s.spanOf(sign, sign, sign), s.kindAt(sign) == tokMinus, x.Expr}
	}
	span, p := s.cover(operands[0].first, operands[0].last+1, operands[len(operands)-1].last)
	return p.holding(&Sum{span, terms})
}

func (s *skeleton) binary(n *ast.BinaryNode, i int) piece {
	switch n.Operator {
	case "==":
		return s.comparison(n)
	case "in":
		s.fail(s.errorAt(i, "`in` binds an index here, and cannot test membership").
			Hintf("write sum(j in 1..n and j != i, x[j]), with the index first; test with lo <= x <= hi"))
	case "..":
		lo, hi := s.leftOperand(n.Left), s.convert(n.Right)
		if _, ok := lo.Expr.(*Range); ok {
			s.fail(s.errorAt(i, "a range has no step").Hintf("write linspace(first, last, count), or scale it: 2*(1..5)"))
		}
		span, p := s.cover(lo.first, i, hi.last)
		return p.holding(&Range{span, lo.Expr, hi.Expr})
	}
	x, y := s.convert(n.Left), s.convert(n.Right)
	span, p := s.cover(x.first, i, y.last)
	return p.holding(&Binary{span, spellings[s.kindAt(i)].op, x.Expr, y.Expr})
}

func (s *skeleton) comparison(n *ast.BinaryNode) piece {
	operands := s.chain(n, "==")
	c := &Comparison{Operands: []Expr{operands[0].Expr}}
	for _, x := range operands[1:] {
		op := spellings[s.kindAt(x.first-1)].op
		if len(c.Ops) > 0 && (op == NotEqual || c.Ops[0] == NotEqual || (op == Equal) != (c.Ops[0] == Equal)) {
			s.fail(s.errorAt(x.first-1, "it is unclear how these comparisons combine").
				Hintf("join them with `and`, or use parentheses: (a < b) == (c < d)"))
		}
		c.Ops, c.Operands = append(c.Ops, op), append(c.Operands, x.Expr)
	}
	span, p := s.cover(operands[0].first, operands[0].last+1, operands[len(operands)-1].last)
	c.Span = span
	return p.holding(c)
}

func (s *skeleton) array(n *ast.ArrayNode, open int) piece {
	end := int(s.tokens[open].mate)
	span, p := s.cover(open, open, end)
	if len(n.Nodes) == 0 {
		return p.holding(&Array{span, s.numbers(open+1, end)})
	}
	return p.holding(&Array{span, s.convertAll(n.Nodes)})
}

// numbers reads the row of numbers that onlyNumbers kept from expr.
func (s *skeleton) numbers(i, end int) []Expr {
	row := make([]Expr, 0, (end-i+1)/2)
	for ; i < end; i += 2 {
		s.must(s.poll())
		first, sign := i, 1.0
		if s.kindAt(i) == tokMinus {
			i, sign = i+1, -1
		}
		row = append(row, &Number{s.spanOf(first, first, i), sign * s.numberAt(i)})
	}
	return row
}

func (s *skeleton) convertAll(nodes []ast.Node) []Expr {
	all := make([]Expr, len(nodes))
	for k, n := range nodes {
		all[k] = s.convert(n).Expr
	}
	return all
}

// index gathers A[i, j], which expr saw as A[i][j], from the last index back.
func (s *skeleton) index(n ast.Node) piece {
	var indices []Expr
	for {
		i := s.token(n)
		switch axis := n.(type) {
		case *ast.MemberNode:
			indices, n = append(indices, s.convert(axis.Property).Expr), axis.Node
		case *ast.SliceNode:
			if axis.From != nil {
				s.fail(s.unexpected(s.convert(axis.From).last+1, "`]`"))
			}
			if axis.To != nil {
				s.fail(s.unexpected(i+1, "an index"))
			}
			indices, n = append(indices, nil), axis.Node
		}
		if s.kindAt(i) != tokComma {
			slices.Reverse(indices)
			x := s.convert(n)
			span, p := s.cover(x.first, x.first, int(s.tokens[i].mate))
			return p.holding(&Index{span, x.Expr, indices})
		}
	}
}

func (s *skeleton) call(n *ast.CallNode, i int) piece {
	span, p := s.cover(i, i, int(s.tokens[i+1].mate))
	var binders []Binder
	args := n.Arguments
	for ; len(args) > 0; args = args[1:] {
		b, ok := s.binder(args[0])
		if !ok {
			break
		}
		binders = append(binders, b)
	}
	switch {
	case binders == nil:
		return p.holding(&Call{span, s.nameAt(i), s.convertAll(args)})
	case len(args) != 1:
		s.fail(s.errorAt(i, "%s takes its indices and then one formula", s.text(i)).
			Hintf("write %s(j in 1..n, x[j]); a condition joins the index: j in 1..n and j != i", s.text(i)))
	}
	distinct(s.parser, binders, binderVar)
	return p.holding(&Comprehension{span, s.nameAt(i), binders, s.convert(args[0]).Expr})
}

func binderVar(b Binder) *Name { return b.Var }

// binder converts "j in range and a and b", which expr saw as
// ((j in range) and a) and b.
func (s *skeleton) binder(n ast.Node) (Binder, bool) {
	var conditions []*ast.BinaryNode
	head, ok := n.(*ast.BinaryNode)
	for ok && (head.Operator == "&&" || head.Operator == "||") {
		conditions = append(conditions, head)
		head, ok = head.Left.(*ast.BinaryNode)
	}
	if !ok || head.Operator != "in" {
		return Binder{}, false
	}
	if len(conditions) > s.nesting {
		s.fail(s.tooDeep(s.token(n)))
	}
	variable, over := s.convert(head.Left), s.convert(head.Right)
	name, ok := variable.Expr.(*Name)
	if !ok {
		s.fail(result.Errorf(variable.Pos(), "expected the name of an index before `in`").Hintf("write sum(j in 1..n, x[j])"))
	}
	filter := piece{last: over.last}
	for _, c := range slices.Backward(conditions) {
		if c.Operator == "||" {
			s.fail(s.errorAt(s.token(c), "it is unclear how much `or` applies to").Hintf("use parentheses: j in 1..n and (j < i or j > k)"))
		}
		if next := s.convert(c.Right); filter.Expr == nil {
			filter = next
		} else {
			span := s.spanOf(filter.first, s.token(c), next.last)
			filter = piece{&Binary{span, And, filter.Expr, next.Expr}, filter.first, next.last}
		}
	}
	return Binder{s.spanOf(variable.first, variable.first, filter.last), name, over.Expr, filter.Expr}, true
}
