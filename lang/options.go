package lang

import (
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

	Limits result.Limits
}
