// Package result holds what an interpreter hands back: typed results and the
// positioned error. It imports nothing else from this module.
package result

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrLimit is wrapped by every error that reports an exhausted limit.
var ErrLimit = errors.New("limit exceeded")

// Position is a place in a script. The zero value means nowhere in particular.
type Position struct {
	File   string
	Line   int    // from 1
	Column int    // from 1, in characters
	Source string // the text of that line
}

// String returns "file:line:column".
func (p Position) String() string {
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is a fault in a script or its data, in the user's terms.
type Error struct {
	Pos     Position
	Message string
	Hint    string // what to write instead; may be empty
	Cause   error  // what errors.Is sees, such as ErrLimit or context.Canceled; may be nil
}

// Errorf returns an error at pos.
func Errorf(pos Position, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Hintf sets the hint and returns e.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Because sets the cause and returns e.
func (e *Error) Because(cause error) *Error {
	e.Cause = cause
	return e
}

// Error returns "file:line:column: message", without the source line or hint.
func (e *Error) Error() string {
	if e.Pos.Line == 0 {
		return e.Message
	}
	return e.Pos.String() + ": " + e.Message
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// PanicError is the cause of an Error that reports a panic: in one of the host's
// callbacks, or else from a bug in gamesh.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // of the goroutine that panicked
}

// Error describes the value.
func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Recover turns a panic into a *PanicError in *err. It must be deferred directly.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = &PanicError{value, debug.Stack()}
	}
}
