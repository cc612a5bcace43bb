package ir

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/gamesh/gamesh/result"
)

// Graph builds nodes and keeps them unique. It is safe for concurrent use.
//
// Once a Graph passes a limit or its watched context ends, it builds nothing
// more: constructors return NaN, and Err says why. Callers check Err when they
// have finished building, and then drop the graph.
type Graph struct {
	mu       sync.Mutex
	nodes    map[nodeKey]*Node
	tensors  map[tensorKey]*Tensor
	slots    map[[2]int]*Axis
	funcs    map[*Func]int
	lastID   int
	maxNodes int
	maxDepth int
	watched  context.Context
	err      error
	nan      *Node
}

type nodeKey struct {
	op   Op
	args [3]int32
	leaf uint64 // a constant's bits, or the number of an axis, variable, tensor or function
	more string // arguments past the third
}

type tensorKey struct {
	kind      Kind
	op        Op
	body, key *Node
	lens      string
}

// NewGraph returns an empty graph with no limits.
func NewGraph() *Graph {
	g := &Graph{
		nodes:    map[nodeKey]*Node{},
		tensors:  map[tensorKey]*Tensor{},
		slots:    map[[2]int]*Axis{},
		funcs:    map[*Func]int{},
		maxNodes: math.MaxInt32,
		maxDepth: math.MaxInt32,
	}
	g.nan = g.Const(math.NaN())
	return g
}

// Limit caps the number of nodes and the depth of any one.
func (g *Graph) Limit(nodes, depth int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.maxNodes, g.maxDepth = nodes, depth
}

// Watch makes the graph fail if ctx ends before the returned function is called.
func (g *Graph) Watch(ctx context.Context) (stop func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.watched
	g.watched = ctx
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.watched = before
	}
}

// Err returns why the graph has stopped building, or nil.
func (g *Graph) Err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

// Len returns the number of nodes built so far.
func (g *Graph) Len() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.nodes)
}

func (g *Graph) newID() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastID++
	return g.lastID
}

// NewAxis returns an axis unlike any other.
func (g *Graph) NewAxis(name string, length int) *Axis {
	return &Axis{Name: name, Len: length, id: g.newID()}
}

// NewAxes returns a new axis for each length.
func (g *Graph) NewAxes(shape []int) []*Axis {
	axes := make([]*Axis, len(shape))
	for k, n := range shape {
		axes[k] = g.NewAxis("", n)
	}
	return axes
}

// NewVar returns a variable unlike any other.
func (g *Graph) NewVar(name string, shape ...int) *Var {
	return &Var{Name: name, Shape: slices.Clone(shape), id: g.newID()}
}

// slot returns the axis that every tensor uses at that position and length.
func (g *Graph) slot(position, length int) *Axis {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := [2]int{position, length}
	if g.slots[key] == nil {
		g.lastID++
		g.slots[key] = &Axis{Len: length, id: g.lastID}
	}
	return g.slots[key]
}

// Const returns the constant v.
func (g *Graph) Const(v float64) *Node {
	return g.intern(Node{Op: OpConst, Value: v})
}

// Iota returns the position along an axis, from 0.
func (g *Graph) Iota(axis *Axis) *Node {
	if axis.Len == 1 {
		return g.Const(0)
	}
	return g.intern(Node{Op: OpIota, Axis: axis})
}

// Iotas returns the position along each axis.
func (g *Graph) Iotas(axes []*Axis) []*Node {
	positions := make([]*Node, len(axes))
	for k, a := range axes {
		positions[k] = g.Iota(a)
	}
	return positions
}

// Input returns the entry of v at the index, which has one node per dimension.
func (g *Graph) Input(v *Var, index ...*Node) *Node {
	return g.intern(Node{Op: OpInput, Var: v, Args: slices.Clone(index)})
}

// At returns the entries of v, with one axis running along each dimension.
func (g *Graph) At(v *Var, axes ...*Axis) *Node {
	return g.Input(v, g.Iotas(axes)...)
}

// Whole returns all of v, on new axes.
func (g *Graph) Whole(v *Var) Array {
	axes := g.NewAxes(v.Shape)
	return Array{axes, g.At(v, axes...)}
}

// Call returns f of the arguments.
func (g *Graph) Call(f *Func, args ...*Node) *Node {
	return g.intern(Node{Op: OpCall, Func: f, Args: slices.Clone(args)})
}

// intern returns the graph's one node equal to n.
func (g *Graph) intern(n Node) *Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err != nil {
		return g.nan
	}
	key := g.keyOf(&n)
	if known := g.nodes[key]; known != nil {
		return known
	}
	node := new(n)
	node.derive()
	if g.err = g.admit(node); g.err != nil {
		return g.nan
	}
	g.lastID++
	node.ID = g.lastID
	g.nodes[key] = node
	return node
}

func (g *Graph) admit(n *Node) error {
	switch {
	case len(g.nodes) >= g.maxNodes:
		return fmt.Errorf("%w: the formulas expand to more than %d nodes", result.ErrLimit, g.maxNodes)
	case n.depth > g.maxDepth:
		return fmt.Errorf("%w: a formula expands to more than %d levels", result.ErrLimit, g.maxDepth)
	case g.watched != nil && len(g.nodes)%1024 == 0:
		return g.watched.Err()
	}
	return nil
}

func (g *Graph) keyOf(n *Node) nodeKey {
	key := nodeKey{op: n.Op}
	for k, arg := range n.Args {
		if k < len(key.args) {
			key.args[k] = int32(arg.ID)
		} else {
			key.more += strconv.Itoa(arg.ID) + ","
		}
	}
	switch n.Op {
	case OpConst:
		key.leaf = math.Float64bits(n.Value)
	case OpIota:
		key.leaf = uint64(n.Axis.id)
	case OpInput:
		key.leaf = uint64(n.Var.id)
	case OpLoad:
		key.leaf = uint64(n.Tensor.id)
	case OpCall:
		if g.funcs[n.Func] == 0 {
			g.funcs[n.Func] = len(g.funcs) + 1
		}
		key.leaf = uint64(g.funcs[n.Func])
	}
	return key
}
