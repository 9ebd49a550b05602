package report

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of Count jobs that share a check, counted from 1. The zero value
// is the whole check.
type Shard struct{ Index, Count int }

// mostShards is far above what a CI matrix allows.
const mostShards = 10000

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// MarshalText writes I/N.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads I/N, or nothing.
func (s *Shard) UnmarshalText(text []byte) error {
	first, second, _ := strings.Cut(string(text), "/")
	// What is no number comes out as zero or as too large.
	index, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(second)
	if len(text) > 0 && (index < 1 || index > count || count > mostShards) {
		return fmt.Errorf("%q is no shard: write I/N with I from 1 to N, such as 1/4", text)
	}
	*s = Shard{index, count}
	return nil
}
