package manifest_test

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// What may happen to a history's resource between two runs.

func (h *history) edit() {
	h.manifest = h.changed(h.Rand, h.manifest, 1+h.IntN(2))
	h.note("edit")
}

func (h *history) changeComputedFields() {
	if h.computedFields != nil {
		h.computedFields = nil
	} else if fitting := slices.DeleteFunc(slices.Clone(h.computed), h.isUnused); len(fitting) > 0 {
		h.computedFields = []string{fitting[h.IntN(len(fitting))]}
	}
	h.note("computed_fields becomes %v", h.computedFields)
}

func (h *history) isUnused(path string) bool { return h.fields[strings.TrimSuffix(path, ".a")] == nil }

// did notes an outside request, which must succeed.
func (h *history) did(what, body string, err error) {
	h.note("%s %s", what, body)
	if err != nil && !isRefusedEmptying(err) {
		h.fail("%v", err)
	}
}

// isRefusedEmptying recognises a fault of the API server: an apply that takes the
// last member from a map or a list turns that into a null, and is refused.
func isRefusedEmptying(err error) bool {
	return err != nil && strings.Contains(err.Error(), `Invalid value: \"null\"`)
}

// writeOutside changes the object by an update or an apply, under another manager or under ours.
func (h *history) writeOutside() {
	live := h.live()
	if live == nil {
		return
	}
	manager := []string{"Terraform", cluster.Outsider}[h.IntN(2)]
	path := h.path + "?fieldManager=" + manager
	if h.IntN(2) == 0 {
		body := jsonOf(h.t, h.changed(h.Rand, cluster.Object{}, 1))
		_, err := shared.Patch(h.t.Context(), path, strings.Replace(body, `"b":"2"`, `"b":null`, 1))
		h.did("patch by "+manager, body, err)
		return
	}
	base := h.bare
	if manager == "Terraform" {
		base = h.manifest
	}
	body := jsonOf(h.t, asSent(h.changed(h.Rand, base, 1)))
	_, err := shared.Apply(h.t.Context(), path, body)
	h.did("apply by "+manager, body, err)
}

func (h *history) remove() {
	if h.live() != nil {
		h.did("delete", "", shared.Delete(h.t.Context(), h.path))
	}
}

// recreate puts another object of the same name in place, as another state or kubectl would.
func (h *history) recreate() {
	h.remove()
	body := jsonOf(h.t, asSent(h.changed(h.Rand, h.manifest, h.IntN(2))))
	if h.IntN(2) == 0 {
		_, err := shared.Create(h.t.Context(), h.collection, body)
		h.did("create", body, err)
		return
	}
	_, err := shared.Apply(h.t.Context(), h.path+"?fieldManager=Terraform", body)
	h.did("create by another state", body, err)
}

// restore brings back a backup with its managedFields, as Velero does.
func (h *history) restore() {
	if h.backup == nil {
		return
	}
	h.remove()
	object := copyOf(h.backup)
	metadata := object["metadata"].(cluster.Object)
	patch := jsonOf(h.t, cluster.Object{"metadata": cluster.Object{"managedFields": metadata["managedFields"]}})
	for _, name := range []string{"uid", "resourceVersion", "managedFields"} {
		delete(metadata, name)
	}
	_, err := shared.Create(h.t.Context(), h.collection, jsonOf(h.t, object))
	if err == nil {
		_, err = shared.Patch(h.t.Context(), h.path, patch)
	}
	h.did("restore", jsonOf(h.t, object), err)
}

// killAfterWrite applies an edit and loses the result. The edit is mostly taken back.
func (h *history) killAfterWrite() {
	was := h.manifest
	h.edit()
	if p := h.driver.plan(h.state, h.config()); !p.isEmpty() && (!p.before.IsNull() || h.live() == nil) {
		h.driver.apply(p)
	}
	h.note("killed after applying %s", jsonOf(h.t, h.manifest))
	if h.IntN(4) > 0 {
		h.manifest = was
	}
}

// failAfterWrite applies an edit whose wait fails at once. The edit is often taken back.
func (h *history) failAfterWrite() {
	was := h.manifest
	h.edit()
	wait := cluster.Object{"wait": []any{cluster.Object{"condition": []any{}, "fields": cluster.Object{"metadata": "no pattern matches an object"}}}}
	if p := h.driver.plan(h.state, withAttribute(h.config(), "wait", h.driver.config(h.manifest, wait).GetAttr("wait"))); !p.before.IsNull() {
		h.state, _ = h.driver.apply(p)
	}
	h.note("failed after applying %s", jsonOf(h.t, h.manifest))
	if h.IntN(2) > 0 {
		h.manifest = was
	}
}

// adopt leaves the state as the official provider would. After an update, that
// one also owns the server's defaults, since it sends them back.
func (h *history) adopt() {
	if h.state.state == nil || h.applied == nil {
		return
	}
	state := withAttribute(h.driver.decode(h.state.state), "manifest", h.driver.config(h.applied, nil).GetAttr("manifest"))
	h.state = snapshot{h.driver.encode(state), []byte("\x81\xaaIsImported\xc2")}
	h.note("adopted")
	if live := h.live(); live["spec"] != nil && h.IntN(2) == 0 {
		sent := copyOf(h.applied)
		sent["spec"] = live["spec"]
		_, err := shared.Apply(h.t.Context(), h.path+"?fieldManager=Terraform", jsonOf(h.t, sent))
		h.did("apply by the official provider", jsonOf(h.t, sent), err)
	}
}

func (h *history) refreshOnly() {
	h.state, _ = h.driver.refresh(h.state)
	h.note("refresh only")
}

// changeVersion moves the manifest, and everybody else, to the kind's other version.
func (h *history) changeVersion() {
	if h.kind != sampleSubject.kind {
		return
	}
	swap := strings.NewReplacer("/v1", "/v2", "/v2", "/v1").Replace
	h.apiVersion, h.collection, h.path, h.importID = swap(h.apiVersion), swap(h.collection), swap(h.path), swap(h.importID)
	for _, object := range []*cluster.Object{&h.bare, &h.manifest, &h.applied, &h.backup} {
		if *object != nil {
			*object = copyOf(*object)
			(*object)["apiVersion"] = h.apiVersion
		}
	}
	h.note("the version becomes %s", h.apiVersion)
}

// importAgain is `terraform state rm` and `terraform import`.
func (h *history) importAgain() {
	if h.live() != nil {
		h.state = h.driver.importByID(h.importID)
		h.note("import")
	}
}
