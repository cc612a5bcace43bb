package lab

import (
	"math"
	"slices"

	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// undefined stands for a value that a row does not have.
var undefined = math.NaN()

// mostColumns bounds a table's width, since a column costs far more than a number.
const mostColumns = 2_000_000

// checkSize refuses a table that would be too large to hold.
func checkSize(rows, columns int, limits result.Limits) error {
	var fault *result.Error
	switch nowhere := (result.Position{}); {
	case columns > mostColumns:
		fault = result.Errorf(nowhere, "%d columns pass the limit of %d in a table", columns, mostColumns)
	case rows*columns > limits.ArrayElements:
		fault = result.Errorf(nowhere, "%d rows of %d values pass the limit of %d array elements", rows, columns, limits.ArrayElements)
	default:
		return nil
	}
	return fault.Hintf("ask for some entries, or for a sum or a mean").Because(result.ErrLimit)
}

// entries returns how many columns the report fills, as far as is known.
func (e *experiment) entries() int {
	n := 0
	for formula := range e.report.exprs {
		shape, _ := e.extent(formula)
		n += ir.Size(shape)
	}
	return n
}

func (e *experiment) tabulate() *result.Table {
	t := &result.Table{Rows: len(e.outcomes)}
	for _, a := range e.axes {
		t.Columns = append(t.Columns, result.Column{Name: a.name})
	}
	learners := result.Column{Name: "learner", Text: []string{}}
	statuses := result.Column{Name: "status", Type: result.StatusCode}
	for k, o := range e.outcomes {
		combination, learner := e.split(o.row)
		for j, a := range e.axes {
			t.Columns[j].Data = append(t.Columns[j].Data, a.values[combination])
		}
		if e.learners != nil {
			learners.Text = append(learners.Text, e.learners[learner])
		}
		statuses.Data = append(statuses.Data, float64(o.status))
		if o.failure != nil {
			t.Failures = append(t.Failures, result.Failure{Row: k, Err: o.failure})
		}
	}
	if e.learners != nil {
		t.Columns = append(t.Columns, learners)
	}
	t.Columns = append(t.Columns, statuses)
	for j := range e.report.exprs {
		t.Columns = append(t.Columns, e.columns(j)...)
	}
	return t
}

// value returns a row's value of one formula, which has no data if there is none.
func (o outcome) value(formula int) result.Value {
	if formula >= len(o.values) {
		return result.Value{}
	}
	return o.values[formula]
}

// extent returns a shape that holds every row's value of a formula, and its type.
// It counts the first and last rows of the whole grid, so that shards agree on it.
func (e *experiment) extent(formula int) (shape []int, kind result.Type) {
	for _, t := range []*trial{e.templates[0], e.farthest} {
		if t != nil && t.report.compiled != nil {
			f := t.report.compiled[formula]
			shape, kind = cover(shape, f.Array.Shape()), f.Type
		}
	}
	for _, o := range e.outcomes {
		if v := o.value(formula); v.Data != nil {
			shape, kind = cover(shape, v.Shape), v.Type
		}
	}
	return shape, kind
}

// cover returns the least shape that holds both. It may change the first.
func cover(shape, other []int) []int {
	for d, n := range other {
		if d == len(shape) {
			shape = append(shape, n)
		}
		shape[d] = max(shape[d], n)
	}
	return shape
}

// place returns where entry k of an array lies in an array that covers it.
func place(k int, shape, covering []int) int {
	at, stride := 0, ir.Size(covering[len(shape):])
	for d, n := range slices.Backward(shape) {
		at, k, stride = at+k%n*stride, k/n, stride*covering[d]
	}
	return at
}

// bounds marks the rows in which a formula rests on a bound, or returns nil if none
// does. Rows without a value go with them, so as not to pass for exact.
func (e *experiment) bounds(formula int) []bool {
	if !slices.ContainsFunc(e.outcomes, func(o outcome) bool { return o.value(formula).Bound }) {
		return nil
	}
	bound := make([]bool, len(e.outcomes))
	for row, o := range e.outcomes {
		v := o.value(formula)
		bound[row] = v.Bound || v.Data == nil
	}
	return bound
}

// columns returns one column for each entry of a formula of the report.
func (e *experiment) columns(formula int) []result.Column {
	shape, kind := e.extent(formula)
	columns := make([]result.Column, ir.Size(shape))
	rows := len(e.outcomes)
	cells := slices.Repeat([]float64{undefined}, rows*len(columns))
	bound := e.bounds(formula)
	for row, o := range e.outcomes {
		v := o.value(formula)
		for k, x := range v.Data {
			cells[place(k, v.Shape, shape)*rows+row] = x
		}
	}
	for k := range columns {
		name := entryName(e.report.exprs[formula], shape, k)
		columns[k] = result.Column{Name: name, Type: kind, Data: cells[k*rows : (k+1)*rows : (k+1)*rows], Bound: bound}
	}
	return columns
}
