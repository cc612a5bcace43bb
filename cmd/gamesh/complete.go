package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gamesh/gamesh/internal/help"
	"github.com/gamesh/gamesh/internal/syntax"
)

// clauses gives the keywords that each statement may hold after its first.
var clauses = map[string][]string{
	"learn":    {"all", "with"},
	"run":      {"until", "converged", "example"},
	"continue": {"until", "converged"},
	"show":     {"grad"},
	"compare":  {"with", "run", "until", "converged", "report"},
	"sweep":    {"seed", "run", "until", "converged", "solve", "compare", "with", "report"},
	"plot":     {"against", "to", "logx", "logy", "linear", "title"},
	"save":     {"every", "to"},
}

// complete is a liner.WordCompleter, given the names that the user has defined.
func complete(names []string, line string, pos int) (head string, choices []string, tail string) {
	before, tail := string([]rune(line)[:pos]), string([]rune(line)[pos:])
	if strings.Count(before, `"`)%2 == 1 {
		quote := strings.LastIndex(before, `"`) + 1
		dir, start := filepath.Split(before[quote:])
		return before[:quote] + dir, completePath(dir, start, !strings.HasPrefix(tail, `"`)), tail
	}
	head = strings.TrimRightFunc(before, syntax.ContinuesName)
	word := before[len(head):]
	candidates, listable := vocabulary(names, strings.Fields(head))
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, word) && (word != "" || listable) {
			choices = append(choices, candidate)
		}
	}
	if choices == nil {
		return before, []string{" "}, tail // so that Tab can indent
	}
	slices.Sort(choices)
	return head, slices.Compact(choices), tail
}

// vocabulary returns the words that may follow the earlier ones, and whether
// they are few enough to offer before any letter is typed.
func vocabulary(names, earlier []string) (words []string, listable bool) {
	values := slices.Concat(names, help.Names(help.Function, help.Statistic))
	if len(earlier) == 0 {
		return slices.Concat(syntax.Keywords(), commands, values), false
	}
	statement, last := earlier[0], earlier[len(earlier)-1]
	learning := statement == "learn" || slices.Contains(earlier, "compare")
	switch {
	case statement == "help":
		return help.Subjects(), true
	case last == "example":
		return exampleNames(), true
	case statement == "set" && len(earlier) == 1:
		return help.Names(help.Setting), true
	case len(earlier) == 1 && slices.Contains([]string{"param", "let", "player", "loss", "payoff", "start", "drop"}, statement):
		return names, false
	case statement == "player":
		return slices.Concat(help.Names(help.Set), values), false
	case learning && last == "with":
		return slices.Concat(help.Names(help.Learner), names), true
	case learning:
		values = slices.Concat(values, help.Names(help.Learner, help.Option))
	}
	return slices.Concat(clauses[statement], values), false
}

// completePath lists the entries of dir that begin with start.
func completePath(dir, start string, closeQuote bool) (choices []string) {
	entries, _ := os.ReadDir(filepath.Clean(dir)) // what cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") && start == ""
		if !strings.HasPrefix(name, start) || hidden || strings.ContainsFunc(name, untypable) {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			name += "/"
		} else if closeQuote {
			name += `"`
		}
		choices = append(choices, name)
	}
	return choices
}

// untypable keeps a file's name from sending codes to the terminal.
func untypable(r rune) bool { return !unicode.IsGraphic(r) || r == '"' }
