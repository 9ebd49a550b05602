// Package triage turns the search's failures into findings. It shrinks them, merges
// those with one cause, puts each into words, has a real CLI confirm it, and saves it
// to a folder.
package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/checker/target"
)

// Options says how long to shrink and to confirm, and where to save.
type Options struct {
	ShrinkLimit time.Duration
	// ConfirmLimit starts when the shrinking has ended. Zero is none.
	ConfirmLimit time.Duration
	Accepted     []settings.Acceptance
	Out          string
	Shard        shard.Shard
	// Announce is told each phase.
	Announce func(phase string)
}

// A Result is what became of the failures.
type Result struct {
	// Findings holds one for each cause.
	Findings []finding.Finding
	// Unconfirmed counts the findings for whose confirmation the time ran out.
	Unconfirmed int
	// HistoryUndecided lists the types with a violation of the history rule that there was no time to tell from chance.
	HistoryUndecided []string
}

// Run returns, beside an error, the findings that it could save.
func Run(ctx context.Context, t *target.Target, failures []*Failure, options Options) (result Result, err error) {
	if len(failures) == 0 {
		return result, nil
	}
	options.Announce("shrinking, for at most " + options.ShrinkLimit.String())
	r := &reducer{target: t, limit: options.ShrinkLimit, deadline: time.Now().Add(options.ShrinkLimit), startConfirming: sync.OnceValue(options.startConfirming)}
	simplest, shrinkErr := r.reduce(ctx, failures)

	var drafts []*draft
	for _, failure := range simplest {
		if failure.needsRecheck() {
			result.HistoryUndecided = append(result.HistoryUndecided, failure.resource.Name)
		} else {
			drafts = append(drafts, newDraft(t, failure))
		}
	}
	c := &confirmer{target: t, deadline: r.startConfirming()}
	confirmErr := target.InParallel(t, mostUrgentFirst(drafts, options.Accepted), func(e *engine.Engine, d *draft) error {
		if err := c.confirm(ctx, e, d); err != nil {
			return err
		}
		return c.addWorkaround(ctx, d)
	})
	result.Unconfirmed = int(c.outOfTime.Load())

	slices.SortStableFunc(drafts, compareDrafts)
	for _, d := range drafts {
		dir, err := claimDir(options, d.finding, result.Findings)
		if err == nil {
			err = save(t, d, dir)
		}
		if err != nil {
			return result, fmt.Errorf("saving a finding: %w", err)
		}
		result.Findings = append(result.Findings, d.finding)
	}
	return result, cmp.Or(shrinkErr, confirmErr)
}

// startConfirming announces that phase, and returns its deadline, which is zero for none.
func (o Options) startConfirming() time.Time {
	if o.ConfirmLimit == 0 {
		o.Announce("confirming")
		return time.Time{}
	}
	o.Announce("confirming, for at most " + o.ConfirmLimit.String())
	return time.Now().Add(o.ConfirmLimit)
}

func compareDrafts(a, b *draft) int { return finding.Compare(a.finding, b.finding) }

// mostUrgentFirst is the order of the report, in which the accepted findings come last.
func mostUrgentFirst(drafts []*draft, acceptances []settings.Acceptance) []*draft {
	var open, accepted []*draft
	for _, d := range slices.SortedStableFunc(slices.Values(drafts), compareDrafts) {
		if slices.ContainsFunc(acceptances, func(a settings.Acceptance) bool { return describes(a, d.finding) && heads(a, d.finding) }) {
			accepted = append(accepted, d)
		} else {
			open = append(open, d)
		}
	}
	return append(open, accepted...)
}

// Describe puts a failure into words as it is, without shrinking, confirming or saving it.
func Describe(t *target.Target, failure *Failure) finding.Finding {
	return newDraft(t, failure).finding
}
