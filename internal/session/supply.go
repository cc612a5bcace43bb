package session

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/lower"
	"github.com/gamesh/gamesh/result"
)

// supply returns what a formula needs of the results. The data must not be changed.
func (s *Session) supply(ctx context.Context, need lower.Need) (result.Value, error) {
	supplier := suppliers[need.Kind]
	switch text := need.At.Text(); {
	case supplier.from != theGame && s.stale != "":
		return result.Value{}, result.Errorf(result.Position{}, "%s has no value now: the results were discarded when %s", text, s.stale).
			Hintf("run or solve again, or go back to the start with start; keep x0 = x saves a value across a change")
	case supplier.from == theRun && s.run == nil:
		return result.Value{}, result.Errorf(result.Position{}, "%s describes a run, and there has been none of this game", text).
			Hintf("first write: run")
	case supplier.from == theLatest && s.run == nil && s.solved == nil:
		return result.Value{}, result.Errorf(result.Position{}, "%s describes a run or a solve, and there has been none of this game", text).
			Hintf("first write: run")
	}
	v, err := supplier.get(s, ctx, need.Name)
	v.Shape = need.Var.Shape
	return v, err
}

// source is what must exist for a need to be met.
type source uint8

const (
	theGame source = iota
	thePoint
	theRun
	theLatest // run or solve
)

var suppliers = map[lower.NeedKind]struct {
	from source
	get  func(s *Session, ctx context.Context, name string) (result.Value, error)
}{
	lower.NeedNash:      {theGame, (*Session).nashOf},
	lower.NeedRound:     {theGame, (*Session).roundOf},
	lower.NeedAction:    {thePoint, (*Session).action},
	lower.NeedPrevious:  {thePoint, (*Session).previous},
	lower.NeedGap:       {thePoint, (*Session).gap},
	lower.NeedResidual:  {thePoint, (*Session).residual},
	lower.NeedViolation: {thePoint, (*Session).violation},
	lower.NeedDist:      {thePoint, (*Session).dist},
	lower.NeedAverage:   {theRun, (*Session).average},
	lower.NeedAvgGap:    {theRun, (*Session).averageGap},
	lower.NeedRegret:    {theRun, (*Session).regret},
	lower.NeedEta:       {theRun, (*Session).eta},
	lower.NeedRounds:    {theLatest, (*Session).rounds},
	lower.NeedStatus:    {theLatest, (*Session).status},
}

// inRun reports whether the current point is the last run's.
func (s *Session) inRun() bool { return s.moved && s.solved == nil }

// Point returns the current joint action, which must not be changed.
func (s *Session) Point(ctx context.Context) ([]float64, error) {
	switch {
	case s.inRun():
		return s.run.last(), nil
	case s.moved:
		return s.solved.x, nil
	}
	_, instance, err := s.Game(ctx)
	if err != nil {
		return nil, err
	}
	return instance.Start, nil
}

// judged returns the current point, ready to be measured.
func (s *Session) judged(ctx context.Context) (*analysis.Point, error) {
	if s.inRun() {
		return s.stats().Last(), nil
	}
	if s.moved && s.solved.judged != nil {
		return s.solved.judged, nil
	}
	x, err := s.Point(ctx)
	if err != nil {
		return nil, err
	}
	point := analysis.NewJudge(s.instance, s.Settings.Tol).At(x, 1)
	if s.moved {
		s.solved.judged = point
	}
	return point, nil
}

// part returns one name's entries of a joint vector.
func (s *Session) part(joint []float64, name string) result.Value {
	for _, r := range s.instance.Regions {
		if r.Var.Name == name && r.Player.Role != game.Multiplier {
			return result.Value{Data: r.Of(joint)}
		}
	}
	named := s.instance.Game.Named(joint) // a price may be the difference of two variables
	k := slices.IndexFunc(named, func(n game.Named) bool { return n.Name == name })
	return result.Value{Data: named[k].Data}
}

func (s *Session) player(name string) *game.Player {
	players := s.instance.Game.Players
	return players[slices.IndexFunc(players, func(p *game.Player) bool { return p.Name == name })]
}

func (s *Session) roundOf(context.Context, string) (result.Value, error) {
	if s.inRun() {
		return result.Scalar(float64(max(s.run.Rounds(), 1))), nil
	}
	return result.Scalar(1), nil
}

func (s *Session) action(ctx context.Context, name string) (result.Value, error) {
	if !s.moved {
		return s.Defs.Start(ctx, name)
	}
	x, err := s.Point(ctx)
	return s.part(x, name), err
}

// previous replays the run, which keeps no action but its last.
func (s *Session) previous(ctx context.Context, name string) (result.Value, error) {
	if !s.inRun() {
		return s.action(ctx, name)
	}
	if s.run.Rounds() <= 1 {
		return s.part(s.run.Instance.Start, name), nil
	}
	if s.run.before == nil {
		var err error
		if s.run.before, err = s.run.Rewind(ctx); err != nil {
			return result.Value{}, err
		}
	}
	before := s.run.before
	if err := before.Advance(ctx, s.run.Rounds()-1-before.Rounds()); err != nil {
		s.run.before = nil
		return result.Value{}, err
	}
	return s.part(before.Last(), name), nil
}

func (s *Session) nashOf(ctx context.Context, name string) (result.Value, error) {
	x, err := s.equilibrium(ctx)
	if err != nil {
		return result.Value{}, err
	}
	return s.part(x, name), nil
}

// dist is the distance between the players' actions, leaving prices aside.
func (s *Session) dist(ctx context.Context, _ string) (result.Value, error) {
	nash, err := s.equilibrium(ctx)
	if err != nil {
		return result.Value{}, err
	}
	x, err := s.Point(ctx)
	if err != nil {
		return result.Value{}, err
	}
	distance := 0.0
	for _, r := range s.instance.Regions {
		if r.Player.Role != game.Multiplier {
			distance = math.Hypot(distance, floats.Distance(r.Of(x), r.Of(nash), 2))
		}
	}
	return result.Scalar(distance), nil
}

// measure returns one of the current point's distances from an equilibrium.
func (s *Session) measure(ctx context.Context, of func(*analysis.Point, context.Context) (float64, error)) (result.Value, error) {
	if s.inRun() && s.run.Overflowed() {
		return result.Scalar(math.Inf(1)), nil
	}
	point, err := s.judged(ctx)
	if err != nil {
		return result.Value{}, err
	}
	x, err := of(point, ctx)
	return result.Scalar(x), err
}

func (s *Session) residual(ctx context.Context, _ string) (result.Value, error) {
	return s.measure(ctx, (*analysis.Point).Residual)
}

func (s *Session) violation(ctx context.Context, _ string) (result.Value, error) {
	point, err := s.judged(ctx)
	if err != nil {
		return result.Value{}, err
	}
	worst, err := point.Violation(ctx)
	return result.Scalar(worst), err
}

func (s *Session) gap(ctx context.Context, name string) (result.Value, error) {
	if name == "" {
		return s.measure(ctx, (*analysis.Point).Gap)
	}
	point, err := s.judged(ctx)
	if err != nil {
		return result.Value{}, err
	}
	player := s.player(name)
	if player.Role != game.Multiplier && player.Loss == nil {
		return result.Value{}, fmt.Errorf("%s has no loss, and so no gap", name)
	}
	gaps, err := point.PlayerGap(ctx, player)
	return result.Value{Data: gaps}, err
}

func (s *Session) average(_ context.Context, name string) (result.Value, error) {
	return s.part(s.run.average(), name), nil
}

func (s *Session) averageGap(ctx context.Context, _ string) (result.Value, error) {
	if s.run.Overflowed() {
		return result.Scalar(math.Inf(1)), nil
	}
	gap, err := s.stats().Average().Gap(ctx)
	return result.Scalar(gap), err
}

func (s *Session) regret(ctx context.Context, name string) (result.Value, error) {
	player := s.player(name)
	v, kind, err := s.stats().Regret(ctx, player)
	switch nowhere := (result.Position{}); {
	case err != nil:
	case kind == result.RegretNone && player.Loss == nil:
		err = result.Errorf(nowhere, "%s has no loss, and so no regret", name)
	case kind == result.RegretNone || kind == result.RegretUnknown && !s.run.Regret:
		err = result.Errorf(nowhere, "regret was off during the last run").Hintf(`write set regret = "auto" and run again`)
	case kind == result.RegretUnknown && !s.run.Stopped() && s.run.options.Regret != analysis.RegretExact:
		err = result.Errorf(nowhere, "the regret of %s is not known: its loss is not proved convex, so there is no cheap bound", name).
			Hintf(`set regret = "exact" searches the whole history for it`)
	}
	return v, err
}

func (s *Session) eta(ctx context.Context, name string) (result.Value, error) {
	player := s.player(name)
	steps, err := s.run.Eta(ctx, player)
	if steps == nil && err == nil {
		err = fmt.Errorf("%s has no step size: it is %s", name, s.run.Plan.Label(player))
	}
	return result.Value{Data: steps}, err
}

// rounds is 0 after a solve, which plays none.
func (s *Session) rounds(context.Context, string) (result.Value, error) {
	if s.solved != nil {
		return result.Scalar(0), nil
	}
	return result.Scalar(float64(s.run.Rounds())), nil
}

func (s *Session) status(ctx context.Context, _ string) (result.Value, error) {
	status, err := s.Status(ctx)
	return result.Value{Data: []float64{float64(status)}, Type: result.StatusCode}, err
}

// Status returns the verdict of the last run or solve, which must exist.
func (s *Session) Status(ctx context.Context) (result.Status, error) {
	if s.solved != nil {
		return s.solved.Status, nil
	}
	return s.stats().Status(ctx)
}
