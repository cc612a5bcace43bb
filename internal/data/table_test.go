package data

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/gamesh/gamesh/result"
)

func file(text string) File {
	return File{Name: "t.csv", Reader: strings.NewReader(text), MaxElements: 1e8}
}

// read reads a column if one is named, and else the table.
func read(text, column string) (Array, error) {
	if column != "" {
		return ReadColumn(context.Background(), file(text), column)
	}
	return ReadTable(context.Background(), file(text))
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// spellings are all the same table, with the column "cost" if they name one.
var spellings = map[string]string{
	"bare":              "1.5,20\n-2.25,30\n3,1e3",
	"header":            "cost,cap\n1.5,20\n-2.25,30\n3,1000\n",
	"old Mac":           "cost,cap\r1.5,20\r-2.25,30\r3,1000\r",
	"spreadsheet":       "\ufeffPlants in 2026,,\r\n,,\r\nplant,Cost ,cap\r\n\"Müller, A/S\",1.5,20\r\nB,-2.25,30\r\n,,\r\nC,3,1000\r\n",
	"Latin-1 label":     "plant,cost,cap\nM\xfcller,1.5,20\nB,-2.25,30\nC,3,1000\n",
	"UTF-16 with tabs":  utf16("plant\tCOST\tcap\r\nBig A\t1,5\t20\r\nB\t−2,25\t30\r\nC\t3\t1000\r\n"),
	"semicolons":        "sep=;\nplant;cost;cap\nA, Inc;1,5;20\nB;-2,25;30\nC;3;1000\n",
	"proved comma":      "cost;cap\n1,500;20\n-2,25;30\n3;1000\n",
	"proved point":      "cost;cap\n1.500;20\n-2.25;30\n3;1000\n",
	"comma and tab":     "1.5,\t20\n-2.25,\t30\n3,\t1000\n",
	"aligned":           "  cost   cap\n  1.5    20 \n -2.25   30\n\n  3    1000\n",
	"aligned, title":    "Plants in 2026\nplant cost cap\nA 1.5 20\nB -2.25 30\nC 3 1000\n",
	"title, no header":  "Payoffs of player 1\n1.5 20\n-2.25 30\n3 1000\n",
	"savetxt":           "# seed 42\n# cost cap\n1.5e+00 2.0e+01\n-2.25e+00 3.0e+01\n3.0e+00 1.0e+03\n# 3 rows\n",
	"savetxt, commas":   "# cost,cap\n1.5,20\n-2.25,30\n3,1000\n",
	"pandas":            ",cost,cap\n0,1.5,20\n1,-2.25,30\n2,3.0,1000\n",
	"pandas, unnamed":   ",0,1\n0,1.5,20\n1,-2.25,30\n2,3.0,1000\n",
	"pandas, twice":     "Unnamed: 0,cost,cap\n0,1.5,20\n1,-2.25,30\n2,3.0,1000\n",
	"R write.csv":       "\"\",\"cost\",\"cap\"\n\"1\",1.5,20\n\"2\",-2.25,30\n\"3\",3,1000\n",
	"R write.table":     "\"cost\" \"cap\"\n\"1\" 1.5 20\n\"5\" -2.25 30\n\"9\" 3 1000\n",
	"R, no quotes":      "cost\tcap\n1\t1.5\t20\n2\t-2.25\t30\n3\t3\t1000\n",
	"years":             ",2025,2030\nA,1.5,20\nB,-2.25,30\nC,3,1000\n",
	"all quoted":        "\"Title\"\n\"1.5\",\"20\"\n\"-2.25\", \"30\"\n\"3\",\"1000\"\n",
	"export details":    "Source,ACME\nRows,3\n\nplant,cost,cap\nA,1.5,20\nB,-2.25,30\nC,3,1000\n",
	"margins":           ",,,\n,cost,cap,\n,1.5,20,\n,-2.25,30,\n,3,1000,\n",
	"dates and notes":   "day,cost,cap,note\n31.01.2024,1.5,20,\n2024-02-01,-2.25,30,\"two\nlines\"\n2 Feb 2024,3,1000,5\" pipe\n",
	"month names":       "2 Jan 2024,1.5,20\n3 Jan 2024,-2.25,30\n\"May 4, 2024\",3,1000\n",
	"code fence":        "```csv\ncost,cap\n1.5,20\n-2.25,30\n3,1000\n```\n",
	"pandas, printed":   "   cost     cap\n0  1.50    20.0\n1 -2.25    30.0\n2  3.00  1000.0",
	"odd labels":        "plant,cost,cap\nNA,1.5,20\n3M,-2.25,30\nTotal,3,1000\n",
	"group names":       ",plants,\nplant,cost,cap\nA,1.5,20\nB,-2.25,30\nC,3,1000\n",
	"full-width digits": "１.５,２０\n-2.25,30\n3,1000\n",
}

func TestSpellings(t *testing.T) {
	for name, text := range spellings {
		got, err := read(text, "")
		if err != nil || !slices.Equal(got.Shape, []int{3, 2}) || !slices.Equal(got.Data, []float64{1.5, 20, -2.25, 30, 3, 1000}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if !strings.Contains(text, "ost") {
			continue
		}
		if got, err = read(text, "cost"); err != nil || !slices.Equal(got.Data, []float64{1.5, -2.25, 3}) {
			t.Errorf("%s, by header: got %v, %v", name, got, err)
		}
	}
}

func TestVectors(t *testing.T) {
	for _, c := range []struct {
		text, column string
		want         []float64
	}{
		{"1,2,3", "", []float64{1, 2, 3}},
		{"7", "", []float64{7}},
		{"Title\nunit cost\n1\n\n \n2\n", "", []float64{1, 2}},
		{"cap\nInf\n-inf\n", "", []float64{math.Inf(1), math.Inf(-1)}},
		{"a\tb\n1.234\t5\n", "", []float64{1.234, 5}},
		{"a;b\n1,234;0,5\n", "a", []float64{1.234}},
		{"a,b\n1,\n2,n/a\n", "a", []float64{1, 2}},
		{"plant,2025,2030\nA,1,2\nB,3,4\n", "2030", []float64{2, 4}},
		{"a,A\n1,2\n", "A", []float64{2}},
		{"Cost\nplant,cost\nA,1\n", "Cost", []float64{1}},
		{"cou\u0302t,b\n1,2\n", " COÛT", []float64{1}},
	} {
		got, err := read(c.text, c.column)
		if err != nil || len(got.Shape) != 1 || !slices.Equal(got.Data, c.want) {
			t.Errorf("%q: got %v, %v; want %v", c.text, got, err, c.want)
		}
	}
}

var faults = []struct{ text, column, want string }{
	{"", "", "no numbers"},
	{"a,b\n", "", "no numbers"},
	{"a,b\n1,2\n3,\n", "", "line 3, column 2: the cell is empty"},
	{"a,b\r\n\r\n1,2\r\n3,x\r\n", "", `line 4, column 2: "x" is not a number`},
	{"a,b\n1,\n3,4\n", "", "line 2, column 2: the cell is empty"},
	{"a,b,c\n1,2,\n", "", "line 2, column 3: the cell is empty"},
	{"1,,3\n", "", "line 1, column 2"},
	{",2\n3,4\n", "", "line 1, column 1"},
	{",5,7\n1,2,3\n4,5,6\n", "", "line 1, column 1"},
	{"x,2\n3,4\n", "", "line 1, column 1"},
	{"NA,NA\n3,4\n", "", "line 1, column 1"},
	{"cost\nNA\n2\n", "", "line 2, column 1"},
	{"cost\nabc\n2\n", "cost", "line 2, column 1"},
	{"cost\n1\n\"\"\n2\n", "", "line 3, column 1: the cell is empty"},
	{"plant,cost\nA,\nB,2\n", "", "line 2, column 2: the cell is empty"},
	{"plant,cost\nA,closed\nB,2\n", "", "line 2, column 2"},
	{"plant,cost\nA,1\nB,closed\nC,2\n", "", "line 3, column 2"},
	{"plant,cost\nA,1\n\nB,closed\nC,2\n", "", "line 4, column 2"},
	{"A,1,2\nB,x,y\nC,3,4\n", "", "line 2, column 2"},
	{"A,1\nB,2,3\nC,4,5\n", "", "line 2"},
	{"1,2\nnan,4\n", "", "missing value"},
	{"1,2\n3\n", "", "line 2, column 2"},
	{"1,2\n3,4,5\n", "", "line 2: the row has a cell in column 3"},
	{"1,2\n0x10,1_0\n", "", "line 2, column 1"},
	{"1,2\n1e999,4\n", "", "line 2, column 1"},
	{"a,b\n12 kg,1\n5 kg,2\n", "", `line 2, column 1: "12 kg" is not a plain number`},
	{"a,b\n1,$5\n2,$6\n", "", "line 2, column 2"},
	{"a,b\n1,5%\n2,6%\n", "", "line 2, column 2"},
	{"a,b\n1,1/2\n2,1/3\n", "", "line 2, column 2"},
	{"a\n5%\n6%\n", "", "line 2, column 1"},
	{"a,b\n\"1,234\",1\n", "", `line 2, column 1: "1,234" is ambiguous`},
	{"a,b\n\"1,5\",1\n", "", "decimal comma"},
	{"a\tb\n1,234\t1\n", "", `line 2, column 1: "1,234" is ambiguous`},
	{"a;b\n1,234;1.5\n", "", "ambiguous"},
	{"a;b\n2.000;1,5\n", "a", `"2.000" is ambiguous`},
	{"Name;Cost\nA;1.234,5\nB;2,5\n", "", `line 2, column 2: "1.234,5" is ambiguous`},
	{"Name\tCost\nA\t1 234,5\nB\t2 000,5\n", "", `line 2, column 2: "1 234,5" is ambiguous`},
	{"a;b\n2.000;500\n", "", "ambiguous"},
	{"Name;Cost\nA;€1,5\nB;€2,5\n", "", `"€1,5" is not a plain number`},
	{"a;b\n1.234,5;1\n", "", "thousands"},
	{"plant,cost\nA,1,234\nB,2,000\n", "", "line 2: the row has a cell in column 3"},
	{"plant,cost,cap\nMüller, A/S,1.5,20\n", "cap", "line 2"},
	{"a b c\n1 2 3\n4 5\n", "b", "line 3"},
	{"cost\n1,5\n2,25\n", "cost", "line 2"},
	{"cost\n1,5\n2,25\n", "", `line 2: "1,5" is ambiguous`},
	{"cost\n1,234\n2,345\n", "", `line 2: "1,234" is ambiguous`},
	{"Payoff matrix\n1 5 6\n2 7 8\n3 9 9\n", "", "line 2"},
	{"0,1\n1.5,20.0\n3.0,1.0\n", "", "pandas"},
	{"0,1,2\n0.5,0.25,1.0\n", "", "pandas"},
	{"plant,2025,2030\nA,1,2\n", "", "years"},
	{"plant,cost\nA,1\nB,2\nTotal,3\n", "cost", "line 4"},
	{"1,2,\"a\n3,4,b\n", "", "line 1: the quote"},
	{"14.25 65.00 22.50\n117.00 \"0, \" 99.50", "", "line 2, column 2"},
	{"B 65.25 68.75 95.00 \"0\t0\t\"\nC 96.75 61.00 48.25 111.75", "", "line "},
	{"A;1;-2\nB,3,4\nC,5,6\n", "", "line 1, column 1"},
	{"1,2 -3\n4,5 -6\n", "", "line 1, column 2"},
	{"a,b\n1,2\n", "c", `no column headed "c"`},
	{"a,a\n1,2\n", "a", "both headed"},
	{"x,y\n" + strings.Repeat("a,1\n", 300) + "7,1\n", "", "line 2, column 1"},
	{"1,2\n\x1b[2J,4\n", "", `"\x1b[2J"`},
}

func TestFaults(t *testing.T) {
	for _, c := range faults {
		got, err := read(c.text, c.column)
		if fault := (*result.Error)(nil); !errors.As(err, &fault) || !strings.Contains(fault.Message, c.want) {
			t.Errorf("%.60q: got %v, %v; want an error with %q", c.text, got, err, c.want)
		}
	}
}

func TestLineEndingsAcrossReads(t *testing.T) {
	f := file("")
	f.Reader = iotest.OneByteReader(strings.NewReader("1\r\n2\r\nx\r\n"))
	if _, err := ReadTable(context.Background(), f); err == nil || !strings.Contains(err.Error(), "line 3,") {
		t.Errorf("got %v, want an error on line 3", err)
	}
}

func TestLimitAndCancellation(t *testing.T) {
	f := file("1,2\n3,4\n")
	f.MaxElements = 3
	if _, err := ReadTable(context.Background(), f); !errors.Is(err, result.ErrLimit) {
		t.Errorf("got %v, want the limit", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := ReadTable(ctx, file("1,2\n")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}

// FuzzTable checks that any text gives a well-formed array or a clean error.
func FuzzTable(f *testing.F) {
	for _, text := range spellings {
		f.Add(text, "")
		f.Add(text, "cost")
	}
	for _, c := range faults {
		f.Add(c.text, c.column)
	}
	f.Fuzz(func(t *testing.T, text, column string) {
		got, err := read(text, column)
		if err != nil {
			checkFault(t, err)
			return
		}
		size := 1
		for _, n := range got.Shape {
			size *= n
		}
		if size == 0 || size != len(got.Data) || slices.ContainsFunc(got.Data, math.IsNaN) {
			t.Fatalf("malformed array %v", got)
		}
	})
}

func checkFault(t *testing.T, err error) {
	t.Helper()
	var fault *result.Error
	if !errors.As(err, &fault) || strings.ContainsFunc(fault.Message+fault.Hint, func(c rune) bool { return c < ' ' }) {
		t.Fatalf("unclean error %q", err)
	}
}

// FuzzSpoiltCell writes a random table in a random style, with one cell replaced.
// The table must be refused, or keep every other number in its place.
func FuzzSpoiltCell(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed, []string{"", "NA", "x", "12 kg", "7", "#REF!", "(3)"}[seed%7])
	}
	f.Fuzz(func(t *testing.T, seed uint64, spoilt string) {
		random := rand.New(rand.NewPCG(seed, 0))
		separator := []string{",", ";", "\t", " "}[random.IntN(4)]
		height, width := 2+random.IntN(3), 2+random.IntN(3)
		headed, labelled, at := random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(height*width)
		if strings.ContainsAny(spoilt, "\r\n") || strings.HasPrefix(strings.TrimSpace(spoilt)+" ", "# ") {
			t.Skip("a line break or a comment changes the rows")
		}
		var lines []string
		var want []float64
		for i := -1; i < height; i++ {
			var cells []string
			if labelled {
				cells = append(cells, string(rune('B'+i)))
			}
			for range width {
				cell := fmt.Sprint("c", len(cells))
				if i >= 0 {
					want = append(want, float64(random.IntN(800)-200)/4+0.5)
					cell = strconv.FormatFloat(want[len(want)-1], 'f', 2, 64)
				}
				if i >= 0 && len(want)-1 == at {
					cell = `"` + strings.ReplaceAll(spoilt, `"`, `""`) + `"`
				}
				cells = append(cells, cell)
			}
			if i >= 0 || headed {
				lines = append(lines, strings.Join(cells, separator))
			}
		}
		text := strings.Join(lines, "\n")
		got, err := read(text, "")
		if err != nil {
			checkFault(t, err)
			return
		}
		if len(got.Data) == len(want) {
			want[at] = got.Data[at]
		}
		if !slices.Equal(got.Data, want) {
			t.Fatalf("misread\n%s\nas %v", text, got)
		}
	})
}

func BenchmarkReadTable(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for row := 0; text.Len() < 10<<20; row++ {
		fmt.Fprintf(&text, "firm %d,%v,%.2f,%d\n", row, random.NormFloat64(), 100*random.Float64(), random.IntN(1000))
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if _, err := read(text.String(), ""); err != nil {
			b.Fatal(err)
		}
	}
}
