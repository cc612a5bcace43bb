// Package lab carries out the statements for experiments: compare and sweep, which
// make tables of runs, and plot and save, which replay runs to show them.
package lab

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/internal/files"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/result"
)

// Lab remembers the last table. It belongs to one goroutine at a time.
type Lab struct {
	Files files.Access
	// Figure draws a plot as "svg", "png" or "pdf". Without it, plot writes no files.
	Figure func(w io.Writer, format string, p *result.Plot) error
	Shard  Shard

	last *experiment
	// The session's last run when the table was made, to tell which is the later.
	run    *play.Run
	rounds int
}

// Shard is one share of every sweep's rows: the Index-th of Count, from 1. The
// zero value is all of them.
type Shard struct{ Index, Count int }

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	}
	return nil
}

// share returns the shard's rows, from..to-1. They are consecutive, so the shards'
// tables one after another are the whole table.
func (s Shard) share(rows int) (from, to int) {
	if s.Count == 0 {
		return 0, rows
	}
	edge := func(k int) int { return int(float64(rows) * float64(k) / float64(s.Count)) }
	return edge(s.Index - 1), edge(s.Index)
}

// Path returns the name under which the shard writes a file: table.02-of-16.csv.
func (s Shard) Path(path string) string {
	if s.Count == 0 {
		return path
	}
	extension := filepath.Ext(path)
	digits := len(strconv.Itoa(s.Count))
	return fmt.Sprintf("%s.%0*d-of-%d%s", strings.TrimSuffix(path, extension), digits, s.Index, s.Count, extension)
}

func (l *Lab) remember(s *session.Session, e *experiment) {
	l.last, l.run = e, s.LastRun()
	if l.run != nil {
		l.rounds = l.run.Rounds()
	}
}

// tableIsLatest reports whether there is a table, and no run has come since.
func (l *Lab) tableIsLatest(s *session.Session) bool {
	run := s.LastRun()
	return l.last != nil && (run == nil || run == l.run && run.Rounds() == l.rounds)
}

func formatOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}
