package times_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

// A badLine is a line of configuration and phrases that its diagnostic holds.
type badLine struct {
	config string
	says   []string
}

// expectDiagnostics plans every line at once, each in a file of its own, and
// matches the diagnostics of that severity to the files.
func expectDiagnostics(t *testing.T, m *clitest.Module, severity string, lines []badLine) {
	t.Helper()
	for i, c := range lines {
		m.Write(fmt.Sprintf("c%d.tf", i), strings.ReplaceAll(c.config, "NAME", fmt.Sprint("c", i))+"\n")
	}
	result, err := m.Workspace.Run(t.Context(), "plan", "-json")
	if failed := err != nil; failed != (severity == "error") {
		t.Fatalf("the plan ended with %v", err)
	}
	said := map[string]string{}
	for line := range strings.Lines(result.Stdout) {
		var message struct {
			Diagnostic struct {
				Severity, Summary, Detail string
				Range                     struct{ Filename string }
			}
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatal(err)
		}
		if d := message.Diagnostic; d.Severity == severity {
			said[d.Range.Filename] += d.Summary + ": " + d.Detail + "\n"
		}
	}
	for i, c := range lines {
		// The CLIs give an import's error no file.
		text := said[fmt.Sprintf("c%d.tf", i)] + said[""]
		for _, phrase := range c.says {
			if !strings.Contains(text, phrase) {
				t.Errorf("%s\nshould say %q, but says: %s", c.config, phrase, text)
			}
		}
	}
}

func declare(kind string, arguments ...string) string {
	return fmt.Sprintf("resource %q \"NAME\" {\n%s\n}", kind, strings.Join(arguments, "\n"))
}

func TestMalformedArgumentsAreNamedWithAGoodValue(t *testing.T) {
	const goodTimestamp = `"2030-01-31T09:00:00Z"`
	m, _ := newModule(t, "")
	expectDiagnostics(t, m, "error", []badLine{
		{declare("time_rotating"), []string{"No rotation is set", "rotation_days = 30"}},
		{declare("time_rotating", "rotation_days = 0"), []string{"Invalid rotation_days", "from 1 up, such as 30"}},
		{declare("time_rotating", "rotation_years = -1"), []string{"Invalid rotation_years", "from 1 up"}},
		{declare("time_rotating", "rotation_hours = 1.5"), []string{"Invalid rotation_hours", "1.5 is not a whole number", "such as 30"}},
		{declare("time_rotating", "rotation_minutes = 9223372036854775807"), []string{"Invalid rotation_minutes", "9223372036854775807 minutes", "such as 30"}},
		{declare("time_rotating", "rotation_months = 1e300"), []string{"Invalid rotation_months", "more than 10,000 years"}},
		{declare("time_rotating", "rotation_days = 1", `rfc3339 = "2030-01-31"`), []string{"Invalid rfc3339", goodTimestamp}},
		{declare("time_rotating", `rotation_rfc3339 = "2030-02-30T00:00:00Z"`), []string{"Invalid rotation_rfc3339", "day out of range", goodTimestamp}},
		{declare("time_static", `rfc3339 = ""`), []string{"Invalid rfc3339", goodTimestamp}},
		{declare("time_static", `rfc3339 = "2030-01-31T09:00:60Z"`), []string{"second out of range"}},
		{declare("time_static", `rfc3339 = "2030-01-31T9:00:00Z"`), []string{"Invalid rfc3339", goodTimestamp}},
		{declare("time_static", `rfc3339 = "2030-01-31T09:00:00,5Z"`), []string{"Invalid rfc3339", goodTimestamp}},
		{declare("time_static", `rfc3339 = "2030-01-31T09:00:00+24:00"`), []string{"Invalid rfc3339", goodTimestamp}},
		{declare("time_static", `rfc3339 = "2030-01-31T09:00:00+23:60"`), []string{"Invalid rfc3339", goodTimestamp}},
		{declare("time_offset"), []string{"No offset is set", "offset_days = 7"}},
		{declare("time_offset", "offset_seconds = 0.5"), []string{"Invalid offset_seconds", "not a whole number"}},
		{declare("time_offset", "offset_hours = -1e18"), []string{"Invalid offset_hours", "more than 10,000 years"}},
		{declare("time_offset", "offset_days = 1", `base_rfc3339 = "2030-01-31 09:00:00"`), []string{"Invalid base_rfc3339", goodTimestamp}},
		{declare("time_sleep"), []string{"No duration is set", `"30s"`}},
		{declare("time_sleep", `create_duration = "30"`), []string{"Invalid create_duration", `"30s"`}},
		{declare("time_sleep", `create_duration = "-1s"`), []string{"Invalid create_duration", `"30s"`}},
		{declare("time_sleep", `destroy_duration = "1m30s"`), []string{"Invalid destroy_duration", `"90s"`}},
		{declare("time_sleep", `destroy_duration = "3000000h"`), []string{"Invalid destroy_duration", "292 years"}},
	})
}

func TestAResultOutsideTheCalendarFailsAtPlanAndLeavesTheState(t *testing.T) {
	m, _ := newModule(t, "")
	m.Write("c0.tf", `resource "time_rotating" "c0" { rotation_years = 1 }`)
	m.Write("c1.tf", `resource "time_offset" "c1" { offset_years = 1 }`)
	m.Apply()
	before := m.Run("state", "pull").Stdout
	expectDiagnostics(t, m, "error", []badLine{
		{declare("time_rotating", "rotation_years = 7970"), []string{"Invalid rotation_years", "after the year 9999"}},
		{declare("time_offset", "offset_years = -2031"), []string{"Invalid offset_years", "the year -1"}},
		{declare("time_rotating", "rotation_days = 3000000"), []string{"Invalid rotation_days", "after the year 9999"}},
		{declare("time_rotating", "rotation_hours = 1", `rfc3339 = "9999-12-31T23:30:00Z"`), []string{"Invalid rotation_hours", "earlier rfc3339"}},
		{declare("time_offset", "offset_days = 1", "offset_months = 99999"), []string{"Invalid offset_months", "0 to 9999"}},
	})
	m.Fail("apply", "-auto-approve")
	if after := m.Run("state", "pull").Stdout; after != before {
		t.Errorf("the state changed from\n%s\nto\n%s", before, after)
	}
}

func TestMalformedImportIDsShowTheForm(t *testing.T) {
	importing := func(kind, argument, id string) string {
		return fmt.Sprintf("import {\nto = %s.NAME\nid = %q\n}\n", kind, id) + declare(kind, argument)
	}
	m, _ := newModule(t, "")
	expectDiagnostics(t, m, "error", []badLine{
		{importing("time_rotating", "rotation_days = 1", start),
			[]string{"wrong number of comma-separated fields (1)", "BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES, such as"}},
		{importing("time_rotating", "rotation_days = 1", start+",0,0,0,0,0"), []string{"it gives no period"}},
		{importing("time_rotating", "rotation_days = 1", start+",,,-3,,"), []string{"for rotation_days, -3 is not a period"}},
		{importing("time_rotating", "rotation_days = 1", start+",9000,,,,"), []string{"rotation_years = 9000 from"}},
		{importing("time_rotating", "rotation_days = 1", start+",soon"), []string{`for rotation_rfc3339, "soon"`}},
		{importing("time_offset", "offset_days = 1", start+",,,,,,"), []string{"it gives no offset", "MINUTES,SECONDS, such as"}},
		{importing("time_offset", "offset_days = 1", start+",,x,,,,"), []string{`for offset_months, "x"`}},
		{importing("time_static", "", "today"), []string{`for rfc3339, "today"`}},
		{importing("time_sleep", `create_duration = "1s"`, ","), []string{"it gives no duration", `such as "30s,"`}},
		{importing("time_sleep", `create_duration = "1s"`, ",1d"), []string{`for destroy_duration, "1d"`}},
	})
}

func TestFunctionsRefuseWhatTheyCannotExpress(t *testing.T) {
	calling := func(call string) string { return `output "NAME" { value = provider::time::` + call + ` }` }
	m, _ := newModule(t, "")
	expectDiagnostics(t, m, "error", []badLine{
		{calling(`rfc3339_parse("noon")`), []string{`"timestamp"`, "2030-01-31T09:00:00Z"}},
		{calling(`duration_parse("1d")`), []string{`"duration"`, "1h30m"}},
		{calling(`unix_timestamp_parse(1.5)`), []string{`"unix_timestamp"`, "1893456000"}},
		{calling(`unix_timestamp_parse(253402300800)`), []string{"years 0 to 9999"}},
		{calling(`unix_timestamp_parse(1893456000000)`), []string{"milliseconds"}},
	})
}

func TestSeveralUnitsWarnAndNameTheOneThatCounts(t *testing.T) {
	m, _ := newModule(t, "")
	expectDiagnostics(t, m, "warning", []badLine{
		{declare("time_rotating", "rotation_days = 30", "rotation_hours = 1"), []string{"Only rotation_hours counts", "Remove rotation_days"}},
		{declare("time_rotating", "rotation_hours = 1", "rotation_minutes = 1", "rotation_months = 1"),
			[]string{"Only rotation_months counts", "overrules rotation_minutes and rotation_hours"}},
	})
}
