// Package files is a script's only way to the file system.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gamesh/gamesh/result"
)

// Access says which files a script may touch. The zero value allows none.
type Access struct {
	Root *os.Root // the files below this directory
	All  bool     // every file that the process can reach
}

var errNoAccess = fmt.Errorf("this interpreter has no access to files (%w)", fs.ErrPermission)

// Resolve returns the path that the named script means by path.
func Resolve(script, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(script), path)
}

// Open opens a regular file of at most limit bytes. The noun says, in errors,
// what the file is to be: "script" or "data file".
func (a Access) Open(path, noun string, limit int) (io.ReadCloser, error) {
	stat, open := os.Stat, os.Open
	if a.Root != nil {
		stat, open = a.Root.Stat, a.Root.Open
	} else if !a.All {
		return nil, failure("read", path, errNoAccess)
	}
	// Look before opening, since opening a pipe waits for a writer.
	info, err := stat(path)
	switch {
	case err != nil:
		return nil, failure("read", path, err)
	case !info.Mode().IsRegular():
		return nil, failure("read", path, fmt.Errorf("a %s is limited to a regular file: %w", noun, result.ErrLimit))
	case info.Size() > int64(limit):
		return nil, failure("read", path, fmt.Errorf("a %s may have %d bytes: %w", noun, limit, result.ErrLimit))
	}
	file, err := open(path)
	if err != nil {
		return nil, failure("read", path, err)
	}
	return file, nil
}

// failure words an error of the file system for the user. It has no position.
func failure(verb, path string, cause error) *result.Error {
	reason := cause
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		reason = inner.Err
	}
	return result.Errorf(result.Position{}, "cannot %s %q: %v", verb, path, reason).Because(cause)
}
