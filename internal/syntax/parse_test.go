package syntax

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gamesh/gamesh/result"
)

var testLimits result.Limits

// dump writes a tree without its spans, leaving out what is absent.
func dump(node any) string {
	switch n := node.(type) {
	case *Name:
		return n.Name
	case *Number:
		return fmt.Sprint(n.Value)
	case *String:
		return fmt.Sprintf("%q", n.Value)
	case Term:
		return map[bool]string{true: "minus "}[n.Minus] + dump(n.X)
	case nil:
		return ":"
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Slice:
		for k := range v.Len() {
			parts = append(parts, dump(v.Index(k).Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch {
			case field.Anonymous || value.IsZero():
			case value.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, dump(value.Interface()))
			}
		}
		return v.Type().Name() + "(" + strings.Join(parts, " ") + ")"
	default:
		return fmt.Sprint(node)
	}
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"-x^2":                 "Unary(- Binary(^ x 2))",
		"-2^2":                 "Unary(- Binary(^ 2 2))",
		"2**-1":                "Binary(^ 2 -1)",
		"x^2^3":                "Binary(^ x Binary(^ 2 3))",
		"x @ A * y % 2":        "Binary(% Binary(* Binary(@ x A) y) 2)",
		"a - b + c*d":          "Sum([a, minus b, Binary(* c d)])",
		"(a - b) - (c - d)":    "Sum([Sum([a, minus b]), minus Sum([c, minus d])])",
		"a - (b) - f(c) - d":   "Sum([a, minus b, minus Call(f [c]), minus d])",
		"1..n-1":               "Range(1 Sum([n, minus 1]))",
		"0 <= x < 1":           "Comparison([<=, <] [0, x, 1])",
		"(a < b) == (c < d)":   "Comparison([==] [Comparison([<] [a, b]), Comparison([<] [c, d])])",
		"not (a) or b and c":   "Binary(or Unary(not a) Binary(and b c))",
		"a ?.5:b ? 1 : 2":      "Conditional(a 0.5 Conditional(b 1 2))",
		"A[:, 2]":              "Index(A [:, 2])",
		"A[:][2]":              "Index(Index(A [:]) [2])",
		"x[nb[i, k], f(a, b)]": "Index(x [Index(nb [i, k]), Call(f [a, b])])",
		"x[c ? 1 : 2]":         "Index(x [Conditional(c 1 2)])",
		"[1, 2][2]":            "Index(Array([1, 2]) [2])",
		"[[1, -2,], [-a, +3]]": "Array([Array([1, -2]), Array([Unary(- a), 3])])",
		"[1 - 2, 1-2]":         "Array([Sum([1, minus 2]), Sum([1, minus 2])])",
		"3 × η − 1 ≤ 1e−2":     "Comparison([<=] [Sum([Binary(* 3 η), minus 1]), 0.01])",
		"[1_000, 5., 010]":     "Array([1000, 5, 10])",
		"9223372036854775808":  "9.223372036854776e+18",
		"nil*contains(let)":    "Binary(* nil Call(contains [let]))",
		"e\u0301 +\u00a0true":  "Sum([é, Bool(Value)])",
		`"C:\new\"q\""`:        `"C:\\new\"q\""`,

		"sum(i in a, j in b and j != i and c, e)": "Comprehension(sum [Binder(i a), Binder(j b Binary(and Comparison([!=] [j, i]) c))] e)",
	} {
		e, err := ParseExpr(t.Context(), "f", text, testLimits)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := dump(e); got != want || e.Source() != text {
			t.Errorf("%s:\n got %s, from %s\nwant %s", text, got, e.Source(), want)
		}
	}
}

var statementCases = map[string]string{
	"param A[i in a, j in b] = 1":                      "Param(A [Binder(i a), Binder(j b)] 1)",
	"let f(a, b) =\n a":                                "Let(f [a, b] a)",
	"player q[i in a, j in b] in [0, 1]^d":             "Player(q Binder(i a) [Variable(q [Binder(j b)] ActionSet(d [0, 1]))])",
	"player f: q in reals,\n s[p in a] in ball(2, 1)":  "Player(f [Variable(q ActionSet([:, :])), Variable(s [Binder(p a)] ActionSet(ball 2 [1, :]))])",
	"player o[k in a]: f by p in simplex(total = d)":   "Player(o Binder(k a) [Variable(f p ActionSet(simplex [d]))])",
	"payoff q[i] = 1":                                  "Loss(Payoff q i 1)",
	"loss(x), 2":                                       "Print([Call(loss [x]), 2])",
	"-x":                                               "Print([Unary(- x)])",
	"constraint c[k in a]: 0 <= e <= 1":                "Constraint(c [Binder(k a)] Comparison([<=, <=] [0, e, 1]))",
	"start x = 4, q[i in a] = i":                       "Start([Assignment(x 4), Assignment(q Comprehension(vec [Binder(i a)] i))])",
	"learn all with og(eta = 1)":                       "Learn(LearnerCall(og [Assignment(eta 1)]))",
	"learn x, q[1..3] with og":                         "Learn([Target(x), Target(q Range(1 3))] LearnerCall(og))",
	"learner m(a, b = 1) { play x1 }":                  "Learner(m [Assignment(a), Assignment(b 1)] [Step(play x1)])",
	"learner m {\nstate a = 1, b = 2 # c\n\nplay a\n}": "Learner(m [Step(state a 1), Step(state b 2), Step(play a)])",
	"run":                             "Run(Converged)",
	"run 10 until converged":          "Run(10 Converged)",
	"continue until gap < 1":          "Run(Continue Comparison([<] [gap, 1]))",
	"compare x with a, b run T":       "Compare([Target(x)] [LearnerCall(a), LearnerCall(b)] Run(T))",
	"sweep a in v, b in w solve":      "Sweep([Binder(a v), Binder(b w)] Solve())",
	"sweep a in v run report q":       "Sweep([Binder(a v)] Run(Converged) [q])",
	"sweep a in v compare b report q": "Sweep([Binder(a v)] Compare([LearnerCall(b)] Run(Converged)) [q])",
	`plot y against x logy to "a"`:    `Plot([y] x "a" LogY)`,
	`save to, x every 2 to "a"`:       `Save([to, x] 2 "a")`,
	`save to "a.game"`:                `SaveGame("a.game")`,
	"show grad x":                     "Show(x)",
	"help ?:":                         "Help(?:)",
}

func TestStatements(t *testing.T) {
	for text, want := range statementCases {
		stmts, err := Parse(t.Context(), "f", "# first\n"+text+" # last", testLimits)
		if err != nil || len(stmts) != 1 {
			t.Errorf("%s: %d statements, %v", text, len(stmts), err)
		} else if got := dump(stmts[0]); got != want || stmts[0].Source() != text {
			t.Errorf("%s:\n got %s, from %s\nwant %s", text, got, stmts[0].Source(), want)
		}
	}
}

// Each of these has a meaning in expr, or in some other language. The mark §
// stands where the error must point.
func TestRefusals(t *testing.T) {
	for _, marked := range []string{
		"n §// 2", "[1 §-2]", "[[1] §[2]]", "[1, 2\n§-3]", "§not a < b", "§not a + b", "x[1§:3]", "x[§:3]", "2§x", "x§'",
		"1§...3", "a ? §: b", "a §| f()", "a§; b", "x§.y", "f(x)§(y)", "a < b §== c", "a != b §!= c", "1..2§..3", "§1e999",
		"(x §in a)", "sum(j in a and b §or c, 1)", "sum(j in a, §j in b, 1)", "§sum(j in a)", "A[1,§]", "x§ᵀ", "(a ? b§)",
		"player x in [0, inf§)", "player x in §simplex", "player x in ball(1, 2, 3, §4)", "constraint c: x §< 1",
		"let a = 1\n§+ 2", "let a = 1\n  §-b", "let a = 1 §+\nrun 5", "learner §m { state a = 1 }", `save x to §"a.game"`,
	} {
		before, after, _ := strings.Cut(marked, "§")
		lines := strings.Split(before, "\n")
		_, err := Parse(t.Context(), "f", before+after, testLimits)
		fault, ok := errors.AsType[*result.Error](err)
		if !ok || fault.Pos.Line != len(lines) || fault.Pos.Column != len([]rune(lines[len(lines)-1]))+1 || errors.Is(err, ErrIncomplete) {
			t.Errorf("%s: got %v", marked, err)
		}
	}
}

func TestIncomplete(t *testing.T) {
	for _, text := range []string{"let a = (1", "let a = 1 + # more", "print 1,", "param A =\n[[1],", "player f:", "learner m {\nplay x1\n"} {
		if _, err := Parse(t.Context(), "f", text, testLimits); !errors.Is(err, ErrIncomplete) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestTextIsOneLine(t *testing.T) {
	e, err := ParseExpr(t.Context(), "f", "f(\"#\", # why\n   b)  +\n c", testLimits)
	if want := `f("#", b)  + c`; err != nil || e.Text() != want {
		t.Errorf("got %q, %v; want %q", e.Text(), err, want)
	}
}

func TestEncodings(t *testing.T) {
	comment := "# " + strings.Repeat("größer ", 40)
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		text := comment + ending + "param η = " + strings.Repeat("η+", 100) + "λ"
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, encoded := range []string{text, "\ufeff" + text, little, big, "#\xe9" + text} {
			stmts, err := Parse(t.Context(), "f", encoded, testLimits)
			if err != nil {
				t.Fatal(err)
			}
			last := stmts[0].(*Param).Value.(*Sum).Terms[100].X
			if last.Text() != "λ" || last.Pos().String() != "f:2:211" {
				t.Errorf("%q is at %v", last.Text(), last.Pos())
			}
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for _, around := range [][2]string{{"(", ")"}, {"[", "]"}, {"f(", ")"}, {"1+2*(", ")"}, {"-", ""}, {"x^", ""}, {"", "*x"}, {"", "[1]"}, {"a?b:", ""}} {
		for depth, want := range map[int]error{999: nil, 1001: result.ErrLimit, 50_000: result.ErrLimit} {
			text := strings.Repeat(around[0], depth) + "x" + strings.Repeat(around[1], depth)
			if _, err := ParseExpr(t.Context(), "f", text, testLimits); !errors.Is(err, want) {
				t.Errorf("%q %d deep: got %v", around, depth, err)
			}
		}
	}
}

func TestSizeLimit(t *testing.T) {
	for size, want := range map[int]error{7: nil, 6: result.ErrLimit} {
		if _, err := Parse(t.Context(), "f", "print 1", result.Limits{ScriptBytes: size}); !errors.Is(err, want) {
			t.Errorf("limit %d: got %v", size, err)
		}
	}
}

func TestNodeLimit(t *testing.T) {
	for nodes, want := range map[int]error{5: nil, 4: result.ErrLimit} {
		if _, err := Parse(t.Context(), "f", "print (a + b) @ [1, 2, 3]", result.Limits{Nodes: nodes}); !errors.Is(err, want) {
			t.Errorf("limit %d: got %v", nodes, err)
		}
	}
}

func TestLongSumIsFlat(t *testing.T) {
	text := "x" + strings.Repeat("-x", 100_000)
	e, err := ParseExpr(t.Context(), "f", text, result.Limits{Depth: 1})
	if err != nil || len(e.(*Sum).Terms) != 100_001 {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ParseExpr(ctx, "f", text, testLimits); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

// FuzzParse checks that an error has a place, and that the source and the text
// of any statement or printed expression parse back to the same tree.
func FuzzParse(f *testing.F) {
	for text := range statementCases {
		f.Add(text)
	}
	f.Add(`print not (a) ? -x^2 : sum(j in 1..n and j != i, A[:, j] @ [1, -2.5e3]) + ("s") < 1`)
	f.Fuzz(func(t *testing.T, text string) {
		stmts, err := Parse(t.Context(), "f", text, testLimits)
		if fault, ok := errors.AsType[*result.Error](err); err != nil && (!ok || fault.Pos.Column < 1 || strings.Contains(fault.Message, "%!")) {
			t.Fatalf("bad error: %v", err)
		}
		for _, s := range stmts {
			again, err := Parse(t.Context(), "f", s.Source(), testLimits)
			if err != nil || len(again) != 1 || dump(again[0]) != dump(s) {
				t.Fatalf("%q does not parse back: %v", s.Source(), err)
			}
			if p, ok := s.(*Print); ok {
				parsesBack(t, p.Values)
			}
		}
	})
}

func parsesBack(t *testing.T, all []Expr) {
	for _, e := range all {
		again, err := ParseExpr(t.Context(), "f", e.Text(), testLimits)
		if err != nil || dump(again) != dump(e) {
			t.Fatalf("%q does not parse back: %v", e.Text(), err)
		}
		parsesBack(t, Children(e))
	}
}

func BenchmarkParse(b *testing.B) {
	row := "[" + strings.Repeat("-0.123456,", 1000) + "],\n"
	for name, text := range map[string]string{
		"matrix":     "param A = [" + strings.Repeat(row, 1000) + "]",
		"sum":        "let s = 0" + strings.Repeat(" + 2*x[1]", 200_000),
		"statements": strings.Repeat("loss q[i] = q[i]*(a - sum(q))\n", 50_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Parse(b.Context(), "f", text, testLimits); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
