package triage

import (
	"strings"
	"testing"

	"terraform.local/asplanned/internal/redact"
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
