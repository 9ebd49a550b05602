package plugin

import (
	"slices"
	"testing"
)

func TestACrashIsToldByItsStackWithoutArguments(t *testing.T) {
	crash := newCrash("Plan", `a log line
panic: runtime error: index out of range [recovered]

goroutine 7 [running]:
panic({0x1, 0x2})
	/go/src/runtime/panic.go:1 +0x1
runtime.goPanicIndex(0x1)
	/go/src/runtime/panic.go:2 +0x1
example/provider.(*thing).first(0x68756e74657232)
	/src/provider/thing.go:10 +0x1d
example/provider.plan(...)
	/src/provider/plan.go:20
`, "exit status 2")
	want := []string{"example/provider.(*thing).first thing.go:10", "example/provider.plan plan.go:20"}
	if crash.Reason != "panic: runtime error: index out of range [recovered]" || !slices.Equal(crash.Frames, want) {
		t.Errorf("got %+v", crash)
	}
}
