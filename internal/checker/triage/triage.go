// Package triage turns the search's failures into findings. It shrinks them, merges
// those with one cause, puts each into words, has a real CLI confirm it, and saves it
// to a folder.
package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// ConfirmLimit starts when the shrinking has ended.
	ConfirmLimit time.Duration
	Accepted     []settings.Acceptance
	Out          string
	Shard        shard.Shard
	// Announce is told each phase.
	Announce func(phase string)
}

// A Result is what became of the failures.
type Result struct {
	// Findings holds one for each cause. So does Minor, for those that are hardly worth a fix, which are
	// neither confirmed nor saved.
	Findings, Minor []finding.Finding
	// Unconfirmed counts the findings for whose confirmation the time ran out.
	Unconfirmed int
	// Unrepeated counts the failures that their replays did not bear out.
	Unrepeated int
	// HistoryUndecided lists the types with a violation of the history rule that there was no time to tell from chance.
	HistoryUndecided []string
}

// Run returns, beside an error, the findings that it could save.
func Run(ctx context.Context, t *target.Target, failures []*Failure, options Options) (result Result, err error) {
	if len(failures) == 0 {
		return result, nil
	}
	options.Announce("shrinking, for at most " + options.ShrinkLimit.String())
	r := &reducer{target: t, failures: failures, limit: options.ShrinkLimit}
	r.deadline = time.Now().Add(r.limit)
	simplest, runErr := r.reduce(ctx, r.strip(ctx))

	options.Announce("confirming, for at most " + options.ConfirmLimit.String())
	c := &confirmer{target: t, deadline: time.Now().Add(options.ConfirmLimit), acceptances: options.Accepted}
	// Confirming replays too, and so may strike out a failure. Another of its cause then gets its turn.
	runErr = cmp.Or(runErr, c.confirmAll(ctx, simplest))
	for slices.ContainsFunc(simplest, (*Failure).isChance) {
		simplest, runErr = r.reduce(ctx, runErr)
		runErr = cmp.Or(runErr, c.confirmAll(ctx, simplest))
	}
	var drafts []*draft
	for _, failure := range simplest {
		if failure.needsRecheck() {
			result.HistoryUndecided = append(result.HistoryUndecided, failure.resource.Name)
		} else {
			drafts = append(drafts, failure.draft)
		}
	}
	result.Unconfirmed = int(c.outOfTime.Load())
	isUnlisted := func(f *Failure) bool { return !slices.ContainsFunc(simplest, f.sameFailure) }
	result.Unrepeated = len(filter(r.unrepeated, isUnlisted))
	for _, failure := range filter(merge(r.minor), isUnlisted) {
		result.Minor = append(result.Minor, Describe(t, failure))
	}
	// Each workaround starts a provider, so they get only the time that confirming has left.
	slices.SortStableFunc(drafts, compareUrgency)
	runErr = cmp.Or(runErr, target.InParallel(enginesFor(t, simplest), drafts, func(_ *engine.Engine, d *draft) error {
		return c.addWorkaround(ctx, d)
	}))

	slices.SortStableFunc(drafts, func(a, b *draft) int { return finding.Compare(a.finding, b.finding) })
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
	return result, runErr
}

// Describe puts a failure into words as it is, without shrinking, confirming or saving it.
func Describe(t *target.Target, failure *Failure) finding.Finding {
	return newDraft(t, failure).finding
}

// SetAsideTolerated takes out the failures that Terraform tolerates from the legacy SDK. It
// puts those into words as they are, since no time should go into shrinking them.
func SetAsideTolerated(t *target.Target, failures []*Failure) (others []*Failure, tolerated []finding.Finding) {
	for _, f := range failures {
		if f.violation.Tolerated {
			tolerated = append(tolerated, Describe(t, f))
		} else {
			others = append(others, f)
		}
	}
	return others, tolerated
}

// AttributesOf lists in order the attributes of the findings in one resource type.
func AttributesOf(findings []finding.Finding, resource string) (attributes []string) {
	for _, f := range findings {
		if f.Resource == resource {
			attributes = append(append(attributes, f.Attribute), f.OtherPaths...)
		}
	}
	slices.Sort(attributes)
	return slices.Compact(attributes)
}
