package engine

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
)

// ignoreChanges gives each argument under ignore_changes its prior value. Terraform does
// that to the configuration before a plan, and again to a plan from the legacy SDK.
func (p *play) ignoreChanges(prior, value cty.Value) cty.Value {
	if len(p.lifecycle.IgnoreChanges) == 0 || prior.IsNull() || value.IsNull() || !value.IsKnown() {
		return value
	}
	attributes := value.AsValueMap()
	for _, name := range p.lifecycle.IgnoreChanges {
		if _, exists := attributes[name]; exists {
			attributes[name] = prior.GetAttr(name)
		}
	}
	return cty.ObjectVal(attributes)
}

// replaceCreatingFirst is a replacement under create_before_destroy. The old object is
// deposed until the new one exists, and becomes current again if the create makes nothing.
func (p *play) replaceCreatingFirst(ctx context.Context, first plan, old client.Object) error {
	p.deposed, p.entry = p.entry, journal.Entry{}
	swap := func() { p.deposed, p.entry = p.entry, p.deposed }
	second, err := p.finalPlan(ctx, first, p.noObject())
	if err == nil {
		err = p.applyPlan(ctx, second)
	}
	if err != nil {
		if p.entry.State == nil {
			swap()
		}
		return err
	}
	swap()
	defer swap()
	return p.delete(ctx, old)
}
