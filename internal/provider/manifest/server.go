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
	handovers   handovers
	nulls       writtenNulls
}

func (s *server) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	s.resource.handovers.reset()
	return s.ProviderServer.ConfigureProvider(ctx, req)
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
		// The framework answers this call for the other resources, but does not announce it.
		resp.ServerCapabilities.GenerateResourceConfig = true
	}
	return resp, err
}

func (s *server) GetResourceIdentitySchemas(
	ctx context.Context, req *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	resp, err := s.ProviderServer.GetResourceIdentitySchemas(ctx, req)
	if err == nil && resp.IdentitySchemas != nil {
		resp.IdentitySchemas[TypeName] = identitySchema()
	}
	return resp, err
}

func (s *server) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.ValidateResourceConfig(ctx, req)
	}
	var c codec
	config := c.decode(req.Config)
	if c.failed() {
		return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: c.report(nil)}, nil
	}
	s.resource.nulls.note(config.Get("manifest"))
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: validate(config)}, nil
}

func (s *server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.UpgradeResourceState(ctx, req)
	}
	var c codec
	state := c.open(req.RawState, req.Version)
	s.resource.handovers.noteInState(refOf(state))
	resp := &tfprotov6.UpgradeResourceStateResponse{UpgradedState: c.encode(state)}
	resp.Diagnostics = c.report(nil)
	return resp, nil
}

func (s *server) UpgradeResourceIdentity(
	ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest,
) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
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
