package lower_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file makes random valid games. Each formula comes as text and as plain Go
// loops, which owe nothing to this package or to ir.

// point gives values to arrays and to the indices in scope.
type point struct {
	arrays, given map[string][]float64
	index         map[string]int
	// tie is set if a comparison is so close that rounding could decide it.
	tie *bool
}

func (p point) with(name string, i int) point {
	p.index = maps.Clone(p.index)
	p.index[name] = i
	return p
}

// term is a scalar formula.
type term struct {
	text string
	at   func(point) float64
}

// whole is a formula of indices alone.
type whole struct {
	text string
	at   func(point) int
}

// vector is a formula with entries 1..n.
type vector struct {
	text string
	at   func(p point, k int) float64
}

type binding struct {
	name string
	n    int // it lies in 1..n
}

type generator struct {
	*rand.Rand
	lens   []int
	lines  []string
	arrays map[string][]float64
	scope  []binding
	work   int // how often the Go loops evaluate the formula being made
	names  int
}

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func list(data []float64) string { return strings.ReplaceAll(fmt.Sprint(data), " ", ", ") }

// draw returns new values for an array, and its text as a vector or a matrix.
func (g *generator) draw(name string, entry func() float64, shape ...int) string {
	rows := make([]string, shape[0])
	for r := range rows {
		row := make([]float64, slices.Concat(shape, []int{1})[1])
		for k := range row {
			row[k] = entry()
		}
		g.arrays[name] = append(g.arrays[name], row...)
		if rows[r] = list(row); len(shape) == 1 {
			rows[r] = fmt.Sprint(row[0])
		}
	}
	return "[" + strings.Join(rows, ", ") + "]"
}

func (g *generator) real() float64 { return 2*g.Float64() - 1 }

// data declares a param of real numbers, or if most is positive, of indices in 1..most.
func (g *generator) data(most int, shape ...int) string {
	name, entry := g.name("c"), g.real
	if most > 0 {
		entry = func() float64 { return float64(1 + g.IntN(most)) }
	}
	g.lines = append(g.lines, "param "+name+" = "+g.draw(name, entry, shape...))
	return name
}

// index returns a whole number that is always in 1..n.
func (g *generator) index(n int) whole {
	if len(g.scope) == 0 || g.IntN(8) == 0 {
		k := 1 + g.IntN(n)
		return whole{fmt.Sprint(k), func(point) int { return k }}
	}
	b := pick(g, g.scope...)
	switch choice := g.IntN(7); {
	case choice < 4 && b.n <= n:
		return whole{b.name, func(p point) int { return p.index[b.name] }}
	case choice == 4 && b.n <= n:
		return whole{fmt.Sprintf("(%d - %s)", n+1, b.name), func(p point) int { return n + 1 - p.index[b.name] }}
	case choice%2 == 1:
		return whole{fmt.Sprintf("(1 + %s %% %d)", b.name, n), func(p point) int { return 1 + p.index[b.name]%n }}
	}
	table := g.data(n, b.n)
	return whole{table + "[" + b.name + "]", func(p point) int { return int(p.arrays[table][p.index[b.name]-1]) }}
}

// test returns a condition on indices.
func (g *generator) test(about binding) (string, func(point) bool) {
	left := whole{about.name, func(p point) int { return p.index[about.name] }}
	n := about.n
	if g.IntN(3) == 0 {
		n = pick(g, g.lens...)
		table := g.data(n, about.n)
		left = whole{table + "[" + about.name + "]", func(p point) int { return int(p.arrays[table][p.index[about.name]-1]) }}
	}
	right, op := g.index(n), pick(g, "==", "==", "!=", "!=", "<", "<=", ">")
	text, holds := left.text+" "+op+" "+right.text, func(p point) bool {
		a, b := left.at(p), right.at(p)
		return map[string]bool{"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b}[op]
	}
	switch g.IntN(8) {
	case 0:
		other, also := g.test(about)
		return "(" + text + " or " + other + ")", func(p point) bool { return holds(p) || also(p) }
	case 1:
		other, also := g.test(about)
		return "(" + text + " and " + other + ")", func(p point) bool { return holds(p) && also(p) }
	}
	return text, holds
}

// binder returns a binder over part of 1..n, whose index is in scope until leave is called.
func (g *generator) binder(n int) (text string, each func(point, func(point)), leave func()) {
	j := binding{g.name("j"), n}
	lo, hi := whole{"1", func(point) int { return 1 }}, whole{fmt.Sprint(n), func(point) int { return n }}
	switch i := g.index(n); g.IntN(7) {
	case 0:
		hi = i
	case 1:
		lo = whole{i.text + "+1", func(p point) int { return i.at(p) + 1 }}
	case 2:
		lo = whole{"max(1, " + i.text + "-1)", func(p point) int { return max(1, i.at(p)-1) }}
		hi = whole{fmt.Sprintf("min(%d, %s+1)", n, i.text), func(p point) int { return min(n, i.at(p)+1) }}
	}
	text = j.name + " in " + lo.text + ".." + hi.text
	holds := func(point) bool { return true }
	if g.IntN(2) == 0 {
		var filter string
		filter, holds = g.test(j)
		text += " and " + filter
	}
	g.scope, g.work = append(g.scope, j), g.work*n
	return text, func(p point, visit func(point)) {
		for k := lo.at(p); k <= hi.at(p); k++ {
			if inner := p.with(j.name, k); holds(inner) {
				visit(inner)
			}
		}
	}, func() { g.scope, g.work = g.scope[:len(g.scope)-1], g.work/n }
}

// affordable reports whether the Go loops can run over n more positions.
func (g *generator) affordable(n int) bool { return g.work*n <= 3000 }

// Every function is finite, and keeps numbers near 1.
var smooth = []struct {
	format string
	f      func(float64) float64
}{
	{"sin(%s)", math.Sin}, {"cos(%s)", math.Cos}, {"tanh(%s)", math.Tanh}, {"atan(%s)", math.Atan}, {"abs(%s)", math.Abs},
	{"(-%s)", func(x float64) float64 { return -x }},
	{"(%s^2)", func(x float64) float64 { return x * x }},
	{"(sin(%s)^3)", func(x float64) float64 { return math.Pow(math.Sin(x), 3) }},
	{"exp(cos(%s))", func(x float64) float64 { return math.Exp(math.Cos(x)) }},
	{"log(1 + %s^2)", func(x float64) float64 { return math.Log(1 + x*x) }},
	{"log1p(%s^2)", func(x float64) float64 { return math.Log1p(x * x) }},
	{"sqrt(1 + %s^2)", func(x float64) float64 { return math.Sqrt(1 + x*x) }},
	{"(1/(2 + sin(%s)))", func(x float64) float64 { return 1 / (2 + math.Sin(x)) }},
	{"((2 + sin(%s))^0.7)", func(x float64) float64 { return math.Pow(2+math.Sin(x), 0.7) }},
	{"xlogx(2 + sin(%s))", func(x float64) float64 { return (2 + math.Sin(x)) * math.Log(2+math.Sin(x)) }},
	{"tan(sin(%s))", func(x float64) float64 { return math.Tan(math.Sin(x)) }},
	{"sigmoid(%s)", func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
	{"softplus(%s)", func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }},
	{"clip(%s, -0.3, 0.6)", func(x float64) float64 { return min(max(x, -0.3), 0.6) }},
}

var arithmetic = []struct {
	format string
	f      func(a, b float64) float64
}{
	{"(%s + %s)", func(a, b float64) float64 { return a + b }},
	{"(%s - %s)", func(a, b float64) float64 { return a - b }},
	{"(%s * %s)", func(a, b float64) float64 { return a * b }},
	{"(%s*%s)", func(a, b float64) float64 { return a * b }},
	{"(%s / (1 + %s^2))", func(a, b float64) float64 { return a / (1 + b*b) }},
	{"max(%s, %s)", math.Max},
	{"min(%s, %s)", math.Min},
}

var folds = []struct {
	format string // of a binder with its comma, or of nothing, and then the body
	entry  func(float64) float64
	first  float64
	fold   func(a, b float64) float64
	finish func(float64) float64
}{
	{"sum(%s%s)", nil, 0, func(a, b float64) float64 { return a + b }, nil},
	{"sum(%s %s)", nil, 0, func(a, b float64) float64 { return a + b }, nil},
	{"prod(%s1 + sin(%s)/4)", func(x float64) float64 { return 1 + math.Sin(x)/4 }, 1, func(a, b float64) float64 { return a * b }, nil},
	{"max(-2, max(%s%s))", nil, -2, math.Max, nil},
	{"min(2, min(%s%s))", nil, 2, math.Min, nil},
	{"norm(%s%s)", func(x float64) float64 { return x * x }, 0, func(a, b float64) float64 { return a + b }, math.Sqrt},
}

func orSame(f func(float64) float64, x float64) float64 {
	if f == nil {
		return x
	}
	return f(x)
}

func (g *generator) scalar(depth int) term {
	n := pick(g, g.lens...)
	switch choice := g.IntN(14); {
	case depth <= 0 || choice == 0:
		v, i := g.vector(depth-1, n), g.index(n)
		return term{v.text + "[" + i.text + "]", func(p point) float64 { return v.at(p, i.at(p)) }}
	case choice <= 2:
		a, f := g.scalar(depth-1), pick(g, smooth...)
		return term{fmt.Sprintf(f.format, a.text), func(p point) float64 { return f.f(a.at(p)) }}
	case choice <= 6 && g.affordable(n):
		return g.reduction(depth, n)
	case choice == 7:
		return g.conditional(depth)
	case choice == 8 && len(g.scope) > 0:
		i := pick(g, g.scope...)
		v := g.vector(depth-1, i.n)
		return term{fmt.Sprintf("(%[1]s > 1 ? %[2]s[%[1]s-1] : 0.5)", i.name, v.text), func(p point) float64 {
			if k := p.index[i.name]; k > 1 {
				return v.at(p, k-1)
			}
			return 0.5
		}}
	case choice == 9 && g.IntN(2) == 0:
		a := g.scalar(depth - 1)
		return term{"given(" + a.text + ")", func(p point) float64 { p.arrays = p.given; return a.at(p) }}
	case choice == 10 && g.IntN(2) == 0:
		return pick(g, term{"z", func(p point) float64 { return p.arrays["z"][0] }}, term{"0", func(point) float64 { return 0 }}, term{"2", func(point) float64 { return 2 }})
	}
	a, b, op := g.scalar(depth-1), g.scalar(depth-1-g.IntN(2)), pick(g, arithmetic...)
	return term{fmt.Sprintf(op.format, a.text, b.text), func(p point) float64 { return op.f(a.at(p), b.at(p)) }}
}

func (g *generator) conditional(depth int) term {
	yes, no := g.scalar(depth-1), pick(g, g.scalar, func(int) term { return term{"0", func(point) float64 { return 0 }} })(depth-1)
	if len(g.scope) > 0 && g.IntN(2) == 0 {
		text, holds := g.test(pick(g, g.scope...))
		return term{"(" + text + " ? " + yes.text + " : " + no.text + ")", func(p point) float64 {
			if holds(p) {
				return yes.at(p)
			}
			return no.at(p)
		}}
	}
	// The branch that is not taken is undefined.
	a := g.scalar(depth - 1)
	return term{fmt.Sprintf("(%[1]s > 0.1 ? log(%[1]s)*%[2]s : %[3]s)", a.text, yes.text, no.text), func(p point) float64 {
		x := a.at(p)
		if *p.tie = *p.tie || math.Abs(x-0.1) < 1e-9; x > 0.1 {
			return math.Log(x) * yes.at(p)
		}
		return no.at(p)
	}}
}

func (g *generator) reduction(depth, n int) term {
	r := pick(g, folds...)
	if g.IntN(3) == 0 {
		g.work *= n
		v := g.vector(depth-1, n)
		g.work /= n
		return term{fmt.Sprintf(r.format, "", v.text), func(p point) float64 {
			total := r.first
			for k := range n {
				total = r.fold(total, orSame(r.entry, v.at(p, k+1)))
			}
			return orSame(r.finish, total)
		}}
	}
	binder, each, leave := g.binder(n)
	body := g.scalar(depth - 1)
	leave()
	return term{fmt.Sprintf(r.format, binder+", ", body.text), func(p point) float64 {
		total := r.first
		each(p, func(p point) { total = r.fold(total, orSame(r.entry, body.at(p))) })
		return orSame(r.finish, total)
	}}
}

func (g *generator) vector(depth, n int) vector {
	switch choice := g.IntN(9); {
	case depth <= 0:
		return g.array(n)
	case choice == 0:
		a, f := g.vector(depth-1, n), pick(g, smooth...)
		return vector{fmt.Sprintf(f.format, a.text), func(p point, k int) float64 { return f.f(a.at(p, k)) }}
	case choice <= 2:
		return g.tabulated(depth, n)
	case choice <= 4 && g.affordable(slices.Max(g.lens)):
		return g.mixed(depth, n)
	case choice == 5 && n <= 3:
		var texts []string
		entries := make([]term, n)
		for k := range entries {
			entries[k] = g.scalar(depth - 1)
			texts = append(texts, entries[k].text)
		}
		return vector{"[" + strings.Join(texts, ", ") + "]", func(p point, k int) float64 { return entries[k-1].at(p) }}
	case choice == 6:
		a, b, op := g.vector(depth-1, n), g.scalar(depth-1), pick(g, arithmetic...)
		return vector{fmt.Sprintf(op.format, a.text, b.text), func(p point, k int) float64 { return op.f(a.at(p, k), b.at(p)) }}
	}
	a, b, op := g.vector(depth-1, n), g.vector(depth-1, n), pick(g, arithmetic...)
	return vector{fmt.Sprintf(op.format, a.text, b.text), func(p point, k int) float64 { return op.f(a.at(p, k), b.at(p, k)) }}
}

// tabulated returns a vector that is given entry by entry, by vec or by a let.
func (g *generator) tabulated(depth, n int) vector {
	j, outer, named := binding{g.name("j"), n}, g.scope, g.IntN(2) == 0
	if g.scope = append(slices.Clone(outer), j); named {
		g.scope = []binding{j}
	}
	body := g.scalar(depth - 1)
	g.scope = outer
	text := fmt.Sprintf("vec(%s in 1..%d, %s)", j.name, n, body.text)
	if named {
		text = g.name("w")
		g.lines = append(g.lines, fmt.Sprintf("let %s[%s in 1..%d] = %s", text, j.name, n, body.text))
	}
	return vector{text, func(p point, k int) float64 { return body.at(p.with(j.name, k)) }}
}

// mixed returns a vector whose entries each depend on several of another's.
func (g *generator) mixed(depth, n int) vector {
	choice, m := g.IntN(4), n
	if choice >= 2 {
		m = pick(g, g.lens...)
	}
	g.work *= m
	v := g.vector(depth-1, m)
	g.work /= m
	sum := func(last int, f func(j int) float64) (total float64) {
		for j := range last {
			total += f(j + 1)
		}
		return total
	}
	switch choice {
	case 0:
		return vector{"cumsum(" + v.text + ")", func(p point, k int) float64 { return sum(k, func(j int) float64 { return v.at(p, j) }) }}
	case 1:
		return vector{"softmax(" + v.text + ")", func(p point, k int) float64 {
			own := v.at(p, k)
			return 1 / sum(n, func(j int) float64 { return math.Exp(v.at(p, j) - own) })
		}}
	case 2:
		a := g.data(0, n, m)
		return vector{"(" + a + " @ " + v.text + ")", func(p point, k int) float64 {
			return sum(m, func(j int) float64 { return p.arrays[a][(k-1)*m+j-1] * v.at(p, j) })
		}}
	}
	a := "b"
	if m != g.lens[0] || n != g.lens[1] {
		a = g.data(0, m, n)
	}
	return vector{"(" + v.text + " @ " + a + ")", func(p point, k int) float64 {
		return sum(m, func(j int) float64 { return p.arrays[a][(j-1)*n+k-1] * v.at(p, j) })
	}}
}

// array returns an action, a row or column of one, or data.
func (g *generator) array(n int) vector {
	named := func(name string) vector {
		return vector{name, func(p point, k int) float64 { return p.arrays[name][k-1] }}
	}
	members, width := g.lens[0], g.lens[1]
	var choices []vector
	if n == members {
		r := g.index(width)
		choices = append(choices, named("x"), named("x"), vector{"b[:, " + r.text + "]", func(p point, k int) float64 { return p.arrays["b"][(k-1)*width+r.at(p)-1] }})
	}
	if n == width {
		i := g.index(members)
		choices = append(choices, named("y"), vector{"b[" + i.text + "]", func(p point, k int) float64 { return p.arrays["b"][(i.at(p)-1)*width+k-1] }})
	}
	if n == g.lens[2] {
		choices = append(choices, named("f"))
	}
	if len(choices) == 0 || g.IntN(6) == 0 {
		return named(g.data(0, n))
	}
	return pick(g, choices...)
}

// randomGame is a script, with its start and each player's loss in Go.
type randomGame struct {
	script string
	arrays map[string][]float64
	losses map[string]term // of the index i
	owners map[string]func(entry int) int
}

// generate returns a game of a family with two variables, a player with a vector
// and a scalar, and a family whose members differ in size.
func generate(seed uint64) randomGame {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), arrays: map[string][]float64{}}
	n, d, m := pick(g, 1, 2, 3, 4, 5, 9, 17, 70), pick(g, 1, 2, 3, 3, 8, 13), pick(g, 2, 3, 5, 9, 33)
	g.lens = []int{n, d, m}
	groups := 1 + g.IntN(min(m, 4))
	pair := make([]float64, m)
	for k, e := range g.Perm(m) {
		pair[e] = float64(1 + k%groups)
	}
	g.arrays["z"] = []float64{g.real()}
	g.lines = []string{
		fmt.Sprintf("player firm[i in 1..%d]: x in reals, b in reals^%d", n, d),
		fmt.Sprintf("player solo: y in reals^%d, z in reals", d),
		fmt.Sprintf("player od[i in 1..%d]: f by %s in [-inf, inf]", groups, list(pair)),
		fmt.Sprintf("start x = %s, b = %s, y = %s, f = %s, z = %v",
			g.draw("x", g.real, n), g.draw("b", g.real, n, d), g.draw("y", g.real, d), g.draw("f", g.real, m), g.arrays["z"][0]),
	}
	game := randomGame{arrays: g.arrays, losses: map[string]term{}, owners: map[string]func(int) int{
		"x": func(k int) int { return k }, "b": func(k int) int { return k / d }, "f": func(k int) int { return int(pair[k]) - 1 },
		"y": func(int) int { return 0 }, "z": func(int) int { return 0 },
	}}
	for _, p := range []binding{{"firm[i]", n}, {"solo", 0}, {"od[i]", groups}} {
		if g.scope, g.work = nil, 4; p.n > 0 {
			g.scope = []binding{{"i", p.n}}
		}
		loss := g.scalar(1 + g.IntN(5))
		game.losses[strings.TrimSuffix(p.name, "[i]")] = loss
		g.lines = append(g.lines, "loss "+p.name+" = "+loss.text)
	}
	game.script = strings.Join(g.lines, "\n")
	return game
}
