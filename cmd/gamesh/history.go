package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"github.com/gamesh/gamesh/internal/files"
)

// A history is the file of lines typed at the prompt. Each is appended as it is
// entered, so that sessions side by side, or one that is killed, lose none.
type history struct {
	path string // empty when nothing is kept
}

// findHistory keeps nothing if GAMESH_HISTORY is empty, or there is no home.
func findHistory() *history {
	if path, ok := os.LookupEnv("GAMESH_HISTORY"); ok {
		return &history{path}
	}
	if home, err := os.UserHomeDir(); err == nil {
		return &history{filepath.Join(home, ".gamesh_history")}
	}
	return &history{}
}

// load returns the latest lines, and now and then drops the rest from the file.
func (h *history) load() ([]string, error) {
	if h.path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(h.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, h.abandon(err)
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	latest := lines[max(0, len(lines)-liner.HistoryLimit):]
	if len(lines) > 10*liner.HistoryLimit {
		err := files.Access{All: true}.Replace(h.path, func(w io.Writer) error {
			_, err := io.WriteString(w, strings.Join(latest, "\n")+"\n")
			return err
		})
		return latest, h.abandon(err)
	}
	return latest, nil
}

func (h *history) add(line string) error {
	if h.path == "" {
		return nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(line + "\n")
		err = errors.Join(err, file.Close())
	}
	return h.abandon(err)
}

// abandon leaves the file alone after its first fault, which is so reported once.
func (h *history) abandon(err error) error {
	if err == nil {
		return nil
	}
	h.path = ""
	return fmt.Errorf("this session's history will not be kept: %w", err)
}
