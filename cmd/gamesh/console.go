package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/result"
)

// A console writes results to standard output, and errors and progress to
// standard error.
type console struct {
	json bool
	bar  progressBar
}

func newConsole(json bool) *console {
	c := &console{json: json}
	if isTerminal(os.Stderr) {
		c.bar.terminal = os.Stderr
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

func (c *console) show(r result.Result) (err error) {
	c.bar.hide(func() {
		if c.json {
			err = report.JSON(os.Stdout, r)
		} else {
			err = report.Text(os.Stdout, r, styleOf(os.Stdout))
		}
	})
	return outputError(err)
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
	if c.bar.terminal == nil {
		return nil
	}
	return c.bar.report
}

// work calls f, with the progress bar up and a context that the signals cancel. A
// second after one, they have their usual effect again; no sooner, since tools
// such as timeout send two at once.
func (c *console) work(f func(context.Context) error, signals ...os.Signal) error {
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	defer c.bar.watch()()
	return f(ctx)
}

// finish reports how some work ended, and returns the exit status that goes with it.
func (c *console) finish(err error) int {
	if err != nil {
		_ = report.Error(os.Stderr, err, styleOf(os.Stderr)) // there is nowhere else to say so
	}
	return exitStatus(err)
}
