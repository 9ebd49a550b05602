package manifest

import (
	"context"
	"errors"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// await polls an object until it meets the expectation. It returns the last
// version that it saw, also beside an error.
func await(ctx context.Context, endpoint kube.Endpoint, object tree.Value, want expectation, operation string) (tree.Value, diagnostics) {
	var pause kube.Backoff
	for {
		unmet, err := want.unmet(object)
		switch {
		case err != nil:
			return object, failure("Wait failed", "%s was applied, but %s.", endpoint.Ref, err)
		case unmet == "":
			return object, nil
		case !pause.Wait(ctx, 0):
			if errors.Is(ctx.Err(), context.Canceled) {
				return object, failure("Wait was interrupted", "%s was applied, but %s.", endpoint.Ref, unmet)
			}
			return object, failure("Wait timed out", "%s was applied, but when the timeout ran out, %s. Raise timeouts.%s if it needs longer.",
				endpoint.Ref, unmet, operation)
		}
		switch live, err := endpoint.Get(ctx); {
		case err == nil && uidOf(live) != uidOf(object):
			return object, failure("Wait failed", "%s was applied, but %s.", endpoint.Ref, errReplaced)
		case err == nil:
			object = live
		case !kube.IsTransient(err):
			return object, failure("Wait failed", "%s was applied, but reading it failed: %s.", endpoint.Ref, kube.NewRedactor(visible(object)).Error(err))
		}
	}
}
