package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// mostGroups is how many colours a reader can be asked to tell apart.
const mostGroups = 12

// draw adds a curve's series to the plot.
func (c *chart) draw(p *result.Plot, cv curve) error {
	repetitions := cv.seeds // a median of trajectories is no trajectory, so each is drawn
	if !p.Path && len(cv.seeds) > 1 {
		repetitions = [][]*track{c.medians(cv)}
	}
	first := 0
	if len(p.Series) > 0 {
		first = p.Series[len(p.Series)-1].Group + 1
	}
	for _, tracks := range repetitions {
		group := first
		for formula, t := range tracks[:len(c.stmt.Values)] {
			for entry, l := range t.lines {
				x, err := c.abscissa(cv, tracks, formula, entry)
				if err != nil {
					return err
				}
				s := result.Series{Label: c.label(cv, t, formula, entry), Group: group, X: x[:len(l.y)], Y: l.y, Lo: l.lo, Hi: l.hi}
				p.Series = append(p.Series, thin(p, s, cv.along))
				if c.namesEntries() || entry == len(t.lines)-1 {
					group++
				}
			}
			if t.isCrowd() {
				c.noteCrowd(formula, ir.Size(t.shape), len(cv.seeds) > 1)
			}
		}
	}
	return nil
}

func thin(p *result.Plot, s result.Series, along []float64) result.Series {
	switch {
	case !p.Path:
		return thinCurve(s, along, p.X.Log)
	case len(s.Y) > 4*buckets || along[len(s.Y)-1] > float64(len(s.Y)):
		return thinPath(s, along, p.X.Log, p.Y.Log)
	}
	return s
}

func (c *chart) medians(cv curve) []*track {
	c.note(fmt.Sprintf("median and 10–90%% band over %d seeds", len(cv.seeds)))
	medians := make([]*track, len(c.formulas.exprs))
	for formula := range medians {
		var tracks []*track
		for _, seed := range cv.seeds {
			tracks = append(tracks, seed[formula])
		}
		medians[formula] = overSeeds(tracks)
	}
	return medians
}

func (c *chart) noteCrowd(formula, size int, seeded bool) {
	what, entries := "median and 10–90% band", fmt.Sprint(size)
	if seeded {
		what = "median"
	}
	if size > mostSorted {
		entries = fmt.Sprint(mostSorted, " of the ", size)
	}
	c.note(fmt.Sprintf("%s: %s of %s entries", c.formulas.exprs[formula].Text(), what, entries))
}

// abscissa returns what one line is drawn against.
func (c *chart) abscissa(cv curve, tracks []*track, formula, entry int) ([]float64, error) {
	if !c.hasAgainst() {
		return cv.along, nil
	}
	x, y := tracks[len(tracks)-1], tracks[formula]
	switch {
	case x.isCrowd() || y.isCrowd() && c.isPath():
		return nil, result.Errorf(c.stmt.Against.Pos(), "too many curves: at most %d entries can be drawn against a formula", mostLines).
			Hintf("choose some, as in y[1..5] against x[1..5]")
	case len(x.lines) == 1:
		return x.lines[0].y, nil
	case !slices.Equal(x.shape, y.shape):
		return nil, result.Errorf(c.stmt.Against.Pos(), "%s must be one number, or have the shape of %s", c.stmt.Against.Text(), c.stmt.Values[formula].Text())
	}
	return x.lines[entry].y, nil
}

// linesEach returns the most lines that one curve has.
func (c *chart) linesEach() int {
	most := 0
	for _, cv := range c.curves {
		n := 0
		for _, t := range cv.seeds[0][:len(c.stmt.Values)] {
			n += len(t.lines)
		}
		most = max(most, n)
	}
	return most
}

// namesEntries reports whether each entry of an array has a colour of its own.
func (c *chart) namesEntries() bool { return len(c.curves)*c.linesEach() <= mostGroups }

func (c *chart) label(cv curve, t *track, formula, entry int) string {
	var parts []string
	switch e := c.stmt.Values[formula]; {
	case c.namesEntries() && len(t.lines) > 1:
		parts = append(parts, entryName(e, t.shape, entry)+c.mark(formula))
	case len(c.stmt.Values) > 1 || cv.label == "":
		parts = append(parts, c.name(formula))
	}
	if cv.label != "" {
		parts = append(parts, cv.label)
	}
	return strings.Join(parts, ": ")
}
