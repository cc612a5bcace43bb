// Package lang is the gamesh interpreter, for use in Go programs.
//
// An [Interpreter] executes scripts and returns the typed results of package
// [result]. A [Program] is a game compiled once, to be run or solved many times
// with other data, from many goroutines at once. [NewLearner] and
// [Differentiate] offer a learner and the derivatives on their own.
//
// The package has no global state, writes nothing to standard output, and
// touches no file unless [Options] grants it. Every error is a [*result.Error].
// A panic in a host's callback becomes one too, wrapping a [*result.PanicError].
package lang
