package spelling

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"time"

	"github.com/sosodev/duration"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The parsers accept more than they read exactly, and an exponent such as 1e999999999
// would keep them busy for minutes. These are the forms that they are given.
var (
	decimalForm  = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)
	quantityForm = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+))([numkMGTPE]|[KMGTPE]i)$`)
	leadingZero  = regexp.MustCompile(`^[+-]?0\d`)
	daysForm     = regexp.MustCompile(`^(-?)(\d+)d$`)
	isoForm      = regexp.MustCompile(fmt.Sprintf(`^-?P(%[1]sY)?(%[1]sM)?(%[1]sW)?(%[1]sD)?(T(%[1]sH)?(%[1]sM)?(%[1]sS)?)?$`, `(\d{1,15}|\d{1,6}\.\d{1,9})`))
)

// partOfNanosecond finds a fraction that Go would cut off a duration.
var partOfNanosecond = regexp.MustCompile(`\.(0*[1-9]\d*ns|\d{3}0*[1-9]\d*[uµμ]s|\d{6}0*[1-9]\d*ms|\d{9}0*[1-9])`)

func parseDecimal(text string) (*big.Rat, bool) {
	const longest = 2000
	if len(text) > longest || !decimalForm.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

func formatDecimal(number *big.Rat) string {
	digits, _ := number.FloatPrec() // exact, since every number here came from a decimal
	return number.FloatString(digits)
}

// Number reads a decimal number, with all its digits. A leading zero may mean base 8, as in 0644, and is refused.
func Number(text string) (string, bool) {
	number, ok := parseDecimal(text)
	if !ok || leadingZero.MatchString(text) {
		return "", false
	}
	return formatDecimal(number), true
}

// Quantity reads an amount as Kubernetes writes it, such as 500m or 2Gi.
func Quantity(text string) (string, bool) {
	parts := quantityForm.FindStringSubmatch(text)
	if parts == nil {
		return Number(text)
	}
	// The library would round the whole amount, or cap it, so it reads only the unit.
	unit, err := resource.ParseQuantity("1" + parts[2])
	amount, ok := parseDecimal(parts[1])
	if err != nil || !ok {
		return "", false
	}
	factor, _ := parseDecimal(unit.AsDec().String()) // a unit is a short decimal
	return formatDecimal(amount.Mul(amount, factor)), true
}

// Duration reads Go's form, whole days, ISO 8601 or plain seconds. A day has 24 hours, but a
// month has no fixed length, and so equals only a month.
func Duration(text string) (string, bool) {
	if seconds, ok := Number(text); ok {
		return seconds, true
	}
	if parsed, err := time.ParseDuration(text); err == nil && !partOfNanosecond.MatchString(text) {
		return formatDecimal(big.NewRat(int64(parsed), int64(time.Second))), true
	}
	if days := daysForm.FindStringSubmatch(text); days != nil {
		text = days[1] + "P" + days[2] + "D"
	}
	if !isoForm.MatchString(text) || text[len(text)-1] == 'P' || text[len(text)-1] == 'T' {
		return "", false
	}
	iso, err := duration.Parse(text)
	if err != nil {
		return "", false
	}
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	months, seconds := new(big.Rat), new(big.Rat)
	add := func(sum *big.Rat, count float64, unit int64) {
		exact, _ := parseDecimal(strconv.FormatFloat(count, 'f', -1, 64)) // isoForm allows no more digits than a float holds
		if iso.Negative {
			unit = -unit
		}
		sum.Add(sum, exact.Mul(exact, big.NewRat(unit, 1)))
	}
	add(months, iso.Years, 12)
	add(months, iso.Months, 1)
	add(seconds, iso.Weeks, 7*day)
	add(seconds, iso.Days, day)
	add(seconds, iso.Hours, hour)
	add(seconds, iso.Minutes, minute)
	add(seconds, iso.Seconds, 1)
	if months.Sign() == 0 {
		return formatDecimal(seconds), true
	}
	return fmt.Sprintf("P%sMT%sS", formatDecimal(months), formatDecimal(seconds)), true
}
