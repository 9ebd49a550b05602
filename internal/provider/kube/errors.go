package kube

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrGone is the API server's word that the object itself does not exist. No
// other 404 is: not a proxy's, and not that of a version that is not served.
var ErrGone = errors.New("the object does not exist")

// ErrNotServed says that discovery, which succeeded, does not list a kind.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// A StatusError is a reply that is not a success. Only Code is set unless the
// reply was the API server's Status.
type StatusError struct {
	Code    int    `json:"-"`
	Kind    string `json:"kind"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Details struct {
		Name   string  `json:"name"`
		Kind   string  `json:"kind"`
		Causes []Cause `json:"causes"`
	} `json:"details"`

	// denialCode is the code that a webhook gave its denial, and otherwise 0.
	denialCode int
	request    string
	retryAfter time.Duration
}

// A Cause is one field's part in a refusal.
type Cause struct {
	Reason  string `json:"reason"`
	Field   string `json:"field"`
	Message string `json:"message"`
}

var webhookDenial = regexp.MustCompile(`^admission webhook "[\w.-]+" denied the request`)

// maxRetryAfter bounds the pause that a reply can ask for.
const maxRetryAfter = 10 * time.Second

func newStatusError(r request, resp *http.Response, body []byte) *StatusError {
	e := &StatusError{}
	// Any other body is dropped: a proxy's page may quote the request.
	if json.Unmarshal(body, e) != nil || e.Kind != "Status" {
		e = &StatusError{}
	}
	e.Code, e.request = resp.StatusCode, r.method+" "+r.path
	if webhookDenial.MatchString(e.Message) {
		// The API server passes on the webhook's own code, reason and details. They
		// must not be read as the server's word that an object is gone or malformed.
		return &StatusError{Code: http.StatusForbidden, Kind: e.Kind, Message: e.Message, denialCode: e.Code, request: e.request}
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16); err == nil {
		e.retryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	return e
}

func (e *StatusError) Error() string {
	if e.Message != "" {
		return fmt.Sprintf("%s (HTTP %d)", e.Message, e.sentCode())
	}
	return fmt.Sprintf("%s was answered with HTTP %d %s, and no Kubernetes status", e.request, e.Code, http.StatusText(e.Code))
}

func (e *StatusError) sentCode() int { return cmp.Or(e.denialCode, e.Code) }

// StatusOf returns the reply behind an error, or an empty one.
func StatusOf(err error) *StatusError {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status
	}
	return &StatusError{}
}

// IsFieldConflict reports whether another manager owns fields of an apply.
func (e *StatusError) IsFieldConflict() bool {
	return len(e.Details.Causes) > 0 && e.Details.Causes[0].Reason == "FieldManagerConflict"
}

// IsStale reports whether a precondition on the UID or the version failed.
func (e *StatusError) IsStale() bool { return e.Reason == "Conflict" && !e.IsFieldConflict() }

// IsMissingNamespace reports whether a write named a namespace that does not exist.
func (e *StatusError) IsMissingNamespace() bool {
	return e.Reason == "NotFound" && e.Details.Kind == "namespaces"
}

// IsMalformed reports whether an apply has an unknown field or a value of the
// wrong type. The server reports those as a 500 with no reason, as it does a
// failure of its storage, so here alone the wording has to decide.
func (e *StatusError) IsMalformed() bool {
	return e.Reason == "BadRequest" || e.IsUnparsable() || e.failedTo("create typed patch object")
}

// IsUnparsable reports whether an apply is malformed by a string that its field
// cannot parse, such as a quantity. The server does not say which field.
func (e *StatusError) IsUnparsable() bool { return e.failedTo("convert new object") }

func (e *StatusError) failedTo(step string) bool {
	return e.Code == http.StatusInternalServerError && e.Reason == "" && strings.HasPrefix(e.Message, "failed to "+step)
}

// IsInvalid reports whether validation refused the value of some field.
func (e *StatusError) IsInvalid() bool {
	return e.Reason == "Invalid" && len(e.Details.Causes) > 0 && e.Details.Causes[0].Field != ""
}

// IsInUse reports whether a write is invalid only for values that another object
// holds, such as a node port. The server tells that by its wording alone.
func (e *StatusError) IsInUse() bool {
	return e.IsInvalid() && !slices.ContainsFunc(e.Details.Causes, func(cause Cause) bool {
		return !strings.HasSuffix(cause.Message, "is already allocated")
	})
}

// IsDenial reports whether a webhook refused the request in words of its own.
// Unlike a lack of permission, that names no object.
func (e *StatusError) IsDenial() bool {
	return (e.Code == http.StatusBadRequest || e.Code == http.StatusForbidden) && e.Kind != "" && e.Details.Kind == "" && !e.IsMalformed()
}

// RefusesResourceVersion reports whether a create failed for naming a resource
// version. Some aggregated servers refuse that, each with a code and words of its own.
func (e *StatusError) RefusesResourceVersion() bool {
	return !e.IsStale() && strings.Contains(strings.ReplaceAll(strings.ToLower(e.Message), " ", ""), "resourceversion")
}

// A transportError is a request that got no complete reply.
type transportError struct{ error }

func (e *transportError) Unwrap() error { return e.error }

// IsTransient reports whether the same request may succeed later. A write that
// ended so may also have taken effect.
func IsTransient(err error) bool {
	if _, ok := errors.AsType[*transportError](err); ok {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !untrusted
	}
	status := StatusOf(err)
	return status.Code == http.StatusTooManyRequests || status.Code >= http.StatusInternalServerError && !status.IsMalformed()
}
