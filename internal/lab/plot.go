package lab

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/report"
	"github.com/gamesh/gamesh/internal/session"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

var pictureFormats = []string{"svg", "png", "pdf"}

// Plot carries out a plot statement, over the last run or table, whichever is the
// later. It returns a *result.Plot, or a *result.Saved if that went to a file.
func (l *Lab) Plot(ctx context.Context, s *session.Session, stmt *syntax.Plot) (result.Result, error) {
	if err := l.checkPicture(stmt.Path); err != nil {
		return nil, err
	}
	c := &chart{stmt: stmt, session: s}
	var err error
	switch {
	case l.tableIsLatest(s):
		err = c.fromExperiment(ctx, l.last)
	case s.LastRun() != nil:
		err = c.fromRun(ctx)
	default:
		err = s.NoRun("plot")
	}
	if err != nil {
		return nil, err
	}
	p, err := c.plot()
	if err != nil {
		return nil, err
	}
	if stmt.Path == nil {
		return p, nil
	}
	path := l.Shard.Path(stmt.Path.Value)
	if err := l.Files.Replace(path, func(w io.Writer) error { return l.Figure(w, formatOf(path), p) }); err != nil {
		return nil, session.Locate(err, stmt.Path.Pos())
	}
	return &result.Saved{Path: path}, nil
}

func (l *Lab) checkPicture(path *syntax.String) error {
	switch {
	case path == nil:
		return nil
	case !slices.Contains(pictureFormats, formatOf(path.Value)):
		return result.Errorf(path.Pos(), "a picture's name ends with .svg, .png or .pdf").Hintf("for the numbers, use save")
	case l.Figure == nil:
		return result.Errorf(path.Pos(), "this interpreter cannot draw picture files")
	}
	return nil
}

// chart gathers the data of one plot.
type chart struct {
	stmt    *syntax.Plot
	session *session.Session
	// formulas are the values, and then the one that they are drawn against, if any.
	formulas formulas
	axis     string // the name of what the curves run along: t, or a swept name
	overTime bool
	curves   []curve
	graded   bool
	notes    []string
}

// curve is the data of one run or of one line through a sweep, for each of its seeds.
type curve struct {
	label string
	along []float64
	seeds [][]*track // by seed, then by formula
}

// choose sets what the curves run along, and the formulas to evaluate there.
func (c *chart) choose(axis string, overTime bool) {
	c.axis, c.overTime = axis, overTime
	c.formulas = formulas{exprs: slices.Clone(c.stmt.Values)}
	if c.stmt.Against != nil && !names(c.stmt.Against, axis) {
		c.formulas.exprs = append(c.formulas.exprs, c.stmt.Against)
	}
}

func (c *chart) hasAgainst() bool { return len(c.formulas.exprs) > len(c.stmt.Values) }

// isPath reports whether the curves are trajectories in a plane.
func (c *chart) isPath() bool {
	return c.overTime && c.hasAgainst() && !needsOnly(c.formulas.compiled[len(c.stmt.Values)], lower.NeedRound)
}

func (c *chart) note(text string) {
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func (c *chart) plot() (*result.Plot, error) {
	p := &result.Plot{Path: c.isPath(), X: result.Axis{Label: c.axis, Log: c.stmt.LogX}, Y: result.Axis{Log: c.stmt.LogY}}
	if c.stmt.Title != nil {
		p.Title = c.stmt.Title.Value
	}
	var labels []string
	distances := !c.stmt.Linear
	for k := range c.stmt.Values {
		if c.formulas.compiled[k].Type == result.StatusCode {
			c.note("a status is drawn as its place, from 0, in: " + strings.Join(result.StatusNames(), ", "))
		}
		labels, distances = append(labels, c.name(k)), distances && c.isDistance(k)
	}
	p.Y.Label, p.Y.Log = strings.Join(labels, ", "), p.Y.Log || distances
	if c.hasAgainst() {
		p.X.Label = c.name(len(labels))
		p.X.Log = p.X.Log || !c.stmt.Linear && c.isDistance(len(labels))
	}
	for _, cv := range c.curves {
		if err := c.draw(p, cv); err != nil {
			return nil, err
		}
	}
	if len(p.Series) == 0 {
		return nil, result.Errorf(c.stmt.Pos(), "there is nothing to plot: the values have no entries")
	}
	p.Graded = c.graded && p.Series[len(p.Series)-1].Group == len(c.curves)-1
	p.Notes = c.notes
	return p, nil
}

// name returns a formula as it was written, marked if it rests on a bound.
func (c *chart) name(formula int) string { return c.formulas.exprs[formula].Text() + c.mark(formula) }

func (c *chart) mark(formula int) string {
	for _, cv := range c.curves {
		if slices.ContainsFunc(cv.seeds, func(tracks []*track) bool { return tracks[formula].bound }) {
			return " (" + report.BoundMark(c.formulas.exprs[formula].Text()) + ")"
		}
	}
	return ""
}

// isDistance reports whether a formula says how far play is from an equilibrium.
func (c *chart) isDistance(formula int) bool {
	f, function := c.formulas.compiled[formula], ""
	switch e := c.formulas.exprs[formula].(type) {
	case *syntax.Call:
		function = e.Func.Name
	case *syntax.Name, *syntax.Index:
	default:
		return false
	}
	if function == "norm" || function == "abs" {
		return slices.ContainsFunc(f.Needs, func(need lower.Need) bool { return need.Kind == lower.NeedNash })
	}
	return slices.Contains([]string{"", "gap", "sum", "max", "mean"}, function) && f.Type == result.Number &&
		len(f.Needs) > 0 && needsOnly(f, lower.NeedGap, lower.NeedAvgGap, lower.NeedResidual, lower.NeedDist)
}
