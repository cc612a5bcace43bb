// Package scripts holds the example games, so that an installed binary has them.
package scripts

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed *.game figures/*.game studies/*.game studies/*.csv
var files embed.FS

// folder is where FS keeps the games and their data. No folder on a disk is
// likely to have the name.
const folder = "<examples>"

// FS returns the games and their data, at the paths that All gives.
func FS() fs.FS { return mount{} }

type mount struct{}

func (mount) Open(name string) (fs.File, error) {
	inside, ok := strings.CutPrefix(name, folder+"/")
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

// All returns the examples, the short ones first.
func All() (all []Example) {
	paths, _ := fs.Glob(files, "*.game") // neither this nor ReadFile can fail
	inFolders, _ := fs.Glob(files, "*/*.game")
	for _, file := range append(paths, inFolders...) {
		text, _ := files.ReadFile(file)
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Example{
			Name:    strings.TrimSuffix(path.Base(file), ".game"),
			Path:    folder + "/" + file,
			Summary: strings.Trim(first, "# \r"),
			Text:    string(text),
		})
	}
	return all
}
