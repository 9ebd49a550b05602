package settings

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// blocksOf numbers blocks, each written as its pattern and then its options in JSON.
func blocksOf(t *testing.T, written ...string) []Route {
	t.Helper()
	var blocks []Route
	for i, text := range written {
		pattern, options, hasOptions := strings.Cut(text, " ")
		block := Route{Pattern: pattern, Where: fmt.Sprintf("asplanned.hcl:%d", i+1)}
		if hasOptions {
			if err := json.Unmarshal([]byte(options), &block.Options); err != nil {
				t.Fatal(err)
			}
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func TestCheckAcceptsBlocksThatAgree(t *testing.T) {
	mistakes := checkRoutes(blocksOf(t,
		"time_*", "time_*", "time_rotating", "aws_autoscaling_schedule", "kubernetes_manifest",
		`kubernetes_manifest {"object_fields": ["spec"], "strict_drift": null}`,
		`* {"object_fields": [ "spec" ], "strict_drift": true, "dry_run": false}`,
	))
	if len(mistakes) > 0 {
		t.Error(mistakes)
	}
}

func TestCheckNamesTheLineAndTheFix(t *testing.T) {
	for block, want := range map[string]string{
		"time_[":       "not a valid pattern",
		"time_rotatin": `Did you mean "time_rotating"?`,
		"tme_*":        `Did you mean "time_*"?`,
		"aws_instance": "use a mend block",
		"":             "no such resource type",
		`kubernetes_manifest {"object_field": []}`:      `Did you mean "object_fields"?`,
		`kubernetes_manifest {"host": "h"}`:             "comes from the provider block",
		`time_* {"strict_drift": true}`:                 "takes no options",
		`kubernetes_manifest {"object_fields": "spec"}`: "must be a list of strings",
		`kubernetes_manifest {"object_fields": [null]}`: "must be a list of strings",
		`kubernetes_manifest {"dry_run": "no"}`:         "must be true or false",
		`kube* {"strict_drift": false}`:                 "another value in the block at asplanned.hcl:1",
	} {
		mistakes := checkRoutes(blocksOf(t, `kubernetes_manifest {"strict_drift": true}`, block))
		if len(mistakes) != 1 || !strings.HasPrefix(mistakes[0].Error(), "asplanned.hcl:2: ") || !strings.Contains(mistakes[0].Error(), want) {
			t.Errorf("%s: got %v, want one mistake on line 2 with %q", block, mistakes, want)
		}
	}
}
