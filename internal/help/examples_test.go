package help_test

import (
	"os"
	"testing"

	"github.com/gamesh/gamesh/internal/help"
	"github.com/gamesh/gamesh/lang"
)

func TestExamplesRun(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	if err := root.WriteFile("firms.csv", []byte("cost,capacity\n1,10\n2,20\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for name, script := range help.Scripts() {
		if _, err := lang.New(lang.Options{Root: root}).Exec(t.Context(), "example.game", script); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
