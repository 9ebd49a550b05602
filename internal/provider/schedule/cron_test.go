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

func TestUndocumentedFormsAreToldFromMistakes(t *testing.T) {
	for expression, want := range map[string]string{
		"@daily": "@daily", "0 0 L * *": "L", "0 0 15W * *": "15W", "0 0 * * MON#2": "MON#2", "0 0 * * 5L": "5L", "0 0 * * fri-mon": "fri-mon",
		"0 12,22-6/2 * * *": "22-6/2", "0 0 1 NOV-FEB *": "NOV-FEB", "0 0 * * 7-1": "7-1",
		"@sometimes": "", "* * * *": "", "0 0 ? * *": "", "60 * * * *": "", "0 0 * * 8": "", "0 0 * * 1-7/0": "", "0 0 * * 1-7/x": "", "0 0 * * 1,": "",
		"0 0 * * ,": "", "TZ=UTC 0 0 * *": "", "0 0 * * 9-7": "", "0 0 * * -7": "", "0 25 L * *": "", "L 0 * * *": "", "0 0 L * ?": "", "0 25-6 * * *": "",
	} {
		if _, err := parseRecurrence(expression); err == nil {
			t.Errorf("%q was accepted", expression)
		}
		if got := undocumentedForm(expression); got != want {
			t.Errorf("the undocumented form of %q is %q, want %q", expression, got, want)
		}
	}
}

func TestAStartIsStrayOnlyIfTheRecurrenceCannotGiveIt(t *testing.T) {
	now := parseTime("2030-01-01T00:00:00Z")
	for _, c := range []struct {
		recurrence, zone, start string
		want                    bool
	}{
		{"0 8 * * SAT", "", "2030-01-05T10:00:00Z", true},
		{"0 8 * * SAT", "", "2030-01-04T08:00:00Z", true},
		{"0 8 * * SAT", "", "2030-01-12T08:00:00Z", false},
		{"0 8 * * SAT", "", "2029-12-31T23:59:00Z", false}, // the server is late in moving on
		{"0 8 * * SAT", "Europe/Paris", "2030-01-05T08:00:00Z", true},
		{"0 8 * * SAT", "Europe/Paris", "2030-01-05T07:00:00Z", false},
		{"30 2 * * *", "Europe/Paris", "2030-03-31T01:30:00Z", false}, // 02:30 is skipped on that day
		{"0 8 L * *", "", "2030-01-31T08:00:00Z", false},
		{"", "", "2030-01-31T08:00:00Z", false},
	} {
		if got := (action{recurrence: c.recurrence, zone: c.zone, start: parseTime(c.start)}).hasStrayStart(now); got != c.want {
			t.Errorf("%+v: got %t", c, got)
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
		if !a.startLooksComputed(now) || a.hasStrayStart(now) {
			t.Fatalf("%+v does not look computed at %v", a, now.UTC())
		}
		a.start = a.start.AddDate(2, 0, 0)
		if a.isRecurringNow(now) {
			t.Fatalf("%+v counts as underway at %v", a, now.UTC())
		}
	})
}
