package manifest_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// The oracle of the histories. It knows the two kinds' schemas, works on plain
// JSON, and shares no code with the provider.

// leaves are an object's values by path. An item of a keyed list or a set goes by
// its name, an atomic list is one value, and an empty map or list is like none.
type leaves map[string]string

func leavesOf(object any) leaves {
	l := leaves{}
	for _, path := range []string{"metadata.labels", "metadata.annotations", "spec", "data"} {
		l.add(path, cluster.At(object, path))
	}
	return l
}

func (l leaves) add(path string, value any) {
	items, isList := value.([]any)
	switch members, isMap := value.(cluster.Object); {
	case isMap:
		for name, member := range members {
			l.add(path+"."+name, member)
		}
	case isList && (path == "spec.ports" || path == "spec.tags"):
		for _, item := range items {
			l[path+"."+nameOf(item)] = "present"
			l.add(path+"."+nameOf(item), item)
		}
	case value != nil && (!isList || len(items) > 0):
		l[path] = fmt.Sprint(value)
	}
}

func nameOf(item any) string {
	if name := cluster.At(item, "name"); name != nil {
		return fmt.Sprint(name)
	}
	return fmt.Sprint(item)
}

// differences returns the paths at which two objects differ. A list whose common
// items are in another order counts as "PATH order".
func differences(a, b any) (paths []string) {
	before, after := leavesOf(a), leavesOf(b)
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[path] != after[path] {
			paths = append(paths, path)
		}
	}
	for _, path := range []string{"spec.ports", "spec.tags"} {
		common := func(object any, other leaves) (names []string) {
			items, _ := cluster.At(object, path).([]any)
			for _, item := range items {
				if other[path+"."+nameOf(item)] != "" {
					names = append(names, nameOf(item))
				}
			}
			return names
		}
		if !slices.Equal(common(a, after), common(b, before)) {
			paths = append(paths, path+" order")
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// asSent returns a manifest with its stringData moved into data.
func asSent(manifest any) cluster.Object {
	object, _ := manifest.(cluster.Object)
	object = copyOf(object)
	if values, ok := object["stringData"].(cluster.Object); ok {
		data := cluster.Object{}
		for key, value := range values {
			if value != nil {
				data[key] = encoded(value.(string))
			}
		}
		object["data"] = data
		delete(object, "stringData")
	}
	return object
}

// outside returns the paths that are not one of the roots, nor below one.
func outside(paths, roots []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(roots, func(root string) bool {
			root = strings.Replace(root, "stringData", "data", 1)
			return path == root || path == root+" order" || strings.HasPrefix(path, root+".")
		})
	})
}

// listedPath is a line of a warning that names a path, up to the first index.
var listedPath = regexp.MustCompile(`(?m)^  ([a-zA-Z.]+)`)

// shownBy returns the paths whose change a plan shows: in the diff of manifest, or
// in the list of a warning. A change to a list's items may also move the others.
func shownBy(p proposal) []string {
	paths := differences(asSent(plain(p.before.GetAttr("manifest"))), asSent(plain(p.after.GetAttr("manifest"))))
	for _, match := range listedPath.FindAllStringSubmatch(p.messages.String(), -1) {
		paths = append(paths, match[1])
	}
	for _, path := range paths {
		for _, list := range []string{"spec.ports", "spec.tags"} {
			if name, ok := strings.CutPrefix(path, list+"."); ok && !strings.Contains(name, ".") {
				paths = append(paths, list+" order")
			}
		}
	}
	// A map or a list that comes or goes as a whole is in the diff even if it is empty.
	for path := range sampleSubject.fields {
		if (cluster.At(plain(p.before), "manifest."+path) == nil) != (cluster.At(plain(p.after), "manifest."+path) == nil) {
			paths = append(paths, path)
		}
	}
	// The webhook adds this key to every selector.
	return append(paths, "spec.selector.injected")
}

// overwritten returns the values that somebody wrote after the plan and that the apply then
// changed. seen, before and after are the object at the plan, before the apply and after it.
func overwritten(seen, before, after any, p proposal) []string {
	written, changed := differences(seen, before), differences(before, after)
	shown := plain(p.before.GetAttr("manifest"))
	return slices.DeleteFunc(written, func(path string) bool {
		// To set a field that the manifest did not have is to take it over, whatever its value.
		isTakenOver := shown != nil && leavesOf(asSent(shown))[path] == ""
		// A Secret's value that had changed by the time of the plan is among those: it shows as null.
		return !slices.Contains(changed, path) || leavesOf(before)[path] == "" || isTakenOver
	})
}

// defaulted returns the paths that the server has filled in because an apply gave the object a spec.
func defaulted(before, after any) []string {
	if cluster.At(before, "spec") == nil && fmt.Sprint(cluster.At(after, "spec.replicas")) == "1" {
		return []string{"spec.replicas"}
	}
	return nil
}

func TestTheOracleSeesEachKindOfChange(t *testing.T) {
	type object = cluster.Object
	a, b := object{"name": "a"}, object{"name": "b"}
	before := object{"spec": object{"selector": object{"a": "1"}, "args": []any{"a", "b"}, "ports": []any{a, b}}}
	for want, change := range map[string]object{
		"[]":                               {"settings": object{}},
		"[spec.selector.a]":                {"selector": object{"a": "2"}},
		"[spec.selector.b]":                {"selector": object{"a": "1", "b": "1"}},
		"[spec.args]":                      {"args": []any{"b", "a"}},
		"[spec.ports order]":               {"ports": []any{b, a}},
		"[spec.ports.b spec.ports.b.name]": {"ports": []any{a}},
	} {
		after := copyOf(before)
		maps.Copy(after["spec"].(object), change)
		if got := fmt.Sprint(outside(differences(before, after), []string{"spec.port"})); got != want {
			t.Errorf("%v gives %s, want %s", change, got, want)
		}
	}
}

func TestTheOracleRejectsAFalseEmptyPlan(t *testing.T) {
	p := newProbe(t, nil)
	p.applyAs("Terraform", secrets, asSent(p.object(secretKind, "stringData: {a: old, b: left}")))
	h := &history{t: t, path: p.expand(secrets + "/x"), manifest: p.object(secretKind, "stringData: {a: new}")}
	h.expectTrue(h.live())
	if want := "the plan is empty, but an apply would change [data.a data.b]"; h.failure != want {
		t.Errorf("got %q, want %q", h.failure, want)
	}
}
