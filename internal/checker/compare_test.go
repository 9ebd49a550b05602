//go:build compare

package checker

import (
	"fmt"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/tools"
)

// The search gets 30 s for a whole provider, with no hint of where to look.
func TestCompareCheckerFindsKnownBugsInTime(t *testing.T) {
	for _, provider := range []tools.Tool{tools.TimeProvider, tools.RandomProviderWithShuffle, tools.RandomProviderWithCrash} {
		t.Run(provider.String(), func(t *testing.T) {
			seed := uint64(time.Now().Unix())
			result := run(t, Options{Target: Target{Provider: binaryOf(t, provider), Apply: true}, Budget: 30 * time.Second, Seed: seed})
			t.Log(text(t, result))
			expectNothingFalse(t, result)
			for _, bug := range knownBugs {
				if bug.provider.String() == provider.String() && !bug.foundIn(result) {
					t.Errorf("%s %s was missed", bug.resource, bug.rule)
				}
			}
		})
	}
}

func TestCompareCheckerReportsNothingFalseOnTheNewestProviders(t *testing.T) {
	for _, provider := range []tools.Tool{tools.RandomProvider, tools.TLSProvider, tools.NullProvider, tools.CloudInitProvider} {
		t.Run(provider.String(), func(t *testing.T) {
			seed := uint64(time.Now().Unix())
			result := run(t, Options{Target: Target{Provider: binaryOf(t, provider), Apply: true}, Budget: 30 * time.Second, Seed: seed})
			t.Log(text(t, result))
			expectNothingFalse(t, result)
		})
	}
}

func TestCompareCheckerEngineWithBothRealCLIs(t *testing.T) {
	seed := uint64(time.Now().Unix())
	t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
		differential(t, faultyBinary(t), "faulty_nested", seed, 30)
		differential(t, binaryOf(t, tools.RandomProviderWithCrash), "random_shuffle", seed, 8)
		differential(t, binaryOf(t, tools.TLSProvider), "tls_self_signed_cert", seed, 10)
		differential(t, binaryOf(t, tools.CloudInitProvider), "cloudinit_config", seed, 10)
	})
}
