package engine

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/wire/schema"
)

// CreatePrerequisite creates an object for others to use, and returns its state. It stays in
// the journal as a prerequisite, as does whatever a failed create has made. The
// error may quote the provider, and secrets lists the sensitive values that it could hold.
func (e *Engine) CreatePrerequisite(ctx context.Context, resource *schema.Resource, config scenario.Value) (state cty.Value, secrets []string, err error) {
	p := &play{engine: e, resource: resource}
	p.begin(trace.Apply)
	if err = p.decode(config); err == nil {
		err = p.recordError(ctx, p.apply(ctx, p.config.final))
	}
	if p.entry.State != nil {
		p.entry.Prerequisite = true
		err = errors.Join(err, e.config.Journal.Record(&p.entry))
	}
	switch {
	case err != nil:
	case p.outcome.Rejection != nil:
		err = errors.New(p.outcome.Rejection.Diagnostics[0].String())
	case p.outcome.HasError():
		err = errors.New(p.outcome.Violations[len(p.outcome.Violations)-1].Summary)
	case p.failed():
		err = context.Cause(ctx)
	default:
		state, err = ctyjson.Unmarshal(p.entry.State.Attributes, resource.Type)
	}
	return state, p.secrets(), err
}
