package bucketlifecycle

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

const oneOldRule = `{"bucket":"b","rule":[{"id":"r","status":"Enabled",` +
	`"filter":[{"prefix":"a","object_size_less_than":""}],"expiration":[{"date":"","days":9}]}]}`

func stateType(f *testing.F) tftypes.Type {
	return resourceSchema(f.Context()).Type().TerraformType(f.Context())
}

func FuzzAnImportIDReadsBackAsItPrints(f *testing.F) {
	for _, seed := range []string{"", "bucket", "bucket,123456789012", "bucket,", ",123456789012", "a,b,c", "arn:aws:s3:::bucket"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if bucket, owner, ok := parseResourceID(id); ok && (bucket == "" || resourceID(bucket, owner) != id) {
			t.Errorf("%q became %q of %q", id, bucket, owner)
		}
	})
}

func FuzzAnOldStateIsRefusedOrSettlesInOneRefresh(f *testing.F) {
	var official struct {
		Resources []struct {
			Instances []struct{ Attributes json.RawMessage }
		}
	}
	saved, err := os.ReadFile("../testdata/aws/state-4.8.0.tfstate")
	if err == nil {
		err = json.Unmarshal(saved, &official)
	}
	if err != nil {
		f.Fatal(err)
	}
	for _, resource := range official.Resources {
		f.Add([]byte(resource.Instances[0].Attributes))
	}
	for _, seed := range []string{
		oneOldRule, ``, `null`, `{"rule":[null]}`, `{"rule":[{"id":"r","filter":[null],"transition":[{},null]}]}`,
		`{"rule":[{"filter":[{"object_size_less_than":"many"}]}]}`,
	} {
		f.Add([]byte(seed))
	}
	wholeType := stateType(f)
	live := lifecycle{rules: []rule{{id: "r", status: "Enabled", abortDays: 1}, {status: "Enabled", abortDays: 2}}}
	f.Fuzz(func(t *testing.T, saved []byte) {
		state, err := upgradeFromVersion0(saved, wholeType)
		if err != nil {
			return
		}
		next, _ := refreshed(tfvalue.Of(state), live, privateState{})
		if _, drifted := refreshed(next, live, privateState{}); drifted {
			t.Errorf("still drifts as %v", next)
		}
	})
}

func FuzzNoPrivateStateHidesAnAlteredRule(f *testing.F) {
	for _, seed := range []string{
		`{}`, `null`, `{"written_at":"2030-01-01T00:00:00Z","replaced":["a","b","c","d","e","f","g","h","i"]}`,
		`{"dropped":{"r":["expiration.days","filter.prefix","rule"],"":["transition_default_minimum_object_size"],"gone":null}}`,
	} {
		f.Add([]byte(seed))
	}
	upgraded, err := upgradeFromVersion0([]byte(oneOldRule), stateType(f))
	if err != nil {
		f.Fatal(err)
	}
	state, now := tfvalue.Of(upgraded), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	sooner, wider := lifecycleOf(state), lifecycleOf(state)
	sooner.rules[0].expiration.days, wider.rules[0].filter.prefix = 1, ""
	f.Fuzz(func(t *testing.T, private []byte) {
		var m privateState
		if json.Unmarshal(private, &m) != nil {
			return
		}
		for _, live := range []lifecycle{sooner, wider} {
			found := compare(lifecycleOf(state), live)
			if _, drifted := refreshed(state, live, m.stillDropped(live)); !drifted {
				t.Errorf("a refresh hides %+v", found)
			}
			if next := m.replacing([]string{live.digest()}, now); next.classify(answer{lifecycle: live}, found) == confirmed || len(next.Replaced) > versionsKept {
				t.Errorf("a write is confirmed despite %+v, or remembers too much: %+v", found, next)
			}
		}
	})
}
