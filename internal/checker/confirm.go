package checker

import (
	"context"
	"fmt"
	"os"

	"terraform.local/asplanned/internal/checker/contract"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/repro"
)

// confirm runs a finding's reproduction on a real CLI, and lowers an error that
// the CLI does not bear out.
func (s *session) confirm(ctx context.Context, e *engine.Engine, d *draft) error {
	switch {
	case d.violation.Tolerated:
		d.Confirmation = "A CLI run cannot show this: it only writes it to its log."
		return nil
	case d.Rule == contract.Hang:
		d.Confirmation = "A CLI run cannot show this: it would wait without end."
		return nil
	case d.violation.Invisible:
		d.Confirmation = "A CLI run can show this only by applying: add --apply to have it confirmed."
		d.events[len(d.events)-1].Command = engine.Apply
		return nil
	}
	verdict, err := s.askCLI(ctx, e, d)
	if err == nil && verdict.judged && !verdict.shown && len(d.scenario.Steps) > 1 {
		d.repro.StepInFile = true
		verdict, err = s.askCLI(ctx, e, d)
		d.repro.StepInFile = verdict.shown
	}
	text := abridge(d.secrets.redact(verdict.text), 200)
	switch {
	case verdict.shown && text == "":
		d.Confirmed, d.Confirmation = new(true), fmt.Sprintf("Confirmed by %s.", verdict.cli)
	case verdict.shown:
		d.Confirmed, d.Confirmation = new(true), fmt.Sprintf("Confirmed by %s: %s", verdict.cli, text)
	case !verdict.judged:
		d.Confirmation = fmt.Sprintf("Not run on a real CLI: %s.", text)
	case d.Flaky:
		d.Confirmation = fmt.Sprintf("One run of %s did not show it, which says little about a flake.", verdict.cli)
	default:
		d.Confirmed, d.Severity = new(false), contract.Warning
		d.Confirmation = fmt.Sprintf("Not confirmed by %s, so this is a bug in asplanned: please report it. %s", verdict.cli, text)
	}
	if d.Flaky && !verdict.shown {
		d.Severity = contract.Warning
	}
	return err
}

// A verdict is a CLI's word on a finding. If it gave none, text says why.
type verdict struct {
	cli, text     string
	judged, shown bool
}

// askCLI returns an error only if the run cannot go on.
func (s *session) askCLI(ctx context.Context, e *engine.Engine, d *draft) (verdict, error) {
	dir, err := os.MkdirTemp(s.scratch, "cli-")
	if err != nil {
		return verdict{}, err
	}
	cli, name, reason := d.repro.FindCLI(ctx, repro.CLI{Env: s.environment(dir), Limit: 4 * max(s.CallTimeout, DefaultCallTimeout)}, dir)
	if ctx.Err() != nil {
		return verdict{text: "the run was interrupted"}, nil
	}
	if reason != nil {
		return verdict{text: reason.Error()}, nil
	}
	if s.block != nil {
		if err := d.repro.WriteProvider(dir, s.block.Config, s.catalog.Provider); err != nil {
			return verdict{}, err
		}
	}
	entry := journal.Entry{Resource: d.Resource, Config: d.scenario.Steps[0].Config.Masked(d.resource.Object).String(), StateFile: repro.StateFile(dir)}
	if s.journal != nil {
		if err := s.journal.Record(&entry); err != nil {
			return verdict{}, err
		}
	}
	scratchRepro := d.repro
	scratchRepro.CopyBinary = false
	results, reason := scratchRepro.Run(ctx, cli, dir, d.events)
	if s.journal != nil {
		err = s.deleteEntry(ctx, e, entry)
	}
	if reason != nil {
		return verdict{text: reason.Error()}, err
	}
	shown, text := repro.Shows(d.violation, d.events, results)
	return verdict{cli: name, text: text, judged: true, shown: shown}, err
}
