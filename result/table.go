package result

import "time"

// Table is the outcome of a compare or a sweep, with one row for each run or
// solve. It is stored by columns.
type Table struct {
	// Columns are the swept values, the learner, the status and then the report.
	// An array fills one column for each entry.
	Columns []Column
	Rows    int
	// Planned is how many rows were asked for. It exceeds Rows if the statement
	// was interrupted.
	Planned  int
	Failures []Failure // in the order of their rows
	Elapsed  time.Duration
}

// Kind returns "table".
func (*Table) Kind() string { return "table" }

// Column is one column of a table. A row that failed has NaN for what it could
// not report.
type Column struct {
	Name string
	Type Type
	Data []float64
	Text []string // takes the place of Data in a column of names
	// Bound marks the rows whose value rests on an upper bound for a regret. It
	// is nil if none does.
	Bound []bool
}

// Failure says why a row of a table failed.
type Failure struct {
	Row int // from 0
	Err *Error
}

// Saved reports a file that save or plot wrote.
type Saved struct {
	Path string
	Rows int // of a table, without its header; 0 for a picture or a script
}

// Kind returns "saved".
func (*Saved) Kind() string { return "saved" }
