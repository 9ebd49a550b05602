package report

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

var role = schema.NewObject(&schema.Field{Name: "max_ttl", Type: cty.String}, &schema.Field{Name: "tags", Type: cty.Map(cty.String)})

func respelt(path cty.Path) *record.Diagnosis {
	return &record.Diagnosis{
		Provider: record.Provider{Address: "registry.opentofu.org/hashicorp/vault", Version: "5.9.0"},
		CLI:      record.CLI{Name: "tofu", Version: "1.11.5"},
		Resource: "vault_role", Rule: contract.Converge, Cause: record.Respelt,
		Changes: []record.Change{{Path: record.NewPath(role, path), Kind: contract.Changed, From: record.Known, To: record.Known}},
		Calls: []record.Call{
			{Method: protocol.Apply, Action: contract.Create}, {Method: protocol.Read}, {Method: protocol.Plan, Action: contract.Update},
		},
		Mends: []mend.Mend{{Type: "vault_role", Path: "max_ttl", Equivalent: mend.Duration}},
	}
}

func file(t *testing.T, name string, diagnoses ...*record.Diagnosis) string {
	t.Helper()
	var run Run
	for _, d := range diagnoses {
		run.Entries = append(run.Entries, record.Entry{Diagnosis: d})
	}
	content, err := run.File(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheJSONHasEachFaultOnceWithItsFixedFields(t *testing.T) {
	ttl := cty.GetAttrPath("max_ttl")
	incurable := respelt(ttl)
	incurable.Cause, incurable.Mends, incurable.Changes = record.ObjectNotFound, nil, nil
	var got map[string]any
	if err := json.Unmarshal([]byte(file(t, "r.json", respelt(ttl), incurable, respelt(ttl))), &got); err != nil {
		t.Fatal(err)
	}
	entry := func(path, cause string, suggestion any) any {
		return map[string]any{
			"provider": "hashicorp/vault", "provider_version": "5.9.0", "resource": "vault_role", "rule": "converge",
			"path": path, "cause": cause, "suggestion": suggestion, "tolerated": false,
		}
	}
	want := map[string]any{"version": 1.0, "diagnoses": []any{
		entry("", wordings[record.ObjectNotFound].likely, nil),
		entry("max_ttl", "The provider returned the same duration in another spelling.", mend.Format(respelt(ttl).Mends)),
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if empty := file(t, "r"); !strings.Contains(empty, `"diagnoses": []`) {
		t.Errorf("without faults: %s", empty)
	}
}

func TestTheMarkdownHasWhatATrackerNeedsAndNoMarkupFromOutside(t *testing.T) {
	page := file(t, "R.MD", respelt(cty.GetAttrPath("tags").IndexString("\n# <b>`x`")))
	for _, line := range []string{
		"## 1. Rule `converge`", "    Provider  hashicorp/vault 5.9.0", "    CLI       tofu 1.11.5",
		"    tags[\"\\n# <b>`x`\"]: set after the refresh, changed in the next plan",
		"1. `ApplyResourceChange`: action create", "2. `ReadResource`",
		"3. `PlanResourceChange`: action update, with the same configuration, **breaks the rule**", `    mend "vault_role" "max_ttl" {`,
	} {
		if !slices.Contains(strings.Split(page, "\n"), line) {
			t.Errorf("no line is %q:\n%s", line, page)
		}
	}
}

// A run may have judged nothing, as when the CLI was not started.
func TestAnEmptyReportDoesNotVouchForTheProviders(t *testing.T) {
	if page := file(t, "r.md"); !strings.HasSuffix(page, "\nasplanned found no fault in this run.\n") {
		t.Error(page)
	}
}

func TestARouteIsPreferredToAMend(t *testing.T) {
	d := respelt(cty.GetAttrPath("max_ttl"))
	d.Route = true
	if _, detail := Warning(*d); !strings.HasSuffix(detail, "\n\n  route \"vault_role\" {}") || strings.Contains(detail, "mend") {
		t.Error(detail)
	}
}

func TestEveryEquivalenceHasWords(t *testing.T) {
	for _, name := range mend.Equivalences() {
		if respellings[name] == "" {
			t.Errorf("%s has none", name)
		}
	}
}

func TestTheRunEndsWithALineForEachMend(t *testing.T) {
	run := Run{
		Settings: settings.File{
			Routes: []settings.Route{{Pattern: "time_*", Where: "f:1"}, {Pattern: "aws_*", Where: "f:2"}},
			Mends: []mend.Mend{
				{Type: "a", Path: "x", Where: "f:3"}, {Type: "a", Path: "y", Where: "f:4"}, {Type: "b", Path: "z", Where: "f:5"}, {Type: "a", Path: "z", Where: "f:6"},
			},
		},
		Entries: []record.Entry{
			{Schema: "p"}, {Matched: "f:1"}, {Matched: "f:3"}, {Matched: "f:4"}, {Matched: "f:6"},
			{Acted: "f:3"}, {Acted: "f:3"}, {StoodAside: "f:3"}, {StoodAside: "f:6"}, {Notice: "n"}, {Notice: "n"},
		},
	}
	want := []string{
		`asplanned: n`,
		`asplanned: f:2: route "aws_*" names no resource type of the locked providers`,
		`asplanned: f:3: mend "a" "x" acted 2 times`,
		`asplanned: f:4: mend "a" "y" was not needed in this run; it may go once a provider upgrade has fixed the fault`,
		`asplanned: f:5: mend "b" "z" names no resource type of the locked providers`,
		`asplanned: f:6: mend "a" "z" did not act in this run, because it had to stand aside`,
	}
	if got := run.Closing(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	run.Entries = nil
	if got := run.Closing(); got != nil {
		t.Errorf("after a command that started no provider: %q", got)
	}
}

// Texts are written from a record alone, so a value could leak only through a
// field that can hold one. Whoever adds a plain string must add it here, too.
func TestARecordedDiagnosisHasNoRoomForAValue(t *testing.T) {
	var plain []string
	var walk func(reflect.Type, string)
	walk = func(of reflect.Type, name string) {
		switch {
		case of.Kind() == reflect.Struct:
			for field := range of.Fields() {
				walk(field.Type, name+"."+field.Name)
			}
		case of.Kind() == reflect.Slice:
			walk(of.Elem(), name)
		case of.Kind() == reflect.Bool, of.Kind() == reflect.String && of.PkgPath() != "":
		default:
			plain = append(plain, name)
		}
	}
	walk(reflect.TypeFor[record.Diagnosis](), "")
	names := []string{
		".Provider.Address", ".Provider.Version", ".CLI.Name", ".CLI.Version", ".Resource", ".Changes.Path.text",
		".Mends.Type", ".Mends.Path", ".Mends.Where", ".Mends.RecomputeWhen",
	}
	if !slices.Equal(plain, names) {
		t.Errorf("these fields can hold any text: %q", plain)
	}
}
