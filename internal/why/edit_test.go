package why

import (
	"fmt"
	"slices"
	"testing"

	"terraform.local/asplanned/internal/report"
)

// Each plan also has a ttl in another spelling, which is certain noise.
func TestAnEditBesideNoiseIsNoNoise(t *testing.T) {
	const plan = `{"format_version": "1.2", "resource_changes": [{"address": "a_b.c", "mode": "managed", "type": "a_b",
		"name": "c", "provider_name": "example.test/a/a", "change": {"actions": ["update"], "after_unknown": {},
		"before": {"id": "1", "ttl": "1h0m0s", %s}, "after": {"id": "1", "ttl": "1h", %s}}}]}`
	for _, c := range []struct {
		before, after string
		isEdit        bool
	}{
		{`"action": [{"allow": [], "block": [{}]}]`, `"action": [{"allow": [{}], "block": []}]`, true},
		{`"ports": [80]`, `"ports": [80, 0]`, true},
		{`"env": [{"name": "WAIT", "value": "30"}]`, `"env": [{"name": "WAIT", "value": "30s"}]`, true},
		{`"args": ["-wait", "30"]`, `"args": ["-wait", "30s"]`, true},
		{`"tags": null, "zones": [], "public": null`, `"tags": {}, "zones": null, "public": false`, false},
	} {
		found := decode(t, explainText(t, "json", fmt.Sprintf(plan, c.before, c.after))).Diagnoses
		if slices.ContainsFunc(found, func(d report.Diagnosis) bool { return !d.Certain }) != c.isEdit {
			t.Errorf("%s -> %s: want an edit: %t, got %+v", c.before, c.after, c.isEdit, found)
		}
	}
}
