package schedule

import (
	"errors"
	"fmt"
	"regexp"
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

// The extensions of other cron dialects for the last day, the nearest weekday and
// the nth weekday of a month.
var (
	dayExtension     = regexp.MustCompile(`(?i)^(L|LW|L-[0-9]{1,2}|([1-9]|[12][0-9]|3[01])W)$`)
	weekdayExtension = regexp.MustCompile(`(?i)^(L|([0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(L|#[1-5]))$`)
)

// undocumentedForm returns a part of an expression that other dialects of cron accept,
// and on which no source about Auto Scaling is clear. It returns "" if there is none,
// or if the rest is wrong anyway.
func undocumentedForm(expression string) (form string) {
	fields := strings.Fields(expression)
	shorthands := []string{"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}
	if len(fields) == 1 && slices.Contains(shorthands, strings.ToLower(fields[0])) {
		return fields[0]
	}
	if len(fields) != 5 {
		return ""
	}
	for position, field := range fields {
		items := strings.Split(field, ",")
		for i, item := range items {
			isExtension := (position == 2 && dayExtension.MatchString(item)) || (position == 4 && weekdayExtension.MatchString(item))
			if isExtension || isWrappingRange(position, item) {
				form, items[i] = item, "*"
			}
		}
		fields[position] = strings.Join(items, ",")
	}
	if _, err := parseRecurrence(strings.Join(fields, " ")); err != nil {
		return ""
	}
	return form
}

// isWrappingRange reports whether an item is valid only with its ends swapped, as 22-6 is.
func isWrappingRange(position int, item string) bool {
	isValid := func(item string) bool {
		fields := []string{"*", "*", "*", "*", "*"}
		fields[position] = item
		_, err := parseRecurrence(strings.Join(fields, " "))
		return err == nil
	}
	span, _, _ := strings.Cut(item, "/")
	from, to, isRange := strings.Cut(span, "-")
	return isRange && !isValid(item) && isValid(to+"-"+from+item[len(span):])
}

// parseZone reads an IANA name, or "" for UTC.
func parseZone(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("unknown time zone Local")
	}
	return time.LoadLocation(name)
}
