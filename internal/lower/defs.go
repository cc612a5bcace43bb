// Package lower holds a script's definitions and turns them into formulas of
// package ir, a game.Game and its learners.
//
// Definitions are formulas, as in a spreadsheet: nothing is compiled until it is
// needed. Whatever is compiled remembers what it read, and is used again for as
// long as that holds. A param is an input of the compiled formulas, so a new
// value costs no compilation unless the param is structural: it gives a size, an
// index or the end of a range, and so was folded to a constant.
//
// Inside the package a fault in the script is a panic with a *result.Error.
// Defs.work turns it back into an error, so that none crosses the API.
package lower

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// Options configures a set of definitions. The zero value is ready to use.
type Options struct {
	Limits result.Limits
	// Open opens a data file that the script named `from` asks for. It decides
	// what may be read, and refuses what is too large. Nil refuses every file.
	Open func(from, path string) (io.ReadCloser, error)
}

// Defs is a set of definitions. It belongs to one goroutine at a time, except
// that many may Clone it at once. A method that fails changes no definition.
type Defs struct {
	opt      Options
	builtins map[string]*builtin
	defs     map[key]*definition
	choices  []choice // the learn statements still in force, oldest first
	epoch    int      // counts changes to defs
	held     int      // array elements in defs and params
	// replaced holds the definitions as they were, during a change that may be undone.
	replaced map[key]*definition

	// What has been compiled. All of it is immutable, so that clones can share it.
	params map[key]param
	model  *Model
	lineup *Lineup
}

// space keeps apart the things that one name can have.
type space uint8

const (
	names        space = iota // params, lets, players, their variables, and constraints
	losses                    // by player
	starts                    // by variable
	scripts                   // by variable, from play
	blocks                    // learners
	hostFuncs                 // functions that the host registered
	hostLearners              // learners that the host registered
	internals                 // see seedKey and castKey
)

type key struct {
	space space
	name  string
}

// seedKey holds the seed, as a param that random data reads.
func seedKey() key { return key{internals, "seed"} }

// castKey is defined anew whenever a game gains or loses a part, so that what
// was compiled from all the parts can depend on it like on any name.
func castKey() key { return key{internals, "cast"} }

// definition is what a key stands for. It never changes, so that pointers tell
// whether something has been redefined.
type definition struct {
	order    int                           // among all definitions
	stmt     syntax.Node                   // a statement, or the *syntax.Assignment of a start; nil for kept data
	fixed    *datum                        // the value that was kept, or that overrides stmt
	tables   map[*syntax.Call]result.Value // what each read in stmt found
	host     *builtin                      // in hostFuncs
	learner  learners.Host                 // in hostLearners
	imported bool                          // from a strategic-form file
}

// isData reports whether the definition has a value that is an input of formulas.
func (def *definition) isData() bool {
	if def == nil {
		return false
	}
	switch def.stmt.(type) {
	case *syntax.Param, *syntax.Assignment:
		return true
	}
	return def.fixed != nil
}

// elements counts the numbers that the definition itself holds.
func (def *definition) elements() int {
	if def == nil {
		return 0
	}
	count := 0
	if def.fixed != nil {
		count = elementsOf(def.fixed.Shape)
	}
	for _, table := range def.tables {
		count += len(table.Data)
	}
	return count
}

// elementsOf counts an array towards the limit on all arrays. Scalars are free.
func elementsOf(shape []int) int {
	if len(shape) == 0 {
		return 0
	}
	return ir.Size(shape)
}

// statement returns the definition's statement if it has that type, or else nil.
func statement[S any](def *definition) *S {
	if def == nil {
		return nil
	}
	s, _ := any(def.stmt).(*S)
	return s
}

// New returns an empty set of definitions, with seed 1.
func New(opt Options) *Defs {
	opt.Limits = opt.Limits.WithDefaults()
	d := &Defs{opt: opt, builtins: map[string]*builtin{}, defs: map[key]*definition{}, params: map[key]param{}}
	for _, b := range builtins() {
		d.builtins[b.Name] = &b
	}
	d.SetSeed(1)
	return d
}

// Clone returns an independent copy, which shares all data and compiled formulas.
func (d *Defs) Clone() *Defs {
	clone := *d
	clone.defs, clone.params = maps.Clone(d.defs), maps.Clone(d.params)
	return &clone
}

// put defines a key, or with nil removes it.
func (d *Defs) put(k key, def *definition) {
	d.epoch++
	d.held += def.elements() - d.defs[k].elements()
	d.forget(k)
	if _, noted := d.replaced[k]; !noted && d.replaced != nil {
		d.replaced[k] = d.defs[k]
	}
	if def == nil {
		delete(d.defs, k)
		return
	}
	def.order = cmp.Or(def.order, d.epoch)
	d.defs[k] = def
}

// recast notes that the game has gained or lost a part.
func (d *Defs) recast() { d.put(castKey(), &definition{}) }

// inOrder returns the keys of some spaces, oldest definition first.
func (d *Defs) inOrder(spaces ...space) []key {
	var keys []key
	for k := range d.defs {
		if slices.Contains(spaces, k.space) {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(d.defs[a].order-d.defs[b].order, cmp.Compare(a.name, b.name))
	})
	return keys
}

// Keep defines name as a param with a fixed value, which it does not copy.
func (d *Defs) Keep(name string, v result.Value) error {
	if err := d.admit(name, v); err != nil {
		return err
	}
	d.declare(&definition{fixed: &datum{Value: v}}, name)
	return nil
}

// Override gives an existing param another value, which it does not copy. A
// scalar fills a param that was declared with indices. Errors have no position.
func (d *Defs) Override(name string, v result.Value) error {
	old := d.defs[key{names, name}]
	if !old.isData() {
		return d.notAParam(name)
	}
	if err := d.admit(name, v); err != nil {
		return err
	}
	d.put(key{names, name}, &definition{order: old.order, stmt: old.stmt, fixed: &datum{Value: v}})
	return nil
}

func (d *Defs) notAParam(name string) error {
	if kind := d.kindOf(name); kind != "" {
		return errorAt(nil, "%s is a %s, and only a param can be given another value", name, kind)
	}
	return suggesting(errorAt(nil, "there is no param named %s", name), name, d.named(KindParam))
}

// admit checks a value that is about to be stored under a name.
func (d *Defs) admit(name string, v result.Value) error {
	if len(v.Data) != ir.Size(v.Shape) || slices.ContainsFunc(v.Shape, func(n int) bool { return n < 0 }) {
		return errorAt(nil, "%s has %d values, which do not fill %s", name, len(v.Data), describe(v.Shape))
	}
	if err := d.tooLarge(nil, v.Shape); err != nil {
		return err
	}
	k := key{names, name}
	if err := d.makeRoom(nil, elementsOf(v.Shape)-d.defs[k].elements()-d.params[k].elements()); err != nil {
		return err
	}
	return nil
}

// SetSeed sets the seed of random data.
func (d *Defs) SetSeed(seed float64) {
	if old := d.defs[seedKey()]; old == nil || old.fixed.Data[0] != seed {
		d.put(seedKey(), &definition{fixed: &datum{Value: result.Scalar(seed)}})
	}
}

// Register adds a host's function of arity scalars, applied entry by entry. It
// survives reset.
func (d *Defs) Register(f *ir.Func, arity int) {
	d.put(key{hostFuncs, f.Name}, &definition{host: hostFunction(f, arity)})
}

// Kind says what a name stands for, in the word that messages use.
type Kind string

// The kinds of name.
const (
	KindParam      Kind = "param"
	KindLet        Kind = "let"
	KindFunction   Kind = "function"
	KindPlayer     Kind = "player"
	KindVariable   Kind = "variable" // of a player with another name
	KindConstraint Kind = "constraint"
	KindLearner    Kind = "learner"
)

// Entry describes one defined name.
type Entry struct {
	Name string
	Kind Kind
}

// Entries lists the defined names in the order of their definition.
func (d *Defs) Entries() []Entry {
	var entries []Entry
	for _, k := range d.inOrder(names, blocks, hostFuncs, hostLearners) {
		entries = append(entries, Entry{k.name, d.defs[k].kind(k.name)})
	}
	return entries
}

// Defines reports whether the script has given the name a meaning in formulas.
func (d *Defs) Defines(name string) bool { return d.kindOf(name) != "" }

func (d *Defs) kindOf(name string) Kind { return d.defs[key{names, name}].kind(name) }

// kind returns what one of the definition's names stands for, or "" for no definition.
func (def *definition) kind(name string) Kind {
	if def == nil {
		return ""
	}
	switch s := def.stmt.(type) {
	case *syntax.Let:
		if len(s.Params) > 0 {
			return KindFunction
		}
		return KindLet
	case *syntax.Player:
		if s.Name.Name != name {
			return KindVariable
		}
		return KindPlayer
	case *syntax.Constraint:
		return KindConstraint
	case *syntax.Learner:
		return KindLearner
	}
	switch {
	case def.host != nil:
		return KindFunction
	case def.learner != nil:
		return KindLearner
	}
	return KindParam
}

// named lists the defined names of some kinds.
func (d *Defs) named(kinds ...Kind) []string {
	var list []string
	for _, entry := range d.Entries() {
		if slices.Contains(kinds, entry.Kind) {
			list = append(list, entry.Name)
		}
	}
	return list
}
