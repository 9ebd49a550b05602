package triage

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/scenario"
)

func TestALongValueIsShownWhereItsStepsDiffer(t *testing.T) {
	same := redact.Text(strings.Repeat("é", 200))
	others := []redact.Text{same + "old" + same, same + "new" + same}
	if got, want := excerpt(others[1], others), "…"+strings.Repeat("é", 40)+"new"+strings.Repeat("é", 77)+"…"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := excerpt(same, []redact.Text{same, same}), strings.Repeat("é", 120)+"…"; string(got) != want {
		t.Errorf("a value that never changes: got %s, want %s", got, want)
	}
}

func TestAChangeOfASensitiveValueIsPointedOut(t *testing.T) {
	config := func(token string) scenario.Value {
		return scenario.Object(map[string]scenario.Value{"key": scenario.Text("a"), "token": scenario.Text(token)})
	}
	earlier := []finding.Argument{{Name: "key", Value: redact.Placeholder}, {Name: "token", Value: redact.Placeholder}}
	later := slices.Clone(earlier)
	markHiddenChanges(later, earlier, config("new"), config("old"))
	if later[0] != earlier[0] || later[1].Value != "(sensitive)   (changed)" {
		t.Errorf("got %v", later)
	}
}
