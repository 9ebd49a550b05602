package route

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/wire/schema"
)

// An outline is as much of a resource's schema as decides whether its state can
// pass between two providers.
type outline struct {
	Version int64
	// Fields has every attribute and block, by a path such as "rule.filter.prefix".
	Fields map[string]fieldOutline
}

type fieldOutline struct {
	// Kind is an attribute's type, or the nesting of a block.
	Kind     string
	Computed bool `json:",omitempty"`
	Needed   bool `json:",omitempty"`
}

// ourOutlinesJSON lets a route be judged without starting our provider, which this
// program cannot link. A test holds it to the provider's schema.
//
//go:embed outlines.json
var ourOutlinesJSON []byte

var ourOutlines = sync.OnceValue(func() map[string]outline {
	var outlines map[string]outline
	if err := json.Unmarshal(ourOutlinesJSON, &outlines); err != nil {
		panic(err)
	}
	return outlines
})

var nestingNames = map[schema.Nesting]string{schema.Single: "single", schema.List: "list", schema.Set: "set", schema.Map: "map", schema.Group: "group"}

func outlineOf(resource *schema.Resource) outline {
	o := outline{Version: resource.Version, Fields: map[string]fieldOutline{}}
	o.add("", resource.Object)
	return o
}

func (o outline) add(prefix string, object *schema.Object) {
	for _, field := range object.Fields {
		kind := nestingNames[field.Nesting]
		if field.Nested == nil {
			kind = typeexpr.TypeString(field.Type)
		} else {
			o.add(prefix+field.Name+".", field.Nested)
		}
		o.Fields[prefix+field.Name] = fieldOutline{Kind: kind, Computed: field.Computed, Needed: field.Needed()}
	}
}

// fits returns the reason why our resource cannot serve under a locked schema, or
// nil. Ours may have further attributes and blocks, unless it needs them set.
func (o outline) fits(locked outline) error {
	if locked.Version != o.Version {
		return fmt.Errorf("its state has schema version %d, and ours has %d", locked.Version, o.Version)
	}
	for _, path := range slices.Sorted(maps.Keys(locked.Fields)) {
		theirs := locked.Fields[path]
		switch ours, ok := o.Fields[path]; {
		case !ok:
			return fmt.Errorf("it has %s, and ours does not", path)
		case ours.Kind != theirs.Kind:
			return fmt.Errorf("its %s has another type than ours", path)
		case ours.Computed && !theirs.Computed:
			// The CLI would refuse a plan in which ours gives it a value.
			return fmt.Errorf("its %s is not computed, and ours is", path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(o.Fields)) {
		if o.Fields[path].Needed && !locked.has(path) && locked.hasParentOf(path) {
			return fmt.Errorf("it lacks %s, which ours requires", path)
		}
	}
	return nil
}

func (o outline) has(path string) bool {
	_, ok := o.Fields[path]
	return ok
}

func (o outline) hasParentOf(path string) bool {
	dot := strings.LastIndex(path, ".")
	return dot < 0 || o.has(path[:dot])
}

// Available reports whether a route would work for a type of the provider at an
// address, given its locked schema.
func Available(providerAddress string, locked *schema.Resource) bool {
	ours, ok := ourOutlines()[locked.Name]
	return ok && officialFamily(providerAddress) == family.Of(locked.Name) && ours.fits(outlineOf(locked)) == nil
}
