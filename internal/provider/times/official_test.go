package times_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestOurSchemasAreTheOfficialOnes(t *testing.T) {
	m, _ := newModule(t, "")
	ours := m.OurSchema()
	var file tfjson.ProviderSchemas
	if err := json.Unmarshal([]byte(clitest.ReadFile(t, "testdata/official/schema-0.14.0.json")), &file); err != nil {
		t.Fatal(err)
	}
	official := file.Schemas["registry.terraform.io/hashicorp/time"]
	if len(official.ResourceSchemas) != 4 || len(official.Functions) != 3 {
		t.Fatalf("the official schema is not whole: %+v", official)
	}
	for name, schema := range official.ResourceSchemas {
		if diff := cmp.Diff(clitest.Outline(schema), clitest.Outline(ours.ResourceSchemas[name])); diff != "" {
			t.Errorf("%s (-official +ours):\n%s", name, diff)
		}
		if ours.ResourceIdentitySchemas[name] != nil {
			t.Errorf("%s has an identity, and the official resource has none", name)
		}
	}
	for name, want := range official.Functions {
		got := ours.Functions[name]
		got.Description, got.Summary, got.Parameters[0].Description = "", "", ""
		if diff := cmp.Diff(want, got, cmp.Comparer(cty.Type.Equals)); diff != "" {
			t.Errorf("%s (-official +ours):\n%s", name, diff)
		}
	}
}

func TestOfficialStatesOpenUnchangedUntilARotationIsDue(t *testing.T) {
	all := clitest.ReadFile(t, "testdata/official/main.tf")
	for _, test := range []struct {
		state, config string
		due           changes
	}{
		{"all-0.14.0", all, changes{"time_rotating.days": replace}},
		{"all-0.9.1", all, changes{"time_rotating.days": replace}},
		{
			"time_rotating-0.7.2",
			rotating("rotation_days = 30") + `resource "terraform_data" "k" { triggers_replace = time_rotating.r.id }`,
			changes{r: replace, "terraform_data.k": replace},
		},
	} {
		t.Run(test.state, func(t *testing.T) {
			t.Parallel()
			clock := clitest.NewClock("2027-01-24T00:00:00Z")
			m := clitest.NewModule(t)
			m.Serve(func() tfprotov6.ProviderServer { return provider.NewServer(clock.Now) })
			m.MirrorOfficial(tools.TimeProvider) // init needs whichever provider the state names
			m.Write("main.tf", cli.Requiring("time")+test.config)
			m.Write(cli.StateFile, clitest.ReadFile(t, "testdata/official/"+test.state+".tfstate"))
			m.Run("init")
			m.ExpectEmptyPlan()
			clock.Advance(day)
			m.ExpectPlan(test.due)
		})
	}
}

// pairsOfUnits declares a resource for each pair of arguments, on a base where
// their order shows.
func pairsOfUnits(kind, baseArgument, base string, arguments []string) string {
	var config strings.Builder
	for i, first := range arguments {
		for j, second := range arguments[:i] {
			fmt.Fprintf(&config, "resource %q \"p%d%d\" {\n%s = %q\n%s\n%s\n}\n", kind, i, j, baseArgument, base, first, second)
		}
	}
	return config.String()
}

func TestResultsEqualTheOfficialProvidersOnAwkwardDates(t *testing.T) {
	config := pairsOfUnits("time_offset", "base_rfc3339", "2128-02-28T23:59:59.5-08:00", []string{
		"offset_years = 1", "offset_months = 1", "offset_days = 2", "offset_hours = 25", "offset_minutes = 1500", "offset_seconds = 90000",
	}) + strings.ReplaceAll(pairsOfUnits("time_offset", "base_rfc3339", "2128-01-29T00:00:00+00:00", []string{
		"offset_years = -1", "offset_months = 1", "offset_seconds = -1",
	}), `"p`, `"q`) + pairsOfUnits("time_rotating", "rfc3339", "2130-01-31T01:02:03+05:30", []string{
		"rotation_years = 1", "rotation_months = 1", "rotation_days = 2", "rotation_hours = 3", "rotation_minutes = 4",
	}) + `
		resource "time_rotating" "fixed" {
		  rfc3339          = "2130-01-01T00:00:00+00:00"
		  rotation_rfc3339 = "2131-01-01T01:02:03.5-03:00"
		  rotation_months  = 1
		}
		resource "time_static" "s" {
		  rfc3339 = "2020-01-01T01:02:03.50+02:00"
		}
		output "functions" {
		  value = [
		    [for t in ["2023-01-01T01:43:16.5+05:00", "2024-12-30T00:00:00Z"] : provider::time::rfc3339_parse(t)],
		    [for d in ["-1h30m0.5s", "0", "1ns", "2562047h"] : provider::time::duration_parse(d)],
		    [for n in [-1000, 0, 253402300799] : provider::time::unix_timestamp_parse(n)],
		  ]
		}`
	ours, _ := newModule(t, config)
	official := clitest.NewModule(t)
	official.MirrorOfficial(tools.TimeProvider)
	official.Write("main.tf", config)
	official.Write("versions.tf", "terraform {\nrequired_providers {\ntime = { source = \"hashicorp/time\" }\n}\n}")
	official.Run("init")

	results := func(m *clitest.Module) map[string]any {
		m.Apply()
		state, err := m.State()
		if err != nil {
			t.Fatal(err)
		}
		results := map[string]any{"outputs": m.Run("output", "-json").Stdout}
		for address, instance := range state {
			results[address] = instance.Attributes
		}
		return results
	}
	if diff := cmp.Diff(results(official), results(ours)); diff != "" {
		t.Errorf("(-official +ours):\n%s", diff)
	}
}

func TestOfficialToOursAndBackPlansEmptyAtEachSwitch(t *testing.T) {
	t.Parallel()
	// WITH stands for the line that picks the provider.
	const shared = `
		resource "time_rotating" "days" {
		  WITH
		  rotation_days = 30
		}
		resource "time_rotating" "summer" {
		  WITH
		  rfc3339         = "2130-01-31T01:02:03.50+01:00"
		  rotation_months = 6
		  triggers        = { k = "v" }
		}
		resource "time_rotating" "deadline" {
		  WITH
		  rotation_rfc3339 = "2140-01-01T00:00:00+00:00"
		}
		resource "time_static" "s" {
		  WITH
		}
		resource "time_offset" "o" {
		  WITH
		  offset_days  = 1
		  offset_hours = 11
		}
		resource "time_sleep" "z" {
		  WITH
		  create_duration = "1ms"
		}
		resource "terraform_data" "key" { triggers_replace = time_rotating.days.id }`
	// The same again for ours to create, one with an anchor that the official
	// provider would create again on every apply.
	added := strings.NewReplacer(`"days"`, `"anchored"`, "rotation_days = 30", "rotation_years = 50\nrfc3339 = \"1900-01-01T00:00:00Z\"",
		`"summer"`, `"summer2"`, `"deadline"`, `"deadline2"`, `"s"`, `"s2"`, `"o"`, `"o2"`, `"z"`, `"z2"`, `"key"`, `"key2"`).Replace(shared)

	m := clitest.NewModule(t)
	m.MirrorOurs()
	m.MirrorOfficial(tools.TimeProvider)
	zone, err := filepath.Abs("testdata/central-europe.tzif")
	if err != nil {
		t.Fatal(err)
	}
	// In this zone the official provider moves "summer" to another offset.
	m.Env = append(m.Env, "TZ=:"+zone)
	m.Write("versions.tf", cli.Requiring("asplanned"))
	use := func(line, config string) {
		m.Write("main.tf", strings.ReplaceAll(config, "WITH", line))
	}

	use("", shared)
	m.Run("init")
	m.Apply()
	m.ExpectAttributes("time_rotating.summer", attributes{"rotation_rfc3339": "2130-07-31T01:02:03+02:00"})

	use("provider = asplanned", shared)
	m.ExpectEmptyPlan()
	use("provider = asplanned", shared+"\n"+added)
	m.Apply()
	if state := m.Run("state", "pull").Stdout; strings.Contains(state, "hashicorp/time") {
		t.Fatalf("the state still names the official provider:\n%s", state)
	}
	m.ExpectAttributes("time_rotating.summer2", attributes{"rotation_rfc3339": "2130-07-31T01:02:03.5+01:00"})

	use("", shared+"\n"+added)
	m.ExpectEmptyPlan()
	m.Apply()
	m.ExpectEmptyPlan()
}

// adoptedFrom applies a configuration with the official provider, and hands its
// time_* resources to ours.
func adoptedFrom(t *testing.T, config string) *clitest.Module {
	t.Helper()
	m, _ := newModule(t, config)
	m.MirrorOfficial(tools.TimeProvider)
	m.Write("versions.tf", "")
	m.Run("init")
	m.Apply()
	m.Write("versions.tf", cli.Requiring("time"))
	return m
}

func TestAnOverruledUnknownLeavesAnAdoptedDeadlineAlone(t *testing.T) {
	const anchor = `rfc3339 = "2130-01-01T00:00:00.5Z"`
	m := adoptedFrom(t, rotating(anchor, "rotation_months = 1"))
	m.Write("main.tf", later("days = tonumber(null)")+rotating(anchor, "rotation_months = 1", "rotation_days = local.later.days"))
	m.Apply()
	m.ExpectAttributes(r, attributes{"rotation_rfc3339": "2130-02-01T00:00:00Z"})
}

func TestATimestampThatOnlyTheOfficialProviderTakesIsCorrectedInPlace(t *testing.T) {
	m := adoptedFrom(t, rotating(`rfc3339 = "2130-01-01T9:00:00Z"`, "rotation_days = 1"))
	clitest.ExpectText(t, m.Fail("plan"), "Invalid rfc3339")
	m.Write("main.tf", rotating(`rfc3339 = "2130-01-01T09:00:00Z"`, "rotation_days = 1"))
	m.ExpectPlan(changes{r: "update"})
}

func TestAResourceMayMoveAndBeAdoptedInOnePlan(t *testing.T) {
	m := adoptedFrom(t, rotating("rotation_years = 50")+`resource "time_static" "a" {}`)
	m.Write("main.tf", rotating("count = 1", "rotation_years = 50")+`
		resource "time_static" "b" {}
		moved {
		  from = time_static.a
		  to   = time_static.b
		}`)
	applyPlanned(t, m, changes{})
	m.ExpectEmptyPlan()
}
