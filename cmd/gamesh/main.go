// Gamesh runs scripts about learning in continuous games, or opens a prompt.
//
// Run gamesh --help for its flags, and type help at the prompt for the language.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/gamesh/gamesh/internal/engine"
	"github.com/gamesh/gamesh/internal/figure"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
	"github.com/gamesh/gamesh/scripts"
)

// The exit statuses.
const (
	exitOK          = 0
	exitError       = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	c, err := parseFlags(args)
	if err == nil && c.reply == "" {
		_, err = engine.Chosen()
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "gamesh: %v\nTry gamesh --help.\n", err)
		return exitUsage
	}
	out := newConsole(c.json)
	if c.reply != "" {
		return out.finish(out.say(c.reply))
	}
	newInterpreter := func() *lang.Interpreter {
		return lang.New(lang.Options{
			OnResult:   out.show,
			OnProgress: out.progress(),
			AllFiles:   true,
			FS:         scripts.FS(),
			Figure:     figure.Write,
			Shard:      c.shard,
		})
	}
	in := newInterpreter()
	status := out.finish(runScripts(out, in, c))
	if c.interactive {
		return out.finish((&repl{out: out, in: in, newInterpreter: newInterpreter}).run())
	}
	return status
}

// runScripts runs the file and then the -e text, whichever are given.
func runScripts(out *console, in *lang.Interpreter, c config) error {
	for _, s := range c.overrides {
		if err := in.Override(s.name, s.value); err != nil {
			return err
		}
	}
	name, piped, err := readPipe(c.file) // first, since a context could not stop it
	if err != nil {
		return err
	}
	// A job scheduler sends SIGTERM when time is up, and finished rows are worth keeping.
	return out.work(func(ctx context.Context) (err error) {
		switch {
		case name != "":
			_, err = in.Exec(ctx, name, piped)
		case c.file != "":
			_, err = in.ExecFile(ctx, c.file)
		}
		if err == nil && c.text != "" {
			_, err = in.Exec(ctx, "-e", c.text)
		}
		return err
	}, os.Interrupt, syscall.SIGTERM)
}

// readPipe reads the script if path is standard input, a pipe or a device, which
// the interpreter would refuse to open. Otherwise name is empty.
func readPipe(path string) (name, text string, err error) {
	name, stream := "<stdin>", os.Stdin
	if path != "-" {
		if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() || info.IsDir() {
			return "", "", nil
		}
		if stream, err = os.Open(path); err != nil {
			return "", "", err
		}
		defer func() { _ = stream.Close() }() // it was only read
		name = path
	}
	// One byte too many is enough for the parser to name the limit.
	bytes, err := io.ReadAll(io.LimitReader(stream, int64(result.Limits{}.WithDefaults().ScriptBytes)+1))
	return name, string(bytes), err
}

func exitStatus(err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	default:
		return exitError
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return "gamesh " + info.Main.Version
	}
	return "gamesh (devel)"
}
