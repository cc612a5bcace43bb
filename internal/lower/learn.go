package lower

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/play"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
)

// choice is one target of a learn statement.
type choice struct {
	target  *syntax.Target // nil for all
	learner *syntax.LearnerCall
}

func (c choice) names(name string) bool { return c.target != nil && c.target.Name.Name == name }

func (c choice) source() string {
	target := "all"
	if c.target != nil {
		target = c.target.Source()
	}
	return "learn " + target + " with " + c.learner.Source()
}

// unchoose removes some choices. Clones may share the list, so it is not changed in place.
func (d *Defs) unchoose(gone func(choice) bool) {
	d.choices = slices.Clip(slices.DeleteFunc(slices.Clone(d.choices), gone))
}

// RegisterLearner adds a host's learner, which takes no options. It survives reset.
func (d *Defs) RegisterLearner(name string, host learners.Host) {
	d.put(key{hostLearners, name}, &definition{learner: host})
}

// defineChoices carries out a learn statement. If nothing that follows can define
// a name, those that it uses must be known now.
func (s *request) defineChoices(stmt *syntax.Learn, settled bool) {
	if settled {
		s.checkOptions(&stmt.Learner)
	}
	for _, target := range stmt.Targets {
		if settled && !s.defs[key{names, target.Name.Name}].acts() {
			panic(s.notAPlayer(target.Name))
		}
	}
	if len(stmt.Targets) == 0 {
		s.unchoose(func(c choice) bool { return c.target == nil || s.kindOf(c.target.Name.Name) != KindConstraint })
		s.choices = append(s.choices, choice{learner: &stmt.Learner})
	}
	for k := range stmt.Targets {
		target := &stmt.Targets[k]
		s.unchoose(func(c choice) bool {
			return c.names(target.Name.Name) && (target.Members == nil || c.target.Text() == target.Text())
		})
		s.choices = append(s.choices, choice{target, &stmt.Learner})
		if target.Members == nil {
			s.unscript(target.Name.Name)
		}
	}
}

// unscript removes the play statements of a player who is to learn instead.
func (d *Defs) unscript(name string) {
	for _, name := range d.aliases(name) {
		if k := (key{scripts, name}); d.defs[k] != nil {
			d.remove(k)
		}
	}
}

// checkOptions refuses an unknown learner, or an option that it does not take.
func (d *Defs) checkOptions(call *syntax.LearnerCall) {
	name := call.Name.Name
	var options []string
	builtIn, known := learners.Lookup(name)
	if block := statement[syntax.Learner](d.defs[key{blocks, name}]); block != nil {
		for _, p := range block.Params {
			options = append(options, p.Name.Name)
		}
		options = append(options, "norm", "geometry")
	} else if d.defs[key{hostLearners, name}] == nil {
		if !known {
			all := d.named(KindLearner)
			for _, b := range learners.All() {
				all = append(all, b.Name)
			}
			panic(suggesting(errorAt(call.Name, "unknown learner %s", name).Hintf("the learners are %s", strings.Join(all, ", ")), name, all))
		}
		options = builtIn.Options
	}
	for _, option := range call.Options {
		if len(options) == 0 {
			panic(errorAt(option.Name, "%s takes no options", name))
		}
		if !slices.Contains(options, option.Name.Name) {
			err := errorAt(option.Name, "%s has no option %s", name, option.Name.Name).Hintf("its options are %s", strings.Join(options, ", "))
			panic(suggesting(err, option.Name.Name, options))
		}
	}
}

// Lineup is a model with a learner for each player. It never changes, and is safe
// for concurrent use.
type Lineup struct {
	Plan *play.Plan // the same pointer for as long as only data changes
	Env  ir.Env     // the model's, and the params that the learners read

	model   *Model
	choices []choice
	binding *binding
}

// Lineup compiles the learners of a model that is Current, or binds the last ones
// compiled to new data.
func (d *Defs) Lineup(ctx context.Context, m *Model) (*Lineup, error) {
	l := &Lineup{model: m, choices: d.choices}
	err := d.work(ctx, func(s *request) {
		last := d.lineup
		if last != nil && last.model.Game == m.Game && slices.Equal(last.choices, d.choices) && s.fits(last.binding.unit) {
			l.Plan, l.binding = last.Plan, s.bind(last.binding.unit, last.binding)
			return
		}
		// The graph is not watched: other goroutines may be building on it.
		c := s.compilerOn(m.Game.Graph, m.Game.Round)
		plan, err := play.NewPlan(ctx, m.Game, c.lineup(m.Game))
		must(nil, err)
		l.Plan, l.binding = plan, s.bind(c.finish(nil), nil)
	})
	if err != nil {
		return nil, err
	}
	l.Env = maps.Clone(m.Env)
	maps.Copy(l.Env, l.binding.env)
	d.lineup = l
	return l, nil
}

// CheckRounds checks the indices that depend on t, in the game and in the
// learners, for the rounds first..last.
func (l *Lineup) CheckRounds(ctx context.Context, first, last int) error {
	return catch(func() {
		l.model.binding.checkRounds(ctx, first, last)
		l.binding.checkRounds(ctx, first, last)
	})
}

// lineup lowers the choices that are still in force for each player.
func (c *compiler) lineup(g *game.Game) map[*game.Player][]learners.Choice {
	byName := map[string]*game.Player{}
	for _, part := range g.Parts() {
		byName[part.Player.Name], byName[part.Var.Name] = part.Player, part.Player
	}
	inForce := map[*game.Player][]choice{}
	for _, ch := range c.choices {
		if ch.target == nil {
			for _, p := range g.Players {
				if p.Role == game.Learning {
					inForce[p] = []choice{ch}
				}
			}
			continue
		}
		switch p := byName[ch.target.Name.Name]; {
		case p == nil:
			panic(c.notAPlayer(ch.target.Name))
		case ch.target.Members == nil:
			inForce[p] = []choice{ch}
		default:
			inForce[p] = append(inForce[p], ch)
		}
	}
	chosen := map[*game.Player][]learners.Choice{}
	for _, p := range g.Players {
		for _, ch := range inForce[p] {
			if p.Role == game.Scripted {
				panic(errorAt(ch.target, "%s is scripted by a play statement", p.Name).Hintf("learn %s with ... makes all of it learn", p.Name))
			}
			choice := c.learner(ch.learner, p)
			choice.Label, choice.Members = ch.learner.Text(), c.members(ch.target, p)
			chosen[p] = append(chosen[p], choice)
		}
	}
	return chosen
}

// members returns the members, from 0, that a target picks, or nil for all.
func (c *compiler) members(target *syntax.Target, p *game.Player) []int {
	if target == nil || target.Members == nil {
		return nil
	}
	if p.Member == nil {
		panic(errorAt(target, "%s is one player, so it has one learner", p.Name).Hintf("write learn %s with ...", p.Name))
	}
	mark := len(c.faults)
	v := c.numbers(target.Members)
	c.requireFixed(target.Members, v.node, constant, "the members who learn")
	c.verifyNow(mark)
	members := []int{}
	for _, x := range c.evaluate(target, c.array(v)) {
		if x != math.Trunc(x) || x < 1 || x > float64(p.Member.Len) {
			panic(errorAt(target.Members, "there is no member %s: those of %s are 1..%d", inFull(x), p.Name, p.Member.Len))
		}
		members = append(members, int(x)-1)
	}
	return members
}

// learner lowers a learner and its options for one player or family.
func (c *compiler) learner(call *syntax.LearnerCall, p *game.Player) learners.Choice {
	c.checkOptions(call)
	name := call.Name.Name
	if def := c.lookup(key{blocks, name}); def != nil {
		return c.blockChoice(call, def)
	}
	if def := c.lookup(key{hostLearners, name}); def != nil {
		return learners.Choice{Pos: call.Pos(), Host: def.learner}
	}
	defer c.inside(&definition{})()
	c.bindRound()
	var options learners.Options
	for _, option := range call.Options {
		switch option.Name.Name {
		case "eta":
			options.Eta = c.stepOption(option, p, withRound)
		case "tau":
			options.Tau = c.stepOption(option, p, constant)
		default:
			c.geometryOption(option, &options)
		}
	}
	builtIn, _ := learners.Lookup(name)
	choice, err := builtIn.Choose(call.Pos(), options)
	must(call, err)
	return choice
}

// bindRound makes t the round, even if the script has defined that name.
func (c *compiler) bindRound() { c.frame.bind("t", named{value: c.whole(c.round)}) }

// stepOption lowers eta or tau: one number, or one for each member of a family.
func (c *compiler) stepOption(option syntax.Assignment, p *game.Player, allowed motion) *ir.Node {
	v := c.numbers(option.Value)
	c.requireFixed(option.Value, v.node, allowed, option.Name.Name)
	node, fits := c.fill(v, p.Axes())
	if !fits {
		panic(errorAt(option.Value, "%s is one number, or one for each member of a family, but this is %s", option.Name.Name, describe(v.shape)))
	}
	return node
}

// geometryOption lowers norm or geometry, and passes over any other option.
func (c *compiler) geometryOption(option syntax.Assignment, options *learners.Options) {
	switch option.Name.Name {
	case "norm":
		switch p := c.known(option.Value, "norm"); {
		case p == 2:
			options.Norm = learners.L2
		case math.IsInf(p, 1):
			options.Norm = learners.LInf
		default:
			panic(errorAt(option.Value, "norm is 2 or inf, not %s", inFull(p)))
		}
	case "geometry":
		text, ok := option.Value.(*syntax.String)
		if ok {
			options.Geometry, ok = learners.ParseGeometry(text.Value)
		}
		if !ok {
			panic(errorAt(option.Value, `geometry is "euclid" or "entropy", in quotes, not %s`, quote(option.Value)))
		}
	}
}
