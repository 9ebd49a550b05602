//go:build compare

package layer_test

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/tools"
)

func TestCompareMendCuresARecurrenceChangeUnderVersion6(t *testing.T) {
	testRecurrenceChange(t, tools.AWSProvider)
}
