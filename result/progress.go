package result

// Progress says how far a long statement has come.
type Progress struct {
	Unit        string  // what is counted: "rounds" or "rows"
	Done, Total int     // the statement may stop before Total
	Residual    float64 // at the latest action; NaN if unknown
}
