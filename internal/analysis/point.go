package analysis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/search"
)

// Point is one joint action under judgement. It remembers what it has computed.
type Point struct {
	*Judge
	round     int
	x         []float64 // packed, as are all its vectors
	v         []float64 // the gradients
	near      *ranges   // of the gradients within the tolerance
	replies   map[*seat]*search.Minimum
	situation *situation
	ruling    *ruling
	// underflowed records that the ruling found a gradient too small for a float.
	underflowed bool
}

// At returns the joint action x in that round. It must not change while the
// point is in use.
func (j *Judge) At(x []float64, round int) *Point {
	return &Point{Judge: j, round: max(round, 1), x: j.packed(x)}
}

// forget frees the point's vectors for other uses. It will compute again
// whatever it is asked.
func (p *Point) forget() {
	p.pool.Put(p.v)
	p.release(p.near)
	if p.situation != nil {
		p.discard(p.situation.x)
	}
	for _, reply := range p.replies {
		if reply != nil {
			reply.Release(&p.pool)
		}
	}
	p.v, p.near, p.replies, p.situation, p.ruling = nil, nil, nil, nil, nil
}

// prepare computes the gradients.
func (p *Point) prepare(ctx context.Context) error {
	if p.v != nil {
		return nil
	}
	v := p.pool.Get(len(p.x))
	if err := p.gradients(ctx, p.x, p.round, v); err != nil {
		return err
	}
	p.v = v
	return nil
}

// Residual returns |x − Π(x − V(x))|, the length of one projected gradient step.
func (p *Point) Residual(ctx context.Context) (float64, error) {
	if err := p.prepare(ctx); err != nil {
		return 0, err
	}
	step := floats.SubTo(p.pool.Get(len(p.x)), p.x, p.v)
	defer p.pool.Put(step)
	for _, s := range p.seats {
		s.Project(s.of(step))
	}
	floats.Sub(step, p.x)
	return floats.Norm(step, 2), nil
}

// breaches calls visit with each price's place, and the amount by which its
// constraint is broken. A price's gradient is its constraint's slack, and pushes
// it into its set just when the constraint is broken.
func (p *Point) breaches(visit func(k int, breach float64)) {
	for _, s := range p.seats {
		if s.Role != game.Multiplier {
			continue
		}
		for b := range s.All() {
			for k, slack := range b.Of(s.of(p.v)) {
				breach := math.Abs(slack)
				if slack > 0 && b.Lo.At(k) == 0 || slack < 0 && b.Hi.At(k) == 0 {
					breach = 0
				}
				visit(s.offset+b.From+k, breach)
			}
		}
	}
}

func (j *Judge) constrained() bool {
	return slices.ContainsFunc(j.seats, func(s *seat) bool { return s.Role == game.Multiplier })
}

// Violation returns the most by which any constraint is broken.
func (p *Point) Violation(ctx context.Context) (worst float64, err error) {
	if !p.constrained() {
		return 0, nil
	}
	if err = p.prepare(ctx); err == nil {
		p.breaches(func(_ int, breach float64) { worst = max(worst, breach) })
	}
	return worst, err
}

// Gap returns what all learning players could gain by their best replies, plus
// Σ|price·slack|. It is +Inf while a constraint is broken beyond the tolerance.
func (p *Point) Gap(ctx context.Context) (float64, error) {
	if broken, err := p.broken(ctx); broken || err != nil {
		return math.Inf(1), err
	}
	total := 0.0
	for _, s := range p.seats {
		if s.Role == game.Scripted {
			continue
		}
		gaps, err := p.gaps(ctx, s)
		if err != nil {
			return 0, err
		}
		total += floats.Sum(gaps)
	}
	return total, nil
}

// broken reports whether a constraint is broken by more than the tolerance, and
// by more than a move of the actions within the tolerance could mend.
func (p *Point) broken(ctx context.Context) (broken bool, err error) {
	if worst, err := p.Violation(ctx); !(worst > p.tol) || err != nil {
		return false, err
	}
	if _, err := p.firstOrder(ctx); p.near == nil || err != nil {
		return true, err
	}
	p.breaches(func(k int, breach float64) {
		broken = broken || breach > p.tol && breach > p.near.hi[k]-p.near.lo[k]
	})
	return broken, nil
}

// PlayerGap returns what each member of a player could gain by its best reply.
// For a constraint it is |price·slack|. The player must have a loss.
func (p *Point) PlayerGap(ctx context.Context, player *game.Player) ([]float64, error) {
	gaps, err := p.gaps(ctx, p.seat(player))
	return slices.Clone(gaps), err
}

func (p *Point) gaps(ctx context.Context, s *seat) ([]float64, error) {
	if s.Role != game.Multiplier {
		reply, err := p.reply(ctx, s)
		if err != nil {
			return nil, err
		}
		return reply.Gains(), nil
	}
	if err := p.prepare(ctx); err != nil {
		return nil, err
	}
	gaps, prices, slacks := make([]float64, s.Domain.Members), s.of(p.x), s.of(p.v)
	for m := range gaps {
		from, to := s.Span(m)
		for k := from; k < to; k++ {
			gaps[m] += math.Abs(prices[k] * slacks[k])
		}
	}
	return gaps, nil
}

// BestReply returns the joint action in which each learning player has its own
// best reply to the point. A reply without bound is given as a very distant one.
func (p *Point) BestReply(ctx context.Context) ([]float64, error) {
	x := slices.Clone(p.x)
	for _, s := range p.seats {
		if s.Role == game.Learning {
			reply, err := p.reply(ctx, s)
			if err != nil {
				return nil, err
			}
			copy(s.of(x), reply.Point)
		}
	}
	return p.joint(x), nil
}

func (p *Point) reply(ctx context.Context, s *seat) (reply *search.Minimum, err error) {
	if reply = p.replies[s]; reply != nil {
		return reply, nil
	}
	if p.linear(s) {
		if err = p.prepare(ctx); err == nil {
			reply = s.Linear(s.of(p.v), s.of(p.x))
		}
	} else {
		reply, err = p.search(ctx, s)
	}
	if p.replies == nil {
		p.replies = map[*seat]*search.Minimum{}
	}
	p.replies[s] = reply
	return reply, err
}

// linear reports whether the player's gradient in the field is all there is to
// know of its loss.
func (j *Judge) linear(s *seat) bool { return s.Role == game.Learning && j.in.Game.Linear(s.Player) }

func (p *Point) search(ctx context.Context, s *seat) (*search.Minimum, error) {
	if p.situation == nil {
		here := &situation{}
		if err := p.situate(ctx, here, p.joint(p.x), p.round); err != nil {
			return nil, err
		}
		p.situation = here
	}
	o, err := p.oracleIn(ctx, s, p.situation)
	if err != nil {
		return nil, err
	}
	return search.Minimise(o.problem(ctx), s.of(p.x))
}

// oracleIn returns the player's oracle, facing that situation.
func (j *Judge) oracleIn(ctx context.Context, s *seat, facing *situation) (o *oracle, err error) {
	if s.oracle == nil {
		if s.oracle, err = j.newOracle(ctx, s, oneRound); err != nil {
			return nil, err
		}
	}
	s.oracle.face(facing)
	return s.oracle, nil
}
