package report

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"

	"github.com/gamesh/gamesh/internal/numeric"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// encoder streams JSON. Package json would hold a whole array in memory, and
// has no spelling for a non-finite number.
type encoder struct {
	w     *bufio.Writer // keeps the first error for finish
	fresh bool          // the open object has no key yet
}

func newEncoder(w io.Writer) *encoder { return &encoder{w: bufio.NewWriterSize(w, 32<<10)} }

func (e *encoder) raw(text string) { _, _ = e.w.WriteString(text) }

// finish ends the line.
func (e *encoder) finish() error {
	e.raw("\n")
	return e.w.Flush()
}

// object writes the keys and values that fields writes.
func (e *encoder) object(fields func()) {
	e.raw("{")
	e.fresh = true
	fields()
	e.fresh = false
	e.raw("}")
}

// key starts a field, whose value must follow: e.key("gap").number(gap).
func (e *encoder) key(name string) *encoder {
	if !e.fresh {
		e.raw(",")
	}
	e.fresh = false
	e.string(name)
	e.raw(":")
	return e
}

// array writes the n values that element writes.
func (e *encoder) array(n int, element func(k int)) {
	e.raw("[")
	for k := range n {
		if k > 0 {
			e.raw(",")
		}
		element(k)
	}
	e.raw("]")
}

func (e *encoder) string(text string) {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	e.raw(string(quoted))
}

func (e *encoder) strings(texts []string) {
	e.array(len(texts), func(k int) { e.string(texts[k]) })
}

func (e *encoder) bool(b bool) { e.raw(strconv.FormatBool(b)) }

func (e *encoder) int(n int) { e.raw(strconv.Itoa(n)) }

// number writes x in full, or as "inf", "-inf" or "nan".
func (e *encoder) number(x float64) {
	if !numeric.Finite(x) {
		e.raw(`"` + wording.Number(x, -1) + `"`)
		return
	}
	_, _ = e.w.Write(appendNumber(e.w.AvailableBuffer(), x))
}

// value writes a scalar, or nested arrays.
func (e *encoder) value(v result.Value) {
	switch len(v.Shape) {
	case 0:
		e.entry(v.Type, v.Data[0])
	case 1:
		e.array(len(v.Data), func(k int) { e.entry(v.Type, v.Data[k]) })
	default:
		e.array(v.Shape[0], func(k int) { e.value(slice(v, k)) })
	}
}

func (e *encoder) entry(kind result.Type, x float64) {
	switch kind {
	case result.Condition:
		e.bool(x != 0)
	case result.StatusCode:
		e.string(result.Status(x).String())
	default:
		e.number(x)
	}
}
