package lower_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/result"
)

var files = fstest.MapFS{
	"firms.csv": {Data: []byte("cost,capacity\n1,10\n2,20\n4,30\n")},
	"hole.csv":  {Data: []byte("1,2\n3,\n")},
	"pd.nfg":    {Data: []byte(`NFG 1 R "" {"a" "b"} {2 3} 1 -1 2 -2 3 -3 4 -4 5 -5 6 60`)},
	"three.nfg": {Data: []byte(`NFG 1 R "" {"a" "b" "c"} {2 1 2} 1 2 3 4 5 6 7 8 9 10 11 12`)},
}

var errNoRun = errors.New("there has been no run")

func newDefs(limits result.Limits) *lower.Defs {
	return lower.New(lower.Options{Limits: limits, Open: func(_, path string) (io.ReadCloser, error) { return files.Open(path) }})
}

// parse reads a script whose lines may also be divided by " ; ".
func parse(tb testing.TB, script string) []syntax.Stmt {
	tb.Helper()
	text := strings.ReplaceAll(script, " ; ", "\n")
	return gametest.Must(syntax.Parse(tb.Context(), "test", text, result.Limits{ScriptBytes: 1 << 26}))(tb)
}

// execute makes a script's definitions, and returns the last value that it
// prints, at the start and in round 1. A run only compiles and checks the game.
func execute(tb testing.TB, d *lower.Defs, script string) (last result.Value, err error) {
	tb.Helper()
	stmts := parse(tb, script)
	for k, stmt := range stmts {
		switch stmt := stmt.(type) {
		case *syntax.Print:
			last, err = evaluate(tb, d, stmt.Values[0])
		case *syntax.Run:
			err = compile(tb, d, int(stmt.Rounds.(*syntax.Number).Value))
		default:
			err = d.Define(tb.Context(), stmt, stmts[k+1:])
		}
		if err != nil {
			break
		}
	}
	return last, err
}

func evaluate(tb testing.TB, d *lower.Defs, e syntax.Expr) (result.Value, error) {
	f, err := d.Formula(tb.Context(), e)
	if err != nil {
		return result.Value{}, err
	}
	return f.Eval(tb.Context(), func(need lower.Need) (result.Value, error) {
		switch need.Kind {
		case lower.NeedAction:
			return d.Start(tb.Context(), need.Name)
		case lower.NeedRound:
			return result.Scalar(1), nil
		}
		return result.Value{}, errNoRun
	})
}

func compile(tb testing.TB, d *lower.Defs, rounds int) error {
	m, err := d.Model(tb.Context())
	if err != nil {
		return err
	}
	l, err := d.Lineup(tb.Context(), m)
	if err != nil {
		return err
	}
	if _, err := m.Game.Bind(tb.Context(), l.Env); err != nil {
		return err
	}
	return l.CheckRounds(tb.Context(), 1, rounds)
}

// run executes a script that must succeed.
func run(tb testing.TB, d *lower.Defs, script string) result.Value {
	tb.Helper()
	return gametest.Must(execute(tb, d, script))(tb)
}

func load(tb testing.TB, script string) *lower.Defs {
	tb.Helper()
	d := newDefs(result.Limits{})
	run(tb, d, script)
	return d
}

func model(tb testing.TB, d *lower.Defs) *lower.Model {
	tb.Helper()
	return gametest.Must(d.Model(tb.Context()))(tb)
}
