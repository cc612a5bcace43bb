package learners

import "github.com/gamesh/gamesh/ir"

// logits stands for the logarithm of a point on a simplex, but for a constant in
// each block: log(origin) − step·against. Steps of one size merge, so that
// several in a row cost one softmax.
type logits struct {
	origin, step, against *ir.Node
}

// logState is the state that holds the logarithm of another, for variable k.
type logState struct {
	*State
	k int
}

// leastExponent gives a weight of about 1e-280, which rescaling leaves above 0.
const leastExponent = -645

// entropicStep returns z·exp(y), rescaled to the total of variable k.
func (b *Builder) entropicStep(k int, z, y *ir.Node) *ir.Node {
	g, s := b.Graph, b.Spaces[k]
	step, against := b.splitStep(k, y)
	l, made := b.logits[z]
	if made && l.step == step {
		l.against = g.Add(l.against, against)
	} else {
		l = logits{z, step, against}
	}
	exponent := b.belowPeak(k, l)
	if b.game.Singular(s.Variable) {
		// The true weight is positive, and a loss such as x·log(x) relies on it.
		exponent = g.Apply(ir.OpUpper, g.Const(leastExponent), exponent)
	}
	weight := g.Apply(ir.OpExp, exponent)
	x := g.Mul(weight, g.Mul(s.Set.Total, s.FromBlocks(g.Recip(s.PerBlock(ir.OpAdd, weight)))))
	b.logits[x] = l
	return x
}

// splitStep writes y as −step·against, with a step that is positive and uniform
// in each block.
func (b *Builder) splitStep(k int, y *ir.Node) (step, against *ir.Node) {
	g := b.Graph
	if y.Op == ir.OpMul && y.Args[0].Op == ir.OpConst && y.Args[0].Value < 0 {
		return g.Neg(y.Args[0]), y.Args[1]
	}
	if product := g.Neg(y); product.Op == ir.OpMul {
		for j, factor := range product.Args {
			if b.steps[factor] || factor.Op == ir.OpRsqrt && b.Spaces[k].Uniform(factor) {
				return factor, product.Args[1-j]
			}
		}
	}
	return g.Const(1), g.Neg(y)
}

// belowPeak returns the logits less the largest in their block.
func (b *Builder) belowPeak(k int, l logits) *ir.Node {
	g, s := b.Graph, b.Spaces[k]
	all := g.Sub(b.logOf(k, l.origin), g.Mul(l.step, l.against))
	below := g.Sub(all, s.Block(ir.OpUpper, all))
	if l.origin != b.Start[k] {
		return below
	}
	// From an even start the peak does not wait for the step size, so it is
	// found in the same pass as that.
	even := g.Mul(l.step, g.Sub(s.Block(ir.OpLower, l.against), l.against))
	return g.Select(g.Input(b.Inputs[k].Even), even, below)
}

// logOf returns the logarithm of a point of variable k, but for a constant in
// each block. Where it can, it never forms the point itself.
func (b *Builder) logOf(k int, x *ir.Node) *ir.Node {
	g, s := b.Graph, b.Spaces[k]
	if l, made := b.logits[x]; made {
		return b.belowPeak(k, l)
	}
	if state := b.byValue[x]; state != nil {
		if _, kept := b.logs[state]; !kept {
			b.logs[state] = logState{b.NewState("log "+state.Var.Name, s.Array(nil)), k}
		}
		return b.logs[state].Value
	}
	if x.Op == ir.OpSelect && s.Uniform(x.Args[0]) {
		return g.Select(x.Args[0], b.logOf(k, x.Args[1]), b.logOf(k, x.Args[2]))
	}
	filled := g.Less(g.Const(0), s.Set.Total)
	if x == b.Start[k] {
		least := s.PerMember(ir.OpMin, g.Select(filled, x, g.Const(1)))
		b.require(Check{
			Holds: g.Less(g.Const(0), least), Value: least, Pos: s.StartPos,
			Message: "the start of %s has an entry of %s, which an entropic learner could never move",
			Hint:    `start inside the simplex, or give the learner geometry = "euclid"`,
		})
	}
	return g.Where(filled, g.Apply(ir.OpLog, x))
}

// finishLogs gives each state of logarithms its formulas, now that the rule has
// given the states that they shadow theirs. That may call for more such states.
func (b *Builder) finishLogs() {
	for again := true; again; {
		again = false
		for _, state := range b.states {
			if log, kept := b.logs[state]; kept && log.First == nil {
				log.First, log.Next = b.logOf(log.k, state.First), b.logOf(log.k, state.Next)
				again = true
			}
		}
	}
}
