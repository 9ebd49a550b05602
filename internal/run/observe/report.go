package observe

import (
	"cmp"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/settings"
)

// Report diagnoses each unit. Its NotChecked holds only what was lost: the caller adds what it did not ask for.
func (r Result) Report() report.Report {
	var all report.Report
	for _, u := range r.Units {
		module := report.Module{
			CLI: string(u.Command.CLI.Name), CLIVersion: u.Recording.CLIVersion(),
			SettingsFile: cmp.Or(u.Command.SettingsFile, settings.FileName),
		}
		if !r.IsDirect {
			module.Dir = r.DirOf(u)
		}
		lost := u.diagnose(&module)
		all.Modules, all.NotChecked = append(all.Modules, module), append(all.NotChecked, lost...)
	}
	all.NotChecked = distinct(all.NotChecked)
	return all
}

// diagnose keeps a bug of ours from costing the command's exit code, or the other units' diagnoses.
func (u Unit) diagnose(module *report.Module) (lost []string) {
	defer func() {
		// The reason is left out, since cty's panics can quote a value.
		if recover() != nil {
			lost = append(lost, "A bug in asplanned stopped the diagnosis of a root module.")
		}
	}()
	evidence := u.Evidence()
	module.Diagnose(evidence.Input, evidence.Plan, evidence.SavedPlan)
	return append(evidence.Lost, module.Gaps(evidence.Plan)...)
}

// DirOf names a unit's folder as the user knows it: from where the run started, and without Terragrunt's cache.
func (r Result) DirOf(u Unit) string {
	dir, _, _ := strings.Cut(u.Command.RootModule, string(filepath.Separator)+".terragrunt-cache")
	if relative, err := filepath.Rel(r.startDir, dir); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return dir
}
