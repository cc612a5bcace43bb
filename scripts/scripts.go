// Package scripts holds the example games, so that an installed binary has them.
package scripts

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *
var files embed.FS

// Folder is where FS keeps the games and their data. No folder on a disk is
// likely to have the name.
const Folder = "<examples>"

// FS returns the games and their data, below Folder.
func FS() fs.FS { return mount{} }

type mount struct{}

func (mount) Open(name string) (fs.File, error) {
	inside, ok := strings.CutPrefix(name, Folder+"/")
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return files.Open(inside)
}

// Example is one of the games.
type Example struct {
	Name    string // its file's name, without .game
	Path    string // in FS
	Summary string // its first line, a comment
	Text    string
}

// All returns the examples, sorted by name.
func All() (all []Example) {
	paths, _ := fs.Glob(files, "*.game") // neither this nor ReadFile can fail
	for _, path := range paths {
		text, _ := files.ReadFile(path)
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Example{
			Name:    strings.TrimSuffix(path, ".game"),
			Path:    Folder + "/" + path,
			Summary: strings.Trim(first, "# \r"),
			Text:    string(text),
		})
	}
	return all
}
