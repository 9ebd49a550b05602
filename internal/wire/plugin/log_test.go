package plugin

import (
	"strings"
	"testing"
)

func TestOnlyTheTraceIsLeftOutOfALog(t *testing.T) {
	long := strings.Repeat("x", 200<<10)
	kept := []string{
		`{"@level":"error","@message":"a","nested":{"@level":"trace","@message":"b"}}` + "\n",
		`{"@caller":"a.go:1","@level":"debug","@message":"` + long + `"}` + "\n",
		"[TRACE] plain\n",
		"panic: without an end of line",
	}
	trace := `{"@caller":"a.go:1","@level":"trace","@message":"` + long + `"}` + "\n" + `{"@level":"trace","@message":"short"}` + "\n"
	var got strings.Builder
	copyWithoutTrace(&got, strings.NewReader(trace+strings.Join(kept, trace)))
	if got.String() != strings.Join(kept, "") {
		t.Errorf("got %q", strings.ReplaceAll(got.String(), long, "…"))
	}
}
