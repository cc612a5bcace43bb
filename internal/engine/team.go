package engine

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/plan"
	"golang.org/x/sys/cpu"
)

// team runs a stage's chunks on several cores.
//
// Each member has a share of the chunks, the same in every stage, so that its
// data stays in its core's cache. The caller then takes over from those who lag,
// so a helper that gets no processor delays nobody. Helpers spin between stages,
// which come microseconds apart, and exit when none has come for a while.
type team struct {
	executor loop.Executor
	memory   *loop.Memory
	runners  []loop.Runner // one a member; the caller is member 0
	members  []member
	serial   bool

	// Helpers read the fields above and spin on task, so what the caller keeps
	// writing lies on other cache lines.
	_         [2]cpu.CacheLinePad
	task      atomic.Pointer[task]
	_         [2]cpu.CacheLinePad
	turn      uint64 // counts the stages shared so far
	pace      pace
	backwards bool
}

// task is one run of a stage.
type task struct {
	ctx       context.Context
	stage     *plan.Stage
	turn      uint64
	backwards bool
}

type member struct {
	// share packs the turn with the range of the member's chunks that nobody has
	// begun. The first to come in a new turn resets it.
	share atomic.Uint64
	_     [2]cpu.CacheLinePad
	// finished packs the turn with how many chunks the member has run in it.
	finished atomic.Uint64
	awake    atomic.Bool
	_        [2]cpu.CacheLinePad
}

// helpers counts the helpers of all machines, which together never outnumber the
// spare processors.
var helpers atomic.Int32

const (
	mostMembers = 16
	patience    = 200 * time.Microsecond // how long a helper spins for more work
	chunkBits   = 20
	chunkMask   = 1<<chunkBits - 1
	turnMask    = 1<<(64-2*chunkBits) - 1
)

func newTeam(p *Program, memory *loop.Memory) *team {
	return &team{executor: p.executor, memory: memory, serial: p.serial, runners: []loop.Runner{p.executor.Bind(memory)}}
}

func (t *team) run(ctx context.Context, s *plan.Stage) {
	if s.Chunks == 0 {
		t.runners[0].Run(s.Routine, 0, 1)
		return
	}
	// Each stage starts where the last one ended, on what is still in cache.
	t.backwards = t.backwards != (s.Chunks > 2)
	if s.Chunks > chunkMask || !t.ready() {
		runAlone(ctx, t.runners[0], s, t.backwards)
		return
	}
	t.turn++
	job := &task{ctx, s, t.turn & turnMask, t.backwards}
	t.task.Store(job)
	for k := 1; k < min(len(t.members), s.Chunks); k++ {
		t.wake(k)
	}
	own := t.work(job, 0, 0, 0)
	finished := func() bool { return own+t.helped(job) == s.Chunks }
	// Looking at a helper's share slows it down, so give it a moment first.
	if t.members[1].awake.Load() && spin(0, finished) {
		return
	}
	own += t.relieve(job)
	spin(math.MaxInt64, finished)
}

// ready reports whether to share the next stage.
func (t *team) ready() bool {
	if t.members == nil && !t.serial {
		t.members = make([]member, min(runtime.GOMAXPROCS(0), mostMembers))
		for len(t.runners) < len(t.members) {
			t.runners = append(t.runners, t.executor.Bind(t.memory))
		}
	}
	return len(t.members) > 1 && !t.pace.alone
}

func (t *team) wake(k int) {
	if t.members[k].awake.Load() {
		return
	}
	if n := helpers.Load(); int(n) < len(t.members)-1 && helpers.CompareAndSwap(n, n+1) {
		t.members[k].awake.Store(true)
		go t.help(k)
	}
}

func (t *team) help(k int) {
	defer helpers.Add(-1)
	defer t.members[k].awake.Store(false)
	var last *task
	for {
		if !spin(patience, func() bool { return t.task.Load() != last }) {
			return
		}
		last = t.task.Load()
		if n := t.work(last, k, k, 0); n > 0 {
			t.members[k].finished.Store(last.turn<<chunkBits | uint64(n))
		}
	}
}

// spin waits until done holds or the limit has passed, and reports which. Other
// goroutines get their turn meanwhile.
func spin(limit time.Duration, done func() bool) bool {
	const triesPerYield = 4000
	var began time.Time
	for waited := time.Duration(0); ; waited = time.Since(began) {
		for range triesPerYield {
			if done() {
				return true
			}
		}
		if waited >= limit {
			return false
		}
		if began.IsZero() {
			began = time.Now()
		} else {
			runtime.Gosched()
		}
	}
}

// work has member k run the chunks of an owner's share, all but those it is to
// leave, and returns how many it ran.
func (t *team) work(job *task, k, owner, leave int) int {
	for ran := 0; ; ran++ {
		chunk, ok := t.claim(job, owner, job.backwards == (k == owner), leave)
		if !ok {
			return ran
		}
		if ran == 0 {
			t.fetch(job.stage.Gathered)
		}
		runChunk(job.ctx, t.runners[k], job.stage, chunk)
	}
}

// relieve has the caller run the chunks of helpers who have not come or are far
// behind. It leaves a helper's last few alone, since moving a chunk to another
// cache takes longer than running it.
func (t *team) relieve(job *task) int {
	ran := 0
	for owner := 1; owner < len(t.members); owner++ {
		leave := 0
		if t.members[owner].share.Load()>>(2*chunkBits) == job.turn {
			leave = job.stage.Chunks/len(t.members)/2 + 1
		}
		ran += t.work(job, 0, owner, leave)
	}
	return ran
}

// fetch reads through small buffers that other cores have just written. In order,
// their cache lines arrive many times faster than a gather would ask for them.
func (t *team) fetch(buffers []int) {
	const largestCached = 1 << 16
	for _, number := range buffers {
		if b := t.memory.Buffers[number]; len(b) <= largestCached {
			sum := 0.0
			for k := 0; k < len(b); k += loop.Width {
				sum += b[k]
			}
			runtime.KeepAlive(sum)
		}
	}
}

// claim takes one chunk from an end of a member's share, if that leaves enough.
func (t *team) claim(job *task, owner int, fromEnd bool, leave int) (int, bool) {
	share := &t.members[owner].share
	for {
		before := share.Load()
		first, end := before>>chunkBits&chunkMask, before&chunkMask
		if before>>(2*chunkBits) != job.turn {
			if t.task.Load() != job {
				return 0, false // a late helper: this turn is over
			}
			chunks, members := job.stage.Chunks, len(t.members)
			first, end = uint64((owner*chunks+members-1)/members), uint64(((owner+1)*chunks+members-1)/members)
		}
		chunk, ok := first, first+uint64(leave) < end
		switch {
		case ok && fromEnd:
			end--
			chunk = end
		case ok:
			first++
		}
		after := job.turn<<(2*chunkBits) | first<<chunkBits | end
		if after == before || share.CompareAndSwap(before, after) {
			return int(chunk), ok
		}
	}
}

// helped returns how many of a task's chunks the helpers have reported.
func (t *team) helped(job *task) int {
	done := 0
	for k := 1; k < len(t.members); k++ {
		if f := t.members[k].finished.Load(); f>>chunkBits == job.turn {
			done += int(f & chunkMask)
		}
	}
	return done
}
