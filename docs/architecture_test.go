package docs_test

import (
	"go/build"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gamesh/gamesh/"

var quotedName = regexp.MustCompile("`([^`]+)`")

// layers returns the packages in the order of the architecture's table.
func layers(t *testing.T) (packages []string) {
	page, err := fs.ReadFile(project, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, name := range quotedName.FindAllStringSubmatch(cells[1], -1) {
				packages = append(packages, name[1])
			}
		}
	}
	return packages
}

func TestPackagesImportOnlyThoseListedBefore(t *testing.T) {
	packages := layers(t)
	if !slices.Contains(packages, "cmd/gamesh") {
		t.Fatalf("the table of packages lacks the command: %v", packages)
	}
	for k, name := range packages {
		p, err := build.ImportDir(path.Join("..", name), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range p.Imports {
			own, ok := strings.CutPrefix(imported, module)
			if ok && !slices.Contains(packages[:k], own) && !strings.HasPrefix(own, name+"/") {
				t.Errorf("%s imports %s, which is not listed before it", name, own)
			}
			if own == "internal/figure" && name != "cmd/gamesh" {
				t.Errorf("%s imports %s, so embedders would link gonum/plot", name, own)
			}
		}
	}
}
