package ir_test

import (
	"testing"

	"github.com/gamesh/gamesh/internal/irtest"
	"github.com/gamesh/gamesh/ir"
)

func TestANodeKnowsWhatAWalkFinds(t *testing.T) {
	for seed := range uint64(300) {
		s := irtest.New(seed, 3, 4, 4)
		earlier := s.Graph.NewVar("earlier")
		root := s.Formula(1 + int(seed%4)).Node
		var found [ir.NumOps]bool
		ir.Walk(func(n *ir.Node) {
			if found[n.Op] = true; n.Op == ir.OpInput && !root.MayRead(n.Var) {
				t.Fatalf("seed %d: the formula denies reading %s", seed, n.Var.Name)
			}
		}, root)
		for op := range ir.NumOps {
			if root.Contains(op) != found[op] {
				t.Fatalf("seed %d: Contains(%v) = %v", seed, op, !found[op])
			}
		}
		if root.MayRead(earlier, s.Graph.NewVar("later")) {
			t.Fatalf("seed %d: the formula may read variables made before and after its own", seed)
		}
	}
}
