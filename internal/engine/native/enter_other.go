//go:build !linux || !amd64

package native

// Available returns no instruction set: a platform stays portable until the
// tests have run generated code on it.
func Available() []InstructionSet { return nil }

func enter(_, _ uintptr, _ *uintptr, _ *float64) {}

func mapCode([]byte) ([]byte, error) { return nil, ErrUnavailable }

func unmapCode([]byte) {}
