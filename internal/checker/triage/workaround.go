package triage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
)

// addWorkaround gives a finding the mends that `asplanned run` would suggest, if its
// scenario passes when it is replayed through them.
func (c *confirmer) addWorkaround(ctx context.Context, d *draft) error {
	failure, violation := d.failure, d.failure.violation
	inTime := func() bool { return ctx.Err() == nil && !passed(c.deadline) }
	// A flake may pass by chance, and what the legacy SDK may do to a plan needs no cure.
	if d.finding.Flaky || failure.scenario.Upgrade || violation.Tolerated && violation.Rule == contract.PlanValid || !inTime() {
		return nil
	}
	mends := mend.Suggest(&violation.Object, violation.Rule)
	// A path into a dynamic value may hold a key that is a secret.
	if len(mends) == 0 || slices.ContainsFunc(mends, func(m mend.Mend) bool { return !d.isPublic(m.Path) }) {
		return nil
	}
	e, err := c.target.NewMendedEngine(mends)
	if err != nil {
		return err
	}
	defer e.Close()
	outcome, err := e.Play(ctx, engine.Request{
		Resource: failure.resource, Scenario: failure.scenario, ImportID: failure.typ.Settings.ImportID, Deadline: c.deadline,
	})
	if _, unreachable := errors.AsType[*engine.ConnectError](err); unreachable {
		return nil // the finding stands without a workaround
	}
	if err == nil && inTime() && failure.isCuredIn(outcome) {
		d.finding.Workaround = mend.Format(mends)
	}
	return err
}

// isCuredIn reports whether a replay got past the failure, and broke no rule.
func (f *Failure) isCuredIn(outcome trace.Outcome) bool {
	for _, v := range outcome.Violations {
		if !v.Tolerated || slices.ContainsFunc(NewFailure(f.typ, f.resource, f.scenario, outcome, v).byCause(), f.sameFailure) {
			return false
		}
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
