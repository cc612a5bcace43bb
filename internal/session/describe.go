package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// Script returns statements that reproduce the definitions and settings. For
// locate, see lower.Defs.Script.
func (s *Session) Script(locate func(from, path string) string) string {
	return s.Settings.script() + s.Defs.Script(locate)
}

// Describe returns the definitions for reading, with long lines cut short, and
// the size of the game or the reason that there is none yet.
func (s *Session) Describe(ctx context.Context) string {
	var lines []string
	for line := range strings.Lines(s.Script(nil)) {
		lines = append(lines, shorten(strings.TrimSuffix(line, "\n"), 300))
	}
	if len(lines) == 0 {
		return "# Nothing is defined."
	}
	model, _, err := s.Game(ctx)
	if err != nil {
		reason, _, _ := strings.Cut(Locate(err, result.Position{}).Error(), "\n")
		return strings.Join(append(lines, "# Not yet a game: "+reason), "\n")
	}
	players, numbers, prices := 0, 0, 0
	for _, p := range model.Game.Players {
		if p.Role == game.Multiplier {
			prices += p.Members()
			continue
		}
		players += p.Members()
		for _, v := range p.Variables {
			numbers += v.Var.Size()
		}
	}
	size := fmt.Sprintf("# %s choosing %s", wording.Count(players, "player", "players"), wording.Count(numbers, "number", "numbers"))
	if prices > 0 {
		size += ", under " + wording.Count(prices, "constraint", "constraints")
	}
	return strings.Join(append(lines, size+"."), "\n")
}
