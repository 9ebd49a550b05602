package manifest_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// A subject is a kind that histories are drawn for. Values come from small pools,
// so that the manifest and other writers often meet on one field or one value.
type subject struct {
	apiVersion, kind, collection string
	// fields draw a value for each path that a manifest may set.
	fields map[string]func(*rand.Rand) any
	// computed are the entries that computed_fields may have.
	computed []string
}

var sampleSubject = subject{
	"history.example.test/v1", "Sample", "/apis/history.example.test/v1/namespaces/NS/samples",
	map[string]func(*rand.Rand) any{
		"metadata.annotations": drawMap("1", "2"),
		"spec.replicas":        drawFrom[any](1, 2, 30),
		"spec.duration":        drawFrom("1h", "60m", "1h0m0s", "24h"),
		"spec.isCA":            drawFrom(true, false),
		"spec.settings":        drawMap("1", "2"),
		"spec.selector":        drawMap("1", "2"),
		"spec.args":            drawStrings,
		"spec.tags":            drawStrings,
		"spec.rules":           drawItems,
		"spec.ports":           drawItems,
	},
	[]string{"spec.replicas", "spec.duration", "spec.settings", "spec.settings.a", "spec.selector", "spec.selector.a", "spec.ports", "spec.rules", "spec.tags"},
}

var secretSubject = subject{
	"v1", "Secret", secrets,
	map[string]func(*rand.Rand) any{
		"metadata.annotations": drawMap("1", "2"),
		"stringData":           drawMap("one", "two", "vault:one", "vault:two"),
	},
	[]string{"stringData", "stringData.a", "metadata.annotations"},
}

// respell is the webhook of the histories that have one.
func respell(object, _ cluster.Object) error {
	data, _ := object["data"].(cluster.Object)
	for key, value := range data {
		for _, name := range []string{"one", "two"} {
			if value == encoded("vault:"+name) {
				data[key] = encoded("fetched " + name)
			}
		}
	}
	spec, _ := object["spec"].(cluster.Object)
	switch spec["duration"] {
	case "1h", "60m":
		spec["duration"] = "1h0m0s"
	case "24h":
		spec["duration"] = "24h0m0s"
	}
	if spec["isCA"] == false {
		delete(spec, "isCA")
	}
	if selector, ok := spec["selector"].(cluster.Object); ok {
		selector["injected"] = "yes"
	}
	return nil
}

func drawFrom[T any](pool ...T) func(*rand.Rand) any {
	return func(r *rand.Rand) any { return pool[r.IntN(len(pool))] }
}

// drawNames returns some of three names, mostly in their order.
func drawNames(r *rand.Rand) []string {
	names := slices.DeleteFunc([]string{"a", "b", "c"}, func(string) bool { return r.IntN(3) == 0 })
	if r.IntN(4) == 0 {
		slices.Reverse(names)
	}
	return names
}

func drawMap(values ...string) func(*rand.Rand) any {
	return func(r *rand.Rand) any {
		object := cluster.Object{}
		for _, name := range drawNames(r) {
			object[name] = values[r.IntN(len(values))]
		}
		return object
	}
}

func drawStrings(r *rand.Rand) any {
	items := []any{}
	for _, name := range drawNames(r) {
		items = append(items, name)
	}
	return items
}

func drawItems(r *rand.Rand) any {
	items := []any{}
	for _, name := range drawNames(r) {
		item := cluster.Object{"name": name}
		if r.IntN(2) == 0 {
			item["value"] = drawFrom("1", "2")(r)
		}
		if r.IntN(4) == 0 {
			item["protocol"] = drawFrom("TCP", "UDP")(r)
		}
		items = append(items, item)
	}
	return items
}

// changed returns a copy of an object with count fields drawn again or removed.
func (s subject) changed(r *rand.Rand, object cluster.Object, count int) cluster.Object {
	object = copyOf(object)
	paths := slices.Sorted(maps.Keys(s.fields))
	for range count {
		path := paths[r.IntN(len(paths))]
		parent, name := object, path
		if first, second, ok := strings.Cut(path, "."); ok {
			if object[first] == nil {
				object[first] = cluster.Object{}
			}
			parent, name = object[first].(cluster.Object), second
		}
		parent[name] = s.fields[path](r)
		if r.IntN(5) == 0 {
			delete(parent, name)
		}
	}
	return object
}

func copyOf(object cluster.Object) (copied cluster.Object) {
	text, err := json.Marshal(object)
	if err == nil {
		err = json.Unmarshal(text, &copied)
	}
	if err != nil {
		panic(err)
	}
	return copied
}
