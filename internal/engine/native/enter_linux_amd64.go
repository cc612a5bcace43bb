package native

import (
	"fmt"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// Available returns the instruction sets that this machine runs, the best first.
func Available() []InstructionSet {
	var sets []InstructionSet
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, avx512{})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, avx2{})
	}
	return sets
}

// enter calls generated code, with denormal results flushed to zero.
func enter(code, pool uintptr, frame *uintptr, arena *float64)

// mapCode copies code to pages that are writable and then executable, never both.
func mapCode(code []byte) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, len(code)+1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		copy(pages, code)
		if err = unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
			unmapCode(pages)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return pages, nil
}

func unmapCode(pages []byte) {
	_ = unix.Munmap(pages) // it fails only for pages that Mmap did not return
}
