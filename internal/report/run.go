package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// summaryRows is the most variables that a run's summary lists.
const summaryRows = 7

func (p *page) run(r *result.Run) {
	effort := "after " + wording.Count(r.Rounds, "round", "rounds")
	if r.Interrupted {
		effort += ", interrupted"
	}
	p.verdict(r.Point, effort, r.Elapsed)
	if r.Status == result.Failed {
		return
	}
	more := []string{"avggap " + wording.Number(r.AverageGap, statisticDigits)}
	if text := rate(r.Rate); text != "" {
		more = append(more, text)
	}
	p.statistics(r.Point, more...)
	p.linef("")
	p.players(r.Players)
	if len(r.Advice) > 0 {
		p.linef("")
		p.advice(r.Advice)
	}
}

func rate(r result.Rate) string {
	switch r.Law {
	case result.Flat:
		return "rate: no trend"
	case result.Geometric:
		// The digits that matter are those after any run of nines or zeros.
		digits := 2 + max(0, -int(math.Floor(math.Log10(math.Abs(1-r.Value)))))
		return "rate " + wording.Number(r.Value, min(digits, printDigits+2)) + "^t"
	case result.Power:
		return "rate t^" + wording.Number(r.Value, 2)
	}
	return ""
}

// players adds the table of variables, with small arrays in full where they fit.
func (p *page) players(players []result.Player) {
	const indent, gutter = 2, 2
	var rows [][]string
	for _, most := range [][2]int{{6, 6}, {6, 3}, {6, 1}, {3, 1}, {1, 1}} {
		rows = p.playerRows(players, most[0], most[1])
		width := indent - gutter
		for k := range rows[0] {
			widest := 0
			for _, row := range rows {
				widest = max(widest, displayWidth(row[k]))
			}
			width += gutter + widest
		}
		if width <= p.Width {
			break
		}
	}
	p.columns("  ", "", rows)
	listed := 0
	for _, player := range players {
		listed += len(player.Last)
	}
	if rest := listed - (len(rows) - 1); rest > 0 {
		p.linef("  %s", p.paint(faint, fmt.Sprintf("and %d more", rest)))
	}
}

// playerRows returns a heading and a row for each variable. Last actions of up
// to mostLast entries, and other values of up to mostOther, are given in full.
func (p *page) playerRows(players []result.Player, mostLast, mostOther int) [][]string {
	rows := [][]string{{"", "learner", "last", "average", "regret", "eta"}}
	for k, heading := range rows[0] {
		rows[0][k] = p.paint(faint, heading)
	}
	for _, player := range players {
		for k, last := range player.Last {
			if len(rows) > summaryRows {
				break
			}
			row := []string{safe(last.Name), "", brief(last.Value, mostLast), brief(player.Average[k].Value, mostOther), "", ""}
			if len(last.Value.Data) > mostLast {
				row[0] += " (" + wording.Shape(last.Value.Shape) + ")"
			}
			if k == 0 {
				row[1], row[4], row[5] = safe(player.Learner), brief(player.Regret, mostOther), brief(player.Eta, mostOther)
			}
			if k == 0 && player.RegretKind == result.RegretUnknown {
				row[4] = "unknown"
			}
			if k == 0 && player.Price {
				row[1] += " (price)"
			}
			if k == 0 && player.Name != last.Name {
				row[0] = safe(player.Name) + ": " + row[0]
			} else if k > 0 {
				row[0] = fmt.Sprintf("%*s  %s", displayWidth(player.Name), "", row[0])
			}
			rows = append(rows, row)
		}
	}
	return withoutEmptyColumns(rows)
}

// withoutEmptyColumns drops the columns that have nothing under their heading.
func withoutEmptyColumns(rows [][]string) [][]string {
	for k := len(rows[0]) - 1; k > 0; k-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[k] != "" }) {
			for r := range rows {
				rows[r] = slices.Delete(rows[r], k, k+1)
			}
		}
	}
	return rows
}

func (e *encoder) run(r *result.Run) {
	e.verdict(r.Point)
	e.key("rounds").int(r.Rounds)
	e.key("seconds").number(r.Elapsed.Seconds())
	e.key("interrupted").bool(r.Interrupted)
	e.key("avggap").number(r.AverageGap)
	if r.Rate.Law != result.NoLaw {
		e.key("rate").object(func() {
			e.key("law").string(r.Rate.Law.String())
			e.key("value").number(r.Rate.Value)
		})
	}
	var last, average, regret, eta []result.Action
	for _, p := range r.Players {
		last, average = append(last, p.Last...), append(average, p.Average...)
		if p.Regret.Data != nil {
			regret = append(regret, result.Action{Name: p.Name, Value: p.Regret})
		}
		if p.Eta.Data != nil {
			eta = append(eta, result.Action{Name: p.Name, Value: p.Eta})
		}
	}
	e.key("action").actions(last)
	e.key("average").actions(average)
	e.key("regret").actions(regret)
	e.key("regret_exact").bool(r.RegretExact())
	e.key("eta").actions(eta)
	e.key("players").array(len(r.Players), func(k int) {
		e.object(func() {
			e.key("name").string(r.Players[k].Name)
			e.key("learner").string(r.Players[k].Learner)
			e.key("regret").string(r.Players[k].RegretKind.String())
		})
	})
	e.key("advice").strings(r.Advice)
}
