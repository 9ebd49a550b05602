package spelling

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// timeLayouts names no zone but UTC and GMT, since Go reads an abbreviation that it
// does not know as UTC. It accepts a fraction after the seconds of any layout.
var timeLayouts = func() []string {
	layouts := []string{
		time.DateOnly, "20060102T150405Z0700", time.RFC1123Z, "Mon, 2 Jan 2006 15:04:05 -0700",
		"Mon, 2 Jan 2006 15:04:05 GMT", "Mon, 2 Jan 2006 15:04:05 UTC", "Mon Jan _2 15:04:05 UTC 2006", time.RubyDate,
	}
	for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", "", " Z07:00", " -0700", " UTC", " GMT"} {
			layouts = append(layouts, time.DateOnly+clock+zone)
		}
	}
	return layouts
}()

var (
	// zoneAfterOffset is how Go prints a time: 2030-01-01 09:00:00 +0900 JST.
	zoneAfterOffset = regexp.MustCompile(`( [+-]\d{4}) ([A-Z]{3,5}|[+-]\d{2,4})$`)
	// belowNanosecond is a fraction that Go would cut off.
	belowNanosecond = regexp.MustCompile(`[.,]\d{9}0*[1-9]`)
	unixSeconds     = regexp.MustCompile(`^[1-9]\d{8,9}$`)
	unixMillis      = regexp.MustCompile(`^[1-9]\d{12}$`)
)

// Timestamp reads an instant as APIs and databases print it: ISO 8601, SQL, HTTP, Go,
// or Unix time in seconds or milliseconds. A time without a zone is in UTC.
func Timestamp(text string) (string, bool) {
	instant, ok := parseTime(text)
	return instant.UTC().Format(time.RFC3339Nano), ok
}

func parseTime(text string) (time.Time, bool) {
	const longest = 80
	if len(text) > longest || belowNanosecond.MatchString(text) {
		return time.Time{}, false
	}
	if count, err := strconv.ParseInt(text, 10, 64); err == nil {
		if unixMillis.MatchString(text) {
			return time.UnixMilli(count), true
		}
		return time.Unix(count, 0), unixSeconds.MatchString(text)
	}
	// RFC 3339 allows "t" and "z", and Go reads the names of days and months in any case.
	text = zoneAfterOffset.ReplaceAllString(strings.ToUpper(text), "$1")
	for _, layout := range timeLayouts {
		if instant, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return instant, true
		}
	}
	return time.Time{}, false
}
