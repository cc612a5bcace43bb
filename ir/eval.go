package ir

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/work"
	"github.com/gamesh/gamesh/result"
)

// Eval returns the entries of an array in row-major order. It performs each
// operation as written, unfused, so it is the oracle for the engine, and its
// arithmetic is the same on every platform.
func Eval(ctx context.Context, env Env, a Array) ([]float64, error) {
	return (&Evaluator{Env: env}).Eval(ctx, a)
}

// Evaluator is Eval with a limit, and a memory of the tensors it has computed.
// Entries of Env that it has read must not change.
type Evaluator struct {
	Env         Env
	MaxElements int // the most entries of any one array it stores; 0 means no limit
	tensors     map[*Tensor][]float64
}

// Eval returns the entries of an array in row-major order.
func (e *Evaluator) Eval(ctx context.Context, a Array) ([]float64, error) {
	if a.Body.Op == OpConst && len(a.Axes) == 0 {
		return []float64{a.Body.Value}, ctx.Err()
	}
	if e.tensors == nil {
		e.tensors = map[*Tensor][]float64{}
	}
	if loose := without(a.Body.Axes, a.Axes...); len(loose) > 0 {
		return nil, fmt.Errorf("the formula uses an axis %q that its array lacks", loose[0].Name)
	}
	var err error
	Walk(func(n *Node) {
		switch {
		case err != nil:
		case n.Op == OpInput && len(e.Env[n.Var]) != n.Var.Size():
			err = fmt.Errorf("%s needs %d values, and has %d", n.Var.Name, n.Var.Size(), len(e.Env[n.Var]))
		case n.Op == OpLoad && e.tensors[n.Tensor] == nil:
			e.tensors[n.Tensor], err = e.tensor(ctx, n.Tensor)
		}
	}, a.Body)
	if err != nil {
		return nil, err
	}
	return e.table(ctx, a.Axes, a.Body)
}

func (e *Evaluator) allocate(axes []*Axis) ([]float64, error) {
	size := Volume(axes)
	if e.MaxElements > 0 && size > e.MaxElements {
		return nil, fmt.Errorf("%w: an array of %d elements, where the most is %d", result.ErrLimit, size, e.MaxElements)
	}
	return make([]float64, size), nil
}

// table evaluates body at every position of the axes.
func (e *Evaluator) table(ctx context.Context, axes []*Axis, body *Node) ([]float64, error) {
	out, err := e.allocate(axes)
	if err != nil {
		return nil, err
	}
	return out, e.sweep(ctx, axes, Strides(Lens(axes)), body, func(at int, v float64) { out[at] = v })
}

func (e *Evaluator) tensor(ctx context.Context, t *Tensor) ([]float64, error) {
	if t.Kind == Map {
		return e.table(ctx, t.Axes, t.Body)
	}
	out, err := e.allocate(t.Axes)
	if err != nil {
		return nil, err
	}
	if t.Sequential() {
		return out, e.rows(ctx, t, out)
	}
	for k := range out {
		out[k] = t.Op.Identity()
	}
	return out, e.sweep(ctx, t.Domain(), append(Strides(t.Shape()), 0), t.Body, func(at int, v float64) {
		out[at] = t.Op.combine(out[at], v)
	})
}

func (e *Evaluator) rows(ctx context.Context, t *Tensor, out []float64) error {
	body, err := e.table(ctx, t.Domain(), t.Body)
	if err != nil || len(out) == 0 {
		return err
	}
	keys := body
	if t.Key != nil {
		if keys, err = e.table(ctx, t.Domain(), t.Key); err != nil {
			return err
		}
	}
	t.Rows(out, body, keys, make([]float64, Volume(t.Over)))
	return nil
}

// row is values along a stretch of the longest axis, or else one value with a
// mask of 0.
type row struct {
	values []float64
	mask   int
}

func (r row) at(k int) float64 { return r.values[k&r.mask] }

// cell holds one node's values.
type cell struct {
	node *Node
	args []*cell
	row
}

// sweep evaluates body at every position of the axes, a stretch at a time, and
// hands each value to emit with its offset under the strides. Positions along
// any one axis come in order.
func (e *Evaluator) sweep(ctx context.Context, axes []*Axis, strides []int, body *Node, emit func(int, float64)) error {
	if Volume(axes) == 0 {
		return nil
	}
	if len(axes) == 0 {
		axes, strides = []*Axis{{Len: 1}}, []int{0}
	}
	long := 0
	for k, a := range axes {
		if a.Len >= axes[long].Len {
			long = k
		}
	}
	cells, stretch := layOut(body, axes[long])
	work.Spend(ctx, float64(Volume(axes))*float64(len(cells)))
	root := cells[len(cells)-1]
	position := make([]int, len(axes))
	for first := true; ; first = false {
		if err := ctx.Err(); err != nil {
			return err
		}
		count := min(stretch, axes[long].Len-position[long])
		for _, c := range cells {
			if first || len(c.node.Axes) > 0 {
				e.fill(c, min(count, len(c.values)), axes, position)
			}
		}
		offset := 0
		for k, p := range position {
			offset += p * strides[k]
		}
		for k := range count {
			emit(offset+k*strides[long], root.at(k))
		}
		if !advance(position, axes, long, count) {
			return nil
		}
	}
}

// advance moves to the next stretch and reports whether there is one.
func advance(position []int, axes []*Axis, long, count int) bool {
	if position[long] += count; position[long] < axes[long].Len {
		return true
	}
	position[long] = 0
	for k := len(axes) - 1; k >= 0; k-- {
		if k == long {
			continue
		}
		if position[k]++; position[k] < axes[k].Len {
			return true
		}
		position[k] = 0
	}
	return false
}

// layOut returns a cell for each node of body, arguments first, and how many
// values a cell holds.
func layOut(body *Node, long *Axis) ([]*cell, int) {
	const longestStretch, mostValues = 512, 1 << 21
	var cells []*cell
	known := map[*Node]*cell{}
	var visit func(*Node) *cell
	visit = func(n *Node) *cell {
		if known[n] == nil {
			c := &cell{node: n, args: make([]*cell, len(n.Args))}
			for k, arg := range n.Args {
				c.args[k] = visit(arg)
			}
			known[n], cells = c, append(cells, c)
		}
		return known[n]
	}
	visit(body)
	stretch := max(1, min(long.Len, longestStretch, mostValues/len(cells)))
	memory := make([]float64, len(cells)*stretch)
	for k, c := range cells {
		if c.values = memory[k*stretch:][:1]; c.node.Uses(long) {
			c.values, c.mask = c.values[:stretch], -1
		}
	}
	return cells, stretch
}

func (e *Evaluator) fill(c *cell, count int, axes []*Axis, position []int) {
	n, out := c.node, c.values[:count]
	switch n.Op {
	case OpConst:
		out[0] = n.Value
	case OpIota:
		first := position[slices.Index(axes, n.Axis)]
		for k := range out {
			out[k] = float64(first + k)
		}
	case OpInput:
		read(out, e.Env[n.Var], n.Var.Shape, c.args)
	case OpLoad:
		read(out, e.tensors[n.Tensor], n.Tensor.Shape(), c.args)
	case OpCall:
		args := make([]float64, len(c.args))
		for k := range out {
			for j, arg := range c.args {
				args[j] = arg.at(k)
			}
			out[k] = n.Func.Eval(args)
		}
	default:
		n.Op.applyAll(out, c.args[0].row, c.args[len(c.args)/2].row, c.args[len(c.args)-1].row)
	}
}

// applyAll is Apply along a stretch. The commonest operations cost less than a call.
func (op Op) applyAll(out []float64, x, y, z row) {
	switch op {
	case OpAdd:
		for k := range out {
			out[k] = x.at(k) + y.at(k)
		}
	case OpMul:
		for k := range out {
			out[k] = x.at(k) * y.at(k)
		}
	default:
		apply := ops[op].apply
		for k := range out {
			out[k] = apply(x.at(k), y.at(k), z.at(k))
		}
	}
}

// read gathers entries of an array. Those outside it are NaN, so that a formula
// which relies on one shows up.
func read(out, data []float64, shape []int, index []*cell) {
	for k := range out {
		offset, inside := 0, true
		for d, i := range index {
			p, ok := place(i.at(k), shape[d])
			offset, inside = offset*shape[d]+p, inside && ok
		}
		out[k] = math.NaN()
		if inside {
			out[k] = data[offset]
		}
	}
}
