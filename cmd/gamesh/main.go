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
	"os/signal"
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
	status := out.finish(runScripts(in, c))
	if c.interactive {
		return out.finish((&repl{out: out, in: in, newInterpreter: newInterpreter}).run())
	}
	return status
}

// runScripts runs the file and then the -e text, whichever are given.
func runScripts(in *lang.Interpreter, c config) error {
	for _, s := range c.overrides {
		if err := in.Override(s.name, s.value); err != nil {
			return err
		}
	}
	if c.file != "" {
		if err := runFile(in, c.file); err != nil {
			return err
		}
	}
	if c.text == "" {
		return nil
	}
	return runText(in, "-e", c.text)
}

// runFile also takes standard input and pipes, which a script's include refuses.
func runFile(in *lang.Interpreter, path string) error {
	name, stream := "<stdin>", os.Stdin
	if path != "-" {
		info, err := os.Stat(path)
		if err != nil || info.Mode().IsRegular() || info.IsDir() {
			return interruptibly(func(ctx context.Context) ([]result.Result, error) { return in.ExecFile(ctx, path) })
		}
		if stream, err = os.Open(path); err != nil {
			return err
		}
		defer stream.Close() //nolint:errcheck // only read from
		name = path
	}
	// One byte too many is enough for the parser to name the limit.
	text, err := io.ReadAll(io.LimitReader(stream, int64(result.Limits{}.WithDefaults().ScriptBytes)+1))
	if err != nil {
		return err
	}
	return runText(in, name, string(text))
}

func runText(in *lang.Interpreter, name, text string) error {
	return interruptibly(func(ctx context.Context) ([]result.Result, error) { return in.Exec(ctx, name, text) })
}

// interruptibly runs a script under a context that Ctrl-C cancels, as does the
// signal that a job scheduler sends when time is up.
func interruptibly(exec func(context.Context) ([]result.Result, error)) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal is not held up
	_, err := exec(ctx)
	return err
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
