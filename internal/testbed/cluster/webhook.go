package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// A Hook rewrites an object on its way into the cluster, or denies it with an
// error. old is nil on a create. It also runs in a dry run.
type Hook func(object, old Object) error

// A Denial is a Hook's error that gives the whole status, with a code or a reason.
type Denial Object

func (d Denial) Error() string { return fmt.Sprint(Object(d)) }

// SetHook makes the webhook pass each object with the label hook=name to hook.
// Two are there from the start: "roundtrip" prints the durations in a spec as Go
// does and drops a false isCA, and "sidecar" puts a second container first.
func (c *Cluster) SetHook(name string, hook Hook) { c.hooks.Store(name, hook) }

func roundTrip(object, _ Object) error {
	spec, _ := object["spec"].(Object)
	for name, value := range spec {
		if duration, err := time.ParseDuration(fmt.Sprint(value)); err == nil && (name == "duration" || name == "renewBefore") {
			spec[name] = duration.String()
		}
	}
	if spec["isCA"] == false {
		delete(spec, "isCA")
	}
	return nil
}

func injectSidecar(object, _ Object) error {
	pod, ok := At(object, "spec.template.spec").(Object)
	if !ok {
		return nil
	}
	containers, _ := pod["containers"].([]any)
	for _, container := range containers {
		if At(container, "name") == "sidecar" {
			return nil
		}
	}
	pod["containers"] = append([]any{Object{"name": "sidecar", "image": "sidecar:1"}}, containers...)
	return nil
}

func (c *Cluster) installWebhook(ctx context.Context) error {
	c.SetHook("roundtrip", roundTrip)
	c.SetHook("sidecar", injectSidecar)
	c.SetHook("probe", func(object, _ Object) error { object["data"] = Object{"seen": "yes"}; return nil })
	c.webhook = c.identity.serve(http.HandlerFunc(c.admit))
	if _, err := c.Create(ctx, "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", fmt.Sprintf(`
metadata: {name: hooks}
webhooks:
- name: hooks.example.test
  clientConfig: {url: %q, caBundle: %s}
  objectSelector: {matchExpressions: [{key: hook, operator: Exists}]}
  rules: [{operations: [CREATE, UPDATE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}]
  sideEffects: None
  admissionReviewVersions: [v1]`, c.webhook.URL, c.identity.bundle())); err != nil {
		return err
	}
	return c.eventually(ctx, func() error {
		probe, err := c.Create(ctx, "/api/v1/namespaces/default/configmaps?dryRun=All", "metadata: {name: probe, labels: {hook: probe}}")
		if err == nil && probe["data"] == nil {
			return errors.New("the webhook is not called yet")
		}
		return err
	})
}

// admit answers an AdmissionReview.
func (c *Cluster) admit(w http.ResponseWriter, r *http.Request) {
	var review struct {
		Request struct {
			UID               string
			Object, OldObject Object
		}
	}
	if err := decodeExactly(r.Body, &review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := review.Request
	response := Object{"uid": request.UID, "allowed": true}
	if patch, err := c.rewrite(request.Object, request.OldObject); err != nil {
		response["allowed"], response["status"] = false, Object{"message": err.Error()}
		if denial, ok := errors.AsType[Denial](err); ok {
			response["status"] = denial
		}
	} else if patch != nil {
		response["patchType"], response["patch"] = "JSONPatch", patch
	}
	// The API server reports a reply that it did not get.
	_ = json.NewEncoder(w).Encode(Object{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}

// rewrite runs an object's hook, and returns the outcome as a JSON patch.
func (c *Cluster) rewrite(object, old Object) ([]byte, error) {
	hook, ok := c.hooks.Load(At(object, "metadata.labels.hook"))
	if !ok {
		return nil, nil
	}
	var patch []Object
	for name := range object {
		patch = append(patch, Object{"op": "remove", "path": "/" + name})
	}
	if err := hook.(Hook)(object, old); err != nil {
		return nil, err
	}
	for name, value := range object {
		patch = append(patch, Object{"op": "add", "path": "/" + name, "value": value})
	}
	return json.Marshal(patch)
}
