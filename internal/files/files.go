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
	FS   fs.FS    // files for reading only, where the others have none of that name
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
	// Look before opening, since opening a pipe waits for a writer.
	info, open, err := a.find(path)
	switch {
	case err != nil:
		return nil, failure("read", path, err)
	case !info.Mode().IsRegular():
		return nil, failure("read", path, fmt.Errorf("%w: a %s must be a regular file", result.ErrLimit, noun))
	case info.Size() > int64(limit):
		return nil, failure("read", path, fmt.Errorf("%w: a %s may have %d bytes", result.ErrLimit, noun, limit))
	}
	file, err := open()
	if err != nil {
		return nil, failure("read", path, err)
	}
	return file, nil
}

// find describes the file at path, and says how to open it.
func (a Access) find(path string) (info fs.FileInfo, open func() (fs.File, error), err error) {
	switch {
	case a.Root != nil:
		info, err = a.Root.Stat(path)
		open = func() (fs.File, error) { return a.Root.Open(path) }
	case a.All:
		info, err = os.Stat(path)
		open = func() (fs.File, error) { return os.Open(path) }
	case a.FS != nil:
		err = fs.ErrNotExist
	default:
		err = errNoAccess
	}
	if a.FS != nil && errors.Is(err, fs.ErrNotExist) {
		name := filepath.ToSlash(path)
		if info, err := fs.Stat(a.FS, name); err == nil {
			return info, func() (fs.File, error) { return a.FS.Open(name) }, nil
		}
	}
	return info, open, err
}

// failure words an error of the file system for the user. It has no position.
func failure(verb, path string, cause error) *result.Error {
	reason := cause
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		reason = inner.Err
	}
	return result.Errorf(result.Position{}, "cannot %s %q: %v", verb, path, reason).Because(cause)
}
