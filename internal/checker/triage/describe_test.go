package triage

import (
	"strings"
	"testing"
)

func TestALongValueIsShownWhereItsStepsDiffer(t *testing.T) {
	same := strings.Repeat("é", 200)
	others := []string{same + "old" + same, same + "new" + same}
	if got, want := excerpt(others[1], others), "…"+strings.Repeat("é", 40)+"new"+strings.Repeat("é", 77)+"…"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := excerpt(same, []string{same, same}), strings.Repeat("é", 120)+"…"; got != want {
		t.Errorf("a value that never changes: got %s, want %s", got, want)
	}
}
