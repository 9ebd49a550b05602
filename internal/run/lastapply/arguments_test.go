package lastapply

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestAChangeHasNotOutlivedAnApplyOnceAnotherApplyHasMovedTheValue(t *testing.T) {
	object := schema.NewObject(
		&schema.Field{Name: "id", Type: cty.String, Computed: true},
		&schema.Field{Name: "size", Type: cty.String, Optional: true})
	sized := func(size string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("a"), "size": cty.StringVal(size)})
	}
	found := Findings{key: func() []byte { return []byte("secret") }}
	found.addArguments(diagnose.Input{Watched: []*timeline.Object{{
		Type: "thing", Schema: object,
		Apply: &timeline.Applied{ApplyCall: contract.ApplyCall{
			Schema: object, Prior: sized("1"), Config: sized("9"), Planned: sized("9"), Result: sized("5"), Legacy: true,
		}},
	}}}, nil, Findings{})

	for _, c := range []struct {
		name, stored, read string
		want               bool
	}{
		{"as the apply left it", "5", "5", true},
		{"read otherwise than the apply returned it", "5", "6", true},
		{"edited, applied without run, and edited back", "3", "3", false},
	} {
		o := &timeline.Object{
			Type: "thing", Schema: object,
			Read: &contract.ReadCall{Schema: object, Prior: sized(c.stored), Result: sized(c.read)},
			Plan: &contract.PlanCall{Schema: object, Prior: sized(c.read), Config: sized("9"), Planned: sized("9")},
		}
		if got := found.Outlived(o, "size"); got != c.want {
			t.Errorf("%s: outlived is %t", c.name, got)
		}
	}
}
