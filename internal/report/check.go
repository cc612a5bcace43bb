package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/result"
)

// evidenceInks and assurances are indexed by result.Evidence.
var (
	evidenceInks = [...]ink{red, yellow, green}
	assurances   = [...]string{"not assured", "conditional", "holds"}
)

func (p *page) check(r *result.Check) {
	for k, f := range groupLosses(r.Losses) {
		p.finding([]string{"convex", ""}[min(k, 1)], f)
	}
	p.finding("monotone", r.Monotone)
	p.finding("zero-sum", r.ZeroSum)
	p.finding("potential", r.Potential)
	p.finding("Lipschitz", r.Lipschitz)
	p.linef("")
	p.guarantees(r.Guarantees)
	if len(r.Notes) > 0 {
		p.linef("")
	}
	for _, note := range r.Notes {
		p.paragraph("", safe(note))
	}
}

// groupLosses gives one finding for all players with the same evidence, the
// weakest first. Of those that are refuted, it shows the first one's witness.
func groupLosses(losses []result.LossFinding) []result.Finding {
	var groups []result.Finding
	var players [][]string
	for _, l := range slices.SortedStableFunc(slices.Values(losses), func(a, b result.LossFinding) int {
		return int(a.Evidence) - int(b.Evidence)
	}) {
		k := slices.IndexFunc(groups, func(f result.Finding) bool {
			return f.Evidence == l.Evidence && (f.Evidence != result.Proved || f.Reason == l.Reason)
		})
		if k < 0 {
			k, groups, players = len(groups), append(groups, l.Finding), append(players, nil)
		}
		players[k] = append(players[k], l.Player)
	}
	for k := range groups {
		groups[k].Reason = someNames(players[k]) + ": " + groups[k].Reason
	}
	return groups
}

func someNames(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-2], ", "), len(names)-most+2)
	}
	return strings.Join(names, ", ")
}

func (p *page) finding(property string, f result.Finding) {
	const shownEntries, shownNames = 6, 6
	lead := p.paint(bold, fmt.Sprintf("%-11s", property)) + p.paint(evidenceInks[f.Evidence], fmt.Sprintf("%-9s", f.Evidence))
	p.paragraph(lead, safe(f.Reason))
	for _, o := range f.Witness {
		var parts []string
		for k, name := range o.Names[:min(len(o.Names), shownNames)] {
			v := o.Values[k]
			most := shownEntries
			if len(v.Data) > 2*shownEntries && len(v.Shape) > 1 {
				most = 2
			}
			parts = append(parts, name+" = "+Abridged(v, summaryDigits, most))
		}
		if len(o.Names) > shownNames {
			parts = append(parts, ellipsis)
		}
		p.paragraph(strings.Repeat(" ", displayWidth(lead)+2), safe(o.Caption+" "+strings.Join(parts, ", ")))
	}
}

func (p *page) guarantees(all []result.Guarantee) {
	width := 0
	for _, g := range all {
		width = max(width, displayWidth(g.Claim))
	}
	p.linef("%s", p.paint(bold, "guarantees of the adaptive optda and dsoptmd"))
	for k, g := range all {
		reason := g.Reason
		if g.Players != nil {
			reason = "for " + someNames(g.Players) + " only: " + reason
		}
		assurance := p.paint(evidenceInks[g.Premises], fmt.Sprintf("%-13s", assurances[g.Premises]))
		p.paragraph(fmt.Sprintf("  %d  %-*s  %s", k+1, width, g.Claim, assurance), safe(reason))
	}
}

func (e *encoder) check(r *result.Check) {
	findings := []struct {
		key string
		result.Finding
	}{{"monotone", r.Monotone}, {"zero_sum", r.ZeroSum}, {"potential", r.Potential}, {"lipschitz", r.Lipschitz}}
	e.key("convex").string(r.Convex.String())
	for _, f := range findings {
		e.key(f.key).string(f.Evidence.String())
	}
	e.key("lipschitz_estimate").number(r.Steepness)
	e.key("step").number(r.Step)
	e.key("guarantees").array(len(r.Guarantees), func(k int) { e.guarantee(r.Guarantees[k]) })
	e.key("losses").object(func() {
		for _, l := range r.Losses {
			e.key(l.Player).finding(l.Finding)
		}
	})
	e.key("findings").object(func() {
		for _, f := range findings {
			e.key(f.key).finding(f.Finding)
		}
	})
	e.key("notes").strings(r.Notes)
}

func (e *encoder) guarantee(g result.Guarantee) {
	e.object(func() {
		e.key("claim").string(g.Claim)
		e.key("status").string(assurances[g.Premises])
		e.key("reason").string(g.Reason)
		if g.Players != nil {
			e.key("players").strings(g.Players)
		}
	})
}

func (e *encoder) finding(f result.Finding) {
	e.object(func() {
		e.key("evidence").string(f.Evidence.String())
		e.key("reason").string(f.Reason)
		e.key("witness").array(len(f.Witness), func(k int) { e.observation(f.Witness[k]) })
	})
}

func (e *encoder) observation(o result.Observation) {
	e.object(func() {
		e.key("caption").string(o.Caption)
		e.key("point").object(func() {
			for k, name := range o.Names {
				e.key(name).value(o.Values[k])
			}
		})
	})
}
