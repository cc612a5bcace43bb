package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/native"
	"github.com/gamesh/gamesh/internal/engine/plan"
	"github.com/gamesh/gamesh/internal/engine/portable"
)

// Available returns the names of the executors that this machine can run, the
// fastest first. The last is always "portable".
func Available() []string {
	var names []string
	for _, set := range native.Available() {
		names = append(names, set.Name())
	}
	return append(names, "portable")
}

// Chosen returns the name of the executor in use: the one that GAMESH_ENGINE
// asks for, or else the fastest.
func Chosen() (string, error) {
	names := Available()
	switch name := os.Getenv("GAMESH_ENGINE"); {
	case name == "":
		return names[0], nil
	case slices.Contains(names, name):
		return name, nil
	default:
		return "", fmt.Errorf("GAMESH_ENGINE is %q, and this machine can run: %s", name, strings.Join(names, ", "))
	}
}

// newExecutor falls back on portable code where executable memory is refused, and
// for a program so long that generating its code would take seconds.
func newExecutor(ctx context.Context, p *plan.Plan) (loop.Executor, error) {
	name, err := Chosen()
	if err != nil {
		return nil, err
	}
	const longestNative = 300_000
	length := 0.0
	for _, k := range slices.Concat(p.Routines...) {
		length += k.Length()
	}
	for _, set := range native.Available() {
		if set.Name() != name || length > longestNative {
			continue
		}
		if executor, err := native.Compile(ctx, set, p.Buffers, p.Routines); !errors.Is(err, native.ErrUnavailable) {
			return executor, err
		}
	}
	return portable.Executor(p.Routines), nil
}
