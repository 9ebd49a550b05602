package awsresource

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateKey carries the version of what is stored under it. A release that
// changes a field's meaning takes a new key, and goes on reading this one.
const privateKey = "asplanned_v1"

// Private is a resource's private state, whose type the framework keeps to itself.
type Private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// Recall returns what Remember stored. Where there is nothing it can read, it
// returns the zero value: a resource must then act as if just adopted.
func Recall[T any](ctx context.Context, private Private) T {
	var memory, nothing T
	stored, diags := private.GetKey(ctx, privateKey)
	if diags.HasError() || json.Unmarshal(stored, &memory) != nil {
		return nothing
	}
	return memory
}

// Remember stores a value as JSON.
func Remember[T any](ctx context.Context, private Private, memory T) diag.Diagnostics {
	encoded, err := json.Marshal(memory)
	if err != nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Cannot save private state", err.Error())}
	}
	return private.SetKey(ctx, privateKey, encoded)
}
