package target

import (
	"maps"
	"slices"
	"testing"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
)

func TestOnlyASwitchThatLetsAnObjectBeDeletedIsFixed(t *testing.T) {
	on, fields := scenario.Boolean(true), map[string]scenario.Value{}
	for _, name := range []string{
		"delete", "retain_on_delete", "skip_destroy", "force_destroy", "force_delete", "deletion_protection",
		"delete_branch_on_merge", "allows_deletions",
	} {
		fields[name] = on
	}
	typ := Type{
		Examples: []examples.Example{{Config: scenario.Object(fields)}},
		Settings: settings.Resource{Hints: map[string][]scenario.Value{"force_delete": {on}}},
	}
	typ.fixDeletionSwitches()
	want := []string{"delete", "deletion_protection", "force_destroy", "retain_on_delete", "skip_destroy"}
	if got := slices.Sorted(maps.Keys(typ.Settings.Fixed)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
