package help

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/docs"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/language.md")

// Scripts gives each topic's example to the test that runs them, which must be
// outside this package to import the interpreter.
func Scripts() map[string]string {
	examples := map[string]string{}
	for _, t := range topics() {
		if t.example != "" {
			examples[string(t.group)+"/"+t.names[0]] = t.example
		}
	}
	return examples
}

func TestEveryStatementAndSetHasATopic(t *testing.T) {
	for group, want := range map[Group][]string{Statement: syntax.Keywords(), Set: syntax.SetNames()} {
		if got := slices.Sorted(slices.Values(Names(group))); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", group, got, want)
		}
	}
}

func TestLookup(t *testing.T) {
	for subject, want := range map[string]string{
		"":         "help NAME explains one",
		"payoff":   "  payoff FAMILY[i] = e",
		"(optda)":  "learn all with optda",
		"Simplex":  "  simplex(d, total)",
		"og":       `optmd with geometry = "euclid"`,
		"regret":   "regret (statistics)",
		"@":        "the matrix or inner product",
		"cycling":  "no longer approaching",
		"learners": "\nftl  ",
	} {
		if got, err := Lookup(subject); err != nil || !strings.Contains(got, want) {
			t.Errorf("help %s lacks %q: %v\n%s", subject, want, err, got)
		}
	}
	if _, err := Lookup("simplx"); err == nil || err.Hint != "did you mean simplex?" {
		t.Errorf("help simplx: got %#v", err)
	}
}

func TestReferenceTablesAreCurrent(t *testing.T) {
	written, _, _ := strings.Cut(docs.Language, generatedMark)
	want := written + generatedMark + tables()
	if *update {
		if err := os.WriteFile("../../docs/language.md", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if docs.Language != want {
		t.Error("docs/language.md is out of date: run go test ./internal/help -update")
	}
}

func tables() string {
	var b strings.Builder
	cell := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "_", `\_`).Replace
	b.WriteString("\n## Functions\n")
	group := ""
	for _, f := range lower.Functions() {
		if f.Group != group {
			group = f.Group
			fmt.Fprintf(&b, "\n### %s\n\n| | meaning | example |\n|---|---|---|\n", group)
		}
		fmt.Fprintf(&b, "| `%s` | %s | `%s` |\n", f.Usage, cell(f.Help), f.Example)
	}
	b.WriteString("\n## Learners\n\n| | |\n|---|---|\n")
	for _, t := range builtinLearners() {
		fmt.Fprintf(&b, "| `%s` | %s |\n", t.row[0], cell(t.row[1]))
	}
	return b.String()
}
