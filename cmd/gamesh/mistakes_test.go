package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

// TestMistakes runs wrong scripts, written with the habits of other languages.
// In a transcript each script's lines begin with "> ", and its error follows.
func TestMistakes(t *testing.T) {
	files, _ := filepath.Glob("testdata/mistakes/*.txt")
	if len(files) == 0 {
		t.Fatal("no transcripts")
	}
	for _, file := range files {
		want, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var transcripts []string
		for transcript := range strings.SplitSeq(string(want), "\n\n") {
			transcripts = append(transcripts, replay(t, transcript+"\n"))
		}
		got := strings.Join(transcripts, "\n")
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
}

func replay(t *testing.T, transcript string) string {
	var script, out strings.Builder
	for line := range strings.Lines(transcript) {
		if text, ok := strings.CutPrefix(line, "> "); ok {
			script.WriteString(text)
			out.WriteString(line)
		}
	}
	_, err := lang.New(lang.Options{}).Exec(t.Context(), "a.game", script.String())
	fault, ok := errors.AsType[*result.Error](err)
	if !ok {
		t.Errorf("%swant a positioned error, got %v", out.String(), err)
		return out.String()
	}
	if fault.Pos.Line == 0 || fault.Hint == "" {
		t.Errorf("%s%v: want a position and a hint", out.String(), err)
	}
	if err := report.Error(&out, fault, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
