package files

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// folder is the part of the file system that Replace needs. *os.Root is one.
type folder interface {
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Rename(from, to string) error
	Remove(name string) error
}

// everywhere is the whole file system as a folder.
type everywhere struct{}

func (everywhere) Stat(name string) (fs.FileInfo, error)  { return os.Stat(name) }
func (everywhere) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }
func (everywhere) Readlink(name string) (string, error)   { return os.Readlink(name) }
func (everywhere) Rename(from, to string) error           { return os.Rename(from, to) }
func (everywhere) Remove(name string) error               { return os.Remove(name) }

func (everywhere) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}

// Replace makes path hold what write writes, or else leaves it as it was: the
// text goes to a new file beside it, which takes its name once it is complete. A
// file that is replaced keeps its permissions, and a link keeps pointing at it.
func (a Access) Replace(path string, write func(io.Writer) error) error {
	var dir folder
	switch {
	case a.Root != nil:
		dir = a.Root
	case a.All:
		dir = everywhere{}
	default:
		return failure("write", path, errNoAccess)
	}
	target, old, err := findTarget(dir, path)
	if err != nil {
		return failure("write", path, err)
	}
	parent, _ := filepath.Split(target)
	draft := parent + ".gamesh-" + rand.Text()[:10] + ".tmp"
	file, err := dir.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return failure("write", path, err)
	}
	defer func() { // nothing is left to close or remove if all went well
		_ = file.Close()
		_ = dir.Remove(draft)
	}()
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	err = write(file)
	if fault, ok := errors.AsType[*fs.PathError](err); err != nil && (!ok || fault.Path != file.Name()) {
		return err // not the file's fault
	}
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err == nil {
		err = dir.Rename(draft, target)
	}
	if err != nil {
		return failure("write", path, err)
	}
	return nil
}

// findTarget follows links from path to a file that may be replaced, or to a name
// that is free, in which case there is no info.
func findTarget(dir folder, path string) (string, fs.FileInfo, error) {
	// A link such as /dev/stdout may lead to something that has no name.
	if info, err := dir.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", nil, errors.New("it is not a regular file")
	}
	const maxLinks = 40
	for range maxLinks {
		info, err := dir.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path, nil, nil
		case err != nil:
			return "", nil, err
		case info.Mode().IsRegular() && info.Mode().Perm()&0o222 == 0:
			return "", nil, fs.ErrPermission
		case info.Mode().IsRegular():
			return path, info, nil
		}
		link, err := dir.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		// Not cleaned: ".." after a linked folder is for the system to resolve.
		if parent, _ := filepath.Split(path); !filepath.IsAbs(link) {
			link = parent + link
		}
		path = link
	}
	return "", nil, errors.New("too many links")
}
