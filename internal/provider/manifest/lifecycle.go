package manifest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider/kube"
)

// The calls of the protocol that concern one instance and may reach the cluster.

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	var c codec
	prior := c.decodeInstance(req.CurrentState, req.Private)
	if c.failed() {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, Diagnostics: c.report(nil)}, nil
	}
	ctx, warnings := kube.CollectWarnings(ctx)
	fresh, diags := s.resource.read(ctx, prior)
	diags = append(diags, serverWarnings(subjectOf(fresh, prior.state), warnings)...)
	stored := withoutMasks(fresh.state)
	resp := &tfprotov6.ReadResourceResponse{
		NewState: c.encode(stored), Private: c.encodePrivate(fresh, stored),
		NewIdentity: c.encodeIdentity(refOf(prior.state)),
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
	switch {
	case c.failed():
		resp.Diagnostics = c.report(nil)
		return resp, nil
	case proposed.IsNull():
		resp.Diagnostics = s.resource.reviewDestroy(prior)
		return resp, nil
	}
	planned := plan(prior, prior.withIgnoredMasks(proposed, s.resource.nulls.of(refOf(proposed))), s.resource.view())
	// ignore_changes = all copies the prior object into the configuration, which binds the plan.
	if ignored := c.decode(req.Config).Get("object"); !ignored.IsNull() {
		planned.state = planned.state.With("object", ignored)
	}
	// Only the second plan of a replacement has private state and no prior state.
	// The first one has made the dry run, knowing what is being replaced.
	if replacing := prior.state.IsNull() && len(req.PriorPrivate) > 0; !replacing {
		ctx, warnings := kube.CollectWarnings(ctx)
		resp.Diagnostics = s.resource.review(ctx, prior, planned)
		resp.Diagnostics = append(resp.Diagnostics, serverWarnings(subjectOf(prior, planned.state), warnings)...)
	}
	resp.PlannedState = c.encode(planned.state.With("manifest", proposed.Get("manifest")))
	resp.PlannedIdentity = c.encodeIdentity(planned.ref())
	resp.RequiresReplace = attributePaths(planned.replacedBy)
	if len(resp.PlannedPrivate) == 0 && !prior.state.IsNull() {
		resp.PlannedPrivate = c.encodePrivate(prior, c.decode(req.PriorState))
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
	ctx, warnings := kube.CollectWarnings(ctx)
	about := subjectOf(prior, planned)
	switch {
	case c.failed():
	case planned.IsNull():
		about = subjectOf(prior, prior.state)
		diags = s.resource.delete(ctx, prior)
	case prior.state.IsNull():
		result, diags = s.resource.create(ctx, planned)
	default:
		written := nullPaths(c.decode(req.Config).Get("manifest"))
		result, diags = s.resource.update(ctx, prior, prior.withIgnoredMasks(planned, written))
	}
	stored := withoutMasks(result.state)
	if !stored.IsNull() && !diags.hasError() {
		// Without a refresh, ignore_changes can have copied the mask of an earlier release into the plan.
		stored = stored.With("manifest", planned.Get("manifest"))
	}
	diags = append(diags, serverWarnings(about, warnings)...)
	resp := &tfprotov6.ApplyResourceChangeResponse{
		NewState: c.encode(stored), Private: c.encodePrivate(result, stored),
		NewIdentity: c.encodeIdentity(refOf(result.state)),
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
			TypeName: TypeName, State: c.encode(imported.state), Private: c.encodePrivate(imported, imported.state),
			Identity: c.encodeIdentity(refOf(imported.state)),
		}}
	}
	resp.Diagnostics = c.report(diags)
	return resp, nil
}

func (s *server) GenerateResourceConfig(
	ctx context.Context, req *tfprotov6.GenerateResourceConfigRequest,
) (*tfprotov6.GenerateResourceConfigResponse, error) {
	if req.TypeName != TypeName {
		return s.ProviderServer.GenerateResourceConfig(ctx, req)
	}
	var c codec
	config, diags := s.resource.generateConfig(ctx, c.decode(req.State))
	resp := &tfprotov6.GenerateResourceConfigResponse{Config: c.encode(config)}
	resp.Diagnostics = c.report(diags)
	return resp, nil
}
