package report

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

func TestNumber(t *testing.T) {
	for _, c := range []struct {
		x      float64
		digits int
		want   string
	}{
		{math.Copysign(0, -1), 4, "0"}, {123456789, 4, "123456789"}, {1e9, 4, "1e9"}, {12345.678, 4, "12346"},
		{-0.00001234567, 4, "-1.235e-5"}, {0.99999, 4, "1"}, {0.1, -1, "0.1"}, {1234567.125, -1, "1.234567125e6"},
		{math.Inf(-1), 4, "-inf"}, {math.NaN(), 4, "nan"},
	} {
		if got := wording.Number(c.x, c.digits); got != c.want {
			t.Errorf("wording.Number(%v, %d) = %s, want %s", c.x, c.digits, got, c.want)
		}
	}
}

func TestPrintAsJSON(t *testing.T) {
	var out bytes.Buffer
	err := JSON(&out, &result.Print{Labels: []string{"a", "b", "c", `say "hi"`}, Values: []result.Value{
		{Shape: []int{2, 2}, Data: []float64{1e6, math.Inf(1), math.Inf(-1), math.NaN()}, Bound: true},
		{Shape: []int{2}, Data: []float64{1, 0}, Type: result.Condition},
		{Data: []float64{float64(result.Cycling)}, Type: result.StatusCode},
		{Type: result.String},
	}})
	const want = `{"kind":"print","labels":["a","b","c","say \"hi\""],` +
		`"values":[[[1000000,"inf"],["-inf","nan"]],[true,false],"cycling","say \"hi\""],"bound":[true,false,false,false]}` + "\n"
	if err != nil || out.String() != want {
		t.Errorf("got %s (%v), want %s", &out, err, want)
	}
}

func randomFloats(n int) *result.Print {
	random, data := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for k := range data {
		data[k] = math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000)
	}
	return &result.Print{Labels: []string{"x"}, Values: []result.Value{result.Vector(data)}}
}

func TestJSONKeepsEveryBit(t *testing.T) {
	var out bytes.Buffer
	var back struct{ Values [][]float64 }
	sent := randomFloats(5000)
	if err := JSON(&out, sent); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &back); err != nil || !slices.Equal(back.Values[0], sent.Values[0].Data) {
		t.Errorf("the numbers did not come back (%v)", err)
	}
}

func BenchmarkJSONOfAMillion(b *testing.B) {
	r := randomFloats(1e6)
	for b.Loop() {
		if err := JSON(io.Discard, r); err != nil {
			b.Fatal(err)
		}
	}
}

func TestErrorPointsAtItsColumn(t *testing.T) {
	long := strings.Repeat("a", 200)
	for _, c := range []struct {
		source string
		column int
		want   string
	}{
		{"\tη + 价格 + z", 11, "   η + 价格 + z\n              ^\n"},
		{"\x1b[2J z", 6, "  \uFFFD[2J z\n       ^\n"},
		{long + "z" + long, 201, "  ..." + long[:70] + "z" + long[:69] + "...\n" + strings.Repeat(" ", 75) + "^\n"},
	} {
		var out bytes.Buffer
		pos := result.Position{File: "f", Line: 1, Column: c.column, Source: c.source}
		err := Error(&out, result.Errorf(pos, "no z").Hintf("try y"), Style{})
		if want := pos.String() + ": no z\n" + c.want + "  hint: try y\n"; err != nil || out.String() != want {
			t.Errorf("got (%v)\n%s\nwant\n%s", err, &out, want)
		}
	}
}
