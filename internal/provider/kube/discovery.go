package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A resource is discovery's entry for one kind.
type resource struct {
	Plural     string `json:"name"`
	Kind       string `json:"kind"`
	Namespaced bool   `json:"namespaced"`
}

// Locate finds where an object is served in the version that ref names, or
// returns ErrNotServed. A hit is remembered; a miss never is.
func (c *Client) Locate(ctx context.Context, ref Ref) (Endpoint, error) {
	endpoint, err := c.lookUp(ctx, ref)
	if StatusOf(err).Code != http.StatusNotFound {
		return endpoint, err
	}
	// A proxy can answer 404 too. Only the list of versions tells the two apart.
	versions, listErr := c.servedVersions(ctx, ref.Group())
	switch {
	case listErr != nil:
		return Endpoint{}, listErr
	case slices.Contains(versions, ref.APIVersion):
		// It may have appeared between the two requests.
		return c.lookUp(ctx, ref)
	default:
		return Endpoint{}, ErrNotServed
	}
}

// LocateInAnyVersion is Locate, but falls back on another version of the same
// kind. It returns ErrNotServed only if every version of the group answered.
func (c *Client) LocateInAnyVersion(ctx context.Context, ref Ref) (Endpoint, error) {
	endpoint, err := c.Locate(ctx, ref)
	if !errors.Is(err, ErrNotServed) {
		return endpoint, err
	}
	versions, err := c.servedVersions(ctx, ref.Group())
	if err != nil {
		return Endpoint{}, err
	}
	failure := ErrNotServed
	for _, ref.APIVersion = range versions {
		endpoint, err := c.lookUp(ctx, ref)
		if err == nil {
			return endpoint, nil
		}
		if !errors.Is(err, ErrNotServed) {
			failure = err
		}
	}
	return Endpoint{}, failure
}

func (c *Client) lookUp(ctx context.Context, ref Ref) (Endpoint, error) {
	// What is remembered may be older than the kind, so a miss asks once more.
	for range 2 {
		kinds, err := c.kinds.get(ctx, ref.APIVersion, func(ctx context.Context) (map[string]resource, error) {
			return c.fetchKinds(ctx, ref.APIVersion)
		})
		if err != nil {
			return Endpoint{}, err
		}
		if found, ok := kinds[ref.Kind]; ok {
			return Endpoint{Ref: ref, Namespaced: found.Namespaced, client: c, plural: found.Plural}, nil
		}
		c.kinds.forget(ref.APIVersion)
	}
	return Endpoint{}, ErrNotServed
}

func (c *Client) fetchKinds(ctx context.Context, apiVersion string) (map[string]resource, error) {
	list, err := c.discover(ctx, versionPath(apiVersion), "APIResourceList")
	kinds := make(map[string]resource, len(list.Resources))
	for _, found := range list.Resources {
		if isSubresource := strings.Contains(found.Plural, "/"); !isSubresource {
			kinds[found.Kind] = found
		}
	}
	return kinds, err
}

// servedVersions lists a group's apiVersions, the preferred one first.
func (c *Client) servedVersions(ctx context.Context, group string) ([]string, error) {
	if group == "" {
		core, err := c.discover(ctx, "/api", "APIVersions")
		return core.Versions, err
	}
	list, err := c.discover(ctx, "/apis", "APIGroupList")
	var versions []string
	for _, candidate := range list.Groups {
		for _, version := range candidate.Versions {
			if candidate.Name == group {
				versions = append(versions, version.GroupVersion)
			}
		}
	}
	return versions, err
}

// A discoveryDocument holds what is needed of each of discovery's three replies.
type discoveryDocument struct {
	Kind      string     `json:"kind"`
	Resources []resource `json:"resources"`
	Versions  []string   `json:"versions"`
	Groups    []struct {
		Name     string `json:"name"`
		Versions []struct {
			GroupVersion string `json:"groupVersion"`
		} `json:"versions"`
	} `json:"groups"`
}

func (c *Client) discover(ctx context.Context, path, kind string) (discoveryDocument, error) {
	var document discoveryDocument
	body, err := c.get(ctx, path)
	if err != nil {
		return document, err
	}
	if json.Unmarshal(body, &document) != nil || document.Kind != kind {
		return discoveryDocument{}, fmt.Errorf("the reply to GET %s is not a valid %s: check that the host is a Kubernetes API server", path, kind)
	}
	return document, nil
}

func versionPath(apiVersion string) string {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return "/apis/" + url.PathEscape(group) + "/" + url.PathEscape(version)
	}
	return "/api/" + url.PathEscape(apiVersion)
}
