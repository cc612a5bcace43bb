package formula

import (
	"fmt"
	"slices"

	"github.com/gamesh/gamesh/ir"
)

// match reports whether n is the pattern with other axes, and says which.
func match(pattern, n *ir.Node) (map[*ir.Axis]*ir.Node, bool) {
	bound, seen := map[*ir.Axis]*ir.Node{}, map[*ir.Node]*ir.Node{}
	var same func(a, b *ir.Node) bool
	same = func(a, b *ir.Node) bool {
		switch {
		case len(a.Axes) == 0:
			return a == b
		case seen[a] != nil:
			return seen[a] == b
		case a.Op != b.Op || a.Var != b.Var || a.Tensor != b.Tensor || a.Func != b.Func:
			return false
		case a.Op == ir.OpIota:
			seen[a], bound[a.Axis] = b, b
			return a.Axis.Len == b.Axis.Len
		}
		seen[a] = b
		return slices.EqualFunc(a.Args, b.Args, same)
	}
	return bound, same(pattern, n)
}

// glossary finds the variables that stand for formulas, whatever their axes.
type glossary map[uint64][]gloss

type gloss struct {
	v     *ir.Var
	value ir.Array
}

func (s glossary) add(v *ir.Var, value ir.Array) {
	key := value.Body.Fingerprint()
	s[key] = append(s[key], gloss{v, value})
}

// find returns the entry of a variable that stands for n, or nil.
func (s glossary) find(g *ir.Graph, n *ir.Node) *ir.Node {
	for _, known := range s[n.Fingerprint()] {
		bound, ok := match(known.value.Body, n)
		if !ok {
			continue
		}
		index := make([]*ir.Node, len(known.value.Axes))
		for k, axis := range known.value.Axes {
			if index[k] = bound[axis]; index[k] == nil {
				index[k] = g.Const(0)
			}
		}
		return g.Input(known.v, index...)
	}
	return nil
}

// adopt puts the user's names into the formulas, in place, and drops what only
// matters to a machine.
func (p *printer) adopt(roots []*ir.Node) []*ir.Node {
	g, lets := p.g, glossary{}
	for _, let := range p.Lets {
		if let.Value.Body.Op > ir.OpInput {
			lets.add(g.NewVar(let.Name, let.Value.Shape()...), let.Value)
		}
	}
	rewrite := g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		if named := lets.find(g, n); named != nil {
			return named
		}
		switch {
		case n.Op == ir.OpGiven:
			return rewrite(n.Args[0])
		case isWeightTotal(n):
			return g.Const(1)
		case n.Op == ir.OpNotEqual && n.Args[0].Is(0) && p.nonZero(n.Args[1]):
			return g.Const(1) // the power rule's guard against an exponent of 0
		}
		return nil
	})
	for k, root := range roots {
		roots[k] = rewrite(root)
	}
	return roots
}

func (p *printer) nonZero(n *ir.Node) bool {
	r := p.prover.Range(n)
	return r.Lo > 0 || r.Hi < 0
}

// The shift inside softmax and logsumexp cancels, so it is printed as if it were
// the logsumexp itself. Each weight exp(b − shift) is then an entry of
// softmax(b), and the weights add up to 1.

// asWeight returns b and the axis along which it runs if n is a softmax weight.
func asWeight(n *ir.Node) (b *ir.Node, along *ir.Axis) {
	if n.Op != ir.OpExp || n.Args[0].Op != ir.OpSub || n.Args[0].Args[1].Op != ir.OpDetach {
		return nil, nil
	}
	b, peak := n.Args[0].Args[0], n.Args[0].Args[1].Args[0]
	t := peak.Tensor
	if t == nil || t.Kind != ir.Fold {
		return nil, nil
	}
	bound, ok := match(t.Body, b)
	for k, axis := range t.Axes {
		ok = ok && bound[axis] == peak.Args[k]
	}
	if !ok || peak.Uses(bound[t.Over[0]].Axis) {
		return nil, nil
	}
	return b, bound[t.Over[0]].Axis
}

func isWeightTotal(n *ir.Node) bool {
	t := n.Tensor
	if t == nil || t.Kind != ir.Fold || t.Op != ir.OpAdd {
		return false
	}
	_, along := asWeight(t.Body)
	return along == t.Over[0]
}

// part is a formula, with all that differ from it only in their axes.
type part struct {
	uses    int
	size    int  // in operations and names, once its own parts are hoisted
	sums    int  // how deeply they nest
	risky   bool // it reads outside an array unless a guard around it holds
	hoisted bool
}

// hoist replaces by helpers, in place, the parts of the formulas that are long
// and repeated, or nested too deeply to read.
func (p *printer) hoist(roots []*ir.Node) (helpers []Let) {
	g, parts, named, serial := p.g, survey(roots), glossary{}, 1
	rewrite := g.Rewriter(func(n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
		if parts[n] == nil || !parts[n].hoisted {
			return nil
		}
		if known := named.find(g, n); known != nil {
			return known
		}
		value := ir.Array{Axes: displayOrder(n), Body: rebuild(g, n, rewrite)}
		for !p.free(fmt.Sprint("u", serial)) {
			serial++
		}
		name := p.unused(fmt.Sprint("u", serial))
		helpers = append(helpers, Let{name, value})
		named.add(g.NewVar(name, value.Shape()...), ir.Array{Axes: value.Axes, Body: n})
		return named.find(g, n)
	})
	for k, root := range roots {
		roots[k] = rewrite(root)
	}
	return helpers
}

// displayOrder orders n's axes as its widest read of an array does, so that a
// helper can be written without indices.
func displayOrder(n *ir.Node) []*ir.Axis {
	var order []*ir.Axis
	for _, index := range n.Args {
		if index.Op == ir.OpIota && !slices.Contains(order, index.Axis) {
			order = append(order, index.Axis)
		}
	}
	if len(order) == len(n.Axes) {
		return order
	}
	if k := slices.IndexFunc(n.Args, func(arg *ir.Node) bool { return len(arg.Axes) == len(n.Axes) }); k >= 0 {
		return displayOrder(n.Args[k])
	}
	return n.Axes
}

// rebuild applies rewrite to all that n reads.
func rebuild(g *ir.Graph, n *ir.Node, rewrite func(*ir.Node) *ir.Node) *ir.Node {
	args := make([]*ir.Node, len(n.Args))
	for k, arg := range n.Args {
		args[k] = rewrite(arg)
	}
	t := n.Tensor
	if t == nil {
		return g.With(n, args)
	}
	body := g.Select(rewrite(g.Guard(t)), rewrite(t.Body), g.Const(t.Op.Identity()))
	return g.Subst(g.Like(t, t.Op, body), t.Axes, args)
}

// survey decides which parts of the formulas to hoist.
func survey(roots []*ir.Node) map[*ir.Node]*part {
	const worthNaming, longest, deepest = 7, 200, 3
	parts, alike := map[*ir.Node]*part{}, map[uint64][]*ir.Node{}
	var order []*ir.Node // one node of each part, operands first
	ir.Walk(func(n *ir.Node) {
		for _, other := range alike[n.Fingerprint()] {
			if _, ok := match(other, n); ok && len(other.Axes) == len(n.Axes) {
				parts[n] = parts[other]
				return
			}
		}
		parts[n], order = &part{}, append(order, n)
		if len(n.Axes) > 0 {
			alike[n.Fingerprint()] = append(alike[n.Fingerprint()], n)
		}
		for _, operand := range printed(n) {
			if !isReciprocal(n) {
				parts[operand].uses++
			}
		}
	}, roots...)
	for _, root := range roots {
		parts[root].uses++
	}
	for _, n := range order {
		p := parts[n]
		p.size, p.risky = 1, readsOutside(n)
		for _, operand := range printed(n) {
			if below := parts[operand]; below.hoisted {
				p.size++
			} else if operand.Op != ir.OpIota {
				p.size, p.sums = min(p.size+below.size, 2*longest), max(p.sums, below.sums)
				p.risky = p.risky || below.risky && n.Op != ir.OpSelect && n.Op != ir.OpLoad
			}
		}
		if n.Op == ir.OpLoad && n.Tensor.Kind != ir.Map {
			p.size, p.sums = p.size+1, p.sums+1
		}
		if b, _ := asWeight(n); b != nil {
			p.size += 3 // for the softmax, its index and perhaps a binder
		}
		if n.Op == ir.OpDetach {
			parts[n.Args[0]].hoisted = false // showShift has to see it
		}
		_, position := n.Affine()
		nameable := !p.risky && !position && !n.Op.IsCondition() && n.Op != ir.OpDetach
		p.hoisted = nameable && (p.uses > 1 && p.size >= worthNaming || p.size > longest || p.sums >= deepest) &&
			(p.uses > 1 || !slices.Contains(roots, n))
	}
	return parts
}

// printed returns the operands of n that appear in its text. It looks through
// reciprocals, which are better written as divisions than named.
func printed(n *ir.Node) []*ir.Node {
	if b, _ := asWeight(n); b != nil {
		return []*ir.Node{b}
	}
	operands := slices.Clone(n.Operands())
	for k, operand := range operands {
		if isReciprocal(operand) {
			operands[k] = operand.Args[1]
		}
	}
	return operands
}

func isReciprocal(n *ir.Node) bool { return n.Op == ir.OpDiv && n.Args[0].Is(1) }

// readsOutside reports whether n is a read whose index may be out of range.
func readsOutside(n *ir.Node) bool {
	var shape []int
	if n.Var != nil {
		shape = n.Var.Shape
	} else if n.Tensor != nil {
		shape = n.Tensor.Shape()
	}
	for k, length := range shape {
		if !n.Args[k].Within(length) {
			return true
		}
	}
	return false
}
