package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gamesh/gamesh/result"
	"github.com/gamesh/gamesh/scripts"
)

// TestMain puts this binary on the PATH as gamesh.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gamesh": main}) }

func TestCommand(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/command",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GAMESH_ENGINE", os.Getenv("GAMESH_ENGINE"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N COMMAND... runs a command that must fail with that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
		},
	})
}

func TestComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"data/costs.csv", "data/.hidden", "market.game"} {
		if err := os.MkdirAll("data", 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// The cursor is at |.
	for line, want := range map[string][]string{
		"pla|":                 {"play", "player"},
		"print 2*ηm| + 1":      {"print 2*ηmax + 1"},
		"print softm|":         {"print softmax"},
		"learn x with opt|":    {"learn x with optda", "learn x with optmd"},
		"compare og(geo|":      {"compare og(geometry"},
		"player x in sim|":     {"player x in simplex"},
		"run unt|":             {"run until"},
		"set no|":              {"set noise", "set noise_seed"},
		"help const|":          {"help constraint"},
		`include "m|`:          {`include "market.game"`},
		`print read("d|")`:     {`print read("data/")`},
		`print read("data/|")`: {`print read("data/costs.csv")`},
		"|":                    {" "},
		"param linsp|":         {"param linsp "},
		"param a = 5|# a note": {"param a = 5 # a note"},
	} {
		before, after, _ := strings.Cut(line, "|")
		head, choices, tail := complete([]string{"ηmax", "x"}, before+after, len([]rune(before)))
		for k, choice := range choices {
			choices[k] = head + choice + tail
		}
		if !slices.Equal(choices, want) {
			t.Errorf("%s: got %q, want %q", line, choices, want)
		}
	}
}

func TestDescribeProgress(t *testing.T) {
	got := describeProgress(result.Progress{Unit: "rounds", Done: 25e6, Total: 1e8, Residual: 0.00123}, 1e6)
	if want := "[===         ] 25%  25M rounds  1M/s  1m15s left  residual 1.2e-03"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSilentWorkIsShownAndErased(t *testing.T) {
	screen, err := os.Create(t.TempDir() + "/screen")
	if err != nil {
		t.Fatal(err)
	}
	bar := progressBar{terminal: screen, idle: time.Now()}
	bar.draw(bar.idle.Add(time.Second))
	bar.draw(bar.idle.Add(3 * time.Second))
	bar.hide(func() { err = screen.Close() })
	const text = "working for 3s; Ctrl-C stops it"
	if got, _ := os.ReadFile(screen.Name()); err != nil || string(got) != "\r"+text+"\r"+strings.Repeat(" ", len(text))+"\r" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExamplesBeginWithASummary(t *testing.T) {
	for _, example := range scripts.All() {
		if !strings.HasPrefix(example.Text, "# ") || len(example.Summary) > 80 {
			t.Errorf("%s should begin with a comment of up to 80 characters, for the list of examples", example.Name)
		}
	}
}

func TestHistoryIsTrimmed(t *testing.T) {
	h := history{t.TempDir() + "/history"}
	long := strings.Repeat("x", 5000)
	if err := os.WriteFile(h.path, []byte(strings.Repeat("old\n", 20_000)+long+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	lines, err := h.load()
	kept, _ := os.ReadFile(h.path)
	if err != nil || len(lines) != 1000 || lines[999] != long || strings.Count(string(kept), "\n") != 1000 {
		t.Errorf("%d lines loaded, %d bytes kept, %v", len(lines), len(kept), err)
	}
}
