// Package lang is the gamesh interpreter, for use in Go programs.
package lang

import (
	"context"
	"errors"

	"github.com/gamesh/gamesh/result"
)

// Interpreter holds definitions and the results of the last run.
type Interpreter struct {
	options Options
}

// New returns an interpreter with no definitions. There is nothing to close.
func New(options Options) *Interpreter {
	return &Interpreter{options: options}
}

// Exec runs a script, naming it file in errors and finding its paths from there.
func (in *Interpreter) Exec(ctx context.Context, file, src string) ([]result.Result, error) {
	return nil, errors.ErrUnsupported
}

// ExecFile runs the script at path.
func (in *Interpreter) ExecFile(ctx context.Context, path string) ([]result.Result, error) {
	return nil, errors.ErrUnsupported
}

// Override makes the next script's param of that name equal expr, whatever the
// script says. That script fails before it starts if it has no such param.
func (in *Interpreter) Override(name, expr string) error {
	return errors.ErrUnsupported
}

// Names returns the names now defined, sorted.
func (in *Interpreter) Names() []string {
	return nil
}
