package cluster

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// An Object is a Kubernetes object as JSON, with its numbers as json.Number.
type Object = map[string]any

// At follows a path such as "spec.ports.0.port", and returns nil if it ends early.
func At(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		switch container := value.(type) {
		case Object:
			value = container[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(container) {
				return nil
			}
			value = container[index]
		default:
			return nil
		}
	}
	return value
}

// Outsider is the field manager of every write that this package makes.
const Outsider = "outsider"

// A StatusError is a reply of the API server that is not a success.
type StatusError struct {
	Code          int
	Request, Body string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s: HTTP %d: %s", e.Request, e.Code, e.Body)
}

// Get returns what is at a path, such as "/api/v1/namespaces/default".
func (c *Cluster) Get(ctx context.Context, path string) (Object, error) {
	return c.object(ctx, http.MethodGet, path, "", "")
}

// Create posts an object, in YAML or JSON, to a collection.
func (c *Cluster) Create(ctx context.Context, collection, object string) (Object, error) {
	return c.object(ctx, http.MethodPost, collection, "application/yaml", object)
}

// Patch changes an object from outside: with a JSON patch if patch is an array,
// and with a merge patch otherwise.
func (c *Cluster) Patch(ctx context.Context, path, patch string) (Object, error) {
	if strings.HasPrefix(patch, "[") {
		return c.object(ctx, http.MethodPatch, path, "application/json-patch+json", patch)
	}
	return c.object(ctx, http.MethodPatch, path, "application/merge-patch+json", patch)
}

// Delete deletes an object.
func (c *Cluster) Delete(ctx context.Context, path string) error {
	_, err := c.do(ctx, http.MethodDelete, path, "", "")
	return err
}

// Definitions is the collection of CustomResourceDefinitions.
const Definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// CertificateDefinitions define Certificate, in v1 and v2, and the free-form
// Issuer, in the group certs.example.test.
//
//go:embed certificates.yaml
var CertificateDefinitions string

// Define creates CustomResourceDefinitions from YAML documents, and waits until
// discovery lists each in its first version.
func (c *Cluster) Define(ctx context.Context, documents string) error {
	for document := range strings.SplitSeq(documents, "\n---\n") {
		// Converted here, since the server's strict YAML reader balks at merge keys.
		converted, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			return err
		}
		definition, err := c.Create(ctx, Definitions, string(converted))
		if err != nil {
			return err
		}
		version := fmt.Sprintf("/apis/%s/%s", At(definition, "spec.group"), At(definition, "spec.versions.0.name"))
		plural := fmt.Sprintf("%q", At(definition, "spec.names.plural"))
		if err := c.eventually(ctx, func() error {
			listed, err := c.do(ctx, http.MethodGet, version, "", "")
			if err == nil && !bytes.Contains(listed, []byte(plural)) {
				return fmt.Errorf("%s does not list %s", version, plural)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) expectOK(ctx context.Context, path string) error {
	_, err := c.do(ctx, http.MethodGet, path, "", "")
	return err
}

func (c *Cluster) object(ctx context.Context, method, path, contentType, body string) (Object, error) {
	reply, err := c.do(ctx, method, path, contentType, body)
	if err != nil {
		return nil, err
	}
	var object Object
	return object, decodeExactly(bytes.NewReader(reply), &object)
}

func decodeExactly(from io.Reader, into any) error {
	decoder := json.NewDecoder(from)
	decoder.UseNumber()
	return decoder.Decode(into)
}

func (c *Cluster) do(ctx context.Context, method, path, contentType, body string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + AdminToken}, "Content-Type": {contentType}, "User-Agent": {Outsider}}
	resp, err := c.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode/100 != 2 {
		err = &StatusError{Code: resp.StatusCode, Request: method + " " + path, Body: string(reply)}
	}
	return reply, err
}
