package times_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestEveryArgumentMayBeUnknownOnCreateAndOnUpdate(t *testing.T) {
	const (
		count     = "local.later.count"
		timestamp = "local.later.timestamp"
		delay     = "local.later.delay"
		trigger   = "triggers = { k = local.later.delay }\n"
	)
	type unknown = map[string]bool
	resources := []struct {
		address, body, action string
		unknown               unknown // in the plan of the change
	}{
		{"time_rotating.years", "rotation_years = " + count, "update", unknown{"id": false, "year": true}},
		{"time_rotating.months", "rotation_months = " + count, "update", unknown{"id": false, "month": true}},
		{"time_rotating.days", "rotation_days = " + count, "update", unknown{"id": false, "day": true}},
		{"time_rotating.hours", "rotation_hours = " + count, "update", unknown{"id": false, "hour": true}},
		{"time_rotating.minutes", "rotation_minutes = " + count, "update", unknown{"id": false, "minute": true}},
		{"time_rotating.deadline", "rotation_rfc3339 = " + timestamp, "update", unknown{"id": false, "rfc3339": false, "unix": true}},
		{"time_rotating.overruled", "rotation_hours = 1\nrotation_days = " + count, "update", unknown{"rotation_rfc3339": false, "unix": false}},
		{"time_rotating.null", "rotation_days = 1\nrotation_hours = local.later.no_count\nrotation_rfc3339 = local.later.no_timestamp",
			"update", unknown{"id": false, "unix": true}},
		{"time_rotating.anchor", "rotation_days = 1\nrfc3339 = " + timestamp, replace, unknown{"id": true}},
		{"time_rotating.no_anchor", "rotation_days = 1\nrfc3339 = local.later.no_timestamp", replace, unknown{"id": true}},
		{"time_rotating.trigger", trigger + "rotation_days = 1", replace, unknown{"id": true}},
		{"time_rotating.triggers", "triggers = local.later.map\nrotation_days = 1", replace, unknown{"id": true}},
		{"time_offset.counts", "offset_years = " + count + "\noffset_months = " + count + "\noffset_days = " + count +
			"\noffset_hours = " + count + "\noffset_minutes = " + count + "\noffset_seconds = " + count,
			"update", unknown{"id": false, "base_rfc3339": false, "rfc3339": true}},
		{"time_offset.base", "offset_days = 1\nbase_rfc3339 = " + timestamp, "update", unknown{"id": true, "rfc3339": true}},
		{"time_offset.no_base", "offset_days = 1\nbase_rfc3339 = local.later.no_timestamp", "update", unknown{"id": true}},
		{"time_offset.trigger", trigger + "offset_days = 1", replace, unknown{"id": true}},
		{"time_static.timestamp", "rfc3339 = " + timestamp, replace, unknown{"id": true, "unix": true}},
		{"time_static.trigger", trigger + `rfc3339 = "` + start + `"`, replace, unknown{"id": false, "unix": false}},
		{"time_sleep.delays", "create_duration = " + delay + "\ndestroy_duration = " + delay, "update", unknown{"id": false}},
		{"time_sleep.trigger", trigger + `create_duration = "1ms"`, replace, unknown{"id": true}},
	}
	var config strings.Builder
	want := changes{"terraform_data.later": "update"}
	for _, resource := range resources {
		kind, name, _ := strings.Cut(resource.address, ".")
		fmt.Fprintf(&config, "resource %q %q {\n%s\n}\n", kind, name, resource.body)
		want[resource.address] = resource.action
	}
	values := func(n int) string {
		return later(fmt.Sprintf(`count = %d, timestamp = "203%[1]d-01-01T00:00:00Z", delay = "%[1]dms", map = { k = "%[1]d" },
			no_count = tonumber(null), no_timestamp = tostring(null)`, n))
	}

	m, clock := newModule(t, config.String())
	m.Write("later.tf", values(1))
	m.Apply()
	m.ExpectEmptyPlan()

	clock.Advance(time.Second)
	m.Write("later.tf", values(2))
	plan := applyPlanned(t, m, want)
	for _, resource := range resources {
		expectUnknown(t, plan, resource.address, resource.unknown)
	}
	m.ExpectAttributes("time_rotating.months", attributes{"rotation_rfc3339": "2030-03-01T12:00:00Z"})
	m.ExpectAttributes("time_rotating.null", attributes{"rotation_rfc3339": "2030-01-02T12:00:00Z"})
	m.ExpectAttributes("time_offset.counts", attributes{"rfc3339": "2032-03-03T14:02:02Z"})
	m.ExpectAttributes("time_offset.base", attributes{"id": "2032-01-01T00:00:00Z", "rfc3339": "2032-01-02T00:00:00Z"})
	m.ExpectAttributes("time_offset.no_base", attributes{"base_rfc3339": start})
	m.ExpectEmptyPlan()
}

func TestEverySpellingOfATimestampIsKept(t *testing.T) {
	spellings := map[string]struct{ unix, window string }{
		"2020-01-01T00:00:00+00:00":      {"1577836800", "2030-01-01T00:00:00Z"},
		"2020-01-01T00:00:00-00:00":      {"1577836800", "2030-01-01T00:00:00Z"},
		"2020-01-01T05:45:00+05:45":      {"1577836800", "2030-01-01T05:45:00+05:45"},
		"2020-01-01T00:00:00.250Z":       {"1577836800", "2030-01-01T00:00:00.25Z"},
		"2020-01-01t00:00:00z":           {"1577836800", "2030-01-01T00:00:00Z"},
		"2016-12-31T15:59:60-08:00":      {"1483228800", "2029-12-31T16:00:00-08:00"},
		"0000-01-01T00:00:00.000000000Z": {"-62167219200", "2030-01-01T00:00:00Z"},
	}
	var list []string
	for spelling := range spellings {
		list = append(list, fmt.Sprintf("%q", spelling))
	}
	m, _ := newModule(t, `
		locals { spellings = toset([`+strings.Join(list, ",")+`]) }
		resource "time_static" "s" {
		  for_each = local.spellings
		  rfc3339  = each.key
		}
		resource "time_offset" "o" {
		  for_each     = local.spellings
		  base_rfc3339 = each.key
		  offset_days  = 0
		}
		resource "time_rotating" "anchor" {
		  for_each      = local.spellings
		  rfc3339       = each.key
		  rotation_days = 1
		}
		resource "time_rotating" "deadline" {
		  for_each         = local.spellings
		  rotation_rfc3339 = each.key
		}`)
	m.Apply()
	for spelling, want := range spellings {
		key := fmt.Sprintf("[%q]", spelling)
		m.ExpectAttributes("time_static.s"+key, attributes{"rfc3339": spelling, "unix": want.unix})
		m.ExpectAttributes("time_offset.o"+key, attributes{"base_rfc3339": spelling, "unix": want.unix})
		m.ExpectAttributes("time_rotating.anchor"+key, attributes{"rfc3339": spelling, "id": want.window})
		m.ExpectAttributes("time_rotating.deadline"+key, attributes{"rotation_rfc3339": spelling, "unix": want.unix})
	}
	m.ExpectAttributes(`time_static.s["2020-01-01t00:00:00z"]`, attributes{"id": "2020-01-01T00:00:00Z"})
	m.ExpectEmptyPlan()
}

func TestRespellingOrEmptyTriggersReplaceNothing(t *testing.T) {
	config := func(timestamp, triggers string) string {
		return fmt.Sprintf(`
			resource "time_static" "s" {
			  rfc3339  = %q
			  triggers = %s
			}
			resource "time_offset" "o" {
			  base_rfc3339 = %[1]q
			  offset_days  = 1
			  triggers     = %[2]s
			}
			resource "time_sleep" "z" {
			  create_duration = "1ms"
			  triggers        = %[2]s
			}`, timestamp, triggers)
	}
	m, _ := newModule(t, config("2020-01-01T00:00:00Z", "{}"))
	m.Apply()
	m.Write("main.tf", config("2020-01-01T00:00:00+00:00", "null"))
	applyPlanned(t, m, changes{"time_static.s": "update", "time_offset.o": "update", "time_sleep.z": "update"})
	m.ExpectAttributes("time_static.s", attributes{"id": "2020-01-01T00:00:00Z", "rfc3339": "2020-01-01T00:00:00+00:00"})
	m.ExpectEmptyPlan()
}

func TestEachFormOfImportIDPlansNoChange(t *testing.T) {
	var config strings.Builder
	for i, resource := range [][3]string{
		{"time_rotating", start + ",,,,36,", "rotation_hours = 36"},
		{"time_rotating", start + ",2040-01-01T00:00:00+01:00", `rotation_rfc3339 = "2040-01-01T00:00:00+01:00"`},
		{"time_rotating", start + ",2020-01-01T00:00:00Z", `rotation_rfc3339 = "2020-01-01T00:00:00Z"`},
		{"time_offset", start + ",0,0,7,0,0,0", "offset_days = 7"},
		{"time_offset", start + ",,,0,-2,,", "offset_days = 0\noffset_hours = -2"},
		{"time_static", "2020-01-01T00:00:00.50+02:00", `rfc3339 = "2020-01-01T00:00:00.50+02:00"`},
		{"time_sleep", ",5m", `destroy_duration = "5m"`},
		{"time_sleep", "1h,5m", "create_duration = \"1h\"\ndestroy_duration = \"5m\""},
	} {
		fmt.Fprintf(&config, "import {\nto = %s.x%d\nid = %q\n}\nresource %[1]q \"x%[2]d\" {\n%[4]s\n}\n", resource[0], i, resource[1], resource[2])
	}
	m, _ := newModule(t, config.String())
	clitest.ExpectText(t, applyPlanned(t, m, changes{}).Result, "8 to import")
	m.ExpectEmptyPlan()
}

func TestSleepStopsAtOnceOnInterrupt(t *testing.T) {
	// Were the interrupt ignored, the hour would outlast the test's time limit.
	m, _ := newModule(t, `resource "time_sleep" "z" { create_duration = "1h" }`)
	m.MirrorOurs()
	m.Env = append(m.Env, "TF_REATTACH_PROVIDERS=")
	m.Run("init")
	interruptAt(t, m, "Creating...", "apply")
	if state, _ := m.State(); len(state) != 0 {
		t.Errorf("an interrupted wait was recorded: %v", state)
	}

	m.Write("main.tf", `resource "time_sleep" "z" { destroy_duration = "1h" }`)
	m.Apply()
	interruptAt(t, m, "Destroying...", "destroy")
	m.ExpectAttributes("time_sleep.z", attributes{"destroy_duration": "1h"})
}

func interruptAt(t *testing.T, m *clitest.Module, progress, command string) {
	t.Helper()
	cmd := m.Command(t.Context(), command, "-auto-approve")
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan() && !strings.Contains(lines.Text(), progress); {
		continue
	}
	// The CLI prints its progress before it calls the provider, and a stop that
	// overtakes the call cancels nothing.
	time.Sleep(time.Second)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, stdout)
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "The wait was interrupted") {
		t.Fatalf("%s ended with %v:\n%s", command, err, &stderr)
	}
}

func TestTheExamplesApplyAndPlanEmpty(t *testing.T) {
	m, _ := newModule(t, "")
	m.Write("versions.tf", clitest.ReadFile(t, "../../../examples/provider/provider.tf"))
	resources, _ := filepath.Glob("../../../examples/resources/time_*/resource.tf")
	functions, _ := filepath.Glob("../../../examples/functions/*/function.tf")
	if len(resources) != 4 || len(functions) != 3 {
		t.Fatalf("want an example for each of 4 resources and 3 functions, got %v and %v", resources, functions)
	}
	for _, example := range append(resources, functions...) {
		m.Write(filepath.Base(filepath.Dir(example))+".tf", clitest.ReadFile(t, example))
	}
	m.Apply()
	m.ExpectEmptyPlan()
}
