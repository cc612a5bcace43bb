package lang

import (
	"io"
	"io/fs"
	"os"

	"github.com/gamesh/gamesh/result"
)

// Options configures an Interpreter. The zero value is ready to use: it touches
// no file, writes nothing and has the default limits.
//
// Hooks are never called from two goroutines at once by one Interpreter, and
// must not call back into it.
type Options struct {
	// OnResult receives each result as soon as it is ready, and Exec then
	// returns none of them. An error from it stops the script.
	OnResult func(result.Result) error
	// OnProgress is called about ten times a second during long work.
	OnProgress func(result.Progress)

	// Root grants scripts the files below one directory, which they cannot
	// leave. The names given to Exec and ExecFile are then relative to it.
	Root *os.Root
	// AllFiles grants every file that the process can reach, unless Root is
	// set. It is for scripts that are as trusted as the program itself.
	AllFiles bool
	// FS grants files for reading only, such as those of an embed.FS. It is
	// searched after Root or AllFiles.
	FS fs.FS

	// Figure draws a plot in the format "svg", "png" or "pdf". Without it, plot
	// gives a [*result.Plot] but writes no picture files.
	Figure func(w io.Writer, format string, p *result.Plot) error
	// Shard limits every sweep to a share of its rows, and puts the share in the
	// name of every table or picture that is written.
	Shard Shard

	Limits result.Limits
}

// Shard is the Index-th of Count shares, from 1. The zero value is the whole.
type Shard struct{ Index, Count int }
