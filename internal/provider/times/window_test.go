package times

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// anyAnchor favours the days that some months lack.
func anyAnchor(t *rapid.T) time.Time {
	day := rapid.OneOf(rapid.IntRange(28, 31), rapid.IntRange(1, 31)).Draw(t, "day")
	zone := time.FixedZone("", rapid.IntRange(-12*4, 14*4).Draw(t, "quarter hours")*15*60)
	return time.Date(rapid.IntRange(0, 4000).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), day,
		0, 0, rapid.IntRange(0, 86399).Draw(t, "second"), rapid.IntRange(0, 1e9-1).Draw(t, "nanosecond"), zone)
}

func anyPeriod(t *rapid.T) period {
	return period{
		unit:  rapid.SampledFrom([]unit{years, months, days, hours, minutes}).Draw(t, "unit"),
		count: rapid.Int64Range(1, 500).Draw(t, "count"),
	}
}

func TestWindowsHoldTheirInstantAndLeaveNoGap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		anchor, p := anyAnchor(t), anyPeriod(t)
		// Near a boundary is where an estimate goes wrong.
		near := p.boundary(anchor, rapid.Int64Range(0, 2000).Draw(t, "boundary"))
		instant := rapid.SampledFrom([]time.Time{
			near, near.Add(-time.Nanosecond),
			near.Add(time.Duration(rapid.Int64Range(-4*86400, 4*86400).Draw(t, "seconds off")) * time.Second),
			time.Unix(anchor.Unix()+rapid.Int64Range(0, 5000*365*86400).Draw(t, "seconds later"), 0),
		}).Draw(t, "instant").UTC()
		if instant.Before(anchor) {
			instant = anchor
		}

		w := p.window(anchor, instant)
		if instant.Before(w.start) || !instant.Before(w.end) {
			t.Fatalf("%v is outside [%v, %v)", instant, w.start, w.end)
		}
		if next := p.window(anchor, w.end); !next.start.Equal(w.end) {
			t.Fatalf("the window that ends at %v is followed by one from %v", w.end, next.start)
		}
		for _, inside := range []time.Time{w.start, w.end.Add(-time.Nanosecond)} {
			if again := p.window(anchor, inside); !again.start.Equal(w.start) || !again.end.Equal(w.end) {
				t.Fatalf("%v lies in %v and in %v", inside, w, again)
			}
		}
	})
}

func TestAnInstantBeforeTheAnchorGetsTheFirstWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		anchor, p := anyAnchor(t), anyPeriod(t)
		instant := time.Unix(anchor.Unix()-rapid.Int64Range(0, 1e11).Draw(t, "seconds earlier"), 0)
		if w := p.window(anchor, instant); !w.start.Equal(anchor) || !w.end.Equal(p.unit.add(anchor, p.count)) {
			t.Fatalf("got %v for the anchor %v", w, anchor)
		}
	})
}

func TestBoundariesAreCountedFromTheAnchor(t *testing.T) {
	for _, test := range []struct {
		anchor     string
		period     period
		at         string
		start, end string
	}{
		{"2030-01-31T00:00:00Z", period{months, 1}, "2030-03-02T00:00:00Z", "2030-01-31T00:00:00Z", "2030-03-03T00:00:00Z"},
		{"2030-01-31T00:00:00Z", period{months, 1}, "2030-03-03T00:00:00Z", "2030-03-03T00:00:00Z", "2030-03-31T00:00:00Z"},
		{"2028-02-29T00:00:00Z", period{years, 1}, "2031-06-01T00:00:00Z", "2031-03-01T00:00:00Z", "2032-02-29T00:00:00Z"},
		{"2030-01-01T00:30:00+01:00", period{months, 1}, "2030-01-31T23:45:00Z", "2030-02-01T00:30:00+01:00", "2030-03-01T00:30:00+01:00"},
		{"0001-01-01T00:00:00Z", period{minutes, 1}, "9000-01-01T00:00:30Z", "9000-01-01T00:00:00Z", "9000-01-01T00:01:00Z"},
		{"2030-01-01T00:00:00Z", period{hours, 3000000}, "2030-01-01T00:00:00Z", "2030-01-01T00:00:00Z", "2372-03-29T00:00:00Z"},
	} {
		anchor, _ := parseTimestamp(test.anchor)
		at, _ := parseTimestamp(test.at)
		w := test.period.window(anchor, at)
		if start, end := formatTimestamp(w.start), formatTimestamp(w.end); start != test.start || end != test.end {
			t.Errorf("%+v: got [%s, %s)", test, start, end)
		}
	}
}
