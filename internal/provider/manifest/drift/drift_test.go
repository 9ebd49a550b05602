package drift_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

func parse(t *testing.T, text string) tree.Value {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	value, err := tree.ParseJSON(converted)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// managed gives an object the managedFields of us, and of them.
func managed(t *testing.T, object tree.Value, ours, theirs string) tree.Value {
	return object.With("metadata", parse(t, fmt.Sprintf(`managedFields: [
		{manager: us, operation: Apply, fieldsV1: %s}, {manager: them, operation: Update, fieldsV1: %s}]`, ours, theirs)))
}

// stored passes a baseline through private state.
func stored(t interface{ Fatal(...any) }, baseline drift.Baseline) (again drift.Baseline) {
	text, err := json.Marshal(baseline)
	if err == nil {
		err = json.Unmarshal(text, &again)
	}
	if err != nil {
		t.Fatal(err)
	}
	return again
}

func TestOverlayShowsWhatChangedSinceTheAnswer(t *testing.T) {
	// The list k is keyed by id and p, s is a set, and any other list is atomic.
	const fields = `{"f:k": {'k:{"id":1,"p":"tcp"}': {}}, "f:s": {'v:"a"': {}}}`
	for _, c := range []struct{ name, manifest, answer, live, want string }{
		{"a respelt value", `a: 24h`, `a: 24h0m0s`, `a: 24h0m0s`, ``},
		{"back in the manifest's spelling", `a: 24h`, `a: 24h0m0s`, `a: 24h`, ``},
		{"a changed value", `{a: 24h, b: 1h}`, `{a: 24h0m0s, b: 1h0m0s}`, `{a: 9h0m0s, b: 1h0m0s}`, `{a: 9h0m0s, b: 1h}`},
		{"a changed type", `a: 1`, `a: 1`, `a: "1"`, `a: "1"`},
		{"a dropped value that appears", `a: false`, `{}`, `a: true`, `a: true`},
		{"a removed parent", `a: {b: 1}`, `a: {b: 1}`, `{}`, `a: {b: null}`},
		{"a null is not set", `a: null`, `{}`, `a: 1`, ``},
		{"other people's fields", `a: {}`, `{}`, `a: {b: 1}`, ``},
		{"an empty object goes with other people's fields", `a: {}`, `a: {b: 1}`, `{}`, `a: null`},
		{"a removed empty object", `a: {}`, `a: {}`, `{}`, `a: null`},
		{"an expanded shorthand", `a: x`, `a: {name: x}`, `a: {name: z}`, `a: {name: z}`},
		{"an ignored path", `ignored: {a: 1}`, `ignored: {a: 1}`, `{}`, ``},

		{"keyed items move and multiply", `k: [{id: 1, v: a}]`, `k: [{id: 1, p: tcp, v: a}]`, `k: [{id: 2, p: tcp}, {id: 1, p: tcp, v: a}]`, ``},
		{"a keyed item changes", `k: [{id: 1, v: a}]`, `k: [{id: 1, p: tcp, v: a}]`, `k: [{id: 2}, {id: 1, p: tcp, v: b}]`, `k: [{id: 1, v: b}]`},
		{"only the default tells items apart", `k: [{id: 1}, {id: 1, p: udp}]`, `k: [{id: 1, p: tcp}, {id: 1, p: udp}]`,
			`k: [{id: 1, p: udp}]`, `k: [null, {id: 1, p: udp}]`},
		{"a rewritten key", `k: [{id: 1, v: a}]`, `k: [{id: 7, v: s}, {id: 9, v: a}]`, `k: [{id: 9, v: b}]`, `k: [{id: 1, v: b}]`},
		{"an empty keyed list", `k: []`, `{}`, `k: [{id: 1}]`, ``},
		{"a set grows", `s: [a]`, `s: [a]`, `s: [b, a]`, ``},
		{"a set loses ours", `s: [a]`, `s: [b, a]`, `s: [b]`, `s: []`},

		{"an atomic list grows", `l: [1h]`, `l: [1h0m0s]`, `l: [1h0m0s, 2h0m0s]`, `l: [1h, 2h0m0s]`},
		{"an atomic list is reordered", `l: [a, b]`, `l: [a, b]`, `l: [b, a]`, `l: [b, a]`},
		{"a dropped empty list is filled", `l: []`, `{}`, `l: [a]`, `l: [a]`},
		{"a sorted list changes", `l: [{b: 1}, {a: 1}]`, `l: [{a: 1}, {b: 1}]`, `l: [{a: 2}, {b: 1}]`, `l: [{b: 1}, {a: 2}]`},
		{"the server's item is not shown", `l: [a]`, `l: [injected, a]`, `l: [injected, a, b]`, `l: [a, b]`},
		{"the server's item is swapped", `l: [a]`, `l: [a, injected]`, `l: [a, b]`, `l: [a, b]`},
		{"an atomic item has a default", `l: [{a: 1}]`, `l: [{a: 1, b: 2}]`, `l: [{a: 1, b: 2}]`, ``},
		{"an atomic item's default changes", `l: [{a: 1}]`, `l: [{a: 1, b: 2}]`, `l: [{a: 1, b: 3}]`, `l: [{a: 1, b: 3}]`},
		{"an atomic item gains a member", `l: [{a: 1}]`, `l: [{a: 1}]`, `l: [{a: 1, b: 2}]`, `l: [{a: 1, b: 2}]`},
	} {
		manifest := parse(t, c.manifest)
		baseline := stored(t, drift.Record(manifest, managed(t, parse(t, c.answer), fields, "{}"), drift.Options{}))
		want := manifest
		if c.want != "" {
			want = parse(t, c.want)
		}
		// The live object has lost its managedFields, so the baseline must know the keys.
		if got := baseline.Overlay(manifest, parse(t, c.live), drift.Options{Ignored: []tree.Path{{"ignored"}}}).Manifest; !got.Equal(want) {
			t.Errorf("%s: shown as %s, want %s", c.name, got, want)
		}
	}
}

func TestAFieldMissingInAnotherVersionIsNotDrift(t *testing.T) {
	manifest := parse(t, `{a: 1, b: 1}`)
	got := drift.Record(manifest, manifest, drift.Options{}).Overlay(manifest, parse(t, `{b: 2}`), drift.Options{OtherVersion: true}).Manifest
	if want := parse(t, `{a: 1, b: 2}`); !got.Equal(want) {
		t.Errorf("shown as %s, want %s", got, want)
	}
}

func TestOwnershipProvesNoValueAndShowsWhatAnApplyWouldRemove(t *testing.T) {
	manifest := parse(t, `{a: 1, k: [{id: 1}]}`)
	live := managed(t, parse(t, `{a: 2, left: 1, shared: 1, theirs: 1, k: [{id: 0}, {id: 1}, {id: 2}]}`),
		`{"f:a": {}, "f:left": {}, "f:shared": {}, "f:k": {'k:{"id":1}': {".": {}}, 'k:{"id":2}': {".": {}}}}`,
		`{"f:shared": {}, "f:theirs": {}, "f:k": {'k:{"id":0}': {".": {}}}}`)
	got := drift.Baseline{}.Overlay(manifest, live, drift.Options{Manager: "us"}).Manifest
	if want := parse(t, `{a: 2, left: 1, k: [{id: 1}, {id: 2}]}`); !got.Equal(want) {
		t.Errorf("shown as %s, want %s", got, want)
	}
}

func TestYieldLeavesOutOnlyIgnoredUnchangedFieldsOfOthers(t *testing.T) {
	previous := parse(t, `{a: {theirs: 1, changed: 1, ours: 1}, watched: 1, k: [{id: 1, v: 1}]}`)
	manifest := parse(t, `{a: {theirs: 1, changed: 2, ours: 1}, watched: 1, k: [{id: 1, v: 1, w: 1}]}`)
	live := managed(t, previous, `{"f:a": {"f:ours": {}}}`,
		`{"f:a": {"f:theirs": {}, "f:changed": {}}, "f:watched": {}, "f:k": {'k:{"id":1}': {"f:id": {}, "f:v": {}}}}`)
	got := drift.Yield(manifest, previous, live, "us", []tree.Path{{"a"}, {"k"}})
	if want := parse(t, `{a: {changed: 2, ours: 1}, watched: 1, k: [{id: 1, w: 1}]}`); !got.Equal(want) {
		t.Errorf("sends %s, want %s", got, want)
	}
}

func TestOnlyAStandInGivesWayToTheLiveValue(t *testing.T) {
	meant, declared := drift.Update{
		Declared: parse(t, `{kept: "1", unshown: [a], grown: ["1"], late: "1", removed: a, dropped: a, unset: null, respelt: "1", retyped: 1}`),
		Seen:     parse(t, `{kept: "2", unshown: null, grown: ["1", "2"], late: "1", removed: null, dropped: a, unset: null, respelt: "1", retyped: 1}`),
		Planned:  parse(t, `{kept: "2", unshown: null, grown: ["1", "2"], late: "2", removed: null, dropped: null, unset: null, respelt: "1", retyped: "1"}`),
		Spared:   []tree.Path{{"late"}},
	}.WithoutStandIns(parse(t, `{kept: 2, unshown: [{b: c}], grown: ["1", 2], late: 2, dropped: a, unset: a, respelt: 1, retyped: 1}`))
	const rest = `removed: null, dropped: null, unset: null, respelt: "1", retyped: "1"}`
	if want := parse(t, `{kept: 2, unshown: [{b: c}], grown: ["1", 2], late: 2, `+rest); !meant.Equal(want) {
		t.Errorf("means %s, want %s", meant, want)
	}
	if want := parse(t, `{kept: "1", unshown: [a], grown: ["1"], late: "1", `+rest); !declared.Equal(want) {
		t.Errorf("declares %s, want %s", declared, want)
	}
}

// A maker draws JSON whose strings all differ. A declared one starts with d, also
// once respelt. A list under the name k is keyed by id.
type maker struct {
	t      *rapid.T
	serial int
}

func (m *maker) roll(sides int) int { return rapid.IntRange(0, sides-1).Draw(m.t, "roll") }

func (m *maker) text(prefix string) tree.Value {
	m.serial++
	return tree.NewString(fmt.Sprint(prefix, m.serial))
}

func (m *maker) object(prefix string, depth int) tree.Value {
	fields := tree.Fields{}
	for range m.roll(5) {
		name := string("abck"[m.roll(4)])
		fields[name] = m.value(prefix, name == "k", depth)
	}
	return tree.NewObject(fields)
}

func (m *maker) value(prefix string, keyed bool, depth int) tree.Value {
	switch kind := m.roll(3); {
	case depth == 0 || kind == 0 && !keyed:
		return m.text(prefix)
	case kind == 1 && !keyed:
		return m.object(prefix, depth-1)
	}
	items := make([]tree.Value, m.roll(4))
	for i := range items {
		items[i] = m.item(prefix, keyed, depth-1)
	}
	return tree.NewList(items...)
}

func (m *maker) item(prefix string, keyed bool, depth int) tree.Value {
	if keyed {
		return m.object(prefix, depth).With("id", m.text(prefix))
	}
	return m.value(prefix, false, depth)
}

// rewrite plays a server that respells, drops, adds and reorders.
func (m *maker) rewrite(v tree.Value, keyed bool) tree.Value {
	switch v.Kind() {
	case tree.Object:
		fields := tree.Fields{"injected": m.value("server", false, 1)}
		for _, name := range v.Names() {
			if name == "id" {
				fields[name] = v.Get(name)
			} else if m.roll(5) > 0 {
				fields[name] = m.rewrite(v.Get(name), name == "k")
			}
		}
		return tree.NewObject(fields)
	case tree.List:
		var items []tree.Value
		for _, item := range append(slices.Clone(v.Items()), m.item("server", keyed, 1)) {
			if m.roll(4) > 0 {
				items = append(items, m.rewrite(item, false))
			}
		}
		if len(items) > 1 {
			items = rapid.Permutation(items).Draw(m.t, "order")
		}
		return tree.NewList(items...)
	default:
		return tree.NewString(v.Text() + strings.Repeat("'", m.roll(2)))
	}
}

// fieldSet returns the FieldsV1 of a value.
func fieldSet(v tree.Value, keyed bool) tree.Value {
	members := tree.Fields{}
	for name, field := range v.Fields() {
		members["f:"+name] = fieldSet(field, name == "k")
	}
	for _, item := range v.Items() {
		if keyed {
			members[`k:{"id":`+item.Get("id").String()+"}"] = fieldSet(item, false)
		}
	}
	return tree.NewObject(members)
}

// edits returns the value once for each declared string in it, with that one changed.
func edits(v tree.Value) (edited []tree.Value) {
	if strings.HasPrefix(v.Text(), "d") {
		return []tree.Value{tree.NewString("edited")}
	}
	for _, name := range v.Names() {
		for _, field := range edits(v.Get(name)) {
			edited = append(edited, v.With(name, field))
		}
	}
	for i, item := range v.Items() {
		for _, item := range edits(item) {
			edited = append(edited, tree.NewList(slices.Replace(slices.Clone(v.Items()), i, i+1, item)...))
		}
	}
	return edited
}

func TestAnyRewriteConvergesAndAnyEditToADeclaredValueIsSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &maker{t: t}
		manifest := m.object("d", 3)
		rewritten := m.rewrite(manifest, false)
		entry := tree.NewObject(tree.Fields{"fieldsV1": fieldSet(manifest, false)})
		metadata := tree.NewObject(tree.Fields{"managedFields": tree.NewList(entry)})
		baseline := stored(t, drift.Record(manifest, rewritten.With("metadata", metadata), drift.Options{}))

		if shown := baseline.Overlay(manifest, rewritten.With("unrelated", m.text("other")), drift.Options{}); !shown.IsClean(manifest) {
			t.Fatalf("%s, answered with %s, is shown as %v", manifest, rewritten, shown)
		}
		for _, live := range edits(rewritten) {
			if baseline.Overlay(manifest, live, drift.Options{}).Manifest.Equal(manifest) {
				t.Fatalf("%s, answered with %s, shows no drift in %s", manifest, rewritten, live)
			}
		}
	})
}
