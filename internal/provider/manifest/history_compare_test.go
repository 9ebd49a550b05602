//go:build compare

package manifest_test

import (
	"fmt"
	"testing"
)

// TestCompareHistories plays 10,000 histories, in parts that can be run alone.
func TestCompareHistories(t *testing.T) {
	const parts, size = 20, 500
	for part := range parts {
		t.Run(fmt.Sprint(part), func(t *testing.T) { runHistories(t, part*size, size, drawnTiming) })
	}
}
