package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own

	"github.com/robfig/cron/v3"
)

// parseRecurrence reads Auto Scaling's dialect of cron.
func parseRecurrence(expression string) (cron.Schedule, error) {
	fields := strings.Fields(expression)
	switch {
	case len(fields) != 5:
		return nil, fmt.Errorf("it has %d fields, not 5", len(fields))
	case strings.Contains(expression, "?"):
		return nil, errors.New("Auto Scaling takes * in place of ?") //nolint:staticcheck // a proper name
	case slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(strings.Split(field, ","), "") }):
		return nil, errors.New("a list has an empty item")
	}
	weekdays := strings.Split(fields[4], ",")
	for i, item := range weekdays {
		weekdays[i] = withSundayAsZero(item)
	}
	fields[4] = strings.Join(weekdays, ",")
	return cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(strings.Join(fields, " "))
}

// withSundayAsZero rewrites a weekday or a range that ends the week on Sunday,
// since the library knows Sunday only as its start. It leaves the rest, faults
// included, to the library.
func withSundayAsZero(item string) string {
	span, every, stepped := strings.Cut(item, "/")
	if span == "7" {
		return "0"
	}
	from, to, _ := strings.Cut(strings.ToUpper(span), "-")
	first, err := strconv.Atoi(from)
	if err != nil {
		first = slices.Index([]string{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}, from)
	}
	step := 1
	if stepped {
		step, _ = strconv.Atoi(every) // 0 if it is not a number
	}
	endsTheWeek := to == "7" || (to == "SUN" && first > 0)
	if !endsTheWeek || first < 0 || first > 7 || step < 1 {
		return item
	}
	var days []string
	for day := first; day <= 7; day += min(step, 8) {
		days = append(days, strconv.Itoa(day%7))
	}
	return strings.Join(days, ",")
}

// parseZone reads an IANA name, or "" for UTC.
func parseZone(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("unknown time zone Local")
	}
	return time.LoadLocation(name)
}
