package triage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
)

// addWorkaround gives a finding the mends that `asplanned run` would suggest, if its
// scenario passes when it is replayed through them, and the fault does not show with other plausible values either.
func (c *confirmer) addWorkaround(ctx context.Context, d *draft) error {
	failure, violation := d.failure, d.failure.violation
	inTime := func() bool { return ctx.Err() == nil && !passed(c.deadline) }
	// A flake may pass by chance, and what the legacy SDK may do to a plan needs no cure.
	if d.finding.Flaky || failure.scenario.Upgrade || violation.Tolerated && violation.Rule == contract.PlanValid || !inTime() {
		return nil
	}
	// A path into a dynamic value may hold any key, unless that is a secret.
	listed := violation.Object
	listed.Listing = &timeline.Listing{Action: listed.Action()}
	mends := mend.Suggest(&listed, violation.Rule)
	if len(mends) == 0 || slices.ContainsFunc(mends, func(m mend.Mend) bool { return !d.isPublic(m.Path) }) {
		return nil
	}
	e, err := c.target.NewMendedEngine(mends)
	if err != nil {
		return err
	}
	defer e.Close()
	// A sample that few users would write proves nothing by itself.
	proved := len(failure.unusual) == 0
	for i, s := range append([]scenario.Scenario{failure.scenario}, failure.variants()...) {
		outcome, err := e.Play(ctx, engine.Request{
			Resource: failure.resource, Scenario: s, ImportID: failure.typ.Settings.ImportID, Deadline: c.deadline,
		})
		if _, unreachable := errors.AsType[*engine.ConnectError](err); unreachable {
			return nil // the finding stands without a workaround
		}
		if err != nil || !inTime() || i == 0 && !failure.isCuredIn(outcome) || failure.showsIn(s, outcome) {
			return err
		}
		proved = proved || i > 0 && outcome.Rejection == nil
	}
	if proved {
		d.finding.Workaround = mend.Format(mends)
	}
	return nil
}

// variants returns scenarios like the failure's with plausible values: two that it was met in, and new ones.
func (f *Failure) variants() (all []scenario.Scenario) {
	for _, other := range slices.Concat(f.reserves, f.merged) {
		if len(other.unusual) == 0 && len(all) < 2 && !other.scenario.Upgrade {
			all = append(all, other.scenario)
		}
	}
	return append(all, generate.WithOtherValues(f.resource, f.typ.Settings.Fixed, f.scenario, f.attributes)...)
}

// showsIn reports whether a play breaks the failure's rule at one of its attributes, in whatever way.
func (f *Failure) showsIn(s scenario.Scenario, outcome trace.Outcome) bool {
	return slices.ContainsFunc(outcome.Violations, func(v trace.Violation) bool {
		other := NewFailure(f.typ, f.resource, s, outcome, v)
		return f.sameRule(other) && (f.samePlace(other) || shareAny(f.attributes, other.attributes))
	})
}

// isCuredIn reports whether a replay got past the failure, and broke no rule.
func (f *Failure) isCuredIn(outcome trace.Outcome) bool {
	if slices.ContainsFunc(outcome.Violations, func(v trace.Violation) bool { return !v.Tolerated }) {
		return false
	}
	last := len(f.scenario.Steps) - 1
	if outcome.Rejection == nil {
		return outcome.Accepted > last
	}
	// A scenario that fails in a plan was shrunk without being applied, so the apply may refuse its values.
	return outcome.Rejection.Step == last && !outcome.Rejection.WhileUnknown && (f.Rule() == contract.PlanValid || f.Rule() == contract.FinalPlan)
}

// isPublic reports whether a mend's path holds no secret. A name from the schema never
// is one, even if somebody's password is "password".
func (d *draft) isPublic(dotted string) bool {
	var path scenario.Path
	for name := range strings.SplitSeq(dotted, ".") {
		path = path.Key(name)
	}
	return d.redactPath(path) == path.String()
}
