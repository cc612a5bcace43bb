package syntax

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/result"
)

// A rule parses the statement that a keyword begins, from the token after it.
type rule struct {
	parse func(*parser) Stmt
	form  string // the hint when nothing more particular is known
}

var rules map[string]rule

func init() { // the rules refer to the table
	rules = map[string]rule{
		"param":      {(*parser).param, "param a = 10, or param c[i in 1..n] = 2*i"},
		"let":        {(*parser).let, "let price = a - sum(q), or let f(z) = z*log(z)"},
		"player":     {(*parser).player, "player x in [0, 1], or player q[i in 1..n] in simplex(3)"},
		"loss":       {(*parser).loss, "loss x = x*y, or loss q[i] = q[i]*sum(q)"},
		"payoff":     {(*parser).loss, "payoff x = x*y, or payoff q[i] = q[i]*price"},
		"constraint": {(*parser).constraint, "constraint cap: sum(q) <= 75"},
		"start":      {(*parser).start, "start x = 4, q = [1, 2]"},
		"keep":       {(*parser).keep, "keep x0 = x"},
		"drop":       {(*parser).drop, "drop a, b"},
		"reset":      {func(p *parser) Stmt { return &Reset{p.since(0)} }, "reset alone; drop NAME removes one definition"},
		"include":    {(*parser).include, `include "market.game"`},
		"import":     {(*parser).importGame, `import "pd.nfg", for a Gambit file; the functions are built in`},
		"learn":      {(*parser).learn, "learn x, y with og(eta = 0.5)"},
		"play":       {(*parser).play, "play y = sin(t)"},
		"learner":    {(*parser).learner, "learner NAME(eta = 0.1) {, then lines of state, let, play and next, then }"},
		"run":        {func(p *parser) Stmt { return p.run() }, "run 1000, run until converged, or run 1e6 until gap < 1e-9"},
		"continue":   {func(p *parser) Stmt { return p.run() }, "continue 1000, or continue until converged"},
		"set":        {(*parser).set, "set seed = 1"},
		"print":      {(*parser).print, "print price, q"},
		"assert":     {(*parser).assert, "assert gap < 1e-6"},
		"show":       {(*parser).show, "show alone, or show grad x; print x gives a value"},
		"check":      {func(p *parser) Stmt { return &Check{p.since(0)} }, "check alone; assert tests a condition"},
		"solve":      {func(p *parser) Stmt { return &Solve{p.since(0)} }, "solve alone: it solves the whole game"},
		"compare":    {(*parser).compareAlone, "compare og(eta = 0.5), optda run 100"},
		"sweep":      {(*parser).sweep, "sweep a in linspace(20, 120, 50) run 1000 report sum(q)"},
		"plot":       {(*parser).plot, `plot gap, or plot y against x to "xy.svg" logy title "Orbit"`},
		"save":       {(*parser).save, `save x, gap every 100 to "trace.csv"`},
		"help":       {(*parser).help, "help optda"},
	}
}

// Keywords returns the words that begin statements, sorted.
func Keywords() []string { return slices.Sorted(maps.Keys(rules)) }

func (p *parser) statement() Stmt {
	word := p.text(0)
	r, ok := rules[word]
	if !ok || (word == "loss" || word == "payoff") && p.kindAt(1) == tokOpen && !p.assigns() {
		p.must(p.notAnExpression())
		r = rules["print"]
	} else {
		p.at, p.form = 1, r.form
	}
	s := r.parse(p)
	p.endLine()
	return s
}

func (p *parser) drop() Stmt {
	names := list(p, p.name)
	return &Drop{p.since(0), names}
}

func (p *parser) include() Stmt {
	file := p.quoted("a file name")
	return &Include{p.since(0), file}
}

func (p *parser) importGame() Stmt {
	file := p.quoted("a file name")
	return &Import{p.since(0), file}
}

func (p *parser) set() Stmt {
	values := p.distinctAssignments(list(p, p.assignment))
	return &Set{p.since(0), values}
}

func (p *parser) print() Stmt {
	values := p.expressions()
	return &Print{p.since(0), values}
}

func (p *parser) assert() Stmt {
	condition := p.expression()
	return &Assert{p.since(0), condition}
}

func (p *parser) show() Stmt {
	s := &Show{}
	if p.acceptWord("grad") {
		bracketed := p.accept(tokOpen)
		if s.Grad = p.name(); bracketed {
			p.expect(tokClose, "`)`")
		}
	}
	s.Span = p.since(0)
	return s
}

func (p *parser) help() Stmt {
	s := &Help{}
	if p.sees(tokName) {
		s.Topic = p.name()
	}
	s.Span = p.since(0)
	return s
}

func (p *parser) learn() Stmt {
	targets := p.targets()
	call := p.learnerCall()
	return &Learn{p.since(0), targets, call}
}

// targets parses "x, q[1..3] with" or "all with".
func (p *parser) targets() (targets []Target) {
	if p.text(p.at) == "with" && p.text(p.at+1) != "with" {
		p.fail(p.missing("the players, or `all`"))
	}
	if p.text(p.at+1) != "with" || !p.acceptWord("all") {
		targets = list(p, p.target)
	}
	p.expectWord("with")
	return targets
}

func (p *parser) target() Target {
	first := p.at
	t := Target{Name: p.name()}
	if p.accept(tokOpenSquare) {
		t.Members = p.expression()
		p.expect(tokCloseSquare, "`]`")
	}
	t.Span = p.since(first)
	return t
}

func (p *parser) learnerCall() LearnerCall {
	first := p.at
	p.expect(tokName, "a learner's name")
	options := p.distinctAssignments(parenthesized(p, func() Assignment {
		if p.kindAt(p.at+1) != tokAssign {
			p.fail(p.errorAt(p.at, "a learner's options go by name").Hintf("write %s(eta = 0.5)", p.text(first)))
		}
		return p.assignment()
	}))
	return LearnerCall{p.since(first), p.nameAt(first), options}
}

// run parses what follows run or continue.
func (p *parser) run() *Run {
	first := p.at - 1
	s := &Run{Continue: p.text(first) == "continue"}
	if !p.atClauseEnd(p.at) && p.text(p.at) != "until" {
		s.Rounds = p.expression()
	}
	switch {
	case !p.acceptWord("until"):
		s.Converged = s.Rounds == nil
	case p.atClauseEnd(p.at+1) && p.acceptWord("converged"):
		s.Converged = true
	default:
		s.Until = p.expression()
	}
	s.Span = p.since(first)
	return s
}

func (p *parser) atClauseEnd(i int) bool { return p.kindAt(i) == tokEnd || p.text(i) == "report" }

func (p *parser) report() []Expr {
	if !p.acceptWord("report") {
		return nil
	}
	return p.expressions()
}

func (p *parser) compareAlone() Stmt {
	s := p.compare()
	s.Report = p.report()
	s.Span = p.since(0)
	return s
}

func (p *parser) compare() *Compare {
	first := p.at - 1
	s := &Compare{}
	for i := p.at; i < len(p.tokens); i++ {
		if p.text(i) == "with" {
			s.Targets = p.targets()
			break
		}
	}
	s.Learners = list(p, p.learnerCall)
	if p.acceptWord("run") {
		s.Run = p.run()
	} else {
		s.Run = &Run{Span: p.since(first), Converged: true}
	}
	s.Span = p.since(first)
	return s
}

func (p *parser) sweep() Stmt {
	s := &Sweep{Axes: distinct(p, list(p, p.binder), binderVar)}
	switch {
	case p.acceptWord("run"):
		s.Body = p.run()
	case p.acceptWord("solve"):
		s.Body = &Solve{p.since(p.at - 1)}
	case p.acceptWord("compare"):
		s.Body = p.compare()
	default:
		p.fail(p.missing("`run`, `solve` or `compare`"))
	}
	s.Report = p.report()
	s.Span = p.since(0)
	return s
}

func (p *parser) atDestination() bool { return p.text(p.at) == "to" && p.kindAt(p.at+1) == tokString }

func (p *parser) plot() Stmt {
	if p.atDestination() {
		p.fail(p.missing("what to plot"))
	}
	s := &Plot{Values: p.expressions()}
	for {
		switch {
		case s.Against == nil && p.acceptWord("against"):
			s.Against = p.expression()
		case s.Path == nil && p.acceptWord("to"):
			s.Path = p.quoted("a file name")
		case s.Title == nil && p.acceptWord("title"):
			s.Title = p.quoted("the title")
		case p.acceptWord("logx"):
			s.LogX = true
		case p.acceptWord("logy"):
			s.LogY = true
		case p.acceptWord("linear"):
			s.Linear = true
		default:
			s.Span = p.since(0)
			return s
		}
	}
}

func (p *parser) save() Stmt {
	s := &Save{}
	if !p.atDestination() {
		s.Values = p.expressions()
		if p.acceptWord("every") {
			s.Every = p.expression()
		}
	}
	p.expectWord("to")
	s.Path = p.quoted("a file name")
	if s.Values != nil && s.Every == nil && p.acceptWord("every") {
		s.Every = p.expression()
	}
	s.Span = p.since(0)
	if !strings.EqualFold(path.Ext(s.Path.Value), ".game") {
		return s
	}
	if s.Values != nil {
		p.fail(result.Errorf(s.Path.Pos(), "a .game file holds definitions, not a run's numbers").
			Hintf(`write save to %s for the definitions, or save these to a .csv file`, s.Path.Text()))
	}
	return &SaveGame{s.Span, s.Path}
}
