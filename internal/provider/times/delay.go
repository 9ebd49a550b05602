package times

import (
	"fmt"
	"strings"
	"time"
)

// parseDelay reads a duration of time_sleep: one unsigned number and one unit.
// It takes no more than the official provider does, so that every
// configuration can go back.
func parseDelay(text string) (time.Duration, error) {
	number := strings.TrimRight(text, "msh")
	whole, fraction, hasFraction := strings.Cut(number, ".")
	suffix := text[len(number):]
	wellFormed := digits(whole) && (!hasFraction || digits(fraction)) &&
		(suffix == "ms" || suffix == "s" || suffix == "m" || suffix == "h")

	delay, err := time.ParseDuration(text)
	switch {
	case wellFormed && err == nil:
		return delay, nil
	case wellFormed:
		return 0, fmt.Errorf(`%q is more than 292 years. Write a shorter duration, such as "30s"`, text)
	}
	example := "30s"
	if err == nil && delay >= time.Second && delay%time.Second == 0 {
		example = fmt.Sprintf("%ds", delay/time.Second)
	}
	return 0, fmt.Errorf("%q is not one number followed by ms, s, m or h. Write a duration such as %q", text, example)
}

func digits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
