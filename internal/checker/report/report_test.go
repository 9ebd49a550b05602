package report

import (
	"encoding/xml"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/contract"
)

func render(t *testing.T, format Format, r *Report) string {
	t.Helper()
	var text strings.Builder
	if err := format(&text, r); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

const hostile = "\x1b[2J\u009b\u202e\x00\n```\n</pre>]]><script>\"'&"

// fill puts hostile text into every string, so that a new field is tested too.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(hostile)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	default:
	}
}

func hostileReport() *Report {
	r := &Report{}
	fill(reflect.ValueOf(r).Elem())
	// Parse admits no other severity or status.
	r.Version, r.Findings[0].Severity, r.Resources[0].Status = Version, contract.Error, Failed
	r.Minor[0].Severity = contract.Warning
	r.Resources[0].RulesNotChecked = map[contract.Rule]redact.Text{hostile: hostile}
	r.Resources = append(r.Resources, Resource{Resource: hostile, Status: NotChecked, Reason: NotReached, Exercised: []string{}, NeverExercised: []string{}})
	r.Findings = append(r.Findings, r.Findings[0])
	r.Findings[1].Accepted = true
	return r
}

func TestTextFromAProviderStaysText(t *testing.T) {
	r := hostileReport()
	fresh := r.Findings[0]
	fresh.Rule, fresh.LikelyCause = contract.Crash, "our own words." // only a results file can hold others
	outputs := map[string]string{"a finding's README": finding.Markdown(fresh, finding.Reproduction{Provider: hostile, MainTF: hostile})}
	for name, format := range formats {
		outputs[name] = render(t, format, r)
	}
	for name, output := range outputs {
		if at := strings.IndexAny(output, "\x1b\u009b\u202e\x00"); at >= 0 || !strings.Contains(output, "script") {
			t.Errorf("%s must hold the text without its control characters: %q", name, output[max(0, at-80):at+1])
		}
	}
	for _, name := range []string{"html", "junit"} {
		if strings.Contains(outputs[name], "<script") || strings.Contains(outputs[name], "]]>") {
			t.Errorf("%s holds the provider's markup:\n%s", name, outputs[name])
		}
	}
	for _, name := range []string{"markdown", "a finding's README"} {
		// Text that stands in code stands between fences that are longer than its own.
		for i, part := range strings.Split(outputs[name], "````") {
			if i%2 == 0 && strings.Contains(part, "<script") {
				t.Errorf("%s holds the provider's text outside of code:\n%s", name, part)
			}
		}
	}
	if again, err := Parse([]byte(outputs["json"])); err != nil || !reflect.DeepEqual(again, r) {
		t.Errorf("JSON must keep the text as it is (%v):\n%+v", err, again)
	}
}

func TestATerminalGetsOurStylesAndNoOthers(t *testing.T) {
	t.Setenv("CLICOLOR_FORCE", "1")
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	if got := render(t, Text, hostileReport()); strings.Contains(got, "\x1b[2J") || !strings.Contains(got, "\x1b[1") {
		t.Errorf("%q", got)
	}
}

func TestJUnitHasACaseForEachTypeAndFailsOnlyOnNewErrors(t *testing.T) {
	r := &Report{
		Interrupted: true,
		Resources:   []Resource{{Resource: "a", Status: Failed}, {Resource: "b", Status: Passed}, {Resource: "c", Status: NotChecked, Reason: "why"}},
		Findings: []finding.Finding{
			{Resource: "a", Rule: contract.Crash, Severity: contract.Error}, {Resource: "a", Rule: contract.Hang, Severity: contract.Error},
			{Resource: "b", Rule: contract.Crash, Severity: contract.Error, Accepted: true}, {Resource: "b", Rule: contract.Converge, Severity: contract.Warning},
		},
	}
	var parsed junitSuites
	if err := xml.Unmarshal([]byte(render(t, JUnit, r)), &parsed); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(parsed.Tests, parsed.Failures, parsed.Errors, parsed.Suite.Skipped)
	for _, c := range parsed.Suite.Cases {
		got += "; " + c.Name
		for _, outcome := range []*junitMessage{c.Failure, c.Skipped, c.Error} {
			if outcome != nil {
				got += ": " + outcome.Message
			}
		}
	}
	if want := "4 1 1 1; a: crash a, hang a; b; c: why; the run: interrupted"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThePageShowsWhatChangedAndWhatWasExercised(t *testing.T) {
	difference := &finding.Difference{Expected: finding.Side{Label: "planned", Value: `"né"`}, Actual: finding.Side{Label: "applied", Value: `"nÉ"`}}
	details := []redact.Text{difference.Text()}
	page := render(t, HTML, &Report{
		Resources: []Resource{{Resource: "a", Status: Failed, Scenarios: 1, Exercised: []string{"days"}, NeverExercised: []string{"zone"}}},
		Findings: []finding.Finding{{Resource: "a", Severity: contract.Error, Difference: difference, Details: details, Steps: []finding.Step{
			{Arguments: []finding.Argument{{Name: "days", Value: "1"}, {Name: "gone", Value: "1"}, {Name: "same", Value: "1"}}},
			{Arguments: []finding.Argument{{Name: "days", Value: "2"}, {Name: "same", Value: "1"}}},
		}}},
	})
	for _, want := range []string{
		`removed">gone = 1<`, `added">days = <mark>2</mark><`, `line ">same = 1<`, `<i>applied</i> &#34;n<mark>É</mark>&#34;`,
		`good">days<`, `warning">zone<`, "1 of 2",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	for _, banned := range []string{"<script", "src=", "://", "url(", ", applied"} {
		if strings.Contains(page, banned) {
			t.Errorf("the page holds %s", banned)
		}
	}
}
