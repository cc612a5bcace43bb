package lower

import (
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// actor declares a player or a constraint's multiplier, once. Its loss, starts
// and scripts are left for whoever needs them.
func (c *compiler) actor(k key, at syntax.Node) *game.Player {
	def := c.lookup(k)
	if c.players[def] != nil {
		return c.players[def]
	}
	leave, back, mark := c.enter(k, at), c.inside(def), len(c.faults)
	var p *game.Player
	if stmt := statement[syntax.Player](def); stmt != nil {
		p = c.player(stmt)
	} else {
		p = c.multiplier(statement[syntax.Constraint](def))
	}
	for _, v := range p.Variables {
		c.sources[v.Var] = Need{Kind: NeedAction, Name: v.Var.Name}
	}
	c.players[def] = p
	c.settle(mark)
	back()
	leave()
	return p
}

// owner returns the player or multiplier that has that name, or a variable of it.
func (c *compiler) owner(name *syntax.Name) *game.Player {
	k := key{names, name.Name}
	if c.frame.find(name.Name) != nil || !c.lookup(k).acts() {
		panic(c.notAPlayer(name))
	}
	return c.actor(k, name)
}

func (d *Defs) notAPlayer(name *syntax.Name) *result.Error {
	if kind := d.kindOf(name.Name); kind != "" && !d.defs[key{names, name.Name}].acts() {
		return errorAt(name, "%s is a %s, not a player", name.Name, kind)
	}
	err := errorAt(name, "there is no player %s", name.Name).Hintf("declare one: player %s in [0, 1]", name.Name)
	return suggesting(err, name.Name, d.named(KindPlayer, KindVariable, KindConstraint))
}

// variable returns the variable of that name, or the first of a multiplier.
func (c *compiler) variable(name *syntax.Name) *game.Variable {
	var all []string
	for _, v := range c.owner(name).Variables {
		if v.Var.Name == name.Name {
			return v
		}
		all = append(all, v.Var.Name)
	}
	panic(errorAt(name, "%s is a player, not one of its variables", name.Name).Hintf("write %s", strings.Join(all, " or ")))
}

// action lowers the name of a variable or a constraint.
func (c *compiler) action(name *syntax.Name) value {
	v := c.asked(name, c.variable(name).Var)
	if p := c.owner(name); p.Role == game.Multiplier {
		return c.fromArray(c.game(nil).Price(p, game.Space.Action))
	}
	return v
}

func (c *compiler) game(players []*game.Player) *game.Game {
	return &game.Game{Graph: c.graph, Round: c.round, Players: players, MaxElements: c.limits.ArrayElements}
}

// shapeOf returns the shape of an array with an entry for each member.
func shapeOf(p *game.Player) []int {
	if p.Role == game.Multiplier {
		return p.Variables[0].Var.Shape
	}
	return ir.Lens(p.Axes())
}

func (c *compiler) player(stmt *syntax.Player) *game.Player {
	p := &game.Player{Name: stmt.Name.Name, Pos: stmt.Name.Pos()}
	if stmt.Family != nil {
		p.Member = c.bindAll([]syntax.Binder{*stmt.Family}, c.declaredIndex)[0]
		if p.Member.Len == 0 {
			panic(errorAt(stmt.Family.Over, "the family %s has no members", p.Name))
		}
	}
	family := c.frame
	for k := range stmt.Variables {
		decl := &stmt.Variables[k]
		v := &game.Variable{Pos: decl.Set.Pos()}
		if decl.By != nil {
			c.raggedVariable(p, decl, v)
		} else {
			c.evenVariable(p, decl, v)
		}
		if ir.Size(c.sized(decl, ir.Lens(v.Axes))) == 0 {
			panic(errorAt(decl, "%s has no entries", decl.Name.Name))
		}
		v.Var = c.graph.NewVar(decl.Name.Name, ir.Lens(v.Axes)...)
		p.Variables, c.frame = append(p.Variables, v), family
	}
	return p
}

// evenVariable declares a variable that has one shape for every member.
func (c *compiler) evenVariable(p *game.Player, decl *syntax.Variable, v *game.Variable) {
	outer := slices.Concat(p.Axes(), c.bindAll(decl.Indices, c.declaredIndex))
	if p.Member != nil {
		v.Owner = c.graph.Iota(p.Member)
	}
	set := c.setParts(&decl.Set)
	var own []int
	if decl.Set.Dim != nil {
		own = []int{c.size(decl.Set.Dim, "the dimension of a set", 1)}
	}
	for _, part := range set.entrywise {
		if own == nil {
			own = part.shape
		}
		part.require(own, "the set is")
	}
	for _, part := range set.blockwise {
		if len(part.shape) > 0 {
			panic(errorAt(part.expr, "the %s must be one number, but %s is %s", part.arg.Name, quote(part.expr), describe(part.shape)).
				Hintf("a member's own is written with its index, as in %s[i]", quote(part.expr)))
		}
	}
	inner := c.graph.NewAxes(own)
	v.Axes = slices.Concat(outer, inner)
	v.Set = set.build(func(part setPart) *ir.Node { return c.on(part.value, inner...) }, func(part setPart) *ir.Node { return part.node })
}

// raggedVariable declares one vector whose entries are shared out among the members.
func (c *compiler) raggedVariable(p *game.Player, decl *syntax.Variable, v *game.Variable) {
	if p.Member == nil {
		panic(errorAt(decl.By, "by shares entries among the members of a family, and %s is one player", p.Name).
			Hintf("write player %s[k in 1..K]: ...", p.Name))
	}
	owners := c.numbers(decl.By)
	c.requireFixed(decl.By, owners.node, constant, "the owners of a variable's entries")
	if len(owners.shape) != 1 || owners.node.Uses(p.Member) {
		panic(errorAt(decl.By, "by takes one vector that gives each entry's member, but %s is %s", quote(decl.By), describe(owners.shape)))
	}
	g := c.graph
	entry := g.NewAxis("", owners.shape[0])
	v.Axes, v.Ragged, v.Owner = []*ir.Axis{entry}, true, g.Sub(c.fold(decl.By, c.on(owners, entry)), g.Const(1))
	c.requireOwners(p, decl, v)

	set := c.setParts(&decl.Set)
	for _, part := range set.entrywise {
		part.require(owners.shape, decl.Name.Name+" is")
	}
	for _, part := range set.blockwise {
		part.require(shapeOf(p), "the members are")
	}
	space := c.game(nil).Space(p, v)
	v.Set = set.build(
		func(part setPart) *ir.Node {
			return g.Subst(c.on(part.value, entry), p.Axes(), []*ir.Node{v.Owner})
		},
		func(part setPart) *ir.Node { return space.Spread(c.on(part.value, p.Member)) })
}

// requireOwners suspects an entry that belongs to no member, and a member with no entry.
func (c *compiler) requireOwners(p *game.Player, decl *syntax.Variable, v *game.Variable) {
	g, by := c.graph, quote(decl.By)
	member := g.Iota(p.Member)
	c.suspect(fault{
		at: decl.By, where: g.Not(g.InRange(v.Owner, p.Member.Len)), shown: []*ir.Node{g.Iota(v.Axes[0]), v.Owner},
		explain: func(x []float64) *result.Error {
			return errorAt(decl.By, "entry %s of %s is %s, but the members of %s are 1..%d", inFull(x[0]+1), by, inFull(x[1]+1), p.Name, p.Member.Len)
		},
	})
	c.suspect(fault{
		at: decl.By, where: g.Not(anywhere(g, g.Equal(v.Owner, member), v.Axes)), shown: []*ir.Node{member},
		explain: func(x []float64) *result.Error {
			return errorAt(decl.By, "%s[%s] owns no entry of %s, since %s is never %[2]s", p.Name, inFull(x[0]+1), decl.Name.Name, by)
		},
	})
}
