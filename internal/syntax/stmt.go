package syntax

// A Stmt is one statement: a pointer to one of the types in this file that
// are named for a statement. Optional parts are nil when absent.
type Stmt interface {
	Node
	stmt()
}

// Param is "param Name[Indices] = Value".
type Param struct {
	Span
	Name    *Name
	Indices []Binder
	Value   Expr
}

// Let is "let Name[Indices] = Value" or, with at least one of Params,
// "let Name(Params) = Value".
type Let struct {
	Span
	Name    *Name
	Indices []Binder
	Params  []*Name
	Value   Expr
}

// Player declares a player or, with Family, one player for each index. In the
// short form, "player q[i in 1..n] in SET", the only variable has the player's
// name; any indices after the first are that variable's.
type Player struct {
	Span
	Name      *Name
	Family    *Binder
	Variables []Variable
}

// Variable is "Name[Indices] in Set" or "Name by By in Set".
type Variable struct {
	Span
	Name    *Name
	Indices []Binder
	By      Expr
	Set     ActionSet
}

// Loss is "loss Player[Member] = Value", or with Payoff, "payoff ...".
type Loss struct {
	Span
	Payoff bool
	Player *Name
	Member *Name
	Value  Expr
}

// Constraint is "constraint Name[Indices]: Relation". The relation has one of
// LessEq, GreaterEq and Equal, or two LessEq, or two GreaterEq.
type Constraint struct {
	Span
	Name     *Name
	Indices  []Binder
	Relation *Comparison
}

// Assignment is "Name = Value". The parser writes "x[i in 1..n] = e", in start
// and keep, as x = vec(i in 1..n, e).
type Assignment struct {
	Span
	Name  *Name
	Value Expr
}

// Start is "start x = 4, q = 1". With no Values it only returns to the start.
type Start struct {
	Span
	Values []Assignment
}

// Keep is "keep x0 = e, ...".
type Keep struct {
	Span
	Values []Assignment
}

// Drop is "drop a, b".
type Drop struct {
	Span
	Names []*Name
}

// Reset is "reset".
type Reset struct{ Span }

// Include is `include "market.game"`.
type Include struct {
	Span
	Path *String
}

// Import is `import "pd.nfg"`.
type Import struct {
	Span
	Path *String
}

// Learn is "learn Targets with Learner". No targets means all.
type Learn struct {
	Span
	Targets []Target
	Learner LearnerCall
}

// Target is a player, or the Members of a family: q, q[2], q[1..3].
type Target struct {
	Span
	Name    *Name
	Members Expr
}

// LearnerCall is "og" or "og(eta = 0.5)". No option is named twice.
type LearnerCall struct {
	Span
	Name    *Name
	Options []Assignment
}

// Play is "play Name = Value" or "play Name[Member] = Value": a scripted player.
type Play struct {
	Span
	Name   *Name
	Member *Name
	Value  Expr
}

// Learner is a learner block. Params holds the options with their defaults; a
// nil Value means that there is none. Body has exactly one StepPlay.
type Learner struct {
	Span
	Name   *Name
	Params []Assignment
	Body   []Step
}

// StepKind is the first word of a line in a learner block.
type StepKind string

// The kinds of step.
const (
	StepState StepKind = "state"
	StepLet   StepKind = "let"
	StepPlay  StepKind = "play"
	StepNext  StepKind = "next"
)

// Step is one assignment of a learner block, so "state a = 1, b = 2" is two
// steps. Name is nil for StepPlay.
type Step struct {
	Span
	Kind  StepKind
	Name  *Name
	Value Expr
}

// Run is "run Rounds until Until", or with Continue, "continue ...". Converged
// stands for "until converged", and is set for "run" alone; Until is then nil.
type Run struct {
	Span
	Continue  bool
	Rounds    Expr
	Until     Expr
	Converged bool
}

// Set is "set seed = 1, tol = 1e-6".
type Set struct {
	Span
	Values []Assignment
}

// Print is "print a, b" or a bare expression.
type Print struct {
	Span
	Values []Expr
}

// Assert is "assert Condition".
type Assert struct {
	Span
	Condition Expr
}

// Show is "show" or, with Grad, "show grad x".
type Show struct {
	Span
	Grad *Name
}

// Check is "check".
type Check struct{ Span }

// Solve is "solve".
type Solve struct{ Span }

// Compare is "compare Targets with Learners Run report Report". No targets
// means all. Run is never nil: left out, it is "run until converged". Inside a
// Sweep, the report belongs to the sweep.
type Compare struct {
	Span
	Targets  []Target
	Learners []LearnerCall
	Run      *Run
	Report   []Expr
}

// Sweep is "sweep Axes Body report Report". Body is a *Run, *Solve or *Compare.
type Sweep struct {
	Span
	Axes   []Binder
	Body   Stmt
	Report []Expr
}

// Plot is `plot Values against Against to "Path" logx logy linear title "Title"`.
type Plot struct {
	Span
	Values             []Expr
	Against            Expr
	Path, Title        *String
	LogX, LogY, Linear bool
}

// Save is `save Values every Every to "Path"`. No values means the last table.
type Save struct {
	Span
	Values []Expr
	Every  Expr
	Path   *String
}

// SaveGame is `save to "market.game"`, told from Save by the extension: write
// the present definitions as a script.
type SaveGame struct {
	Span
	Path *String
}

// Help is "help" or "help Topic". The topic is the rest of the line.
type Help struct {
	Span
	Topic *Name
}

func (*Param) stmt()      {}
func (*Let) stmt()        {}
func (*Player) stmt()     {}
func (*Loss) stmt()       {}
func (*Constraint) stmt() {}
func (*Start) stmt()      {}
func (*Keep) stmt()       {}
func (*Drop) stmt()       {}
func (*Reset) stmt()      {}
func (*Include) stmt()    {}
func (*Import) stmt()     {}
func (*Learn) stmt()      {}
func (*Play) stmt()       {}
func (*Learner) stmt()    {}
func (*Run) stmt()        {}
func (*Set) stmt()        {}
func (*Print) stmt()      {}
func (*Assert) stmt()     {}
func (*Show) stmt()       {}
func (*Check) stmt()      {}
func (*Solve) stmt()      {}
func (*Compare) stmt()    {}
func (*Sweep) stmt()      {}
func (*Plot) stmt()       {}
func (*Save) stmt()       {}
func (*SaveGame) stmt()   {}
func (*Help) stmt()       {}
