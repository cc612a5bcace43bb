package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
)

// binding says how tightly an expression holds together.
type binding uint8

const (
	asChoice binding = iota
	asLogic
	asComparison
	asRemainder // binds like a product, but is easily misread among others
	asSum
	asMatrixProduct // likewise
	asProduct
	asPower
	asAtom
)

// phrase is the text of an expression.
type phrase struct {
	text  string
	binds binding
	array bool // false for a scalar, such as an array whose terms have cancelled
}

func phrasef(binds binding, format string, args ...any) phrase {
	return phrase{text: fmt.Sprintf(format, args...), binds: binds}
}

// within returns the text, in parentheses unless it binds at least that tightly.
func (e phrase) within(least binding) string {
	if e.binds < least {
		return "(" + e.text + ")"
	}
	return e.text
}

// entry prints one entry of n, with an index for each of its axes.
func (p *printer) entry(n *ir.Node) phrase {
	e, _ := p.show(n, nil)
	return e
}

// show prints n as a whole array on the axes, or as a scalar if it uses none of
// them. It fails if the language's array operations cannot express that.
func (p *printer) show(n *ir.Node, axes []*ir.Axis) (phrase, bool) {
	return p.showTerms(p.sum(n), axes)
}

func (p *printer) showTerms(terms []term, axes []*ir.Axis) (phrase, bool) {
	type item struct {
		phrase
		negative bool
		key      string
	}
	var items []item
	array := false
	for _, t := range terms {
		e, ok := p.showTerm(term{math.Abs(t.weight), t.factors}, axes)
		if !ok {
			return phrase{}, false
		}
		array = array || e.array
		// Alphabetical order, with numbers last.
		key := cmp.Or(strings.TrimLeft(e.text, "0123456789.*/("), "\xff")
		items = append(items, item{e, t.weight < 0, strings.ToLower(key)})
	}
	if len(items) == 0 {
		return phrase{text: "0", binds: asAtom}, true
	}
	if len(items) == 1 && !items[0].negative {
		return items[0].phrase, true
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.key, b.key) })
	if k := slices.IndexFunc(items, func(i item) bool { return !i.negative }); k > 0 {
		items = slices.Concat(items[k:k+1], items[:k], items[k+1:])
	}
	var text strings.Builder
	for k, i := range items {
		switch {
		case k > 0 && i.negative:
			text.WriteString(" - ")
		case k > 0:
			text.WriteString(" + ")
		case i.negative:
			text.WriteString("-")
		}
		text.WriteString(i.within(asMatrixProduct))
	}
	return phrase{text.String(), asSum, array}, true
}

// showTerm prints a term that is not negative as one fraction.
func (p *printer) showTerm(t term, axes []*ir.Axis) (phrase, bool) {
	type item struct {
		phrase
		rank int
	}
	var sides [2][]item // above the line and below it
	for k, part := range fraction(t.weight) {
		if part != 1 {
			sides[k] = append(sides[k], item{number(part), 0})
		}
	}
	array := false
	for _, f := range t.factors {
		e, ok := p.showFactor(f.node, axes)
		if !ok {
			return phrase{}, false
		}
		array = array || e.array
		if size := max(f.power, -f.power); size > 1 {
			e = phrasef(asPower, "%s^%d", e.within(asAtom), size)
		}
		side := &sides[min(max(-f.power, 0), 1)]
		*side = append(*side, item{e, p.rank(f.node)})
	}
	var joined [2]phrase
	for k, side := range sides {
		slices.SortStableFunc(side, func(a, b item) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.text, b.text)) })
		var texts []string
		for _, i := range side {
			texts, joined[k] = append(texts, i.within(asProduct)), i.phrase
		}
		if len(side) == 0 {
			joined[k] = number(1)
		} else if len(side) > 1 {
			joined[k] = phrase{text: strings.Join(texts, "*"), binds: asProduct}
		}
	}
	e := joined[0]
	if len(sides[1]) > 0 {
		e = phrasef(asProduct, "%s/%s", e.within(asProduct), joined[1].within(asPower))
	}
	e.array = array
	return e, true
}

// rank orders the factors of a product: data, then other names, then the rest.
func (p *printer) rank(n *ir.Node) int {
	switch {
	case n.Op != ir.OpInput:
		return 3
	case p.Params[n.Var] == nil:
		return 2
	}
	return 1
}

// fraction writes a weight as a quotient of short numbers, if but for rounding it is one.
func fraction(weight float64) [2]float64 {
	const digits, largest, rounding = 9, 1000, 5e-16
	for below := 1.0; below <= largest; below++ {
		above, _ := strconv.ParseFloat(strconv.FormatFloat(weight*below, 'g', digits, 64), 64)
		if math.Abs(above/below-weight) <= rounding*weight && (below == 1 || above == math.Trunc(above) && above < largest*largest) {
			return [2]float64{above, below}
		}
	}
	return [2]float64{weight, 1}
}

// number prints a number that is not negative.
func number(v float64) phrase {
	if math.IsNaN(v) {
		return phrase{text: "(0/0)", binds: asAtom} // scripts have no name for it
	}
	return phrase{text: wording.Number(v, -1), binds: asAtom}
}

// showFactor prints a formula that is no product.
func (p *printer) showFactor(n *ir.Node, axes []*ir.Axis) (phrase, bool) {
	if !n.UsesAny(axes) {
		axes = nil
	}
	if b, along := asWeight(n); b != nil {
		if e, ok := p.showSoftmax(b, along, axes); ok {
			return e, true
		}
	}
	switch {
	case !p.spend():
		return phrase{}, true
	case isSum(n):
		return p.show(n, axes)
	case n.Op == ir.OpInput:
		return p.showInput(n, axes)
	case n.Op == ir.OpLoad:
		return p.showReduction(n, axes)
	case axes != nil && (n.Op.IsCondition() || n.Op == ir.OpSelect || n.Op == ir.OpDetach):
		return phrase{}, false
	case n.Op.IsCondition():
		return phrasef(asChoice, "%s ? 1 : 0", p.condition(n).text), true
	case n.Op == ir.OpSelect:
		return phrasef(asChoice, "%s ? %s : %s", p.condition(n.Args[0]).text,
			p.entry(n.Args[1]).within(asLogic), p.entry(n.Args[2]).text), true
	case n.Op == ir.OpDetach:
		return p.showShift(n.Args[0]), true
	case n.Op == ir.OpNorm && axes == nil:
		if e, ok := p.showNorm(n.Args[0]); ok {
			return e, true
		}
	}
	return p.showOperation(n, axes)
}

func (p *printer) showOperation(n *ir.Node, axes []*ir.Axis) (phrase, bool) {
	args, texts := make([]phrase, len(n.Args)), make([]string, len(n.Args))
	for k, arg := range n.Args {
		var ok bool
		if args[k], ok = p.show(arg, axes); !ok {
			return phrase{}, false
		}
		texts[k] = args[k].text
	}
	var e phrase
	switch n.Op {
	case ir.OpPow:
		e = phrasef(asPower, "%s^%s", args[0].within(asAtom), args[1].within(asAtom))
	case ir.OpMod:
		e = phrasef(asRemainder, "%s %% %s", args[0].within(asPower), args[1].within(asPower))
	case ir.OpCall:
		e = phrasef(asAtom, "%s(%s)", n.Func.Name, strings.Join(texts, ", "))
	default:
		e = phrasef(asAtom, "%s(%s)", n.Op, strings.Join(texts, ", "))
	}
	e.array = slices.ContainsFunc(args, func(arg phrase) bool { return arg.array })
	return e, true
}

// condition prints the condition that n is not 0.
func (p *printer) condition(n *ir.Node) phrase {
	switch {
	case isStored(n):
		return p.condition(p.unstored(n))
	case n.Op == ir.OpNot && n.Args[0].Op == ir.OpLess:
		return p.comparison(p.g.LessEq(n.Args[0].Args[1], n.Args[0].Args[0]))
	case n.Op == ir.OpNot:
		return phrasef(asComparison, "not (%s)", p.condition(n.Args[0]).text)
	case n.Op == ir.OpAnd, n.Op == ir.OpOr:
		side := func(arg *ir.Node) string {
			if arg.Op == n.Op {
				return p.condition(arg).text
			}
			return p.condition(arg).within(asComparison)
		}
		return phrasef(asLogic, "%s %s %s", side(n.Args[0]), n.Op, side(n.Args[1]))
	case n.Op.IsCondition():
		return p.comparison(n)
	}
	return phrasef(asComparison, "%s != 0", p.entry(n).within(asRemainder))
}

var mirrored = map[string]string{"<": ">", "<=": ">=", "==": "==", "!=": "!="}

// comparison cancels the offsets of indices, and puts the innermost index on the left.
func (p *printer) comparison(n *ir.Node) phrase {
	left, right, op := p.sum(n.Args[0]), p.sum(n.Args[1]), n.Op.String()
	isNumber := func(t term) bool { return len(t.factors) == 0 }
	innermost := len(n.Axes) > 0 && !n.Args[0].Uses(n.Axes[len(n.Axes)-1])
	if innermost || !slices.ContainsFunc(left, func(t term) bool { return !isNumber(t) }) && len(n.Axes) == 0 {
		left, right, op = right, left, mirrored[op]
	}
	// Moving any other number across could round differently at the threshold.
	if k := slices.IndexFunc(left, isNumber); k >= 0 && p.counts(n.Args[0]) && p.counts(n.Args[1]) {
		right = collect(append(right, term{weight: -left[k].weight}))
		left = slices.Delete(left, k, k+1)
		// Between whole numbers, j < i + 1 is j <= i.
		if k = slices.IndexFunc(right, isNumber); k >= 0 && len(right) > 1 && isIndex(n.Args[0]) && isIndex(n.Args[1]) &&
			(op == "<" && right[k].weight == 1 || op == ">" && right[k].weight == -1) {
			right, op = slices.Delete(right, k, k+1), op+"="
		}
	}
	a, _ := p.showTerms(left, nil)
	b, _ := p.showTerms(right, nil)
	return phrasef(asComparison, "%s %s %s", a.within(asRemainder), op, b.within(asRemainder))
}

func isIndex(n *ir.Node) bool {
	_, ok := n.Affine()
	return ok
}

// counts reports whether n is a position, or an entry of data counted from 0.
func (p *printer) counts(n *ir.Node) bool {
	return isIndex(n) || n.Op == ir.OpAdd && n.Args[0].Is(-1) && p.Params[n.Args[1].Var] != nil
}
