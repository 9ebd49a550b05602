package memo

import (
	"testing"
	"time"

	"terraform.local/asplanned/internal/wire/protocol"
)

func TestOnlyAnEqualRequestToTheSameProviderIsRecalled(t *testing.T) {
	var m Memo
	m.Keep(KeyOf("a", []byte("bc")), nil)
	for key, want := range map[Key]bool{
		KeyOf("a", []byte("bc")): true, KeyOf("ab", []byte("c")): false, KeyOf("a", []byte("b")): false, KeyOf("b", []byte("bc")): false,
	} {
		if _, got := m.Recall(key); got != want {
			t.Errorf("%x: recalled is %v", key, got)
		}
	}
	m.Forget()
	if _, ok := m.Recall(KeyOf("a", []byte("bc"))); ok {
		t.Error("a forgotten reply was recalled")
	}
}

func TestOnlyASlowValidationWithoutDiagnosticsIsWorthKeeping(t *testing.T) {
	for _, version := range []int{5, 6} {
		clean, warned := protocol.NewCall(protocol.ValidateProvider, version), protocol.NewCall(protocol.ValidateProvider, version)
		warned.Reply.AddWarning(protocol.Diagnostic{Summary: "deprecated"})
		if !WorthKeeping(clean, time.Second) || WorthKeeping(clean, time.Millisecond) || WorthKeeping(warned, time.Second) ||
			WorthKeeping(protocol.NewCall(protocol.Configure, version), time.Second) {
			t.Errorf("wrong under protocol %d", version)
		}
	}
}
