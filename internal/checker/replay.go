package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/text/printable"
)

// A Rejection says why a replay has not put its rule to the test. Its text is empty if it has.
type Rejection struct {
	Text string
	// ByValidation is set if the provider refused a configuration without asking its target.
	ByValidation bool
}

// Rejections says which of them pass as the fix of a fault. By default only those by validation do, since any other
// looks the same as a target that is down.
type Rejections struct{ AllowAll, AllowNone bool }

// Judge returns an error for a rejection that does not pass. option names the way to set AllowAll.
func (r Rejections) Judge(rejection Rejection, option string) error {
	switch {
	case rejection.Text == "" || !r.AllowNone && (r.AllowAll || rejection.ByValidation):
		return nil
	case r.AllowNone:
		return fmt.Errorf("the replay shows nothing, since %s", rejection.Text)
	default:
		return fmt.Errorf("the replay shows nothing, since %s\n"+
			"See whether the target is up. If this is the fix, say so with %s", rejection.Text, option)
	}
}

// Replay plays a saved finding once, and reports each rule that it breaks now.
// What Terraform tolerates counts only under the finding's own rule.
// The provider defaults to that of the original run.
func Replay(ctx context.Context, dir string, options Target) (result *report.Report, rejection Rejection, err error) {
	if filepath.Base(dir) == scenario.FileName {
		dir = filepath.Dir(dir)
	}
	file, err := readSaved(dir, options)
	if err != nil {
		return nil, rejection, err
	}
	options.Provider, options.TimeTravel = cmp.Or(options.Provider, file.Provider), file.Scenario.HasJumps()
	options.From = cmp.Or(options.From, file.From)
	if !file.Scenario.Upgrade {
		options.From = ""
	}
	config := target.Config{Options: options, Workers: 1, Out: dir, Saved: &file}
	t, err := target.Open(ctx, config)
	if err != nil {
		return failedSetup(ctx, config, err), rejection, err
	}
	defer t.Close()

	typ := t.Types[0]
	resource, _ := typ.Schema() // Open has decoded it
	outcome, err := t.Engines[0].Play(ctx, engine.Request{Resource: resource, Scenario: t.Saved, ImportID: typ.Settings.ImportID, PauseBetweenCreates: true})
	var failures []*triage.Failure
	for _, violation := range outcome.Violations {
		if !violation.Tolerated || violation.Rule == contract.Rule(file.Rule) {
			failures = triage.Keep(failures, triage.NewFailure(typ, resource, t.Saved, outcome, violation))
		}
	}
	result = newReport(t.Provider, options)
	result.Interrupted = ctx.Err() != nil
	for _, failure := range failures {
		found := triage.Describe(t, failure)
		found.Dir = dir
		result.Findings = append(result.Findings, found)
	}
	rejection.ByValidation = outcome.Rejection != nil && outcome.Rejection.ByValidation
	reason := whyInconclusive(outcome, contract.Rule(file.Rule))
	rejection.Text = printable.Line(t.Secrets.With(outcome.Secrets...).Text(reason))
	return result, rejection, cleanUp(ctx, t, result, dir, err)
}

// readSaved reads a finding's scenario, and checks that the options allow its replay.
func readSaved(dir string, options Target) (file scenario.File, err error) {
	name := filepath.Join(dir, scenario.FileName)
	content, err := hclfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return file, fmt.Errorf("%s is not a finding's folder: %w", dir, err)
	}
	if err != nil {
		return file, err
	}
	if file, err = scenario.Parse(content, options.LookupEnv); err != nil {
		return file, fmt.Errorf("reading %s: %w", name, err)
	}
	if (file.Applied || len(file.Prerequisites) > 0) && !options.Apply {
		return file, errors.New("this finding shows only if its steps are applied: add --apply")
	}
	if options.Provider == "" {
		if _, err := os.Stat(file.Provider); err != nil {
			return file, fmt.Errorf("the provider that was checked is not there any more: name one with --provider (%w)", err)
		}
	}
	return file, nil
}

// whyInconclusive says why a replay may not have put its rule to the test, or nothing.
func whyInconclusive(outcome trace.Outcome, rule contract.Rule) string {
	// For the history rule, a rejected update is the fault itself.
	brokeHistory := slices.ContainsFunc(outcome.Violations, func(v trace.Violation) bool { return v.Rule == contract.History })
	if r := outcome.Rejection; r != nil && !brokeHistory {
		return fmt.Sprintf("the provider rejects step %d: %s", r.Step+1, r.Diagnostics[0])
	}
	if skip, skipped := outcome.Skipped[rule]; skipped && len(outcome.Violations) == 0 {
		return fmt.Sprintf("%s is not checked: %s", rule, skip.Reason)
	}
	return ""
}
