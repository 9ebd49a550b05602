package generate

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// respellings returns other ways to write a string that a provider or its API
// may take to mean the same.
func respellings(s string) []string {
	others := formatRespellings(s)
	switch {
	case len(others) > 0 || pointsOutside(s):
	case strings.Contains(s, "\n"):
		others = []string{strings.TrimSpace(s), s + "\n", strings.ReplaceAll(s, "\n", "\r\n")}
	default:
		others = []string{strings.ToUpper(s), strings.ToLower(s), s + " "}
	}
	return slices.DeleteFunc(others, func(other string) bool { return other == s })
}

// formatRespellings returns the other spellings of a time, a duration, a quantity or JSON.
// A text such as "500m" may be either of two.
func formatRespellings(s string) (others []string) {
	if moment, err := time.Parse(time.RFC3339, s); err == nil {
		others = []string{
			moment.UTC().Format(time.RFC3339Nano),
			moment.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339Nano),
			moment.UTC().Format("2006-01-02T15:04:05.999999999-07:00"),
			moment.Format("2006-01-02T15:04:05.000Z07:00"),
		}
	}
	if duration, err := time.ParseDuration(s); err == nil && s != "0" {
		seconds := strconv.FormatFloat(duration.Seconds(), 'f', -1, 64)
		others = []string{duration.String(), seconds + "s", strconv.FormatInt(duration.Milliseconds(), 10) + "ms"}
		if duration >= time.Second {
			others = append(others, seconds)
		}
	}
	if strings.ContainsAny(s, "{[") && json.Valid([]byte(s)) {
		var compact, indented bytes.Buffer
		// Neither fails on valid JSON.
		_ = json.Compact(&compact, []byte(s))
		_ = json.Indent(&indented, []byte(s), "", "  ")
		others = []string{compact.String(), indented.String(), sortedJSON(s)}
	}
	return slices.DeleteFunc(slices.Compact(append(quantityRespellings(s), others...)), func(other string) bool { return other == s })
}

var (
	quantity = regexp.MustCompile(`^(\d{1,6})([KMGT]i|[mkMGT])$`)
	// smallerUnits gives, for each suffix of a quantity, the next smaller one and how many of that it holds.
	smallerUnits = map[string]struct {
		suffix string
		factor float64
	}{
		"Ti": {"Gi", 1024}, "Gi": {"Mi", 1024}, "Mi": {"Ki", 1024}, "Ki": {"", 1024},
		"T": {"G", 1000}, "G": {"M", 1000}, "M": {"k", 1000}, "k": {"", 1000}, "m": {"", 0.001},
	}
)

func quantityRespellings(s string) []string {
	match := quantity.FindStringSubmatch(s)
	if match == nil {
		return nil
	}
	amount, _ := strconv.ParseFloat(match[1], 64) // the pattern admits only digits
	unit := smallerUnits[match[2]]
	return []string{strconv.FormatFloat(math.Round(amount*unit.factor*1000)/1000, 'f', -1, 64) + unit.suffix}
}

func sortedJSON(s string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(s), &fields) != nil {
		return s
	}
	return string(must(json.Marshal(fields)))
}
