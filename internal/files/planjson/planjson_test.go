package planjson

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

const replacement = `{"format_version": "1.2",
"resource_drift": [{"address": "module.m[\"k\"].a_b.c[0]", "mode": "managed", "type": "a_b", "change": {
  "actions": ["update"], "before": {"name": "stored"}, "after": {"name": "old"}}}],
"resource_changes": [{"address": "module.m[\"k\"].a_b.c[0]", "mode": "managed", "type": "a_b",
  "provider_name": "registry.terraform.io/x/a", "action_reason": "replace_because_cannot_update", "change": {
  "actions": ["delete", "create"],
  "before": {"id": "1", "name": "old", "size": 9007199254740993, "tags": {"a": "1"}, "rule": [{"key": "x"}]},
  "after": {"name": "new", "size": 9007199254740993, "tags": {"a": "1"}, "rule": [{"key": "y"}, {"key": "x"}]},
  "after_unknown": {"id": true, "tags": {"b": true}},
  "before_sensitive": {}, "after_sensitive": {"rule": [{}, {"key": true}]}, "replace_paths": [["name"]]}}],
"configuration": {"root_module": {"module_calls": {"m": {"module": {"resources": [
  {"mode": "managed", "type": "a_b", "name": "c", "expressions": {"name": {"constant_value": "New"}}}]}}}}}}`

func TestAReplacementBecomesAnObject(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replacement)
	for _, text := range []string{replacement, "\ufeff" + replacement, utf16} {
		plan, err := Read(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		o := plan.Objects(nil)[0]
		if o.Action() != contract.Replace || !o.Recreate.Prior.IsNull() ||
			!o.Plan.RequiresReplace[0].Equals(cty.GetAttrPath("name")) {
			t.Errorf("not a replacement because of name: %#v", o.Plan)
		}
		for _, c := range []struct{ got, want cty.Value }{
			{o.Read.Prior.GetAttr("name"), cty.StringVal("stored")},
			{o.Plan.Prior.GetAttr("size"), cty.NumberIntVal(9007199254740993)},
			{o.Plan.Planned.GetAttr("id"), cty.UnknownVal(cty.String)},
			{o.Plan.Planned.GetAttr("tags"), cty.MapVal(map[string]cty.Value{"a": cty.StringVal("1"),
				"b": cty.UnknownVal(cty.String)})},
			{o.Plan.Config.GetAttr("name"), cty.StringVal("New")},
			{o.Plan.Config.GetAttr("size"), cty.NullVal(cty.Number)},
		} {
			if !values.Identical(c.got, c.want) {
				t.Errorf("got %#v, want %#v", c.got, c.want)
			}
		}
		if !o.MayShow(cty.GetAttrPath("name")) || o.MayShow(cty.GetAttrPath("rule").IndexInt(0).GetAttr("key")) {
			t.Errorf("a secret that moves in its list must stay hidden, and nothing else: %#v", o.Listing.Sensitive)
		}
	}
}

func TestWhatIsNotAPlanIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                  "is empty",
		"PK\x03\x04...":                        "a saved plan",
		`{"format_version":"1.0","values":{}}`: "a state",
		`{"version":4,"lineage":"x"}`:          "a state",
		`{"@message":"a"}` + "\n" + `{"@message":"b"}`:      "plan -json",
		`{"format_version":"2.0","planned_values":{}}`:      "Upgrade",
		`{"resource_changes":[{"address":"a.b"}]}`:          "no action",
		`{"resource_changes":"secret"}`:                     "wrong type",
		"Terraform will perform secret":                     "line 1 is not valid JSON",
		`{}`:                                                "not a plan",
		replacement[:200]:                                   "cut off",
		replacement + replacement:                           "one plan at a time",
		`{"planned_values":` + strings.Repeat("[", 100_000): "limit of 500",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
