package field_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/field"
)

// An outcome is how well asplanned explained a case.
type outcome struct {
	verify score // `run --verify`, through a saved plan
	why    score // `why`, from the plan alone; only for a case that is never empty
}

// diagnose plays a case under asplanned, and logs each diagnosis with its verdict.
// It fails the test if a command breaks, but not for what the diagnoses say.
func diagnose(t *testing.T, c field.Case) outcome {
	t.Helper()
	p := field.Start(t, c)
	p.ReachFault()
	p.MustRun("asplanned", "run", "--", p.CLI, "plan", "-out=p")
	applied := p.Run("asplanned", "run", "--verify", "--report", "r.json", "--", p.CLI, "apply", "p")
	expectSymptom(t, c, applied)
	report, err := os.ReadFile(filepath.Join(p.Dir, "r.json"))
	if err != nil {
		t.Fatalf("%v\n%s", err, applied.Output())
	}
	result := outcome{verify: judgeReport(t, c, "--verify", string(report))}
	if c.Symptom != field.NeverEmpty {
		return result
	}
	for _, trace := range []string{".terraform/asplanned", "r.json", "p"} {
		must(t, os.RemoveAll(filepath.Join(p.Dir, trace)))
	}
	result.why = judgeReport(t, c, "why", p.MustRun("asplanned", "why", "--format", "json").Stdout)
	return result
}

// expectSymptom takes the result of an apply, or that of the next plan if the apply succeeded.
func expectSymptom(t *testing.T, c field.Case, result cli.Result) {
	t.Helper()
	want, ok := map[string]struct {
		exitCode int
		text     string
	}{
		field.NeverEmpty:          {2, ""},
		"inconsistent-final-plan": {1, "Provider produced inconsistent final plan"},
		"inconsistent-result":     {1, "Provider produced inconsistent result after apply"},
	}[c.Symptom]
	if !ok || result.ExitCode != want.exitCode || !strings.Contains(result.Text(), want.text) {
		t.Fatalf("want the symptom %s, got exit code %d\n%s", c.Symptom, result.ExitCode, result.Output())
	}
}

func judgeReport(t *testing.T, c field.Case, command, text string) score {
	t.Helper()
	var report struct {
		Diagnoses []diagnosis `json:"diagnoses"`
	}
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, text)
	}
	for _, d := range report.Diagnoses {
		t.Logf("%s: %s: %s", command, judge(c, d), d)
	}
	return scoreOf(c, report.Diagnoses)
}

// expectTrueCause requires that `run --verify` names a case's cause, and that
// neither it nor `why` states a false one as certain.
func expectTrueCause(t *testing.T, name string) {
	t.Helper()
	c := load(t, name)
	if got := diagnose(t, c); !got.verify.named || got.verify.falseAndCertain || got.why.falseAndCertain {
		t.Errorf("--verify: %s; why: %s. The cause is: %s", got.verify, got.why, c.Cause)
	}
}
