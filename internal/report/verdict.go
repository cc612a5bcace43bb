package report

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// statisticDigits is how many significant digits a gap or a residual is given.
const statisticDigits = 3

// verdict adds the status, the effort it took, such as "after 812 rounds", and
// what the status means.
func (p *page) verdict(v result.Point, effort string, elapsed time.Duration) {
	colour := yellow
	switch v.Status {
	case result.Converged:
		colour = green
	case result.Diverged, result.Failed:
		colour = red
	}
	head := strings.TrimSpace(p.paint(colour, v.Status.String()) + " " + effort)
	p.linef("%s (%s): %s", head, duration(elapsed), meaning(v))
	if d := v.Deviation; d != nil {
		gain := "gains " + wording.Number(d.Gain, summaryDigits)
		if math.IsInf(d.Gain, 1) {
			gain = "gains without bound, as"
		}
		var moves []string
		for _, a := range d.Reply {
			moves = append(moves, safe(a.Name)+" = "+Abridged(a.Value, summaryDigits, 6))
		}
		p.paragraph("  ", fmt.Sprintf("%s %s by playing %s", safe(d.Player), gain, strings.Join(moves, ", ")))
	}
}

func meaning(v result.Point) string {
	tol := "tol = " + wording.Number(v.Tol, statisticDigits)
	if v.Status == result.Converged && !v.Proved {
		return "within " + tol + ", and no better reply found"
	}
	return map[result.Status]string{
		result.Converged:  "a Nash equilibrium within " + tol,
		result.Stationary: "the gradient conditions hold, but this is no equilibrium",
		result.Unfinished: "not within " + tol + " of an equilibrium",
		result.Cycling:    "play is bounded, and no longer approaches an equilibrium",
		result.Diverged:   "the actions grow without bound",
		result.Failed:     "a loss or a gradient is undefined",
	}[v.Status]
}

// duration gives a time to about three digits, in µs, ms or s.
func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d < time.Second:
		return wording.Number(d.Seconds()*1000, statisticDigits) + " ms"
	}
	return wording.Number(d.Seconds(), statisticDigits) + " s"
}

// statistics adds a line with the gap, the residual, any violation and then more.
func (p *page) statistics(v result.Point, more ...string) {
	if v.Status == result.Failed {
		return
	}
	gap := "gap "
	if !v.Proved && v.Status != result.Converged && v.Gap > 0 && !math.IsInf(v.Gap, 1) {
		gap = "gap ≥ "
	}
	cells := []string{gap + wording.Number(v.Gap, statisticDigits), "residual " + wording.Number(v.Residual, statisticDigits)}
	if v.Constrained {
		cells = append(cells, "violation "+wording.Number(v.Violation, statisticDigits))
	}
	p.linef("  %s", strings.Join(append(cells, more...), "   "))
}

var quotedCode = regexp.MustCompile("`[^`]*`")

// advice adds each sentence as a paragraph. Code in backquotes stays on one line,
// so that it can be copied.
func (p *page) advice(sentences []string) {
	const tie = "\u2800" // as wide as a space, but not one
	draft := newPage(p.Style)
	for _, sentence := range sentences {
		draft.paragraph("  ", quotedCode.ReplaceAllStringFunc(safe(sentence), strings.NewReplacer(" ", tie).Replace))
	}
	p.buf.WriteString(strings.ReplaceAll(draft.buf.String(), tie, " "))
}

// brief returns a value in full if it has at most that many entries, and else
// the range of its entries.
func brief(v result.Value, most int) string {
	if len(v.Data) == 0 {
		return ""
	}
	if len(v.Data) <= most {
		return Abridged(v, summaryDigits, 2*most)
	}
	// These pass over NaNs, such as the step of a learner that has none.
	lowest, highest := wording.Number(floats.Min(v.Data), summaryDigits), wording.Number(floats.Max(v.Data), summaryDigits)
	switch {
	case v.Bound:
		return "all ≤ " + highest
	case lowest == highest:
		return "all " + highest
	}
	return lowest + " to " + highest
}

func (e *encoder) verdict(v result.Point) {
	e.key("status").string(v.Status.String())
	e.key("gap").number(v.Gap)
	e.key("residual").number(v.Residual)
	e.key("violation").number(v.Violation)
	e.key("tol").number(v.Tol)
	e.key("proved").bool(v.Proved)
	if d := v.Deviation; d != nil {
		e.key("deviation").object(func() {
			e.key("player").string(d.Player)
			e.key("gain").number(d.Gain)
			e.key("reply").actions(d.Reply)
		})
	}
}

// actions writes an object with a field for each action.
func (e *encoder) actions(actions []result.Action) {
	e.object(func() {
		for _, a := range actions {
			e.key(a.Name).value(a.Value)
		}
	})
}
