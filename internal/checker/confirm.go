package checker

import (
	"context"
	"fmt"
	"os"
	"slices"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/printable"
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
	case d.violation.InvisibleToCLI:
		d.Confirmation = "A CLI run can show this only by applying: add --apply to have it confirmed."
		d.events[len(d.events)-1].Command = trace.Apply
		return nil
	}
	verdict, err := s.insist(ctx, e, d)
	text := printable.Abridge(d.secrets.Text(verdict.text), 200)
	switch {
	case verdict.shown && text == "":
		d.Confirmed, d.Confirmation = new(true), fmt.Sprintf("Confirmed by %s.", verdict.cli)
	case verdict.shown:
		d.Confirmed, d.Confirmation = new(true), fmt.Sprintf("Confirmed by %s: %s", verdict.cli, text)
	case !verdict.judged:
		d.Confirmation = fmt.Sprintf("Not run on a real CLI: %s.", text)
	case d.scenario.Import && d.repro.ImportBy.Literal:
		d.Confirmation = "A CLI run cannot show this: the import ID of its object is not known beforehand."
	case d.Flaky:
		d.Confirmation = fmt.Sprintf("A few runs of %s did not show it, which says little about a flake.", verdict.cli)
	default:
		d.Confirmed, d.Severity = new(false), contract.Warning
		d.Confirmation = fmt.Sprintf("Not confirmed by %s, so this is a bug in asplanned: please report it. %s", verdict.cli, text)
	}
	if d.Flaky && !verdict.shown {
		d.Severity = contract.Warning
	}
	return err
}

// insist takes a CLI's no for an answer only after ruling out the reasons that
// are not the engine's fault.
func (s *session) insist(ctx context.Context, e *engine.Engine, d *draft) (verdict, error) {
	const flakeAttempts = 3
	answer, err := s.askCLI(ctx, e, d)
	denied := func() bool { return err == nil && answer.judged && !answer.shown }
	if denied() && len(d.scenario.Steps) > 1 {
		d.repro.StepInFile = true
		answer, err = s.askCLI(ctx, e, d)
		d.repro.StepInFile = answer.shown
	}
	if denied() && !d.Flaky {
		if err = (&shrinker{engine: e, best: d.suspect}).replayAcrossASecond(ctx); d.misses > 0 {
			d.markFlaky()
		}
	}
	for attempt := 0; attempt < flakeAttempts && denied() && d.Flaky; attempt++ {
		answer, err = s.askCLI(ctx, e, d)
	}
	return answer, err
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
	cli, name, reason := s.clis.Find(ctx, d.repro, repro.CLI{Env: s.environment(dir), Limit: 4 * max(s.CallTimeout, DefaultCallTimeout)}, dir)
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
	if d.scenario.HasJumps() {
		// The CLI cannot start a provider whose clock moves, so it is handed one.
		launch := e.Launch
		launch.Dir, launch.Env = dir, cli.Env
		provider, err := client.Start(ctx, launch, s.catalog)
		if err != nil {
			return verdict{text: err.Error()}, nil
		}
		defer provider.Close()
		attachment, err := provider.Attachment(s.provider.Source())
		if err != nil {
			return verdict{}, err
		}
		cli.Env, cli.SetClock = append(slices.Clip(cli.Env), attachment), provider.SetClock
	}
	entry := journal.Entry{Resource: d.Resource, Config: d.scenario.Steps[0].Config.Masked(d.resource.Object).String(), StateFile: repro.StateFile(dir)}
	if s.journal != nil {
		if err := s.journal.Record(&entry); err != nil {
			return verdict{}, err
		}
	}
	scratchRepro := d.repro
	scratchRepro.CopyBinary, scratchRepro.CopyOld = false, false
	results, reason := scratchRepro.Run(ctx, cli, dir, d.events)
	if s.journal != nil {
		err = s.deleteEntry(ctx, e, entry)
	}
	if reason != nil {
		return verdict{text: reason.Error()}, err
	}
	shown, text := repro.Confirms(d.violation, d.events, results)
	return verdict{cli: name, text: text, judged: true, shown: shown}, err
}
