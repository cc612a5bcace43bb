package play

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/numeric"
)

// Sample is something of the action of one round. Its X must not be changed.
type Sample struct {
	Round int
	X     []float64
}

// Samples returns between 1,024 and 2,048 rounds spread over the run, or all of
// a shorter one, with the Watched entries of each action. Their spacing is
// jittered, so that no cycle hides between them. Which rounds they are depends
// only on the length of the run, though one that was cut short may have fewer.
func (r *Run) Samples() []Sample { return r.taken(detail) }

// Snapshots returns the whole action in the last few rounds that are powers of two.
// They hold only until the run advances.
func (r *Run) Snapshots() []Sample { return r.taken(snapshots) }

// Peaks returns rounds spread over the run, each with one number: the largest
// size of any entry of its action. If all sets are bounded, it may overlook the
// entries that are not Watched.
func (r *Run) Peaks() []Sample {
	if len(r.series) > peaks {
		return r.taken(peaks)
	}
	var all []Sample
	for _, s := range r.Samples() {
		all = append(all, Sample{s.Round, []float64{numeric.Peak(s.X)}})
	}
	return all
}

// Watched returns the places, in the joint action, of the entries that Samples
// holds: all of them, unless the game is large.
func (r *Run) Watched() []int {
	var places []int
	for _, w := range watched(r.regions, len(r.last)) {
		places = append(places, r.regions[w.region].Offset+w.entry)
	}
	return places
}

func (r *Run) taken(which int) []Sample {
	if r.replay {
		return nil
	}
	all := r.series[which].samples
	return slices.DeleteFunc(slices.Clone(all), func(s Sample) bool { return s.Round > r.rounds })
}

// The places of the series in a stepper.
const (
	detail = iota
	snapshots
	peaks // only if detail could miss an entry that grows without bound
)

// smallGame is the longest joint action that is sampled whole.
const smallGame = 256

// series takes samples at rounds that depend on a scale: the number of bits in
// the length of the run. The rounds of each scale are among those of the one
// before, so a series is thinned as its run grows.
type series struct {
	after func(round, scale int) int                  // the next round to sample
	read  func(s *stepper, spare []float64) []float64 // may overwrite a sample that is to go
	most  int                                         // the oldest samples go, beyond that many; 0 means that thinning alone bounds them

	scale, due int
	samples    []Sample
}

// newSeries returns the series of a run, or of a batch with that first row.
func newSeries(row Row, unbounded bool) []*series {
	const mostSnapshots = 4
	dim := len(row.Instance.Start)
	room := row.Limits.WithDefaults().HistoryBytes / 8 / (8 * max(1, dim))
	all := []*series{
		detail:    {after: jittered(11, 0), read: readAll},
		snapshots: {after: powerOfTwo, read: readAll, most: max(1, min(mostSnapshots, room))},
	}
	if dim <= smallGame {
		return all
	}
	all[detail].read = readSome(watched(row.Instance.Regions, dim))
	if unbounded {
		all = append(all, &series{after: jittered(6, 4), read: readPeaks})
	}
	return all
}

func bounded(row Row) bool {
	return !slices.ContainsFunc(row.Instance.Regions, func(r game.Region) bool { return !r.Bounded() })
}

// aim thins the series for a run that is to end at that round. It looks only so
// far ahead, since the run may be cut short.
func (s *stepper) aim(end int) {
	const lookahead = 16
	scale := bits.Len(uint(min(end, lookahead*max(s.rounds, lookahead)) - 1))
	for _, series := range s.series {
		if scale <= series.scale && series.due > 0 {
			continue
		}
		series.scale, series.due = scale, series.after(max(s.rounds, series.due-1), scale)
		if series.most == 0 {
			series.samples = slices.DeleteFunc(series.samples, func(old Sample) bool {
				return series.after(old.Round-1, scale) != old.Round
			})
		}
	}
}

// visit takes a sample if one is due in the round about to be played, and returns
// the round of the next.
func (r *series) visit(s *stepper, round int) int {
	if round < r.due {
		return r.due
	}
	var spare []float64
	if r.most > 0 && len(r.samples) == r.most {
		spare = r.samples[0].X
	}
	sample, wait := Sample{round, r.read(s, spare)}, 0
	if n := len(r.samples); n > 0 && s.program.rows > 1 && spare == nil && still(r.samples[n-1].X, sample.X) {
		// A batch's samples cost several rounds each, and tell nothing once
		// every row has settled.
		wait = min(2*(round-r.samples[n-1].Round), round/16)
	}
	r.samples, r.due = append(r.samples, sample), r.after(round+wait, r.scale)
	if r.most > 0 && len(r.samples) > r.most {
		r.samples = slices.Delete(r.samples, 0, 1)
	}
	return r.due
}

// still reports whether two samples differ by far less than a verdict can notice.
func still(a, b []float64) bool {
	const negligible = 1e-12
	return floats.EqualApprox(a, b, negligible)
}

// jittered returns a schedule with one round in each of at most 2^count equal
// windows, which are at least 2^finest rounds long. A window takes the round of
// one of its halves, chosen by a hash.
func jittered(count, finest int) func(round, scale int) int {
	return func(round, scale int) int {
		level := max(finest, scale-count)
		for window := round >> level; ; window++ {
			chosen := window
			for l := level; l > 0; l-- {
				hash := uint64(chosen<<6|l) * 0x9e3779b97f4a7c15
				chosen = 2*chosen + int((hash^hash>>29)*0xbf58476d1ce4e5b9>>63)
			}
			if chosen >= round {
				return chosen + 1
			}
		}
	}
}

// powerOfTwo is the schedule of the powers of two, less the early ones.
func powerOfTwo(round, scale int) int { return 1 << max(bits.Len(uint(round)), scale-4) }

func readAll(s *stepper, spare []float64) []float64 {
	if spare == nil {
		spare = make([]float64, len(s.last))
	}
	return s.pending(spare)
}

func readSome(places []place) func(*stepper, []float64) []float64 {
	return func(s *stepper, _ []float64) []float64 {
		rows := s.program.rows
		into := make([]float64, 0, len(places)*rows)
		for _, p := range places {
			v := s.program.of(s.regions[p.region].Var)
			for row := range rows {
				into = append(into, s.machine.Entry(v, p.entry*rows+row))
			}
		}
		return into
	}
}

func readPeaks(s *stepper, _ []float64) []float64 {
	rows := s.program.rows
	into := make([]float64, rows)
	for _, r := range s.regions {
		for entries := s.read(r.Var); len(entries) > 0; entries = entries[rows:] {
			for row, v := range entries[:rows] {
				if size := math.Abs(v); size > into[row] {
					into[row] = size
				}
			}
		}
	}
	return into
}

// place is one entry of one variable.
type place struct{ region, entry int }

// watched returns every entry of a small game, and of a large one a few, spread
// over its variables and through each.
func watched(regions []game.Region, dim int) []place {
	const few = 64
	var places []place
	step, each := 1, dim
	if dim > smallGame {
		step, each = (len(regions)+few-1)/few, max(1, few/len(regions))
	}
	for k := 0; k < len(regions); k += step {
		size := regions[k].Var.Size()
		count := min(size, each)
		for j := range count {
			// The second term keeps a stride from picking one column of a family.
			places = append(places, place{k, j*size/count + j%(size/count)})
		}
	}
	return places
}
