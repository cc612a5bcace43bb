package main

import (
	"bytes"
	"io"
	"os"
	"runtime"

	"github.com/peterh/liner"
)

// newLiner returns a line editor that takes a pasted tab for a space. Left to
// itself, liner would complete the word before it, and so change a pasted script.
func newLiner() *liner.State {
	if runtime.GOOS == "windows" { // there it reads the console, not standard input
		return liner.NewLiner()
	}
	filtered, feed, err := os.Pipe()
	if err != nil {
		return liner.NewLiner()
	}
	keyboard := os.Stdin
	go func() {
		_, _ = io.Copy(feed, pastedTabs{keyboard}) // a keyboard that fails is at its end
		_ = feed.Close()
	}()
	// Liner can be given its input in no other way. It sets modes by descriptor.
	os.Stdin = filtered
	defer func() { os.Stdin = keyboard }()
	return liner.NewLiner()
}

// pastedTabs turns into spaces the tabs that arrive together with text after
// them. Typed keys come one at a time.
type pastedTabs struct{ keyboard io.Reader }

func (p pastedTabs) Read(keys []byte) (int, error) {
	n, err := p.keyboard.Read(keys)
	for k, key := range bytes.TrimRight(keys[:n], "\t") {
		if key == '\t' {
			keys[k] = ' '
		}
	}
	return n, err
}
