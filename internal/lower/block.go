package lower

import (
	"slices"

	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// blockScope is a learner block being written out for one player or family. The
// body speaks for one member, and its layout relates the body's values to the
// formulas that package learners works with.
type blockScope struct {
	*learners.Builder
	layout
	action []int // the shape of g and x1
	states map[string]*blockState
	// firsts gives each state declared so far, and the round, its first value.
	firsts map[*ir.Var]ir.Array
}

// blockState is a state of the body, which is one state for each variable if it
// has the action's shape.
type blockState struct {
	shape []int
	parts []*learners.State
}

// blockChoice returns a script's learner, which is lowered when its rule is called.
func (c *compiler) blockChoice(call *syntax.LearnerCall, def *definition) learners.Choice {
	stmt := statement[syntax.Learner](def)
	defer c.inside(def)()
	choice := learners.Choice{Pos: call.Pos()}
	for _, option := range slices.Concat(stmt.Params, call.Options) {
		if option.Value != nil {
			c.geometryOption(option, &choice.Options)
		}
	}
	choice.Rule = func(b *learners.Builder) (action learners.Vector, err error) {
		err = catch(func() { action = c.block(call, def, b) })
		return action, err
	}
	return choice
}

func (c *compiler) block(call *syntax.LearnerCall, def *definition, b *learners.Builder) learners.Vector {
	stmt := statement[syntax.Learner](def)
	defer c.inside(def)()
	// A layout may choose the standard axes, so nothing lowered before is of use.
	slots, formulas := c.slots, c.formulas
	c.slots, c.formulas = map[[2]int]*ir.Axis{}, map[key]named{}
	defer func() { c.slots, c.formulas = slots, formulas }()

	s := &blockScope{Builder: b, layout: c.layout(b), states: map[string]*blockState{}}
	s.firsts = map[*ir.Var]ir.Array{c.round: ir.Scalar(c.graph.Const(1))}
	c.bindRound()
	c.bindOptions(call, stmt)
	start := s.fromVector(b.Start)
	s.action, c.frame.block = start.shape, s
	c.frame.bind("x1", named{value: start})
	c.frame.bind("g", named{value: s.fromVector(b.Gradient)})

	var action learners.Vector
	for k := range stmt.Body {
		step := &stmt.Body[k]
		if step.Name != nil {
			refuseReserved(step.Name)
		}
		v := c.numbers(step.Value)
		c.requireOwnFeedback(step.Value, v)
		switch step.Kind {
		case syntax.StepState:
			v = c.declareState(step, v)
		case syntax.StepNext:
			v = c.updateState(step, v)
		case syntax.StepPlay:
			action = c.playStep(step, v)
			continue
		}
		c.frame.bind(step.Name.Name, named{value: v})
	}
	if b.Step == nil {
		c.reportStep()
	}
	return action
}

func refuseReserved(name *syntax.Name) {
	if name.Name == "t" || name.Name == "g" || name.Name == "x1" {
		panic(errorAt(name, "%s has its built-in meaning inside a learner", name.Name).Hintf("choose another name"))
	}
}

// bindOptions brings a block's options into scope. A default may use the options
// before it; a value that is given sees none of them.
func (c *compiler) bindOptions(call *syntax.LearnerCall, stmt *syntax.Learner) {
	outside := c.frame
	for _, option := range stmt.Params {
		refuseReserved(option.Name)
		inside := c.frame
		if k := slices.IndexFunc(call.Options, func(given syntax.Assignment) bool { return given.Name.Name == option.Name.Name }); k >= 0 {
			option, c.frame = call.Options[k], outside
		}
		if option.Value == nil {
			panic(errorAt(call, "%s needs a value for %s", stmt.Name.Name, option.Name.Name).Hintf("write %s(%s = ...)", stmt.Name.Name, option.Name.Name))
		}
		if option.Name.Name == "geometry" {
			c.frame = inside
			continue
		}
		v := c.numbers(option.Value)
		c.requireFixed(option.Value, v.node, withRound, option.Name.Name)
		c.frame = inside
		c.frame.bind(option.Name.Name, named{value: v})
	}
}

func (c *compiler) requireOwnFeedback(e syntax.Expr, v value) {
	if moving := c.culprit(v.node, withRound|withLearning); moving != "" {
		panic(errorAt(e, "a learner sees only its own gradients, so it cannot depend on %s", moving).
			Hintf("keep what it plays in a state: state z = x1, then play z"))
	}
}

// readsGradient reports whether any of the formulas depends on this round's g.
func (s *blockScope) readsGradient(nodes ...*ir.Node) bool {
	var gradients []*ir.Var
	for _, in := range s.Inputs {
		gradients = append(gradients, in.Gradient)
	}
	return slices.ContainsFunc(nodes, ir.Reader(gradients...))
}

// split returns a value of that shape, or a number to fill it, as one array for
// each state that it takes to hold it.
func (c *compiler) split(at syntax.Expr, shape []int, v value) []ir.Array {
	s := c.frame.block
	if !slices.Equal(shape, s.action) {
		return []ir.Array{{Axes: slices.Concat(s.Player.Axes(), c.axes(shape)), Body: s.toMember(at, v)}}
	}
	var arrays []ir.Array
	for k, node := range s.toVector(at, v) {
		arrays = append(arrays, s.Spaces[k].Array(node))
	}
	return arrays
}

func (c *compiler) declareState(step *syntax.Step, first value) value {
	s, name := c.frame.block, step.Name.Name
	if s.states[name] != nil {
		panic(errorAt(step.Name, "the state %s is declared twice", name))
	}
	state, atFirst := &blockState{shape: first.shape}, c.graph.Inliner(s.firsts)
	var now learners.Vector
	for _, a := range c.split(step.Value, first.shape, first) {
		if s.readsGradient(a.Body) {
			panic(errorAt(step.Value, "a state starts before there is a gradient, so it cannot depend on g").Hintf("0*x1 is a zero in the shape of g"))
		}
		a.Body = atFirst(a.Body)
		part := s.NewState(name, a)
		state.parts, now = append(state.parts, part), append(now, part.Value)
		s.firsts[part.Var] = a
	}
	s.states[name] = state
	if slices.Equal(first.shape, s.action) {
		return s.fromVector(now)
	}
	return s.fromMember(first.shape, now[0])
}

func (c *compiler) updateState(step *syntax.Step, next value) value {
	name := step.Name.Name
	state := c.frame.block.states[name]
	switch {
	case state == nil:
		panic(errorAt(step.Name, "%s is not a state", name).Hintf("declare it above with its first value: state %s = ...", name))
	case len(next.shape) > 0 && !slices.Equal(next.shape, state.shape):
		err := errorAt(step.Value, "the state %s is %s, but its next value is %s", name, c.frame.block.describe(state.shape), c.frame.block.describe(next.shape))
		panic(err.Hintf("a state keeps the shape of its first value; state %s = 0*x1 gives it the action's", name))
	}
	for k, a := range c.split(step.Value, state.shape, next) {
		state.parts[k].Next = a.Body
	}
	next.shape = state.shape
	return next
}

func (s *blockScope) describe(shape []int) string {
	if len(shape) > 0 && slices.Equal(shape, s.action) {
		return "an array like the action"
	}
	return describe(shape)
}

func (c *compiler) playStep(step *syntax.Step, v value) learners.Vector {
	s := c.frame.block
	action := c.asAction(step.Value, v)
	if s.readsGradient(action...) {
		panic(errorAt(step.Value, "what is played cannot depend on g, which is the gradient at it").
			Hintf("put play before the next lines, and keep the last gradient in a state"))
	}
	c.reportStep()
	return action
}

// reportStep makes what the body now calls eta the learner's step size.
func (c *compiler) reportStep() {
	s := c.frame.block
	if eta := c.frame.find("eta"); eta != nil && len(eta.shape) == 0 {
		if step := s.toMember(nil, eta.value); !s.readsGradient(step) {
			s.Step = step
		}
	}
}

// asAction returns a value that must have the action's shape, or be a number.
func (c *compiler) asAction(e syntax.Expr, v value) learners.Vector {
	s := c.frame.block
	if len(v.shape) > 0 && !slices.Equal(v.shape, s.action) {
		panic(errorAt(e, "%s is %s, which is not the shape of %s's action", quote(e), describe(v.shape), s.Player.Name))
	}
	return s.toVector(e, v)
}

// primitive lowers a call of project, prox or dualnorm.
// It reports whether the call was one of those.
func (c *compiler) primitive(e *syntax.Call) (value, bool) {
	s := c.frame.block
	arguments := func(usage string, n int) []learners.Vector {
		if len(e.Args) != n {
			panic(errorAt(e, "%s cannot take %s", e.Func.Name, wording.Count(len(e.Args), "argument", "arguments")).Hintf("write %s", usage))
		}
		vectors := make([]learners.Vector, n)
		for k, arg := range e.Args {
			vectors[k] = c.asAction(arg, c.numbers(arg))
		}
		return vectors
	}
	switch e.Func.Name {
	case "project":
		return s.fromVector(s.Project(arguments("project(y)", 1)[0])), true
	case "prox":
		args := arguments("prox(z, y)", 2)
		return s.fromVector(s.Prox(args[0], args[1])), true
	case "dualnorm":
		return s.fromMember(nil, s.DualNorm(arguments("dualnorm(y)", 1)[0])), true
	}
	return value{}, false
}
