package help

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/docs"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/learners"
)

// generatedMark divides the written part of the reference from its tables.
const generatedMark = "<!-- The rest is generated: go test ./internal/help -update -->\n"

// chapters gives the group of the reference's sections, statements aside.
var chapters = map[string]Group{"Sets": Set, "Learner options": Option, "Settings": Setting}

func topics() []topic { return slices.Concat(sections(), functions(), builtinLearners()) }

// sections makes a topic of each third-level heading of the reference.
func sections() (all []topic) {
	written, _, _ := strings.Cut(strings.ReplaceAll(docs.Language, "\r", ""), generatedMark)
	for _, chapter := range strings.Split(written, "\n## ")[1:] {
		parts := strings.Split(chapter, "\n### ")
		for _, part := range parts[1:] {
			heading, body, _ := strings.Cut(part, "\n")
			t := section(heading, body)
			t.group = cmp.Or(chapters[strings.TrimSpace(parts[0])], Basic)
			if slices.Contains(syntax.Keywords(), t.names[0]) {
				t.group = Statement
			}
			all = append(all, t)
		}
	}
	return all
}

// section turns Markdown into text for a terminal: paragraphs are filled again,
// and fenced blocks are indented.
func section(heading, body string) topic {
	t := topic{names: strings.Split(heading, ", "), row: [2]string{heading}}
	var blocks []string
	for k, part := range strings.Split(body, "```") {
		if k%2 == 1 {
			language, code, _ := strings.Cut(strings.TrimRight(part, "\n"), "\n")
			switch language {
			case "game":
				t.example = code
			case "":
				blocks = append(blocks, indent(code))
			}
			continue
		}
		for paragraph := range strings.SplitSeq(part, "\n\n") {
			if paragraph = strings.Join(strings.Fields(paragraph), " "); paragraph != "" {
				blocks = append(blocks, wrap("", paragraph))
				sentence, _, _ := strings.Cut(paragraph, ". ")
				t.row[1] = cmp.Or(t.row[1], strings.TrimRight(sentence, ".:"))
			}
		}
	}
	t.text = strings.Join(blocks, "\n\n")
	return t
}

// sampleRun gives the examples of statistics something to be about.
const sampleRun = `player x in [-1, 1]
player y in [-1, 1]
loss x = x*y
loss y = -x*y
start x = 0.5
run 100
`

func functions() (all []topic) {
	for _, f := range lower.Functions() {
		t := topic{names: []string{f.Name}, group: Function, row: [2]string{f.Usage, f.Help}, example: f.Example}
		t.text = indent(f.Usage) + "\n\n" + wrap("", f.Help)
		if !strings.HasPrefix(f.Example, "param ") {
			t.example = "print " + f.Example
		}
		if f.Group == "statistics" {
			t.group = Statistic
		}
		if f.Group == "statistics" || f.Group == "games" {
			t.example = sampleRun + t.example
		}
		all = append(all, t)
	}
	return all
}

// sampleMatrixGame suits every learner, since all work on simplices.
const sampleMatrixGame = `player x in simplex(2)
player y in simplex(2)
loss x = x @ [[2, -1], [-1, 1]] @ y
loss y = -loss(x)
learn all with %s
run 1000`

func builtinLearners() (all []topic) {
	for _, b := range learners.All() {
		summary, options := b.Summary, "It has no options."
		if b.AliasOf != "" {
			summary += fmt.Sprintf(": %s with geometry = %q", b.AliasOf, b.Geometry)
		}
		if b.Options != nil {
			options = "Options: " + strings.Join(b.Options, ", ") + ". See help options."
		}
		all = append(all, topic{
			names: []string{b.Name}, group: Learner, row: [2]string{b.Name, summary},
			text: wrap("", summary) + "\n\n" + options, example: fmt.Sprintf(sampleMatrixGame, b.Name),
		})
	}
	return all
}
