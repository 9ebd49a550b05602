package awsconn

import (
	"context"
	"errors"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// An unconfirmedError is the failure of a call that could still have taken effect.
type unconfirmedError struct{ error }

func (e unconfirmedError) Unwrap() error { return e.error }

// MayHaveArrived reports whether a call that failed under WatchArrival could
// still have taken effect.
func MayHaveArrived(err error) bool {
	_, ok := errors.AsType[unconfirmedError](err)
	return ok
}

// WatchArrival is the API option for a write. It looks at every attempt, since the
// SDK reports only the last: a write can land, lose its reply, and then find the
// network down.
func WatchArrival(stack *middleware.Stack) error {
	inconclusive := false
	attempt := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleFinalize(ctx, in)
		inconclusive = inconclusive || err != nil && isInconclusive(err)
		return out, metadata, err
	}
	call := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		if err != nil && inconclusive {
			err = unconfirmedError{err}
		}
		return out, metadata, err
	}
	return errors.Join(
		stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("WatchAttempt", attempt), middleware.After),
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc("WatchArrival", call), middleware.Before))
}

// isInconclusive reports whether an attempt went out, and neither a success nor a
// refusal came back.
func isInconclusive(err error) bool {
	switch Code(err) {
	case "":
		return !isUnreachable(err) && !isUntrusted(err)
	case "ResourceContention", "SlowDown": // refusals, whatever their status
		return false
	}
	failed, ok := errors.AsType[*smithyhttp.ResponseError](err)
	return ok && failed.HTTPStatusCode() >= http.StatusInternalServerError
}
