package lower

import (
	"context"
	"errors"
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
)

// Define carries out param, let, player, loss, payoff, constraint, start, drop,
// reset, import, learn, play or learner. The statements that will follow it tell
// whether a learn or start can be checked at once.
func (d *Defs) Define(ctx context.Context, stmt syntax.Stmt, following []syntax.Stmt) error {
	return d.work(ctx, func(s *request) {
		switch stmt := stmt.(type) {
		case *syntax.Param:
			d.declare(s.definition(stmt), stmt.Name.Name)
		case *syntax.Let:
			d.declare(s.definition(stmt), stmt.Name.Name)
		case *syntax.Player:
			d.declare(s.definition(stmt), namesOf(stmt)...)
		case *syntax.Constraint:
			d.declare(s.definition(stmt), stmt.Name.Name)
		case *syntax.Loss:
			d.attach(key{losses, stmt.Player.Name}, s.definition(stmt))
		case *syntax.Play:
			d.attach(key{scripts, stmt.Name.Name}, s.definition(stmt))
			for _, name := range d.aliases(stmt.Name.Name) {
				d.unchoose(func(c choice) bool { return c.names(name) })
			}
		case *syntax.Learner:
			d.put(key{blocks, stmt.Name.Name}, s.definition(stmt))
		case *syntax.Start:
			s.defineStarts(stmt, settled(following))
		case *syntax.Learn:
			s.defineChoices(stmt, settled(following))
		case *syntax.Import:
			s.importGame(stmt)
		case *syntax.Drop:
			d.drop(stmt.Names)
		case *syntax.Reset:
			d.reset()
		default:
			panic(errorAt(stmt, "this statement defines nothing"))
		}
	})
}

// settled reports whether none of the statements can define a name or change a
// param, so that what is wrong now will stay wrong.
func settled(following []syntax.Stmt) bool {
	const farthest = 1000 // looking to the end each time would be quadratic
	return len(following) <= farthest && !slices.ContainsFunc(following, func(stmt syntax.Stmt) bool {
		switch stmt.(type) {
		case *syntax.Param, *syntax.Let, *syntax.Player, *syntax.Constraint, *syntax.Learner,
			*syntax.Keep, *syntax.Import, *syntax.Include, *syntax.Sweep, *syntax.Set:
			return true
		}
		return false
	})
}

// definition returns the definition that a statement makes. Its files are read
// now, so that they are read once and a bad one is reported at once.
func (s *request) definition(stmt syntax.Node) *definition {
	checkLiterals(stmt)
	def := &definition{stmt: stmt, tables: s.readAll(stmt)}
	if err := s.makeRoom(stmt, def.elements()); err != nil {
		panic(err)
	}
	return def
}

// namesOf returns the names of a player and of its variables.
func namesOf(p *syntax.Player) []string {
	list := []string{p.Name.Name}
	for _, v := range p.Variables {
		if v.Name.Name != p.Name.Name {
			list = append(list, v.Name.Name)
		}
	}
	return list
}

// aliases returns all the names of the player that has this one, or else just it.
func (d *Defs) aliases(name string) []string {
	if p := statement[syntax.Player](d.defs[key{names, name}]); p != nil {
		return namesOf(p)
	}
	return []string{name}
}

// acts reports whether the definition is a player or a constraint.
func (def *definition) acts() bool {
	return statement[syntax.Player](def) != nil || statement[syntax.Constraint](def) != nil
}

// declare gives the names a new meaning. A player that is declared again keeps
// its place, loss, start and learner; one that is replaced by something else
// takes them with it.
func (d *Defs) declare(def *definition, list ...string) {
	var displaced []string
	for _, name := range list {
		if old := d.defs[key{names, name}]; old != nil && def.order == 0 {
			def.order = old.order
		}
		displaced = append(displaced, d.undeclare(name)...)
	}
	for _, name := range list {
		d.put(key{names, name}, def)
	}
	for _, name := range displaced {
		if !d.defs[key{names, name}].acts() {
			d.detach(name)
		}
	}
	if def.acts() {
		d.recast()
	}
}

// undeclare removes a name. If it belongs to a player or a constraint it removes
// all the names of that, and returns them.
func (d *Defs) undeclare(name string) []string {
	old := d.defs[key{names, name}]
	if !old.acts() {
		d.put(key{names, name}, nil)
		return nil
	}
	list := d.aliases(name)
	for _, name := range list {
		d.put(key{names, name}, nil)
	}
	d.recast()
	return list
}

// attach gives a name a loss, a start or a script.
func (d *Defs) attach(k key, def *definition) {
	if d.defs[k] == nil {
		d.recast()
	}
	d.put(k, def)
}

// attachments returns the keys of the loss, start and script that a name has.
func (d *Defs) attachments(name string) []key {
	all := []key{{losses, name}, {starts, name}, {scripts, name}}
	return slices.DeleteFunc(all, func(k key) bool { return d.defs[k] == nil })
}

func (d *Defs) remove(keys ...key) {
	for _, k := range keys {
		d.put(k, nil)
		d.recast()
	}
}

// detach removes all that is attached to a name, and its learner.
func (d *Defs) detach(name string) {
	d.remove(d.attachments(name)...)
	d.unchoose(func(c choice) bool { return c.names(name) })
}

// stray reports whether a loss, start or script has nothing to belong to.
func (d *Defs) stray(k key) bool {
	def := d.defs[key{names, k.name}]
	p := statement[syntax.Player](def)
	switch {
	case p == nil:
		return k.space != starts || !def.acts()
	case k.space == losses:
		return p.Name.Name != k.name
	}
	return variableIndex(p, k.name) < 0 && (k.space == starts || len(p.Variables) > 1)
}

func variableIndex(p *syntax.Player, name string) int {
	return slices.IndexFunc(p.Variables, func(v syntax.Variable) bool { return v.Name.Name == name })
}

func (d *Defs) drop(list []*syntax.Name) {
	for _, name := range list {
		n := name.Name
		chosen := slices.ContainsFunc(d.choices, func(c choice) bool { return c.names(n) })
		if !d.Defines(n) && d.defs[key{blocks, n}] == nil && len(d.attachments(n)) == 0 && !chosen {
			panic(suggesting(errorAt(name, "%s is not defined", n), n, d.userNames()))
		}
	}
	for _, name := range list {
		d.dropName(name.Name)
	}
}

// dropName removes what a name stands for. If a loss, start or script was given
// to it by mistake, only that goes.
func (d *Defs) dropName(name string) {
	strays := slices.DeleteFunc(d.attachments(name), func(k key) bool { return !d.stray(k) })
	if len(strays) > 0 {
		d.remove(strays...)
		return
	}
	if !d.Defines(name) {
		d.put(key{blocks, name}, nil)
	}
	for _, gone := range append(d.undeclare(name), name) {
		d.detach(gone)
	}
}

func (d *Defs) reset() {
	for k := range d.defs {
		if k.space != hostFuncs && k.space != hostLearners && k != seedKey() {
			d.put(k, nil)
		}
	}
	d.choices, d.model, d.lineup = nil, nil, nil
	d.recast()
}

// atomically makes a change that may fail halfway, and undoes it if it does.
func (s *request) atomically(change func()) {
	choices := s.choices
	s.replaced = map[key]*definition{}
	err := catch(change)
	replaced := s.replaced
	s.replaced = nil
	if err != nil {
		for k, def := range replaced {
			s.put(k, def)
		}
		s.choices = choices
		panic(err)
	}
}

// defineStarts sets starts. If nothing that follows can put a start right, and
// all that it needs is defined, it is checked at once.
func (s *request) defineStarts(stmt *syntax.Start, settled bool) {
	s.atomically(func() {
		for k := range stmt.Values {
			a := &stmt.Values[k]
			s.attach(key{starts, a.Name.Name}, s.definition(a))
		}
		for _, a := range stmt.Values {
			if settled && s.Defines(a.Name.Name) {
				if err := s.work(s.ctx, func(s *request) { s.start(a.Name) }); !errors.Is(err, errUndefined) {
					must(a, err)
				}
			}
		}
	})
}
