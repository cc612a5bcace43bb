package lower

import (
	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

func gameFunctions() []builtin {
	return group("games",
		row("t", "the round, from 1", "t", 0, 0, func(c *compiler, e *syntax.Call) value { return c.asked(e, c.round) }),
		row("loss(PLAYER)", "the player's loss, without the prices of constraints", "loss(x)", 1, 1, ofName((*compiler).loss)),
		row("payoff(PLAYER)", "the player's loss, negated", "payoff(x)", 1, 1, ofName(func(c *compiler, name *syntax.Name) value {
			return c.apply(name, "-", ir.OpNeg, c.loss(name))
		})),
		row("grad(VARIABLE)", "the gradient of its owner's loss, with the prices of constraints", "grad(x)", 1, 1, ofName((*compiler).gradient)),
		row("given(e)", "e, which no player believes it can move", "given(x + y)", 1, 1, func(c *compiler, e *syntax.Call) value {
			v := c.expr(e.Args[0])
			if c.reads(v.node)&withActions != 0 {
				v.node = c.graph.Apply(ir.OpGiven, v.node)
			}
			return v
		}),
		row("prev(x)", "x in the round before, or its start in round 1; for play", "prev(x)", 1, 1, func(c *compiler, e *syntax.Call) value {
			return c.elsewhere(e, NeedPrevious)
		}),
	)
}

func statistics() []builtin {
	total := func(name string, kind NeedKind, help string) builtin {
		return row(name, help, name, 0, 0, func(c *compiler, e *syntax.Call) value { return c.total(e, kind) })
	}
	perPlayer := func(kind NeedKind) lowering {
		return func(c *compiler, e *syntax.Call) value {
			if len(e.Args) == 0 {
				return c.total(e, kind)
			}
			return ofName(func(c *compiler, name *syntax.Name) value {
				p := c.owner(name)
				return c.asked(e, c.need(e.Func.Name, kind, p.Name, shapeOf(p)))
			})(c, e)
		}
	}
	return group("statistics",
		row("gap, gap(PLAYER)", "what the players, or one, would gain by a best reply at the current point", "gap(x)", 0, 1, perPlayer(NeedGap)),
		total("residual", NeedResidual, "the length of a projected gradient step from the current point"),
		total("violation", NeedViolation, "the most by which a constraint is broken at the current point"),
		row("regret(PLAYER)", "the player's total loss over the run, less that of its best fixed action", "regret(x)", 1, 1, perPlayer(NeedRegret)),
		row("avg(VARIABLE)", "the average action over the run", "avg(x)", 1, 1, func(c *compiler, e *syntax.Call) value {
			return ofName(func(c *compiler, name *syntax.Name) value {
				return c.asked(e, c.need("avg", NeedAverage, name.Name, c.variable(name).Var.Shape))
			})(c, e)
		}),
		total("avggap", NeedAvgGap, "the gap of the average action"),
		row("eta(PLAYER)", "the player's step size in the last round", "eta(x)", 1, 1, perPlayer(NeedEta)),
		total("rounds", NeedRounds, "the number of rounds in the last run"),
		total("status", NeedStatus, `the verdict on the last run or solve, as in status == "converged"`),
		row("nash(x)", "x, or any formula, at the equilibrium that solve finds", "nash(x)", 1, 1, func(c *compiler, e *syntax.Call) value {
			return c.elsewhere(e, NeedNash)
		}),
		total("dist", NeedDist, "the distance from the current point to the equilibrium that solve finds"),
	)
}

// ofName lowers a function of a player or a variable. An index may stand inside
// the call: regret(q[2]) is regret(q)[2].
func ofName(whole func(*compiler, *syntax.Name) value) lowering {
	return func(c *compiler, e *syntax.Call) value {
		var lower func(syntax.Expr) value
		lower = func(arg syntax.Expr) value {
			switch arg := arg.(type) {
			case *syntax.Name:
				return whole(c, arg)
			case *syntax.Index:
				return c.indexInto(arg, c.capture(func() value { return lower(arg.X) }))
			}
			panic(errorAt(arg, "%s takes a name, not a formula", e.Func.Name).Hintf("write %s", c.builtins[e.Func.Name].Usage))
		}
		return lower(e.Args[0])
	}
}

// need returns the variable that stands for something the caller supplies.
func (c *compiler) need(function string, kind NeedKind, name string, shape []int) *ir.Var {
	k := Need{Kind: kind, Name: name}
	if c.needs[k] == nil {
		if name != "" {
			function += "(" + name + ")"
		}
		c.needs[k] = c.graph.NewVar(function, shape...)
		c.sources[c.needs[k]] = k
	}
	return c.needs[k]
}

// asked returns all of a variable that is not constant, and notes who asked first.
func (c *compiler) asked(at syntax.Node, v *ir.Var) value {
	if need := c.sources[v]; need.At == nil {
		need.At = at
		c.sources[v] = need
	}
	return c.whole(v)
}

// total lowers a statistic of the whole game.
func (c *compiler) total(e *syntax.Call, kind NeedKind) value {
	v := c.asked(e, c.need(e.Func.Name, kind, "", nil))
	if kind == NeedStatus {
		v.typ = result.StatusCode
	}
	return v
}

// elsewhere lowers a formula of the actions at another point: the round before,
// or the equilibrium.
func (c *compiler) elsewhere(e *syntax.Call, kind NeedKind) value {
	g, v := c.graph, c.expr(e.Args[0])
	c.requireFixed(e.Args[0], v.node, withRound|withActions, "the argument of "+e.Func.Name)
	arrays := c.standIns(v.node, func(name string, shape []int) *ir.Var {
		other := c.need(e.Func.Name, kind, name, shape)
		c.asked(e, other)
		return other
	})
	if kind == NeedPrevious {
		one := g.Const(1)
		arrays[c.round] = ir.Scalar(g.Apply(ir.OpMax, one, g.Sub(g.At(c.round), one)))
	}
	v.node = g.Inliner(arrays)(v.node)
	return v
}

// standIns says how to read each action in a formula from a variable that holds
// it as users know it: for a constraint with two sides, as one signed price.
func (c *compiler) standIns(n *ir.Node, holder func(name string, shape []int) *ir.Var) map[*ir.Var]ir.Array {
	arrays := map[*ir.Var]ir.Array{}
	for _, v := range ir.Inputs(n) {
		if need, moves := c.sources[v]; moves && need.Kind == NeedAction {
			a := c.graph.Whole(holder(need.Name, v.Shape))
			if side, ok := c.sides[v]; ok {
				a.Body = side.FromNamed(a.Body)
			}
			arrays[v] = a
		}
	}
	return arrays
}

// gradient lowers grad(name).
func (c *compiler) gradient(name *syntax.Name) value {
	v, p := c.variable(name), *c.owner(name)
	if p.Role == game.Multiplier {
		panic(errorAt(name, "%s is a price, not a player's variable", name.Name).Hintf("violation tells how far constraints are broken"))
	}
	// The faults of every member's loss count, whichever entry is read.
	mark := len(c.faults)
	loss := c.loss(name)
	c.spread(mark, loss.shape)
	p.Loss = c.graph.Rename(c.array(loss), p.Axes())
	priced := c.game([]*game.Player{&p})
	for _, k := range c.cast(KindConstraint) {
		m := *c.actor(k, name)
		priced.Constrain(&m)
	}
	return c.fromArray(ir.Array{Axes: v.Axes, Body: priced.Gradient(&p, v)})
}
