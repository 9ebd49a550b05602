package engine

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/wire/schema"
)

// A lateProvider answers no apply before a time.
type lateProvider struct {
	Provider
	until time.Time
}

func (p lateProvider) Apply(
	ctx context.Context, r *schema.Resource, prior cty.Value, planned client.Object, config cty.Value, extra time.Duration,
) (client.Change, error) {
	defer func() { time.Sleep(time.Until(p.until)) }()
	return p.Provider.Apply(ctx, r, prior, planned, config, extra)
}

func TestAfterTheDeadlineOnlyTheCleanUpMakesCalls(t *testing.T) {
	var deadline time.Time
	e, _ := inProcess(t, false, func(p Provider) Provider {
		deadline = time.Now().Add(time.Second)
		return lateProvider{p, deadline}
	})
	resource, err := e.config.Catalog.Resource("faulty_drifting")
	if err == nil {
		err = e.Connect(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	// The plan that follows the create would find a violation.
	outcome, err := e.Play(t.Context(), Request{Resource: resource, Scenario: setting(resource.Name, "interval", "1h"), Deadline: deadline})
	if err != nil || outcome.Accepted != 1 || len(outcome.Violations) > 0 || outcome.Rejection != nil || len(e.config.Journal.Entries()) > 0 {
		t.Errorf("want a create, its delete and nothing else, got %+v: %v", outcome, err)
	}
}

// A slowPlanner does not answer its second plan, the last call before a create, until a time.
type slowPlanner struct {
	Provider
	plans int
	until time.Time
}

func (p *slowPlanner) Plan(ctx context.Context, r *schema.Resource, prior client.Object, proposed, config cty.Value) (client.Change, error) {
	if p.plans++; p.plans == 2 {
		defer func() { time.Sleep(time.Until(p.until)) }()
	}
	return p.Provider.Plan(ctx, r, prior, proposed, config)
}

func TestACreateThatTheDeadlineKeepsFromBeingSentIsNoLeftover(t *testing.T) {
	provider := &slowPlanner{}
	e, _ := inProcess(t, false, func(p Provider) Provider {
		provider.Provider, provider.until = p, time.Now().Add(time.Second)
		return provider
	})
	resource, err := e.config.Catalog.Resource("faulty_drifting")
	if err = errors.Join(err, e.Connect(t.Context())); err != nil {
		t.Fatal(err)
	}
	outcome, err := e.Play(t.Context(), Request{Resource: resource, Scenario: setting(resource.Name, "interval", "1h"), Deadline: provider.until})
	if err != nil || outcome.Accepted != 0 || len(e.config.Journal.Entries()) > 0 {
		t.Errorf("the journal holds %+v after %+v: %v", e.config.Journal.Entries(), outcome, err)
	}
}
