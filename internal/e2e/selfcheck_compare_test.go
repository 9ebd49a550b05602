//go:build compare

package e2e_test

import "testing"

func TestCompareOurProviderPassesALongCheckWithANewSeed(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			f.check(t, "--budget", "5m")
		})
	}
}
