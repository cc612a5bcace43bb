package result

// Plot is a picture, as data: the points are already thinned to what can be seen.
type Plot struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Path reports that the series are trajectories, whose start and end are
	// marked, rather than graphs of functions.
	Path bool
	// Graded reports that the groups are ordered, as the values of a sweep are, so
	// that their colours should form a ramp.
	Graded bool
	Notes  []string // what the reader must know, such as what a band covers
}

// Kind returns "plot".
func (*Plot) Kind() string { return "plot" }

// Axis describes one axis of a plot.
type Axis struct {
	Label string
	Log   bool
}

// Series is one curve. NaN breaks it.
type Series struct {
	Label string
	// Group numbers the colours from 0. Curves of one group, such as the members
	// of a large family, share a colour and a line in the legend.
	Group int
	X, Y  []float64
	// Lo and Hi bound a band around Y. They are nil if there is none.
	Lo, Hi []float64
}
