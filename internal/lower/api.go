// Package lower holds a script's definitions and turns them into formulas of
// package ir, a game.Game and its learners.
//
// Definitions are formulas, as in a spreadsheet: nothing is compiled until it is
// needed. Whatever is compiled remembers what it read, and is used again for as
// long as that holds. A param is an input of the compiled formulas, so a new
// value costs no compilation unless the param is structural.
package lower

import (
	"context"
	"errors"
	"io"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

// Options configures a set of definitions. The zero value is ready to use.
type Options struct {
	Limits result.Limits
	// Open opens a data file that the script named `from` asks for. It decides
	// what may be read, and refuses what is too large. Nil refuses every file.
	Open func(from, path string) (io.ReadCloser, error)
}

// Defs is a set of definitions. It belongs to one goroutine at a time, except
// that many may Clone it at once. A method that fails changes no definition.
type Defs struct{}

// New returns an empty set of definitions, with seed 1.
func New(opt Options) *Defs { return &Defs{} }

// Clone returns an independent copy, which shares all data and compiled formulas.
func (d *Defs) Clone() *Defs { return d }

// Define carries out param, let, player, loss, payoff, constraint, start, drop,
// reset, import, learn, play or learner. The statements that will follow it tell
// whether a learn or start can be checked at once.
func (d *Defs) Define(ctx context.Context, s syntax.Stmt, following []syntax.Stmt) error {
	return errors.ErrUnsupported
}

// Keep defines name as a param with a fixed value, which it does not copy.
func (d *Defs) Keep(name string, v result.Value) error { return errors.ErrUnsupported }

// Override gives an existing param another value, which it does not copy. A
// scalar fills a param that was declared with indices. Errors have no position.
func (d *Defs) Override(name string, v result.Value) error { return errors.ErrUnsupported }

// SetSeed sets the seed of random data.
func (d *Defs) SetSeed(seed float64) {}

// Register adds a host's function of arity scalars, applied entry by entry. It
// survives reset.
func (d *Defs) Register(f *ir.Func, arity int) {}

// Entry describes one defined name.
type Entry struct {
	Name string
	Kind string // "param", "let", "function", "player", "variable", "constraint" or "learner"
}

// Entries lists the defined names in the order of their definition.
func (d *Defs) Entries() []Entry { return nil }

// Script returns statements that reproduce the definitions, but not the seed.
// locate respells the path of a data file that the script `from` named, so that
// it can be found from wherever the text is going; nil leaves paths as they are.
func (d *Defs) Script(locate func(from, path string) string) string { return "" }

// Model is a game with its data. It never changes, and is safe for concurrent use.
type Model struct {
	Game *game.Game // the same pointer for as long as only data changes
	Env  ir.Env
}

// Model compiles the game, or binds the last one compiled to new data. It
// returns the same pointer for as long as Current holds.
func (d *Defs) Model(ctx context.Context) (*Model, error) { return nil, errors.ErrUnsupported }

// Current reports whether all that the model depends on, starts included, is
// still defined as it was. It compiles and evaluates nothing.
func (d *Defs) Current(m *Model) bool { return false }

// Structural lists the params whose values shape or index the game, so that
// changing one compiles it again.
func (m *Model) Structural() []string { return nil }

// CheckRounds checks the indices that depend on t, for the rounds first..last.
func (m *Model) CheckRounds(ctx context.Context, first, last int) error { return nil }

// Start returns the first value of a variable or a constraint's price. It needs
// no complete game.
func (d *Defs) Start(ctx context.Context, name string) (result.Value, error) {
	return result.Value{}, errors.ErrUnsupported
}

// NeedKind names something that only a run or a solve can tell.
type NeedKind uint8

// The kinds of need. Those of a variable have its shape, and those of a player
// have one entry for each member of a family. The rest are scalars.
const (
	NeedAction    NeedKind = iota // of a variable or a price, at the current point
	NeedPrevious                  // of a variable, in the round before
	NeedAverage                   // of a variable
	NeedNash                      // of a variable
	NeedGap                       // of a player, or the total if Name is empty
	NeedRegret                    // of a player
	NeedEta                       // of a player
	NeedRound                     // t
	NeedRounds                    // of the last run or solve
	NeedStatus                    // a result.Status
	NeedResidual                  // at the current point
	NeedViolation                 // at the current point
	NeedAvgGap                    // of the last run
	NeedDist                      // from the current point to the solution
)

// Need is an input of a formula that the caller supplies.
type Need struct {
	Kind NeedKind
	Name string // of the game.Variable's Var, or of the game.Player
	Var  *ir.Var
	At   syntax.Node // where the formula first asks for it
}

// Formula is an expression compiled on a graph of its own. It never changes, and
// is safe for concurrent use.
type Formula struct {
	Graph *ir.Graph // the same pointer for as long as only data changes
	Array ir.Array
	Type  result.Type
	Env   ir.Env // every input but the needs
	Needs []Need
}

// Formula compiles an expression. It needs no complete game.
func (d *Defs) Formula(ctx context.Context, e syntax.Expr) (*Formula, error) {
	return nil, errors.ErrUnsupported
}

// Refresh returns f for the present definitions, compiling it again only if it must.
func (d *Defs) Refresh(ctx context.Context, f *Formula) (*Formula, error) {
	return nil, errors.ErrUnsupported
}

// Eval computes the formula, asking supply for each need. The value is marked
// as a bound if any that was supplied is.
func (f *Formula) Eval(ctx context.Context, supply func(Need) (result.Value, error)) (result.Value, error) {
	return result.Value{}, errors.ErrUnsupported
}

// CheckRounds checks the indices that depend on t, for the rounds first..last.
// It is for callers that compute Array themselves; Eval checks its own round.
func (f *Formula) CheckRounds(ctx context.Context, first, last int) error { return nil }

// Function documents a built-in function, constant or statistic.
type Function struct {
	Name    string
	Group   string // such as "elementwise" or "statistics"
	Usage   string // such as "clip(x, lo, hi)"
	Help    string // one line
	Example string // an expression
}

// Functions lists the built-in names, group by group.
func Functions() []Function { return nil }

// Suggest returns the candidate nearest to a misspelt name, or "" if none is near.
func Suggest(name string, candidates []string) string { return "" }
