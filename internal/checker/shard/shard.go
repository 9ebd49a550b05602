// Package shard divides a check among the jobs of a CI matrix.
package shard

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
	// Text that is not a number comes out as zero or as too large.
	index, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(second)
	if len(text) > 0 && (index < 1 || index > count || count > mostShards) {
		return fmt.Errorf("%q is not a valid shard: write I/N with I from 1 to N, such as 1/4", text)
	}
	*s = Shard{index, count}
	return nil
}

// Share returns the types and the seed of one job. The types are assigned in turn.
// If there are more jobs than types, they are assigned again with another
// seed, so that no job is idle and none repeats another.
func (s Shard) Share(types []string, seed uint64) ([]string, uint64) {
	if s.Count == 0 {
		return types, seed
	}
	first := s.Index - 1
	if s.Count > len(types) {
		// The step is far from 1, so that the next run's seed repeats none of these.
		return []string{types[first%len(types)]}, seed + uint64(first/len(types))<<32
	}
	var assigned []string
	for i := first; i < len(types); i += s.Count {
		assigned = append(assigned, types[i])
	}
	return assigned, seed
}
