// Package gametest builds small games for tests, without going through a script.
package gametest

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/ir"
)

// Draft is a game under construction, with its parameters.
type Draft struct {
	*ir.Graph
	Game *game.Game
	Env  ir.Env
}

// New returns a game with no players.
func New() *Draft {
	g := ir.NewGraph()
	return &Draft{g, &game.Game{Graph: g, Round: g.NewVar("t")}, ir.Env{}}
}

// Param returns the entries of a new parameter.
func (d *Draft) Param(data []float64, axes ...*ir.Axis) *ir.Node {
	v := d.NewVar("param", ir.Lens(axes)...)
	d.Env[v] = data
	return d.At(v, axes...)
}

// Box returns the set [lo, hi].
func (d *Draft) Box(lo, hi float64) game.Set {
	return game.Set{Kind: game.Box, Lo: d.Const(lo), Hi: d.Const(hi)}
}

// Sized returns a simplex or a budget of that total, or a ball of that radius about 0.
func (d *Draft) Sized(kind game.SetKind, size float64) game.Set {
	if kind == game.Ball {
		return game.Set{Kind: kind, Radius: d.Const(size), Centre: d.Const(0)}
	}
	return game.Set{Kind: kind, Total: d.Const(size)}
}

// Player adds a player with one variable of that shape, and a loss of 0.
func (d *Draft) Player(name string, set game.Set, shape ...int) game.Space {
	v := &game.Variable{Var: d.NewVar(name, shape...), Axes: d.NewAxes(shape), Set: set}
	p := &game.Player{Name: name, Variables: []*game.Variable{v}, Loss: d.Const(0)}
	d.Game.Players = append(d.Game.Players, p)
	return d.Game.Space(p, v)
}

// Family is Player for a family whose members run along the first dimension.
func (d *Draft) Family(name string, set game.Set, shape ...int) game.Space {
	s := d.Player(name, set, shape...)
	s.Player.Member, s.Owner = s.Axes[0], d.Iota(s.Axes[0])
	return s
}

// Ragged is Player for a family in which each entry has the owner given, from 0.
func (d *Draft) Ragged(name string, set game.Set, members int, owners ...float64) game.Space {
	s := d.Player(name, set, len(owners))
	s.Player.Member, s.Owner, s.Ragged = d.NewAxis("", members), d.Param(owners, s.Axes...), true
	return s
}

// Bind returns the game's instance, and ends the test if there is none.
func (d *Draft) Bind(tb testing.TB) *game.Instance {
	tb.Helper()
	return Must(d.Game.Bind(tb.Context(), d.Env))(tb)
}

// Must returns a function that gives v, or ends the test if err is not nil.
func Must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return v
	}
}

// Near fails the test unless each entry is within tol of the one wanted.
func Near(tb testing.TB, what string, got, want []float64, tol float64) {
	tb.Helper()
	if !floats.EqualApprox(got, want, tol) {
		tb.Errorf("%s = %v, want %v", what, got, want)
	}
}
