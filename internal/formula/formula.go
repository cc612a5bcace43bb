// Package formula prints formulas of package ir as statements of the language,
// tidied for reading. Pasted into the script they came from, they give the same
// numbers up to rounding.
package formula

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/prove"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Let is a named formula.
type Let struct {
	Name  string
	Value ir.Array
}

// Options says what the reader's script defines. Variables are printed by their Name.
type Options struct {
	Lets   []Let  // formulas that may be printed as their names
	Params ir.Env // tells data, which is written first in a product, from actions
	// Claimed holds the names that are in use, and must not be nil. Print adds
	// those that it defines.
	Claimed map[string]bool
	// ByEntry asks for a formula of one entry, as suits a family, even where
	// there is one of whole arrays.
	ByEntry bool
}

// Print returns let statements, the last of which defines the formula. Those
// before it name the parts that it would otherwise repeat.
func Print(ctx context.Context, g *ir.Graph, formula Let, opt Options) ([]string, error) {
	const mostSteps = 2e7
	p := &printer{
		Options: opt, ctx: ctx, g: g, prover: prove.New(g, opt.Params, nil), counter: g.NewVar("", math.MaxInt),
		indices: map[*ir.Axis]string{}, steps: mostSteps,
	}
	name := p.unused(formula.Name)
	axes, entries := p.entries(formula.Value)
	helpers := p.hoist(p.adopt(entries))
	var lines []string
	for _, h := range helpers {
		lines = append(lines, p.define(h.Name, h.Value.Axes, h.Value.Body))
	}
	lines = append(lines, p.define(name, axes, entries...))
	if p.steps <= 0 {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: the formula is too long to print", result.ErrLimit))
	}
	return lines, g.Err()
}

type printer struct {
	Options
	ctx     context.Context
	g       *ir.Graph
	prover  *prove.Prover
	counter *ir.Var             // its entries are their own indices
	indices map[*ir.Axis]string // the names of the axes in scope
	steps   int                 // left before the printer gives up
}

// spend counts one step, and reports whether to go on.
func (p *printer) spend() bool {
	if p.steps--; p.steps%4096 == 0 && p.ctx.Err() != nil {
		p.steps = 0
	}
	return p.steps > 0
}

func (p *printer) free(name string) bool {
	return name != "" && !p.Claimed[name]
}

// unused claims the name, lengthened if it is taken.
func (p *printer) unused(name string) string {
	for !p.free(name) {
		name += "_"
	}
	p.Claimed[name] = true
	return name
}

// bind names the axes until release is called, and returns their ranges.
func (p *printer) bind(axes []*ir.Axis) (ranges []string, release func()) {
	for _, axis := range axes {
		name := axis.Name
		for k := 0; !p.free(name); k++ {
			if name = fmt.Sprint("i", k); k < len(indexLetters) {
				name = indexLetters[k : k+1]
			}
		}
		p.Claimed[name], p.indices[axis] = true, name
		ranges = append(ranges, fmt.Sprintf("%s in 1..%d", name, axis.Len))
	}
	return ranges, func() {
		for _, axis := range axes {
			delete(p.Claimed, p.indices[axis])
			delete(p.indices, axis)
		}
	}
}

const indexLetters = "ijklmrs"

// entries splits a short last axis into its entries if the formula tells them
// apart by position, as the gradient of x[1]*x[2] does.
func (p *printer) entries(a ir.Array) ([]*ir.Axis, []*ir.Node) {
	const longestList = 12
	last := len(a.Axes) - 1
	if last < 0 || a.Axes[last].Len > longestList || p.ByEntry && last == 0 {
		return a.Axes, []*ir.Node{a.Body}
	}
	position, byPosition := p.g.Iota(a.Axes[last]), false
	ir.Walk(func(n *ir.Node) {
		byPosition = byPosition || n.Op == ir.OpEqual && n.Args[0].Op+n.Args[1].Op == ir.OpConst+ir.OpIota && slices.Contains(n.Args, position)
	}, a.Body)
	if !byPosition {
		return a.Axes, []*ir.Node{a.Body}
	}
	entries := make([]*ir.Node, a.Axes[last].Len)
	for k := range entries {
		entries[k] = p.g.Subst(a.Body, a.Axes[last:], []*ir.Node{p.g.Const(float64(k))})
	}
	return a.Axes[:last], entries
}

// define returns the statement that names one formula of the axes, or a list of them.
func (p *printer) define(name string, axes []*ir.Axis, entries ...*ir.Node) string {
	if len(entries) == 1 && !p.ByEntry {
		if whole, ok := p.show(entries[0], axes); ok && whole.array {
			return fmt.Sprintf("let %s = %s", name, whole.text)
		}
	}
	ranges, release := p.bind(axes)
	defer release()
	if len(axes) > 0 {
		name += "[" + strings.Join(ranges, ", ") + "]"
	}
	var items []string
	for _, n := range entries {
		items = append(items, p.entry(n).text)
	}
	const roomy = 70
	switch list := strings.Join(items, ", "); {
	case len(items) == 1:
		return fmt.Sprintf("let %s = %s", name, list)
	case len(list) <= roomy:
		return fmt.Sprintf("let %s = [%s]", name, list)
	}
	return fmt.Sprintf("let %s = [\n  %s]", name, strings.Join(items, ",\n  "))
}
