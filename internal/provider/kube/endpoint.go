package kube

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// An Endpoint is the place of one object on the server, whether or not the
// object exists.
type Endpoint struct {
	Ref
	Namespaced bool

	client *Client
	plural string
}

func (e Endpoint) collection() string {
	path := versionPath(e.APIVersion)
	if e.Namespaced {
		path += "/namespaces/" + url.PathEscape(e.Namespace)
	}
	return path + "/" + url.PathEscape(e.plural)
}

func (e Endpoint) path() string { return e.collection() + "/" + url.PathEscape(e.Name) }

// Get returns the object, or ErrGone. Like every object from this package, it is
// normalized, so that it compares with Terraform's values.
func (e Endpoint) Get(ctx context.Context) (tree.Value, error) {
	return e.object(ctx, request{method: http.MethodGet, path: e.path()})
}

// Server returns the API server's address, less any credentials.
func (e Endpoint) Server() string { return e.client.Server() }

// ApplyOptions say how to apply.
type ApplyOptions struct {
	Manager string
	Force   bool
	DryRun  bool
}

// Apply makes a server-side apply with strict field validation, and returns the
// object as the server then holds it.
func (e Endpoint) Apply(ctx context.Context, body tree.Value, options ApplyOptions) (tree.Value, error) {
	query := url.Values{"fieldManager": {options.Manager}, "fieldValidation": {"Strict"}}
	if options.Force {
		query.Set("force", "true")
	}
	if options.DryRun {
		if err := e.checkDryRun(ctx); err != nil {
			return tree.Value{}, err
		}
		query.Set("dryRun", "All")
	}
	return e.object(ctx, request{http.MethodPatch, e.path(), query, "application/apply-patch+yaml", body.JSON()})
}

// CheckCreate returns the server's objection to body as a new object, if any.
// It writes nothing, and takes no account of an object of that name.
func (e Endpoint) CheckCreate(ctx context.Context, body tree.Value) error {
	if err := e.checkDryRun(ctx); err != nil {
		return err
	}
	query := url.Values{"dryRun": {"All"}, "fieldValidation": {"Strict"}}
	_, err := e.client.do(ctx, request{http.MethodPost, e.collection(), query, "application/json", body.JSON()})
	// The name is checked last, after admission and validation.
	if StatusOf(err).Reason == "AlreadyExists" {
		return nil
	}
	return err
}

// Merge sends a JSON merge patch, and returns the object as it then is.
func (e Endpoint) Merge(ctx context.Context, patch tree.Value, manager string) (tree.Value, error) {
	query := url.Values{"fieldManager": {manager}}
	return e.object(ctx, request{http.MethodPatch, e.path(), query, "application/merge-patch+json", patch.JSON()})
}

// Delete asks the server to delete this very object, and its dependents
// afterwards. It does not wait for finalizers.
func (e Endpoint) Delete(ctx context.Context, live tree.Value) error {
	options := tree.NewObject(tree.Fields{
		"apiVersion":    tree.NewString("v1"),
		"kind":          tree.NewString("DeleteOptions"),
		"preconditions": tree.NewObject(tree.Fields{"uid": live.Get("metadata", "uid")}),
	})
	// A policy in the request would override the one that such a finalizer states.
	statesPolicy := func(finalizer tree.Value) bool {
		return finalizer.Text() == "orphan" || finalizer.Text() == "foregroundDeletion"
	}
	if !slices.ContainsFunc(live.Get("metadata", "finalizers").Items(), statesPolicy) {
		options = options.With("propagationPolicy", tree.NewString("Background"))
	}
	_, err := e.client.do(ctx, request{http.MethodDelete, e.path(), nil, "application/json", options.JSON()})
	return e.explain(http.MethodDelete, err)
}

func (e Endpoint) object(ctx context.Context, r request) (tree.Value, error) {
	body, err := e.client.do(ctx, r)
	if err != nil {
		return tree.Value{}, e.explain(r.method, err)
	}
	object, err := tree.ParseJSON(body)
	if got := RefOf(object); err != nil || got.Kind != e.Kind || got.Name != e.Name {
		return tree.Value{}, &transportError{fmt.Errorf("the reply to %s %s is not that object", r.method, r.path)}
	}
	return object.Normalized(), nil
}

// explain turns the server's NotFound for this very object into ErrGone. Any
// other 404 may mean that discovery has changed, which is then asked again.
func (e Endpoint) explain(method string, err error) error {
	status := StatusOf(err)
	namesIt := status.Reason == "NotFound" && status.Details.Name == e.Name
	switch {
	case namesIt && status.Details.Kind == e.plural:
		return ErrGone
	// A kind that is a view of another answers in that one's name, as an OpenShift
	// Project does in its namespace's. To a write, that may be a missing namespace.
	case namesIt && status.Details.Kind != "" && method != http.MethodPatch:
		return ErrGone
	case status.Code == http.StatusNotFound && !status.IsMissingNamespace():
		e.client.kinds.forget(e.APIVersion)
	}
	return err
}
