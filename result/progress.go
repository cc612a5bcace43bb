package result

// Progress says how far a long statement has come.
type Progress struct {
	Unit        string  // what is counted: "rounds", "rows" or a solve's "steps"
	Done, Total int     // the statement may stop before Total
	Residual    float64 // at the latest action; NaN if unknown
}
