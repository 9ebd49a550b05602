package settings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/release/family"
)

const sample = `version = 1
route "time_*" {}
route "kubernetes_manifest" {
  object_fields = ["status"]
}
route "time_*" {}
resource "shop_rules" {
  fixed = { bucket = shop_bucket.b.id }
}
mend "shop_rules" "rule.name" {
  equivalent = "case"
}
mend "shop_rules" "rule.name" {
  equivalent   = "trailing_dot"
  plan_unknown = true
}
mend "shop_rules" "rule.name" {
  equivalent = "case" # pasted again
}
mend "shop_rules" "start" {
  recompute_when = [zone, "rule.days", rule.days]
  fill_unknown   = true
  keep_known     = true
}
mend "shop_rules" "etag" {
  plan_unknown = false
}
reset = ["sh", "reset.sh"]
mend "shop_*" "size" {
  where = { "rule.name" = "a", port = 80 }
  skip  = { from = -1, to = null }
}
mend "shop_*" "tags" { server_adds = ["b", "a:*"] }
`

func TestLoadReadsAFileHoweverItWasSaved(t *testing.T) {
	for variant, content := range map[string]string{
		"clean":           sample,
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + sample,
		"tabs":            strings.ReplaceAll(sample, " ", "\t"),
		"no last newline": strings.TrimSpace(sample),
	} {
		const name = FileName
		want := File{
			Name: name,
			Routes: []Route{
				{Pattern: "time_*", Options: map[string]json.RawMessage{}, Origin: name + ":2"},
				{Pattern: "kubernetes_manifest", Options: map[string]json.RawMessage{"object_fields": []byte(`["status"]`)}, Origin: name + ":3"},
			},
			Mends: []mend.Mend{
				{Type: "shop_rules", Path: "rule.name", Origin: name + ":10", Kind: mend.Case},
				{Type: "shop_rules", Path: "rule.name", Origin: name + ":13", Kind: mend.TrailingDot},
				{Type: "shop_rules", Path: "rule.name", Origin: name + ":13", Kind: mend.PlanUnknown{}},
				{Type: "shop_rules", Path: "start", Origin: name + ":20", Kind: mend.FillUnknown{}},
				{Type: "shop_rules", Path: "start", Origin: name + ":20", Kind: mend.RecomputeWhen{"rule.days", "zone"}},
				{Type: "shop_rules", Path: "start", Origin: name + ":20", Kind: mend.KeepKnown{}},
				{Type: "shop_*", Path: "size", Origin: name + ":29", Where: mend.Where{"rule.name": "a", "port": "80"}, Kind: mend.Skip{
					From: cty.NumberIntVal(-1), To: cty.NullVal(cty.DynamicPseudoType),
				}},
				{Type: "shop_*", Path: "tags", Origin: name + ":33", Kind: mend.ServerAdds{"a:*", "b"}},
			},
		}
		got, err := Parse([]byte(content), name)
		if err != nil {
			t.Fatalf("%s: %v", variant, err)
		}
		// Mend's own Equal would leave Origin out.
		if diff := cmp.Diff(asJSON(t, want), asJSON(t, got)); diff != "" {
			t.Errorf("%s: %s", variant, diff)
		}
		var inShim File
		if err := json.Unmarshal([]byte(asJSON(t, got)), &inShim); err != nil || asJSON(t, inShim) != asJSON(t, want) {
			t.Errorf("%s: a shim reads %+v, %v", variant, inShim, err)
		}
	}
}

func asJSON(t *testing.T, file File) string {
	encoded, err := json.MarshalIndent(file, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// Each line of this file has the mistake that its comment names, or none.
const mistaken = `versin = 1 # Did you mean "version"?
rout "time_*" {} # Did you mean "route"?
mends "a_b" "c" {} # Did you mean "mend"?
route {} # Missing type
route "kubernetes_manifest" { object_fields = var.fields } # no references
route "kubernetes_manifest" { object_fields = 1e99999999 } # out of range
route "kubernetes_manifest" { object_fields = ["status"] }
route "kubernetes_manifest" { object_fields = [] } # another value in the block at asplanned.hcl:7
mend "a_b" { keep_known = true } # Missing attribute
mend "a_b.x" "c" { keep_known = true } # not a valid resource type
mend "a_b" ".c[0].d" { keep_known = true } # Did you mean "c.d"?
mend "a_b" "c..d" { keep_known = true } # not a valid attribute path
mend "a_b" "c" {} # Empty mend
mend "a_b" "c" { equivalnt = "case" } # Did you mean "equivalent"?
mend "a_b" "c" { equivalent = "Duraton" } # Did you mean "duration"?
mend "a_b" "c" { equivalent = "anything" } # Use one of: case, cidr,
mend "a_b" "c" { equivalent = ["case"] } # takes one name
mend "a_b" "c" { equivalent = null } # takes one name
mend "a_b" "c" { equivalent = case } # text in quotes
mend "a_b" "c" { plan_unknown = "yes" } # true or false
mend "a_b" "c" { plan_unknown = true }
mend "a_b" "c" { plan_unknown = false } # the one at asplanned.hcl:21
mend "a_b" "c" { recompute_when = "d" } # takes a list
mend "a_b" "c" { recompute_when = [] } # takes a list
mend "a_b" "c" { recompute_when = [1] } # takes a list
mend "a_b" "c" {
  keep_known = true
  when {} # Unsupported block type
}
route "time_rotatin" {} # Did you mean "time_rotating"?
route "kubernetes_manifest" { dry_run = true } # other arguments at asplanned.hcl:7
route "time_[" {} # not a valid pattern
route "tme_*" {} # Did you mean "time_*"?
route "aws_instance" {} # use a mend block
route "kubernetes_*" { object_field = [] } # Did you mean "object_fields"?
route "kubernetes_*" { host = "h" } # comes from the provider block
route "time_*" { strict_drift = true } # takes no options
route "kubernetes_*" { object_fields = "spec" } # must be a list of strings
route "kubernetes_*" { object_fields = [null] } # must be a list of strings
route "kubernetes_*" { dry_run = "no" } # must be true or false
route "*" { object_fields = ["status"] }
mend "a_[" "c" { keep_known = true } # not a valid resource type
mend "a_b" "c" { when_changed = ["d"] } # needs plan_unknown
mend "a_b" "c" { recompute_when = [d[0].e] } # Did you mean "d.e"?
mend "a_b" "c" { where = { name = "a" } } # Empty mend
mend "a_b" "c" { where = { name = ["a"] } } # plain values
mend "a_b" "c" { skip = { from = 1 } } # the two sides
mend "a_b" "c" { skip = { from = 1, to = 1 } } # no change to skip
mend "a_b" "c" { skip = "a" } # the two sides
mend "a_b" "c" { server_adds = "a" } # takes a list
mend "a_b" "d" {} # Empty mend
`

func TestEveryMistakeIsReportedWithItsLine(t *testing.T) {
	_, err := Parse([]byte(mistaken), FileName)
	if err == nil {
		t.Fatal("the file was accepted")
	}
	reported := strings.Split(err.Error(), "\n")
	for i, line := range strings.Split(mistaken, "\n") {
		_, want, ok := strings.Cut(line, " # ")
		if !ok {
			continue
		}
		if len(reported) == 0 || !strings.HasPrefix(reported[0], fmt.Sprintf("asplanned.hcl:%d: ", i+1)) || !strings.Contains(reported[0], want) {
			t.Fatalf("line %d: want %q, but the rest is %q", i+1, want, reported)
		}
		reported = reported[1:]
	}
	if len(reported) > 0 {
		t.Errorf("also reported: %q", reported)
	}
}

func TestFilesThatCannotBeReadAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"mend \"a_b\" \"c\" {\n":              "asplanned.hcl:1: Unclosed configuration block",
		"\xff\xfem\x00":                       "UTF-16",
		strings.Repeat("locals {}\n", 10_001): "limit is 10000 blocks",
		"version = 2\nfuture {}":              "asplanned.hcl:1: Settings of a later release",
		strings.Repeat("x {}\n", 60):          "and 10 more mistakes",
	} {
		if _, err := Parse([]byte(content), FileName); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTextInAMendStaysText(t *testing.T) {
	const text = "\"${x}\" %{y}\n}\\\r*/ $${z}\x1b"
	keyed := cty.ObjectVal(map[string]cty.Value{"for": cty.StringVal(text), "null": cty.NumberFloatVal(-0.5), text: cty.EmptyTupleVal})
	want := []mend.Mend{
		{Type: "a_b", Path: "body." + text, Kind: mend.ServerAdds{text}, Where: mend.Where{"for": text}},
		{Type: "a_b", Path: "c", Kind: mend.Skip{From: keyed, To: cty.StringVal(text)}},
	}
	written := mend.FormatWithComment(text+"\nmend \"a_b\" \"c\" { keep_known = true }", want)
	file, err := Parse([]byte(written), FileName)
	if err != nil || !slices.EqualFunc(file.Mends, want, mend.Mend.Equal) || strings.ContainsAny(written, "\r\x1b") {
		t.Errorf("got %+v, %v from\n%s", file.Mends, err, written)
	}
}

func TestTheCheckerGetsTheRest(t *testing.T) {
	_, rest, diags := Decode([]byte(sample), FileName)
	if blocks := rest.Content.Blocks; diags.HasErrors() || len(blocks) != 1 || blocks[0].Type != "resource" || rest.Content.Attributes["reset"] == nil {
		t.Errorf("got %+v, %v", rest.Content, diags)
	}
}

func TestTheFirstFileWinsWhereTwoDisagreeAndAllElseAddsUp(t *testing.T) {
	parse := func(name, content string) File {
		file, err := Parse([]byte(content), name)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	near := parse("near", `route "kubernetes_manifest" { dry_run = false }
		mend "a_b" "c" { equivalent = "case" }
		mend "a_b" "c" { equivalent = "trailing_dot" }
		mend "a_b" "d" { plan_unknown = false }`)
	far := parse("far", `route "kubernetes_manifest" { dry_run = true }
		route "kubernetes_*" { dry_run = true }
		mend "a_b" "c" { equivalent = "whitespace" }
		mend "a_b" "d" { plan_unknown = true }
		mend "a_b" "d" { keep_known = true }
		mend "a_b" "d" {
			where        = { name = "x" }
			plan_unknown = true
		}`)
	all := Merge(Merge(File{}, near), far)
	var origins []string
	for _, route := range all.Routes {
		origins = append(origins, route.Origin)
	}
	for _, m := range all.Mends {
		origins = append(origins, m.Origin)
	}
	if got := strings.Join(origins, " "); got != "near:1 far:2 near:2 near:3 far:5 far:6" || all.Name != "near" {
		t.Errorf("%s has %s", all.Name, got)
	}
	if got := RouteOptions(all.Routes, family.Kubernetes)["dry_run"]; !got.RawEquals(cty.False) {
		t.Errorf("dry_run is %#v", got)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		var content []byte
		for i := range count {
			content = fmt.Appendf(content, "mend \"a_b\" \"tags.k%d\" {\n  equivalent = \"case\"\n}\n", i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(content, FileName); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzParse checks that no input panics, and that the mends of one that is accepted
// survive being written and read again.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	for line := range strings.Lines(mistaken) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := Parse([]byte(content), FileName)
		if err != nil {
			return
		}
		again, err := Parse([]byte(mend.Format(file.Mends)), FileName)
		if err != nil || !slices.EqualFunc(file.Mends, again.Mends, mend.Mend.Equal) {
			t.Errorf("%+v came back as %+v, %v", file.Mends, again.Mends, err)
		}
	})
}
