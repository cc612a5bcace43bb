package result

import "slices"

// Result is what one statement produces: a *Print, *Run, *Table and so on. A
// result is never changed once it has been handed over.
type Result interface {
	// Kind names the type of result, as the "kind" field of its JSON form does.
	Kind() string
}

// Type says how the entries of a Value are to be read.
type Type uint8

// The types of value.
const (
	Number     Type = iota
	Condition       // 1 is true and 0 is false
	StatusCode      // each entry is a Status
	String          // quoted text in a Print: it has no data, and its label is the text
)

// Value is a scalar or an array.
type Value struct {
	Shape []int     // empty for a scalar
	Data  []float64 // in row-major order
	Type  Type
	// Bound marks a value that rests on an upper bound for a regret, not on
	// the regret itself.
	Bound bool
}

// Scalar returns the value of one number.
func Scalar(x float64) Value { return Value{Data: []float64{x}} }

// Vector returns the value of a list of numbers, which it does not copy.
func Vector(entries []float64) Value { return Value{Shape: []int{len(entries)}, Data: entries} }

// Print holds the values of a print statement or a bare expression.
type Print struct {
	Labels []string // each expression as it was written
	Values []Value
}

// Kind returns "print".
func (*Print) Kind() string { return "print" }

// Text is a result that is only meant to be read, such as that of show or help.
type Text struct {
	Statement string // the statement that produced it
	Body      string // lines, without a final newline
}

// Kind returns the name of the statement.
func (t *Text) Kind() string { return t.Statement }

// Status is the verdict on a run or a solve.
type Status uint8

// The verdicts. The zero value claims nothing.
const (
	Unfinished Status = iota // not within the tolerance yet
	Converged                // a Nash equilibrium within the tolerance
	Stationary               // the gradient conditions hold, but a player gains by a larger move
	Cycling                  // bounded, and no longer approaching an equilibrium
	Diverged                 // the actions grow without bound
	Failed                   // a loss or a gradient is undefined
)

// StatusNames returns the name of every status, indexed by its value.
func StatusNames() []string {
	return []string{"unfinished", "converged", "stationary", "cycling", "diverged", "failed"}
}

// String returns the status as scripts spell it.
func (s Status) String() string {
	if names := StatusNames(); int(s) < len(names) {
		return names[s]
	}
	return "unknown"
}

// ParseStatus returns the status of that name.
func ParseStatus(name string) (s Status, ok bool) {
	k := slices.Index(StatusNames(), name)
	return Status(max(k, 0)), k >= 0
}
