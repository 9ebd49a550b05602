package schedule

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

var fuzzNow = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func FuzzARecurrenceIsRefusedOrRunsInTheFuture(f *testing.F) {
	for _, seed := range []string{
		"0 10 * * SAT", "*/5 1-3 1,15 JAN-mar 5-7/2", "0 0 30 2 *", "0 0 ? * 7", "TZ=UTC 0 0 * *", "@every 1h * * *", "0 0 * * 1-7/9223372036854775807",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if next, ok := (action{recurrence: expression}).occurrenceAfter(fuzzNow); ok && (!next.After(fuzzNow) || next.Second() != 0) {
			t.Errorf("%q next runs at %v", expression, next)
		}
	})
}

func FuzzNoPrivateStateSendsAnOmittedStart(f *testing.F) {
	for _, seed := range []string{
		`{}`, `null`, `{"start":""}`, `{"start":"2031-01-01T00:00:00Z","sizes":["min_size"]}`, `{"start":"soon","seen_at":"2029-01-01T00:00:00Z"}`,
		`{"finished":true,"off_schedule":true}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, private []byte) {
		var m privateState
		if json.Unmarshal(private, &m) != nil {
			return
		}
		live := action{start: fuzzNow.Add(10 * time.Hour), recurrence: "0 10 * * *", sizes: [3]int32{sizeUnset, 2, sizeUnset}}
		prior, m := refreshed(model{}, m, live, fuzzNow)
		config := model{Recurrence: types.StringValue("0 8 * * *")}
		planned := planUpdate(config, prior, m)
		sent := request(&planned, &prior, m.afterApply(&config, &planned, fuzzNow), fuzzNow)
		if want := (action{recurrence: "0 8 * * *", sizes: live.sizes}); sent != want || !planned.Start.IsUnknown() {
			t.Errorf("planned the start %v and sent %+v", planned.Start, sent)
		}
	})
}
