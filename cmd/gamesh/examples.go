package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/gamesh/gamesh/scripts"
)

func listExamples() string {
	var list strings.Builder
	table := tabwriter.NewWriter(&list, 0, 0, 2, ' ', 0)
	for _, example := range scripts.All() {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", example.Name, example.Summary)
	}
	_ = table.Flush() // a Builder cannot fail
	return list.String()
}

func exampleNames() (names []string) {
	for _, example := range scripts.All() {
		names = append(names, example.Name)
	}
	return names
}

func findExample(name string) (scripts.Example, error) {
	for _, example := range scripts.All() {
		if example.Name == strings.TrimSuffix(name, ".game") {
			return example, nil
		}
	}
	return scripts.Example{}, fmt.Errorf("there is no example %q; there are %s", name, strings.Join(exampleNames(), ", "))
}
