//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

const (
	ctrlC = "\x03"
	ctrlD = "\x04"
	up    = "\x1b[A"

	// orbit never converges, so a long run of it lasts until it is stopped.
	orbit = "player x in [-1, 1]\nplayer y in [-1, 1]\nloss x = x*y\nloss y = -x*y\nstart x = 1\nlearn all with ogd(eta = 0.1)\n"
)

// A terminal is gamesh running in a pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	output chan string
	unread string
}

func openTerminal(t *testing.T, env []string, args ...string) *terminal {
	cmd := exec.CommandContext(t.Context(), "gamesh", args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(append(os.Environ(), "TERM=xterm", "NO_COLOR=", "GAMESH_HISTORY="), env...)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tty.Close() })
	term := &terminal{t: t, cmd: cmd, tty: tty, output: make(chan string, 1<<16)}
	go func() {
		defer close(term.output)
		for buf := make([]byte, 4096); ; {
			n, err := tty.Read(buf)
			term.output <- string(buf[:n])
			if err != nil {
				return
			}
		}
	}()
	return term
}

// expect waits for the pattern, and returns all that was shown up to its end.
func (term *terminal) expect(pattern string) string {
	term.t.Helper()
	re, timeout := regexp.MustCompile(pattern), time.After(time.Minute)
	for {
		if match := re.FindStringIndex(term.unread); match != nil {
			shown := term.unread[:match[1]]
			term.unread = term.unread[match[1]:]
			return shown
		}
		select {
		case text, open := <-term.output:
			if term.unread += text; open {
				continue
			}
		case <-timeout:
		}
		term.t.Fatalf("never saw %q in %q", pattern, term.unread)
	}
}

// send types the keys, as a paste would if there are several lines.
func (term *terminal) send(keys string) {
	if _, err := term.tty.WriteString(strings.ReplaceAll(keys, "\n", "\r")); err != nil {
		term.t.Fatal(err)
	}
}

// ask types the keys, and waits for the answer and the prompt after it.
func (term *terminal) ask(keys, answer string) string {
	term.t.Helper()
	term.send(keys)
	return term.expect(answer) + term.expect(firstPrompt)
}

func (term *terminal) exits(status int) {
	term.t.Helper()
	for range term.output { //nolint:revive // drains it
	}
	if err := term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != status {
		term.t.Errorf("want exit status %d, got %v", status, err)
	}
}

func TestFirstScreenWorksAsShown(t *testing.T) {
	term := openTerminal(t, nil)
	suggested := regexp.MustCompile(`(?m)^  [^\r]*`).FindAllString(term.expect(firstPrompt), -1)
	if shown := term.ask(strings.Join(suggested, "\n")+"\n6*7\n", `42\r\n`); !strings.Contains(shown, "converged") || strings.Contains(shown, replName) {
		t.Errorf("typing %q showed:\n%s", suggested, shown)
	}
	term.send("exit\n")
	term.exits(exitOK)
}

func TestPrompt(t *testing.T) {
	term := openTerminal(t, nil)
	term.expect(firstPrompt)
	term.ask("param price = 6 *\n  7\nprise\n", `(?s)\.\.\.> .*did you mean price`)
	term.send("2*pric\t")
	term.expect(`2\*price`)
	term.ask("\n", `84\r\n`)
	term.ask("param\tpri = 5\nprint 11*pri\t# pasted tabs complete nothing\n", `55\r\n`)
	term.ask("learner mine(eta = 0.1) {\n\tstate z = x1\n\n\tplay z\n}\nprint price + 1\n", `43\r\n`)

	term.send("param price = (1 +\n2")
	term.expect(`\.\.\.> (?s:.*)2`)
	term.ask(ctrlC, `\^C`)
	term.ask("price + 2\n", `44\r\n`)
	term.send(ctrlD)
	term.exits(exitOK)
}

func TestCtrlCKeepsTheRun(t *testing.T) {
	term := openTerminal(t, nil)
	term.expect(firstPrompt)
	term.send(orbit + "run 1e13\n")
	term.expect(`rounds .*/s .* left  residual`)
	term.ask(ctrlC, "interrupted")
	term.ask("keep before = rounds\ncontinue 5\nprint before > 0 ? 1000 + rounds - before : 0\n", `1005\r\n`)
}

func TestCtrlCStopsAScript(t *testing.T) {
	term := openTerminal(t, nil, "-e", orbit+"run 1e13")
	term.expect("left")
	term.send(ctrlC)
	term.exits(exitInterrupted)
}

func TestColour(t *testing.T) {
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		shown := openTerminal(t, []string{env}, "-e", "print 1 // 2").expect("floor")
		if strings.Contains(shown, "\x1b[") != want {
			t.Errorf("with %s: %q", env, shown)
		}
	}
}

func TestHistoryOutlivesTheSession(t *testing.T) {
	env := []string{"GAMESH_HISTORY=" + filepath.Join(t.TempDir(), "history")}
	for _, keys := range []string{"(6 *\n7)\n", up + "\n"} {
		term := openTerminal(t, env)
		term.expect(firstPrompt)
		term.ask(keys, `42\r\n`)
		term.send(ctrlD)
		term.exits(exitOK)
	}
}

func TestUnusableHistoryIsReportedOnce(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "no", "folder")} {
		term := openTerminal(t, []string{"GAMESH_HISTORY=" + path})
		shown := term.expect(firstPrompt) + term.ask("1\n6*7\n", `42\r\n`)
		if strings.Count(shown, "history will not be kept") != 1 {
			t.Errorf("with history in %s:\n%s", path, shown)
		}
	}
}
