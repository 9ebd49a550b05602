package why

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/lockfile"
	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/observe"
	"terraform.local/asplanned/internal/text/printable"
)

// A Planning is a command that has planned, or has tried to.
type Planning struct {
	observe.Result
	// Failure is nil if it has succeeded. Errors is what the command has said about that.
	Failure error
	Errors  string
}

// Plan runs a command that only plans, and shows nothing but its progress. An error means that it was not started.
func Plan(command, settingsFiles []string, progress io.Writer) (Planning, error) {
	meter := startMeter(progress, "Planning with "+filepath.Base(command[0]))
	var stderr tail
	result, err := observe.Run(observe.Options{
		Command: command, SettingsFiles: settingsFiles, Goal: observe.Plan,
		Streams: launch.Streams{Stdout: meter, Stderr: &stderr},
	})
	meter.stop()
	p := Planning{Result: result}
	hasFailed := slices.ContainsFunc(result.Units, func(u observe.Unit) bool {
		return u.Command.Failed() || u.Refusal != ""
	})
	// A tool may pass on the 2 of -detailed-exitcode.
	if hasFailed || result.ExitCode != 0 && result.ExitCode != 2 || len(result.Problems()) > 0 {
		p.Errors = cmp.Or(stderr.String(), meter.errors.String())
		byCode := fmt.Sprintf("the plan failed with exit code %d", result.ExitCode)
		p.Failure = errors.New(cmp.Or(strings.Join(result.Problems(), "\n"), byCode))
	}
	return p, err
}

func explainCommand(options Options) (report.Report, error) {
	command := options.Command
	if len(command) == 0 {
		var err error
		if command, err = DefaultCommand(); err != nil {
			return report.Report{}, err
		}
	}
	planning, err := Plan(command, options.SettingsFiles, options.Stderr)
	if err != nil {
		return report.Report{}, err
	}
	for _, notice := range planning.Notices() {
		fmt.Fprintln(options.Stderr, "asplanned:", printable.Lines(notice))
	}
	if planning.Failure != nil {
		_ = report.Show(options.Stderr, planning.Errors) // the failure says the main thing
		found := planning.Report()
		found.Failed = true
		found.NotChecked = append(found.NotChecked, "The changes were not explained, because the plan failed.")
		return found, planning.Failure
	}
	return ReportOf(planning.Result)
}

// ReportOf explains the plans of a command that has succeeded.
func ReportOf(result observe.Result) (report.Report, error) {
	result.Units = slices.DeleteFunc(result.Units, func(u observe.Unit) bool { return u.Plan == nil })
	if len(result.Units) == 0 {
		return report.Report{}, errors.New("the command made no plan. Give one that does, such as `terraform plan " +
			"-var-file=prod.tfvars`")
	}
	for _, u := range result.Units {
		if u.Plan.Problem != "" {
			return report.Report{}, errors.New("the plan could not be read: " + u.Plan.Problem)
		}
	}
	found := result.Report()
	if slices.ContainsFunc(found.Modules, func(m report.Module) bool { return !m.HasPlan }) {
		return report.Report{}, errors.New(strings.Join(found.NotChecked, "\n"))
	}
	for _, u := range result.Units {
		in := u.Command.Invocation
		if in.Value("refresh") == "false" {
			found.NotChecked = append(found.NotChecked,
				"What only a refresh shows, such as drift and most conflicts, because of -refresh=false.")
		}
		if in.Value("target") != "" || in.Value("exclude") != "" {
			found.NotChecked = append(found.NotChecked,
				"The resources that the plan's targets leave out, also as the other side of a conflict.")
		}
	}
	slices.Sort(found.NotChecked)
	found.NotChecked = slices.Compact(found.NotChecked)
	return found, nil
}

// DefaultCommand plans the current folder. It takes no lock, since its plan is never applied.
func DefaultCommand() ([]string, error) {
	flags := []string{"plan", "-input=false", "-lock=false"}
	if _, err := os.Stat("terragrunt.hcl"); err == nil {
		return append([]string{"terragrunt"}, flags...), nil
	}
	if files, err := tfconfig.Load("."); err != nil || len(files) == 0 {
		return nil, errors.New("this folder has no configuration. Run this in a root module, or give a " +
			"command after --")
	}
	return append([]string{folderCLI()}, flags...), nil
}

// folderCLI names the CLI that has initialised the current folder, or else one that is installed.
func folderCLI() string {
	terraform, tofu := string(cliconfig.Terraform), string(cliconfig.OpenTofu)
	isInstalled := func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	}
	locks, _ := lockfile.Read(".") // the CLI will say what is wrong with it
	lockedByTofu := slices.ContainsFunc(locks, func(lock lockfile.Lock) bool {
		return lock.Provider.Hostname == "registry.opentofu.org"
	})
	ownFiles, _ := filepath.Glob("*.tofu*")
	if isInstalled(tofu) && (lockedByTofu || len(ownFiles) > 0 || !isInstalled(terraform)) {
		return tofu
	}
	return terraform
}

func dataDir() string { return cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform") }
