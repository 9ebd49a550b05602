package times

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/asplanned/internal/provider/private"
)

const rotatingKey private.Key[rotatingPrivate] = "rotation.v1"

// rotatingPrivate is what Read and ImportState saw on the clock, kept for Plan.
//
// It holds deadlines rather than the time of the reading, so that a refresh
// rewrites the state only when a deadline passes, and so that an earlier
// deadline cannot be mistaken for the present one.
type rotatingPrivate struct {
	// Passed is the stored deadline, once Read has seen it pass.
	Passed time.Time `json:"passed,omitzero"`
	// ImportPassed is the first deadline after an import ID's base, if that had
	// passed. An import does not see the configuration, so it takes the base for
	// an anchor and stores the current window. Where the configuration has no
	// anchor, the base began a window of its own, which is overdue.
	ImportPassed time.Time `json:"import_passed,omitzero"`
}

func (p rotatingPrivate) save(ctx context.Context, state private.State) diag.Diagnostics {
	if p == (rotatingPrivate{}) {
		return rotatingKey.Remove(ctx, state)
	}
	return rotatingKey.Store(ctx, state, rotatingPrivate{p.Passed.UTC(), p.ImportPassed.UTC()})
}

// observe returns the private state as it stands at now.
func (p rotatingPrivate) observe(stored window, now time.Time) rotatingPrivate {
	p.Passed = time.Time{}
	if !stored.startsAfterDeadline() && !now.Before(stored.end) {
		p.Passed = stored.end
	}
	return p
}
