package syntax

import (
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/sets"
)

// reals is the word for a box without bounds.
const reals = "reals"

// SetNames returns the name of every way to write a set, sorted.
func SetNames() []string {
	names := []string{sets.Box.String(), reals}
	for _, kind := range sets.Called() {
		names = append(names, kind.String())
	}
	slices.Sort(names)
	return names
}

// ActionSet is the set a variable lives in. The parser has checked that the
// required parts are there. Dim is never present with Variable.By.
type ActionSet struct {
	Span
	Kind sets.Kind
	Dim  Expr
	Args []Expr // one for each in the kind's row; nil where the default applies
}

// setParts returns the names of the parts of a set that is written as a call, of
// which the first few are required.
func setParts(kind sets.Kind) (names []string, required int) {
	names = []string{"d"}
	for _, arg := range sets.Of(kind).Args {
		names = append(names, arg.Name)
	}
	return names, 1 + sets.Of(kind).Required
}

// setForms returns the ways to write a set as a call, the shortest first.
func setForms(kind sets.Kind) (forms []string) {
	names, required := setParts(kind)
	for n := required; n <= len(names); n++ {
		forms = append(forms, kind.String()+"("+strings.Join(names[:n], ", ")+")")
	}
	return forms
}

// raggedForms lists the ways to write a set after `by`.
func raggedForms() string {
	var forms []string
	for _, kind := range sets.Called() {
		if row := sets.Of(kind); row.Ragged {
			forms = append(forms, row.Name+"("+row.Args[0].Name+" = e)")
		}
	}
	return strings.Join(forms, ", ") + " or [lo, hi]"
}

// actionSet parses a set. With by, the members' sizes come from elsewhere.
func (p *parser) actionSet(by bool) ActionSet {
	first := p.at
	p.form = "one of [lo, hi], [lo, hi]^d, reals, reals^d"
	for _, kind := range sets.Called() {
		p.form += ", " + setForms(kind)[0]
	}
	kind, named := sets.Named(p.text(first))
	set := ActionSet{Kind: kind, Args: make([]Expr, len(sets.Of(kind).Args))}
	switch {
	case named:
		p.at++
		p.setArguments(&set, by)
	case p.accept(tokOpenSquare):
		set.Args[0] = p.expression()
		p.expect(tokComma, "`,` and the upper bound")
		set.Args[1] = p.expression()
		p.expect(tokCloseSquare, "`]`")
	case !p.acceptWord(reals):
		p.fail(p.errorAt(first, "expected a set, found %s", p.quote(first)).Hintf("write %s", p.form))
	}
	if p.accept(tokPow) {
		if named {
			p.fail(p.errorAt(p.at-1, "only an interval or reals can have a power").
				Hintf("for several, give the variable an index: player p: x[k in 1..m] in %s", p.spanOf(first, first, p.at-2).Text()))
		}
		set.Dim = p.expression()
	}
	set.Span = p.since(first)
	if by && (set.Dim != nil || !sets.Of(kind).Ragged) {
		p.fail(p.errorAt(first, "with `by`, each member's size is already known").Hintf("write %s", raggedForms()))
	}
	return set
}

// setArguments parses a set's arguments, which go by position or by name.
func (p *parser) setArguments(set *ActionSet, by bool) {
	first, form := p.at-1, strings.Join(setForms(set.Kind), " or ")
	p.form = form
	names, required := setParts(set.Kind)
	parts, position := make([]Expr, len(names)), 0
	parenthesized(p, func() Expr {
		at, k := p.at, position
		if p.kindAt(at+1) == tokAssign {
			k, p.at = slices.Index(names, p.text(at)), at+2
		}
		if position++; k < 0 || k >= len(parts) || parts[k] != nil {
			p.fail(p.errorAt(at, "%s has no place for this argument", set.Kind).Hintf("write %s", form))
		}
		parts[k] = p.expression()
		return parts[k]
	})
	for k, name := range names[:required] {
		if parts[k] == nil && (!by || k > 0) {
			p.fail(p.errorAt(first, "%s is missing its argument `%s`", set.Kind, name).Hintf("write %s", form))
		}
	}
	set.Dim, set.Args = parts[0], parts[1:]
}
