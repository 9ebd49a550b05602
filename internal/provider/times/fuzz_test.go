package times

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

var fuzzNow = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// Whatever an import accepts must be a state that the next plan can read.
func FuzzImportIDs(f *testing.F) {
	for _, id := range []string{
		"", ",", "1s,", "2020-01-01T00:00:00Z", "2020-01-01t00:00:00.5+23:59,0,0,30,0,0", "9999-12-31T23:59:60Z",
		"2020-01-01T00:00:00Z,2021-01-01T00:00:00Z", "0000-01-01T00:00:00+01:00,,,,,1", "2020-01-01T00:00:00Z,,,-7,,,9223372036854775807",
	} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		var timestamps []types.String
		if m, _, err := importRotating(id, fuzzNow); err == nil {
			timestamps = append(timestamps, m.ID, m.Anchor, m.Deadline)
		}
		if m, err := importOffset(id); err == nil {
			timestamps = append(timestamps, m.ID, m.Base, m.Result)
		}
		if m, err := importStatic(id); err == nil {
			timestamps = append(timestamps, m.ID, m.Timestamp)
		}
		if m, err := importSleep(id, fuzzNow); err == nil && m.validate().HasError() {
			t.Errorf("imported a time_sleep with no duration")
		}
		for _, timestamp := range timestamps {
			if _, err := parseTimestamp(timestamp.ValueString()); err != nil {
				t.Errorf("imported an unreadable state: %v", err)
			}
		}
	})
}

// No private state can make a window due that has not been seen to end.
func FuzzPrivateState(f *testing.F) {
	for _, stored := range []string{"", "null", "[]", `{"passed":7}`, `{"passed":"2030-01-02T12:00:00Z"}`} {
		f.Add([]byte(stored))
	}
	prior, _, err := importRotating("2030-01-01T12:00:00Z,,,1,,", fuzzNow)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		privateState := rotatingKey.Decode(stored).observe(window{fuzzNow, fuzzNow.AddDate(0, 0, 1)}, fuzzNow)
		if _, due := dueRotation(prior, prior, privateState); due {
			t.Errorf("%q makes a rotation due", stored)
		}
	})
}
