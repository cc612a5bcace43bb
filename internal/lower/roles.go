package lower

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

// This file gives declared players their losses, starts and scripts.

// loss lowers the loss of the player that has that name, or a variable of it,
// with one entry for each member and no price terms.
func (c *compiler) loss(name *syntax.Name) value {
	p := c.owner(name)
	k := key{losses, p.Name}
	stmt := statement[syntax.Loss](c.lookup(k))
	switch {
	case p.Role == game.Multiplier:
		panic(errorAt(name, "%s is a constraint, which has no loss", p.Name))
	case stmt == nil:
		panic(errorAt(name, "%s has no loss", p.Name).Because(errUndefined).
			Hintf("write loss %[1]s = ... or payoff %[1]s = ..., or script it with play", member(p)))
	}
	return c.formula(k, name, func() value { return c.lossBody(p, stmt) })
}

// member returns how a loss statement names the player.
func member(p *game.Player) string {
	if p.Member == nil {
		return p.Name
	}
	return p.Name + "[" + p.Member.Name + "]"
}

func (c *compiler) lossBody(p *game.Player, stmt *syntax.Loss) value {
	g, word := c.graph, "loss"
	if stmt.Payoff {
		word = "payoff"
	}
	var axes []*ir.Axis
	switch {
	case p.Member == nil && stmt.Member != nil:
		panic(errorAt(stmt.Member, "%s is one player, not a family", p.Name).
			Hintf("write %s %s = ..., or declare a family: player %[2]s[%s in 1..n] in ...", word, p.Name, stmt.Member.Name))
	case p.Member != nil && stmt.Member == nil:
		panic(errorAt(stmt.Player, "%s is a family, and each member has its own %s", p.Name, word).Hintf("write %s %s = ...", word, member(p)))
	case p.Member != nil:
		axes = []*ir.Axis{c.bindMember(stmt.Member, p.Member.Len)}
	}
	mark := len(c.faults)
	v := c.number(stmt.Value)
	if len(v.shape) > 0 {
		err := errorAt(stmt.Value, "a %s is one number, but that of %s is %s", word, member(p), describe(v.shape))
		if p.Member != nil && v.shape[0] == p.Member.Len {
			panic(err.Hintf("index each array that has an entry per member with [%s], in the player's set too", stmt.Member.Name))
		}
		panic(err.Hintf("add its entries up with sum(...), or take an inner product with @"))
	}
	c.requireFixed(stmt.Value, v.node, withRound|withActions, "a "+word)
	if stmt.Payoff {
		v.node = g.Neg(v.node)
	}
	return c.gather(stmt, axes, mark, v)
}

// bindMember brings into scope a name for each of so many members.
func (c *compiler) bindMember(name *syntax.Name, members int) *ir.Axis {
	axis := c.graph.NewAxis(name.Name, members)
	c.frame.bindIndex(name.Name, axis, c.graph.Add(c.graph.Const(1), c.graph.Iota(axis)))
	return axis
}

// fill returns a value on a variable's axes, repeated along the first ones if it
// has fewer. It reports whether the value fits.
func (c *compiler) fill(v value, axes []*ir.Axis) (*ir.Node, bool) {
	missing := len(axes) - len(v.shape)
	if missing < 0 || !slices.Equal(ir.Lens(axes[missing:]), v.shape) {
		return nil, false
	}
	return c.graph.Rename(c.array(v), axes[missing:]), true
}

// giveStarts sets the starts that the script has given to a player's variables.
// Each is a param of its own, so that a new start compiles nothing.
func (c *compiler) giveStarts(p *game.Player) {
	for _, v := range p.Variables {
		k := key{starts, v.Var.Name}
		if a := statement[syntax.Assignment](c.lookup(k)); a != nil {
			v.Start, _ = c.fill(c.param(k, a), v.Axes) // startValue has checked the shape
			v.StartPos = a.Value.Pos()
			if side, ok := c.sides[v.Var]; ok {
				v.Start = side.FromNamed(v.Start)
			}
		}
	}
}

// giveScripts makes a player scripted if a play statement names it.
func (c *compiler) giveScripts(p *game.Player) {
	var played *syntax.Play
	for _, v := range p.Variables {
		def := c.lookup(key{scripts, v.Var.Name})
		if alias := c.lookup(key{scripts, p.Name}); alias != nil && len(p.Variables) == 1 && (def == nil || alias.order > def.order) {
			def = alias
		}
		if def != nil {
			back := c.inside(def)
			played, p.Role = statement[syntax.Play](def), game.Scripted
			v.Script, v.ScriptPos = c.script(played, v), played.Value.Pos()
			back()
		}
	}
	for _, v := range p.Variables {
		if played != nil && v.Script == nil {
			panic(errorAt(played, "%s is scripted, but its variable %s has no play statement", p.Name, v.Var.Name).
				Hintf("script every variable, or declare %s as a player of its own", played.Name.Name))
		}
	}
}

func (c *compiler) script(stmt *syntax.Play, v *game.Variable) *ir.Node {
	var own []*ir.Axis
	if stmt.Member != nil {
		if len(v.Axes) == 0 || v.Ragged {
			panic(errorAt(stmt.Member, "%s is played whole", v.Var.Name).Hintf("write play %s = ...", v.Var.Name))
		}
		own = []*ir.Axis{c.bindMember(stmt.Member, v.Axes[0].Len)}
	}
	action := c.numbers(stmt.Value)
	if moving := c.culprit(action.node, withRound|withPrevious); moving != "" {
		panic(errorAt(stmt.Value, "all play at once, so a script cannot depend on %s", moving).Hintf("prev(x) is what x played in the round before"))
	}
	node, fits := c.fill(action, v.Axes[len(own):])
	if !fits {
		panic(errorAt(stmt.Value, "this is %s, but the action to play is %s", describe(action.shape), describe(v.Var.Shape[len(own):])))
	}
	return c.graph.Subst(node, own, c.graph.Iotas(v.Axes[:len(own)]))
}

// givePrevious ties the scripts' prev(...) to the variables of a finished game.
func (c *compiler) givePrevious(g *game.Game) {
	signed := map[*ir.Var]ir.Array{}
	for _, p := range g.Players {
		for _, v := range p.Variables {
			v.Previous = c.needs[Need{Kind: NeedPrevious, Name: v.Var.Name}]
		}
		if named := p.Variables[0].Previous; named != nil && p.TwoSided() {
			for _, v := range p.Variables {
				v.Previous = c.graph.NewVar(named.Name, named.Shape...)
			}
			signed[named] = g.Price(p, func(side game.Space) *ir.Node { return side.At(side.Previous) })
		}
	}
	inline := c.graph.Inliner(signed)
	for _, part := range g.Parts() {
		if part.Script != nil {
			part.Script = inline(part.Script)
		}
	}
}
