// Package private keeps a value in the private state of a framework resource.
package private

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// State is a resource's private state, whose type the framework does not export.
type State interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// A Key is where a T is stored. Its name carries the version of the format: a
// release that changes a field's meaning takes a new key, and goes on reading the
// old one.
type Key[T any] string

// Load returns what Store stored.
func (k Key[T]) Load(ctx context.Context, state State) T {
	stored, _ := state.GetKey(ctx, string(k)) // it refuses only the framework's own keys
	return k.Decode(stored)
}

// Decode returns the zero value for what is missing or damaged: a resource must
// then act as if just adopted.
func (Key[T]) Decode(stored []byte) T {
	var value, nothing T
	if json.Unmarshal(stored, &value) != nil {
		return nothing
	}
	return value
}

// Store stores a value as JSON.
func (k Key[T]) Store(ctx context.Context, state State, value T) diag.Diagnostics {
	encoded, err := json.Marshal(value)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot save private state", err.Error())}
	}
	return state.SetKey(ctx, string(k), encoded)
}

// Remove leaves nothing under the key.
func (k Key[T]) Remove(ctx context.Context, state State) diag.Diagnostics {
	return state.SetKey(ctx, string(k), nil)
}
