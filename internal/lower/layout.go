package lower

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// layout converts between the values of a learner's body, which are one member's,
// and formulas for the whole player: vectors, and formulas of its Member.
type layout interface {
	fromVector(learners.Vector) value
	toVector(at syntax.Node, v value) learners.Vector
	fromMember(shape []int, n *ir.Node) value
	toMember(at syntax.Node, v value) *ir.Node
}

func (c *compiler) layout(b *learners.Builder) layout {
	if s := b.Spaces[0]; len(b.Spaces) == 1 && !s.Ragged && (s.Player.Member == nil || s.Axes[0] == s.Player.Member) {
		own := s.Axes[len(s.Player.Axes()):]
		for k, axis := range own {
			c.slots[[2]int{k, axis.Len}] = axis
		}
		return plainLayout(ir.Lens(own))
	}
	return &joinedLayout{c: c, b: b, shape: []int{math.MaxInt32}, holders: map[*ir.Var]holding{}}
}

// plainLayout is for a member whose action is one array of this shape. Its own
// axes are made the standard ones, so nothing needs converting.
type plainLayout []int

func (l plainLayout) fromVector(x learners.Vector) value { return value{shape: l, node: x[0]} }

func (plainLayout) toVector(_ syntax.Node, v value) learners.Vector { return learners.Vector{v.node} }

func (plainLayout) fromMember(shape []int, n *ir.Node) value { return value{shape: shape, node: n} }

func (plainLayout) toMember(_ syntax.Node, v value) *ir.Node { return v.node }

// joinedLayout is for a member with several variables, or with its share of a
// ragged one. The body sees one vector, of placeholders, and each formula of them
// is then written out for each variable. So the vector's entries cannot be told
// apart: it takes elementwise operations, the primitives and whole reductions.
type joinedLayout struct {
	c       *compiler
	b       *learners.Builder
	shape   []int // nominal: a length that no real array has
	holders map[*ir.Var]holding
}

// holding is what a placeholder stands for: a vector, or else an array of each member's.
type holding struct {
	vector learners.Vector
	member ir.Array
}

func (l *joinedLayout) hold(shape []int, h holding) value {
	v := l.c.graph.NewVar("state", shape...)
	l.holders[v] = h
	return l.c.whole(v)
}

func (l *joinedLayout) fromVector(x learners.Vector) value {
	return l.hold(l.shape, holding{vector: x})
}

func (l *joinedLayout) fromMember(shape []int, n *ir.Node) value {
	return l.hold(shape, holding{member: ir.Array{Axes: l.c.axes(shape), Body: n}})
}

func (l *joinedLayout) toVector(at syntax.Node, v value) learners.Vector {
	entry := l.c.axes(l.shape)[0]
	return l.b.Each(func(k int, s game.Space) *ir.Node {
		n := l.writeOut(at, v.node, s.Spread, func(x learners.Vector) *ir.Node { return x[k] })
		if n.Uses(entry) {
			l.refuse(at)
		}
		return n
	})
}

func (l *joinedLayout) toMember(at syntax.Node, v value) *ir.Node {
	return l.writeOut(at, v.node, func(n *ir.Node) *ir.Node { return n }, func(learners.Vector) *ir.Node { return l.refuse(at) })
}

// writeOut replaces the placeholders in a formula.
func (l *joinedLayout) writeOut(at syntax.Node, n *ir.Node, member func(*ir.Node) *ir.Node, vector func(learners.Vector) *ir.Node) *ir.Node {
	g := l.c.graph
	return g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		h, held := l.holders[n.Var]
		switch {
		case !held:
			return nil
		case h.vector == nil:
			index := slices.Clone(n.Args)
			for k, i := range index {
				index[k] = rewrite(i)
			}
			return g.Subst(member(h.member.Body), h.member.Axes, index)
		case n != l.c.whole(n.Var).node:
			return l.refuse(at)
		}
		return vector(h.vector)
	})(n)
}

func (l *joinedLayout) refuse(at syntax.Node) *ir.Node {
	panic(errorAt(at, "the action of %s is not one array, so a learner cannot pick among its entries", l.b.Player.Name).
		Hintf("it takes elementwise operations, project, prox, dualnorm, reductions such as sum and norm, softmax, @ and len"))
}

// joined returns the layout if the value is a learner's vector in a joined one.
func (c *compiler) joined(v value) *joinedLayout {
	if s := c.frame.block; s != nil {
		if l, ok := s.layout.(*joinedLayout); ok && slices.Equal(v.shape, l.shape) {
			return l
		}
	}
	return nil
}

// fold reduces a vector over all that each member owns.
func (l *joinedLayout) fold(at syntax.Node, op ir.Op, body *ir.Node) *ir.Node {
	g := l.c.graph
	total := g.Const(op.Identity())
	for k, part := range l.toVector(at, value{shape: l.shape, node: body}) {
		total = g.Apply(op, total, l.b.Spaces[k].PerMember(op, part))
	}
	return l.fromMember(nil, total).node
}
