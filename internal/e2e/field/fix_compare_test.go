//go:build compare

package field_test

import (
	"slices"
	"testing"

	"terraform.local/asplanned/internal/testbed/field"
)

// The target is 32 cures of 38. It stands as misses, so that a run of some cases fails only if the whole would.
const missesAllowedToFix = 38 - 32

func TestCompareFieldFix(t *testing.T) {
	curable, visible := map[string]fixed{}, map[string]fixed{}
	forEachCase(t, func(t *testing.T, c field.Case) {
		// A case that breaks counts against the target.
		got, row := fixed{hidden: true}, curable
		if c.Right == "visible" {
			row = visible
		}
		defer func() {
			row[c.Name] = got
			t.Logf("%s (%s): %+v", c.Name, c.Right, got)
		}()
		got = playFix(t, c)
	})
	those := func(row map[string]fixed, match func(fixed) bool) (names []string) {
		for name, got := range row {
			if match(got) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names
	}
	missed := those(curable, func(f fixed) bool { return !f.cured })
	byYes := those(curable, func(f fixed) bool { return f.cured && !f.neededApproval })
	byEdit := those(curable, func(f fixed) bool { return f.cured && !f.needsWrapper })
	hidden := those(visible, func(f fixed) bool { return f.hidden })
	t.Logf("Cured with --yes and --approve: %d of %d. Missed: %v", len(curable)-len(missed), len(curable), missed)
	t.Logf("  with --yes alone: %d %v", len(byYes), byYes)
	t.Logf("  with no wrapper afterwards: %d %v", len(byEdit), byEdit)
	t.Logf("Real differences that --yes hides: %d of %d %v", len(hidden), len(visible), hidden)
	if len(missed) > missesAllowedToFix || len(hidden) > 0 {
		t.Errorf("below the target of at most %d missed, and none hidden", missesAllowedToFix)
	}
}

// These faults are made up for the real providers, and none of them is among the reports.
func TestCompareFixOnOtherFaults(t *testing.T) {
	cases, err := field.LoadAll("../../fix/testdata/faults")
	must(t, err)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			got := playFix(t, c)
			if t.Logf("%s (%s): %+v", c.Name, c.Right, got); !got.cured {
				t.Error("it is not cured")
			}
		})
	}
}
