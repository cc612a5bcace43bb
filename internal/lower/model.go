package lower

import (
	"context"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// ArraysPerRun is about how many arrays the size of the joint action a run and its
// statistics hold.
const ArraysPerRun = 20

// Model is a game with its data. It never changes, and is safe for concurrent use.
type Model struct {
	Game *game.Game // the same pointer for as long as only data changes
	Env  ir.Env
	Lets []Let // those that the game uses, on its graph

	binding *binding
	// The params that the game reads, directly or through others.
	params map[key]*definition
	units  map[key]*unit
}

// Let is a named formula.
type Let struct {
	Name  string
	Value ir.Array
}

// Model compiles the game, or binds the last one compiled to new data. It
// returns the same pointer for as long as Current holds.
func (d *Defs) Model(ctx context.Context) (*Model, error) {
	if d.model != nil && d.Current(d.model) && d.model.Game.Graph.Err() == nil {
		return d.model, nil
	}
	m := &Model{params: map[key]*definition{}, units: map[key]*unit{}}
	err := d.work(ctx, func(s *request) {
		if last := d.model; last != nil && s.fits(last.binding.unit) {
			m.Game, m.Lets, m.binding = last.Game, last.Lets, s.bind(last.binding.unit, last.binding)
		} else {
			d.model, d.lineup = nil, nil // their data may be large
			c := s.compiler()
			defer c.watch()()
			m.Game, m.Lets = c.wholeGame(), c.lets()
			m.binding = s.bind(c.finish(nil), nil)
		}
		m.Env = m.binding.env
		m.rely(d, m.binding)
	})
	if err != nil {
		return nil, err
	}
	d.model = m
	return m, nil
}

// rely records the params behind a binding.
func (m *Model) rely(d *Defs, b *binding) {
	for k, in := range b.inputs {
		if m.params[in.key] != nil {
			continue
		}
		m.params[in.key] = d.defs[in.key]
		if from := b.data[k].from; from != nil {
			m.units[in.key] = from.unit
			m.rely(d, from)
		}
	}
}

// Current reports whether all that the model depends on, starts included, is
// still defined as it was. It compiles and evaluates nothing.
func (d *Defs) Current(m *Model) bool {
	for _, u := range m.units {
		if !d.holds(u.uses) {
			return false
		}
	}
	return d.holds(m.params) && d.holds(m.binding.uses)
}

// Structural lists the params whose values shape or index the game or its data,
// so that changing one compiles something again.
func (m *Model) Structural() []string {
	seen := map[key]bool{} // true for those that are structural
	var visit func(u *unit, structural bool)
	visit = func(u *unit, structural bool) {
		for _, in := range u.inputs {
			now := structural || in.fixed != nil
			if before, visited := seen[in.key]; !visited || now && !before {
				if seen[in.key] = now; m.units[in.key] != nil {
					visit(m.units[in.key], now)
				}
			}
		}
	}
	visit(m.binding.unit, false)
	var list []string
	for k, structural := range seen {
		if structural {
			list = append(list, k.name)
		}
	}
	slices.Sort(list)
	return list
}

// CheckRounds checks the indices that depend on t, for the rounds first..last.
func (m *Model) CheckRounds(ctx context.Context, first, last int) error {
	return catch(func() { m.binding.checkRounds(ctx, first, last) })
}

// cast returns the keys of all players, or of all constraints, and makes the
// unit rely on there being no others.
func (c *compiler) cast(kind Kind) []key {
	c.lookup(castKey())
	return slices.DeleteFunc(c.inOrder(names), func(k key) bool { return c.kindOf(k.name) != kind })
}

func (c *compiler) wholeGame() *game.Game {
	c.sites = &sites{seen: map[siteKey]bool{}}
	c.refuseStrays()
	g := c.game(nil)
	players := c.cast(KindPlayer)
	if len(players) == 0 {
		panic(errorAt(nil, "there are no players").Hintf("declare one and its loss, as in player x in [0, 1] and loss x = (x - 0.3)^2"))
	}
	// Declarations come first, so that the sizes they fix are constants in the losses.
	for _, k := range players {
		g.Players = append(g.Players, c.actor(k, c.defs[k].stmt))
	}
	for k, p := range g.Players {
		c.giveScripts(p)
		stmt := statement[syntax.Loss](c.lookup(key{losses, p.Name}))
		if stmt != nil || p.Role != game.Scripted {
			loss := c.loss(statement[syntax.Player](c.defs[players[k]]).Name)
			p.Loss, p.Pos = c.graph.Rename(c.array(loss), p.Axes()), stmt.Pos()
		}
	}
	for _, k := range c.cast(KindConstraint) {
		g.Constrain(c.actor(k, c.defs[k].stmt))
	}
	for _, p := range g.Players {
		c.giveStarts(p)
	}
	c.givePrevious(g)
	if err := c.makeRoom(c.defs[players[len(players)-1]].stmt, ArraysPerRun*g.Dim()); err != nil {
		panic(err.Hintf("playing a game takes about %d arrays the size of its actions, which have %d entries", ArraysPerRun, g.Dim()))
	}
	g.Sites = c.sites.list()
	return g
}

// refuseStrays reports a loss, start or script whose name is not a player's.
func (c *compiler) refuseStrays() {
	for _, k := range c.inOrder(losses, starts, scripts) {
		if !c.stray(k) {
			continue
		}
		var name *syntax.Name
		switch stmt := c.defs[k].stmt.(type) {
		case *syntax.Loss:
			name = stmt.Player
		case *syntax.Play:
			name = stmt.Name
		case *syntax.Assignment:
			name = stmt.Name
		}
		err := c.strayError(k, name)
		if err.Hint == "" {
			panic(err.Hintf("drop %s removes this statement", k.name))
		}
		panic(err.Hintf("%s (drop %s removes this statement)", err.Hint, k.name))
	}
}

func (c *compiler) strayError(k key, name *syntax.Name) *result.Error {
	p := c.defs[key{names, k.name}]
	switch p.kind(k.name) {
	case KindConstraint:
		return errorAt(name, "%s is a constraint, not a player", k.name)
	case KindVariable:
		owner := c.owner(name)
		return errorAt(name, "%s is a variable, and a loss belongs to its player", k.name).Hintf("write loss %s = ...", member(owner))
	case KindPlayer:
		return errorAt(name, "%s is a player, not one of its variables", k.name).
			Hintf("name a variable, such as %s", statement[syntax.Player](p).Variables[0].Name.Name)
	}
	return c.notAPlayer(name)
}

func (c *compiler) lets() []Let {
	var lets []Let
	for _, k := range c.inOrder(names) {
		if n, used := c.formulas[k]; used {
			lets = append(lets, Let{k.name, c.array(n.value)})
		}
	}
	return lets
}

// Start returns the first value of a variable or a constraint's price. It needs
// no complete game.
func (d *Defs) Start(ctx context.Context, name string) (v result.Value, err error) {
	err = d.work(ctx, func(s *request) { v = s.start(&syntax.Name{Name: name}) })
	return v, err
}

// start binds a game of one player, which checks its sets and starts.
func (s *request) start(name *syntax.Name) result.Value {
	c := s.compiler()
	defer c.watch()()
	p := c.owner(name)
	c.variable(name)
	c.giveStarts(p)
	g := c.game([]*game.Player{p})
	instance, err := g.Bind(s.ctx, s.bind(c.finish(nil), nil).env)
	must(nil, err)
	all := g.Named(instance.Start)
	first := all[slices.IndexFunc(all, func(n game.Named) bool { return n.Name == name.Name })]
	return result.Value{Shape: first.Shape, Data: first.Data}
}
