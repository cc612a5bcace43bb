package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/ir"
	"github.com/gamesh/gamesh/learners"
	"github.com/gamesh/gamesh/result"
)

// mostRounds is the longest continuation that is worth suggesting.
const mostRounds = 1e9

// adviser says why a run ended as it did, as far as the evidence goes, and what
// to try. Each of its reasons gives a sentence or two, or nothing if it does not apply.
type adviser struct {
	*Stats
	*result.Run
}

func (s *Stats) advise(ctx context.Context, r *result.Run) ([]string, error) {
	if r.Status == result.Unfinished && math.IsInf(r.Gap, 1) {
		if err := s.Average().prepare(ctx); err != nil { // for noMinimum
			return nil, err
		}
	}
	a := adviser{s, r}
	// The first reason that applies is given.
	reasons := map[result.Status][]func() string{
		result.Converged:  {a.startedThere, a.unboundedGap},
		result.Stationary: {a.localMinimum},
		result.Unfinished: {
			a.underflow, a.varies, a.noise, a.noMinimum, a.nearlyThere, a.kink, a.plainLearner, a.shortSteps, a.moreRounds,
			a.tooEarly, a.longSteps, a.slowToShrink, a.noProgress,
		},
		result.Cycling:  {a.varies, a.kink, a.plainLearner, a.longSteps, a.slowToShrink, a.unstable},
		result.Diverged: {a.plainLearner, a.longSteps, a.runsAway},
	}[r.Status]
	var advice []string
	for _, reason := range reasons {
		if sentence := reason(); sentence != "" {
			advice = append(advice, sentence)
			break
		}
	}
	return slices.DeleteFunc(append(advice, a.averageIsBetter(), a.inexactRegret()), func(s string) bool { return s == "" }), nil
}

func (a adviser) neverMoved() bool {
	start := a.judge.packed(a.run.Instance.Start)
	return a.Last().within(start, a.Tol) && a.Average().within(start, a.Tol)
}

func (a adviser) startedThere() string {
	if !a.neverMoved() {
		return ""
	}
	return "The start is already an equilibrium, so nothing was learnt. Use `start` to begin elsewhere."
}

func (a adviser) unboundedGap() string {
	if !math.IsInf(a.Gap, 1) {
		return ""
	}
	return "The gap is inf only because, on an unbounded set, the slightest slope gains without limit."
}

func (a adviser) underflow() string {
	if !a.Last().underflowed {
		return ""
	}
	return "A gradient here is too small for a float, so play cannot move. Try another `start`, a tighter set" + a.orSolve()
}

func (a adviser) localMinimum() string {
	if a.neverMoved() {
		return "No gradient leads away from the start, so play never left it. Try another `start`" + a.orSolve()
	}
	return "Learners follow gradients, and cannot see a distant reply. Try another `start`" + a.orSolve()
}

// orSolve ends a list of things to try.
func (a adviser) orSolve() string {
	if a.run.Instance.Game.Varies() {
		return "."
	}
	return ", or `solve`."
}

func (a adviser) varies() string {
	if !a.run.Instance.Game.Varies() {
		return ""
	}
	return "The game changes every round, and the status is of the last one alone. Regret is the better measure."
}

func (a adviser) noise() string {
	if a.run.Noise == 0 {
		return ""
	}
	return "Noise keeps the last action moving. Try more rounds, a looser `tol`, or `solve`."
}

// noMinimum finds a player who is running off along an endless descent. Play
// that circles has no such steady gradient: there, the average's is far smaller.
func (a adviser) noMinimum() string {
	const alike = 0.3
	last, average := a.Last(), a.Average()
	for _, s := range a.judge.seats {
		if last.replies[s] == nil || s.Role != game.Learning || a.trend() < 0 && a.Rate.Law == result.Geometric {
			continue
		}
		for m, gain := range last.replies[s].Gains() {
			from, to := s.Span(m)
			for k := s.offset + from; k < s.offset+to && math.IsInf(gain, 1); k++ {
				outward := last.x[k]*last.v[k] < 0 && math.Abs(last.x[k]) > math.Abs(average.x[k])
				if ratio := average.v[k] / last.v[k]; outward && alike < ratio && ratio < 1/alike {
					return fmt.Sprintf("The loss of %s falls without limit, so there may be no equilibrium. Try a tighter set.", s.MemberName(m))
				}
			}
		}
	}
	return ""
}

// trend returns the slope of the residual's logarithm in the last round.
func (a adviser) trend() float64 {
	switch a.Rate.Law {
	case result.Geometric:
		return math.Log(a.Rate.Value)
	case result.Power:
		return a.Rate.Value / float64(a.Rounds)
	}
	return 0
}

// roundsNeeded estimates how many more rounds would bring the point within the
// tolerance. It is +Inf unless the residual is falling.
func (a adviser) roundsNeeded() float64 {
	if a.trend() >= 0 {
		return math.Inf(1)
	}
	shortfall := math.Log(a.Last().shortfall())
	if a.Rate.Law == result.Geometric {
		return shortfall / -a.trend()
	}
	return float64(a.Rounds) * math.Expm1(shortfall/-a.Rate.Value)
}

// nearlyThere gives the rounds needed if they are too few to be worth any tuning.
func (a adviser) nearlyThere() string { return a.continueFor(max(1e4, 10*float64(a.Rounds))) }

func (a adviser) moreRounds() string {
	if a.trend() >= 0 {
		return ""
	}
	if sentence := a.continueFor(mostRounds); sentence != "" {
		return sentence
	}
	return "The residual is falling, but at this rate would need over 1e9 rounds. Try a looser `tol`, or `solve`."
}

func (a adviser) continueFor(most float64) string {
	const margin = 1.1
	needed := a.roundsNeeded()
	if needed > most {
		return ""
	}
	rounds := roundUp(margin*needed + 1)
	return fmt.Sprintf("At this rate it needs about %s more rounds. Try `continue %[1]s`, or `solve`.", rounds)
}

// roundUp spells a count, raised to two significant digits.
func roundUp(n float64) string {
	unit := math.Pow(10, max(0, math.Floor(math.Log10(n))-1))
	return spell(math.Ceil(n/unit)*unit, 2)
}

// spell writes a number to suggest: to that many digits, and from 1 to 1e6 with no exponent.
func spell(x float64, digits int) string {
	text := wording.Rounded(x, digits)
	if rounded, _ := strconv.ParseFloat(text, 64); 1 <= rounded && rounded < 1e6 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return text
}

// swings reports whether play goes to and fro without closing in.
func (a adviser) swings() bool {
	const fewestCrossings = 3
	samples := a.run.Samples()
	for k := range a.run.Watched() {
		if crossings(samples[len(samples)/2:], k) >= fewestCrossings {
			return a.roundsNeeded() > mostRounds
		}
	}
	return false
}

func (a adviser) kink() string {
	k := slices.IndexFunc(a.judge.seats, func(s *seat) bool { return s.oracle != nil && s.oracle.kinked })
	if k < 0 || !a.swings() {
		return ""
	}
	return fmt.Sprintf("The loss of %s has kinks, which learners hop across and seldom land on: go by the gap, not the residual. "+
		"Try a smooth loss, such as with softplus or logsumexp.", a.judge.seats[k].Name)
}

func (a adviser) tooEarly() string {
	const enough = 200
	if a.Rounds >= enough {
		return ""
	}
	return "It is too early to see a trend. Try `run until converged`, or `solve`."
}

// firstChoice returns the first learning player with a learner that passes the test.
func (a adviser) firstChoice(test func(learners.Choice) bool) (player string, choice learners.Choice) {
	for _, s := range a.judge.seats {
		choices := a.run.Plan.Choices(s.Player)
		if k := slices.IndexFunc(choices, test); k >= 0 && s.Role == game.Learning {
			return s.Name, choices[k]
		}
	}
	return "", choice
}

func (a adviser) plainLearner() string {
	player, c := a.firstChoice(func(c learners.Choice) bool { return c.Circles })
	alone := len(a.judge.seats) == 1 && a.judge.seats[0].Member == nil
	if player == "" || alone || a.Run.Status != result.Diverged && !a.swings() {
		return ""
	}
	return fmt.Sprintf("%s is not optimistic, and may circle or spiral out. Try `learn all with optda`%s", c.Label, a.orSolve())
}

func (a adviser) longSteps() string {
	player, c := a.firstChoice(func(c learners.Choice) bool { return c.Eta != nil })
	if player == "" {
		return ""
	}
	smaller := "a smaller eta"
	if c.Eta.Op == ir.OpConst {
		smaller = "eta = " + spell(c.Eta.Value/2, 2)
	}
	return fmt.Sprintf("The steps of %s may be too long. Try %s, no eta (the adaptive rule)%s", player, smaller, a.orSolve())
}

func (a adviser) unstable() string {
	return "Learning need not settle unless the game is monotone, which `check` tests. Try `solve`."
}

func (a adviser) noProgress() string {
	return "The residual is not falling. Try more rounds, or `solve`. `check` says if learning should work."
}

func (a adviser) runsAway() string {
	return "There may be no equilibrium, or none that learning can reach. Try a tighter set" + a.orSolve()
}

func (a adviser) averageIsBetter() string {
	const better = 0.1
	unsettled := a.Run.Status == result.Cycling || a.Run.Status == result.Unfinished && a.trend() >= 0
	if !unsettled || !(a.AverageGap < better*a.Gap) || a.run.Instance.Game.Varies() {
		return ""
	}
	return fmt.Sprintf("The average action is much nearer an equilibrium than the last: see `avg(%s)`.", a.Players[0].Last[0].Name)
}

// inexactRegret speaks up if all that is known of a regret is of no use.
func (a adviser) inexactRegret() string {
	const remedy = " `set regret = \"exact\"` computes it."
	for _, p := range a.Players {
		switch {
		case a.mode == RegretExact || a.run.Stopped():
		case p.RegretKind == result.RegretUnknown:
			return "The regret of " + p.Name + " has no cheap bound: its loss is not proved convex." + remedy
		case p.RegretKind == result.RegretBound && slices.Contains(p.Regret.Data, math.Inf(1)):
			return "The regret of " + p.Name + " has no cheap bound: its set is unbounded." + remedy
		}
	}
	return ""
}
