package docs_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/internal/figure"
	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

var project = os.DirFS("..")

// block is a fenced block of a page.
type block struct {
	language, text string
	place          string // "page:line"
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func blocks(t *testing.T) []block {
	pages, err := fs.Glob(project, "docs/*.md")
	must(t, err)
	readme, err := fs.Glob(project, "*.md")
	must(t, err)
	var all []block
	for _, page := range append(pages, readme...) {
		text := read(t, page)
		for _, m := range fence.FindAllStringSubmatchIndex(text, -1) {
			line := strings.Count(text[:m[0]], "\n") + 1
			all = append(all, block{text[m[2]:m[3]], text[m[4]:m[5]], fmt.Sprintf("%s:%d", page, line)})
		}
	}
	return all
}

// TestGameBlocks runs each block marked game as a script of its own, and compares
// what it prints with the block marked output that may come next.
func TestGameBlocks(t *testing.T) {
	all := blocks(t)
	for k, b := range all {
		if b.language != "game" {
			continue
		}
		t.Run(b.place, func(t *testing.T) {
			t.Parallel()
			got := run(t, "example.game", b.text)
			if k+1 < len(all) && all[k+1].language == "output" && !pattern(all[k+1].text).MatchString(normalise(got)) {
				t.Errorf("the page says:\n%s\nbut the output is:\n%s", all[k+1].text, got)
			}
		})
	}
}

var duration = regexp.MustCompile(`\b[0-9.]+ ?(ns|µs|ms|s)\b`)

func normalise(output string) string { return duration.ReplaceAllString(output, "TIME") }

// pattern matches the output of a page, in which a line "..." skips any lines.
func pattern(output string) *regexp.Regexp {
	var expr strings.Builder
	for line := range strings.Lines(normalise(output)) {
		if strings.TrimSpace(line) == "..." {
			expr.WriteString(`(?:.*\n)*`)
		} else {
			expr.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile(`\A` + expr.String() + `\z`)
}

// TestGoBlocks checks that each block marked go is part of an Example, and so is
// compiled and run.
func TestGoBlocks(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := words(read(t, "lang/example_test.go"))
	for _, b := range blocks(t) {
		if b.language == "go" && !strings.Contains(examples, words(b.text)) {
			t.Errorf("%s: this code is not in lang/example_test.go:\n%s", b.place, b.text)
		}
	}
}

// TestScripts runs every example game, whose own assertions must hold.
func TestScripts(t *testing.T) {
	must(t, fs.WalkDir(project, "scripts", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".game" {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				run(t, name, read(t, name))
			})
		}
		return err
	}))
}

// run returns what a script prints. It reads the project's files, and writes to
// a temporary folder.
func run(t *testing.T, name, script string) string {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	defer func() { must(t, root.Close()) }()
	var out bytes.Buffer
	in := lang.New(lang.Options{
		Root: root, FS: project, Figure: figure.Write,
		OnResult: func(r result.Result) error { return report.Text(&out, r, report.Style{}) },
	})
	if _, err := in.Exec(t.Context(), name, script); err != nil {
		must(t, report.Error(&out, err, report.Style{}))
		t.Fatalf("the script failed:\n%s", &out)
	}
	return out.String()
}

func read(t *testing.T, name string) string {
	text, err := fs.ReadFile(project, name)
	must(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
