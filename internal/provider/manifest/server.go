// Package manifest is the kubernetes_manifest resource.
//
// It answers the plugin protocol itself rather than through the framework, for
// two reasons. Its private state must be one that hashicorp/kubernetes can
// decode, and the framework insists on its own JSON. And the framework walks and
// copies each value several times a call, which for a manifest costs more than
// everything else together.
package manifest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider/kube"
)

// AddTo returns a server that has this resource and passes every other request on.
func AddTo(next tfprotov6.ProviderServer, connection *kube.Connection) tfprotov6.ProviderServer {
	return &server{ProviderServer: next, resource: resource{connection: connection}}
}

type server struct {
	tfprotov6.ProviderServer
	resource resource
}

// A resource holds what the instances of one provider configuration share.
type resource struct {
	connection  *kube.Connection
	definitions changingDefinitions
}

func (s *server) GetMetadata(ctx context.Context, req *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	resp, err := s.ProviderServer.GetMetadata(ctx, req)
	if err == nil {
		resp.Resources = append(resp.Resources, tfprotov6.ResourceMetadata{TypeName: TypeName})
	}
	return resp, err
}

func (s *server) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err == nil && resp.ResourceSchemas != nil {
		resp.ResourceSchemas[TypeName] = resourceSchema()
	}
	return resp, err
}

func (s *server) GetResourceIdentitySchemas(ctx context.Context, req *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	resp, err := s.ProviderServer.GetResourceIdentitySchemas(ctx, req)
	if err == nil && resp.IdentitySchemas != nil {
		resp.IdentitySchemas[TypeName] = identitySchema()
	}
	return resp, err
}

func (s *server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.ValidateResourceConfig(ctx, req)
	}
	var c codec
	config := c.decode(req.Config)
	if c.failed() {
		return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: c.report(nil)}, nil
	}
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: validate(config)}, nil
}

func (s *server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.UpgradeResourceState(ctx, req)
	}
	var c codec
	state := c.encode(c.open(req.RawState, req.Version))
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: state, Diagnostics: c.report(nil)}, nil
}

func (s *server) UpgradeResourceIdentity(ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.UpgradeResourceIdentity(ctx, req)
	}
	var c codec
	identity := c.encodeIdentity(c.openIdentity(req.RawIdentity))
	return &tfprotov6.UpgradeResourceIdentityResponse{UpgradedIdentity: identity, Diagnostics: c.report(nil)}, nil
}

// MoveResourceState is asked only about another type: the provider opens a moved
// state of the same type as it does any other.
func (s *server) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	if req.TargetTypeName != TypeName {
		return s.ProviderServer.MoveResourceState(ctx, req)
	}
	return &tfprotov6.MoveResourceStateResponse{Diagnostics: failure("Cannot move between resource types",
		"A %s cannot become a %s. Use a removed block and an import block.", req.SourceTypeName, TypeName)}, nil
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	var c codec
	prior := c.decodeInstance(req.CurrentState, req.Private)
	if c.failed() {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, Diagnostics: c.report(nil)}, nil
	}
	fresh, diags := s.resource.read(ctx, prior)
	resp := &tfprotov6.ReadResourceResponse{
		NewState: c.encode(fresh.state), Private: c.encodePrivate(fresh), NewIdentity: c.encodeIdentity(refOf(prior.state)),
	}
	resp.Diagnostics = c.report(diags)
	return resp, nil
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState, PlannedPrivate: req.PriorPrivate, PlannedIdentity: req.PriorIdentity}
	if isPlainNoOp(req) {
		return resp, nil
	}
	var c codec
	prior, proposed := c.decodeInstance(req.PriorState, req.PriorPrivate), c.decode(req.ProposedNewState)
	if c.failed() || proposed.IsNull() {
		resp.Diagnostics = c.report(nil)
		return resp, nil
	}
	planned := plan(prior, proposed)
	// ignore_changes = all copies the prior object into the configuration, which binds the plan.
	if ignored := c.decode(req.Config).Get("object"); !ignored.IsNull() {
		planned.state = planned.state.With("object", ignored)
	}
	// Only the second plan of a replacement has private state and no prior state.
	// The first one has made the dry run, knowing what is being replaced.
	if replacing := prior.state.IsNull() && len(req.PriorPrivate) > 0; !replacing {
		resp.Diagnostics = s.resource.review(ctx, prior, planned)
	}
	resp.PlannedState, resp.PlannedIdentity = c.encode(planned.state), c.encodeIdentity(planned.ref())
	resp.RequiresReplace = attributePaths(planned.replacedBy)
	if len(resp.PlannedPrivate) == 0 && !prior.state.IsNull() {
		resp.PlannedPrivate = c.encodePrivate(prior)
	}
	resp.Diagnostics = c.report(resp.Diagnostics)
	return resp, nil
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	var c codec
	// The plan has ignore_changes applied, and req.Config has not.
	prior, planned := c.decodeInstance(req.PriorState, req.PlannedPrivate), c.decode(req.PlannedState)
	// A null result with an error makes Terraform keep the prior state as it is,
	// with its private part and its sensitive marks.
	var result instance
	var diags diagnostics
	switch {
	case c.failed():
	case planned.IsNull():
		diags = s.resource.delete(ctx, prior)
	case prior.state.IsNull():
		result, diags = s.resource.create(ctx, planned)
	default:
		result, diags = s.resource.update(ctx, prior, planned)
	}
	resp := &tfprotov6.ApplyResourceChangeResponse{
		NewState: c.encode(result.state), Private: c.encodePrivate(result), NewIdentity: c.encodeIdentity(refOf(result.state)),
	}
	resp.Diagnostics = c.report(diags)
	return resp, nil
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.ImportResourceState(ctx, req)
	}
	var c codec
	var ref kube.Ref
	var err error
	if req.ID == "" && req.Identity != nil {
		ref = c.decodeIdentity(req.Identity)
	} else if ref, err = parseImportID(req.ID); err != nil {
		return &tfprotov6.ImportResourceStateResponse{Diagnostics: invalidImportID(req.ID, err)}, nil
	}
	imported, diags := s.resource.importObject(ctx, ref)
	resp := &tfprotov6.ImportResourceStateResponse{}
	if !imported.state.IsNull() {
		resp.ImportedResources = []*tfprotov6.ImportedResource{{
			TypeName: TypeName, State: c.encode(imported.state), Private: c.encodePrivate(imported), Identity: c.encodeIdentity(refOf(imported.state)),
		}}
	}
	resp.Diagnostics = c.report(diags)
	return resp, nil
}
