package triage

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/memo"
	"terraform.local/asplanned/internal/wire/relay"
)

// A confirmer has a real CLI confirm findings.
type confirmer struct {
	target  *target.Target
	clis    repro.Finder
	answers memo.Memo
	// deadline is the time after which no command of a CLI and no call begins.
	deadline time.Time
	// outOfTime counts the findings that it has left unconfirmed because of that.
	outOfTime   atomic.Int64
	acceptances []settings.Acceptance
}

// confirmAll makes a draft for each failure that has none, and confirms those.
func (c *confirmer) confirmAll(ctx context.Context, failures []*Failure) error {
	redraft := func(f *Failure) *draft {
		f.draft = newDraft(c.target, f)
		accept(&f.draft.finding, c.acceptances)
		return f.draft
	}
	var drafts []*draft
	for _, f := range filter(failures, func(f *Failure) bool { return f.draft == nil }) {
		drafts = append(drafts, redraft(f))
	}
	slices.SortStableFunc(drafts, compareUrgency)
	confirm := func(e *engine.Engine, d *draft) error {
		f, replays := d.failure, &shrinker{engine: e, best: d.failure, deadline: c.deadline}
		if err := replays.recheck(ctx); err != nil || f.isChance() || f.needsRecheck() {
			return err
		}
		return c.confirm(ctx, e, redraft(f))
	}
	engines := enginesFor(c.target, failures)
	if err := target.InParallel(engines, drafts, confirm); err != nil || !c.target.Policy.RealTarget {
		return err
	}
	// A target may refuse a request by chance, and objects with different names may collide. So a miss is tried again alone.
	return target.InParallel(engines[:1], slices.DeleteFunc(drafts, func(d *draft) bool { return !d.failure.draft.missed }), confirm)
}

// compareUrgency puts new errors first, among them those that a user is likely to meet, and then the quickest.
func compareUrgency(a, b *draft) int {
	f, g := a.finding, b.finding
	return cmp.Or(rank(f.Accepted)-rank(g.Accepted), cmp.Compare(f.Severity, g.Severity),
		rank(f.UnusualInput)-rank(g.UnusualInput), len(a.events)-len(b.events))
}

// confirm runs a finding's reproduction on a real CLI, and lowers an error that
// the CLI does not show.
func (c *confirmer) confirm(ctx context.Context, e *engine.Engine, d *draft) error {
	switch {
	case d.failure.violation.Tolerated:
		d.finding.Confirmation = "A CLI run cannot show this: it only writes it to its log."
		return nil
	case d.finding.Rule == contract.Hang:
		d.finding.Confirmation = "A CLI run cannot show this: it would wait without end."
		return nil
	case d.failure.violation.InvisibleToCLI:
		d.finding.Confirmation = "A CLI run can show this only by applying: add --apply to have it confirmed."
		return nil
	}
	verdict, err := c.confirmWithRetries(ctx, e, d)
	cli, text := d.secrets.Redact(verdict.cli), d.quote(verdict.text, 200)
	if verdict.shown {
		d.finding.CLIDiff = verdict.diff
	}
	switch {
	case verdict.shown && text == "":
		d.finding.Confirmed, d.finding.Confirmation = new(true), "Confirmed by "+cli+"."
	case verdict.shown:
		d.finding.Confirmed, d.finding.Confirmation = new(true), "Confirmed by "+cli+": "+text
	case verdict.outOfTime:
		c.outOfTime.Add(1)
		d.finding.Confirmation = "Not run on a real CLI: the time for confirming ran out."
		if d.failure.replays == 0 {
			d.finding.Confirmation += " It was seen only once, so it may be chance."
		}
	case !verdict.judged:
		d.finding.Confirmation = "Not run on a real CLI: " + text + "."
	case d.failure.scenario.Import && d.repro.ImportBy.Literal:
		d.finding.Confirmation = "A CLI run cannot show this: the import ID of its object is not known beforehand."
	case d.finding.Flaky:
		d.finding.Confirmation = "A few runs of " + cli + " did not show it, which says little about a flake."
	default:
		d.finding.Confirmed, d.finding.Severity = new(false), contract.Warning
		d.finding.Confirmation = "Not confirmed by " + cli + ", so this is a bug in asplanned: please report it. " + text
	}
	if d.finding.Flaky && !verdict.shown {
		d.finding.Severity = contract.Warning
	}
	return err
}

// confirmWithRetries runs the CLI again if it does not show the violation. Before the
// engine is blamed, it rules out the step variable, a flaky fault and a target that has changed.
func (c *confirmer) confirmWithRetries(ctx context.Context, e *engine.Engine, d *draft) (verdict, error) {
	const flakeAttempts = 3
	answer, err := c.runCLI(ctx, e, d)
	notShown := func() bool { return err == nil && answer.judged && !answer.shown }
	defer func() { d.missed = notShown() && !passed(c.deadline) }()
	if notShown() && len(d.failure.scenario.Steps) > 1 {
		d.repro.StepInFile = true
		answer, err = c.runCLI(ctx, e, d)
		d.repro.StepInFile = answer.shown
	}
	if notShown() && !d.finding.Flaky {
		replays := &shrinker{engine: e, best: d.failure, deadline: c.deadline}
		err = replays.replayAcrossASecond(ctx)
		switch {
		case d.failure.isChance():
			return answer, err
		case d.failure.passes > 0:
			d.markFlaky()
		case passed(c.deadline):
			return verdict{outOfTime: true}, err // a flake has not been ruled out
		case replays.rejected:
			return verdict{text: "the target now rejects the scenario, perhaps because of an object that was left behind"}, err
		}
	}
	for attempt := 0; attempt < flakeAttempts && notShown() && d.finding.Flaky; attempt++ {
		answer, err = c.runCLI(ctx, e, d)
	}
	return answer, err
}

// A verdict is the result of a CLI run. If there was none, judged is false and text says why.
type verdict struct {
	cli, text string
	// diff is the plan that the CLI printed for the resource.
	diff          redact.Text
	judged, shown bool
	outOfTime     bool
}

// runCLI returns an error only if the run cannot go on.
func (c *confirmer) runCLI(ctx context.Context, e *engine.Engine, d *draft) (verdict, error) {
	t := c.target
	dir, err := t.TempDir("cli-")
	if err != nil {
		return verdict{}, err
	}
	limit := 4 * max(t.Policy.CallTimeout, target.DefaultCallTimeout)
	cli, name, reason := c.clis.Find(ctx, d.repro, repro.CLI{Env: t.Environment(dir), Limit: limit}, dir)
	if ctx.Err() != nil {
		return verdict{text: "the run ended first"}, nil
	}
	if reason != nil {
		return verdict{text: reason.Error()}, nil
	}
	if passed(c.deadline) {
		return verdict{outOfTime: true}, nil
	}
	cli.Deadline = c.deadline
	if t.ProviderBlock != nil {
		if err := d.repro.WriteProvider(dir, t.ProviderBlock.Config, t.Catalog.Provider); err != nil {
			return verdict{}, err
		}
	}
	if s := d.failure.scenario; s.HasJumps() || client.IsLarge(t.Provider.Binary) && !s.Upgrade {
		via := &relay.Relay{Answers: &c.answers}
		via.Start = func() (relay.Provider, error) { return t.StartProvider(ctx, dir) }
		attachment, err := via.Listen(filepath.Join(dir, "relay"), t.Provider.Source())
		defer via.Close()
		if err != nil {
			return verdict{text: err.Error()}, nil
		}
		cli.Env, cli.SetClock = append(slices.Clip(cli.Env), attachment), via.SetClock
	}
	// As in the engine, the scenario is played after the reset and under fresh names.
	if reason := t.Reset(ctx); reason != nil {
		return verdict{text: reason.Error()}, nil
	}
	r := d.repro
	fresh, suffix := r.Scenario.UnderFreshNames()
	r.Scenario, r.CopyBinary, r.CopyOld = fresh, false, false
	config := fresh.Steps[len(fresh.Steps)-1].Config.Masked(r.Resource.Object).String()
	entry := journal.Entry{Resource: d.finding.Resource, Config: config, StateFile: repro.StateFile(dir)}
	if t.Journal != nil {
		if err := t.Journal.Record(&entry); err != nil {
			return verdict{}, err
		}
	}
	results, reason := r.Run(ctx, cli, dir, d.events)
	if t.Journal != nil {
		err = t.Delete(ctx, e, entry)
	}
	if reason != nil {
		return verdict{text: reason.Error(), outOfTime: errors.Is(reason, repro.ErrPastDeadline)}, err
	}
	for i, result := range results {
		results[i].Output, d.secrets = suffix.RemoveFrom(result.Output), d.secrets.With(result.Secrets...)
	}
	shown, text := repro.Confirms(d.failure.violation, d.events, results)
	if t.Journal != nil && t.Policy.RealTarget && shown && d.failure.crashesInACreate() {
		// No state holds what that create has made.
		err = errors.Join(err, t.Journal.Record(&journal.Entry{Resource: entry.Resource, Config: config}))
	}
	diff := d.secrets.Redact(repro.Diff(d.failure.violation, d.events, results))
	return verdict{cli: name, text: text, diff: diff, judged: true, shown: shown}, err
}
