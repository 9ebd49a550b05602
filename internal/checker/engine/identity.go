package engine

import (
	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform.local/asplanned/internal/contract"
)

// judgeIdentity requires an identity to be wholly known. Terraform does so after an apply and a
// refresh, and in a plan that keeps the object, even from the legacy SDK. reply starts the summary.
func (p *play) judgeIdentity(rule contract.Rule, reply string, identity []byte) error {
	t, err := msgpack.ImpliedType(identity)
	if err != nil {
		return nil //nolint:nilerr // there is no identity
	}
	if value, err := msgpack.Unmarshal(identity, t); err != nil || value.IsWhollyKnown() {
		return nil //nolint:nilerr // only the identity's schema could tell what else is wrong
	}
	return p.record(contract.Violation{Rule: rule, Kind: contract.UnknownIdentity, Summary: reply + " holds an identity with an unknown value."})
}
