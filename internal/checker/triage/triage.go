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
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/finding"
)

// Options says how long to shrink, and where to save.
type Options struct {
	ShrinkLimit time.Duration
	Out         string
	Shard       shard.Shard
	// Announce is told each phase.
	Announce func(phase string)
}

// Run returns one finding for each cause. Beside an error, it returns those that it could save.
func Run(ctx context.Context, t *target.Target, failures []*Failure, options Options) ([]finding.Finding, error) {
	if len(failures) == 0 {
		return nil, nil
	}
	options.Announce("shrinking, for at most " + options.ShrinkLimit.String())
	r := &reducer{target: t, limit: options.ShrinkLimit, deadline: time.Now().Add(options.ShrinkLimit)}
	r.confirming = sync.OnceFunc(func() { options.Announce("confirming") })
	simplest, shrinkErr := r.reduce(ctx, failures)

	r.confirming()
	var drafts []*draft
	for _, failure := range simplest {
		drafts = append(drafts, newDraft(t, failure))
	}
	c := &confirmer{target: t}
	confirmErr := target.InParallel(t, drafts, func(e *engine.Engine, d *draft) error {
		if err := c.confirm(ctx, e, d); err != nil {
			return err
		}
		return addWorkaround(ctx, t, d)
	})

	slices.SortStableFunc(drafts, func(a, b *draft) int { return finding.Compare(a.finding, b.finding) })
	var findings []finding.Finding
	for _, d := range drafts {
		dir, err := claimDir(options, d.finding, findings)
		if err == nil {
			err = save(t, d, dir)
		}
		if err != nil {
			return findings, fmt.Errorf("saving a finding: %w", err)
		}
		findings = append(findings, d.finding)
	}
	return findings, cmp.Or(shrinkErr, confirmErr)
}

// Describe puts a failure into words as it is, without shrinking, confirming or saving it.
func Describe(t *target.Target, failure *Failure) finding.Finding {
	return newDraft(t, failure).finding
}
