//go:build compare

package field_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"terraform.local/asplanned/internal/testbed/field"
)

// forEachCase runs a subtest for each case that FIELD, a regular expression, matches.
func forEachCase(t *testing.T, test func(*testing.T, field.Case)) {
	t.Helper()
	forEachOf(t, loadAll(t), test)
}

func forEachOf(t *testing.T, all []field.Case, test func(*testing.T, field.Case)) {
	t.Helper()
	filter, err := regexp.Compile(os.Getenv("FIELD"))
	if err != nil {
		t.Fatalf("FIELD: %v", err)
	}
	cases := slices.DeleteFunc(all, func(c field.Case) bool { return !filter.MatchString(c.Name) })
	if len(cases) == 0 {
		t.Fatalf("FIELD=%s matches no folder in testdata", filter)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

func TestComparePlainCLIFailsAsEachReportSays(t *testing.T) {
	forEachCase(t, func(t *testing.T, c field.Case) {
		p := field.Start(t, c)
		p.ReachFault()
		result := p.Run(p.CLI, "apply", "-auto-approve")
		if result.ExitCode == 0 {
			result = p.Run(p.CLI, "plan", "-detailed-exitcode")
		}
		expectSymptom(t, c, result)
	})
}

// The targets are the true cause of 47 of the 52 reports under --verify, and of 26 of the 32 never-empty
// plans from the plan alone. They stand as misses, so that a run of some cases fails only if the whole would.
const (
	missesAllowedToVerify = 52 - 47
	missesAllowedToWhy    = 32 - 26
)

func TestCompareFieldWhy(t *testing.T) {
	measure(t, loadAll(t), missesAllowedToVerify, missesAllowedToWhy)
}

// These faults are no public reports. They were made up to see whether the rules hold beyond those.
func TestCompareInventedFaults(t *testing.T) {
	cases, err := field.LoadAll("../testdata/invented")
	must(t, err)
	measure(t, cases, 2, 4)
}

func measure(t *testing.T, cases []field.Case, missesAllowedToVerify, missesAllowedToWhy int) {
	verify, why := row{}, row{}
	forEachOf(t, cases, func(t *testing.T, c field.Case) {
		var got outcome
		// A case that breaks counts as missed.
		defer func() {
			verify[c.Name] = got.verify
			line := "--verify: " + got.verify.String()
			if c.Symptom == field.NeverEmpty {
				why[c.Name] = got.why
				line += "; why: " + got.why.String()
			}
			t.Logf("%s %v: %s", c.Name, c.Kinds, line)
		}()
		got = diagnose(t, c)
	})
	verify.expect(t, "under run --verify, through a saved plan", missesAllowedToVerify)
	why.expect(t, "by why, from a never-empty plan alone", missesAllowedToWhy)
}

// A row has the score of each case under one command.
type row map[string]score

func (r row) cases(match func(score) bool) []string {
	var names []string
	for name, s := range r {
		if match(s) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (r row) expect(t *testing.T, title string, missesAllowed int) {
	t.Helper()
	missed := r.cases(func(s score) bool { return !s.named })
	certain := r.cases(func(s score) bool { return s.namedAsCertain })
	falseAndCertain := r.cases(func(s score) bool { return s.falseAndCertain })
	falseAndPossible := r.cases(func(s score) bool { return s.falseAndPossible })
	t.Logf("The true cause %s: %d of %d, and %d of those as certain", title, len(r)-len(missed), len(r), len(certain))
	t.Logf("  missed: %d %v", len(missed), missed)
	t.Logf("  a false cause stated as certain: %d %v", len(falseAndCertain), falseAndCertain)
	t.Logf("  a false cause stated as possible: %d %v", len(falseAndPossible), falseAndPossible)
	if len(missed) > missesAllowed || len(falseAndCertain) > 0 {
		t.Errorf("below the target of at most %d missed, and no false cause stated as certain", missesAllowed)
	}
}
