// Package solve finds an equilibrium of a game by central methods.
package solve

import (
	"context"
	"errors"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/result"
)

// Options configures Solve.
type Options struct {
	Tol   float64   // the verdict's tolerance
	Start []float64 // a joint action to search from; nil means the game's start
}

// Solve searches for an equilibrium. It returns the joint action it ends at, and
// the verdict there.
func Solve(context.Context, *game.Instance, Options) ([]float64, *result.Solve, error) {
	return nil, nil, errors.ErrUnsupported
}
