package awsmodel

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// validate checks an action, and gives it a start if it has none.
func (a *Action) validate(now time.Time) error {
	var sizes []int
	for _, size := range []*int{a.MinSize, a.DesiredCapacity, a.MaxSize} {
		if size != nil {
			sizes = append(sizes, *size)
		}
	}
	switch {
	case len(sizes) == 0:
		return errors.New("at least one of MinSize, MaxSize and DesiredCapacity must be specified")
	case !slices.IsSorted(sizes):
		return errors.New("desired capacity must lie between min size and max size")
	case a.StartTime == nil && a.Recurrence == "":
		return errors.New("scheduled start time must be specified for non-recurrent future scheduled action")
	case a.TimeZone != "" && a.Recurrence == "":
		// An older user guide allows a zone only with a cron expression.
		return errors.New("a time zone needs a recurrence")
	case a.StartTime != nil && !a.StartTime.After(now):
		return errors.New("given start time is in the past")
	case a.EndTime != nil && !a.EndTime.After(now):
		return errors.New("given end time is in the past")
	case a.EndTime != nil && a.StartTime != nil && !a.EndTime.After(*a.StartTime):
		return errors.New("given end time is not after the start time")
	}
	if _, err := time.LoadLocation(a.TimeZone); err != nil || a.TimeZone == "Local" {
		return fmt.Errorf("time zone %s is not valid", a.TimeZone)
	}
	if a.Recurrence == "" {
		return nil
	}
	next, err := nextRun(a.Recurrence, a.TimeZone, now)
	if a.StartTime == nil {
		a.StartTime = &next
	}
	return err
}

// nextRun finds the first minute after a time that a cron expression matches.
// It is written apart from the provider's, so that the two check each other.
func nextRun(recurrence, zone string, after time.Time) (time.Time, error) {
	fields := strings.Fields(strings.ToUpper(recurrence))
	if len(fields) != 5 {
		return time.Time{}, fmt.Errorf("given recurrence string %q is invalid", recurrence)
	}
	location, zoneErr := time.LoadLocation(zone)
	minutes, minuteErr := cronValues(fields[0], 0, 59, "")
	hours, hourErr := cronValues(fields[1], 0, 23, "")
	days, dayErr := cronValues(fields[2], 1, 31, "")
	months, monthErr := cronValues(fields[3], 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	weekdays, weekdayErr := cronValues(strings.ReplaceAll(strings.ReplaceAll(fields[4], "SUN-SUN", "0"), "-SUN", "-7"), 0, 7, "SUN MON TUE WED THU FRI SAT")
	if err := errors.Join(zoneErr, minuteErr, hourErr, dayErr, monthErr, weekdayErr); err != nil {
		return time.Time{}, err
	}
	weekdays[0] = weekdays[0] || weekdays[7]
	// When both kinds of day are restricted, either will do.
	either := fields[2] != "*" && fields[4] != "*"
	for t, last := after.Truncate(time.Minute).Add(time.Minute).In(location), after.AddDate(9, 0, 0); t.Before(last); {
		day, weekday := days[t.Day()], weekdays[int(t.Weekday())]
		today := months[int(t.Month())] && ((day && weekday) || (either && (day || weekday)))
		switch {
		case !today || !hours[t.Hour()]:
			t = t.Add(time.Duration(60-t.Minute()) * time.Minute)
		case !minutes[t.Minute()]:
			t = t.Add(time.Minute)
		default:
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("given recurrence string %q never matches", recurrence)
}

func cronValues(field string, least, most int, names string) (map[int]bool, error) {
	for i, name := range strings.Fields(names) {
		field = strings.ReplaceAll(field, name, strconv.Itoa(least+i))
	}
	values := map[int]bool{}
	for item := range strings.SplitSeq(strings.ReplaceAll(field, "*", fmt.Sprintf("%d-%d", least, most)), ",") {
		span, every, stepped := strings.Cut(item, "/")
		from, to, ranged := strings.Cut(span, "-")
		if !ranged {
			to = from
			if stepped {
				to = strconv.Itoa(most)
			}
		}
		if !stepped {
			every = "1"
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		step, stepErr := strconv.Atoi(every)
		if errors.Join(firstErr, lastErr, stepErr) != nil || first < least || first > last || last > most || step < 1 {
			return nil, fmt.Errorf("given recurrence string has the invalid part %q", item)
		}
		for value := first; value <= last; value += min(step, most+1) {
			values[value] = true
		}
	}
	return values, nil
}
