package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func writing(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, _ = io.WriteString(w, text)
		return err
	}
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "t.csv"), filepath.Join(dir, "link.csv")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink("t.csv", link)); err != nil {
		t.Fatal(err)
	}
	holds := func(want string) {
		t.Helper()
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if info, _ := os.Stat(path); string(got) != want || len(entries) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("the file holds %q among %v, want %q and no draft", got, entries, want)
		}
	}
	all, stopped := Access{All: true}, errors.New("stopped")
	if err := all.Replace(path, writing("half", stopped)); !errors.Is(err, stopped) {
		t.Errorf("got %v", err)
	}
	holds("old")
	err := all.Replace(path, func(w io.Writer) error {
		return &fs.PathError{Op: "write", Path: w.(*os.File).Name(), Err: syscall.ENOSPC}
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "t.csv") || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("a full disk gave %v", err)
	}
	holds("old")
	if err := all.Replace(link, writing("new", nil)); err != nil {
		t.Error(err)
	}
	holds("new")
}

func TestReplaceStaysInItsRoot(t *testing.T) {
	outer := t.TempDir()
	inner := filepath.Join(outer, "inner")
	if err := errors.Join(os.Mkdir(inner, 0o755), os.Symlink("../out.csv", filepath.Join(inner, "link.csv"))); err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(inner)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close() //nolint:errcheck // only read
	for _, path := range []string{"../out.csv", "link.csv", filepath.Join(outer, "out.csv"), "."} {
		if (Access{Root: root}).Replace(path, writing("x", nil)) == nil {
			t.Errorf("%s was written", path)
		}
	}
	if err := (Access{}).Replace(filepath.Join(outer, "out.csv"), writing("x", nil)); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("with no access: %v", err)
	}
	if entries, _ := os.ReadDir(outer); len(entries) != 1 {
		t.Errorf("outside the root: %v", entries)
	}
	if err := (Access{Root: root}).Replace("in.csv", writing("x", nil)); err != nil {
		t.Error(err)
	}
}

func TestReplaceSaysThatAPipeIsNoFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it takes /dev/fd")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = r.Close(), w.Close() }()
	err = Access{All: true}.Replace(fmt.Sprint("/dev/fd/", w.Fd()), writing("x", nil))
	if err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}
