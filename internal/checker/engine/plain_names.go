package engine

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
)

// restorePlainNames takes the suffix of the fresh names out of all that an outcome quotes.
func restorePlainNames(outcome *trace.Outcome, suffix scenario.Suffix) {
	if suffix == "" {
		return
	}
	for i := range outcome.Violations {
		violation := &outcome.Violations[i]
		violation.Summary = suffix.RemoveFrom(violation.Summary)
		for j, m := range violation.Mismatches {
			violation.Mismatches[j].Want, violation.Mismatches[j].Got = withStrings(m.Want, suffix.RemoveFrom), withStrings(m.Got, suffix.RemoveFrom)
		}
	}
	if r := outcome.Rejection; r != nil {
		for i, d := range r.Diagnostics {
			r.Diagnostics[i].Summary, r.Diagnostics[i].Detail = suffix.RemoveFrom(d.Summary), suffix.RemoveFrom(d.Detail)
		}
	}
	outcome.ImportedBy.ID, outcome.ImportedBy.Identity = suffix.RemoveFrom(outcome.ImportedBy.ID), suffix.RemoveFrom(outcome.ImportedBy.Identity)
	// A secret that holds a name must still be recognised in the texts above.
	for _, secret := range outcome.Secrets {
		outcome.Secrets = append(outcome.Secrets, suffix.RemoveFrom(secret))
	}
	if crashed := outcome.ExtraCrash; crashed != nil {
		restorePlainNames(&crashed.Outcome, suffix)
		crashed.Scenario = crashed.Scenario.MapConfigs(func(_ int, config scenario.Value) scenario.Value {
			return config.Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
				v.Text = suffix.RemoveFrom(v.Text)
				return v
			})
		})
	}
}

// withStrings changes each string in a value.
func withStrings(value cty.Value, change func(string) string) cty.Value {
	if value.IsNull() {
		return value
	}
	changed, _ := cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) { // the callback never fails
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			return cty.StringVal(change(part.AsString())), nil
		}
		return part, nil
	})
	return changed
}
