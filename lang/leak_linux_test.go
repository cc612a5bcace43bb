package lang_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gamesh/gamesh/lang"
)

// executableBytes adds up the process's executable mappings that have no file.
func executableBytes(t *testing.T) (total uint64) {
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	for line := range strings.Lines(string(maps)) {
		if fields := strings.Fields(line); len(fields) == 5 && strings.Contains(fields[1], "x") {
			var from, to uint64
			_, err := fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			must(t, err)
			total += to - from
		}
	}
	return total
}

var interpreters = flag.Int("interpreters", 300, "how many interpreters the leak test makes")

func TestDroppedInterpretersLeaveNothing(t *testing.T) {
	goroutines, executable := runtime.NumGoroutine(), executableBytes(t)
	for range *interpreters {
		exec(t, lang.New(lang.Options{}), bilinear+"run 1000")
	}
	exec(t, lang.New(lang.Options{}), `
		param a = 1
		player q[i in 1..2e5] in [0, 1]
		loss q[i] = (q[i] - a*mean(q)/2)^2
		run 20
		sweep a in 1..3 run 2 report sum(q)`)
	// Pages are released some time after the collector finds them unused.
	for range 500 {
		if runtime.GC(); runtime.NumGoroutine() <= goroutines && executableBytes(t) <= executable {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("%d goroutines and %d executable bytes became %d and %d", goroutines, executable, runtime.NumGoroutine(), executableBytes(t))
}
