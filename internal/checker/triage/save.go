package triage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/text/printable"
)

const scriptHeader = `#!/bin/sh
# The last command shows the fault. tofu works in place of terraform.
cd "$(dirname "$0")" || exit
`

// save writes a finding's folder, and adds its name and its replay command to the finding.
func save(t *target.Target, d *draft, dir string) error {
	r := withOwnPrerequisites(d.repro, d.failure.typ)
	events, applied := savedEvents(d, r, t.Options.Apply)
	d.finding.Dir, d.finding.Replay = dir, "asplanned replay "+printable.ShellWord(dir)
	if applied {
		d.finding.Replay += " --apply"
	}
	if t.Options.Disposable {
		d.finding.Replay += " --disposable"
	}
	reproduction := finding.Reproduction{Provider: t.Provider.String(), MainTF: r.MainTF(), Commands: r.Commands(events), Needs: notesForReader(t, d, r)}
	saved, err := scenarioFile(t, d, r, applied).Marshal()
	if err == nil {
		err = r.Write(dir)
	}
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(dir, scenario.FileName), saved, 0o644),
			os.WriteFile(filepath.Join(dir, "reproduce.sh"), []byte(scriptHeader+strings.Join(reproduction.Commands, "\n")+"\n"), 0o755),
			os.WriteFile(filepath.Join(dir, "README.md"), []byte(finding.Markdown(d.finding, reproduction)), 0o644))
	}
	return err
}

// savedEvents returns the commands for the reader, and whether a replay needs --apply.
func savedEvents(d *draft, r repro.Repro, applied bool) ([]trace.Event, bool) {
	events, violation := slices.Clone(d.events), d.failure.violation
	last := &events[len(events)-1]
	switch {
	case violation.InvisibleToCLI && !violation.Tolerated && violation.Rule != contract.Hang:
		// The engine only planned, but a CLI makes the second plan only during an apply.
		last.Command = trace.Apply
	case violation.Event == 0 && len(r.Prerequisites) == 0 && events[0].Action == "" && events[0].Command == trace.Apply:
		// It failed in its very first plan, so nothing has to be applied.
		events[0].Command, applied = trace.Plan, false
	}
	return events, applied
}

func scenarioFile(t *target.Target, d *draft, r repro.Repro, applied bool) scenario.File {
	origin := scenario.Origin{Provider: t.Provider.Argument, Examples: t.ProviderBlockDir, Rule: string(d.finding.Rule), Applied: applied}
	if r.Scenario.Upgrade {
		origin.From = t.Old.Provider.Argument
	}
	if r.Scenario.Import && r.ImportBy.FromSettings {
		origin.ImportID = r.ImportBy.ID
	}
	return scenario.File{Scenario: r.Scenario, Prerequisites: r.SavedPrerequisites(), Origin: origin}
}

// notesForReader says what the reader of the reproduction must supply or look for.
func notesForReader(t *target.Target, d *draft, r repro.Repro) (notes []string) {
	if t.ProviderBlock != nil {
		notes = append(notes, "The provider block is left out, since it may hold credentials. Put yours in `provider.tf`.")
	}
	if r.Scenario.HasJumps() {
		notes = append(notes, "The commands wait for time to pass. `asplanned replay` moves the provider's clock instead.")
	}
	switch violation := d.failure.violation; {
	case violation.Rule == contract.History && violation.Kind == contract.CallFailed:
		notes = append(notes, "The update fails, and the last apply of the same configuration succeeds.")
	case violation.Rule == contract.History:
		notes = append(notes, "Compare the two states that are shown: first that of the update, then that of a fresh create.")
	}
	for i := range r.Secrets() {
		notes = append(notes, fmt.Sprintf("A sensitive value from the examples is left out. Set `TF_VAR_%s` to it.", scenario.SecretVariable(i)))
	}
	return notes
}

// shardFile names the shard that has written a finding's folder. A whole run writes none.
const shardFile = ".shard"

var unsafeInName = regexp.MustCompile(`[^\w-]`)

// claimDir returns a folder for a finding, which neither an earlier finding of this run
// nor another shard has. Of two shards that make one at the same moment, only one succeeds.
func claimDir(options Options, f finding.Finding, earlier []finding.Finding) (string, error) {
	base := filepath.Join(options.Out, unsafeInName.ReplaceAllString(f.Resource, "_")+"-"+string(f.Rule))
	owner := options.Shard.String()
	for dir, next := base, 2; ; dir, next = fmt.Sprintf("%s-%d", base, next), next+1 {
		switch err := os.Mkdir(dir, 0o755); {
		case err == nil && owner != "":
			return dir, os.WriteFile(filepath.Join(dir, shardFile), []byte(owner), 0o644)
		case !errors.Is(err, fs.ErrExist):
			return dir, err
		case replaceable(dir, owner) && !slices.ContainsFunc(earlier, func(other finding.Finding) bool { return other.Dir == dir }):
			return dir, nil
		}
	}
}

// replaceable reports whether a folder is an earlier finding of the same shard, in
// which nobody has run Terraform.
func replaceable(dir, owner string) bool {
	if !disk.HasEntry(filepath.Join(dir, scenario.FileName)) || disk.HasEntry(repro.StateFile(dir)) || disk.HasEntry(filepath.Join(dir, ".terraform.lock.hcl")) {
		return false
	}
	written, _ := os.ReadFile(filepath.Join(dir, shardFile)) // none is a whole run's
	return string(written) == owner
}
