package autodiff

import (
	"slices"
	"testing"

	"github.com/gamesh/gamesh/ir"
)

// An operation without a rule counts as constant, so a forgotten one would give a
// wrong gradient and no error.
func TestOnlyFlatOperationsLackARule(t *testing.T) {
	flat := []ir.Op{ir.OpSign, ir.OpFloor, ir.OpCeil, ir.OpDetach, ir.OpNoise}
	for op := range ir.NumOps {
		if want := !op.IsCondition() && !slices.Contains(flat, op); op.Arity() > 0 && (rules[op] != nil) != want {
			t.Errorf("%s: has a rule is %t, want %t", op, !want, want)
		}
	}
}
