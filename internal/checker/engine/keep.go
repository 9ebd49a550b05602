package engine

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/schema"
)

// Keep creates an object for others to use, and returns its state. It stays in
// the journal as a prerequisite, as does whatever a failed create has made. The
// error may quote the provider, and secrets lists what that could give away.
func (e *Engine) Keep(ctx context.Context, resource *schema.Resource, config scenario.Value) (state cty.Value, secrets []string, err error) {
	p := &play{Engine: e, resource: resource}
	p.begin(trace.Apply)
	if err = p.decode(config); err == nil {
		err = p.settle(ctx, p.apply(ctx, p.config.final))
	}
	for _, value := range p.seen {
		secrets = append(secrets, resource.Shape().Secrets(value)...)
	}
	if p.entry.State != nil {
		p.entry.Prerequisite = true
		err = errors.Join(err, e.Journal.Record(&p.entry))
	}
	switch {
	case err != nil:
	case p.Rejection != nil:
		err = errors.New(p.Rejection.Diagnostics[0].String())
	case p.HasError():
		err = errors.New(p.Violations[len(p.Violations)-1].Summary)
	case p.failed():
		err = context.Cause(ctx)
	default:
		state, err = ctyjson.Unmarshal(p.entry.State.Attributes, resource.Type)
	}
	return state, secrets, err
}
