package ir

import "slices"

// Subst replaces the position along each axis by the matching index, all at once.
func (g *Graph) Subst(n *Node, axes []*Axis, index []*Node) *Node {
	var moved []*Axis
	for k, a := range axes {
		if index[k].Axis != a {
			moved = append(moved, a)
		}
	}
	return g.replace(n, func(n *Node) *Node {
		switch {
		case !n.UsesAny(moved):
			return n
		case n.Op == OpIota:
			return index[slices.Index(axes, n.Axis)]
		}
		return nil
	})
}

// Rename returns the array's body on other axes of the same lengths.
func (g *Graph) Rename(a Array, axes []*Axis) *Node {
	return g.Subst(a.Body, a.Axes, g.Iotas(axes))
}

func (g *Graph) substOne(n *Node, axis *Axis, index *Node) *Node {
	return g.Subst(n, []*Axis{axis}, []*Node{index})
}

// replace rebuilds n from the top, as far down as swap returns nil. It does not
// enter tensors.
func (g *Graph) replace(n *Node, swap func(*Node) *Node) *Node {
	done := map[*Node]*Node{}
	var visit func(*Node) *Node
	visit = func(n *Node) *Node {
		if out := swap(n); out != nil {
			return out
		}
		if done[n] == nil {
			done[n] = g.With(n, mapNodes(n.Args, visit))
		}
		return done[n]
	}
	return visit(n)
}

func mapNodes(nodes []*Node, f func(*Node) *Node) []*Node {
	out := make([]*Node, len(nodes))
	for k, n := range nodes {
		out[k] = f(n)
	}
	return out
}

// With returns n's operation on other arguments.
func (g *Graph) With(n *Node, args []*Node) *Node {
	if slices.Equal(args, n.Args) {
		return n
	}
	switch n.Op {
	case OpInput:
		return g.Input(n.Var, args...)
	case OpLoad:
		return g.Load(n.Tensor, args...)
	case OpCall:
		return g.Call(n.Func, args...)
	}
	return g.Apply(n.Op, args...)
}

// Rewriter returns a function that rebuilds formulas, through their tensors,
// and remembers its work between calls.
//
// It offers each node to swap first, from the top. A result other than nil
// stands for the node as it is; swap may call rewrite on the node's arguments.
// A replacement may bring in axes of its own, which stay free in the result:
// that is how a formula is batched.
func (g *Graph) Rewriter(swap func(n *Node, rewrite func(*Node) *Node) *Node) func(*Node) *Node {
	done := map[*Node]*Node{}
	tensors := map[*Tensor]*Node{} // nil where nothing changed
	var rewrite func(*Node) *Node
	rebuild := func(n *Node) *Node {
		args := mapNodes(n.Args, rewrite)
		if n.Op != OpLoad {
			return g.With(n, args)
		}
		t := n.Tensor
		if _, seen := tensors[t]; !seen {
			tensors[t] = nil
			guard := g.Guard(t)
			if newGuard, body := rewrite(guard), rewrite(t.Body); body != t.Body || newGuard != guard {
				tensors[t] = g.Like(t, t.Op, g.Select(newGuard, body, g.Const(t.Op.Identity())))
			}
		}
		if tensors[t] == nil {
			return g.With(n, args)
		}
		return g.Subst(tensors[t], t.Axes, args)
	}
	rewrite = func(n *Node) *Node {
		if done[n] == nil {
			out := swap(n, rewrite)
			if out == nil {
				out = rebuild(n)
			}
			done[n] = out
		}
		return done[n]
	}
	return rewrite
}

// Inliner returns a Rewriter that reads each of the variables from its array
// instead. Free axes of an array's body that are not among its Axes stay free.
func (g *Graph) Inliner(arrays map[*Var]Array) func(*Node) *Node {
	return g.Rewriter(func(n *Node, rewrite func(*Node) *Node) *Node {
		a, ok := arrays[n.Var]
		if !ok {
			return nil
		}
		return g.Index(a, mapNodes(n.Args, rewrite)...)
	})
}

// Walk calls visit once on every node that the roots read, tensors' bodies and
// keys included, each after all that it reads.
func Walk(visit func(*Node), roots ...*Node) {
	WalkWhere(func(*Node) bool { return true }, visit, roots...)
}

// WalkWhere is Walk, except that it does not enter the nodes that enter refuses.
func WalkWhere(enter func(*Node) bool, visit func(*Node), roots ...*Node) {
	seen := map[*Node]bool{}
	var walk func(*Node)
	walk = func(n *Node) {
		if n == nil || seen[n] || !enter(n) {
			return
		}
		seen[n] = true
		for _, arg := range n.Args {
			walk(arg)
		}
		if n.Op == OpLoad {
			walk(n.Tensor.Body)
			walk(n.Tensor.Key)
		}
		visit(n)
	}
	for _, root := range roots {
		walk(root)
	}
}

// Inputs returns the variables that the roots read, in order of first use.
func Inputs(roots ...*Node) []*Var {
	var vars []*Var
	seen := map[*Var]bool{}
	Walk(func(n *Node) {
		if n.Op == OpInput && !seen[n.Var] {
			seen[n.Var] = true
			vars = append(vars, n.Var)
		}
	}, roots...)
	return vars
}

// Reader returns a function that reports whether a formula reads any of the
// variables, and remembers its work between calls.
func Reader(vars ...*Var) func(*Node) bool {
	wanted := map[*Var]bool{}
	for _, v := range vars {
		wanted[v] = true
	}
	known := map[*Node]bool{}
	var reads func(*Node) bool
	reads = func(n *Node) bool {
		if n == nil || !n.MayRead(vars...) {
			return false
		}
		found, ok := known[n]
		if !ok {
			found = wanted[n.Var] || slices.ContainsFunc(n.Args, reads) ||
				n.Op == OpLoad && (reads(n.Tensor.Body) || reads(n.Tensor.Key))
			known[n] = found
		}
		return found
	}
	return reads
}

// Cost counts the scalar operations that one evaluation of the roots takes.
func Cost(roots ...*Node) float64 {
	cost := 0.0
	counted := map[*Tensor]bool{}
	Walk(func(n *Node) {
		cost += float64(Volume(n.Axes))
		if t := n.Tensor; t != nil && !counted[t] {
			counted[t] = true
			cost += float64(Volume(t.Axes)) + float64(Volume(t.Domain()))
		}
	}, roots...)
	return cost
}
