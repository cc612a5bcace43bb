package lab

import (
	"context"
	"fmt"
	"slices"
)

// job is some rows that one goroutine plays, side by side if width is above 1.
type job struct {
	rows  []int
	width int
	like  *trial // another row with the same structure, or nil
}

// schedule divides increasing rows into jobs. How a row is batched depends on the whole grid
// alone, since a batch of another width may round differently.
func (e *experiment) schedule(ctx context.Context, rows []int) ([]job, error) {
	type group struct {
		size int   // in the whole grid
		rows []int // of those asked for
	}
	keyOf, byKey, wanted := e.structure(ctx), map[structure]*group{}, 0
	var groups []*group
	for row := range e.rows() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		key := keyOf(row)
		g := byKey[key]
		if g == nil {
			g = &group{}
			byKey[key], groups = g, append(groups, g)
		}
		if g.size++; wanted < len(rows) && rows[wanted] == row {
			g.rows, wanted = append(g.rows, row), wanted+1
		}
	}
	var jobs []job
	for _, g := range groups {
		width, like := e.width(ctx, g.rows, g.size)
		for chunk := range slices.Chunk(g.rows, width) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			jobs = append(jobs, job{chunk, width, like})
		}
	}
	return jobs, nil
}

// structure is what rows must have in common to share their compiled round.
type structure struct {
	learner int
	values  string // of the axes that shape the game or the run
}

// structure returns a function that gives each row's. An axis shapes something if
// its least or its greatest value does.
func (e *experiment) structure(ctx context.Context) func(row int) structure {
	shaping := make([][]axis, len(e.templates))
	for learner, template := range e.templates {
		for _, a := range e.axes {
			if e.reshapes(ctx, template, a, slices.Min(a.values)) || e.reshapes(ctx, template, a, slices.Max(a.values)) {
				shaping[learner] = append(shaping[learner], a)
			}
		}
	}
	return func(row int) structure {
		combination, learner := e.split(row)
		var values []byte
		for _, a := range shaping[learner] {
			values = fmt.Appendln(values, a.values[combination])
		}
		return structure{learner, string(values)}
	}
}

// reshapes reports whether a value gives the template another structure. A value
// that fails tells nothing.
func (e *experiment) reshapes(ctx context.Context, template *trial, a axis, value float64) bool {
	before, _, err := template.Game(ctx)
	t := &trial{Session: template.Clone(), report: template.report}
	if err != nil || a.apply(t.Session, value) != nil || e.ready(ctx, t) != nil {
		return false
	}
	after, _, _ := t.Game(ctx)
	return after.Game != before.Game || !t.batchesWith(template)
}

// batches reports whether the trial gains from being played beside others.
func (t *trial) batches() bool {
	return t.plan != nil && !t.stop.Converged && t.stop.Until == nil && t.plan.BatchSize(t.setup) > 1
}

func (t *trial) batchesWith(other *trial) bool {
	return t.plan == other.plan && t.stop.Rounds == other.stop.Rounds
}

// width returns how many rows of a group, which has size rows in the whole grid,
// are played side by side, and one of them prepared if they should share it.
func (e *experiment) width(ctx context.Context, rows []int, size int) (int, *trial) {
	const lanes, fewest = 8, 4
	if size < fewest {
		return 1, nil
	}
	for _, row := range rows {
		t, err := e.prepare(ctx, nil, row)
		switch {
		case ctx.Err() != nil:
			return 1, nil
		case err != nil:
			continue
		case !t.batches():
			return 1, t
		}
		batches := divideUp(size, t.plan.BatchSize(t.setup))
		return divideUp(size, batches*lanes) * lanes, t
	}
	return 1, nil
}

func divideUp(a, b int) int { return (a + b - 1) / b }
