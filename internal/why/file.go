package why

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/observe"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/tracer"
)

func explainFile(options Options) (report.Report, error) {
	input, name := options.Stdin, "the standard input"
	if options.Plan != "-" {
		file, err := os.Open(options.Plan)
		if errors.Is(err, os.ErrNotExist) {
			return report.Report{}, fmt.Errorf("there is no file %s. Give a saved plan or its JSON, or a "+
				"command after --", options.Plan)
		}
		if err != nil {
			return report.Report{}, err
		}
		defer file.Close()
		input, name = file, options.Plan
	}
	plan, err := planjson.Read(input)
	switch {
	case errors.Is(err, planjson.ErrSavedPlan) && options.Plan != "-":
		return explainSaved(options)
	case err != nil:
		return report.Report{}, fmt.Errorf("%s: %w", name, err)
	}
	return explainJSON(plan)
}

func explainSaved(options Options) (report.Report, error) {
	cli, err := launch.FindProgram(folderCLI())
	if err != nil {
		return report.Report{}, fmt.Errorf("%w. A saved plan is read with the CLI that made it; without that, give "+
			"the plan's JSON", err)
	}
	meter := startMeter(options.Stderr, "Reading the plan")
	unit, err := observe.ShowSaved(cli, options.Plan)
	meter.stop()
	switch {
	case err != nil:
		return report.Report{}, err
	case unit.Plan.Problem != "":
		return report.Report{}, fmt.Errorf("%s\n\nRun this in the folder where the plan was made, or give "+
			"the plan's JSON", unit.Plan.Problem)
	}
	return ReportOf(observe.Result{Units: []observe.Unit{unit}, IsDirect: true})
}

// explainJSON starts nothing. It uses the text in the current folder if that is what was planned.
func explainJSON(plan *planjson.Plan) (report.Report, error) {
	in := diagnose.Input{Now: time.Now()}
	in.SetPlan(plan, plan.Objects(nil))
	in.Config = sync.OnceValue(func() *tracer.Config {
		return tracer.Best(plan, tracer.Load(".", dataDir(), cliconfig.CLI(folderCLI()) == cliconfig.OpenTofu))
	})
	module := report.Module{CLI: folderCLI(), CLIVersion: plan.CLIVersion, SettingsFile: settings.FileName}
	module.Diagnose(in, plan)
	found := report.Report{Modules: []report.Module{module}, NotChecked: module.Gaps(plan), Failed: plan.Errored}
	if module.Changes > 0 {
		found.NotChecked = append(found.NotChecked,
			"The providers' schemas were not at hand, so no mend or route was looked for.")
	}
	if plan.Errored {
		return found, errors.New("the plan is of a run that failed, so it is not complete")
	}
	return found, nil
}
