package ir

import "math"

// Op says what a node computes. Conditions are 1 or 0, and any number other
// than 0 counts as true.
type Op uint8

// The operations. All but the first four work entry by entry on their arguments.
const (
	OpConst Op = iota // Node.Value
	OpIota            // the position along Node.Axis, from 0
	OpInput           // an entry of Node.Var; the arguments are its indices
	OpLoad            // an entry of Node.Tensor; the arguments are its indices

	OpNeg
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpPow
	OpMod   // floored remainder
	OpMin   // NaN if either argument is
	OpMax   // NaN if either argument is
	OpLower // a < b ? a : b, a cheaper OpMin; as a reduction, unspecified on NaN
	OpUpper // a > b ? a : b, a cheaper OpMax; as a reduction, unspecified on NaN
	OpAbs
	OpSign
	OpSqrt
	OpNorm  // the square root of a sum of squares, with slope 0 at 0
	OpRsqrt // 1/sqrt(a)
	OpExp
	OpLog
	OpLog1p
	OpSin
	OpCos
	OpTan
	OpTanh
	OpAtan
	OpFloor
	OpCeil
	OpSigmoid
	OpSoftplus
	OpXlogx

	OpLess
	OpLessEq
	OpEqual
	OpNotEqual
	OpAnd
	OpOr
	OpNot
	OpSelect // a ? b : c; the branch not taken has no effect, even if it is NaN

	OpGiven  // a, which no player believes it can move
	OpDetach // a, with no derivative: a shift that cancels, as in logsumexp
	OpNoise  // a standard normal draw, fixed by a stream a and a counter b
	OpCall   // Node.Func of the arguments

	// OpLevel is a reduction only: the τ for which Σ max(a − τ, 0) = 1. It is
	// the threshold of the Euclidean projection onto a simplex.
	OpLevel

	// NumOps is one past the last operation, for tables keyed by Op.
	NumOps
)

// traits says how an operation falls short of being smooth everywhere. Proofs and
// searches rely on it, so a row of ops must have every trait that applies.
type traits uint8

const (
	partial traits = 1 << iota // see Op.Partial
	kinked                     // see Op.Kinked
	jumps                      // see Op.Jumps
	steep                      // see Op.Steep

	smooth   traits = 0
	stepwise        = kinked | jumps
)

type opInfo struct {
	name   string
	arity  int
	traits traits
	apply  func(a, b, c float64) float64
}

func unary(name string, traits traits, f func(float64) float64) opInfo {
	return opInfo{name, 1, traits, func(a, _, _ float64) float64 { return f(a) }}
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func choose(cond bool, a, b float64) float64 {
	if cond {
		return a
	}
	return b
}

var ops = [NumOps]opInfo{
	OpConst: {name: "const"},
	OpIota:  {name: "iota"},
	OpInput: {name: "input"},
	OpLoad:  {name: "load"},
	OpCall:  {name: "call", traits: partial | stepwise | steep},
	OpLevel: {name: "level"},

	OpNeg:   {"neg", 1, smooth, func(a, _, _ float64) float64 { return -a }},
	OpAdd:   {"+", 2, smooth, func(a, b, _ float64) float64 { return a + b }},
	OpSub:   {"-", 2, smooth, func(a, b, _ float64) float64 { return a - b }},
	OpMul:   {"*", 2, smooth, func(a, b, _ float64) float64 { return a * b }},
	OpDiv:   {"/", 2, partial, func(a, b, _ float64) float64 { return a / b }},
	OpPow:   {"^", 2, partial, func(a, b, _ float64) float64 { return math.Pow(a, b) }},
	OpMod:   {"%", 2, partial | stepwise, func(a, b, _ float64) float64 { return flooredMod(a, b) }},
	OpMin:   {"min", 2, kinked, func(a, b, _ float64) float64 { return min(a, b) }},
	OpMax:   {"max", 2, kinked, func(a, b, _ float64) float64 { return max(a, b) }},
	OpLower: {"min", 2, kinked, func(a, b, _ float64) float64 { return choose(a < b, a, b) }},
	OpUpper: {"max", 2, kinked, func(a, b, _ float64) float64 { return choose(a > b, a, b) }},

	OpAbs:      unary("abs", kinked, math.Abs),
	OpSign:     unary("sign", stepwise, func(a float64) float64 { return choose(a > 0, 1, choose(a < 0, -1, a)) }),
	OpSqrt:     unary("sqrt", partial|steep, math.Sqrt),
	OpNorm:     unary("sqrt", kinked, math.Sqrt),
	OpRsqrt:    unary("rsqrt", partial|steep, func(a float64) float64 { return 1 / math.Sqrt(a) }),
	OpExp:      unary("exp", partial, math.Exp),
	OpLog:      unary("log", partial|steep, math.Log),
	OpLog1p:    unary("log1p", partial|steep, math.Log1p),
	OpSin:      unary("sin", smooth, math.Sin),
	OpCos:      unary("cos", smooth, math.Cos),
	OpTan:      unary("tan", jumps|steep, math.Tan),
	OpTanh:     unary("tanh", smooth, math.Tanh),
	OpAtan:     unary("atan", smooth, math.Atan),
	OpFloor:    unary("floor", stepwise, math.Floor),
	OpCeil:     unary("ceil", stepwise, math.Ceil),
	OpSigmoid:  unary("sigmoid", smooth, sigmoid),
	OpSoftplus: unary("softplus", smooth, func(a float64) float64 { return max(a, 0) + math.Log1p(math.Exp(-math.Abs(a))) }),
	OpXlogx:    unary("xlogx", partial|steep, func(a float64) float64 { return choose(a == 0, 0, a*math.Log(a)) }),

	OpLess:     {"<", 2, stepwise, func(a, b, _ float64) float64 { return truth(a < b) }},
	OpLessEq:   {"<=", 2, stepwise, func(a, b, _ float64) float64 { return truth(a <= b) }},
	OpEqual:    {"==", 2, stepwise, func(a, b, _ float64) float64 { return truth(a == b) }},
	OpNotEqual: {"!=", 2, stepwise, func(a, b, _ float64) float64 { return truth(a != b) }},
	OpAnd:      {"and", 2, stepwise, func(a, b, _ float64) float64 { return truth(a != 0 && b != 0) }},
	OpOr:       {"or", 2, stepwise, func(a, b, _ float64) float64 { return truth(a != 0 || b != 0) }},
	OpNot:      {"not", 1, stepwise, func(a, _, _ float64) float64 { return truth(a == 0) }},
	OpSelect:   {"?:", 3, smooth, func(a, b, c float64) float64 { return choose(a != 0, b, c) }},

	OpGiven:  {"given", 1, smooth, func(a, _, _ float64) float64 { return a }},
	OpDetach: {"detach", 1, smooth, func(a, _, _ float64) float64 { return a }},
	OpNoise:  {"noise", 2, smooth, func(a, b, _ float64) float64 { return noise(a, b) }},
}

// String returns the operation's spelling in scripts, where it has one.
func (op Op) String() string { return ops[op].name }

// Arity returns the number of arguments of an entry-by-entry operation. It is 0
// for leaves, for OpLevel and for OpCall, whose Func decides.
func (op Op) Arity() int { return ops[op].arity }

// Apply computes an operation of nonzero arity; surplus arguments are ignored.
// It defines what every executor must compute.
func (op Op) Apply(a, b, c float64) float64 { return ops[op].apply(a, b, c) }

// IsCondition reports whether the operation only ever gives 0 or 1.
func (op Op) IsCondition() bool { return OpLess <= op && op <= OpNot }

// Partial reports whether the operation is undefined or infinite for some finite arguments.
func (op Op) Partial() bool { return ops[op].traits&partial != 0 }

// Kinked reports whether the operation's value or slope may change abruptly. That
// of an OpSelect does so only where its condition does.
func (op Op) Kinked() bool { return ops[op].traits&kinked != 0 }

// Jumps reports whether the operation's value may jump, as at a step or a pole
// of tan.
func (op Op) Jumps() bool { return ops[op].traits&jumps != 0 }

// Steep reports whether the operation's slope has no bound near some finite
// argument. It leaves out OpDiv and OpPow, where that depends on which one moves.
func (op Op) Steep() bool { return ops[op].traits&steep != 0 }

// Commutes reports whether the operation's two arguments can be swapped.
func (op Op) Commutes() bool {
	switch op {
	case OpAdd, OpMul, OpMin, OpMax, OpEqual, OpNotEqual, OpAnd, OpOr:
		return true
	}
	return false
}

// Identity returns what a reduction by op gives for no entries.
func (op Op) Identity() float64 {
	switch op {
	case OpMul:
		return 1
	case OpMin, OpLower:
		return math.Inf(1)
	case OpMax, OpUpper, OpLevel:
		return math.Inf(-1)
	}
	return 0
}

func flooredMod(a, b float64) float64 {
	var r float64
	if i, j := int64(a), int64(b); float64(i) == a && float64(j) == b && j > 0 {
		r = float64(i % j) // index arithmetic, on which math.Mod is very slow
	} else {
		r = math.Mod(a, b)
	}
	if r != 0 && (r < 0) != (b < 0) {
		r += b
	}
	return r
}

// sigmoid never exponentiates a positive number, so it cannot overflow.
func sigmoid(a float64) float64 {
	e := math.Exp(-math.Abs(a))
	return choose(a >= 0, 1, e) / (1 + e)
}
