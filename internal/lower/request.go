package lower

import (
	"context"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// levelsPerDepth is how many levels of operations a formula may have for each
// level of nesting or inlining that the limits allow.
const levelsPerDepth = 100

// request is one call of the API. Its methods panic with a *result.Error.
type request struct {
	*Defs
	ctx    context.Context
	trail  []key // the definitions being expanded, outermost first
	levels int   // expressions being lowered, one inside another
}

// work runs f and returns the error that it raises.
func (d *Defs) work(ctx context.Context, f func(*request)) error {
	return catch(func() { f(&request{Defs: d, ctx: ctx}) })
}

func catch(f func()) (err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case *result.Error:
			err = raised
		default:
			panic(raised)
		}
	}()
	f()
	return nil
}

// enter notes that a definition is being expanded, until leave is called.
func (s *request) enter(k key, at syntax.Node) (leave func()) {
	if first := slices.Index(s.trail, k); first >= 0 {
		panic(s.cycle(at, append(s.trail[first:], k)))
	}
	if len(s.trail) >= s.opt.Limits.Depth {
		panic(s.tooDeep(at))
	}
	s.trail = append(s.trail, k)
	return func() { s.trail = s.trail[:len(s.trail)-1] }
}

func (s *request) tooDeep(at syntax.Node) *result.Error {
	return limitAt(at, "levels of inlining depth", s.opt.Limits.Depth, "this chain of definitions")
}

func (d *Defs) cycle(at syntax.Node, path []key) *result.Error {
	const mostShown = 8
	var labels []string
	for _, k := range path {
		labels = append(labels, k.label())
	}
	if len(labels) > mostShown {
		labels = slices.Replace(labels, mostShown-2, len(labels)-1, "...")
	}
	err := errorAt(at, "%s is defined in a cycle: %s", labels[0], strings.Join(labels, " → "))
	switch {
	case path[0].space != names || d.defs[path[0]].acts():
	case d.kindOf(path[0].name) == KindFunction:
		err = err.Hintf("a function cannot call itself; sum, prod and cumsum cover most recurrences")
	case len(path) == 2:
		err = err.Hintf("a definition is a formula, not an assignment; keep %s = ... stores a value computed from the old one", labels[0])
	}
	return err
}

// label returns what messages call a definition.
func (k key) label() string {
	switch k.space {
	case losses:
		return "loss(" + k.name + ")"
	case starts:
		return "the start of " + k.name
	}
	return k.name
}

// tooLarge returns an error if an array of that shape would pass the limit.
func (d *Defs) tooLarge(at syntax.Node, shape []int) *result.Error {
	if most := d.opt.Limits.ArrayElements; ir.Size(shape) > most {
		return limitAt(at, "array elements", most, "%s", describe(shape))
	}
	return nil
}

// makeRoom returns an error if that many more elements would pass the limit,
// even after forgetting params that nothing has asked for since the last change.
func (d *Defs) makeRoom(at syntax.Node, elements int) *result.Error {
	most := d.opt.Limits.TotalElements
	if d.held+elements > most {
		for k, p := range d.params {
			if p.planned != d.epoch {
				d.forget(k)
			}
		}
	}
	if d.held+elements > most {
		return limitAt(at, "array elements in all", most, "a total of %d", d.held+elements)
	}
	return nil
}
