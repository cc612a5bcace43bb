package lang_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// The code blocks of docs/embedding.md are excerpts of this file, which a test checks.

const cournot = `
param a = 100
param cost = [10, 20]
player q[i in 1..2] in [0, 100]
let price = a - sum(q)
payoff q[i] = (price - cost[i]) * q[i]
`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func compileCournot(ctx context.Context) *lang.Program {
	in := lang.New(lang.Options{})
	_, err := in.Exec(ctx, "cournot.game", cournot)
	check(err)
	program, err := in.Compile(ctx)
	check(err)
	return program
}

func Example() {
	ctx := context.Background()
	in := lang.New(lang.Options{})
	results, err := in.Exec(ctx, "cournot.game", cournot+"run until converged")
	check(err)
	run := results[0].(*result.Run)
	fmt.Printf("%s at %.3f\n", run.Status, run.Players[0].Last[0].Value.Data)
	// Output: converged at [33.333 23.333]
}

func ExampleInterpreter_Exec_errors() {
	ctx := context.Background()
	_, err := lang.New(lang.Options{}).Exec(ctx, "typo.game", "param price = 3\nprint prise")
	if fault, ok := errors.AsType[*result.Error](err); ok {
		fmt.Println(fault.Pos.Line, fault.Pos.Column, fault.Hint)
	}
	// Output: 2 7 did you mean price?
}

func ExampleInterpreter_Set() {
	ctx := context.Background()
	in := lang.New(lang.Options{})
	check(in.Set("A", lang.Matrix(mat.NewDense(2, 2, []float64{3, -1, -2, 1}))))
	_, err := in.Exec(ctx, "matrix.game", `
		player x in simplex(len(A))
		player y in simplex(len(A, 2))
		payoff x = x @ A @ y
		loss y = x @ A @ y
		solve`)
	check(err)
	value, err := in.Eval(ctx, "x @ A @ y")
	check(err)
	fmt.Printf("%.6f\n", value.Data[0])
	// Output: 0.142857
}

func ExampleProgram_Solve() {
	ctx := context.Background()
	program := compileCournot(ctx)

	var start lang.Values
	for _, a := range []float64{90, 120} {
		solution, err := program.Solve(ctx, lang.Inputs{Params: lang.Values{"a": result.Scalar(a)}, Start: start})
		check(err)
		price, err := solution.Eval(ctx, "price")
		check(err)
		fmt.Printf("%s at the price %.2f\n", solution.Status, price.Data[0])
		start = solution.Actions()
	}
	// Output:
	// converged at the price 40.00
	// converged at the price 50.00
}

func ExampleProgram_Run() {
	ctx := context.Background()
	program := compileCournot(ctx)

	outcome, err := program.Run(ctx, lang.Inputs{}, lang.RunOptions{
		Rounds: 100_000,
		Every:  1000,
		Observe: func(_ int, state lang.State) bool {
			gap, err := state.Eval(ctx, "gap")
			return err == nil && gap.Data[0] > 1e-6
		},
	})
	check(err)
	fmt.Println(outcome.Rounds, outcome.Gap <= 1e-6)
	// Output: 1000 true
}

func ExampleProgram_Gradients() {
	ctx := context.Background()
	program := compileCournot(ctx)

	at := lang.Inputs{Start: lang.Values{"q": result.Vector([]float64{10, 30})}}
	losses, err := program.Losses(ctx, at)
	check(err)
	gradients, err := program.Gradients(ctx, at)
	check(err)
	fmt.Println(losses["q"].Data, gradients["q"].Data)
	// Output: [-500 -1200] [-40 -10]
}

func ExampleInterpreter_DefineFunction() {
	ctx := context.Background()
	in := lang.New(lang.Options{})
	check(in.DefineFunction("cosh",
		func(x []float64) float64 { return math.Cosh(x[0]) },
		func(x []float64) float64 { return math.Sinh(x[0]) },
	))
	results, err := in.Exec(ctx, "cosh.game", "player x in reals\nloss x = cosh(x) - x\nsolve")
	check(err)
	fmt.Printf("%.6f\n", results[0].(*result.Solve).Action[0].Value.Data[0])
	// Output: 0.881374
}

// descent is projected gradient descent with a constant step.
type descent struct {
	x       []float64
	project func([]float64)
}

func (d *descent) Play() []float64 { return d.x }

func (d *descent) Update(gradient []float64) {
	floats.AddScaled(d.x, -0.2, gradient)
	d.project(d.x)
}

func ExampleInterpreter_DefineLearner() {
	ctx := context.Background()
	in := lang.New(lang.Options{})
	check(in.DefineLearner("descent", func(seat learners.Seat) (learners.Learner, error) {
		return &descent{seat.Start, seat.Project}, nil
	}))
	results, err := in.Exec(ctx, "cournot.game", cournot+"learn q with descent\nrun 200")
	check(err)
	fmt.Println(results[0].(*result.Run).Status)
	// Output: converged
}

func ExampleNewLearner() {
	ctx := context.Background()
	learner, err := lang.NewLearner(ctx, "hedge(eta = 0.5)", "simplex(3)")
	check(err)
	for range 4 {
		check(learner.Update([]float64{1, 0, 0.5})) // what each of three servers cost
	}
	fmt.Printf("%.3f\n", learner.Play())
	// Output: [0.090 0.665 0.245]
}

func ExampleDifferentiate() {
	ctx := context.Background()
	value, gradient, err := lang.Differentiate(ctx, "c * norm(x)", lang.Values{
		"c": result.Scalar(10),
		"x": result.Vector([]float64{3, 4}),
	})
	check(err)
	fmt.Printf("%g %g %.1f\n", value, gradient["c"].Data, gradient["x"].Data)
	// Output: 50 [5] [6.0 8.0]
}

func ExampleOptions() {
	root, err := os.OpenRoot("testdata")
	check(err)
	defer func() { check(root.Close()) }()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	in := lang.New(lang.Options{
		Root:   root,
		Limits: result.Limits{ArrayElements: 1e6, TotalElements: 1e7, HistoryBytes: 16 << 20, Work: 1e9},
	})
	_, err = in.Exec(ctx, "untrusted.game", cournot+"run 1e12")
	fmt.Println(errors.Is(err, result.ErrLimit))
	// Output: true
}
