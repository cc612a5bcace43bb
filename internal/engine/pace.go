package engine

import "time"

// pace decides whether a team shares its stages, by timing both ways. Sharing
// loses when cores are busy, or when they trade more data than they compute on,
// and neither can be told from the program. The results are the same either way.
type pace struct {
	alone  bool
	spent  time.Duration // in the present window
	steps  int
	other  float64       // the time of a step when the other way was last used; 0 before that
	credit time.Duration // time spent since the last trial
}

// record notes the time that some steps took.
func (p *pace) record(steps int, took time.Duration) {
	const (
		shortestWindow = time.Millisecond
		fewestSteps    = 3
		// A trial is due after this many windows: soon at first, and then so rarely
		// that trials cost about a hundredth.
		firstTrial, laterTrials = 8, 100
		longStep                = 500 * time.Microsecond // always worth sharing, at first
	)
	p.spent, p.steps = p.spent+took, p.steps+steps
	if p.spent < shortestWindow || p.steps < fewestSteps {
		return
	}
	step, wait := float64(p.spent)/float64(p.steps), laterTrials*p.spent
	if p.other == 0 && step < float64(longStep) {
		wait = firstTrial * p.spent
	}
	p.credit += p.spent
	p.spent, p.steps = 0, 0
	switch {
	case p.other > 0 && p.other < step:
		p.alone, p.other = !p.alone, step
	case p.credit > wait:
		p.alone, p.other, p.credit = !p.alone, step, 0
	}
}
