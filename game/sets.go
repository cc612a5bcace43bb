package game

import (
	"math"

	"github.com/gamesh/gamesh/ir"
)

// shape is what one kind of set can do. Space documents the methods that share
// its names.
type shape interface {
	project(s Space, y *ir.Node) *ir.Node
	centre(s Space) *ir.Node
	bounds(s Space) (lo, hi *ir.Node)
	contains(s Space, x *ir.Node) *ir.Node
	minimiser(s Space, c *ir.Node) *ir.Node
	// requirements lists what makes the set well defined and not empty.
	requirements(s Space) []requirement
	// outside says why a point that is not in the set is not.
	outside(s Space, x *ir.Node) complaint
}

// kinds has one row for each kind of set.
var kinds = [...]struct {
	name  string
	shape shape
}{
	Box:     {"box", box{}},
	Simplex: {"simplex", simplex{}},
	Budget:  {"budget", budget{}},
	Ball:    {"ball", ball{}},
}

// String returns the kind's name.
func (k SetKind) String() string { return kinds[k].name }

func (s Space) shape() shape { return kinds[s.Set.Kind].shape }

// complaint is a message about one entry: a format, and a formula for each of
// its verbs.
type complaint struct {
	format string
	values []*ir.Node
}

func complain(format string, values ...*ir.Node) complaint { return complaint{format, values} }

// requirement is a condition on every entry, and what to say where it fails.
type requirement struct {
	holds *ir.Node
	complaint
}

// slack is the relative error that a point may have and still be in its set.
const slack = 1e-9

// atMost returns the condition a <= b, but for an error of slack·scale.
func atMost(g *ir.Graph, a, b, scale *ir.Node) *ir.Node {
	return g.LessEq(a, g.Add(b, g.Mul(g.Const(slack), g.Apply(ir.OpAbs, scale))))
}

// positivePart returns max(a, 0), and keeps a NaN.
func positivePart(g *ir.Graph, a *ir.Node) *ir.Node { return g.Apply(ir.OpUpper, g.Const(0), a) }

// box is Lo <= x <= Hi.
type box struct{}

func (box) project(s Space, y *ir.Node) *ir.Node { return s.Graph.Clip(y, s.Set.Lo, s.Set.Hi) }

func (box) centre(s Space) *ir.Node {
	g, lo, hi := s.Graph, s.Set.Lo, s.Set.Hi
	one, half := g.Const(1), g.Const(0.5)
	middle := g.Add(g.Mul(half, lo), g.Mul(half, hi))
	return g.Select(g.Finite(lo),
		g.Select(g.Finite(hi), middle, g.Add(lo, one)),
		g.Where(g.Finite(hi), g.Sub(hi, one)))
}

func (box) bounds(s Space) (lo, hi *ir.Node) { return s.Set.Lo, s.Set.Hi }

func (box) contains(s Space, x *ir.Node) *ir.Node {
	g, lo, hi := s.Graph, s.Set.Lo, s.Set.Hi
	scale := g.Mul(g.Const(1e-6), x) // a bound involves no sum, so only a few last bits are forgiven
	return g.And(g.Finite(x), g.And(atMost(g, lo, x, scale), atMost(g, x, hi, scale)))
}

func (box) minimiser(s Space, c *ir.Node) *ir.Node {
	g := s.Graph
	return g.Select(g.Less(c, g.Const(0)), s.Set.Hi, s.Set.Lo)
}

func (box) requirements(s Space) []requirement {
	g, lo, hi := s.Graph, s.Set.Lo, s.Set.Hi
	inf := g.Const(math.Inf(1))
	holds := g.And(g.LessEq(lo, hi), g.And(g.Less(lo, inf), g.Less(g.Neg(inf), hi)))
	return []requirement{{holds, complain("is empty: no number lies in [%s, %s]", lo, hi)}}
}

func (box) outside(s Space, x *ir.Node) complaint {
	return complain("%s is not in [%s, %s]", x, s.Set.Lo, s.Set.Hi)
}

// ball is |x − Centre| <= Radius.
type ball struct{}

func length(s Space, y *ir.Node) *ir.Node {
	return s.Graph.Apply(ir.OpNorm, s.Block(ir.OpAdd, s.Graph.Square(y)))
}

func (ball) project(s Space, y *ir.Node) *ir.Node {
	g, radius := s.Graph, s.Set.Radius
	offset := g.Sub(y, s.Set.Centre)
	distance := length(s, offset)
	return g.Select(g.LessEq(distance, radius), y, g.Add(s.Set.Centre, g.Mul(offset, g.Div(radius, distance))))
}

func (ball) centre(s Space) *ir.Node { return s.Set.Centre }

func (ball) bounds(s Space) (lo, hi *ir.Node) {
	return s.Graph.Sub(s.Set.Centre, s.Set.Radius), s.Graph.Add(s.Set.Centre, s.Set.Radius)
}

func (ball) contains(s Space, x *ir.Node) *ir.Node {
	return atMost(s.Graph, length(s, s.Graph.Sub(x, s.Set.Centre)), s.Set.Radius, s.Set.Radius)
}

func (ball) minimiser(s Space, c *ir.Node) *ir.Node {
	g, size := s.Graph, length(s, c)
	return g.Sub(s.Set.Centre, g.Where(g.NotEqual(size, g.Const(0)), g.Mul(s.Set.Radius, g.Div(c, size))))
}

func (ball) requirements(s Space) []requirement {
	return []requirement{
		sizeRequirement(s.Graph, "radius", s.Set.Radius),
		{s.Graph.Finite(s.Set.Centre), complain("needs a finite centre, not %s", s.Set.Centre)},
	}
}

func (ball) outside(s Space, x *ir.Node) complaint {
	return complain("it is %s from the centre, and the radius is %s", length(s, s.Graph.Sub(x, s.Set.Centre)), s.Set.Radius)
}

func sizeRequirement(g *ir.Graph, name string, size *ir.Node) requirement {
	holds := g.And(g.Finite(size), g.LessEq(g.Const(0), size))
	return requirement{holds, complain("needs a finite "+name+" of at least 0, not %s", size)}
}
