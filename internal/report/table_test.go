package report

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/result"
)

func awkwardTable() *result.Table {
	return &result.Table{
		Rows: 2, Planned: 3,
		Columns: []result.Column{
			{Name: "-x[1, 2]", Data: []float64{0.30000000000000004, math.Inf(-1)}},
			{Name: "learner", Text: []string{"=cmd()", "og(eta = 1, tau = \x1b2)"}},
			{Name: "status", Type: result.StatusCode, Data: []float64{float64(result.Converged), float64(result.Failed)}},
			{Name: "x > 0", Type: result.Condition, Data: []float64{1, math.NaN()}},
			{Name: "regret(x)", Data: []float64{1e6, math.NaN()}, Bound: []bool{true, true}},
			{Name: "-regret(y)", Data: []float64{1e-300, math.Inf(1)}, Bound: []bool{false, true}},
		},
		Failures: []result.Failure{{Row: 1, Err: &result.Error{Message: "log(-1)\ndetails"}}},
	}
}

func TestTableAsCSV(t *testing.T) {
	const rows = `0.30000000000000004,'=cmd(),converged,TRUE,1000000,1e-300,FALSE
-Inf,"og(eta = 1, tau = �2)",failed,NA,NaN,Inf,TRUE
`
	const header = `"'-x[1, 2]",learner,status,x > 0,regret(x) (upper bound),'-regret(y),'-regret(y) (uses an upper bound?)` + "\n"
	var out strings.Builder
	w := NewCSV(&out)
	for range 2 {
		if err := w.Write(context.Background(), awkwardTable()); err != nil {
			t.Fatal(err)
		}
	}
	if out.String() != header+rows+rows {
		t.Errorf("got\n%s", &out)
	}
}

func TestTableAsTextAndJSON(t *testing.T) {
	const want = `-x[1, 2]  learner                status     x > 0  regret(x)  -regret(y)
     0.3  =cmd()                 converged  true   ≤ 1000000      1e-300
    -inf  og(eta = 1, tau = �2)  failed     nan          nan       inf *
* uses an upper bound on regret
row 2 failed: log(-1)
interrupted: 2 of 3 rows were finished
`
	var text, json strings.Builder
	if err := Text(&text, awkwardTable(), Style{}); err != nil || text.String() != want {
		t.Errorf("got %v\n%s", err, &text)
	}
	const row = `[0.30000000000000004,"=cmd()","converged",true,1000000,1e-300],["-inf",`
	if err := JSON(&json, awkwardTable()); err != nil || !strings.Contains(json.String(), row) {
		t.Errorf("got %v\n%s", err, &json)
	}
}
