package plugin

import (
	"fmt"
	"regexp"
	"strings"
)

// A Crash is a provider that ended during a call.
type Crash struct {
	Call string
	// Reason is the panic's first line, or else the exit status.
	Reason string
	// Frames names the functions on the panicking stack, innermost first. Their
	// arguments are left out, since raw words could hold part of a secret.
	Frames []string
}

func (c *Crash) Error() string {
	return fmt.Sprintf("the provider ended during %s: %s", c.Call, c.Reason)
}

// Site tells one crash from another.
func (c *Crash) Site() string {
	if len(c.Frames) == 0 {
		return c.Call
	}
	// The caller counts too, since the innermost frame may be a library's. Its line
	// does not: one unchecked helper is one cause.
	caller, _, _ := strings.Cut(c.Frames[min(1, len(c.Frames)-1)], " ")
	return c.Frames[0] + " " + caller
}

var (
	panicLine = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)
	stackLine = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(?:.*/)?(\S+:\d+)`)
)

func newCrash(call, stderr, status string) *Crash {
	const mostFrames = 4
	crash := &Crash{Call: call, Reason: status}
	at := panicLine.FindStringIndex(stderr)
	if at == nil {
		return crash
	}
	crash.Reason = stderr[at[0]:at[1]]
	for _, frame := range stackLine.FindAllStringSubmatch(stderr[at[1]:], -1) {
		if name := frame[1]; name != "panic" && !strings.HasPrefix(name, "runtime.") && len(crash.Frames) < mostFrames {
			crash.Frames = append(crash.Frames, name+" "+frame[2])
		}
	}
	return crash
}
