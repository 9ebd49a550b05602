package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// acceptingMoves lets a resource change its address and its provider in one
// plan. Terraform then asks the new provider to convert the state, as it does
// not for a change of provider alone. The type is the same, so opening the
// state as usual is all the conversion that it needs.
type acceptingMoves struct {
	tfprotov6.ProviderServer
}

func (s acceptingMoves) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	if req.SourceTypeName != req.TargetTypeName {
		return s.ProviderServer.MoveResourceState(ctx, req)
	}
	state, err := s.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: req.TargetTypeName, Version: req.SourceSchemaVersion, RawState: req.SourceState,
	})
	if err != nil {
		return nil, err
	}
	// The Read that follows supplies the identity.
	return &tfprotov6.MoveResourceStateResponse{TargetState: state.UpgradedState, TargetPrivate: req.SourcePrivate, Diagnostics: state.Diagnostics}, nil
}
