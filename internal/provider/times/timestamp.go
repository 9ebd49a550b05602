package times

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	exampleTimestamp = "2030-01-31T09:00:00Z"
	lastYear         = 9999
)

var rfc3339Shape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)
})

// parseTimestamp reads exactly the spellings that RFC 3339 allows.
func parseTimestamp(text string) (time.Time, error) {
	t, err := parseLeniently(text)
	if err == nil && !rfc3339Shape().MatchString(text) {
		return time.Time{}, malformedTimestamp(text, "")
	}
	return t, err
}

// parseLeniently also reads what Go, and so the official provider, lets through
// into a state: an hour of one digit, a decimal comma, an offset of 24 hours.
//
// The result has the written offset as a fixed zone, so that arithmetic on it
// never follows the daylight saving rules of the machine that runs the plan.
func parseLeniently(text string) (time.Time, error) {
	// The RFC allows a lower-case t and z, and a 60th second; Go allows neither.
	const secondsAt = len("2006-01-02T15:04")
	normal := strings.ToUpper(text)
	leap := len(normal) > secondsAt && strings.HasPrefix(normal[secondsAt:], ":60")
	if leap {
		normal = normal[:secondsAt] + ":59" + normal[secondsAt+len(":60"):]
	}
	t, err := time.ParseInLocation(time.RFC3339, normal, time.UTC)
	if err != nil {
		return time.Time{}, malformedTimestamp(text, outOfRange(err))
	}
	if leap {
		t = t.Add(time.Second)
		if utc := t.UTC(); utc.Day() != 1 || utc.Hour() != 0 || utc.Minute() != 0 || !fitsRFC3339(t) {
			return time.Time{}, malformedTimestamp(text, ": second out of range")
		}
	}
	return t, nil
}

// outOfRange returns the parser's reason where it has one that helps, such as
// ": day out of range".
func outOfRange(err error) string {
	if parseErr, ok := errors.AsType[*time.ParseError](err); ok {
		return parseErr.Message
	}
	return ""
}

func malformedTimestamp(text, reason string) error {
	return fmt.Errorf("%q is not an RFC 3339 timestamp%s. Write a date, a time and an offset, such as %q or %q",
		text, reason, exampleTimestamp, "2030-01-31T10:00:00+01:00")
}

// formatTimestamp writes t in its own offset, with a fraction only if it has one.
func formatTimestamp(t time.Time) string { return t.Format(time.RFC3339Nano) }

// fitsRFC3339 reports whether t has a year that RFC 3339 can spell.
func fitsRFC3339(t time.Time) bool { return t.Year() >= 0 && t.Year() <= lastYear }

// wholeSecond is the reading of the clock that goes into state.
func wholeSecond(now time.Time) time.Time { return now.UTC().Truncate(time.Second) }

// sameTimestamp reports whether two texts spell one instant in one offset.
func sameTimestamp(a, b string) bool {
	first, firstErr := parseLeniently(a)
	second, secondErr := parseLeniently(b)
	return firstErr == nil && secondErr == nil && formatTimestamp(first) == formatTimestamp(second)
}
