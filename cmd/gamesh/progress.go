package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/gamesh/gamesh/result"
)

// A progressBar is one line of a terminal, redrawn in place. (The usual library
// for this imports net/http, which would make the binary dynamically linked.)
type progressBar struct {
	out   io.Writer
	since time.Time       // when the present work was first heard of
	first result.Progress // how far it had come by then
	last  result.Progress
	drawn int // columns to erase
}

func (b *progressBar) draw(p result.Progress, columns int) {
	previous := b.last
	b.last = p
	if p.Unit != previous.Unit || p.Total != previous.Total || p.Done < previous.Done {
		// A rate needs two reports, and short work then draws nothing.
		b.since, b.first = time.Now(), p
		return
	}
	rate := float64(p.Done-b.first.Done) / time.Since(b.since).Seconds()
	line := []rune(describeProgress(p, rate))
	line = line[:min(len(line), cmp.Or(columns, 80)-1)] // a line that wrapped could not be erased
	b.drawn = max(b.drawn, len(line))
	_, _ = fmt.Fprintf(b.out, "\r%-*s", b.drawn, string(line))
}

// clear erases the bar, if there is one, and forgets the work it showed.
func (b *progressBar) clear() {
	if b == nil {
		return
	}
	if b.drawn > 0 {
		_, _ = fmt.Fprintf(b.out, "\r%*s\r", b.drawn, "")
	}
	*b = progressBar{out: b.out}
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
