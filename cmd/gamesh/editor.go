package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/peterh/liner"

	"github.com/gamesh/gamesh/result"
)

// An editor is where the REPL's lines come from.
type editor interface {
	// Prompt returns io.EOF at the end, and liner.ErrPromptAborted for Ctrl-C.
	Prompt(prompt string) (string, error)
	remember(line string)
	Close() error
}

// terminalEditor has line editing, completion and history.
type terminalEditor struct {
	*liner.State
	history *history
}

func newTerminalEditor(complete liner.WordCompleter) *terminalEditor {
	e := &terminalEditor{newLiner(), findHistory()}
	e.SetCtrlCAborts(true)
	e.SetMultiLineMode(true)
	e.SetTabCompletionStyle(liner.TabPrints)
	e.SetWordCompleter(complete)
	lines, err := e.history.load()
	warn(err)
	for _, line := range lines {
		e.AppendHistory(line)
	}
	return e
}

func (e *terminalEditor) remember(line string) {
	e.AppendHistory(line)
	warn(e.history.add(line))
}

func warn(err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "gamesh: %v\n", err)
	}
}

// plainEditor serves when input or output is redirected, where liner would mix
// prompts into the results and cut long lines.
type plainEditor struct {
	lines *bufio.Scanner
}

func newPlainEditor() plainEditor {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, result.Limits{}.WithDefaults().ScriptBytes)
	return plainEditor{lines}
}

func (e plainEditor) Prompt(prompt string) (string, error) {
	if isTerminal(os.Stdin) {
		fmt.Fprint(os.Stderr, prompt)
	}
	if e.lines.Scan() {
		return e.lines.Text(), nil
	}
	if err := e.lines.Err(); err != nil {
		return "", fmt.Errorf("cannot read a line within the script size limit: %w", err)
	}
	return "", io.EOF
}

func (plainEditor) remember(string) {}

func (plainEditor) Close() error { return nil }
