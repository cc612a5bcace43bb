package lang_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata with the present output")

// TestTranscripts replays the sessions in testdata. In each, "> " starts a script
// of its own, "| " continues it, "## " and empty lines are remarks, and all else is
// output. The files of the archive are the only ones the session can touch.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no transcripts", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want := string(archive.Comment)
			archive.Comment = replay(t, lang.New(lang.Options{Root: unpack(t, archive)}), want)
			if *update {
				must(t, os.WriteFile(path, txtar.Format(archive), 0o666))
			} else if diff := cmp.Diff(want, string(archive.Comment)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func unpack(t *testing.T, archive *txtar.Archive) *os.Root {
	dir := t.TempDir()
	must(t, txtar.Write(archive, dir))
	root, err := os.OpenRoot(dir)
	must(t, err)
	t.Cleanup(func() { must(t, root.Close()) })
	return root
}

// replay returns the transcript with the output that its scripts give now.
func replay(t *testing.T, in *lang.Interpreter, transcript string) []byte {
	var out bytes.Buffer
	script := ""
	for line := range strings.Lines(transcript + "$") {
		if script != "" && !strings.HasPrefix(line, "| ") {
			results, err := in.Exec(t.Context(), "t", script)
			for _, r := range results {
				writeBriefly(t, &out, r)
			}
			if err != nil {
				must(t, report.Error(&out, err, report.Style{}))
			}
			script = ""
		}
		switch {
		case strings.HasPrefix(line, "> "), strings.HasPrefix(line, "| "):
			script += line[2:]
			out.WriteString(line)
		case strings.HasPrefix(line, "## "), line == "\n":
			out.WriteString(line)
		}
	}
	return out.Bytes()
}

// writeBriefly leaves the summaries of runs and solves, whose last digits depend
// on the processor, to the tests of their own packages.
func writeBriefly(t *testing.T, out *bytes.Buffer, r result.Result) {
	switch r := r.(type) {
	case *result.Run:
		out.WriteString("(run: " + r.Status.String() + ")\n")
	case *result.Solve:
		out.WriteString("(solve: " + r.Status.String() + ")\n")
	default:
		must(t, report.Text(out, r, report.Style{}))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
