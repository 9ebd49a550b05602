// Package faulty is a provider for testing the checker. For each rule it has a
// resource that breaks it, such as faulty_uppercase, and a twin that keeps it,
// such as faulty_uppercase_twin.
//
// It speaks the protocol directly, since the framework would correct or report some
// of these faults before the checker could see them.
package faulty

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Serve runs the provider. In a repaired one, each resource is like its twin. The
// repaired one also serves as the release that the faulty one is upgraded from.
func Serve(repaired bool) {
	err := tf6server.Serve("terraform.local/local/faulty", func() tfprotov6.ProviderServer { return NewServer(repaired) })
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// NewServer returns the provider that Serve runs, for a test to serve in its own process.
func NewServer(repaired bool) tfprotov6.ProviderServer {
	p := &provider{resources: map[string]resource{}, repaired: repaired}
	for name, build := range pairs {
		p.resources[name], p.resources[name+"_twin"] = build(p, !repaired), build(p, false)
	}
	for name, build := range singles {
		p.resources[name] = build(p)
	}
	return p
}

// An object holds a resource's top-level values. It is nil for no object.
type object map[string]tftypes.Value

// A resource is a schema with the hooks in which it differs from one that stores
// what it is given. Each hook may change the last object that it receives.
type resource struct {
	attributes []*tfprotov6.SchemaAttribute
	blocks     []*tfprotov6.SchemaNestedBlock
	legacy     bool

	validate func(config object) error
	plan     func(prior, planned object) (replace []string)
	apply    func(ctx context.Context, prior, result object) error
	read     func(state object)
	// unreadable gives the error of a Read.
	unreadable func(state object) error
	// gone reports that the object does not exist.
	gone   func(state object) bool
	remove func(state object) error
	// load fills the stub of an import. Without it, the type cannot be imported.
	load func(id string, stub object) error
	// open checks a stored state, and may change it.
	open func(state object) error
	// identify gives the one value of the identity in the reply to "plan", "apply" or "read". Without it, the type has none.
	identify func(call string, o object) tftypes.Value
}

func (r resource) schema() *tfprotov6.Schema {
	id := &tfprotov6.SchemaAttribute{Name: "id", Type: tftypes.String, Computed: true}
	return &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: append([]*tfprotov6.SchemaAttribute{id}, r.attributes...), BlockTypes: r.blocks}}
}

type provider struct {
	// The calls that no test makes are left to this nil interface.
	tfprotov6.ProviderServer

	resources map[string]resource
	config    object
	repaired  bool
}

var providerSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
	optional("store", tftypes.String), secret(optional("token", tftypes.String)),
}}}

// decode and encode panic, because a client that sends a value of the wrong type
// should not go unnoticed.
func decode(schema *tfprotov6.Schema, encoded *tfprotov6.DynamicValue) object {
	value, err := encoded.Unmarshal(schema.ValueType())
	if err != nil {
		panic(err)
	}
	if value.IsNull() {
		return nil
	}
	return as[map[string]tftypes.Value](value)
}

func encode(schema *tfprotov6.Schema, o object) *tfprotov6.DynamicValue {
	value := tftypes.NewValue(schema.ValueType(), nil)
	if o != nil {
		value = tftypes.NewValue(schema.ValueType(), map[string]tftypes.Value(o))
	}
	encoded, err := tfprotov6.NewDynamicValue(schema.ValueType(), value)
	if err != nil {
		panic(err)
	}
	return &encoded
}

// as converts a value, and gives the zero value for one that is null or unknown.
func as[T any](value tftypes.Value) (converted T) {
	if value.Type() != nil && value.IsKnown() {
		if err := value.As(&converted); err != nil {
			panic(err)
		}
	}
	return converted
}

func diagnostics(err error) []*tfprotov6.Diagnostic {
	if err == nil {
		return nil
	}
	diagnostic := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Refused", Detail: err.Error()}
	if at, ok := errors.AsType[tftypes.AttributePathError](err); ok {
		diagnostic.Attribute, diagnostic.Detail = at.Path, at.Unwrap().Error()
	}
	return []*tfprotov6.Diagnostic{diagnostic}
}

func (p *provider) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	schemas := map[string]*tfprotov6.Schema{}
	for name, r := range p.resources {
		schemas[name] = r.schema()
	}
	return &tfprotov6.GetProviderSchemaResponse{
		Provider: providerSchema, ResourceSchemas: schemas,
		ServerCapabilities: &tfprotov6.ServerCapabilities{PlanDestroy: true, GetProviderSchemaOptional: true},
	}, nil
}

func (p *provider) GetResourceIdentitySchemas(
	context.Context, *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	schemas := map[string]*tfprotov6.ResourceIdentitySchema{}
	for name, r := range p.resources {
		if r.identify != nil {
			schemas[name] = identitySchema
		}
	}
	return &tfprotov6.GetResourceIdentitySchemasResponse{IdentitySchemas: schemas}, nil
}

func (p *provider) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (p *provider) ConfigureProvider(_ context.Context, request *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	p.config = decode(providerSchema, request.Config)
	return &tfprotov6.ConfigureProviderResponse{}, nil
}

func (p *provider) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

func (p *provider) ValidateResourceConfig(
	_ context.Context, request *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	var response tfprotov6.ValidateResourceConfigResponse
	if r := p.resources[request.TypeName]; r.validate != nil {
		response.Diagnostics = diagnostics(r.validate(decode(r.schema(), request.Config)))
	}
	return &response, nil
}

func (p *provider) UpgradeResourceState(_ context.Context, request *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	r := p.resources[request.TypeName]
	state := decode(r.schema(), &tfprotov6.DynamicValue{JSON: request.RawState.JSON})
	var response tfprotov6.UpgradeResourceStateResponse
	if r.open != nil {
		response.Diagnostics = diagnostics(r.open(state))
	}
	response.UpgradedState = encode(r.schema(), state)
	return &response, nil
}

func (p *provider) ImportResourceState(_ context.Context, request *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	r, stub := p.resources[request.TypeName], object{}
	err := errors.New("this resource does not support import")
	if r.load != nil {
		for _, attribute := range r.schema().Block.Attributes {
			stub[attribute.Name] = tftypes.NewValue(attribute.ValueType(), nil)
		}
		stub["id"] = text(request.ID)
		err = r.load(request.ID, stub)
	}
	if err != nil {
		return &tfprotov6.ImportResourceStateResponse{Diagnostics: diagnostics(err)}, nil
	}
	imported := &tfprotov6.ImportedResource{TypeName: request.TypeName, State: encode(r.schema(), stub)}
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{imported}}, nil
}

func (p *provider) ReadResource(_ context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	r := p.resources[request.TypeName]
	state := decode(r.schema(), request.CurrentState)
	if r.unreadable != nil {
		if reported := diagnostics(r.unreadable(state)); reported != nil {
			return &tfprotov6.ReadResourceResponse{Diagnostics: reported}, nil
		}
	}
	if r.gone != nil && r.gone(state) {
		state = nil
	} else if r.read != nil {
		r.read(state)
	}
	return &tfprotov6.ReadResourceResponse{NewState: encode(r.schema(), state), Private: request.Private, NewIdentity: r.identity("read", state)}, nil
}

func (p *provider) PlanResourceChange(_ context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	r := p.resources[request.TypeName]
	prior, planned := decode(r.schema(), request.PriorState), decode(r.schema(), request.ProposedNewState)
	response := tfprotov6.PlanResourceChangeResponse{UnsafeToUseLegacyTypeSystem: r.legacy, PlannedPrivate: []byte("planned")}
	if planned != nil && prior == nil {
		planned["id"] = unknown(tftypes.String)
	}
	if planned != nil && r.plan != nil {
		for _, name := range r.plan(prior, planned) {
			response.RequiresReplace = append(response.RequiresReplace, tftypes.NewAttributePath().WithAttributeName(name))
		}
	}
	response.PlannedState, response.PlannedIdentity = encode(r.schema(), planned), r.identity("plan", planned)
	return &response, nil
}

func (p *provider) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	r := p.resources[request.TypeName]
	prior, result := decode(r.schema(), request.PriorState), decode(r.schema(), request.PlannedState)
	if result != nil && prior == nil {
		result["id"] = text(newID())
	}
	var err error
	switch {
	case result != nil && string(request.PlannedPrivate) != "planned":
		panic("the plan's private data did not reach apply")
	case result == nil && r.remove != nil:
		err = r.remove(prior)
	case result != nil && r.apply != nil:
		err = r.apply(ctx, prior, result)
	}
	if err != nil && !errors.Is(err, errPartlyApplied) {
		result = prior
	}
	return &tfprotov6.ApplyResourceChangeResponse{
		NewState: encode(r.schema(), result), Diagnostics: diagnostics(err),
		UnsafeToUseLegacyTypeSystem: r.legacy, NewIdentity: r.identity("apply", result),
	}, nil
}
