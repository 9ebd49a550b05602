package times

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// notesKey is the key in private state. A later format takes a new key.
const notesKey = "rotation.v1"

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

// privateState is the framework's private state, whose type it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadNotes(ctx context.Context, private privateState, diags *diag.Diagnostics) rotatingNotes {
	stored, getDiags := private.GetKey(ctx, notesKey)
	diags.Append(getDiags...)
	return decodeNotes(stored)
}

// decodeNotes takes damaged notes for none: the next Read writes them anew.
func decodeNotes(stored []byte) rotatingNotes {
	var notes rotatingNotes
	if json.Unmarshal(stored, &notes) != nil {
		return rotatingNotes{}
	}
	return notes
}

func (n rotatingNotes) save(ctx context.Context, private privateState) diag.Diagnostics {
	if n == (rotatingNotes{}) {
		return private.SetKey(ctx, notesKey, nil)
	}
	encoded, err := json.Marshal(rotatingNotes{n.Passed.UTC(), n.ImportPassed.UTC()})
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot record that the deadline has passed", err.Error())}
	}
	return private.SetKey(ctx, notesKey, encoded)
}

// observe returns the notes as they stand at now.
func (n rotatingNotes) observe(stored window, now time.Time) rotatingNotes {
	n.Passed = time.Time{}
	if !stored.spent() && !now.Before(stored.end) {
		n.Passed = stored.end
	}
	return n
}
