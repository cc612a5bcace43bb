package data

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gamesh/gamesh/result"
)

const (
	payoffGame  = `NFG 1 R "A \"small\" game" { "Zoë" "Ann" } { 2 3 } 1 -1  0 0  1/2 .25  1e1 -3/4  0 0  1 -1`
	outcomeGame = `NFG 1 D "A \"small\" game" {"Zoë""Ann"}
{ { "up" "up" } { "" "}" "c" } }
"a comment
of two lines"
{ { "" 1, -1 } { "half" 1/2 .25 } { "" 1e1,-3/4 } }
1 0 2 3 0 1
`
)

func TestNormalForm(t *testing.T) {
	want := &NormalForm{
		Title: `A "small" game`, Players: []string{"Zoë", "Ann"}, Strategies: []int{2, 3},
		Payoffs: [][]float64{{1, 0.5, 0, 0, 10, 1}, {-1, 0.25, 0, 0, -0.75, -1}},
	}
	for _, text := range []string{payoffGame, outcomeGame, utf16(strings.ReplaceAll(outcomeGame, "\n", "\r\n"))} {
		got, err := ReadNormalForm(context.Background(), file(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestThreePlayersAreRowMajor(t *testing.T) {
	// Player 1 is paid the digits of the profile.
	got, err := ReadNormalForm(context.Background(), file(`NFG 1 R "" {"" "" ""} {2 1 3}
		111 0 0  211 0 0  112 0 0  212 0 0  113 0 0  213 0 0`))
	if err != nil || !slices.Equal(got.Payoffs[0], []float64{111, 112, 113, 211, 212, 213}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestNormalFormFaults(t *testing.T) {
	const head = "NFG 1 R \"\" {\"a\" \"b\"}\n"
	for text, want := range map[string]string{
		"":                                 `line 1: expected "NFG"`,
		`EFG 2 R "tree"`:                   "extensive-form",
		"NFG 1 R \"title\n\n":              "line 1: the quote",
		`NFG 1 R "" {} {}`:                 "a player's name",
		head + "{1}":                       "strategies of player 2",
		head + "{1 0}":                     "strategies of player 2",
		head + "{1 1 1}":                   `expected "}"`,
		head + "{1 2}\n1 2 3\n":            "line 3: the file ends after 3 of 4 payoffs",
		head + "{1 1}\n1 2\n3":             "line 4: \"3\" is one entry too many",
		head + "{1 1} 1/0 2":               "expected a payoff",
		head + "{1 1} inf 2":               "expected a payoff",
		head + "{1 1} 1,5 2":               "expected a payoff",
		head + `{1 1} {{"" 1}} 1`:          "expected a payoff",
		head + `{1 1} {{"" 1 2}} 2`:        "is 2, but the last is 1",
		head + `{1 2} {{"" 1 2}} 1`:        "1 of 2 strategy profiles",
		head + "{4294967296 4294967296} 1": "limit",
	} {
		_, err := ReadNormalForm(context.Background(), file(text))
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, result.ErrLimit) != (want == "limit") {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

// FuzzNormalForm checks that any text gives a well-formed game or a clean error.
func FuzzNormalForm(f *testing.F) {
	f.Add(payoffGame)
	f.Add(outcomeGame)
	f.Fuzz(func(t *testing.T, text string) {
		game, err := ReadNormalForm(context.Background(), file(text))
		if err != nil {
			checkFault(t, err)
			return
		}
		profiles := 1
		for _, n := range game.Strategies {
			profiles *= n
		}
		if profiles < 1 || len(game.Players) == 0 || len(game.Strategies) != len(game.Players) || len(game.Payoffs) != len(game.Players) {
			t.Fatalf("malformed game %+v", game)
		}
		for _, payoffs := range game.Payoffs {
			if len(payoffs) != profiles || slices.ContainsFunc(payoffs, func(v float64) bool { return math.IsNaN(v - v) }) {
				t.Fatalf("malformed payoffs %v", payoffs)
			}
		}
	})
}
