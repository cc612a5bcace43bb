// Package data reads the files that scripts take numbers from: tables as
// spreadsheets and statistics packages write them, and Gambit's strategic form.
//
// A fault in a file is a *result.Error whose message names the file and the
// line. It has no position: the caller adds the place in the script.
package data

import (
	"context"
	"io"
)

// File is an open file of UTF-8, or UTF-16 with a byte-order mark.
type File struct {
	Name        string // as the script wrote it, for messages
	Reader      io.Reader
	MaxElements int // how many numbers it may hold
}

// Array is a block of numbers in row-major order.
type Array struct {
	Shape []int
	Data  []float64
}

// NormalForm is a finite game in strategic form.
type NormalForm struct {
	Title      string
	Players    []string // their labels
	Strategies []int    // how many each player has
	// Payoffs has one array for each player, of shape Strategies, in row-major
	// order: the last player's strategy changes fastest.
	Payoffs [][]float64
}

// ReadTable returns the file's table of numbers: a matrix, or a vector if it
// has one row or one column.
func ReadTable(ctx context.Context, f File) (Array, error) { return Array{}, ctx.Err() }

// ReadColumn returns the column of the table under the given header, as a vector.
func ReadColumn(ctx context.Context, f File, header string) (Array, error) { return Array{}, ctx.Err() }

// ReadNormalForm reads a Gambit .nfg file.
func ReadNormalForm(ctx context.Context, f File) (*NormalForm, error) { return nil, ctx.Err() }
