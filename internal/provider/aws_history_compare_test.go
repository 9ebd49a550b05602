//go:build compare

package provider_test

import "testing"

// That is 1,000 histories, since each seed is played on both resources.
func TestCompareSeededAWSHistories(t *testing.T) { playHistories(t, 500) }
