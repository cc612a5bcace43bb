package lang

import (
	"context"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/formula"
	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/result"
)

func (in *Interpreter) execShow(ctx context.Context, stmt *syntax.Show) (result.Result, error) {
	if stmt.Grad != nil {
		return in.execShowGrad(ctx, stmt.Grad)
	}
	return &result.Text{Statement: "show", Body: in.session.Describe(ctx)}, nil
}

// execShowGrad prints the gradient in a variable, or in each variable of a player.
func (in *Interpreter) execShowGrad(ctx context.Context, name *syntax.Name) (result.Result, error) {
	model, _, err := in.session.Game(ctx)
	if err != nil {
		return nil, err
	}
	g := model.Game
	parts, err := differentiable(g, name)
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, e := range in.session.Defs.Entries() {
		taken[e.Name] = true
	}
	options := formula.Options{Params: model.Env, Claimed: taken}
	signed := g.SignedPrices()
	for _, let := range model.Lets {
		options.Lets = append(options.Lets, formula.Let{Name: let.Name, Value: ir.Array{Axes: let.Value.Axes, Body: signed(let.Value.Body)}})
	}
	var lines []string
	for _, part := range parts {
		options.ByEntry = part.Player.Member != nil && !part.Ragged
		gradient := formula.Let{Name: "grad_" + part.Var.Name, Value: part.Array(signed(g.Gradient(part.Player, part.Variable)))}
		more, err := formula.Print(ctx, g.Graph, gradient, options)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	return &result.Text{Statement: "show", Body: strings.Join(lines, "\n")}, nil
}

// differentiable returns the variable of that name, or all those of the player.
func differentiable(g *game.Game, name *syntax.Name) ([]game.Part, error) {
	var known []string
	parts := slices.DeleteFunc(g.Parts(), func(p game.Part) bool {
		if p.Player.Role == game.Learning {
			known = append(known, p.Var.Name)
		}
		return p.Var.Name != name.Name && p.Player.Name != name.Name
	})
	switch {
	case len(parts) == 0:
		err := result.Errorf(name.Pos(), "%s is not a player's variable", name.Name)
		err.Hint = spell.Hint(name.Name, known, "")
		return nil, err
	case parts[0].Player.Role == game.Multiplier:
		return nil, result.Errorf(name.Pos(), "%s is a price, not a player's variable", name.Name)
	case parts[0].Player.Loss == nil:
		return nil, result.Errorf(name.Pos(), "%s has no loss, and so no gradient", name.Name)
	}
	return parts, nil
}
