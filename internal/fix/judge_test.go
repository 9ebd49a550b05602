package fix

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestACureThatAddsAChangeIsTakenBack(t *testing.T) {
	// No reference leads from the literal to the second resource, which reads it from the file.
	const main = `
resource "mock_legacy_respelt" "a" { ttl = "90m" }
resource "terraform_data" "reader" { input = filemd5("main.tf") }
`
	m := newModule(t, "main.tf", main)
	m.Apply()
	clitest.ExpectText(t, m.fix("--yes"), "the plan then has a new change of terraform_data.reader")
	m.expectFile("main.tf", main)
	m.wrapped.ExpectEmptyPlan()
}

// A list is skipped only as a whole.
func TestYesHidesNoRealDifferenceBesideASpelling(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	object := schema.NewObject(&schema.Field{Name: "hosts", Type: cty.List(cty.String), Optional: true})
	hosts := func(a, b string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"hosts": cty.ListVal([]cty.Value{cty.StringVal(a), cty.StringVal(b)})})
	}
	held, config := hosts("web", "other"), hosts("WEB", "mail")
	planning := func(action contract.Action, planned cty.Value) diagnose.Input {
		return diagnose.Input{Planned: []*timeline.Object{{
			Type: "a_b", Schema: object, Listing: &timeline.Listing{Address: "a_b.c", Action: action},
			Plan: &contract.PlanCall{Schema: object, Prior: held, Config: config, Planned: planned},
		}}}
	}
	create := contract.ApplyCall{
		Schema: object, Legacy: true, Prior: cty.NullVal(object.Type), Config: config, Planned: config, Result: held,
	}
	watched := []*timeline.Object{{Type: "a_b", Schema: object, Apply: &timeline.Applied{ApplyCall: create}}}
	if err := lastapply.Replace(dir, diagnose.Input{Watched: watched}, nil); err != nil {
		t.Fatal(err)
	}
	rootOf := func(in diagnose.Input) *root {
		in.Outlived = runtest.Must(lastapply.Read(dir)).Outlived
		module := new(report.Module)
		module.Diagnose(in)
		return newRoot(module, launch.Command{DataDir: dir})
	}
	before, empty := rootOf(planning(contract.Update, config)), rootOf(planning(contract.NoOp, held))

	var all, byYes []*cure
	s := &session{Options: Options{Yes: true}}
	for _, c := range s.causesInPlan(before) {
		if all = append(all, c.cures[0]); s.isAllowed(c.cures[0]) {
			byYes = append(byYes, c.cures[0])
		}
	}
	if len(byYes) != 1 || harmInRoot(byYes, before, empty) == "" {
		t.Errorf("--yes takes %d of %d cures, and accepts an empty plan", len(byYes), len(all))
	}
	if harm := harmInRoot(all, before, empty); harm != "" {
		t.Errorf("with an approval, %s", harm)
	}
}
