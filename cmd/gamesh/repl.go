package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

const (
	firstPrompt = "gamesh> "
	nextPrompt  = "   ...> "
	replName    = "<prompt>"
)

const welcome = `: learning in continuous games. Try:

  player q[i in 1..3] in [0, 100]
  payoff q[i] = (100 - sum(q) - 10*i) * q[i]
  run
  plot gap

help lists the statements, and examples the built-in games. Tab completes, Ctrl-D leaves.`

var errExit = errors.New("exit")

// A repl runs each statement as it is entered. An error or Ctrl-C costs only
// that statement.
type repl struct {
	out            *console
	in             *lang.Interpreter
	newInterpreter func() *lang.Interpreter
	editor         editor
	exampleOnly    bool // whether every definition came from an example
}

func (r *repl) run() (err error) {
	if isTerminal(os.Stdin) {
		// Left to its default between prompts, Ctrl-C would end the process with echo off.
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		defer signal.Stop(interrupts)
	}
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		if len(r.in.Names()) == 0 {
			r.out.finish(r.out.say(version() + welcome))
		}
		r.editor = newTerminalEditor(func(line string, pos int) (string, []string, string) { return complete(r.in.Names(), line, pos) })
	} else {
		r.editor = newPlainEditor()
	}
	defer func() { err = errors.Join(err, r.editor.Close()) }()
	for {
		entry, stmts, err := r.read()
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			continue
		case errors.Is(err, io.EOF):
			if isTerminal(os.Stdin) {
				fmt.Fprintln(os.Stderr) // leave the line of the prompt
			}
			return nil
		case err != nil:
			return err
		}
		switch err = r.execute(entry, stmts); {
		case errors.Is(err, errExit):
			return nil
		case errors.Is(err, context.Canceled) && !isTerminal(os.Stdin):
			return err // nobody is there to say what comes next
		}
		r.out.finish(err)
	}
}

// read gathers lines until they are a whole statement, or cannot become one. It
// leaves syntax errors for the interpreter to report.
func (r *repl) read() (entry string, stmts []syntax.Stmt, err error) {
	for prompt := firstPrompt; ; prompt = nextPrompt {
		line, err := r.editor.Prompt(prompt)
		if errors.Is(err, io.EOF) && entry != "" {
			return entry, nil, nil
		}
		if err != nil {
			return "", nil, err
		}
		if strings.TrimSpace(line) != "" {
			r.editor.remember(line)
		}
		entry += line + "\n"
		if stmts, err = syntax.Parse(context.Background(), replName, entry, result.Limits{}); errors.Is(err, syntax.ErrIncomplete) {
			continue
		}
		// Up then recalls a long formula whole. A learner needs its line breaks.
		if prompt == nextPrompt && len(stmts) == 1 {
			if _, ok := stmts[0].(*syntax.Learner); !ok {
				r.editor.remember(stmts[0].Text())
			}
		}
		return entry, stmts, nil
	}
}

// commands are what the prompt takes besides the language.
var commands = []string{"example", "examples", "exit", "quit"}

func (r *repl) execute(entry string, stmts []syntax.Stmt) error {
	line, _, _ := strings.Cut(entry, "#")
	words := strings.Fields(strings.Replace(line, "()", "", 1))
	// A user's name shadows a command, as it does a built-in.
	is := func(command string, length int) bool {
		return len(words) == length && words[0] == command && (length > 1 || !slices.Contains(r.in.Names(), command))
	}
	switch {
	case is("exit", 1), is("quit", 1):
		return errExit
	case is("examples", 1), is("example", 1):
		return r.out.say(listExamples() + "\nexample NAME shows one, and run example NAME runs it.")
	case is("example", 2) && stmts == nil:
		example, err := findExample(words[1])
		if err != nil {
			return err
		}
		return r.out.say(example.Text)
	case is("run", 3) && words[1] == "example" && stmts == nil:
		return r.runExample(words[2])
	}
	r.exampleOnly = r.exampleOnly && !slices.ContainsFunc(stmts, defines)
	return r.exec(r.in, replName, entry)
}

func (r *repl) exec(in *lang.Interpreter, name, text string) error {
	return r.out.work(func(ctx context.Context) error {
		_, err := in.Exec(ctx, name, text)
		return err
	}, os.Interrupt)
}

// runExample runs an example by itself, since its players would otherwise join
// the user's. Its game stays for the user to explore, unless that would lose
// definitions of their own.
func (r *repl) runExample(name string) error {
	example, err := findExample(name)
	if err != nil {
		return err
	}
	in := r.newInterpreter()
	err = r.exec(in, example.Path, example.Text)
	if r.exampleOnly || len(r.in.Names()) == 0 {
		r.in, r.exampleOnly = in, true
		return err
	}
	r.out.finish(err)
	return r.out.say("Your own definitions are as they were. To explore the example's game, reset and run it again.")
}

func defines(s syntax.Stmt) bool {
	switch s.(type) {
	case *syntax.Param, *syntax.Let, *syntax.Player, *syntax.Loss, *syntax.Constraint, *syntax.Play,
		*syntax.Learner, *syntax.Keep, *syntax.Include, *syntax.Import:
		return true
	}
	return false
}
