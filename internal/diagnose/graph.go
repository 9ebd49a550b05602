package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// A graph joins the objects of one plan or apply to the configuration's references.
// The text refers to blocks, so it is here that a reference finds its instances.
type graph struct {
	config *tracer.Config
	blocks map[*timeline.Object]*tracer.Block
	// keys holds the instance keys in each object's address, as in ["a"][0].
	keys      map[*timeline.Object]string
	instances map[*tracer.Block][]*timeline.Object
	byKeys    map[instanceID]*timeline.Object
	groups    map[string]*group
}

type instanceID struct {
	block *tracer.Block
	keys  string
}

// A group is the instances that one reference may mean. All who make that reference share it,
// which keeps the work linear where thousands refer to thousands.
type group struct{ objects []*timeline.Object }

// A test selects instances by what a reference reads of them. Its name stands for it in a cache.
type test struct {
	name  string
	holds func(*timeline.Object, tracer.Origin) bool
}

func newGraph(config *tracer.Config, objects []*timeline.Object) *graph {
	g := &graph{
		config: config, blocks: map[*timeline.Object]*tracer.Block{}, keys: map[*timeline.Object]string{},
		instances: map[*tracer.Block][]*timeline.Object{}, byKeys: map[instanceID]*timeline.Object{},
		groups: map[string]*group{},
	}
	for _, o := range objects {
		block := g.findBlock(o)
		if block == nil || o.Listing != nil && o.Listing.Deposed {
			continue
		}
		g.blocks[o], g.keys[o] = block, planjson.InstanceKeys(o.Address())
		g.instances[block], g.byKeys[instanceID{block, g.keys[o]}] = append(g.instances[block], o), o
	}
	return g
}

// findBlock knows an object from the wire alone by its type, and by the literals that its block has.
func (g *graph) findBlock(o *timeline.Object) *tracer.Block {
	if o.Listing != nil {
		return g.config.Block(o.Address())
	}
	const mostCompared = 200
	candidates := g.config.BlocksOfType(o.Type)
	if o.LastPlan() == nil || len(candidates) > mostCompared {
		return nil
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(b *tracer.Block) bool {
			return !b.MayGive(o.LastPlan().Config)
		})
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// nameOf returns an object's address, or that of its block, or else its type.
func (g *graph) nameOf(o *timeline.Object) string {
	switch {
	case o.Listing != nil:
		return o.Address()
	case g.blocks[o] != nil:
		return g.blocks[o].Address
	default:
		return o.Type
	}
}

// origins lists where the argument at a path of an object starts.
func (g *graph) origins(o *timeline.Object, path cty.Path) []tracer.Origin {
	if o.Type == planjson.OutputType {
		return g.config.OutputOrigins(strings.TrimPrefix(o.Address(), "output."))
	}
	if block := g.blocks[o]; block != nil {
		return block.Origins(textPath(o, path))
	}
	return nil
}

// textPath opens each step whose position in the value need not be its position in the text.
func textPath(o *timeline.Object, path cty.Path) cty.Path {
	open, shape := path.Copy(), o.Schema.Shape()
	for i, step := range path {
		if shape.Type.IsSetType() || o.GuessedSchema && values.KeyOf(step).Type() == cty.Number {
			open[i] = cty.IndexStep{Key: cty.DynamicVal}
		}
		shape = shape.Step(step)
	}
	return open
}

// referred returns the instances that a reference of an object means and that pass a test, or nil.
// Where the text leaves the instance open, one with the object's own keys is preferred.
func (g *graph) referred(from *timeline.Object, origin tracer.Origin, t test) *group {
	if origin.Kind != tracer.Reference {
		return nil
	}
	fixed := ""
	if !values.Opaque(origin.Instance) {
		fixed = planjson.KeyText(origin.Instance)
	}
	for keys := g.keys[from]; ; keys = planjson.WithoutLastKey(keys) {
		if o := g.byKeys[instanceID{origin.Block, keys + fixed}]; o != nil && o != from && o.Listing != nil {
			if t.holds(o, origin) {
				return &group{[]*timeline.Object{o}}
			}
			if fixed != "" || !origin.Block.IsRepeated() {
				return nil
			}
		}
		if keys == "" {
			break
		}
	}
	id := fmt.Sprint(t.name, origin.Block.Address, fixed, origin.KeysText())
	found, ok := g.groups[id]
	if !ok {
		for _, o := range g.instances[origin.Block] {
			if (o.Listing == nil || strings.HasSuffix(g.keys[o], fixed)) && t.holds(o, origin) {
				if found == nil {
					found = &group{}
				}
				found.objects = append(found.objects, o)
			}
		}
		g.groups[id] = found
	}
	return found
}

// allReferred is referred for several origins.
func (g *graph) allReferred(from *timeline.Object, origins []tracer.Origin, t test) (found []*group) {
	for _, origin := range origins {
		if instances := g.referred(from, origin, t); instances != nil {
			found = append(found, instances)
		}
	}
	return found
}

var (
	exists = test{"exists", func(*timeline.Object, tracer.Origin) bool { return true }}

	isPending = test{"pending", func(o *timeline.Object, _ tracer.Origin) bool { return o.Action() != contract.NoOp }}

	isUnknown = test{"unknown", func(o *timeline.Object, r tracer.Origin) bool {
		return o.Promise() != nil && o.Action() != contract.NoOp &&
			slices.ContainsFunc(r.Pick(o.Promise().Planned), func(v cty.Value) bool { return !v.IsWhollyKnown() })
	}}

	isChanging = test{"changing", func(o *timeline.Object, r tracer.Origin) bool {
		return o.Plan != nil && o.Action() != contract.NoOp && picksDiffer(r, o.Plan.Prior, o.Plan.Planned)
	}}

	wasRefreshed = test{"refreshed", func(o *timeline.Object, r tracer.Origin) bool {
		return o.Read != nil && picksDiffer(r, o.Read.Prior, o.Read.Result)
	}}
)

// picksDiffer reports whether a reference reads something else from one value than from another.
func picksDiffer(reference tracer.Origin, before, after cty.Value) bool {
	earlier, later := cty.TupleVal(reference.Pick(before)), cty.TupleVal(reference.Pick(after))
	return slices.ContainsFunc(values.Diff(earlier, later), func(d values.Difference) bool {
		return !Change(d).isBetweenEmpties()
	})
}
