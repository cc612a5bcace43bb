package result

import "cmp"

// Limits caps what a script may consume. A field left at zero has its default.
// Passing a limit is an error that wraps ErrLimit.
type Limits struct {
	ScriptBytes   int // of one script; 16 MiB
	DataBytes     int // of one data file; 1 GiB
	Depth         int // of nesting and of inlining; 1,000
	Nodes         int // in the expanded formulas; 5e6
	ArrayElements int // in one array; 1e8
	TotalElements int // in all arrays together; 2.5e8
	IncludeDepth  int // 32
	SweepRows     int // 1e6
	HistoryBytes  int // kept of one run, beyond which it is thinned or replayed; 256 MiB
	// Work caps the scalar operations that one call of the API, such as an
	// Exec, spends on evaluating formulas. By default there is no cap.
	Work float64
}

// WithDefaults returns l with each zero field set to its default.
func (l Limits) WithDefaults() Limits {
	return Limits{
		ScriptBytes:   cmp.Or(l.ScriptBytes, 16<<20),
		DataBytes:     cmp.Or(l.DataBytes, 1<<30),
		Depth:         cmp.Or(l.Depth, 1000),
		Nodes:         cmp.Or(l.Nodes, 5e6),
		ArrayElements: cmp.Or(l.ArrayElements, 1e8),
		TotalElements: cmp.Or(l.TotalElements, 2.5e8),
		IncludeDepth:  cmp.Or(l.IncludeDepth, 32),
		SweepRows:     cmp.Or(l.SweepRows, 1e6),
		HistoryBytes:  cmp.Or(l.HistoryBytes, 256<<20),
		Work:          l.Work,
	}
}
