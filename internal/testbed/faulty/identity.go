package faulty

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

var identitySchema = &tfprotov6.ResourceIdentitySchema{
	IdentityAttributes: []*tfprotov6.ResourceIdentitySchemaAttribute{{Name: "id", Type: tftypes.String, RequiredForImport: true}},
}

func (r resource) identity(call string, o object) *tfprotov6.ResourceIdentityData {
	if r.identify == nil || o == nil {
		return nil
	}
	t := identitySchema.ValueType()
	encoded, err := tfprotov6.NewDynamicValue(t, tftypes.NewValue(t, map[string]tftypes.Value{"id": r.identify(call, o)}))
	if err != nil {
		panic(err)
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: &encoded}
}

// UpgradeResourceIdentity is never due, since the identity has had only one version.
func (p *provider) UpgradeResourceIdentity(context.Context, *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	panic("the identity is of the current version")
}

// unidentified returns a resource that leaves its identity unknown in the reply to one kind of call.
func unidentified(faultyCall string) func(*provider, bool) resource {
	return func(_ *provider, broken bool) resource {
		return resource{
			attributes: attributes(required("name", tftypes.String)),
			identify: func(call string, o object) tftypes.Value {
				if broken && call == faultyCall {
					return unknown(tftypes.String)
				}
				return o["id"]
			},
		}
	}
}
