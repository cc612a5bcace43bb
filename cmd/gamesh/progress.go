package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gamesh/gamesh/result"
)

// A progressBar is one line of a terminal, redrawn in place. (The usual library
// for this imports net/http, which would make the binary dynamically linked.)
type progressBar struct {
	terminal *os.File // nil draws nothing

	mu          sync.Mutex
	first, last sighting  // of the work in hand
	idle        time.Time // when there was last anything to show
	drawn       int       // columns to erase
}

type sighting struct {
	result.Progress
	at time.Time
}

// watch keeps the bar up to date until the returned function is called.
func (b *progressBar) watch() (stop func()) {
	if b.terminal == nil {
		return func() {}
	}
	b.hide(func() {})
	ticker, done := time.NewTicker(200*time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case now := <-ticker.C:
				b.draw(now)
			case <-done:
				return
			}
		}
	}()
	return func() {
		done <- struct{}{} // waits for any drawing to end
		ticker.Stop()
		b.hide(func() {})
	}
}

func (b *progressBar) report(p result.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := sighting{p, time.Now()}
	if p.Unit != b.last.Unit || p.Total != b.last.Total || p.Done < b.last.Done {
		b.first = now
	}
	b.last = now
}

func (b *progressBar) draw(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	const silence = 2 * time.Second
	var text string
	switch {
	case b.last.at.After(b.first.at) && now.Sub(b.last.at) < silence: // a rate needs two reports
		text = describeProgress(b.last.Progress, float64(b.last.Done-b.first.Done)/b.last.at.Sub(b.first.at).Seconds())
	case now.Sub(b.idle) > silence: // work that cannot say how far it has come, such as check
		text = "working for " + timeSpan(math.Floor(now.Sub(b.idle).Seconds())) + "; Ctrl-C stops it"
	default:
		return
	}
	text = text[:min(len(text), cmp.Or(styleOf(b.terminal).Width, 80)-1)] // a line that wrapped could not be erased
	b.drawn = max(len(text), b.drawn)
	_, _ = fmt.Fprintf(b.terminal, "\r%-*s", b.drawn, text)
}

// hide erases the bar, keeps it away while write runs, and starts it afresh.
func (b *progressBar) hide(write func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn > 0 {
		_, _ = fmt.Fprintf(b.terminal, "\r%*s\r", b.drawn, "")
	}
	write()
	b.first, b.last, b.idle, b.drawn = sighting{}, sighting{}, time.Now(), 0
}

func describeProgress(p result.Progress, rate float64) string {
	const width = 12
	share := min(float64(p.Done)/float64(max(p.Total, 1)), 1)
	line := fmt.Sprintf("[%-*s] %2d%%  %s %s", width, strings.Repeat("=", int(share*width)), int(100*share), abbreviate(float64(p.Done)), p.Unit)
	if rate > 0 {
		line += fmt.Sprintf("  %s/s  %s left", abbreviate(rate), timeSpan(float64(max(p.Total-p.Done, 0))/rate))
	}
	if !math.IsNaN(p.Residual) {
		line += fmt.Sprintf("  residual %.1e", p.Residual)
	}
	return line
}

// abbreviate writes a count to three digits, as in 12.3M.
func abbreviate(x float64) string {
	for _, suffix := range []string{"", "k", "M", "G"} {
		if x < 999.5 {
			return fmt.Sprintf("%.3g%s", x, suffix)
		}
		x /= 1000
	}
	return fmt.Sprintf("%.3gT", x)
}

func timeSpan(seconds float64) string {
	const day = 24 * 3600
	if seconds > 2*day {
		return abbreviate(math.Round(seconds/day)) + " days"
	}
	return (time.Duration(math.Ceil(seconds)) * time.Second).String()
}
