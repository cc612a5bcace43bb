package lang_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamesh/gamesh/docs"
	"github.com/gamesh/gamesh/internal/help"
	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

// FuzzExec runs any text under small limits. It must end in results that can be
// shown, or in an error that has a place; never in a panic.
//
// Changing bytes seldom gets past the parser, so a nonzero seed first makes a few
// changes that do.
func FuzzExec(f *testing.F) {
	var lines []string
	for _, block := range strings.Split(docs.Language, "```game\n")[1:] {
		script, _, _ := strings.Cut(block, "```")
		f.Add(script, uint64(0))
		lines = slices.AppendSeq(lines, strings.Lines(script))
	}
	m := mutator{lines: lines, functions: help.Names(help.Function, help.Statistic), learners: help.Names(help.Learner)}
	f.Fuzz(func(t *testing.T, script string, seed uint64) {
		if seed != 0 {
			script = m.mutate(script, rand.New(rand.NewPCG(seed, 0)))
		}
		execSafely(t, script)
	})
}

func execSafely(t *testing.T, script string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	in := lang.New(lang.Options{
		Limits: result.Limits{ScriptBytes: 1 << 12, Depth: 50, Nodes: 1e4, ArrayElements: 1e4, TotalElements: 1e5, SweepRows: 20, Work: 1e6},
		OnResult: func(r result.Result) error {
			return errors.Join(report.Text(io.Discard, r, report.Style{}), report.JSON(io.Discard, r))
		},
	})
	_, err := in.Exec(ctx, "fuzz.game", script)
	if crash, ok := errors.AsType[*result.PanicError](err); ok {
		t.Fatalf("%s\n%v\n%s", script, crash, crash.Stack)
	}
	if fault, ok := errors.AsType[*result.Error](err); err != nil && (!ok || fault.Pos.Line == 0) {
		t.Fatalf("%s\nan error without a place: %v", script, err)
	}
}

// A mutator changes a script in ways that mostly keep its syntax right.
type mutator struct{ lines, functions, learners []string }

var (
	fuzzWord    = regexp.MustCompile(`[\pL_]\w*\(?|\d+(\.\d+)?(e-?\d+)?|[-+*/^@%]`)
	fuzzSigns   = strings.Fields("+ - * / ^ @ % < == ..")
	fuzzOddness = strings.Fields(`0 1 2 (-1) 0.5 1e18 1e308 1e-320 inf (-inf) (0/0) [] [[]] [1] [1,2] [[1,2],[3,4]] (1..0) (1..3) "a" true t x y q i g gap status`)
)

func (m mutator) mutate(script string, random *rand.Rand) string {
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	for range 1 + random.IntN(3) {
		words := fuzzWord.FindAllStringIndex(script, -1)
		if len(words) == 0 || random.IntN(4) == 0 {
			script += pick(m.lines)
			continue
		}
		at := words[random.IntN(len(words))]
		word := script[at[0]:at[1]]
		switch name := strings.TrimSuffix(word, "("); {
		case at[0] == 0 || script[at[0]-1] == '\n' || slices.Contains([]string{"in", "with"}, word):
			word = pick(m.lines) + word
		case slices.Contains(fuzzSigns, word):
			word = pick(fuzzSigns)
		case slices.Contains(m.learners, name):
			word = pick(m.learners) + word[len(name):]
		case name != word:
			word = pick(m.functions) + "("
		default:
			word = strings.NewReplacer("W", word, "F", pick(m.functions), "O", pick(fuzzOddness), "S", pick(fuzzSigns)).
				Replace(pick([]string{"O", "O", "F(W)", "F(W, O)", "F(j in 1..2, W)", "F(j in O, W*j)", "(W S O)", "(W)[O]", "[W, W]", "(W > O ? W : O)"}))
		}
		script = script[:at[0]] + word + script[at[1]:]
	}
	return script
}
