package manifest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

var (
	errExists    = errors.New("the object already exists")
	errReplaced  = errors.New("the object was deleted and created again")
	errReordered = errors.New("somebody has changed the order of a list's items")
	errClash     = errors.New("somebody has changed a part of it that this update also writes")
)

// A transitionError is the refusal of an update whose result may be fine on a
// new object: an immutable field, most often.
type transitionError struct {
	error
	// certain is false if the server would not say what it makes of a new object.
	certain bool
	// forbiddenField is a field that the server forbids and the manifest does not set.
	forbiddenField string
}

func (e transitionError) Unwrap() error { return e.error }

// classify tells an immutable field from a bad value. Both are Invalid, in words
// that differ from one field to the next. So it asks whether the same body would
// do for a new object, which works for validation rules and webhooks too.
func classify(ctx context.Context, endpoint kube.Endpoint, body tree.Value, err error) error {
	update := kube.StatusOf(err)
	if update.IsInUse() || update.Code != http.StatusUnprocessableEntity && !update.IsDenial() {
		return err
	}
	body = body.With("metadata", body.Get("metadata").Without("uid", "resourceVersion"))
	createErr := endpoint.CheckCreate(ctx, body)
	switch create := kube.StatusOf(createErr); {
	case createErr == nil:
		return transitionError{err, true, forbiddenField(update, body)}
	case create.IsInvalid() && update.IsInvalid():
		// A new object can have troubles of its own, such as a port that the old one holds.
		if slices.ContainsFunc(update.Details.Causes, func(cause kube.Cause) bool { return slices.Contains(create.Details.Causes, cause) }) {
			return err
		}
		return transitionError{err, true, forbiddenField(update, body)}
	case update.IsInvalid() && !create.IsMalformed():
		return transitionError{error: err}
	default:
		return err
	}
}

func forbiddenField(refusal *kube.StatusError, body tree.Value) string {
	for _, cause := range refusal.Details.Causes {
		if path, err := tree.ParsePath(cause.Field); err == nil && cause.Reason == "FieldValueForbidden" && body.At(path).IsNull() {
			return cause.Field
		}
	}
	return ""
}

// withUnparsablePath adds to an error the path of the value that the server could not
// parse. It finds that by dry runs, as the part without which the error goes.
func withUnparsablePath(ctx context.Context, endpoint kube.Endpoint, body tree.Value, manager string, err error) error {
	path := failingPath(nil, body, func(without tree.Value) bool {
		_, err := endpoint.Apply(ctx, without, kube.ApplyOptions{Manager: manager, Force: true, DryRun: true})
		return !errors.Is(err, kube.ErrNoDryRun) && !kube.StatusOf(err).IsMalformed() && !kube.IsTransient(err)
	})
	if len(path) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// failingPath returns the deepest path below value without which the error goes.
func failingPath(path tree.Path, value tree.Value, cured func(tree.Value) bool) tree.Path {
	for _, name := range value.Names() {
		if cured(value.Without(name)) {
			return failingPath(path.Field(name), value.Get(name), func(part tree.Value) bool { return cured(value.With(name, part)) })
		}
	}
	for i, item := range value.Items() {
		replaced := func(by ...tree.Value) tree.Value {
			return tree.NewList(slices.Replace(slices.Clone(value.Items()), i, i+1, by...)...)
		}
		if cured(replaced()) {
			return failingPath(path.Index(i), item, func(part tree.Value) bool { return cured(replaced(part)) })
		}
	}
	return path
}
