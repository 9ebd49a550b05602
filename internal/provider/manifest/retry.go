package manifest

import (
	"context"
	"errors"
	"net/http"
	"time"

	"terraform.local/asplanned/internal/provider/kube"
)

const (
	// faultRetryLimit is how long a write keeps trying through passing faults, and
	// waits for a namespace. The whole timeout would make a real outage, or a
	// mistyped namespace, cost ten minutes.
	faultRetryLimit = 30 * time.Second
	// schemaRetryLimit is how long a changed definition may take to come into force.
	schemaRetryLimit = 5 * time.Second
)

// retry repeats an attempt for as long as limit allows for its error, within
// the context's deadline. It returns the last error that was not that deadline.
func retry(ctx context.Context, limit func(error) time.Duration, attempt func() error) error {
	var pause kube.Backoff
	var last error
	for since := time.Now(); ; {
		err := attempt()
		if err != nil && ctx.Err() != nil && last != nil {
			return last
		}
		if errors.Is(last, kube.ErrNotServed) && !errors.Is(err, kube.ErrNotServed) {
			since = time.Now()
		}
		last = err
		if err == nil || time.Since(since) >= limit(err) || !pause.Wait(ctx, 0) {
			return err
		}
	}
}

// retryLimit is how long any operation is retried after an error. A 404 here is a missing
// namespace, or discovery that lags; a failed precondition is for the next
// attempt to explain.
func retryLimit(err error) time.Duration {
	if status := kube.StatusOf(err); kube.IsTransient(err) || status.Code == http.StatusNotFound || status.IsStale() {
		return faultRetryLimit
	}
	return 0
}

// writeRetryLimit is retryLimit for a create or an update.
func (r *resource) writeRetryLimit(ref kube.Ref) func(error) time.Duration {
	const untilTimeout = time.Duration(1<<63 - 1)
	return func(err error) time.Duration {
		switch status := kube.StatusOf(err); {
		case errors.Is(err, kube.ErrNotServed):
			return untilTimeout
		case (status.IsMalformed() || status.IsInvalid()) && r.definitions.mayChange(ref):
			return schemaRetryLimit
		default:
			return retryLimit(err)
		}
	}
}

// mayHaveTakenEffect reports whether a write that ended in err may have taken effect.
func mayHaveTakenEffect(err error) bool {
	_, partial := errors.AsType[partialWriteError](err)
	return partial || kube.IsTransient(err) && kube.StatusOf(err).Code != http.StatusTooManyRequests
}
