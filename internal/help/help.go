// Package help answers the help statement. Its topics are the sections of
// docs/language.md, and the tables of built-in functions and learners.
package help

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/result"
)

// A Group is a kind of topic. Its value is what help takes to list them all.
type Group string

// The groups.
const (
	Basic     Group = "basics"
	Statement Group = "statements"
	Set       Group = "sets"
	Function  Group = "functions"
	Statistic Group = "statistics"
	Learner   Group = "learners"
	Option    Group = "options"
	Setting   Group = "settings"
)

var groups = []Group{Basic, Statement, Set, Function, Statistic, Learner, Option, Setting}

// A topic is what help shows for a name. One name may have several.
type topic struct {
	names   []string
	group   Group
	row     [2]string // how a list of its group shows it: a usage and a summary
	text    string
	example string // a whole script, or empty
}

// seeAlso leads from words and symbols that have no topic to the one that explains them.
var seeAlso = map[string]string{
	"operators": "+ - * / ^ ** % @ < <= > >= == != ? ?: and or not ..",
	"arrays":    "[ [] : index array matrix vector",
	"binders":   "in for",
	"text":      "# comment",
	"prompt":    "example examples exit quit repl",
	"run":       "until",
	"status":    "converged stationary unfinished cycling diverged failed",
	"learn":     "with all",
	"learner":   "state next g x1 project prox dualnorm",
	"player":    "by family",
	"sweep":     "report",
	"plot":      "against logx logy linear title",
	"save":      "every",
}

// Names returns the names of the topics in the groups.
func Names(in ...Group) (names []string) {
	for _, t := range topics() {
		if slices.Contains(in, t.group) {
			names = append(names, t.names...)
		}
	}
	return names
}

// Subjects returns all that can follow help.
func Subjects() []string {
	names := Names(groups...)
	for _, g := range groups {
		names = append(names, string(g))
	}
	return names
}

// Lookup returns the help on a subject, or the overview for none. Its error has
// no position.
func Lookup(subject string) (string, *result.Error) {
	name := strings.ToLower(strings.Trim(subject, `()"' `))
	if name == "" {
		return overview(), nil
	}
	if slices.Contains(groups, Group(name)) {
		return list(Group(name)), nil
	}
	text := describe(name)
	for other, words := range seeAlso {
		if text == "" && slices.Contains(strings.Fields(words), name) {
			text = describe(other)
		}
	}
	if text != "" {
		return text, nil
	}
	err := result.Errorf(result.Position{}, "there is no help on %s", subject)
	err.Hint = spell.Hint(name, Subjects(), "help alone lists the topics")
	return "", err
}

func describe(name string) string {
	var parts []string
	for _, t := range topics() {
		if !slices.Contains(t.names, name) {
			continue
		}
		text := fmt.Sprintf("%s (%s)\n\n%s", strings.Join(t.names, ", "), t.group, t.text)
		if t.example != "" {
			text += "\n\nExample:\n" + indent(t.example)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n\n")
}

func overview() string {
	var lines []string
	for _, g := range groups {
		lines = append(lines, wrap(fmt.Sprintf("%-12s", g), strings.Join(Names(g), " ")))
	}
	return strings.Join(lines, "\n") + "\n\nhelp NAME explains one, with an example; help learners describes a whole group."
}

func list(g Group) string {
	const widest = 26 // a longer usage gets a line to itself
	members := slices.DeleteFunc(topics(), func(t topic) bool { return t.group != g })
	column := 0
	for _, t := range members {
		column = max(column, min(len(t.row[0]), widest))
	}
	var lines []string
	for _, t := range members {
		usage := t.row[0]
		if len(usage) > column {
			lines, usage = append(lines, usage), ""
		}
		lines = append(lines, wrap(fmt.Sprintf("%-*s  ", column, usage), t.row[1]))
	}
	return strings.Join(lines, "\n")
}

// wrap fills lines that fit any terminal.
func wrap(lead, text string) string { return report.Wrap(lead, text, 79) }

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
