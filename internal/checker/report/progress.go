package report

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/text/printable"
)

// A Meter shows progress: on a terminal as one line that changes, and elsewhere
// as a plain line for each phase and every ten seconds.
type Meter struct {
	out      io.Writer
	terminal *os.File // nil for a pipe
	phase    string
	shownAt  time.Time
}

// NewMeter returns a meter that writes to out.
func NewMeter(out io.Writer) *Meter {
	m := &Meter{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" {
		m.terminal = file
	}
	return m
}

// Update shows p, unless the last one is too recent.
func (m *Meter) Update(p progress.State) {
	interval := 10 * time.Second
	if m.terminal != nil {
		interval = 100 * time.Millisecond
	}
	if p.Phase == m.phase && time.Since(m.shownAt) < interval {
		return
	}
	m.phase, m.shownAt = p.Phase, time.Now()
	line := bold.Render(p.Phase)
	if p.Limit > 0 {
		line += fmt.Sprintf("  %s of %s", min(p.Spent.Round(time.Second), p.Limit), p.Limit)
	}
	if p.Scenarios > 0 {
		line += fmt.Sprintf("  %s, %s, %s", printable.Plural(p.Scenarios, "scenario"), printable.Plural(p.Lifecycles, "lifecycle"),
			printable.Plural(p.Failures, "possible fault"))
	}
	// Progress that cannot be shown is not a reason to stop.
	if m.terminal == nil {
		_ = show(m.out, line+"\n")
		return
	}
	if width, _, err := term.GetSize(m.terminal.Fd()); err == nil && width > 0 {
		line = ansi.Truncate(line, width-1, "")
	}
	m.Clear()
	_ = show(m.out, line)
}

// Clear removes the changing line.
func (m *Meter) Clear() {
	if m.terminal != nil {
		fmt.Fprint(m.out, "\r"+ansi.EraseEntireLine)
	}
}
