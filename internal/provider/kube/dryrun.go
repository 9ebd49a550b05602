package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
)

// kube-apiserver honours dryRun for its own kinds and for custom resources. An aggregated API
// server gets the parameter too, but may store the object all the same.

// ErrNoDryRun stands for the answer to a dry run that was not sent.
var ErrNoDryRun = errors.New("none was sent")

var (
	errDryRunOff = fmt.Errorf("%w, because dry_run is false in the provider's kubernetes block", ErrNoDryRun)
	errMayStore  = fmt.Errorf("%w, because this kind may belong to an aggregated API server that would store it. "+
		"If your servers honour dry runs, set dry_run = true in the provider's kubernetes block", ErrNoDryRun)
)

// builtInGroups are those of Kubernetes 1.34 that a manifest can have. A later one is looked up like any other.
var builtInGroups = []string{
	"", "apps", "autoscaling", "batch", "policy",
	"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io",
	"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io",
	"node.k8s.io", "rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
}

// customResourceTitle is the title that kube-apiserver gives the OpenAPI document of custom resources.
const customResourceTitle = "Kubernetes CRD Swagger"

// checkDryRun returns an ErrNoDryRun unless a dry run may be sent.
func (e Endpoint) checkDryRun(ctx context.Context) error {
	switch policy := e.client.dryRuns; {
	case policy == NoDryRuns:
		return errDryRunOff
	case policy == AllDryRuns, slices.Contains(builtInGroups, e.Group()):
		return nil
	}
	if local, err := e.client.local.get(ctx, e.APIVersion, e.isServedLocally); err != nil || !local {
		return errMayStore
	}
	return nil
}

// isServedLocally reports whether kube-apiserver serves the version itself. Its APIService says so,
// but a user who is confined to a namespace may read only the OpenAPI document, which is much larger.
func (e Endpoint) isServedLocally(ctx context.Context) (bool, error) {
	var reply struct {
		Kind string
		Spec struct{ Service *struct{} }
		Info struct{ Title string }
	}
	name := url.PathEscape(e.Version() + "." + e.Group())
	body, err := e.client.get(ctx, "/apis/apiregistration.k8s.io/v1/apiservices/"+name)
	if err == nil && json.Unmarshal(body, &reply) == nil && reply.Kind == "APIService" {
		return reply.Spec.Service == nil, nil
	}
	if body, err = e.client.get(ctx, "/openapi/v3"+versionPath(e.APIVersion)); err != nil {
		return false, err
	}
	err = json.Unmarshal(body, &reply)
	return reply.Info.Title == customResourceTitle, err
}
