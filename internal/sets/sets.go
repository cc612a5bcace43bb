// Package sets defines the kinds of action set: how each is written, its formulas
// for learners, and its numerical form for best replies, solve and check.
//
// A kind is a row of the table in this file, and a type in a file of its own that
// implements Formulas and Shape. Other packages work from those and from Traits.
package sets

import (
	"math"

	"github.com/gamesh/gamesh/ir"
)

// Kind names a family of closed convex sets.
type Kind uint8

// The kinds of set.
const (
	Box Kind = iota
	Simplex
	Budget
	Ball
)

var table = [...]Row{
	Box:     {"box", []Arg{lower, upper}, 2, Traits{Separable: true, Ragged: true}, box{}},
	Simplex: {"simplex", []Arg{total}, 0, Traits{Shares: true, FixedSum: true, Ragged: true}, simplex{}},
	Budget:  {"budget", []Arg{total}, 1, Traits{Shares: true, Ragged: true}, budget{}},
	Ball:    {"ball", []Arg{radius, centre}, 1, Traits{Round: true}, ball{}},
}

// Row is all that is known of a kind. Scripts write Name(d, Args...), except for a
// box, which has a notation of its own.
type Row struct {
	Name     string
	Args     []Arg
	Required int // how many of the first Args must be given
	Traits
	Methods
}

// Methods is what a kind's file implements.
type Methods interface {
	Formulas
	Shape
}

// Traits are the facts about a kind that methods may exploit. A set that is neither
// Separable nor made of Shares surrounds the middle of its bounding box, a cube.
type Traits struct {
	Separable bool // each entry has an interval of its own, and there are no blocks
	Shares    bool // entries are at least 0, and any one may take all of a total
	FixedSum  bool // the shares add up to the total, so a constant in a gradient moves nothing
	Round     bool // it is not a polyhedron
	Ragged    bool // blocks may differ in size, with `by`
}

// Floored reports whether the set lies against the lower bound of every entry.
func (t Traits) Floored() bool { return t.Separable || t.Shares }

// Set is a variable's action set. Its fields are formulas of the variable's axes
// and of parameters; Total and Radius are the same throughout a block. Fields
// that the kind does not use are nil.
type Set struct {
	Kind           Kind
	Lo, Hi         *ir.Node
	Total          *ir.Node
	Centre, Radius *ir.Node
}

// Arg is an argument of a set.
type Arg struct {
	Name      string
	Default   float64
	Entrywise bool // it may differ among the entries of a block
	Put       func(*Set, *ir.Node)
}

var (
	lower  = Arg{"bound", math.Inf(-1), true, func(s *Set, n *ir.Node) { s.Lo = n }}
	upper  = Arg{"bound", math.Inf(1), true, func(s *Set, n *ir.Node) { s.Hi = n }}
	total  = Arg{"total", 1, false, func(s *Set, n *ir.Node) { s.Total = n }}
	radius = Arg{"radius", 1, false, func(s *Set, n *ir.Node) { s.Radius = n }}
	centre = Arg{"centre", 0, true, func(s *Set, n *ir.Node) { s.Centre = n }}
)

// Of returns a kind's row, which must not be changed.
func Of(k Kind) *Row { return &table[k] }

// String returns the kind's name.
func (k Kind) String() string { return table[k].Name }

// Called returns the kinds that scripts write as a call.
func Called() (kinds []Kind) {
	for k := Box + 1; int(k) < len(table); k++ {
		kinds = append(kinds, k)
	}
	return kinds
}

// Named returns the kind that scripts write as a call of that name.
func Named(name string) (Kind, bool) {
	for _, k := range Called() {
		if k.String() == name {
			return k, true
		}
	}
	return Box, false
}
