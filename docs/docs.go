// Package docs holds the manual. The language reference is built into the
// interpreter, where the help statement shows it a section at a time.
package docs

import _ "embed" // for the directive below

// Language is the language reference, in Markdown.
//
//go:embed language.md
var Language string
