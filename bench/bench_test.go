// Package bench holds the benchmarks, whose drivers are in Python. This test
// keeps their games in step with the language.
package bench

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/gamesh/gamesh/lang"
)

func TestWidthGamesRun(t *testing.T) {
	paths, err := filepath.Glob("width/*.game")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d games: %v", len(paths), err)
	}
	for _, path := range paths {
		in := lang.New(lang.Options{AllFiles: true})
		if _, err := in.Exec(t.Context(), "bench", `include "`+filepath.ToSlash(path)+"\"\nrun 20"); err != nil {
			t.Fatal(err)
		}
		if v, err := in.Eval(t.Context(), "checksum"); err != nil || !(v.Data[0] > 0) || math.IsInf(v.Data[0], 0) {
			t.Errorf("%s: the checksum is %v: %v", path, v.Data, err)
		}
	}
}
