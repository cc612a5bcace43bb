package lower

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gamesh/gamesh/internal/sets"
	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// errUndefined is the cause of an error that one more definition could cure.
var errUndefined = errors.New("undefined name")

// errorAt returns an error at a node, or nowhere if that is nil.
func errorAt(at syntax.Node, format string, args ...any) *result.Error {
	var pos result.Position
	if at != nil {
		pos = at.Pos()
	}
	return result.Errorf(pos, format, args...)
}

// limitAt returns the error for passing a limit.
func limitAt(at syntax.Node, limit string, most int, format string, args ...any) *result.Error {
	return errorAt(at, "%s is past the limit of %d %s", fmt.Sprintf(format, args...), most, limit).Because(result.ErrLimit)
}

// must raises another package's error, at a node unless it has a place already.
func must(at syntax.Node, err error) {
	if err == nil {
		return
	}
	placed := errorAt(at, "%v", err).Because(err)
	if own, ok := errors.AsType[*result.Error](err); ok {
		if own.Pos.Line > 0 {
			panic(own)
		}
		placed.Hint = own.Hint
	}
	panic(placed)
}

// quote returns a node as written, cut short if it is long.
func quote(n syntax.Node) string {
	const longest = 40
	text := n.Text()
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*s...", longest-3, text)
	}
	return text
}

// describe names a shape.
func describe(shape []int) string {
	switch len(shape) {
	case 0:
		return "a number"
	case 1:
		return fmt.Sprintf("a vector of %d", shape[0])
	case 2:
		return "a " + wording.Shape(shape) + " matrix"
	}
	return "a " + wording.Shape(shape) + " array"
}

// suggesting adds the candidate nearest to a misspelt name as the error's hint.
func suggesting(err *result.Error, name string, candidates []string) *result.Error {
	err.Hint = spell.Hint(name, candidates, err.Hint)
	return err
}

func (d *Defs) userNames() []string {
	return d.named(KindParam, KindLet, KindFunction, KindPlayer, KindVariable, KindConstraint)
}

// unknown returns the error for a name that means nothing.
func (c *compiler) unknown(name *syntax.Name, called bool) *result.Error {
	var own, builtIn []string
	for l := c.frame.locals; l != nil && !called; l = l.outer {
		own = append(own, l.name)
	}
	for _, b := range builtins() {
		if called == (b.most > 0) || b.least == 0 {
			builtIn = append(builtIn, b.Name)
		}
	}
	err := errorAt(name, "unknown name %s", name.Name).Because(errUndefined)
	if called {
		err.Message = "unknown function " + name.Name
		own = c.named(KindFunction)
	} else {
		own = append(own, c.userNames()...)
	}
	if _, isStatus := result.ParseStatus(name.Name); isStatus {
		return err.Hintf("a status is written in quotes: status == %q", name.Name)
	}
	if hint := foreignHint(name.Name); hint != "" {
		return err.Hintf("%s", hint)
	}
	if product := c.juxtaposed(name.Name); product != "" && !called {
		return err.Hintf("did you mean %s?", product)
	}
	if len(name.Name) == 1 && strings.Contains("ijk", name.Name) {
		err = err.Hintf("an index is named where it is bound: loss q[%[1]s] = ..., or sum(%[1]s in 1..n, ...)", name.Name)
	}
	return suggesting(err, name.Name, append(own, builtIn...))
}

// juxtaposed returns what a name may mean if it is known ones run together, as
// on paper: q[i] for q_i, x[1] for x1, and x*y for xy.
func (c *compiler) juxtaposed(name string) string {
	known := func(name string) bool { return c.frame.find(name) != nil || c.Defines(name) }
	const longest = 24
	for k := range name[:min(len(name), longest)] {
		head, tail := name[:k], strings.TrimPrefix(name[k:], "_")
		index := c.frame.find(tail)
		letters := utf8.RuneCountInString(head) == 1 || name[k] == '_' // a longer word is more likely misspelt
		switch {
		case !letters || !known(head) || tail == "":
		case index != nil && index.axis != nil, strings.Trim(tail, "0123456789") == "":
			return head + "[" + tail + "]"
		case known(tail) && utf8.RuneCountInString(tail) == 1:
			return head + "*" + tail
		}
	}
	return ""
}

// foreignHint says how to write what another language calls by that name.
func foreignHint(name string) string {
	if _, ok := sets.Named(name); ok || name == "reals" {
		return "a set belongs in a declaration: player x in simplex(3)"
	}
	for _, row := range [...]struct{ names, hint string }{
		{"ln", "the natural logarithm is log(x)"},
		{"log2 log10", "write log(x)/log(2) or log(x)/log(10)"},
		{"pow power square", "a power is written x^p"},
		{"mod rem fmod", "the remainder is written a % b"},
		{"e", "define it, or for Euler's number write exp(1)"},
		{"Inf Infinity infty", "infinity is written inf"},
		{"π", "write pi, or define π with param π = pi"},
		{"True False TRUE FALSE", "write true or false"},
		{"length size numel shape nrow ncol", "write len(x), or len(A, 2) for the number of columns"},
		{"end", "the last entry of x is x[len(x)]"},
		{"range arange seq", "a range is written 1..n, and includes both ends"},
		{"maximum fmax pmax amax", "write max(x) for the largest entry, or max(a, b) entry by entry"},
		{"minimum fmin pmin amin", "write min(x) for the least entry, or min(a, b) entry by entry"},
		{"relu pos", "write max(x, 0)"},
		{"clamp", "write clip(x, lo, hi)"},
		{"if ifelse where", "a choice is written condition ? a : b"},
		{"rand random runif", "write uniform(0, 1), or uniform(0, 1, n) for a vector"},
		{"randn rnorm gauss", "write normal(0, 1), or normal(0, 1, n) for a vector"},
		{"matmul mtimes inner", "the matrix or inner product is written A @ y"},
		{"array matrix list", "an array is written [1, 2], [[1, 2], [3, 4]] or vec(i in 1..n, ...)"},
		{"fill full repmat rep", "write c*ones(n), or vec(i in 1..n, c)"},
		{"inv pinv det", "there is no matrix inverse or determinant; compute it elsewhere and read it in"},
		{"disp println printf display", "write print x"},
		{"float double", "every number is a float already, and infinity is written inf"},
		{"T", "define it with param T = ...; the round is t, and a transpose is transpose(A)"},
		{"convergence", "write run until converged"},
		{"identity", "the identity matrix is eye(n)"},
		{"round int", "write floor(x + 0.5) to round, or floor(x) to round down"},
		{"average", "write mean(x) for the mean of the entries, or avg(x) for the average over a run"},
		{"gradient diff derivative", "grad(x) is the gradient of the loss of x's owner"},
		{"readcsv read_csv csvread loadtxt readmatrix load", `write read("file.csv")`},
		{"project prox dualnorm x1", "it has its built-in meaning only inside a learner block"},
	} {
		if strings.Contains(" "+row.names+" ", " "+name+" ") {
			return row.hint
		}
	}
	return ""
}
