package manifest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// A dice makes random JSON. Every scalar is unlike any other, so that a test can
// find what became of one.
type dice struct {
	*rand.Rand
	serial *atomic.Int64
}

func (d dice) value(depth int) any {
	switch roll := d.IntN(10); {
	case depth > 0 && roll < 4:
		return d.object(depth - 1)
	case depth > 0 && roll < 6:
		items := make([]any, d.IntN(4))
		for i := range items {
			items[i] = d.value(depth - 1)
		}
		return items
	case roll%2 == 0:
		return d.serial.Add(1)
	default:
		return fmt.Sprint("s", d.serial.Add(1))
	}
}

func (d dice) object(depth int) cluster.Object {
	object := cluster.Object{}
	for range d.IntN(5) {
		object[string(rune('a'+d.IntN(6)))] = d.value(depth)
	}
	return object
}

// rewrite respells, retypes, drops, adds and reorders at random.
func (d dice) rewrite(value any) any {
	if d.IntN(8) == 0 {
		return d.value(1)
	}
	switch value := value.(type) {
	case cluster.Object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = d.rewrite(value[name])
			if d.IntN(8) == 0 {
				delete(value, name)
			}
		}
		value["injected"] = d.value(1)
	case []any:
		for i := range value {
			value[i] = d.rewrite(value[i])
		}
		value = slices.DeleteFunc(append(value, d.value(0)), func(any) bool { return d.IntN(4) == 0 })
		d.Shuffle(len(value), func(i, j int) { value[i], value[j] = value[j], value[i] })
		return value
	}
	return value
}

// editable returns JSON pointers to where an outsider could change a field that
// was declared: its scalars, and anything that the server turned into another type.
func editable(declared, live any, pointer string) []string {
	fields, wasObject := declared.(cluster.Object)
	held, isObject := live.(cluster.Object)
	if !wasObject || !isObject {
		return []string{pointer}
	}
	var pointers []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pointers = append(pointers, editable(fields[name], held[name], pointer+"/"+name)...)
	}
	return pointers
}

// The drift package has the same property on far more inputs, without a cluster.
func TestRandomManifestsConvergeUnderRandomRewritesAndEveryEditIsSeen(t *testing.T) {
	const seed, count = 3, 25
	s := newSite(t)
	d := dice{rand.New(rand.NewPCG(seed, 0)), &atomic.Int64{}}
	var rewriting atomic.Bool
	shared.SetHook(s.namespace, func(object, _ cluster.Object) error {
		if rewriting.Load() {
			stream := uint64(0)
			for _, letter := range jsonOf(t, object["spec"]) {
				stream = stream*31 + uint64(letter)
			}
			object["spec"] = cluster.Object{"v": dice{rand.New(rand.NewPCG(seed, stream)), d.serial}.rewrite(cluster.At(object, "spec.v"))}
		}
		return nil
	})
	for range 3 { // a create, then updates to wholly other manifests
		specs, everyUpdate := map[string]any{}, map[string]string{}
		var config strings.Builder
		for i := range count {
			name, spec := fmt.Sprint("r", i), d.object(3)
			spec["always"] = d.value(0)
			specs[name], everyUpdate["kubernetes_manifest."+name] = cluster.Object{"v": spec}, "update"
			config.WriteString(resource(name, "Issuer", `labels = { hook = "NS" }; spec = `+jsonOf(t, specs[name]), force))
		}
		s.configure(config.String())
		rewriting.Store(true)
		s.converge()

		rewriting.Store(false)
		for _, name := range slices.Sorted(maps.Keys(specs)) {
			pointers := editable(specs[name], s.get(issuers + "/" + name)["spec"], "/spec")
			s.patch(issuers+"/"+name, `[{"op":"add","path":"`+pointers[d.IntN(len(pointers))]+`","value":"edited"}]`)
		}
		s.ExpectPlan(everyUpdate)
	}
}
