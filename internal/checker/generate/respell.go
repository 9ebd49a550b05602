package generate

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// respellings returns other ways to write a string that a provider or its API
// may take to mean the same.
func respellings(s string) []string {
	var others []string
	moment, timeErr := time.Parse(time.RFC3339, s)
	duration, durationErr := time.ParseDuration(s)
	switch {
	case timeErr == nil:
		others = []string{
			moment.UTC().Format(time.RFC3339Nano),
			moment.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339Nano),
			moment.UTC().Format("2006-01-02T15:04:05.999999999-07:00"),
			moment.Format("2006-01-02T15:04:05.000Z07:00"),
		}
	case durationErr == nil && s != "0":
		others = []string{
			duration.String(),
			strconv.FormatFloat(duration.Seconds(), 'f', -1, 64) + "s",
			strconv.FormatInt(duration.Milliseconds(), 10) + "ms",
		}
	case strings.ContainsAny(s, "{[") && json.Valid([]byte(s)):
		var compact, indented bytes.Buffer
		// Neither fails on valid JSON.
		_ = json.Compact(&compact, []byte(s))
		_ = json.Indent(&indented, []byte(s), "", "  ")
		others = []string{compact.String(), indented.String(), sortedJSON(s)}
	case pointsOutside(s):
	case strings.Contains(s, "\n"):
		others = []string{strings.TrimSpace(s), s + "\n", strings.ReplaceAll(s, "\n", "\r\n")}
	default:
		others = []string{strings.ToUpper(s), strings.ToLower(s), s + " "}
	}
	return slices.DeleteFunc(others, func(other string) bool { return other == s })
}

func sortedJSON(s string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(s), &fields) != nil {
		return s
	}
	return string(must(json.Marshal(fields)))
}
