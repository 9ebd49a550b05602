package checker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/finding"
	"terraform.local/asplanned/internal/printable"
)

// save writes a finding's folder, under another name than the earlier ones.
func (s *session) save(d *draft, out string, earlier []finding.Finding) error {
	base := filepath.Join(out, unsafeInName.ReplaceAllString(d.Resource, "_")+"-"+string(d.Rule))
	d.Dir = base
	for n := 2; !replaceable(d.Dir) || slices.ContainsFunc(earlier, func(f finding.Finding) bool { return f.Dir == d.Dir }); n++ {
		d.Dir = fmt.Sprintf("%s-%d", base, n)
	}
	d.repro = s.standalone(d.repro)
	file := scenario.File{Scenario: d.repro.Scenario, Prerequisites: d.repro.SavedPrerequisites(), Origin: scenario.Origin{Provider: s.provider.Argument, Rule: string(d.Rule), Applied: s.Apply}}
	if d.scenario.Upgrade {
		file.From = s.old.provider.Argument
	}
	if d.scenario.Import && d.repro.ImportBy.FromSettings {
		file.ImportID = d.repro.ImportBy.ID
	}
	if first := d.outcome.Events[d.violation.Event]; d.violation.Event == 0 && len(file.Prerequisites) == 0 && first.Action == "" && first.Command == trace.Apply {
		// It failed in its very first plan, so neither replay nor the reader need apply.
		file.Applied, d.events[0].Command = false, trace.Plan
	}
	d.Replay = "asplanned replay " + printable.ShellWord(d.Dir)
	if file.Applied {
		d.Replay += " --apply"
	}
	if s.Disposable {
		d.Replay += " --disposable"
	}
	reproduction := finding.Reproduction{Provider: s.provider.String(), MainTF: d.repro.MainTF(), Commands: d.repro.Commands(d.events)}
	if s.block != nil {
		file.Examples = s.Examples
		reproduction.Needs = append(reproduction.Needs, "The provider block is left out, since it may hold credentials. Put yours in `provider.tf`.")
	}
	if d.scenario.HasJumps() {
		reproduction.Needs = append(reproduction.Needs, "The commands wait for time to pass. `asplanned replay` moves the provider's clock instead.")
	}
	if d.Rule == contract.History && d.violation.Kind != contract.CallFailed {
		reproduction.Needs = append(reproduction.Needs, "Compare the two states that are shown: first that of the update, then that of a fresh create.")
	} else if d.Rule == contract.History {
		reproduction.Needs = append(reproduction.Needs, "The update fails, and the last apply of the same configuration succeeds.")
	}
	for i := range d.repro.Secrets() {
		reproduction.Needs = append(reproduction.Needs, fmt.Sprintf("A sensitive value from the examples is left out. Set `TF_VAR_%s` to it.", scenario.SecretVariable(i)))
	}
	saved, err := file.Marshal()
	if err == nil {
		err = d.repro.Write(d.Dir)
	}
	if err == nil {
		script := "#!/bin/sh\n# The last command shows the fault. tofu works in place of terraform.\ncd \"$(dirname \"$0\")\" || exit\n" + strings.Join(reproduction.Commands, "\n") + "\n"
		err = errors.Join(
			os.WriteFile(filepath.Join(d.Dir, scenario.FileName), saved, 0o644),
			os.WriteFile(filepath.Join(d.Dir, "reproduce.sh"), []byte(script), 0o755),
			os.WriteFile(filepath.Join(d.Dir, "README.md"), []byte(finding.Markdown(d.Finding, reproduction)), 0o644))
	}
	if err != nil {
		return fmt.Errorf("saving a finding: %w", err)
	}
	return nil
}

// replaceable reports whether a folder is free, or an earlier finding in which
// nobody has run Terraform.
func replaceable(dir string) bool {
	present := func(name string) bool {
		_, err := os.Lstat(name)
		return err == nil
	}
	return !present(dir) || present(filepath.Join(dir, scenario.FileName)) &&
		!present(repro.StateFile(dir)) && !present(filepath.Join(dir, ".terraform.lock.hcl"))
}

var unsafeInName = regexp.MustCompile(`[^\w-]`)
