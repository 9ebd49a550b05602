package schedule

import (
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform.local/asplanned/internal/testbed/awsmodel"
)

func TestEverySpellingOfSundayIsRead(t *testing.T) {
	tuesday := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for weekdays, want := range map[string]string{
		"7": "Sun", "0": "Sun", "sun": "Sun", "6-7": "SatSun", "SAT-SUN": "SatSun", "7-7": "Sun", "SUN-MON": "SunMon",
		"1-7/3": "ThuSunMon", "1-7/4": "FriMon", "5,7": "FriSun", "0-7": "WedThuFriSatSunMonTue", "SUN-SUN": "Sun",
	} {
		recurrence, err := parseRecurrence("0 0 * * " + weekdays)
		if err != nil {
			t.Errorf("%s: %v", weekdays, err)
			continue
		}
		var got string
		for next := recurrence.Next(tuesday); next.Before(tuesday.AddDate(0, 0, 7)); next = recurrence.Next(next) {
			got += next.Format("Mon")
		}
		if got != want {
			t.Errorf("%s runs on %s, want %s", weekdays, got, want)
		}
	}
}

func TestOtherDialectsOfCronAreRefused(t *testing.T) {
	for _, expression := range []string{
		"@daily", "* * * *", "0 0 ? * *", "60 * * * *", "0 0 * * 8", "0 0 * * 1-7/0", "0 0 * * 1-7/x", "0 0 L * *", "0 0 * * 1,", "0 0 * * ,",
		"TZ=UTC 0 0 * *", "0 0 * * MON#2", "0 0 * * 9-7", "0 0 * * -7",
	} {
		if _, err := parseRecurrence(expression); err == nil {
			t.Errorf("%q was accepted", expression)
		}
	}
}

// The model works out occurrences by other code.
func TestAStartThatTheServerComputedIsRecognised(t *testing.T) {
	var now time.Time
	model := awsmodel.Start(awsmodel.Options{Now: func() time.Time { return now }})
	defer model.Close()
	pick := func(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "field") }
	rapid.Check(t, func(t *rapid.T) {
		now = time.Unix(rapid.Int64Range(1.9e9, 2e9).Draw(t, "now"), 0)
		a := action{
			recurrence: strconv.Itoa(rapid.IntRange(0, 59).Draw(t, "minute")) + " " + pick(t, "*", "*/6", "2", "8-18") + " " +
				pick(t, "*", "1", "10-20") + " " + pick(t, "*", "MAR,OCT") + " " + pick(t, "*", "7", "MON-FRI", "SAT-SUN"),
			zone: pick(t, "UTC", "Europe/Paris", "America/New_York", "Asia/Kolkata"),
		}
		model.AddGroup("g", awsmodel.Region)
		if err := model.SetAction("g", "a", map[string]string{"Recurrence": a.recurrence, "TimeZone": a.zone, "MinSize": "1"}); err != nil {
			t.Fatal(err)
		}
		live, _ := model.Action("g", "a")
		a.start = *live.StartTime
		if !a.startLooksComputed(now) {
			t.Fatalf("%+v does not look computed at %v", a, now.UTC())
		}
		a.start = a.start.AddDate(2, 0, 0)
		if a.isRecurringNow(now) {
			t.Fatalf("%+v counts as underway at %v", a, now.UTC())
		}
	})
}
