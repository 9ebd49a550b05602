package times

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/asplanned/internal/provider/private"
)

const notesKey private.Key[rotatingNotes] = "rotation.v1"

// rotatingNotes is what the clock has said, kept in private state for Plan.
//
// It holds deadlines rather than the time of the reading, so that a refresh
// rewrites the state only when a deadline passes, and so that a note about an
// earlier deadline cannot be mistaken for one about the present one.
type rotatingNotes struct {
	// Passed is the stored deadline, once Read has seen it pass.
	Passed time.Time `json:"passed,omitzero"`
	// ImportPassed is the first deadline after an import ID's base, if that had
	// passed. An import does not see the configuration, so it takes the base for
	// an anchor and stores the current window. Where the configuration has no
	// anchor, the base began a window of its own, which is overdue.
	ImportPassed time.Time `json:"import_passed,omitzero"`
}

func (n rotatingNotes) save(ctx context.Context, state private.State) diag.Diagnostics {
	if n == (rotatingNotes{}) {
		return notesKey.Remove(ctx, state)
	}
	return notesKey.Store(ctx, state, rotatingNotes{n.Passed.UTC(), n.ImportPassed.UTC()})
}

// observe returns the notes as they stand at now.
func (n rotatingNotes) observe(stored window, now time.Time) rotatingNotes {
	n.Passed = time.Time{}
	if !stored.spent() && !now.Before(stored.end) {
		n.Passed = stored.end
	}
	return n
}
