package prove

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamesh/gamesh/ir"
)

// world is a random formula's setting: own actions x, a rival's y and data c.
type world struct {
	*rand.Rand
	g       *ir.Graph
	x, y, c *ir.Var
	sets    map[*ir.Var]Set
	env     ir.Env
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), g: ir.NewGraph()}
	n := 1 + w.IntN(3)
	w.x, w.y, w.c = w.g.NewVar("x", n), w.g.NewVar("y", n), w.g.NewVar("c", n)
	if n == 1 {
		w.x = w.g.NewVar("x")
	}
	boxes := []Interval{{0, 3}, {0, 1}, {0.5, 2}, {-2, 2}, {-3, -1}, {-2, 0}, {0, math.Inf(1)}, reals()}
	w.sets = map[*ir.Var]Set{w.x: {Entries: pick(w, boxes...)}, w.y: {Entries: pick(w, boxes...)}}
	if n > 1 && w.IntN(5) == 0 {
		w.sets[w.x] = Set{Entries: Interval{0, 2}, Total: point(2)}
	}
	w.env = ir.Env{w.c: w.draw(Set{Entries: pick(w, boxes...)})}
	return w
}

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

// draw returns a point of the set, often on its edge.
func (w *world) draw(s Set) []float64 {
	lo, hi, total := max(s.Entries.Lo, -4), min(s.Entries.Hi, 4), 0.0
	out := make([]float64, w.x.Size())
	for k := range out {
		out[k] = lo + (hi-lo)*pick(w, 0, 0.5, 1, w.Float64(), w.Float64(), w.Float64())
		total += out[k]
	}
	if s.simplex() {
		if total == 0 {
			return w.draw(s)
		}
		for k := range out {
			out[k] *= s.Total.Lo / total
		}
	}
	return out
}

// formula returns a random formula of the axis, which may be nil.
func (w *world) formula(depth int, axis *ir.Axis) *ir.Node {
	g := w.g
	if depth == 0 || w.IntN(8) == 0 {
		index := g.Const(float64(w.IntN(w.x.Size())))
		if axis != nil {
			index = g.Iota(axis)
		}
		x := g.Input(w.x, []*ir.Node{index}[:len(w.x.Shape)]...)
		return pick(w, x, x, x, g.Input(w.y, index), g.Input(w.c, index), g.Const(pick(w, 1, 2, -1, 0.3)))
	}
	next := func() *ir.Node { return w.formula(depth-1, axis) }
	switch w.IntN(13) {
	case 0, 1, 2:
		return g.Apply(pick(w, ir.OpNeg, ir.OpAbs, ir.OpSqrt, ir.OpRsqrt, ir.OpExp, ir.OpLog, ir.OpLog1p, ir.OpSin, ir.OpCos,
			ir.OpTan, ir.OpTanh, ir.OpAtan, ir.OpFloor, ir.OpSign, ir.OpSigmoid, ir.OpSoftplus, ir.OpXlogx), next())
	case 3:
		return g.Pow(next(), g.Const(pick(w, 2, 2, 3, 4, -2, -3, 1.5, 0.25, -0.7)))
	case 4:
		return g.Select(g.Less(next(), next()), next(), next())
	case 5:
		j := g.NewAxis("j", w.x.Size())
		body := w.formula(depth-1, j)
		op := pick(w, ir.OpAdd, ir.OpAdd, ir.OpMax, ir.OpMin, ir.OpMul)
		if axis != nil && op == ir.OpAdd {
			body = g.Where(g.Apply(pick(w, ir.OpLess, ir.OpNotEqual), g.Iota(j), g.Iota(axis)), body)
		}
		return g.Reduce(op, body, j)
	case 6:
		j := g.NewAxis("j", w.x.Size())
		body := w.formula(depth-1, j)
		return pick(w, g.Norm(body, j), g.LogSumExp(body, j), g.Sum(g.Mul(g.Softmax(body, j), g.At(w.c, j)), j))
	case 7:
		own := next()
		return g.Div(own, g.Add(own, next()))
	}
	return g.Apply(pick(w, ir.OpAdd, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpMul, ir.OpMul,
		ir.OpDiv, ir.OpPow, ir.OpMod, ir.OpMin, ir.OpMax), next(), next())
}

// at evaluates n. It also reports whether all its parts are finite, and the size of the largest.
func (w *world) at(t *testing.T, n *ir.Node, x, y []float64) (value, size float64, tame bool) {
	e := &ir.Evaluator{Env: ir.Env{w.x: x, w.y: y, w.c: w.env[w.c]}}
	ir.Walk(func(part *ir.Node) {
		values, err := e.Eval(t.Context(), ir.Array{Axes: part.Axes, Body: part})
		if err != nil {
			t.Fatal(err)
		}
		for _, value = range values {
			size = max(size, math.Abs(value))
		}
	}, n)
	return value, size, size < 1e12
}

func eachWorld(t *testing.T, count uint64, test func(seed uint64, w *world, n *ir.Node, p *Prover)) {
	for seed := range count {
		w := newWorld(seed)
		test(seed, w, w.formula(1+w.IntN(4), nil), New(w.g, w.env, w.sets))
		if t.Failed() {
			return
		}
	}
}

func TestRangeHoldsEverySample(t *testing.T) {
	eachWorld(t, 1500, func(seed uint64, w *world, n *ir.Node, p *Prover) {
		r := p.Range(n)
		for range 8 {
			x, y := w.draw(w.sets[w.x]), w.draw(w.sets[w.y])
			if v, size, tame := w.at(t, n, x, y); tame && (v < r.Lo-1e-12*size || v > r.Hi+1e-12*size) {
				t.Errorf("seed %d: %v at %v, %v is outside %v", seed, v, x, y, r)
			}
		}
	})
}

func TestUndefinedMatchesEvaluation(t *testing.T) {
	eachWorld(t, 1500, func(seed uint64, w *world, n *ir.Node, p *Prover) {
		fault := p.Undefined(n)
		for range 8 {
			x, y := w.draw(w.sets[w.x]), w.draw(w.sets[w.y])
			v, _, _ := w.at(t, n, x, y)
			flagged, _, _ := w.at(t, fault, x, y)
			if undefined := math.IsNaN(v - v); undefined != (flagged != 0) && !w.overflows(t, n, x, y) {
				t.Errorf("seed %d: the value at %v, %v is %v, and the condition is %v", seed, x, y, v, flagged)
			}
		}
	})
}

// overflows reports whether an exponential or a power in n has a large argument.
func (w *world) overflows(t *testing.T, n *ir.Node, x, y []float64) (found bool) {
	ir.Walk(func(part *ir.Node) {
		if part.Op == ir.OpExp || part.Op == ir.OpPow {
			last := part.Args[len(part.Args)-1]
			v, _, _ := w.at(t, w.g.Reduce(ir.OpMax, w.g.Apply(ir.OpAbs, last), last.Axes...), x, y)
			found = found || v > 100
		}
	}, n)
	return found
}

func TestProvedConvexityHoldsOnEveryChord(t *testing.T) {
	curved := 0
	eachWorld(t, 4000, func(seed uint64, w *world, n *ir.Node, p *Prover) {
		n = pick(w, n, w.g.Neg(n))
		loss := NewLoss(w.g, n, nil, w.x)
		if !ir.Reader(w.x)(n) || !p.Convex(t.Context(), loss) {
			return
		}
		if !loss.Linear() {
			curved++
		}
		for range 12 {
			a, b, y := w.draw(w.sets[w.x]), w.draw(w.sets[w.x]), w.draw(w.sets[w.y])
			middle := make([]float64, len(a))
			for k := range a {
				middle[k] = (a[k] + b[k]) / 2
			}
			fa, sa, tameA := w.at(t, n, a, y)
			fb, sb, tameB := w.at(t, n, b, y)
			fm, sm, tame := w.at(t, n, middle, y)
			excess, slack := fm-(fa+fb)/2, 1e-7*(sa+sb+sm)
			if tameA && tameB && tame && (excess > slack || loss.Linear() && excess < -slack) {
				t.Errorf("seed %d: from %v to %v against %v, the values are %v, %v, %v", seed, a, b, y, fa, fm, fb)
			}
		}
	})
	if curved < 300 {
		t.Errorf("only %d curved formulas were proved convex", curved)
	}
}
