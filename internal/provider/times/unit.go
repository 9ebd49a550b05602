package times

import (
	"fmt"
	"math/big"
	"time"
)

// A unit is a length of time: a number of calendar months or a number of seconds.
type unit struct {
	name    string // as arguments spell it, such as "days"
	months  int64
	seconds int64
}

var (
	years   = unit{name: "years", months: 12}
	months  = unit{name: "months", months: 1}
	days    = unit{name: "days", seconds: 24 * 60 * 60}
	hours   = unit{name: "hours", seconds: 60 * 60}
	minutes = unit{name: "minutes", seconds: 60}
	seconds = unit{name: "seconds", seconds: 1}
)

// add moves t by n units. A day that the month lacks runs over, as in the
// official provider: 31 January plus a month is 3 March. It counts in seconds
// because a time.Duration overflows after 292 years.
func (u unit) add(t time.Time, n int64) time.Time {
	if u.months != 0 {
		return t.AddDate(0, int(n*u.months), 0)
	}
	return time.Unix(t.Unix()+n*u.seconds, int64(t.Nanosecond())).In(t.Location())
}

// roughlyBetween returns the number of units from one time to a later one. It
// is never too low, and at most two too high.
func (u unit) roughlyBetween(from, to time.Time) int64 {
	if u.months != 0 {
		to = to.In(from.Location())
		return int64((to.Year()-from.Year())*12+int(to.Month()-from.Month())) / u.months
	}
	return (to.Unix() - from.Unix()) / u.seconds
}

// limit is the number of units that spans every year RFC 3339 can spell. No
// larger count has a result, and no arithmetic on a smaller one overflows.
func (u unit) limit() int64 {
	first := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
	return u.roughlyBetween(first, first.AddDate(lastYear+1, 0, 0))
}

// count reads a number of units, which may be zero or negative.
func (u unit) count(number *big.Float) (int64, error) {
	if !number.IsInt() && !number.IsInf() {
		return 0, fmt.Errorf("%s is not a whole number. Write one such as 30, in a smaller unit if need be", number.Text('g', 10))
	}
	n, accuracy := number.Int64()
	if limit := u.limit(); accuracy != big.Exact || n > limit || n < -limit {
		return 0, fmt.Errorf("%s %s is more than 10,000 years, and no timestamp goes past the year %d. Write a smaller number, such as 30",
			number.Text('g', 20), u.name, lastYear)
	}
	return n, nil
}

// positiveCount reads the length of a period.
func (u unit) positiveCount(number *big.Float) (int64, error) {
	if number.Sign() <= 0 {
		return 0, fmt.Errorf("%s is not a period. Write a whole number from 1 up, such as 30, or null to leave this unit out", number.Text('g', 10))
	}
	return u.count(number)
}
