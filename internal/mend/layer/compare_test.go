//go:build compare

package layer_test

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/tools"
)

func TestCompareMendCuresARecurrenceChangeUnderVersion6(t *testing.T) {
	testRecurrenceChange(t, tools.AWSProvider)
}

func TestCompareMendsDoNoHarmIn10000Lifecycles(t *testing.T) { compareLifecycles(t, 10_000) }

func TestComparePastingSuggestionsCuresLifecycles(t *testing.T) { cureLifecycles(t, 400) }

func TestCompareMendsNeverLieIn10000Histories(t *testing.T) { playHistories(t, 10_000) }
