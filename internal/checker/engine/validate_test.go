package engine

import (
	"context"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/wire/schema"
)

// A blindPlanner plans no change for an unknown argument, as the legacy SDK does for a map, and refuses the name "bad".
type blindPlanner struct{ Provider }

func (p blindPlanner) Validate(_ context.Context, _ *schema.Resource, config cty.Value) error {
	if config.GetAttr("name").RawEquals(cty.StringVal("bad")) {
		return client.Reject("the name is not valid")
	}
	return nil
}

func (p blindPlanner) Plan(ctx context.Context, r *schema.Resource, prior client.Object, proposed, config cty.Value) (client.Change, error) {
	if !config.IsNull() && !config.IsWhollyKnown() {
		return client.Change{Object: prior, Legacy: true}, nil
	}
	return p.Provider.Plan(ctx, r, prior, proposed, config)
}

func TestAnInvalidValueThatAnEmptyPlanHasLetThroughIsARejection(t *testing.T) {
	e, _ := inProcess(t, true, func(p Provider) Provider { return blindPlanner{p} })
	outcome := mustPlay(t, e, setting("faulty_uppercase", "name", "a", "?bad"))
	if outcome.HasError() || outcome.Rejection == nil || outcome.Rejection.Step != 1 || outcome.Accepted != 1 {
		t.Errorf("got %q and %+v after %d accepted steps", verdict(outcome), outcome.Rejection, outcome.Accepted)
	}
}
