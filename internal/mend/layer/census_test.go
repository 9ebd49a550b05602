package layer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestSuggestionsCureEachCommonFault(t *testing.T) {
	m, _ := newMockModule(t, clitest.ReadFile(t, "testdata/curable.tf"))
	m.pasteSuggestions([]string{
		"mock_respelt_plan name equivalent = case",
		"mock_unknown_defaulted steps plan_unknown = true",
	})
	m.pasteSuggestions([]string{
		"mock_flipping_default force equivalent = empty",
		"mock_left_unknown slot.serial fill_unknown = true",
		"mock_left_unknown status fill_unknown = true",
		"mock_null_zero enabled equivalent = empty",
		"mock_null_zero network equivalent = empty",
		"mock_null_zero prefix equivalent = empty",
		"mock_null_zero tags equivalent = empty",
		"mock_reordered groups equivalent = order",
		"mock_reordered member equivalent = order",
		"mock_respelt hosts equivalent = case",
		"mock_respelt manifest equivalent = case", // a report holds no key
		"mock_respelt many.name equivalent = case",
		"mock_respelt member.name equivalent = case",
		"mock_respelt named.name equivalent = case",
		"mock_respelt one.name equivalent = case",
		"mock_respelt rule.filter.name equivalent = case",
		"mock_respelt rule.name equivalent = case",
		"mock_respelt tags equivalent = case",
		"mock_respelt unique.name equivalent = case",
		"mock_unknown_misread hash plan_unknown = true",
		"mock_unknown_misread hash when_changed = [input]",
	})
	// Only an apply that succeeds has a next plan.
	m.pasteSuggestions([]string{
		"mock_legacy_respelt host equivalent = case",
		"mock_legacy_respelt host equivalent = trailing_dot",
		"mock_legacy_respelt ttl equivalent = duration",
		"mock_unknown_every_plan status keep_known = true",
	})
	m.converge()
	m.ExpectAttributes("mock_left_unknown.x", map[string]string{"status": "chosen", "slot": "[map[name:a serial:chosen] map[name:b serial:chosen]]"})
	m.pasteSuggestions([]string{
		"mock_computed_changed url plan_unknown = true",
		"mock_computed_changed url when_changed = [input]",
		"mock_legacy_changed url plan_unknown = true",
		"mock_legacy_changed url when_changed = [input]",
	}, "-var=step=2")
	if result := m.converge("-var=step=3"); strings.Contains(result.Text(), mock.ForeignPlan) || strings.Contains(result.Text(), "stood aside") {
		t.Error(result.Output())
	}

	// A colleague without mends puts the server's spelling into the state, which then looks like an edit.
	// That is sent once, unless it would replace the object.
	m.plain.Apply("-refresh-only", "-var=step=3")
	clitest.ExpectText(t, m.Fail("plan", "-var=step=3"), "with mock_null_zero.x", `spell "prefix" differently`, "`asplanned fix`", "`terraform taint`")
	m.Run("taint", "mock_null_zero.x")
	m.ExpectPlan(map[string]string{
		"mock_null_zero.x": "delete,create", "mock_legacy_respelt.x": "update", "mock_reordered.x": "update", "mock_respelt.x": "update",
	}, "-var=step=3")
	m.converge("-var=step=3")
}

func TestFaultsThatNoMendCuresGetNoSuggestion(t *testing.T) {
	m, _ := newMockModule(t, clitest.ReadFile(t, "testdata/incurable.tf"))
	m.expectNoSuggestion([]string{
		"mock_default_not_taken", "mock_id_unknown", "mock_not_echoed", "mock_not_taken", "mock_server_adds",
		"mock_set_mismatch", "mock_thing", "mock_vanished",
	})
	m.expectNoSuggestion([]string{"mock_usage_refused"}, "-target=mock_usage_refused.x")
	m.expectNoSuggestion([]string{"mock_action_changed", "mock_id_changed"}, "-var=step=2", "-target=mock_action_changed.x", "-target=mock_id_changed.x")
}

const thingMends = `
	mend "mock_thing" "name" { equivalent = "case" }
	mend "mock_thing" "zones" { equivalent = "order" }
	mend "mock_thing" "etag" { plan_unknown = true }
	mend "mock_thing" "text" { equivalent = "whitespace" }`

func TestMendsLeaveDriftVisibleUnderProtocol5(t *testing.T) {
	m, store := newMockModule(t, `
		resource "mock_thing" "x" {
			name  = "Db"
			zones = ["b", "a"]
			size  = var.step
		}`, mock.ProtocolVariable+"=5")
	m.paste(thingMends)
	clitest.ExpectText(t, m.converge(), "mends acted:", `mend "mock_thing" "name"`)
	m.ExpectPlan(map[string]string{"mock_thing.x": "update"}, "-var=step=2")
	m.Run("apply", "saved.tfplan")

	// An import has the server's spelling, in an attribute that forces replacement.
	id := m.Instance("mock_thing.x").Attributes["id"].(string)
	m.plain.Run("state", "rm", "mock_thing.x")
	m.Run("import", "mock_thing.x", id)
	clitest.ExpectText(t, m.Fail("plan", "-var=step=2"), "a change of spelling alone would replace this object")
	m.paste(`mend "mock_thing" "name" { skip = { from = "db", to = "Db" } }`)
	m.ExpectPlan(map[string]string{"mock_thing.x": "update"}, "-var=step=2") // the order of the zones
	m.converge("-var=step=2")

	file := filepath.Join(store, id+".json")
	if err := os.WriteFile(file, []byte(strings.Replace(clitest.ReadFile(t, file), `["a","b"]`, `["a","c"]`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	m.ExpectPlan(map[string]string{"mock_thing.x": "update"}, "-var=step=2")
	m.converge("-var=step=2")
	clitest.ExpectText(t, m.Fail("apply", "-auto-approve", "-var=step=100"), ".size: was cty.NumberIntVal(100), but now cty.NumberIntVal(50)")
}

func TestMendThatStandsAsideSaysWhy(t *testing.T) {
	m, _ := newMockModule(t, `
		resource "terraform_data" "u" { input = var.step }
		resource "mock_unknown_defaulted" "x" { steps = terraform_data.u.output == 1 ? null : "default" }`)
	m.paste(`mend "mock_unknown_defaulted" "steps" { plan_unknown = true }`)
	m.Apply()
	plan := m.ExpectPlan(map[string]string{"terraform_data.u": "update"}, "-var=step=2")
	clitest.ExpectText(t, plan.Result, `asplanned.hcl:1: mend "mock_unknown_defaulted" "steps" stood aside, because it would have turned a plan with no change`)
}

func TestMendOnAMissingAttributeStopsTheRun(t *testing.T) {
	m, store := newMockModule(t, `resource "mock_thing" "x" { name = "a" }`)
	m.paste("\n" + `mend "mock_thing" "zone" { equivalent = "order" }`)
	result, _ := m.try()
	clitest.ExpectText(t, result, "asplanned.hcl:2", `Did you mean "zones"?`)
	if created := runtest.Must(filepath.Glob(filepath.Join(store, "*.json"))); result.ExitCode != 1 || len(created) > 0 {
		t.Errorf("exit code %d, and the server has %v", result.ExitCode, created)
	}
}

func TestMendOnARoutedTypeGetsANotice(t *testing.T) {
	m := newModule(t, `resource "time_rotating" "r" { rotation_days = 1 }`, tools.TimeProvider)
	m.paste(`route "time_*" {}` + "\n" + `mend "time_rotating" "rotation_days" { recompute_when = ["triggers"] }`)
	clitest.ExpectText(t, runtest.WrapWithRoutes(t, m.plain).Run("plan"), "asplanned.hcl:2", "does nothing, because a route block")
}
