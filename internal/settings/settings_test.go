package settings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/mend"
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
				{Pattern: "time_*", Options: map[string]json.RawMessage{}, Where: name + ":2"},
				{Pattern: "kubernetes_manifest", Options: map[string]json.RawMessage{"object_fields": []byte(`["status"]`)}, Where: name + ":3"},
			},
			Mends: []mend.Mend{
				{Type: "shop_rules", Path: "rule.name", Where: name + ":10", Equivalent: mend.Case},
				{Type: "shop_rules", Path: "rule.name", Where: name + ":13", Equivalent: mend.TrailingDot, PlanUnknown: true},
				{Type: "shop_rules", Path: "start", Where: name + ":20", RecomputeWhen: []string{"rule.days", "zone"}, FillUnknown: true, KeepKnown: true},
			},
		}
		got, err := Parse([]byte(content), name)
		if err != nil {
			t.Fatalf("%s: %v", variant, err)
		}
		// Mend's own Equal would leave Where out.
		if diff := cmp.Diff(asJSON(t, want), asJSON(t, got)); diff != "" {
			t.Errorf("%s: %s", variant, diff)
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
route {} # wrong number of labels
route "kubernetes_manifest" { object_fields = var.fields } # no references
route "kubernetes_manifest" { object_fields = 1e99999999 } # out of range
route "kubernetes_manifest" { object_fields = ["status"] }
route "kubernetes_manifest" { object_fields = [] } # other arguments at asplanned.hcl:7
mend "a_b" { keep_known = true } # wrong number of labels
mend "a_*" "c" { keep_known = true } # not a valid resource type
mend "a_b" ".c[0].d" { keep_known = true } # Did you mean "c.d"?
mend "a_b" "c..d" { keep_known = true } # not a valid attribute path
mend "a_b" "c" {} # this mend is empty
mend "a_b" "c" { equivalnt = "case" } # Did you mean "equivalent"?
mend "a_b" "c" { equivalent = "Duraton" } # Did you mean "duration"?
mend "a_b" "c" { equivalent = "anything" } # Use one of: case, cidr,
mend "a_b" "c" { equivalent = ["case"] } # takes one name
mend "a_b" "c" { equivalent = null } # takes one name
mend "a_b" "c" { equivalent = case } # text in quotes
mend "a_b" "c" { plan_unknown = "yes" } # true or false
mend "a_b" "c" { plan_unknown = true }
mend "a_b" "c" { plan_unknown = false } # line 21 sets plan_unknown to true
mend "a_b" "c" { recompute_when = "d" } # takes a list
mend "a_b" "c" { recompute_when = [] } # takes a list
mend "a_b" "c" { recompute_when = [1] } # names an argument
mend "a_b" "c" {
  keep_known = true
  when {} # holds only arguments
}
route "time_rotatin" {} # Did you mean "time_rotating"?
mend "a_b" "d" {} # this mend is empty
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
		"mend \"a_b\" \"c\" {\n":                 "asplanned.hcl:1: Unclosed configuration block",
		"\xff\xfem\x00":                          "UTF-16",
		strings.Repeat("route \"a\" {}\n", 2000): "limit of 1000 blocks",
		strings.Repeat("x {}\n", 60):             "and 10 more mistakes",
	} {
		if _, err := Parse([]byte(content), FileName); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestNamesInASuggestionStayText(t *testing.T) {
	want := mend.Mend{Type: "a_b", Path: "body.\"${x}\" %{y}\n}\\", Equivalent: mend.Empty, PlanUnknown: true, RecomputeWhen: []string{"c.d"}}
	file, err := Parse([]byte(mend.Format([]mend.Mend{want})), FileName)
	if err != nil || len(file.Mends) != 1 || !file.Mends[0].Equal(want) {
		t.Errorf("got %+v, %v", file.Mends, err)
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
