package syntax

import (
	"maps"
	"slices"
)

// SetKind says which kind of action set is meant.
type SetKind string

// The kinds of action set.
const (
	Box     SetKind = "box"     // [Lo, Hi]^Dim
	Reals   SetKind = "reals"   // reals^Dim
	Simplex SetKind = "simplex" // simplex(Dim, Total)
	Budget  SetKind = "budget"  // budget(Dim, Total)
	Ball    SetKind = "ball"    // ball(Dim, Radius, Centre)
)

// SetKinds returns every kind of action set, sorted.
func SetKinds() []SetKind {
	kinds := append(slices.Collect(maps.Keys(namedSets)), Box, Reals)
	slices.Sort(kinds)
	return kinds
}

// ActionSet is the set a variable lives in. The parser has checked that the
// required parts are there: Dim for Simplex, Budget and Ball (never present
// with Variable.By), Total for Budget, Radius for Ball.
type ActionSet struct {
	Span
	Kind                               SetKind
	Lo, Hi, Dim, Total, Radius, Centre Expr
}

// namedSets gives the parts of each set that is written as a call, of which the
// first few are required.
var namedSets = map[SetKind]struct {
	parts    []string
	required int
	form     string
}{
	Simplex: {[]string{"d", "total"}, 1, "simplex(d) or simplex(d, total)"},
	Budget:  {[]string{"d", "total"}, 2, "budget(d, total)"},
	Ball:    {[]string{"d", "radius", "centre"}, 2, "ball(d, radius) or ball(d, radius, centre)"},
}

// actionSet parses a set. With by, the members' sizes come from elsewhere.
func (p *parser) actionSet(by bool) ActionSet {
	first := p.at
	p.form = "one of [lo, hi], [lo, hi]^d, reals, reals^d, simplex(d), budget(d, total), ball(d, radius)"
	set := ActionSet{Kind: SetKind(p.text(first))}
	_, named := namedSets[set.Kind]
	switch {
	case named:
		p.at++
		p.setParts(&set, by)
	case p.accept(tokOpenSquare):
		set.Kind, set.Lo = Box, p.expression()
		p.expect(tokComma, "`,` and the upper bound")
		set.Hi = p.expression()
		p.expect(tokCloseSquare, "`]`")
	case !p.acceptWord(string(Reals)):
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
	if by && (set.Dim != nil || set.Kind == Ball) {
		p.fail(p.errorAt(first, "with `by`, each member's size is already known").
			Hintf("write simplex(total = e), budget(total = e) or [lo, hi]"))
	}
	return set
}

// setParts parses a set's arguments, which go by position or by name.
func (p *parser) setParts(set *ActionSet, by bool) {
	first, spec := p.at-1, namedSets[set.Kind]
	p.form = spec.form
	fields := map[string]*Expr{"d": &set.Dim, "total": &set.Total, "radius": &set.Radius, "centre": &set.Centre}
	position := 0
	parenthesized(p, func() Expr {
		at, part := p.at, ""
		if p.kindAt(at+1) == tokAssign {
			part, p.at = p.text(at), at+2
		} else if position < len(spec.parts) {
			part = spec.parts[position]
		}
		if position++; !slices.Contains(spec.parts, part) || *fields[part] != nil {
			p.fail(p.errorAt(at, "%s has no place for this argument", set.Kind).Hintf("write %s", spec.form))
		}
		*fields[part] = p.expression()
		return *fields[part]
	})
	for _, part := range spec.parts[:spec.required] {
		if *fields[part] == nil && (!by || part != "d") {
			p.fail(p.errorAt(first, "%s is missing its argument `%s`", set.Kind, part).Hintf("write %s", spec.form))
		}
	}
}
