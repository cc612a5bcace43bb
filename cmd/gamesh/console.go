package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/result"
)

// A console writes results to standard output, and errors and progress to
// standard error.
type console struct {
	json bool
	bar  *progressBar // nil unless standard error is a terminal
}

func newConsole(json bool) *console {
	c := &console{json: json}
	if isTerminal(os.Stderr) {
		c.bar = &progressBar{out: os.Stderr}
	}
	return c
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// styleOf is asked each time, since a window may be resized.
func styleOf(f *os.File) report.Style {
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return report.Style{}
	}
	return report.Style{Width: width, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (c *console) show(r result.Result) error {
	c.bar.clear()
	if c.json {
		return outputError(report.JSON(os.Stdout, r))
	}
	return outputError(report.Text(os.Stdout, r, styleOf(os.Stdout)))
}

// say writes the command's own text, on lines of its own.
func (c *console) say(text string) error {
	_, err := fmt.Println(strings.TrimSuffix(text, "\n"))
	return outputError(err)
}

func outputError(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write to standard output: %w", failure.Err)
	}
	return err
}

// progress returns the hook that draws the bar, or nil if there is none to draw.
func (c *console) progress() func(result.Progress) {
	if c.bar == nil {
		return nil
	}
	return func(p result.Progress) { c.bar.draw(p, styleOf(os.Stderr).Width) }
}

// finish reports how some work ended, and returns the exit status that goes with it.
func (c *console) finish(err error) int {
	c.bar.clear()
	if err != nil {
		_ = report.Error(os.Stderr, err, styleOf(os.Stderr)) // there is nowhere else to say so
	}
	return exitStatus(err)
}
