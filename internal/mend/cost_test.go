package mend

import (
	"fmt"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
)

// cureReversedBlocks suggests a mend for a list of blocks that comes back in reverse, each with a new id, and uses it.
func cureReversedBlocks(tb testing.TB, count int) func() {
	build := func(serial func(int) cty.Value, reversed bool) cty.Value {
		var rules []cty.Value
		for i := range count {
			rule := element().Empty().AsValueMap()
			rule["name"], rule["start"], rule["serial"] = cty.StringVal(fmt.Sprint("r", i)), cty.StringVal("allow"),
				serial(i)
			rules = append(rules, cty.ObjectVal(rule))
		}
		if reversed {
			slices.Reverse(rules)
		}
		attributes := example.Empty().AsValueMap()
		attributes["rule"] = cty.ListVal(rules)
		return cty.ObjectVal(attributes)
	}
	planned := build(func(int) cty.Value { return cty.UnknownVal(cty.String) }, false)
	call := contract.ApplyCall{
		Schema: example, Prior: cty.NullVal(example.Type), Config: cty.UnknownAsNull(planned), Planned: planned,
		Result: build(func(i int) cty.Value { return cty.StringVal(fmt.Sprint("s", i)) }, true),
	}
	return func() {
		mends := Suggest(&timeline.Object{Apply: &timeline.Applied{ApplyCall: call}}, contract.ApplyResult)
		if result, _ := NewSet(mends).Apply(Applying{ApplyCall: call}); len(mends) != 1 || !keeps(planned, result) {
			tb.Fatalf("suggested: %s", Format(mends))
		}
	}
}

// Allocations stand in for time, which a test cannot measure steadily.
func TestTenTimesTheBlocksCostAtMostTwelveTimesAsMuch(t *testing.T) {
	small, large := testing.AllocsPerRun(1, cureReversedBlocks(t, 50)),
		testing.AllocsPerRun(1, cureReversedBlocks(t, 500))
	if large > 12*small {
		t.Errorf("%.0f allocations, and then %.0f", small, large)
	}
}

func BenchmarkCuringReversedBlocks(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for cure := cureReversedBlocks(b, count); b.Loop(); {
				cure()
			}
		})
	}
}
