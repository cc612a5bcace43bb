package data

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/internal/numeric"
)

// NormalForm is a finite game in strategic form.
type NormalForm struct {
	Title      string
	Players    []string // their labels
	Strategies []int    // how many each player has
	// Payoffs has one array for each player, of shape Strategies, in row-major
	// order: the last player's strategy changes fastest.
	Payoffs [][]float64
}

// ReadNormalForm reads a Gambit .nfg file, with either a list of payoffs or a
// list of outcomes.
func ReadNormalForm(ctx context.Context, f File) (*NormalForm, error) {
	s := newScanner(ctx, f)
	game := &NormalForm{}
	s.header(game)
	profiles := s.strategies(game)
	if s.token.kind == quoted {
		s.advance() // the comment
	}
	var payoffs []float64 // as in the file: profile by profile, player 1's strategy fastest
	if s.is("{") {
		payoffs = s.outcomeBody(profiles, len(game.Players))
	} else {
		payoffs = s.payoffBody(profiles * len(game.Players))
	}
	if s.token.kind != end {
		s.fail("%s is one entry too many for %d strategy profiles", s.token, profiles)
	}
	if s.err != nil {
		return nil, s.err
	}
	game.Payoffs = byPlayer(payoffs, game.Strategies)
	return game, nil
}

func (s *scanner) header(game *NormalForm) {
	if s.is("EFG") {
		s.fail("this is an extensive-form game; export it from Gambit in strategic form")
	}
	s.expect("NFG")
	s.expect("1")
	if !s.accept("D") {
		s.expect("R")
	}
	game.Title = s.label("the title in quotes")
	s.expect("{")
	for s.err == nil && (len(game.Players) == 0 || !s.accept("}")) {
		game.Players = append(game.Players, s.label("a player's name in quotes"))
	}
}

// strategies reads a count or a list of labels for each player, and returns the
// number of profiles.
func (s *scanner) strategies(game *NormalForm) int {
	s.expect("{")
	profiles := 1
	for player := range game.Players {
		n := 0
		if s.accept("{") {
			for ; s.err == nil && (n == 0 || !s.accept("}")); n++ {
				s.label("a strategy's name in quotes")
			}
		} else {
			n = s.whole("the number of strategies of player "+strconv.Itoa(player+1), 1, math.MaxInt)
		}
		if s.err == nil && n > s.file.MaxElements/len(game.Players)/profiles {
			s.stop(s.file.tooManyElements())
		}
		if s.err != nil {
			return 0
		}
		game.Strategies = append(game.Strategies, n)
		profiles *= n
	}
	s.expect("}")
	return profiles
}

func (s *scanner) payoffBody(count int) []float64 {
	var payoffs []float64
	for s.err == nil && len(payoffs) < count {
		if s.token.kind == end {
			s.fail("the file ends after %d of %d payoffs", len(payoffs), count)
		}
		payoffs = append(payoffs, s.payoff())
	}
	return payoffs
}

func (s *scanner) outcomeBody(profiles, players int) []float64 {
	outcomes := make([]float64, players) // outcome 0 pays nothing
	s.expect("{")
	for s.accept("{") {
		s.label("an outcome's name in quotes")
		for range players {
			outcomes = append(outcomes, s.payoff())
			s.accept(",")
		}
		s.expect("}")
		if len(outcomes)-players > s.file.MaxElements {
			s.stop(s.file.tooManyElements())
		}
	}
	s.expect("}")
	var payoffs []float64
	for k := 0; s.err == nil && k < profiles; k++ {
		if s.token.kind == end {
			s.fail("the file ends after the outcomes of %d of %d strategy profiles", k, profiles)
		}
		at := players * s.whole("the number of an outcome", 0, len(outcomes)/players-1)
		payoffs = append(payoffs, outcomes[at:at+players]...)
	}
	return payoffs
}

// payoff reads a decimal or a fraction.
func (s *scanner) payoff() float64 {
	top, bottom, isFraction := strings.Cut(s.token.text, "/")
	v, ok := parseNumber(top, false)
	if isFraction {
		divisor, valid := parseNumber(bottom, false)
		v, ok = v/divisor, ok && valid && !math.IsInf(divisor, 0)
	}
	if s.token.kind != bare || !ok || !numeric.Finite(v) {
		s.fail("expected a payoff such as 2, -0.5 or 1/3, but found %s", s.token)
	}
	s.advance()
	return v
}

// whole reads a whole number from lo to hi. It returns lo after a fault.
func (s *scanner) whole(what string, lo, hi int) int {
	n, err := strconv.Atoi(s.token.text)
	switch {
	case s.token.kind != bare || err != nil || n < lo:
		s.fail("expected %s, but found %s", what, s.token)
	case n > hi:
		s.fail("%s is %d, but the last is %d", what, n, hi)
	default:
		s.advance()
		return n
	}
	return lo
}

// byPlayer splits the file's payoffs by player, and reverses the order of axes.
func byPlayer(payoffs []float64, strategies []int) [][]float64 {
	players := len(strategies)
	profiles := len(payoffs) / players
	arrays := make([][]float64, players)
	for p := range arrays {
		arrays[p] = make([]float64, profiles)
	}
	for k := range profiles {
		at, rest := 0, k
		for _, n := range strategies {
			at, rest = at*n+rest%n, rest/n
		}
		for p := range arrays {
			arrays[p][at] = payoffs[k*players+p]
		}
	}
	return arrays
}
