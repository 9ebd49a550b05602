package engine

import (
	"regexp"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// bookkeeping matches the names of values that a server changes with every write, and
// that other resources have no use for.
var bookkeeping = regexp.MustCompile(`(^|[._])(resource_version|generation|etag|(last_)?(modified|updated)(_[a-z]+)?)$`)

// judgeStaleValues picks, from what Terraform tolerates in the result of an update, the
// computed values that the plan showed as staying. Whatever refers to one is planned
// with the old value, and so lags by one apply or fails its final plan.
func (p *play) judgeStaleValues(call contract.ApplyCall, violations []contract.Violation) {
	if call.Prior.IsNull() || len(violations) == 0 || !violations[0].Tolerated {
		return
	}
	stale := slices.DeleteFunc(slices.Clone(violations[0].Mismatches), func(m contract.Mismatch) bool { return !p.misleadsDependents(call, m) })
	if len(stale) == 0 {
		return
	}
	p.add(trace.Violation{Severity: contract.Warning, Violation: contract.Violation{
		Rule: contract.ApplyResult, Kind: trace.StaleForDependents, Mismatches: stale,
		Summary: "The plan keeps a computed value that the update then changes, so whatever refers to it lags by one apply.",
	}})
}

func (p *play) misleadsDependents(call contract.ApplyCall, m contract.Mismatch) bool {
	path := scenario.PathFromCty(m.Path)
	shape := path.Shape(p.resource.Object)
	if !m.Kind().IsChange() || !shape.Type.IsPrimitiveType() || !shape.Field.Computed || bookkeeping.MatchString(path.String()) {
		return false
	}
	if _, err := time.Parse(time.RFC3339, values.Text(m.Got)); err == nil {
		return false // the time of the write
	}
	configured, _ := values.Follow(call.Config, m.Path)
	prior, _ := values.Follow(call.Prior, m.Path)
	return configured.IsNull() && prior.RawEquals(m.Want) && !m.Want.RawEquals(cty.StringVal(""))
}
