package planjson

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

// The actions that no provider takes part in.
const (
	// Reading is a data source that waits for the apply.
	Reading contract.Action = "read"
	// Forgetting takes an object out of the state, and leaves it as it is.
	Forgetting contract.Action = "forget"
	// Invoking runs an action block.
	Invoking contract.Action = "invoke"
)

// Action is empty for a list of actions that no CLI writes.
func (c Change) Action() contract.Action {
	switch joined := strings.Join(c.Actions, ","); joined {
	case "no-op", "create", "update", "delete", "read", "forget":
		return contract.Action(joined)
	case "delete,create", "create,delete", "create,forget", "forget,create":
		return contract.Replace
	default:
		return ""
	}
}

// A SchemaFinder returns nil for a type whose schema is not at hand.
type SchemaFinder = func(providerAddress, resourceType string) *schema.Object

// Objects returns an object for each instance of a managed resource, also if it does not change.
// Without a schema from schemaOf, which may be nil, one is inferred from the values.
func (p *Plan) Objects(schemaOf SchemaFinder) []*timeline.Object {
	return p.objects(schemaOf, func(r ResourceChange) bool { return r.Mode != "data" })
}

// Deferred returns an object for each data source that is read only during the apply,
// and for each action that it invokes.
func (p *Plan) Deferred() []*timeline.Object {
	objects := p.objects(nil, func(r ResourceChange) bool { return r.Mode == "data" && r.Change.Action() == Reading })
	for _, invocation := range p.Invocations {
		listing := &timeline.Listing{Address: invocation.Address, Action: Invoking}
		objects = append(objects, &timeline.Object{Schema: schema.NewObject(), Inferred: true, Listing: listing})
	}
	return objects
}

// OutputType is the type of an object that stands for an output, whose one attribute is `value`.
const OutputType = "output"

// ChangedOutputs returns an object for each output of the root module that changes.
func (p *Plan) ChangedOutputs() []*timeline.Object {
	output := schema.NewObject(&schema.Field{Name: "value", Type: cty.DynamicPseudoType, Optional: true})
	var wrapped Plan
	for _, name := range slices.Sorted(maps.Keys(p.Outputs)) {
		c := p.Outputs[name]
		wrap := func(raw any) any { return map[string]any{"value": raw} }
		if c.Action() != contract.NoOp && c.Action() != "" {
			wrapped.Changes = append(wrapped.Changes,
				ResourceChange{Address: "output." + name, Type: OutputType, Change: Change{
					Actions: c.Actions, Before: wrap(c.Before), After: wrap(c.After), AfterUnknown: wrap(c.AfterUnknown),
					BeforeSensitive: c.BeforeSensitive != false, AfterSensitive: c.AfterSensitive != false,
				}})
		}
	}
	return wrapped.Objects(func(string, string) *schema.Object { return output })
}

func (p *Plan) objects(schemaOf SchemaFinder, wanted func(ResourceChange) bool) []*timeline.Object {
	unwanted := func(r ResourceChange) bool { return !wanted(r) }
	changes, drift := slices.DeleteFunc(slices.Clone(p.Changes), unwanted),
		slices.DeleteFunc(slices.Clone(p.Drift), unwanted)
	schemas := schemasFor(slices.Concat(changes, drift), schemaOf)
	bodies := map[string]Body{}
	p.Configuration.Root.collect("", bodies)
	drifted := map[string]*Change{}
	for i, r := range drift {
		drifted[r.Address+r.Deposed] = &drift[i].Change
	}

	objects := make([]*timeline.Object, 0, len(changes))
	for _, r := range changes {
		o := newObject(r, drifted[r.Address+r.Deposed], schemas)
		delete(drifted, r.Address+r.Deposed)
		body, isConfigured := bodies[BlockAddress(r.Address)]
		addPlan(o, r.Change, body, isConfigured)
		objects = append(objects, o)
	}
	// What has no change is gone from the configuration too, or the plan is refresh-only.
	for _, r := range drift {
		if change := drifted[r.Address+r.Deposed]; change != nil {
			o := newObject(r, change, schemas)
			o.Listing.Action, o.Listing.Reason = contract.NoOp, ""
			objects = append(objects, o)
		}
	}
	return objects
}

type typeKey struct{ provider, name string }

type typeSchema struct {
	*schema.Object
	isGuessed bool
}

// BuiltIn is the address of the provider that is part of the CLI, and so cannot be asked for its schemas.
const BuiltIn = "terraform.io/builtin/terraform"

var terraformData = schema.NewObject(
	&schema.Field{Name: "id", Type: cty.String, Computed: true},
	&schema.Field{Name: "input", Type: cty.DynamicPseudoType, Optional: true},
	&schema.Field{Name: "output", Type: cty.DynamicPseudoType, Computed: true},
	&schema.Field{Name: "triggers_replace", Type: cty.DynamicPseudoType, Optional: true},
)

func schemasFor(changes []ResourceChange, schemaOf SchemaFinder) map[typeKey]typeSchema {
	schemas, samples := map[typeKey]typeSchema{{BuiltIn, "terraform_data"}: {Object: terraformData}},
		map[typeKey]*sample{}
	for _, r := range changes {
		key := typeKey{r.Provider, r.Type}
		if schemas[key].Object == nil && samples[key] == nil && schemaOf != nil {
			schemas[key] = typeSchema{Object: schemaOf(r.Provider, r.Type)}
		}
		if schemas[key].Object != nil {
			continue
		}
		if samples[key] == nil {
			samples[key] = &sample{}
		}
		samples[key].add(r.Change.Before, false)
		samples[key].add(r.Change.After, false)
		samples[key].add(r.Change.AfterUnknown, true)
	}
	for key, s := range samples {
		schemas[key] = typeSchema{s.object(), true}
	}
	return schemas
}

func newObject(r ResourceChange, drift *Change, schemas map[typeKey]typeSchema) *timeline.Object {
	found := schemas[typeKey{r.Provider, r.Type}]
	object := found.Object
	o := &timeline.Object{
		Type: r.Type, Provider: timeline.Provider{Address: r.Provider}, Schema: object, Inferred: true,
		GuessedSchema: found.isGuessed,
		Listing: &timeline.Listing{
			Address: r.Address, Action: r.Change.Action(), Reason: r.Reason,
			Deposed: r.Deposed != "", MovedFrom: r.PreviousAddress, Importing: r.Change.Importing != nil,
		},
	}
	// A plan that does not say what is sensitive could hide anything.
	marks := []any{r.Change.BeforeSensitive, r.Change.AfterSensitive, !r.Change.marksSensitive()}
	if drift != nil {
		o.Read = &contract.ReadCall{Schema: object, Prior: state(drift.Before, nil, object),
			Result: state(drift.After, nil, object)}
		marks = append(marks, drift.BeforeSensitive, drift.AfterSensitive)
	}
	o.Listing.Sensitive = sensitivePaths(nil, object.Type, marks)
	return o
}

// state decodes a whole resource, which is an object or null.
func state(raw, unknown any, object *schema.Object) cty.Value {
	attributes, isObject := raw.(map[string]any)
	marks, _ := unknown.(map[string]any)
	if !isObject && len(marks) == 0 {
		return cty.NullVal(object.Type)
	}
	return decodeKeyed(attributes, marks, object.Type)
}

func addPlan(o *timeline.Object, change Change, body Body, isConfigured bool) {
	plan := &contract.PlanCall{Schema: o.Schema, Prior: state(change.Before, nil, o.Schema)}
	if plan.Planned = plan.Prior; change.Action() != contract.NoOp {
		plan.Planned = state(change.After, change.AfterUnknown, o.Schema)
	}
	if isConfigured {
		plan.Config = pieceConfig(o.Schema, body.Expressions, plan.Prior, plan.Planned)
	} else {
		plan.Config = state(change.After, nil, o.Schema)
	}
	for _, steps := range change.ReplacePaths {
		plan.RequiresReplace = append(plan.RequiresReplace, decodePath(steps, o.Schema.Type))
	}
	o.Plan = plan
	if o.Listing.Action == contract.Replace {
		o.Recreate = &contract.PlanCall{Schema: o.Schema, Prior: cty.NullVal(o.Schema.Type), Config: plan.Config,
			Planned: plan.Planned}
	}
}
