package lower_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/engine"
	"github.com/gamesh/gamesh/internal/gametest"
	"github.com/gamesh/gamesh/internal/irtest"
	"github.com/gamesh/gamesh/ir"
)

// FuzzGames checks random valid games from their text to machine code. Losses and
// lone deviations must match plain Go loops, gradients must match finite
// differences of those loops, and every executor must match ir.Eval.
func FuzzGames(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed)
	}
	f.Add(uint64(1783)) // a maximum whose operand is recomputed through an index list
	f.Fuzz(func(t *testing.T, seed uint64) {
		made := generate(seed)
		t.Log("\n" + made.script)
		m := model(t, load(t, made.script))
		in := gametest.Must(m.Game.Bind(t.Context(), m.Env))(t)
		c := &trial{T: t, randomGame: made, game: m.Game, env: in.At(in.Start), Rand: rand.New(rand.NewPCG(seed, 2))}
		for _, p := range m.Game.Players {
			c.checkLoss(p)
			c.checkDeviation(p)
			for _, v := range p.Variables {
				c.checkGradient(p, v)
			}
		}
		for _, name := range engine.Available() {
			t.Setenv("GAMESH_ENGINE", name)
			c.checkExecutor(name)
		}
	})
}

// trial is one random game under test.
type trial struct {
	*testing.T
	*rand.Rand
	randomGame
	game *game.Game
	env  ir.Env
	// What ir.Eval has computed, for the executors to match.
	assigns []engine.Assign
	values  [][]float64
	tie     bool
}

// samples is how many entries of an array are compared with the slow Go loops.
const samples = 3

func (c *trial) eval(name string, a ir.Array) []float64 {
	values := gametest.Must(ir.Eval(c.Context(), c.env, a))(c)
	c.assigns = append(c.assigns, engine.Assign{Var: c.game.Graph.NewVar(name, a.Shape()...), Value: a})
	c.values = append(c.values, values)
	return values
}

// lossAt returns a member's loss from the Go loops, with some arrays changed.
func (c *trial) lossAt(p *game.Player, member int, changed map[string][]float64) float64 {
	arrays := maps.Clone(c.arrays)
	maps.Copy(arrays, changed)
	return c.losses[p.Name].at(point{arrays, c.arrays, map[string]int{"i": member + 1}, &c.tie})
}

func (c *trial) compare(what string, entry int, got, want, tolerance float64) {
	if !c.tie && !irtest.Close(got, want, tolerance) {
		c.Errorf("%s, entry %d: got %v, want %v", what, entry, got, want)
	}
}

func (c *trial) checkLoss(p *game.Player) {
	name := "loss of " + p.Name
	losses := c.eval(name, ir.Array{Axes: p.Axes(), Body: p.Loss})
	for range samples {
		i := c.IntN(len(losses))
		c.compare(name, i, losses[i], c.lossAt(p, i, nil), 1e-8)
	}
}

func (c *trial) checkDeviation(p *game.Player) {
	alt := map[*ir.Var]*ir.Var{}
	for _, v := range p.Variables {
		alt[v.Var] = c.game.Graph.NewVar("other "+v.Var.Name, v.Var.Shape...)
		for range v.Var.Size() {
			c.env[alt[v.Var]] = append(c.env[alt[v.Var]], c.NormFloat64())
		}
	}
	name := "deviation of " + p.Name
	losses := c.eval(name, ir.Array{Axes: p.Axes(), Body: c.game.Deviation(p, p.Loss, alt)})
	for range samples {
		i, changed := c.IntN(len(losses)), map[string][]float64{}
		for v, other := range alt {
			changed[v.Name] = slices.Clone(c.arrays[v.Name])
			for k, x := range c.env[other] {
				if c.owners[v.Name](k) == i {
					changed[v.Name][k] = x
				}
			}
		}
		c.compare(name, i, losses[i], c.lossAt(p, i, changed), 1e-8)
	}
}

func (c *trial) checkGradient(p *game.Player, v *game.Variable) {
	const h, tolerance = 1e-6, 1e-4
	name := v.Var.Name
	gradient := c.eval("gradient of "+name, ir.Array{Axes: v.Axes, Body: c.game.Gradient(p, v)})
	for range samples {
		k := c.IntN(len(gradient))
		moved := func(by float64) float64 {
			x := slices.Clone(c.arrays[name])
			x[k] += by
			return c.lossAt(p, c.owners[name](k), map[string][]float64{name: x})
		}
		here := moved(0)
		forward, backward := (moved(h)-here)/h, (here-moved(-h))/h
		// The two differ at a kink, and a large loss leaves them few digits.
		if irtest.Close(forward, backward, tolerance) && math.Abs(here) < 1e4 {
			c.compare("gradient of "+name, k, gradient[k], (forward+backward)/2, tolerance)
		}
	}
}

func (c *trial) checkExecutor(name string) {
	var inputs []*ir.Var
	if c.IntN(4) > 0 {
		inputs = c.game.Vars()
	}
	machine := gametest.Must(engine.Compile(c.Context(), c.game.Graph, c.assigns, engine.Options{Inputs: inputs}))(c).New()
	machine.Bind(c.env)
	gametest.Must(machine.Step(c.Context(), 2))(c)
	for k, assign := range c.assigns {
		got := make([]float64, assign.Var.Size())
		machine.Get(assign.Var, got)
		for entry, want := range c.values[k] {
			c.compare(name+": "+assign.Var.Name, entry, got[entry], want, 1e-7)
		}
	}
}
