package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/data"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

// importGame defines a finite game as a script would: players p1, p2, ... on
// simplices, whose payoffs are params named payoffs_p1, payoffs_p2, ... It
// replaces what an earlier import defined.
func (s *request) importGame(stmt *syntax.Import) {
	var form *data.NormalForm
	s.withFile(stmt, stmt.Path, func(f data.File) (err error) {
		form, err = data.ReadNormalForm(s.ctx, f)
		return err
	})
	stmts, err := syntax.Parse(s.ctx, stmt.Path.Value, normalFormScript(form.Strategies), s.opt.Limits)
	must(stmt, err)
	s.atomically(func() {
		for _, k := range s.inOrder(names) {
			if def := s.defs[k]; def != nil && def.imported {
				s.dropName(k.name)
			}
		}
		for k, payoffs := range form.Payoffs {
			name := fmt.Sprintf("payoffs_p%d", k+1)
			must(stmt, s.Keep(name, result.Value{Shape: form.Strategies, Data: payoffs}))
			must(stmt, s.Define(s.ctx, stmts[2*k], nil))
			must(stmt, s.Define(s.ctx, stmts[2*k+1], nil))
			// No clone has seen these two yet.
			s.defs[key{names, name}].imported = true
			s.defs[key{names, fmt.Sprintf("p%d", k+1)}].imported = true
		}
	})
}

// normalFormScript returns two statements for each player: its set and its payoff.
func normalFormScript(strategies []int) string {
	mixed := make([]string, len(strategies))
	for k := range mixed {
		mixed[k] = fmt.Sprintf("p%d", k+1)
	}
	var script strings.Builder
	for k, name := range mixed {
		// The others' strategies are averaged out first, from either end.
		payoff := strings.Join(slices.Concat([]string{"payoffs_" + name}, reversed(mixed[k+1:])), " @ ")
		for _, before := range mixed[:k+1] {
			payoff = before + " @ (" + payoff + ")"
		}
		fmt.Fprintf(&script, "player %s in simplex(%d)\npayoff %[1]s = %[3]s\n", name, strategies[k], payoff)
	}
	return script.String()
}
