package syntax

import (
	"slices"

	"github.com/gamesh/gamesh/result"
)

// value parses "= e".
func (p *parser) value() Expr {
	p.expect(tokAssign, "`=`")
	return p.expression()
}

func (p *parser) assignment() Assignment {
	first := p.at
	name, value := p.name(), p.value()
	return Assignment{p.since(first), name, value}
}

func (p *parser) distinctAssignments(all []Assignment) []Assignment {
	return distinct(p, all, func(a Assignment) *Name { return a.Name })
}

// indexedAssignment also takes "x[i in 1..n] = e", as x = vec(i in 1..n, e).
func (p *parser) indexedAssignment() Assignment {
	first := p.at
	name, indices, value := p.name(), p.indices(), p.value()
	span := p.since(first)
	if indices != nil {
		value = &Comprehension{span, &Name{name.Span, "vec"}, indices, value}
	}
	return Assignment{span, name, value}
}

func (p *parser) binder() Binder {
	first := p.at
	name := p.name()
	p.expect(tokIn, "`in`")
	over := p.expression()
	if b, ok := over.(*Binary); ok && b.Op == And {
		p.fail(result.Errorf(b.Pos(), "only the index of a sum or the like can have a condition").
			Hintf("choose in the formula instead: j != i ? 1 : 0"))
	}
	return Binder{Span: p.since(first), Var: name, Over: over}
}

// indices parses "[i in 1..n, ...]" if it comes next.
func (p *parser) indices() []Binder {
	if !p.accept(tokOpenSquare) {
		return nil
	}
	if name := p.text(p.at - 2); !p.sees(tokName) || p.kindAt(p.at+1) != tokIn {
		p.fail(p.errorAt(p.at, "%s is defined as a whole, so its index needs a name and a range", name).
			Hintf("write %s[i in 1..n]", name))
	}
	indices := distinct(p, list(p, p.binder), binderVar)
	p.expect(tokCloseSquare, "`,` or `]`")
	return indices
}

// member parses the "[i]" of a family's formula if it comes next.
func (p *parser) member() *Name {
	if !p.accept(tokOpenSquare) {
		return nil
	}
	if !p.sees(tokName) || p.kindAt(p.at+1) != tokCloseSquare {
		p.fail(p.errorAt(p.at, "one formula serves the whole family, so only a name for the member goes here").
			Hintf("write %s %s[i] = ...; where members differ, use data, c[i], or i == 1 ? a : b", p.text(0), p.text(1)))
	}
	p.at += 2
	return p.nameAt(p.at - 2)
}

func (p *parser) param() Stmt {
	name, indices, value := p.name(), p.indices(), p.value()
	return &Param{p.since(0), name, indices, value}
}

func (p *parser) let() Stmt {
	s := &Let{Name: p.name(), Indices: p.indices()}
	if s.Indices == nil && p.sees(tokOpen) {
		if s.Params = distinct(p, parenthesized(p, p.name), func(n *Name) *Name { return n }); s.Params == nil {
			p.fail(p.errorAt(p.at-2, "a function needs an argument").Hintf("name a formula without parentheses: let %s = ...", s.Name.Name))
		}
	}
	s.Value = p.value()
	s.Span = p.since(0)
	return s
}

func (p *parser) loss() Stmt {
	name, member, value := p.name(), p.member(), p.value()
	return &Loss{p.since(0), p.text(0) == "payoff", name, member, value}
}

func (p *parser) play() Stmt {
	name, member, value := p.name(), p.member(), p.value()
	return &Play{p.since(0), name, member, value}
}

func (p *parser) start() Stmt {
	s := &Start{}
	if !p.sees(tokEnd) {
		s.Values = p.distinctAssignments(list(p, p.indexedAssignment))
	}
	s.Span = p.since(0)
	return s
}

func (p *parser) keep() Stmt {
	values := p.distinctAssignments(list(p, p.indexedAssignment))
	return &Keep{p.since(0), values}
}

func (p *parser) constraint() Stmt {
	if !slices.ContainsFunc(p.tokens, func(t token) bool { return t.kind == tokColon }) {
		p.fail(p.errorAt(1, "a constraint needs a name, which stands for its price").Hintf("write %s", p.form))
	}
	name, indices := p.name(), p.indices()
	p.expect(tokColon, "`:`")
	e := p.expression()
	p.endLine()
	c, ok := e.(*Comparison)
	switch {
	case !ok:
		p.fail(result.Errorf(e.Pos(), "a constraint is one comparison").Hintf("write e <= f, e >= f, e == f or lo <= e <= hi"))
	case slices.ContainsFunc(c.Ops, func(op Op) bool { return op != LessEq && op != GreaterEq && op != Equal }):
		p.fail(result.Errorf(e.Pos(), "a constraint must include its boundary").Hintf("use <=, >= or =="))
	case len(c.Ops) > 2 || len(c.Ops) == 2 && (c.Ops[0] != c.Ops[1] || c.Ops[0] == Equal):
		p.fail(result.Errorf(e.Pos(), "the only chain a constraint can be is lo <= e <= hi").Hintf("write separate constraints"))
	}
	return &Constraint{p.since(0), name, indices, c}
}

func (p *parser) player() Stmt {
	s := &Player{Name: p.name()}
	indices := p.indices()
	if indices != nil {
		s.Family, indices = &indices[0], indices[1:]
	}
	switch {
	case !p.accept(tokColon):
		s.Variables = []Variable{p.variableOf(1, s.Name, indices)}
	case len(indices) > 0:
		p.fail(result.Errorf(indices[0].Pos(), "a family has one index").Hintf("give the other to a variable: player firm[i in 1..n]: q[j in 1..m] in [0, 1]"))
	default:
		s.Variables = distinct(p, list(p, p.variable), func(v Variable) *Name { return v.Name })
	}
	s.Span = p.since(0)
	return s
}

func (p *parser) variable() Variable {
	first := p.at
	return p.variableOf(first, p.name(), p.indices())
}

// variableOf parses what follows a variable's name and indices.
func (p *parser) variableOf(first int, name *Name, indices []Binder) Variable {
	v := Variable{Name: name, Indices: indices}
	if len(indices) == 0 && p.acceptWord("by") {
		v.By = p.expression()
	}
	p.expect(tokIn, "`in` and a set")
	v.Set = p.actionSet(v.By != nil)
	v.Span = p.since(first)
	return v
}

func (p *parser) learner() Stmt {
	s := &Learner{Name: p.name()}
	s.Params = p.distinctAssignments(parenthesized(p, func() Assignment {
		if p.kindAt(p.at+1) == tokAssign {
			return p.assignment()
		}
		name := p.name()
		return Assignment{Span: name.Span, Name: name}
	}))
	s.Span = p.since(0)
	p.expect(tokOpenBlock, "`{`")
	opener, plays := p.since(p.at-1), 0
	for {
		if !p.nextLine() {
			p.fail(result.Errorf(opener.Pos(), "this { is never closed").Hintf("end the learner with }").Because(ErrIncomplete))
		}
		if p.accept(tokCloseBlock) {
			break
		}
		steps := p.steps()
		if steps[0].Kind == StepPlay {
			if plays++; plays > 1 {
				p.fail(p.errorAt(0, "a learner plays once a round").Hintf("choose in one line: play t == 1 ? x1 : z"))
			}
		}
		s.Body = append(s.Body, steps...)
	}
	if plays == 0 {
		p.fail(result.Errorf(s.Name.Pos(), "learner %s never plays", s.Name.Name).Hintf("add a line such as: play z"))
	}
	s.end = p.tokens[0].end
	return s
}

// steps parses one line of a learner block.
func (p *parser) steps() (steps []Step) {
	kind := StepKind(p.text(0))
	p.at, p.form = 1, "state z = x1, let y = z - eta*g, play z, or next z = project(y)"
	switch kind {
	case StepPlay:
		value := p.expression()
		steps = []Step{{p.since(0), kind, nil, value}}
	case StepState, StepLet, StepNext:
		for _, a := range list(p, p.assignment) {
			steps = append(steps, Step{a.Span, kind, a.Name, a.Value})
		}
	default:
		p.fail(p.errorAt(0, "a line of a learner begins with state, let, play or next, and } ends the learner").Hintf("write %s", p.form))
	}
	p.endLine()
	return steps
}
