package lower

import (
	"math"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Script returns statements that reproduce the definitions, but not the seed.
// locate respells the path of a data file that the script `from` named, so that
// it can be found from wherever the text is going; nil leaves paths as they are.
func (d *Defs) Script(locate func(from, path string) string) string {
	var script strings.Builder
	written := map[*definition]bool{} // a player is under several names
	for _, k := range d.inOrder(names, losses, starts, scripts, blocks) {
		if def := d.defs[k]; !written[def] {
			written[def] = true
			script.WriteString(def.source(k, locate) + "\n")
		}
	}
	for _, c := range d.choices {
		script.WriteString(c.source() + "\n")
	}
	return script.String()
}

func (def *definition) source(k key, locate func(from, path string) string) string {
	if def.fixed != nil {
		return fixedSource(k.name, statement[syntax.Param](def), def.fixed.Value)
	}
	text := def.stmt.Source()
	if k.space == starts {
		text = "start " + text
	}
	if locate == nil {
		return text
	}
	var respelt []string
	for _, call := range readCalls(def.stmt) {
		path := call.Args[0].(*syntax.String)
		moved := strings.Replace(call.Source(), path.Source(), strconv.Quote(locate(path.Pos().File, path.Value)), 1)
		respelt = append(respelt, call.Source(), moved)
	}
	return strings.NewReplacer(respelt...).Replace(text)
}

// fixedSource returns the statement for a param that was given a value.
func fixedSource(name string, declared *syntax.Param, v result.Value) string {
	if declared != nil && len(declared.Indices) > 0 && len(v.Shape) == 0 {
		binders := make([]string, len(declared.Indices))
		for k, b := range declared.Indices {
			binders[k] = b.Text()
		}
		name += "[" + strings.Join(binders, ", ") + "]"
	}
	return "param " + name + " = " + literalText(v)
}

// literalText returns an expression with exactly that value.
func literalText(v result.Value) string {
	var text strings.Builder
	var write func(shape []int, data []float64)
	write = func(shape []int, data []float64) {
		if len(shape) == 0 {
			text.WriteString(entryText(data[0], v.Type))
			return
		}
		stride := ir.Size(shape[1:])
		text.WriteByte('[')
		for k := range shape[0] {
			if k > 0 {
				text.WriteString(", ")
			}
			write(shape[1:], data[k*stride:])
		}
		text.WriteByte(']')
	}
	write(v.Shape, v.Data)
	return text.String()
}

func entryText(x float64, typ result.Type) string {
	switch {
	case typ == result.Condition:
		return strconv.FormatBool(x != 0)
	case typ == result.StatusCode:
		return strconv.Quote(result.Status(x).String())
	case math.IsNaN(x):
		return "0/0"
	}
	return inFull(x)
}
